"""Does the jobs of another system's task within its request, and returns the replies."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import Literal
from uuid import uuid4

from bot.bot import Bot
from bot.capture import transcript
from bot.events import Click, Event, Message, MessagesDeleted, Place, ThreadDeleted
from bot.installation import Installation, Routes
from bot.outside import tasks
from bot.outside.task_platform import TaskPlatform
from bot.queue import codec, inbox, task_replies
from bot.queue.task_replies import BotReply
from bot.worker.pool import Worker
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.identities import TASKS
from memory_core.redaction import redact
from memory_core.runtime import Runtime
from memory_core.store.database import Database
from memory_core.store.queue import jobs, leases
from memory_core.token_access import TokenCaller

MAX_URL = 500
_MENTION = re.compile(r"(?<!\w)@relembra\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    """A task's own text, whose `id` is the task's, or a comment on it."""

    task: str
    id: str
    title: str | None
    text: str
    author: str
    kind: Literal["person", "agent"]
    url: str | None
    at: datetime


class Tasks:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # A channel's events run in order, so two requests at once would get each other's replies.
        # A lease keeps replicas apart, and this spares a process's own threads the polling.
        self._turns: dict[int, Lock] = defaultdict(Lock)

    def hear(self, caller: TokenCaller, ref: str | None, post: Post) -> list[BotReply]:
        channel = tasks.channel_for(caller, ref)
        to_bot = _MENTION.search(post.text) and post.title is None
        message = Message(
            place=Place(str(caller.ctx.workspace_id), channel.external_id, post.task),
            id=post.id,
            author=tasks.author(caller, post.author, post.kind),
            text=post.text,
            sent_at=post.at,
            permalink=post.url and redact(post.url)[:MAX_URL],
            to_bot=_MENTION.sub("", post.text).strip() if to_bot else None,
            post_title=post.title,
        )
        ctx = self._runtime.context_by_id(caller.ctx.workspace_id)
        if (said := self._work(ctx, channel, post.id, codec.redacted(message))) is None:
            return task_replies.repeat(caller.ctx, channel, message)
        return said

    def delete(self, caller: TokenCaller, ref: str | None, task: str, message_id: str) -> None:
        """With the task's own id, its comments go too."""
        channel = tasks.channel_for(caller, ref)
        ctx = self._runtime.context_by_id(caller.ctx.workspace_id)
        place = Place(str(ctx.workspace_id), channel.external_id, task)
        whole = [ThreadDeleted(place=place)] if message_id == task else []
        self._work(
            ctx, channel, message_id, MessagesDeleted(place=place, ids=(message_id,)), *whole
        )

    def answer(
        self, caller: TokenCaller, ref: str, task: str, offer_id: int, accept: bool, author: str
    ) -> list[BotReply]:
        channel = tasks.channel_of_offer(caller, ref)
        click = Click(
            id=uuid4().hex,
            place=Place(str(caller.ctx.workspace_id), channel.external_id, task),
            author=tasks.author(caller, author, "person"),
            action=f"offer:{offer_id}:{accept:d}",
        )
        ctx = self._runtime.context_by_id(caller.ctx.workspace_id)
        return self._work(ctx, channel, click.id, click) or []

    def _work(
        self, ctx: Context, channel: Channel, answering: str, *events: Event
    ) -> list[BotReply] | None:
        """None if it is no news."""
        platform = TaskPlatform(self._runtime, answering)
        bot = Bot(self._runtime, platform, route=f"{TASKS}/{channel.id}")
        installation = Installation(ctx, platform, str(ctx.workspace_id), bot.routes, bot.wake)

        def queue() -> bool:
            with ctx.db.unit_of_work():
                noted = [
                    transcript.note(ctx, channel, e) if isinstance(e, Message) else e
                    for e in events
                ]
                if news := [event for event in noted if event]:
                    task_replies.drop(ctx, channel, answering)
                    inbox.queue(installation, *news)
            return bool(news)

        with self._turns[channel.id], leases.turn(ctx.db, bot.routes.main, jobs.LEASE) as renew:
            is_news = ctx.db.retry_conflicts(queue)
            Worker(bot).drain(skip_pauses=True, slow=False, after_each=renew)
            # Retries, and what waits on a model or for tomorrow.
            ctx.db.retry_outages(_leave_to_workers, ctx.db, bot.routes)
        return list(platform.said) if is_news else None


def rescue(runtime: Runtime) -> None:
    """Have the server's workers do what a request left undone when its process died."""
    db = runtime.db
    with db.read() as connection:
        waiting = jobs.routes_under(connection, f"{TASKS}/") - {Routes(TASKS).slow}
        requests = {"/".join(route.split("/")[:2]) for route in waiting}
        dead = [route for route in requests if not leases.is_held(connection, route)]
    for route in dead:
        with leases.turn(db, route, jobs.LEASE):
            _leave_to_workers(db, Routes(route))


def _leave_to_workers(db: Database, routes: Routes) -> None:
    with db.write(None) as connection:
        jobs.reroute(connection, routes.main, Routes(TASKS).main)
        jobs.reroute(connection, routes.slow, Routes(TASKS).slow)
