"""Another system's tasks as a chat platform, whose replies go back in the HTTP response."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from threading import Lock
from typing import Literal
from uuid import uuid4

from bot import codec, intake, tasks, transcript
from bot.bot import Bot
from bot.desk import Desk, Routes
from bot.events import Click, Message, Place
from bot.platform import Access, ChannelInfo, Page, Readers
from bot.replies import Reply, Target
from bot.tasks import NAME
from bot.worker import Worker
from memory_core.access import Channel
from memory_core.bearer import Bearer
from memory_core.context import Context
from memory_core.redaction import redact
from memory_core.runtime import Runtime
from memory_core.store import directory, jobs, leases
from memory_core.store.database import Database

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


@dataclass(frozen=True, slots=True)
class BotReply:
    """`offer_id` is set if it offers a summary, which a comment of 1 or 2 answers."""

    task_id: str | None
    text: str
    memory_ids: tuple[int, ...]
    offer_id: int | None


class TaskPlatform:
    """Its `server` is the workspace's id. What is sent outside a request has nobody to reach."""

    name = NAME
    form_limit = 0
    page_pause = timedelta()
    ready = True

    def __init__(self, runtime: Runtime, show: Callable[[BotReply], None] = lambda _: None) -> None:
        self._runtime, self._show = runtime, show

    def send(self, reply: Reply, target: Target) -> str | None:
        offered = [b.action.split(":")[1] for b in reply.buttons if b.action.startswith("offer:")]
        offer_id = int(offered[0]) if offered else None
        self._show(BotReply(target.place.thread, _spelled(reply), reply.cites, offer_id))
        return target.message_id or uuid4().hex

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

    def hear(self, caller: Bearer, ref: str | None, post: Post) -> list[BotReply]:
        channel = self._runtime.db.retrying(tasks.channel_for, caller, ref)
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
        return self._work(channel, codec.redacted(message))

    def answer(
        self, caller: Bearer, ref: str, task: str, offer_id: int, accept: bool, author: str
    ) -> list[BotReply]:
        channel = self._runtime.db.retrying(tasks.channel_of_offer, caller, ref)
        click = Click(
            id=uuid4().hex,
            place=Place(str(caller.ctx.workspace_id), channel.external_id, task),
            author=tasks.author(caller, author, "person"),
            action=f"offer:{offer_id}:{accept:d}",
        )
        return self._work(channel, click)

    def _work(self, channel: Channel, event: Message | Click) -> list[BotReply]:
        said: list[BotReply] = []
        platform = TaskPlatform(self._runtime, said.append)
        bot = Bot(self._runtime, platform, route=f"{NAME}/{channel.id}")
        ctx = self._runtime.context_by_id(int(event.place.server))

        def queue() -> None:
            with ctx.db.together():
                if new := tasks.note(ctx, channel, event) if isinstance(event, Message) else event:
                    intake.queue(Desk(ctx, platform, new.place.server, bot.routes, bot.wake), new)

        with self._turns[channel.id], leases.turn(ctx.db, bot.routes.main, jobs.LEASE) as renew:
            ctx.db.retrying(queue)
            Worker(bot).drain(skip_pauses=True, slow=False, after_each=renew)
            # Retries, and what waits on a model or for tomorrow.
            ctx.db.patiently(_leave_to_workers, ctx.db, bot.routes)
        return said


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


def _spelled(reply: Reply) -> str:
    cards = (
        (card.title, card.excerpt, card.body, card.footer, *(link.url for link in card.links))
        for card in reply.cards
    )
    parts = (reply.text, *("\n".join(filter(None, card)) for card in cards), reply.note)
    return "\n\n".join(filter(None, parts))
