"""Another system's tasks as a chat platform, whose replies go back in the HTTP response."""

from collections import deque
from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.capture import transcript
from bot.events import Message, Place
from bot.platform import Access, ChannelInfo, Page, PlatformError, Readers
from bot.queue import task_replies
from bot.queue.task_replies import BotReply
from bot.replies import Reply, Target
from memory_core.context import Context
from memory_core.identities import TASKS
from memory_core.runtime import Runtime

_MAX_REPLIES = 100


class TaskPlatform:
    """Its `server` is the workspace's id. `answering` is the message of the request in hand."""

    name = TASKS
    names_guests = True
    tracks_access = False
    posts_privately = False
    greets = False
    user_id_pattern: str | None = None
    form_limit = 0
    page_pause = timedelta()
    ready = True

    def __init__(self, runtime: Runtime, answering: str | None = None) -> None:
        self._runtime, self._answering = runtime, answering
        self.said: deque[BotReply] = deque(maxlen=_MAX_REPLIES)

    def send(self, reply: Reply, target: Target) -> str | None:
        if target.private or target.direct:
            raise PlatformError("Whoever reads a task reads all of it.", permanent=True)
        self.said.append(told := task_replies.spelled(reply, target))
        # Outside a request, an edit has nobody to reach, and the rest are a dead request's.
        if self._answering or not target.replace:
            task_replies.keep(self._ctx(target.place.server), target.place, self._answering, told)
        return target.message_id or told.id

    def delete(self, place: Place, message_id: str) -> None:
        """The other system has the comment now."""

    def react(self, place: Place, message_id: str, emoji: str, *, remove: bool = False) -> None:
        """A response carries only comments."""

    def can_overwrite(self, target: Target) -> bool:
        return True

    def channels(self, server: str) -> Sequence[ChannelInfo]:
        known = self._ctx(server).visible_channels().values()
        return [
            ChannelInfo(id=one.external_id, name=one.name or one.external_id, public=one.public)
            for one in known
            if one.ref.startswith(f"{TASKS}:")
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
        said = transcript.read(self._ctx(place.server), TASKS, place, after=after, limit=limit)
        return [message for message in said if not before or message.sent_at < before]

    def past(self, place: Place, *, since: datetime, until: datetime, cursor: str | None) -> Page:
        """The other system can't be asked for what it never sent."""
        return Page()

    def threads(self, place: Place, *, since: datetime) -> Sequence[str]:
        return []

    def message(self, place: Place, message_id: str) -> Message | None:
        return transcript.find(self._ctx(place.server), TASKS, place, message_id)

    def can_prompt(self, place: Place) -> bool:
        return True

    def parse_link(self, server: str, text: str) -> tuple[Place, str | None] | None:
        return None

    def _ctx(self, server: str) -> Context:
        return self._runtime.context_by_id(int(server))
