"""`/memory-config`."""

import re

from bot import errors
from bot.calls import Call
from bot.commands import arguments
from bot.commands.spec import Param, Spec, Suggestions
from bot.errors import UsageError
from bot.events import Place
from bot.replies import Reply
from memory_core import identities, settings
from memory_core.admin import settings as admin_settings
from memory_core.embeddings.local import missing_library
from memory_core.errors import SettingError
from memory_core.recaps import scheduled
from memory_core.settings import RULES, Value, spell
from memory_core.text.terms import fold

_IN_CHANNEL = re.compile(rf"(?:^|\s)({arguments.CHANNEL})$")
_RESET = ("reset", "default", "padrao")


def run(call: Call, text: str) -> Reply:
    admin_settings.require_admin(call.ctx)
    say, text, ref, where, here = call.say, text.strip(), None, "", 0
    named = _IN_CHANNEL.search(text)
    if named and not _takes_a_channel(text[: named.start()]):
        channel = arguments.channels_named(call, named[1])[0]
        text, ref, where = text[: named.start()].strip(), channel.ref, channel.name
        here = channel.id
    scope = "channel" if ref else "workspace"
    if not text:
        values = admin_settings.values(call.ctx, ref)
        lines = [f"`{name}` {_spell(call, name, value, here)}" for name, value in values.items()]
        heading = say(f"config.list_{scope}", channel=where)
        return Reply("\n".join([heading, *lines]), note=say("config.how"))

    typed_name, typed = [*re.split(r"\s*=\s*|\s+", text, maxsplit=1), ""][:2]
    if fold(typed_name) in _RESET and typed:
        typed_name, typed = typed, "reset"
    name = settings.known_name(typed_name)
    if not typed:
        value = _spell(call, name, admin_settings.values(call.ctx, ref)[name], here)
        current = say(f"config.is_{scope}", name=name, value=value, channel=where)
        takes = say("config.takes", takes=errors.takes(name, say))
        return Reply(f"{current} {say(f'setting.{name}')} {takes}")
    if fold(typed) in _RESET or (name, fold(typed)) == ("language", admin_settings.AUTO):
        value = _spell(call, name, admin_settings.reset(call.ctx, name, ref), here)
    else:
        value = _spell(
            call, name, admin_settings.change(call.ctx, name, _value(call, name, typed), ref), here
        )
    done = say(f"config.set_{scope}", name=name, value=value, channel=where)
    if name == scheduled.SETTING and not ref and value != spell(None):
        return Reply(done, note=say("digest.schedule.workspace"))
    return Reply(done, note=_consequence(call, name, value))


def _takes_a_channel(typed_name: str) -> bool:
    """Then the #channel that follows is its value, and not where it holds."""
    rule = RULES.get(typed_name.strip(" =").lower().replace("-", "_"))
    return rule is not None and rule.kind == "channel"


def _spell(call: Call, name: str, value: Value, channel_id: int) -> str:
    if name == "language":
        return spell(admin_settings.shown(call.ctx, name, channel_id))
    if RULES[name].kind == "channel":
        for channel in call.visible_channels().values():
            if channel.ref == value and channel.name:
                return f"#{channel.name}"
    return spell(value)


def _channel(call: Call, typed: str) -> str:
    """One of this platform's that the bot can post in. Any other is for the core to judge."""
    if typed.lower() in settings.NOTHING or identities.is_in_chat(typed):
        return typed
    installation, visible = call.installation, call.visible_channels().values()
    wanted = fold(arguments.picked_ids(typed).strip().removeprefix("#"))
    found = [
        channel
        for channel in visible
        if channel.ref == installation.ref(channel.external_id) and channel.state == "live"
        if wanted in (fold(channel.name), fold(channel.external_id))
    ]
    if len(found) > 1:
        raise UsageError("config.several_channels", ids=", ".join(one.ref for one in found))
    info = (
        installation.platform.channel(installation.server, found[0].external_id) if found else None
    )
    if not (
        info
        and info.listening
        and installation.platform.can_prompt(Place(installation.server, info.id))
    ):
        raise UsageError("config.cannot_post", channel=arguments.as_prose(typed)[:100])
    return found[0].ref


def _value(call: Call, name: str, typed: str) -> str:
    """People are picked in the editor, or named by their id on this platform."""
    if RULES[name].kind == "channel":
        return _channel(call, typed.strip('"“”'))
    if RULES[name].kind != "ids":
        return arguments.as_prose(typed).strip('"“”')
    ids = re.findall(r"[^\s,;]+", arguments.picked_ids(typed))
    if len(ids) == 1 and fold(ids[0]) in ("none", "nenhum", "ninguem"):
        return ""
    return " ".join(
        call.installation.ref(one) if re.fullmatch(r"[\w.-]+", one) else one for one in ids
    )


def _consequence(call: Call, name: str, value: str) -> str:
    if name == "admin_channel":
        return call.say("config.no_alerts" if value == spell(None) else "config.alerts")
    if name != "embedding_model":
        return ""
    if value == "local" and (library := missing_library()):
        return call.say("stats.no_local_model", library=library)
    remote = value not in ("local", "native")
    if remote and call.ctx.config.openai_api_key is None:
        return call.say("config.no_key")
    return call.say("config.reembedding_outside" if remote else "config.reembedding")


def _parses(text: str) -> bool:
    try:
        return not text or bool(settings.known_name(re.split(r"[\s=]", text)[0]))
    except SettingError as error:
        return error.suggestion is not None


def _suggest(call: Call, typed: str) -> Suggestions:
    return [(name, name) for name in RULES if call.is_admin and typed.strip().lower() in name]


SPEC = Spec(
    "config",
    run,
    group="admin",
    params=(Param("name", suggest=_suggest), Param("value"), Param("channel")),
    aliases=("configura", "configurar", "settings"),
    writes=True,
    parses=_parses,
)
