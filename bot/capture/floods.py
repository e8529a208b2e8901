"""Pauses a bot that floods the memory, asks the admins, and holds its captures meanwhile."""

from dataclasses import replace
from datetime import timedelta

from bot.events import Message
from bot.installation import Installation, Routes
from bot.locales import Translator
from bot.queue import admin_posts, outbox
from bot.replies import Button, Reply, Target
from memory_core.access import Channel
from memory_core.admin import blocks
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Seen
from memory_core.store.database import Connection
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

_WINDOW = timedelta(minutes=10)
# What is sent with a token is held to that token's own rate limit.
_BY_TOKEN = "rest"


def watch(
    installation: Installation,
    connection: Connection,
    message: Message,
    channel: Channel,
    row: Seen,
) -> None:
    """After a capture. It goes by when messages were sent, so catching up on a day is no flood."""
    limit, actor_id = installation.ctx.settings().flood_limit, row.actor_id
    if not (limit and actor_id and row.from_agent) or installation.platform.name == _BY_TOKEN:
        return
    start, identity = row.sent_at - _WINDOW, installation.ref(message.author.id)
    if jobs.captured_between(connection, actor_id, start, row.sent_at) <= limit:
        return
    # An admin has accepted what it posted before they resumed it.
    start = max(
        start, jobs.resumed_at(connection, installation.ctx.workspace_id, identity) or start
    )
    count = jobs.captured_between(connection, actor_id, start, row.sent_at)
    if count <= limit or installation.restriction(message.author):
        return
    blocks.pause(installation.as_itself(channel), connection, actor_id, identity)

    def question(say: Translator, name: str) -> Reply:
        buttons = (
            Button(say("button.resume"), f"unblock:{actor_id}", "primary"),
            Button(say("button.block"), f"block:{actor_id}:{int(start.timestamp())}", "danger"),
        )
        text = say("flood.paused", name=name, count=say.number(limit))
        return Reply(text, buttons=buttons, note=say("flood.note"))

    cause = f"flood:{message.place.channel}:{message.id}"
    # A webhook takes any name, so one that it has in a private channel stays there.
    known_as = identity if channel.is_private else message.author.name
    if not admin_posts.tell_admins(installation.ctx, cause, lambda say: question(say, known_as)):
        reply = question(installation.channel_translator(channel.id), message.author.name)
        outbox.post(installation, cause, reply, Target(message.place))


def was_edited_while_held(job: Job, message: Message, row: Seen) -> bool:
    if not job.payload.get("held"):
        return False
    return row.edited_at is not None and (message.edited_at or row.sent_at) < row.edited_at


def must_wait(installation: Installation, job: Job, message: Message, row: Seen) -> bool:
    if job.payload.get("held") or row.actor_id is None:
        return False
    return installation.restriction(message.author) == "paused"


def hold(installation: Installation, job: Job, message: Message, row: Seen) -> None:
    """Have the capture of a paused author wait, as another job."""
    assert row.actor_id is not None
    with installation.ctx.write() as connection:
        # Had it been resumed in this very moment, it would wait for nobody.
        if installation.restriction(message.author) == "paused":
            installation = replace(installation, routes=Routes(jobs.held_route(row.actor_id)))
        installation.enqueue(
            job.kind,
            f"held:{message.place.channel}:{message.id}",
            job.payload | {"held": True},
            channel_id=row.channel_id,
            holds=[jobs.message_token(row.channel_id, message.id)],
            is_pause=True,
            again=True,
        )
        if row.outcome != "captured":
            threads.amend(connection, row.channel_id, message.id, outcome="paused")
