"""Another system's tasks as a chat platform, whose replies go back in the HTTP response."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from threading import Lock
from typing import Literal
from uuid import uuid4

from bot.bot import Bot
from bot.capture import transcript
from bot.events import Click, Event, Message, MessagesDeleted, Place, ThreadDeleted
from bot.installation import Installation, Routes
from bot.outside import task_replies, tasks
from bot.outside.task_replies import BotReply
from bot.outside.tasks import NAME
from bot.platform import Access, ChannelInfo, Page, Readers
from bot.queue import codec, inbox
from bot.replies import Reply, Target
from bot.worker.pool import Worker
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.redaction import redact
from memory_core.runtime import Runtime
from memory_core.store.chat import directory
from memory_core.store.database import Database
from memory_core.store.queue import jobs, leases
from memory_core.token_access import TokenCaller

MAX_URL = 500
_MAX_REPLIES = 100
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


class TaskPlatform:
    """Its `server` is the workspace's id. `answering` is the message of the request in hand."""

    name = NAME
    names_guests = True
    tracks_access = False
    user_id_pattern: str | None = None
    form_limit = 0
    page_pause = timedelta()
    ready = True

    def __init__(self, runtime: Runtime, answering: str | None = None) -> None:
        self._runtime, self._answering = runtime, answering
        self.said: deque[BotReply] = deque(maxlen=_MAX_REPLIES)

    def send(self, reply: Reply, target: Target) -> str | None:
        self.said.append(told := task_replies.spelled(reply, target))
        # Outside a request, an edit has nobody to reach, and the rest are a dead request's.
        if self._answering or not target.replace:
            task_replies.keep(self._ctx(target.place.server), target.place, self._answering, told)
        return target.message_id or told.id

    def can_overwrite(self, target: Target) -> bool:
        return True

    def channels(self, server: str) -> Sequence[ChannelInfo]:
        ctx = self._ctx(server)
        with ctx.read() as connection:
            known = directory.all_channels(connection, ctx.workspace_id)
        return [
            ChannelInfo(id=one.external_id, name=one.name or one.external_id, public=one.public)
            for one in known
            if one.ref.startswith(f"{NAME}:")
        ]

    def channel(self, server: str, channel: str) -> ChannelInfo | None:
        return next((one for one in self.channels(server) if one.id == channel), None)

    def access(self, user: str, place: Place, *, among: frozenset[str]) -> Access:
        """We have only the token's word for who wrote a comment, so none gets a member's say."""
        return Access(role="agent", channels=frozenset([place.channel]))

    def readers(self, place: Place) -> Readers:
        return Readers(members_only=True)

    def history(
        self,
        place: Place,
        *,
        after: datetime | None = None,
        before: datetime | None = None,
        limit: int | None = None,
    ) -> Sequence[Message]:
        said = transcript.read(self._ctx(place.server), NAME, place, after=after, limit=limit)
        return [message for message in said if not before or message.sent_at < before]

    def past(self, place: Place, *, since: datetime, until: datetime, cursor: str | None) -> Page:
        """The other system can't be asked for what it never sent."""
        return Page()

    def threads(self, place: Place, *, since: datetime) -> Sequence[str]:
        return []

    def message(self, place: Place, message_id: str) -> Message | None:
        return transcript.find(self._ctx(place.server), NAME, place, message_id)

    def can_prompt(self, place: Place) -> bool:
        return True

    def parse_link(self, server: str, text: str) -> tuple[Place, str | None] | None:
        return None

    def _ctx(self, server: str) -> Context:
        return self._runtime.context_by_id(int(server))


class Tasks:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # A channel's events run in order, so two requests at once would get each other's replies.
        # A lease keeps replicas apart, and this spares a process's own threads the polling.
        self._turns: dict[int, Lock] = defaultdict(Lock)

    def hear(self, caller: TokenCaller, ref: str | None, post: Post) -> list[BotReply]:
        channel = self._runtime.db.retry_conflicts(tasks.channel_for, caller, ref)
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
        channel = self._runtime.db.retry_conflicts(tasks.channel_for, caller, ref)
        ctx = self._runtime.context_by_id(caller.ctx.workspace_id)
        place = Place(str(ctx.workspace_id), channel.external_id, task)
        whole = [ThreadDeleted(place=place)] if message_id == task else []
        self._work(
            ctx, channel, message_id, MessagesDeleted(place=place, ids=(message_id,)), *whole
        )

    def answer(
        self, caller: TokenCaller, ref: str, task: str, offer_id: int, accept: bool, author: str
    ) -> list[BotReply]:
        channel = self._runtime.db.retry_conflicts(tasks.channel_of_offer, caller, ref)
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
        bot = Bot(self._runtime, platform, route=f"{NAME}/{channel.id}")
        installation = Installation(ctx, platform, str(ctx.workspace_id), bot.routes, bot.wake)

        def queue() -> bool:
            with ctx.db.unit_of_work():
                noted = [
                    tasks.note(ctx, channel, e) if isinstance(e, Message) else e for e in events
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


def rescue(db: Database) -> None:
    """Have the server's workers do what a request left undone when its process died."""
    with db.read() as connection:
        waiting = jobs.routes_under(connection, f"{NAME}/") - {Routes(NAME).slow}
        requests = {"/".join(route.split("/")[:2]) for route in waiting}
        dead = [route for route in requests if not leases.is_held(connection, route)]
    for route in dead:
        with leases.turn(db, route, jobs.LEASE):
            _leave_to_workers(db, Routes(route))


def _leave_to_workers(db: Database, routes: Routes) -> None:
    with db.write(None) as connection:
        jobs.reroute(connection, routes.main, Routes(NAME).main)
        jobs.reroute(connection, routes.slow, Routes(NAME).slow)
