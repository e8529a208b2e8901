"""The outbox: replies are committed with the change that they report, and sent afterwards."""

import secrets
from collections.abc import Callable, Collection
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from bot.events import Message, Place, SaveRequested
from bot.installation import Installation
from bot.platform import PlatformError, unless_refused
from bot.queue import codec, last_answers, offer_posts
from bot.replies import Button, Reply, Target
from memory_core.memories import stale
from memory_core.store.chat import threads
from memory_core.store.database import Connection
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

# The jobs whose replies answer the message or reaction that they were queued for.
_ANSWERING = ("mention", "compose", "quote", "reword", "hint", "request")
_MODEL_PATIENCE = timedelta(seconds=30)


@dataclass(frozen=True, slots=True, kw_only=True)
class Grounds:
    """What a public reply was written for, as that then stood."""

    message_id: str | None = None
    edited_at: datetime | None = None
    # What that message asked of the bot, or else the fix or the answer that it is offered.
    asked: str | None = None
    fix_id: int | None = None
    answer_id: int | None = None
    # The opening message of the thread that it enters unasked.
    opening_id: str | None = None
    # The digest of the thread that an offer calls settled.
    settled_as: str | None = None


def post(
    installation: Installation,
    cause: str,
    reply: Reply,
    target: Target,
    *,
    edits: str | None = None,
    unasked: bool = False,
    offer_id: int | None = None,
    fix_id: int | None = None,
    answer_id: int | None = None,
    settled_as: str | None = None,
    holds: Collection[str] = (),
) -> bool:
    """Queue a reply; False if its cause already has one.

    `edits` is the cause of an earlier one that this one overwrites. `holds` names what it draws on
    besides the memories that it cites.
    What nobody asked for is sent at most once, and notifies nobody: silence is better than saying
    it twice.
    """
    target = replace(target, silent=unasked or target.silent)
    audience = target.place.thread if target.is_public else target.user
    with installation.ctx.write() as connection:
        channel_id = installation.channel(connection, target.place.channel).id
        is_final = not installation.platform.can_overwrite(target)
        if is_final:
            reply = _hold_draft_back(installation, connection, cause, reply, target)
        is_waiting = partial(jobs.is_pending, connection, installation.ctx.workspace_id)
        grounds = Grounds() if target.responder else _answered(installation.doing, fix_id)
        if unasked:
            opening_id = _opening(connection, channel_id, target)
            grounds = replace(
                grounds, opening_id=opening_id, settled_as=settled_as, answer_id=answer_id
            )
        if grounds.message_id and grounds.asked is not None:
            holds = [*holds, jobs.message_token(channel_id, grounds.message_id)]
        if (asking := _asking(installation.doing)) and (reply.cites or not unasked):
            last_answers.note(installation, asking, cause, reply.cites)
        stale.note_served(installation.ctx, reply.cites)
        more = {"edits": edits, "offer_id": offer_id, "grounds": codec.dump(grounds)}
        return installation.enqueue(
            "reply",
            cause,
            payload(reply, target) | more,
            channel_id=channel_id,
            lane=f"replies:{target.place.channel}:{audience}",
            holds=[*holds, *map(jobs.memory_token, reply.cites)],
            max_attempts=1 if unasked else jobs.MAX_ATTEMPTS,
            again=is_final and edits is not None and is_waiting(installation.cause("reply", cause)),
        )


def tell(installation: Installation, cause: str, user: str, reply: Reply) -> bool:
    """Queue a direct message; False if its cause already has one. A refusal is let pass."""
    return installation.enqueue(
        "reply",
        cause,
        payload(reply, Target(Place(installation.server, ""), user=user, direct=True)),
        lane=f"replies::{user}",
        holds=[*map(jobs.memory_token, reply.cites)],
    )


def react(
    installation: Installation,
    cause: str,
    place: Place,
    message_id: str,
    emoji: str,
    *,
    remove: bool = False,
) -> bool:
    """Queue the bot's reaction, or its removal; False if its cause already has one."""
    with installation.ctx.write() as connection:
        return installation.enqueue(
            "react",
            cause,
            {"place": codec.dump(place), "message": message_id, "emoji": emoji, "remove": remove},
            channel_id=installation.channel(connection, place.channel).id,
            lane=f"reactions:{place.channel}:{message_id}",
        )


def delete(installation: Installation, cause: str, place: Place) -> bool:
    """Queue the deletion of the public post that `cause` made in `place`, after it has gone out."""
    with installation.ctx.write() as connection:
        return installation.enqueue(
            "delete_post",
            cause,
            {"place": codec.dump(place), "cause": cause},
            channel_id=installation.channel(connection, place.channel).id,
            lane=f"replies:{place.channel}:{place.thread}",
        )


def on_react(installation: Installation, job: Job) -> None:
    """A message that is gone, or a permission that was never given, is no news for the admins."""
    place, asked = codec.load(Place, job.payload["place"]), job.payload
    with unless_refused():
        installation.platform.react(place, asked["message"], asked["emoji"], remove=asked["remove"])


def on_delete(installation: Installation, job: Job) -> None:
    cause = job.payload["cause"]
    await_reply(installation, cause)
    if message_id := posted_as(installation, cause):
        with unless_refused():
            installation.platform.delete(codec.load(Place, job.payload["place"]), message_id)


def payload(reply: Reply, target: Target) -> dict[str, Any]:
    named = replace(target, key=secrets.token_hex(10), queued_at=datetime.now(UTC))
    return {"reply": codec.dump(reply), "target": codec.dump(named)}


def posted_as(installation: Installation, cause: str) -> str | None:
    """The id of the message that a cause's reply was posted as, once it has been."""
    with installation.ctx.read() as connection:
        return jobs.result_of(
            connection, installation.ctx.workspace_id, installation.cause("reply", cause)
        )


def offer_made_by(job: Job) -> int | None:
    return None if job.payload.get("edits") else job.payload.get("offer_id")


def deliver(
    installation: Installation,
    job: Job,
    target: Target,
    finish: Callable[[Installation, Reply, Target], Reply],
) -> str | None:
    """`finish` adds what could not be found out within the write that queued the reply."""
    if edits := job.payload.get("edits"):
        # In this order, or one that is sent between the two questions would seem to have failed.
        await_reply(installation, edits)
        closes = job.payload["offer_id"]
        posted = (
            offer_posts.message_id(installation, closes)
            if closes
            else posted_as(installation, edits)
        )
        if not (posted or target.responder):
            return None
        target = replace(target, replace=True, message_id=posted)
    target = replace(target, key=target.key or str(job.id), again=job.attempts > 1)
    reply = finish(installation, codec.load(Reply, job.payload["reply"]), target)
    message_id = None
    # Someone may have left the channel, or closed their direct messages.
    with unless_refused() if target.private or target.direct else nullcontext():
        message_id = installation.platform.send(reply, target)
    if offer_id := offer_made_by(job):
        offer_posts.note(installation, offer_id, message_id)
    return message_id


def undelivered(installation: Installation, job: Job, error: Exception) -> None:
    """Only a refusal shows that an offer was not posted."""
    if offer_id := offer_made_by(job):
        if isinstance(error, PlatformError) and (error.permanent or error.retry_after):
            offer_posts.dismiss(installation, offer_id)
        else:
            offer_posts.look_later(installation, job)


def await_reply(installation: Installation, cause: str) -> None:
    """Have the job in hand tried again later, if that cause's reply is still in the queue."""
    with installation.ctx.read() as connection:
        if jobs.is_pending(
            connection, installation.ctx.workspace_id, installation.cause("reply", cause)
        ):
            raise PlatformError("The reply that this follows has yet to be sent.")


def _hold_draft_back(
    installation: Installation, connection: Connection, cause: str, reply: Reply, target: Target
) -> Reply:
    """Return the reply without a summary that a model's is to follow, or both would stay in view.

    The whole of it is queued for later, under the cause of the model's, so only one of them goes.
    """
    for memory_id in reply.cites:
        improving = installation.cause("improve", str(memory_id))
        edit = jobs.payload_of(connection, installation.ctx.workspace_id, improving).get("edit")
        if edit and edit["cause"] == cause:
            installation.enqueue(
                "reply",
                f"better:{cause}",
                payload(reply, target),
                channel_id=installation.channel(connection, target.place.channel).id,
                holds=[*map(jobs.memory_token, reply.cites)],
                delay=_MODEL_PATIENCE,
                is_pause=True,
            )
            say = installation.translator(edit["language"])
            note = reply.note.replace(say("summary.bettering"), say("summary.coming"))
            opens = Button(say("button.open"), f"open:{memory_id}")
            return replace(reply, cards=(), buttons=(opens, *reply.buttons), note=note)
    return reply


def _asking(job: Job | None) -> Message | None:
    """The message that a job's reply answers."""
    event = codec.load_event(job.payload) if job and job.kind in _ANSWERING else None
    return event if isinstance(event, Message) else None


def _answered(job: Job | None, fix_id: int | None) -> Grounds:
    match job and job.kind in _ANSWERING and codec.load_event(job.payload):
        case Message() as message:
            return Grounds(
                message_id=message.id,
                edited_at=message.edited_at,
                asked=None if fix_id else message.to_bot,
                fix_id=fix_id,
            )
        case SaveRequested() as reaction:
            return Grounds(message_id=reaction.message_id)
    return Grounds()


def _opening(connection: Connection, channel_id: int, target: Target) -> str | None:
    """A thread may have lost its opening message long ago, or hang from one of ours."""
    row = threads.seen(connection, channel_id, target.place.thread or "")
    return row.external_id if row and not row.gone else None
