"""Another system's tasks as a chat platform, whose replies go back in the HTTP response.

Each token's public tasks are a channel of their own, so that two systems' ids never meet.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from hashlib import sha256
from threading import Lock
from typing import Literal
from uuid import uuid4

from bot import codec, intake, transcript
from bot.bot import Bot
from bot.desk import Desk, Routes
from bot.events import Author, Click, Message, Place
from bot.platform import Access, ChannelInfo, Page, Readers
from bot.replies import Reply, Target
from bot.worker import Worker
from memory_core import drafts
from memory_core.access import Channel
from memory_core.bearer import Bearer
from memory_core.context import Context
from memory_core.errors import InvalidInputError, NotAllowedError, TokenScopeError
from memory_core.redaction import redact
from memory_core.runtime import Runtime
from memory_core.store import directory, jobs, leases, threads
from memory_core.store.database import Database

NAME = "rest"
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
        channel = self._runtime.db.retrying(_channel, caller, ref)
        to_bot = _MENTION.search(post.text) and post.title is None
        message = Message(
            place=Place(str(caller.ctx.workspace_id), channel.external_id, post.task),
            id=post.id,
            author=_author(caller, post.author, post.kind),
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
        own = own_channel(caller)
        if not ref.startswith(f"{NAME}:") or ref not in (own, *caller.channels):
            raise TokenScopeError("That offer is for the people in its own thread to answer.")
        channel = self._runtime.db.retrying(_channel, caller, None if ref == own else ref)
        click = Click(
            id=uuid4().hex,
            place=Place(str(caller.ctx.workspace_id), channel.external_id, task),
            author=_author(caller, author, "person"),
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
                if new := _note(ctx, channel, event) if isinstance(event, Message) else event:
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


def own_channel(caller: Bearer) -> str:
    """Where a token's public tasks are."""
    assert caller.ctx.viewer
    return f"{NAME}:~{sha256(caller.ctx.viewer.identity.encode()).hexdigest()[:12]}"


def _note(ctx: Context, channel: Channel, message: Message) -> Message | None:
    """Put a message in the transcript. Under a known id it is an edit, or None if it is no news."""
    with ctx.write() as connection:
        if known := threads.seen(connection, channel.id, message.id):
            kept = transcript.find(ctx, NAME, message.place, message.id)
            if known.gone or kept is None:
                return None
            if (kept.text, kept.post_title) == (message.text, message.post_title):
                return None
            message = replace(message, sent_at=known.sent_at, edited_at=message.sent_at)
        if message.to_bot is None:
            transcript.keep(ctx, channel.id, message)
    return message


def _channel(caller: Bearer, ref: str | None) -> Channel:
    ctx = caller.ctx
    if ref is not None and not ref.startswith(f"{NAME}:"):
        message = "A task's channel is `public`, or one like rest:hr that the token was granted."
        raise InvalidInputError("channel", "range", message)
    if ref is not None and ref not in caller.channels:
        raise NotAllowedError("write_there")
    with ctx.write() as connection:
        channel = directory.ensure_channel(connection, ctx.workspace_id, ref or own_channel(caller))
        if ref is None and not channel.public:
            directory.update_channel(connection, channel.id, name=caller.name, public=True)
    return channel


def _author(caller: Bearer, name: str, kind: Literal["person", "agent"]) -> Author:
    name = redact(drafts.line("author", name, 80))[:80]
    # Two members' tokens may have one name.
    token = own_channel(caller).removeprefix(f"{NAME}:")
    return Author(f"{token}/{name}", f"{name} via {caller.name}", kind)


def _spelled(reply: Reply) -> str:
    cards = (
        (card.title, card.excerpt, card.body, card.footer, *(link.url for link in card.links))
        for card in reply.cards
    )
    parts = (reply.text, *("\n".join(filter(None, card)) for card in cards), reply.note)
    return "\n\n".join(filter(None, parts))
