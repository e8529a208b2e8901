"""What the bot asks of a platform, and what a platform may ask of the bot.

Both sides are synchronous and may block, so an adapter calls the bot from a worker thread and
expects calls from several threads at once.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Protocol, runtime_checkable

from bot.events import Click, Command, Event, Message, Place
from bot.replies import Form, Reply, Target
from memory_core.errors import RelembraError
from memory_core.model import Language, Role

# Both platforms allow three seconds, the way there and back included.
ACK_SECONDS = 2
# How long an adapter that is told to stop goes on with what it has in hand.
CLOSING_SECONDS = 2


class PlatformError(RelembraError):
    """The platform failed or refused. Its text holds no message text and no token.

    `permanent` means that asking again will not help: no permission, an expired responder.
    `retry_after` is how long a rate limit said to wait.
    """

    def __init__(
        self, message: str, *, permanent: bool = False, retry_after: timedelta | None = None
    ) -> None:
        self.permanent, self.retry_after = permanent, retry_after
        super().__init__(message)


@contextmanager
def unless_refused() -> Iterator[None]:
    """Leave the block if the platform refuses for good. A failure that may pass is raised."""
    try:
        yield
    except PlatformError as error:
        if not error.permanent:
            raise


@dataclass(frozen=True, slots=True, kw_only=True)
class ChannelInfo:
    id: str
    name: str
    # Every member of the team can read it.
    public: bool
    # A direct message, whose readers never change.
    direct: bool = False
    archived: bool = False
    # The bot hears what is said there.
    listening: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """What the platform alone says of one person; the bot adds its own settings."""

    role: Role
    # Every channel and private thread that they can read now. A Slack member's public channels
    # may be left out.
    channels: frozenset[str]
    language: Language | None = None
    # They are no longer in the team or server at all.
    left: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Readers:
    """What holds for everyone who can read a channel. In doubt: False, and no channels."""

    members_only: bool = False
    # Other channels that every one of them can read, whatever their role.
    channels: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """A stretch of a place's past. It may be empty before the last, and may repeat a message."""

    # Oldest first, and later than the page before, without the bot's own.
    messages: Sequence[Message] = ()
    # The threads to read next, each of which has pages of its own.
    threads: Sequence[str] = ()
    # Leads to the next page, even after a restart. None on the last.
    cursor: str | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of `relembra doctor`."""

    level: Literal["ok", "warning", "failure"]
    subject: str
    detail: str
    cure: str = ""


class Platform(Protocol):
    """Every method raises PlatformError when it can't tell; none passes a failure off as empty."""

    # The first part of names like `slack:U123`.
    name: str
    # It says itself who is a guest, bots included. Otherwise the `members` setting has a say too.
    names_guests: bool
    # Events keep what `access` says up to date, so asking costs no request and needs no cache.
    tracks_access: bool
    # It can show a post in a channel to one person who did not ask for it: `Target.private`.
    posts_privately: bool
    # The bot joins its channels, and so must have told one what it keeps before it keeps talk.
    greets: bool
    # What tells a user's id from a name, when one is typed alone. None if nothing does.
    user_id_pattern: str | None
    # The most characters that a field of a form can hold.
    form_limit: int
    # The pause between pages of the past that leaves room in the rate limit for other work.
    page_pause: timedelta

    @property
    def ready(self) -> bool:
        """Whether it can be asked anything yet. Until then its jobs wait."""

    def send(self, reply: Reply, target: Target) -> str | None:
        """Deliver a reply, and return its message id if it is a post that stays."""

    def delete(self, place: Place, message_id: str) -> None:
        """Delete one of the bot's own posts."""

    def react(self, place: Place, message_id: str, emoji: str, *, remove: bool = False) -> None:
        """Put the bot's reaction on a message, or take it off. Doing it twice changes nothing."""

    def can_overwrite(self, target: Target) -> bool:
        """Whether a reply sent there can be replaced by a later one."""

    def channels(self, server: str) -> Sequence[ChannelInfo]:
        """List the channels that the bot hears. Asked before each command, so cache briefly."""

    def channel(self, server: str, channel: str) -> ChannelInfo | None:
        """Describe any channel or private thread; None if the bot can't see it. Cache briefly."""

    def access(self, user: str, place: Place, *, among: frozenset[str]) -> Access:
        """Say what `user`, who has just acted in `place`, may read.

        `among` holds the channels that matter, for a platform that must ask about each one.
        An empty `place.channel` means that they acted nowhere.
        """

    def readers(self, place: Place) -> Readers:
        """Describe everyone who could read a post in `place`."""

    def history(
        self,
        place: Place,
        *,
        after: datetime | None = None,
        before: datetime | None = None,
        limit: int | None = None,
    ) -> Sequence[Message]:
        """Fetch messages, oldest first, through every page, leaving out the bot's own.

        For a thread: all of it, with its opening message. For a channel: its unthreaded messages
        and threads' opening messages (whose `place.thread` may be set). `limit` keeps the latest.
        """

    def past(self, place: Place, *, since: datetime, until: datetime, cursor: str | None) -> Page:
        """Fetch one page of what a channel or thread said from `since`, and before `until`.

        A channel's pages name the threads that were opened in that time. A thread's first page
        starts with its opening message.
        """

    def threads(self, place: Place, *, since: datetime) -> Sequence[str]:
        """List a channel's threads that had a message after `since`, as far as can be known."""

    def message(self, place: Place, message_id: str) -> Message | None:
        """Fetch one message; None if it no longer exists or is the bot's own.

        Its `place.thread` is set if it is in a thread or opens one, whatever `place` said.
        """

    def can_prompt(self, place: Place) -> bool:
        """Say whether an unasked post is in order there: not in an archived or locked thread."""

    def parse_link(self, server: str, text: str) -> tuple[Place, str | None] | None:
        """If `text` is a link to a message or thread of `server`, return its place and message."""


class LivePlatform(Platform, Protocol):
    """A platform that `serve` keeps connected."""

    def run(
        self, listener: "Listener", stop: threading.Event, on_state: Callable[[str], None]
    ) -> None:
        """Stay connected until `stop` is set. It may be called again after it returns or raises."""

    def stand_by(self, stop: threading.Event) -> None:
        """As `run`, but hear nothing: only be ready to say who may read what."""


@runtime_checkable
class RemotePlatform(Protocol):
    """A platform across a network, which keeps the messages itself and whose answers get lost."""

    def posted(self, reply: Reply, target: Target) -> str | None:
        """Find the message that a try to post this reply left, if one got through."""


class Listener(Protocol):
    """The bot, as an adapter sees it."""

    def handle(self, event: Event, taken: Callable[[], object] = ...) -> None:
        """Take an event. Answers come through `Platform.send`, now or later.

        Acknowledge a `Request` when `taken` is first called: one that changes anything has then
        been stored, or is about to be refused. After `ACK_SECONDS` without that call, answer with
        `errors.not_yet`, or else not at all: a bare acknowledgement would be a false promise.
        """

    def hear(self, event: Event) -> Future[None]:
        """Take what nobody awaits an answer to, in the order of the calls, without blocking.

        Acknowledge it once the future is done. If that holds an error, it was not stored.
        """

    def form(self, click: Click) -> Form | Reply:
        """Return the dialog that a button opens, or a private reply that says why not."""

    def suggest(self, command: Command) -> Sequence[tuple[str, str]]:
        """Return up to 25 (label, value) completions for the argument typed so far."""
