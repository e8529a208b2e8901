"""What the bot last answered in each conversation, and offered to write: only ids, for a day."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any
from zlib import crc32

from bot.events import Message, Place
from bot.installation import Installation
from bot.queue import codec
from memory_core.store.chat import threads
from memory_core.store.queue import jobs
from memory_core.text.languages import leaning

_IN_THREAD = timedelta(days=1)
# Outside a thread, a "why?" after so long is about something else.
_IN_CHANNEL = timedelta(minutes=30)
_MOST_ASKED, _MOST_POINTED_AT = 6, 20


@dataclass(frozen=True, slots=True)
class Said:
    place: Place
    id: str


@dataclass(frozen=True, slots=True, kw_only=True)
class LastAnswer:
    cited: tuple[int, ...]
    # The latest messages that were answered in that conversation, oldest first.
    asked: tuple[Said, ...]
    # Whom it answered, the cause of its reply, and the `leaning` of their words.
    user: str
    cause: str
    leaning: int
    at: datetime


def note(installation: Installation, message: Message, cause: str, cited: tuple[int, ...]) -> None:
    this, earlier = Said(message.place, message.id), before(installation, message)
    asked = earlier.asked if earlier else ()
    if this in asked[:-1]:
        return
    answer = LastAnswer(
        cited=cited,
        asked=(*(one for one in asked if one != this), this)[-_MOST_ASKED:],
        user=message.author.id,
        cause=earlier.cause if earlier and this in asked else cause,
        leaning=leaning(message.text) or (earlier.leaning if earlier else 0),
        at=datetime.now(UTC),
    )
    lane = None if message.place.thread else f"answered:{message.place.channel}"
    _keep(installation, "answered", _conversation(message), codec.dump(answer), message, lane)


def before(installation: Installation, message: Message) -> LastAnswer | None:
    """The answer that a message replies to, or else the last in its thread or to its author."""
    place, now = message.place, datetime.now(UTC)
    kept = _kept(installation, "answered", _conversation(message))
    last = codec.load(LastAnswer, kept) if kept else None
    if last and now - last.at > (_IN_THREAD if place.thread or message.direct else _IN_CHANNEL):
        last = None
    if (last and place.thread) or not (pointed := place.thread or message.reply_to):
        return last
    # A thread may hang from a question that was asked outside any, or from its answer.
    workspace_id, lane = (
        installation.ctx.workspace_id,
        installation.ref(f"answered:{place.channel}"),
    )
    with installation.ctx.read() as connection:
        for row in jobs.kept_in(connection, workspace_id, lane)[::-1][:_MOST_POINTED_AT]:
            one = codec.load(LastAnswer, row["kept"])
            posted = jobs.result_of(
                connection, workspace_id, installation.cause("reply", one.cause)
            )
            if pointed in (one.asked[-1].id, posted):
                return one
    return last


def fetch(installation: Installation, said: Said) -> Message | None:
    """As it now stands. None if it is gone, or its words may not be used."""
    channel = installation.known_channel(said.place.channel)
    with installation.ctx.read() as connection:
        if channel is None or threads.gone_among(connection, channel.id, [said.id]):
            return None
    message = installation.platform.message(said.place, said.id)
    return codec.redacted(message) if message and not installation.withholds(message) else None


def offer(installation: Installation, message: Message) -> int:
    """Return a number by which a button can name this mention, as it is now worded."""
    number = _number(message)
    said = codec.dump(Said(message.place, message.id))
    _keep(installation, "offered", f"{message.place.channel}:{number}", said, message, None)
    return number


def offered(installation: Installation, place: Place, number: int) -> Message | None:
    kept = _kept(installation, "offered", f"{place.channel}:{number}")
    message = fetch(installation, codec.load(Said, kept)) if kept else None
    return message if message and _number(message) == number else None


def _number(message: Message) -> int:
    return crc32(f"{message.id} {message.to_bot}".encode(errors="replace"))


def _conversation(message: Message) -> str:
    place = message.place
    return f"{place.channel}:{place.thread or f':{message.author.id}'}"


def _keep(
    installation: Installation, kind: str, name: str, kept: object, about: Message, lane: str | None
) -> None:
    ctx = installation.ctx
    with ctx.write() as connection:
        channel_id = installation.channel(connection, about.place.channel).id
        job = installation.job(kind, name, {"kept": kept}, channel_id=channel_id, lane=lane)
        jobs.keep(connection, ctx.workspace_id, replace(job, route=jobs.KEPT))


def _kept(installation: Installation, kind: str, name: str) -> Any:
    with installation.ctx.read() as connection:
        cause = installation.cause(kind, name)
        return jobs.payload_of(connection, installation.ctx.workspace_id, cause).get("kept")
