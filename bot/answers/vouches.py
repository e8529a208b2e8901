"""Listens for an asker's thanks or a check mark, and for the asker's taking it back.

Talk is not stored, so the wording of one message and the rows rule out what they can before the
platform is asked for the conversation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from bot import calls
from bot.answers import keeping, nearby, notice, pairs, pins, replacing
from bot.answers.pairs import Pair
from bot.events import Author, Message, Reacted
from bot.installation import Installation
from bot.platform import unless_refused
from bot.queue import codec
from bot.threads import talk
from bot.threads.talk import Talk
from memory_core.model import Role, Viewer
from memory_core.settings import Settings
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Seen
from memory_core.store.database import Connection
from memory_core.store.queue.jobs import Job

# In five minutes, for a server. Slack allows some 50 a minute, and people's own saves need them.
_FETCHES = 60
_NOTICE_SECONDS = 1


@dataclass(frozen=True, slots=True)
class _Cue:
    """The message that may vouch or take back or, with a `marker`, that bears their check mark."""

    channel_id: int
    message_id: str
    marker: Author | None = None
    # How often it has waited, for the rate limit or for the channel's notice.
    waits: int = 0


def consider(
    installation: Installation,
    connection: Connection,
    message: Message,
    row: Seen,
    settings: Settings,
) -> None:
    if row.from_agent or not message.text.strip():
        return
    may_vouch, may_deny = pairs.could_respond(message.text)
    may_vouch = may_vouch and settings.auto_capture_answers
    if not (may_vouch or may_deny or message.edited_at):
        return
    near = nearby.rows(connection, row, lead_up=True)
    if message.edited_at and any(one.vouched_in == message.id for one in near):
        may_deny = True
    if (may_vouch and _was_answered(near, row)) or (may_deny and _kept_for(near, row.actor_id)):
        _queue(installation, _Cue(row.channel_id, message.id))


def on_check_mark(
    installation: Installation,
    connection: Connection,
    event: Reacted,
    row: Seen,
    actor_id: int | None,
) -> None:
    """Nobody vouches for their own answer, and only the asker's mark takes one back with it."""
    ctx = installation.ctx
    if actor_id == row.actor_id or row.to_bot or row.answer == "undone":
        return
    if event.removed:
        near = nearby.rows(connection, row)
        if row.vouched_in == row.external_id and row in _kept_for(near, actor_id):
            keeping.withdraw(ctx, connection, row)
    elif ctx.settings(row.channel_id).auto_capture_answers and nearby.reaches_before(
        connection, row, row.sent_at
    ):
        _queue(installation, _Cue(row.channel_id, row.external_id, Author(event.author.id, "")))


def read(installation: Installation, job: Job) -> None:
    ctx, cue = installation.ctx, codec.load(_Cue, job.payload["cue"])
    with ctx.read() as connection:
        row = threads.seen(connection, cue.channel_id, cue.message_id)
    if row is None or row.gone or row.thread_id is None:
        return
    is_rationed = bool(installation.platform.page_pause)
    holder = ("vouches", installation.server)
    if is_rationed and (wait := installation.rate_limiter.spend(holder, _FETCHES)):
        _queue(installation, replace(cue, waits=cue.waits + 1), wait)
        return
    with unless_refused():
        _act(installation, cue, *nearby.hear(installation, row, lead_up=cue.marker is None))


def _act(installation: Installation, cue: _Cue, heard: Talk, near: Sequence[Seen]) -> None:
    ctx, said = installation.ctx, heard.messages
    if (spoken := next((one for one in said if one.id == cue.message_id), None)) is None:
        return
    voucher, fallen = cue.marker or spoken.author, []
    if cue.marker is None:
        own = next((one.actor_id for one in near if one.external_id == spoken.id), None)
        fallen = [one for one in _kept_for(near, own) if _has_fallen(installation, heard, one)]
    read = {message.id for message in said}
    gaps = [row.sent_at for row in near if row.external_id not in read and not row.from_agent]
    found = [
        (pair, role)
        for pair in _vouched(installation, cue, heard, voucher)
        if not pair.spans_any(gaps)
        and not pairs.is_taken_back(ctx, said, pair, threaded=heard.thread.kind == "thread")
        if (role := _standing(installation, heard, pair, voucher))
    ]
    told = notice.precede(installation, heard.channel, found[0][0].question[0]) if found else None
    if told == "queued":
        _queue(installation, replace(cue, waits=cue.waits + 1), _NOTICE_SECONDS)
    found = found if told == "told" else []
    if not (fallen or found):
        return
    with ctx.write() as connection:
        for row in fallen:
            keeping.withdraw(ctx, connection, row)
        standing = talk.permitted(installation, connection, heard).messages
        for pair, role in found:
            if all(part in standing for part in (*pair.question, *pair.answer)):
                _keep(installation, connection, heard, pair, role, cue.marker)
        pins.sync(installation)
        # What came during the fetch found no kept answer to take back.
        for row in _said_since(connection, heard, near) if found else ():
            _queue(installation, _Cue(row.channel_id, row.external_id))


def _said_since(connection: Connection, heard: Talk, near: Sequence[Seen]) -> list[Seen]:
    later = threads.messages_of(connection, heard.thread.id, after=heard.messages[-1].sent_at)
    return [row for row in later if row not in near and not (row.from_agent or row.to_bot)]


def _keep(
    installation: Installation,
    connection: Connection,
    heard: Talk,
    pair: Pair,
    role: Role,
    marker: Author | None,
) -> None:
    ctx, channel = installation.ctx, heard.channel
    if kept := keeping.keep(ctx, channel, pair, role, pinned=True):
        replacing.after_keep(installation, connection, kept, pair.question)
        return
    # Thanks that are read again must not confirm what an edit has unconfirmed since.
    if marker and role == "member" and keeping.rows_of(connection, channel, pair):
        member = ctx.seen_by(Viewer(installation.ref(marker.id), role, [channel.ref]))
        for stored in keeping.of_message(ctx, connection, channel.id, pair.main.id):
            keeping.confirm(member, connection, stored)


def _vouched(installation: Installation, cue: _Cue, heard: Talk, voucher: Author) -> list[Pair]:
    ctx, threaded = installation.ctx, heard.thread.kind == "thread"
    with ctx.read() as connection:
        since = notice.keeps_from(connection, heard.channel.id)
    if since is None or not ctx.settings(heard.channel.id).auto_capture_answers:
        return []
    if cue.marker:
        pair = pairs.around(ctx, heard.messages, cue.message_id, threaded=threaded)
        found = [pair] if pair else []
    else:
        every = pairs.find(ctx, heard.messages, threaded=threaded)
        found = [pair for pair in every if pair.vouch and pair.asker.id == voucher.id]
    return [pair for pair in found if pair.question[0].sent_at >= since]


def _standing(installation: Installation, heard: Talk, pair: Pair, voucher: Author) -> Role | None:
    """None if the voucher's word does not count: besides the asker's, only a member's does."""
    settings, place = installation.ctx.settings(heard.channel.id), pair.main.place
    if installation.restriction(voucher) == "blocked":
        return None
    theirs = calls.role_of(installation, voucher, place, settings)
    if voucher.id != pair.asker.id and theirs not in keeping.MEMBERS:
        return None
    return keeping.standing(calls.role_of(installation, pair.main.author, place, settings), theirs)


def _has_fallen(installation: Installation, heard: Talk, row: Seen) -> bool:
    """Whether the asker has taken back a kept answer, or edited their thanks away."""
    said = {message.id: message for message in heard.messages}
    question, main = said.get(row.answer_to or ""), said.get(row.external_id)
    if question is None or main is None:
        return False
    vouch = said.get(row.vouched_in or "")
    if vouch and vouch is not main and vouch.edited_at:
        alone = pairs.find(installation.ctx, [question, main, vouch], threaded=True)
        if not any(pair.vouch for pair in alone):
            return True
    pair = Pair((question,), (main,), main, vouch)
    return pairs.is_taken_back(
        installation.ctx, heard.messages, pair, threaded=heard.thread.kind == "thread"
    )


def _was_answered(near: Sequence[Seen], row: Seen) -> bool:
    """Whether its author spoke earlier, and someone else then said what is not kept already."""
    has_spoken = False
    for one in (one for one in near if one.sent_at < row.sent_at and not one.to_bot):
        if one.actor_id == row.actor_id:
            has_spoken = True
        elif has_spoken and one.answer in (None, "withdrawn"):
            return True
    return False


def _kept_for(near: Sequence[Seen], actor_id: int | None) -> list[Seen]:
    """The kept answers to that person's questions."""
    own = {one.external_id for one in near if one.actor_id == actor_id}
    return [one for one in near if one.answer == "kept" and one.answer_to in own]


def _queue(installation: Installation, cue: _Cue, wait: int = 0) -> None:
    """Two causes take turns, since a job can't replace itself."""
    marker = cue.marker.id if cue.marker else ""
    installation.enqueue(
        "vouch",
        f"{cue.channel_id}:{cue.message_id}:{marker}:{cue.waits % 2}",
        {"cue": codec.dump(cue)},
        channel_id=cue.channel_id,
        lane=f"vouches:{cue.channel_id}",
        delay=timedelta(seconds=wait),
        again=True,
    )
