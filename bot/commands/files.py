"""`/memory-files`."""

import re
from datetime import UTC, datetime

from bot.calls import Call
from bot.commands import arguments
from bot.commands.spec import Param, Spec
from bot.errors import UsageError
from bot.render import cards
from bot.replies import Reply
from memory_core.hebbian import inputs
from memory_core.hebbian.learn.record import Occasion
from memory_core.hebbian.recall import reports, suggest
from memory_core.hebbian.recall.suggest import Answer
from memory_core.locations import tidy_path
from memory_core.reasons import NAMING_A_FILE
from memory_core.text.excerpts import plain, shorten

_SHOWN = 8


def run(call: Call, text: str) -> Reply:
    topic = plain(arguments.as_prose(text)).strip("`'\"“” ")
    if not topic:
        raise UsageError("files.what")
    say, now = call.say, Occasion(at=datetime.now(UTC))
    found = suggest.recall(call.ctx, now, inputs.query(topic), _SHOWN)
    heading = say("files.for_topic", topic=shorten(topic, 100))
    if path := _file_named(topic, found):
        found = suggest.related(call.ctx, now, path, _SHOWN)
        heading = say("files.for_path", path=cards.code(path))
    if not (sure := suggest.within(found, limit=_SHOWN)):
        return Reply(say("files.nothing", topic=shorten(topic, 100)))
    names = reports.names(call.ctx)
    return Reply("\n".join([heading, *(_line(call, one, names.get(one.project)) for one in sure)]))


def _file_named(topic: str, found: list[Answer]) -> str | None:
    """People name a file by the end of its path; a bare word is a topic even so."""
    path = tidy_path(topic)
    names = (answer.suggestion.name for answer in found)
    if ends := [name for name in names if f"/{name}".endswith(f"/{path}")]:
        return min(ends, key=len)
    return path if "/" in path and " " not in path and "." in path else None


def _line(call: Call, answer: Answer, project: str | None) -> str:
    one = answer.suggestion
    reasons = (_reason(call, kind, cards.code(detail)) for kind, detail in answer.reasons[:2])
    where = f" ({project})" if project else ""
    return f"• `{cards.code(one.name)}`{where} · {one.confidence:.0%} · {'; '.join(reasons)}"


def _reason(call: Call, kind: str, detail: str) -> str:
    return call.say(f"reason.{kind}", detail=f"`{detail}`" if kind in NAMING_A_FILE else detail)


SPEC = Spec(
    "files",
    run,
    group="code",
    params=(Param("topic", required=True),),
    aliases=("arquivos",),
    tidy=lambda text: re.sub(
        r"^(?:for|about|on|d[eoa]s?|sobre|para)\s+", "", text, flags=re.IGNORECASE
    ),
)
