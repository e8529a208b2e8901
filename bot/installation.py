"""The bot as installed in one Slack team, Discord server or terminal."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Any, TypedDict, Unpack

from bot.events import Author, Message, Place
from bot.locales import Translator
from bot.platform import Platform
from bot.rate_limit import RateLimiter
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.model import Language, Viewer
from memory_core.settings import lists
from memory_core.store.admin import restrictions
from memory_core.store.chat import directory, threads
from memory_core.store.chat.threads import Thread
from memory_core.store.database import Connection
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job, NewJob
from memory_core.text import languages

# Someone is waiting, so after some seconds of trying they are told that it failed.
_REQUEST_ATTEMPTS = 4


class Terms(TypedDict, total=False):
    """As in `NewJob`. A `slow` job waits on a language model."""

    channel_id: int
    lane: str | None
    holds: Collection[str]
    delay: timedelta
    is_pause: bool
    max_attempts: int
    slow: bool


@dataclass(frozen=True, slots=True)
class Routes:
    """Jobs that wait on a language model have workers of their own, so they hold up no reply."""

    main: str

    @property
    def slow(self) -> str:
        return f"{self.main}/slow"


@dataclass(frozen=True, slots=True)
class Installation:
    """`ctx` is unbound, for the bot's own bookkeeping; whatever is shown goes through a `Call`."""

    ctx: Context
    platform: Platform
    server: str
    routes: Routes
    # Called with the jobs that a commit has made due.
    wake: Callable[[Sequence[NewJob]], None]
    # What each person has asked of this bot lately.
    rate_limiter: RateLimiter = field(default_factory=RateLimiter.for_people)
    # False outside the chat, where this may be a process that gets none of the platform's events.
    hears: bool = True
    doing: Job | None = None

    def ref(self, external_id: str) -> str:
        return f"{self.platform.name}:{external_id}"

    def is_listed(self, author: Author, ids: tuple[str, ...]) -> bool:
        return any(lists(ids, identity) for identity in self.identities(author))

    def restriction(self, author: Author) -> restrictions.Kind | None:
        """Why none of this author's words may be kept or quoted, if so."""
        with self.ctx.read() as connection:
            in_force = restrictions.in_force(connection, self.ctx.workspace_id)
        kinds = (in_force.get(identity, ()) for identity in self.identities(author))
        return min((kind for some in kinds for kind in some), default=None)

    def erased(self, message: Message) -> bool:
        """Whether its author's words, or its channel's, have been erased since it was sent."""
        with self.ctx.read() as connection:
            horizons = restrictions.horizons(connection, self.ctx.workspace_id)
        channel = self.ref(message.place.channel)
        identities = self.identities(message.author)
        return any(horizons.covers(identity, channel, message.sent_at) for identity in identities)

    def withholds(self, message: Message) -> bool:
        """Whether its words may be neither kept nor quoted."""
        return self.restriction(message.author) is not None or self.erased(message)

    def translator(self, language: Language) -> Translator:
        return Translator(language, self.ctx.config.command_prefix)

    def channel_translator(self, channel_id: int, thread_id: int | None = None) -> Translator:
        """For a public post: in the language that is set, or else that of the talk there."""
        if language := self.ctx.fixed_language(channel_id):
            return self.translator(language)
        with self.ctx.read() as connection:
            leaning = threads.leaning_of(connection, channel_id, thread_id)
        return self.translator(languages.first_told(leaning) or self.ctx.config.language)

    def place_translator(self, place: Place, message_id: str | None = None) -> Translator:
        """As `channel_translator`, for the thread of a place or the run of a message."""
        channel = self.known_channel(place.channel)
        channel_id = channel.id if channel else 0
        with self.ctx.read() as connection:
            thread = threads.find(connection, self.ctx.workspace_id, channel_id, place.thread or "")
            row = threads.seen(connection, channel_id, message_id or "")
        thread_id = thread.id if thread else row.thread_id if row else None
        return self.channel_translator(channel_id, thread_id)

    def channel(self, connection: Connection, external_id: str) -> Channel:
        """The channel's row, added if need be; so only within a write."""
        ref = self.ref(external_id)
        return directory.ensure_channel(connection, self.ctx.workspace_id, ref, server=self.server)

    def known_channel(self, external_id: str) -> Channel | None:
        with self.ctx.read() as connection:
            return directory.find_channel(connection, self.ctx.workspace_id, self.ref(external_id))

    def actor(self, connection: Connection, author: Author) -> int:
        return directory.ensure_actor(
            connection,
            self.ctx.workspace_id,
            self.ref(author.id),
            name=author.name,
            kind=author.kind,
            server=self.server,
        )

    def channel_of(self, thread: Thread) -> Channel:
        with self.ctx.read() as connection:
            channel = directory.channel_by_id(connection, thread.channel_id)
        assert channel is not None
        return channel

    def place_of(self, thread: Thread) -> Place:
        real = thread.external_id if thread.kind == "thread" else None
        return Place(self.server, self.channel_of(thread).external_id, real)

    def as_itself(self, channel: Channel) -> Context:
        return as_the_bot(self.ctx, channel)

    def enqueue(
        self,
        kind: str,
        cause: str,
        payload: dict[str, Any],
        *,
        again: bool = False,
        **terms: Unpack[Terms],
    ) -> bool:
        """False if a job with this cause is already known."""
        with self.ctx.write() as connection:
            job = self.job(kind, cause, payload, **terms)
            if not job.delay:
                self.ctx.db.after_commit(partial(self.wake, [job]))
            return jobs.enqueue(connection, self.ctx.workspace_id, job, again=again)

    def enqueue_all(self, new: Sequence[NewJob]) -> None:
        with self.ctx.write() as connection:
            self.ctx.db.after_commit(partial(self.wake, new))
            jobs.enqueue_all(connection, self.ctx.workspace_id, new)

    def job(self, kind: str, cause: str, payload: dict[str, Any], **terms: Unpack[Terms]) -> NewJob:
        lane = terms.get("lane")
        return NewJob(
            cause=self.cause(kind, cause),
            kind=kind,
            route=self.routes.slow if terms.get("slow") else self.routes.main,
            payload=payload | {"server": self.server},
            lane=lane and self.ref(lane),
            channel_id=terms.get("channel_id", 0),
            holds=terms.get("holds", ()),
            delay=terms.get("delay", timedelta()),
            is_pause=terms.get("is_pause", False),
            max_attempts=terms.get("max_attempts", jobs.MAX_ATTEMPTS),
        )

    def request(
        self,
        kind: str,
        cause: str,
        payload: dict[str, Any],
        place: Place,
        *,
        channel_id: int,
        holds: Collection[str] = (),
    ) -> NewJob:
        """The job for what someone asked. The requests of one place are answered in order."""
        return self.job(
            kind,
            cause,
            payload,
            channel_id=channel_id,
            lane=f"requests:{place.channel}:{place.thread}",
            holds=holds,
            max_attempts=_REQUEST_ATTEMPTS,
        )

    def cause(self, kind: str, cause: str) -> str:
        return self.ref(f"{kind}:{cause}")

    def identities(self, author: Author) -> list[str]:
        return [self.ref(one) for one in (author.id, author.alias) if one]


def as_the_bot(ctx: Context, channel: Channel) -> Context:
    """For what the bot writes unasked, which no member has confirmed."""
    name = ctx.settings(channel.id).proactive_persona_name
    return ctx.seen_by(Viewer("relembra:bot", "agent", [channel.ref], name=name))
