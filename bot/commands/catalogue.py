"""Every command, with the help that derives from them."""

from difflib import get_close_matches

from bot.calls import Call
from bot.commands import (
    admin,
    config,
    connect,
    console,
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
from bot.commands.spec import Param, Spec, Suggestions
from bot.errors import UsageError
from bot.replies import Reply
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

    def line(spec: Spec) -> str:
        usage = f"{say.command(spec.name)} {say(f'command.{spec.name}.usage')}".strip()
        return f"`{usage}` {say(f'command.{spec.name}.summary')}"

    if not text.strip():
        return Reply("\n".join(map(line, _allowed(call))), note=say("help.mentions"))
    spec = _find(call, fold(text.strip()).lstrip("/").removeprefix(f"{say.prefix}-"))
    return Reply(f"{line(spec)}\n{say(f'command.{spec.name}.example')}")


COMMANDS: tuple[Spec, ...] = (
    search.SPEC,
    save.SPEC,
    get.SPEC,
    update.SPEC,
    history.SPEC,
    forget.SPEC,
    fix.SPEC,
    files.SPEC,
    share.SPEC,
    review.SPEC,
    privacy.SPEC,
    connect.SPEC,
    console.SPEC,
    config.SPEC,
    admin.SPEC,
    stats.SPEC,
    Spec(
        "help",
        _help,
        params=(
            Param("command", suggest=lambda call, _: [(s.name, s.name) for s in _allowed(call)]),
        ),
        aliases=("ajuda",),
        parses=lambda text: not text or any(spec.name == text.lower() for spec in COMMANDS),
    ),
)
