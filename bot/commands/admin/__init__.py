"""`/memory-admin`, whose first word picks one of the verbs beside this file."""

from bot.calls import Call
from bot.commands.admin import backfill, block, erase, open_channel, schedule
from bot.commands.spec import Param, Spec, Suggestions, Verb
from bot.errors import UsageError
from bot.replies import Reply
from memory_core.text.terms import fold

VERBS = (*backfill.VERBS, *open_channel.VERBS, *erase.VERBS, *block.VERBS, *schedule.VERBS)


def _run(call: Call, text: str) -> Reply:
    if not call.is_admin:
        raise UsageError("admin.only")
    verb, rest = _split(text)
    if verb:
        return verb.run(call, rest)
    say = call.say
    lines = [
        f"`{say.command('admin')} {one.name} {say(f'admin.{one.name}.usage')}` "
        f"{say(f'admin.{one.name}.summary')}"
        for one in VERBS
    ]
    return Reply("\n".join([say("admin.which"), *lines]))


def _split(text: str) -> tuple[Verb | None, str]:
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    return next((v for v in VERBS if fold(word) in (v.name, *v.aliases)), None), rest.strip()


def _suggest(call: Call, typed: str) -> Suggestions:
    return [(v.name, v.name) for v in VERBS if call.is_admin and typed.strip().lower() in v.name]


SPEC = Spec(
    "admin",
    _run,
    group="admin",
    params=(Param("action", suggest=_suggest), Param("target")),
    writes=True,
    parses=lambda text: not text or _split(text)[0] is not None,
)
