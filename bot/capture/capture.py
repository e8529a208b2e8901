"""Keeps what agents post, and the message that set them to work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Literal

from bot.calls import is_agent
from bot.capture import comparison, edits, floods, noise
from bot.capture.edits import text_of
from bot.events import Message
from bot.installation import Installation
from bot.platform import unless_refused
from bot.queue import codec
from memory_core import memo, validation
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.memories import forget, insert, read, save, series
from memory_core.model import Draft, Stored, Viewer
from memory_core.settings import Settings
from memory_core.statements.revisions import revision_in
from memory_core.store.admin import restrictions
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Seen
from memory_core.store.database import Connection
from memory_core.store.memory import memories, provenance
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

Outcome = Literal["captured", "streaming"] | noise.Noise | restrictions.Kind

# Streaming agents edit about once a second.
SETTLE = timedelta(seconds=5)
SETTLE_WHILE_STREAMING = timedelta(seconds=30)


@dataclass(frozen=True, slots=True)
class Reaction:
    """Whether a person spoke after a captured message, and where."""

    replied: bool
    permalink: str | None


@dataclass(frozen=True, slots=True)
class _Settled:
    """A message that has stopped changing, and what was found out about it before the write."""

    job: Job
    channel: Channel
    message: Message
    row: Seen
    # It has a memory already, so this is an edit.
    follows: bool
    is_paused: bool
    verdict: Outcome | None = None

    @property
    def is_new(self) -> bool:
        """Whether it is to become a memory."""
        return not (self.follows or self.is_paused or self.verdict)


def consider(
    installation: Installation,
    connection: Connection,
    message: Message,
    row: Seen,
    settings: Settings,
) -> None:
    """Have a message captured once it has stopped changing. Each edit starts the wait anew."""
    follows = existing(installation.ctx, connection, row.channel_id, message.id) is not None
    opens_post = message.post_title is not None and settings.auto_capture_tasks
    if not (follows or row.from_agent or opens_post) or row.outcome == forget.EXPIRED:
        return
    # What was made of it has become someone else's, or has moved on to later posts.
    if not follows and (row.outcome in ("captured", "routine") or row.answer):
        return
    names = installation.identities(message.author)
    refusal = noise.unwanted(message, names, settings, from_agent=row.from_agent)
    if refusal and not follows:
        threads.amend(connection, row.channel_id, message.id, outcome=refusal)
        return
    if _held_back(installation, connection, message, row.channel_id, follows=follows):
        return
    wait = SETTLE_WHILE_STREAMING if message.streaming else SETTLE
    installation.enqueue(
        "capture",
        f"{message.place.channel}:{message.id}",
        codec.dump_event(message),
        channel_id=row.channel_id,
        holds=[jobs.message_token(row.channel_id, message.id)],
        delay=wait if row.from_agent else timedelta(),
        is_pause=True,
        again=True,
    )


def settle(installation: Installation, job: Job) -> None:
    message = codec.load(Message, job.payload["event"])
    if message.streaming:
        fetched = installation.platform.message(message.place, message.id)
        if fetched is None:
            return
        message = codec.redacted(fetched)
    if (settled := _judged(installation, job, message)) is None:
        return
    opening = _opening(installation, settled.channel, message) if settled.is_new else None
    if settled.follows:
        edits.analyse(installation, message)
    for one in filter(None, [opening, message] if settled.is_new else []):
        _analyse(installation, settled.channel, one)
    installation.ctx.engine.priority.stand_aside()
    _store(installation, settled, opening)


def prepare_batch(tasks: Iterable[tuple[Installation, Job]]) -> Iterator[Callable[[], None]]:
    """For the captures of one channel, as long as they need neither the platform nor each other."""
    unstored: list[str] = []
    for installation, job in tasks:
        message = codec.load(Message, job.payload["event"])
        if message.streaming or not (settled := _judged(installation, job, message, unstored)):
            return
        # It is judged again once what it may repeat, or continue, is stored.
        if settled.verdict == "echo" and unstored:
            return
        if settled.is_new:
            if wants_opening(installation, settled.channel, message):
                return
            unstored.append(text_of(message))
        yield partial(_store, installation, settled)


def _judged(
    installation: Installation, job: Job, message: Message, unstored: Sequence[str] = ()
) -> _Settled | None:
    """None if there is nothing to do."""
    with installation.ctx.db.shared_read() as connection:
        channel = installation.known_channel(message.place.channel)
        if channel is None or not (row := threads.seen(connection, channel.id, message.id)):
            return None
        follows = existing(installation.ctx, connection, channel.id, message.id) is not None
        if (
            row.gone
            or (row.answer and not follows)
            or floods.was_edited_while_held(job, message, row)
        ):
            return None
        is_paused = floods.must_wait(installation, job, message, row)
    settled = _Settled(job, channel, message, row, follows, is_paused)
    if not settled.is_new:
        return settled
    return replace(settled, verdict=verdict_on(installation, channel, message, row, unstored))


def _analyse(installation: Installation, channel: Channel, message: Message) -> None:
    """Read a long message as `keep` is going to, so that the write lock is not held for that."""
    if len(text := text_of(message)) > memo.LONG_TEXT:
        draft = validation.checked(Draft(text, title=message.post_title))
        insert.analyse(_as_author(installation, channel, message), draft, "captured")
        revision_in(text)


def _store(installation: Installation, settled: _Settled, opening: Message | None = None) -> None:
    job, channel, message, row = settled.job, settled.channel, settled.message, settled.row
    with installation.ctx.write() as connection:
        # An earlier post of the same batch may have had its author paused.
        if settled.is_paused or floods.must_wait(installation, job, message, row):
            floods.hold(installation, job, message, row)
            return
        if _held_back(installation, connection, message, channel.id, follows=settled.follows):
            return
        if opening and not installation.withholds(opening):
            keep(installation, connection, channel, opening, is_task=True)
        is_task = message.post_title is not None
        outcome = settled.verdict or keep(
            installation, connection, channel, message, is_task=is_task
        )
        threads.amend(connection, channel.id, message.id, outcome=outcome)
        if outcome == "captured" and not settled.follows:
            floods.watch(installation, connection, message, channel, row)
            in_thread = bool(message.place.thread)
            if comparison.is_worth_it(text_of(message), in_thread=in_thread) and (
                stored := existing(installation.ctx, connection, channel.id, message.id)
            ):
                comparison.compare_soon(installation, stored, in_thread=in_thread)


def existing(
    ctx: Context, connection: Connection, channel_id: int, message_id: str
) -> Stored | None:
    """The memory that a message was captured or imported as, even if it has been forgotten."""
    for memory_id in provenance.drawing_on(connection, channel_id, [message_id]):
        stored = ctx.find_unchecked(connection, memory_id)
        if stored and stored.memory.origin in ("captured", "imported"):
            return stored
    return None


def series_of(ctx: Context, connection: Connection, message: Message, row: Seen) -> list[Stored]:
    """The memories of the routine posts that this one continues; the latest last."""
    return series.continued_by(
        ctx,
        connection,
        row,
        text_of(message),
        in_thread=noise.replied_thread(message) is not None,
        after=noise.ROUTINE_AFTER,
        within=noise.ROUTINE_WITHIN,
    )


def is_older(message: Message, known: Seen) -> bool:
    return known.edited_at is not None and (message.edited_at or message.sent_at) < known.edited_at


def reaction_to(ctx: Context, stored: Stored) -> Reaction:
    with ctx.read() as connection:
        if row := threads.latest_source(connection, ctx.workspace_id, stored.memory.id):
            assert row.thread_id is not None
            reply = threads.first_person_after(connection, row.thread_id, row.sent_at)
            return Reaction(reply is not None, reply.permalink if reply else None)
    return Reaction(False, None)


def _held_back(
    installation: Installation,
    connection: Connection,
    message: Message,
    channel_id: int,
    *,
    follows: bool,
) -> bool:
    """Say whether the author's words may not be kept, and note why. A pause only delays them."""
    if installation.erased(message):
        return True
    kind = installation.restriction(message.author)
    if kind in (None, "paused"):
        return False
    if not follows:
        threads.amend(connection, channel_id, message.id, outcome=kind)
    return True


def verdict_on(
    installation: Installation,
    channel: Channel,
    message: Message,
    row: Seen,
    unstored: Sequence[str] = (),
) -> Outcome | None:
    """Why the message is not worth keeping, if it isn't. It may also repeat `unstored` texts."""
    if message.streaming:
        return "streaming"
    ctx, text = _as_author(installation, channel, message), text_of(message)
    with ctx.db.shared_read() as connection:
        refusal = _refusal(installation, channel, message, from_agent=row.from_agent)
        if refusal or not row.from_agent:
            return refusal
        if series_of(installation.ctx, connection, message, row):
            return None
        # A summary that was made while this message settled repeats it, not the other way round.
        derived = provenance.drawing_on(connection, channel.id, [message.id])
        scope = ctx.scope(connection)
    near = read.sharing_words(ctx, scope, text[: validation.MAX_QUERY], limit=noise.ECHO_CANDIDATES)
    remembered = [content for memory_id, content in near.items() if memory_id not in derived]
    if noise.is_echo(text, remembered) or (
        unstored and noise.is_echo(text, [*remembered, *unstored])
    ):
        return "echo"
    return None


def wants_opening(installation: Installation, channel: Channel, message: Message) -> bool:
    """Whether it is a reply in a thread whose first message has yet to be kept."""
    root = message.place.thread
    if (
        root is None
        or root == message.id
        or not installation.ctx.settings(channel.id).auto_capture_tasks
    ):
        return False
    with installation.ctx.read() as connection:
        row = threads.seen(connection, channel.id, root)
        if existing(installation.ctx, connection, channel.id, root):
            return False
    return not (row and (row.gone or row.from_agent or row.outcome == forget.EXPIRED))


def fit_to_open(installation: Installation, channel: Channel, opening: Message) -> bool:
    from_agent = is_agent(installation, opening.author, installation.ctx.settings(channel.id))
    refusal = _refusal(installation, channel, opening, from_agent=from_agent)
    return opening.to_bot is None and refusal is None


def _refusal(
    installation: Installation, channel: Channel, message: Message, *, from_agent: bool
) -> noise.Refusal | None:
    names, settings = installation.identities(message.author), installation.ctx.settings(channel.id)
    return noise.refusal(message, names, settings, from_agent=from_agent)


def _opening(installation: Installation, channel: Channel, message: Message) -> Message | None:
    root = message.place.thread
    if root is None or not wants_opening(installation, channel, message):
        return None
    fetched = None
    with unless_refused():
        fetched = installation.platform.message(message.place, root)
    return (
        codec.redacted(fetched) if fetched and fit_to_open(installation, channel, fetched) else None
    )


def keep(
    installation: Installation,
    connection: Connection,
    channel: Channel,
    message: Message,
    *,
    is_task: bool,
) -> Outcome | None:
    ctx, text = _as_author(installation, channel, message), text_of(message)
    row = threads.seen(connection, channel.id, message.id)
    if (row and row.gone) or not text:
        return None
    if existing(ctx, connection, channel.id, message.id):
        if not (row and is_older(message, row)):
            edits.on_edit(installation, channel, message)
        return "routine" if row and row.outcome == "routine" else "captured"
    earlier = row and series_of(ctx, connection, message, row)
    if row and earlier and not is_task:
        return "captured" if series.advance(ctx, connection, earlier, row, text) else "routine"
    key = f"task_{message.id}"[: validation.MAX_KEY] if is_task else None
    if key and memories.by_key(connection, ctx.workspace_id, channel.id, key):
        return None
    thread = threads.by_id(connection, row.thread_id) if row and row.thread_id else None
    draft = Draft(
        text,
        title=message.post_title,
        key=key,
        category="task_log",
        channel=channel.ref,
        thread=thread.external_id if thread else message.place.thread,
        permalink=message.permalink,
        created_at=message.sent_at,
    )
    saved = save.save_all(ctx, [validation.checked(draft)], origin="captured")[0]
    if saved.outcome != "created":
        return "echo"
    source = {message.id: saved.stored.actor_id}
    provenance.add_sources(connection, ctx.workspace_id, saved.memory.id, channel.id, source)
    return "captured"


def _as_author(installation: Installation, channel: Channel, message: Message) -> Context:
    """Whoever wrote it, a capture is nobody's considered word: it has an agent's standing."""
    author = message.author
    return installation.ctx.seen_by(
        Viewer(installation.ref(author.id), "agent", [channel.ref], name=author.name)
    )
