"""The part of a summary's reply that asks how the thread ended, and the record of that."""

import zlib
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from bot.events import Place
from bot.installation import Installation
from bot.locales import Translator
from bot.queue import codec
from bot.replies import Button, Card, Reply, Target
from memory_core.identities import TASKS
from memory_core.model import Memory, Stored
from memory_core.store.chat import offers, threads
from memory_core.store.chat.threads import Thread
from memory_core.store.database import Connection
from memory_core.store.memory import provenance
from memory_core.store.memory.provenance import Generated
from memory_core.store.queue import jobs
from memory_core.summaries.extractive import WRITER
from memory_core.summaries.outline import conclusion
from memory_core.text.excerpts import plain, shorten

OPEN_FOR = timedelta(days=1)

_SHOWN = 220


@dataclass(frozen=True, slots=True, kw_only=True)
class Asked:
    """The latest reply in a place that showed a summary's ending. It holds nobody's words."""

    memory_id: int
    # That of the reply, and who alone can read it, if it is private.
    cause: str
    user: str | None
    at: datetime
    # The last message before it, by the platform's clock.
    follows: datetime
    seal: int
    # How many candidates it numbers. None if it takes no typed answer.
    candidates: int | None


def claim_seal(made: Generated, memory: Memory) -> int:
    """Changes with all that one would agree to. A button with another seal is stale."""
    prose = "" if made.summary.writer == WRITER else made.summary.content
    correction = conclusion(memory.content) if _is_corrected(made, memory) else ""
    return _seal(made, made.ending.outcome, prose + correction)


def choice_seal(made: Generated) -> int:
    """Changes with what the numbers mean, and when someone has answered."""
    return _seal(made, made.ending.candidates, "")


def added(
    installation: Installation,
    reply: Reply,
    stored: Stored,
    say: Translator,
    target: Target,
    cause: str,
    *,
    shows_summary: bool = True,
    may_type: bool = True,
) -> Reply:
    """Return the reply with its question, and record that it is the one to be answered there."""
    ctx, memory = installation.ctx, stored.memory
    with ctx.write() as connection:
        made = provenance.generated(connection, ctx.workspace_id, memory.id)
        if made is None or stored.thread_id is None or memory.proposed:
            return reply
        ending, thread = made.ending, threads.by_id(connection, stored.thread_id)
        # What a member has corrected by hand, they change by hand.
        if not memory.inferred and (not ending.is_vouched or _is_corrected(made, memory)):
            return reply
        # Nobody there is known to be a member, so nobody could answer.
        if installation.platform.name == TASKS:
            told = say("ending.unvouched" if ending.outcome else "ending.unknown")
            return replace(reply, note=f"{told} {reply.note}")
        asks = memory.inferred and not ending.outcome
        is_there = target.place == installation.place_of(thread)
        typed = asks and may_type and is_there and not offer_is_open(connection, thread)
        asked = Asked(
            memory_id=memory.id,
            cause=cause,
            user=None if target.is_public else target.user,
            at=datetime.now(UTC),
            follows=_last_heard(connection, thread),
            seal=choice_seal(made),
            candidates=len(ending.candidates) if typed else None,
        )
        kept = installation.job(
            "ending_asked",
            _name(target.place),
            {"asked": codec.dump(asked)},
            channel_id=installation.channel(connection, target.place.channel).id,
        )
        jobs.keep(connection, ctx.workspace_id, replace(kept, route=jobs.KEPT))
    if asks:
        card = _choices(memory.id, made, say, typed=typed)
    else:
        card = _claim(stored, made, say, quoted=not shows_summary or made.summary.writer != WRITER)
    return replace(reply, cards=(*reply.cards[:9], card))


def latest(installation: Installation, connection: Connection, place: Place) -> Asked | None:
    cause = installation.cause("ending_asked", _name(place))
    kept = jobs.payload_of(connection, installation.ctx.workspace_id, cause)
    asked = codec.load(Asked, kept["asked"]) if kept else None
    return asked if asked and datetime.now(UTC) - asked.at <= OPEN_FOR else None


def offer_is_open(connection: Connection, thread: Thread) -> bool:
    """Whether a "1" typed there would answer an offer."""
    found = [offers.of_thread(connection, thread.id)]
    if thread.kind == "run":
        since = datetime.now(UTC) - OPEN_FOR
        found.append(offers.latest_for_runs(connection, thread.channel_id, since))
    return any(offer and offer.state == "pending" for offer in found)


def _is_corrected(made: Generated, memory: Memory) -> bool:
    """Whether its outcome reads otherwise than it was generated."""
    was, now = conclusion(made.summary.content), conclusion(memory.content)
    return bool(made.ending.outcome) and was != now


def _last_heard(connection: Connection, thread: Thread) -> datetime:
    if thread.kind == "run":
        thread = threads.run_before(connection, thread.channel_id, datetime.now(UTC)) or thread
    return thread.last_at


def _claim(stored: Stored, made: Generated, say: Translator, *, quoted: bool) -> Card:
    sealed = f"{stored.memory.id}:{claim_seal(made, stored.memory)}"
    deny = Button(say("ending.deny"), f"ending-deny:{sealed}")
    if not stored.memory.inferred:
        told = say("ending.vouched" if made.ending.outcome else "ending.vouched_nothing")
        return Card(excerpt=told, buttons=(deny,))
    return Card(
        title=say("ending.sure"),
        excerpt="\n".join(_line(made, name) for name in made.ending.outcome if quoted),
        buttons=(Button(say("ending.agree"), f"ending-agree:{sealed}", "primary"), deny),
    )


def _choices(memory_id: int, made: Generated, say: Translator, *, typed: bool) -> Card:
    sealed, names = f"{memory_id}:{choice_seal(made)}", made.ending.candidates
    numbers, nothing = range(1, len(names) + 1), len(names) + 1
    lines = [f"{n} = {_line(made, name)}" for n, name in zip(numbers, names, strict=True)]
    return Card(
        title=say("ending.ask"),
        excerpt="\n".join([*lines, f"{nothing} = {say('ending.nothing')}"]),
        footer=say("ending.typed", number=nothing + 1) if typed else "",
        buttons=(
            *(Button(str(n), f"ending-pick:{sealed}:{n}") for n in numbers),
            Button(say("ending.nothing"), f"ending-pick:{sealed}:{nothing}"),
            Button(say("ending.own"), f"form:ending:{sealed}"),
        ),
    )


def _line(made: Generated, name: str) -> str:
    quote = made.quotes[name]
    return f"{quote.author}: {shorten(plain(quote.text), _SHOWN)}"


def _seal(made: Generated, names: tuple[str, ...], prose: str) -> int:
    said = [(name, made.quotes[name].text) for name in names]
    return zlib.crc32(repr((made.ending.as_of, made.ending.is_vouched, said, prose)).encode())


def _name(place: Place) -> str:
    return f"{place.channel}:{place.thread}"
