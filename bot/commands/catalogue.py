"""Every command, with the help that derives from them."""

from difflib import get_close_matches
from typing import get_args

from bot.calls import Call
from bot.commands import (
    admin,
    config,
    connect,
    console,
    digest,
    files,
    fix,
    forget,
    get,
    history,
    privacy,
    review,
    save,
    search,
    share,
    stats,
    update,
)
from bot.commands.spec import Group, Param, Spec, Suggestions
from bot.errors import UsageError
from bot.locales import Translator
from bot.replies import Card, Reply
from memory_core.text.terms import fold


def run(call: Call, name: str, text: str) -> Reply | None:
    return _find(call, name).run(call, text)


def writes(name: str) -> bool:
    return any(spec.writes and spec.name == name for spec in COMMANDS)


def suggest(call: Call, name: str, typed: str) -> Suggestions:
    first = _find(call, name).params[0]
    return first.suggest(call, typed) if first.suggest else []


def _allowed(call: Call) -> list[Spec]:
    return [spec for spec in COMMANDS if call.is_admin or not spec.admin_only]


def _find(call: Call, name: str) -> Spec:
    for spec in COMMANDS:
        if spec.name == name:
            return spec
    names = {alias: spec.name for spec in _allowed(call) for alias in (spec.name, *spec.aliases)}
    near = get_close_matches(fold(name[:50]), names, n=1)
    key = "help.typo" if near else "help.unknown"
    raise UsageError(key, name=name[:50], near=names[near[0]] if near else "")


def _help(call: Call, text: str) -> Reply:
    say = call.say
    if not text.strip():
        return _overview(say, _allowed(call))
    spec = _find(call, fold(text.strip()).lstrip("/").removeprefix(f"{say.prefix}-"))
    return Reply(f"{_line(say, spec)}\n{say(f'command.{spec.name}.example')}")


def _overview(say: Translator, specs: list[Spec]) -> Reply:
    """The main commands and the mention are the message itself, and each other group a card."""
    main, *others = (
        Card(title=say(f"help.group.{group}"), excerpt="\n".join(lines))
        for group in get_args(Group)
        if (lines := [_line(say, spec) for spec in specs if spec.group == group])
    )
    text = "\n".join([main.title, main.excerpt, say("help.mentions")])
    return Reply(text, cards=tuple(others), note=say("help.more"))


def _line(say: Translator, spec: Spec) -> str:
    usage = f"{say.command(spec.name)} {say(f'command.{spec.name}.usage')}".strip()
    return f"`{usage}` {say(f'command.{spec.name}.summary')}"


COMMANDS: tuple[Spec, ...] = (
    search.SPEC,
    save.SPEC,
    get.SPEC,
    update.SPEC,
    digest.SPEC,
    history.SPEC,
    forget.SPEC,
    share.SPEC,
    review.SPEC,
    fix.SPEC,
    files.SPEC,
    connect.SPEC,
    privacy.SPEC,
    console.SPEC,
    config.SPEC,
    admin.SPEC,
    stats.SPEC,
    Spec(
        "help",
        _help,
        group="general",
        params=(
            Param("command", suggest=lambda call, _: [(s.name, s.name) for s in _allowed(call)]),
        ),
        aliases=("ajuda",),
        parses=lambda text: not text or any(spec.name == text.lower() for spec in COMMANDS),
    ),
)
