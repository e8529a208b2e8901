"""The terminal as a chat platform. Its channels, readers and history live in our own database."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from uuid import uuid4

from bot.capture import transcript
from bot.events import Message, Place
from bot.platform import Access, ChannelInfo, Page, Readers
from bot.replies import Reply, Target
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.model import Role
from memory_core.store.chat import directory, threads

SERVER = "local"


class TerminalPlatform:
    name = "terminal"
    names_guests = True
    tracks_access = False
    user_id_pattern: str | None = None
    form_limit = 100_000
    page_pause = timedelta()
    ready = True

    def __init__(self, ctx: Context, show: Callable[[Reply, Target], None]) -> None:
        self._ctx, self._show = ctx, show
        self.roles: dict[str, Role] = {}

    def enter(self, channel: str) -> Channel:
        """Return a channel, making it if need be. It is public until it is made private."""
        if (known := self._known(channel)) and known.server == SERVER:
            return known
        with self._ctx.write() as connection:
            found = directory.ensure_channel(connection, self._ctx.workspace_id, _ref(channel))
            if found.server != SERVER:
                directory.update_channel(
                    connection, found.id, server=SERVER, name=channel, public=True
                )
        return found

    def cast(self, name: str, role: Role) -> None:
        """The role is stored too, since the console's server asks for it."""
        self.roles[name] = role
        if self._stored_role(name) != role:
            with self._ctx.write() as connection:
                directory.set_speaker_role(connection, self._ctx.workspace_id, name, role)

    def make_private(self, channel: str, names: Collection[str]) -> None:
        with self._ctx.write() as connection:
            channel_id = self.enter(channel).id
            directory.update_channel(connection, channel_id, public=False)
            directory.clear_readers(connection, channel_id)
            for name in names:
                actor_id = directory.ensure_actor(connection, self._ctx.workspace_id, _ref(name))
                directory.list_reader(connection, actor_id, add=[channel_id])

    def may_read(self, name: str, channel: str) -> bool:
        known = self._known(channel)
        if known is None or _describe(known).public:
            return True
        with self._ctx.read() as connection:
            return name in directory.reader_ids(connection, known.id)

    def new_message_id(self, place: Place) -> str:
        """A thread goes by the id of its opening message."""
        known = self._known(place.channel)
        with self._ctx.read() as connection:
            opened = known and place.thread and threads.seen(connection, known.id, place.thread)
        return place.thread if place.thread and not opened else uuid4().hex

    def post(self, message: Message) -> None:
        """What is said to the bot is in no summary, and no purge would know to look for it here."""
        if message.to_bot is None:
            transcript.keep(self._ctx, self.enter(message.place.channel).id, message)

    def send(self, reply: Reply, target: Target) -> str | None:
        self._show(reply, target)
        return None if target.responder else target.message_id or uuid4().hex

    def can_overwrite(self, target: Target) -> bool:
        return True

    def channels(self, server: str) -> Sequence[ChannelInfo]:
        with self._ctx.read() as connection:
            known = directory.all_channels(connection, self._ctx.workspace_id)
        return [_describe(channel) for channel in known if channel.ref.startswith(_ref(""))]

    def channel(self, server: str, channel: str) -> ChannelInfo | None:
        known = self._known(channel)
        return _describe(known) if known else ChannelInfo(id=channel, name=channel, public=True)

    def access(self, user: str, place: Place, *, among: frozenset[str]) -> Access:
        """A guest reads the public channel that they are in, and private ones that name them."""
        readable = (
            info.id
            for info in self.channels(SERVER)
            if (info.id == place.channel if info.public else self.may_read(user, info.id))
        )
        role = self.roles.get(user) or self._stored_role(user)
        return Access(role=role, channels=frozenset(readable))

    def readers(self, place: Place) -> Readers:
        guests = (name for name, role in self.roles.items() if role == "guest")
        return Readers(members_only=not any(self.may_read(name, place.channel) for name in guests))

    def history(
        self,
        place: Place,
        *,
        after: datetime | None = None,
        before: datetime | None = None,
        limit: int | None = None,
    ) -> Sequence[Message]:
        said = transcript.read(self._ctx, self.name, place, after=after, limit=limit)
        return [message for message in said if not before or message.sent_at < before]

    def past(self, place: Place, *, since: datetime, until: datetime, cursor: str | None) -> Page:
        said = [one for one in self.history(place, before=until) if one.sent_at >= since]
        if place.thread or (known := self._known(place.channel)) is None:
            return Page(messages=said)
        with self._ctx.read() as connection:
            active = threads.active_since(connection, known.id, since)
        opened = [t.external_id for t in active if t.kind == "thread" and t.started_at >= since]
        return Page(messages=said, threads=opened)

    def threads(self, place: Place, *, since: datetime) -> Sequence[str]:
        return []

    def message(self, place: Place, message_id: str) -> Message | None:
        return transcript.find(self._ctx, self.name, place, message_id)

    def can_prompt(self, place: Place) -> bool:
        return True

    def parse_link(self, server: str, text: str) -> tuple[Place, str | None] | None:
        return None

    def _stored_role(self, name: str) -> Role:
        with self._ctx.read() as connection:
            return directory.speaker_role(connection, self._ctx.workspace_id, name)

    def _known(self, channel: str) -> Channel | None:
        with self._ctx.read() as connection:
            return directory.find_channel(connection, self._ctx.workspace_id, _ref(channel))


def _ref(name: str) -> str:
    return f"{TerminalPlatform.name}:{name}"


def _describe(channel: Channel) -> ChannelInfo:
    name = channel.external_id
    return ChannelInfo(id=name, name=name, public=channel.public or channel.server != SERVER)
