"""The terminal as a chat platform. Its channels, readers and history live in our own database."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import uuid4

from adapters.terminal.screen import Screen
from bot.capture import transcript
from bot.events import Message, Place, reaction_kinds
from bot.platform import Access, ChannelInfo, Page, Readers
from bot.queue import codec
from bot.replies import Reply, Target
from memory_core.access import Channel
from memory_core.admin import local_channels
from memory_core.context import Context
from memory_core.model import Role

SERVER = "local"
# No speaker can have this name.
BOT = "@relembra"


def direct_place(speaker: str) -> Place:
    return Place(SERVER, f"@{speaker}")


def is_direct(channel: str) -> bool:
    return channel.startswith("@")


class TerminalPlatform:
    name = "terminal"
    names_guests = True
    tracks_access = False
    posts_privately = True
    greets = False
    user_id_pattern: str | None = None
    form_limit = 100_000
    page_pause = timedelta()
    ready = True

    def __init__(self, ctx: Context, screen: Screen | None = None) -> None:
        """A server asks only who may read what, and needs no `screen`."""
        self._ctx, self._screen = ctx, screen or Screen(decorated=False)
        self.roles: dict[str, Role] = {}
        # (emoji, speaker) by channel and message. They last for the sitting.
        self._reactions: dict[tuple[str, str], list[tuple[str, str]]] = {}
        # So does what is said to the bot, which is not to be stored.
        self._to_bot: dict[tuple[str, str], Message] = {}

    def enter(self, channel: str) -> Channel:
        return local_channels.enter(self._ctx, _ref(channel), SERVER)

    def cast(self, name: str, role: Role) -> None:
        """The role is stored too, since the console's server asks for it."""
        self.roles[name] = role
        local_channels.set_role(self._ctx, name, role)

    def make_private(self, channel: str, names: Collection[str]) -> None:
        local_channels.make_private(self._ctx, _ref(channel), SERVER, [*map(_ref, names)])

    def may_read(self, name: str, channel: str) -> bool:
        if is_direct(channel):
            return channel == direct_place(name).channel
        known = self._known(channel)
        if known is None or _describe(known).public:
            return True
        return name in local_channels.reader_names(self._ctx, known)

    def new_message_id(self, place: Place) -> str:
        """A thread goes by the id of its opening message."""
        known = self._known(place.channel)
        opened = known and place.thread and transcript.was_heard(self._ctx, known.id, place.thread)
        return place.thread if place.thread and not opened else uuid4().hex

    def post(self, message: Message, hear: Callable[[Message], None] = lambda _: None) -> None:
        self._to_bot.pop((message.place.channel, message.id), None)
        if message.to_bot is not None:
            self._to_bot[message.place.channel, message.id] = codec.redacted(message)
        if message.direct:
            hear(message)
        else:
            transcript.post(self._ctx, self.enter(message.place.channel).id, message, hear)

    def send(self, reply: Reply, target: Target) -> str | None:
        stays = not (target.responder or target.private)
        message_id = (target.message_id or uuid4().hex) if stays else None
        self._screen.show(reply, replace(target, message_id=message_id))
        return message_id

    def delete(self, place: Place, message_id: str) -> None:
        self._screen.remove(message_id)

    def react(self, place: Place, message_id: str, emoji: str, *, remove: bool = False) -> None:
        if self.set_reaction(BOT, place, message_id, emoji, remove=remove):
            self._screen.show_reaction(emoji, self.message(place, message_id), removed=remove)

    def set_reaction(
        self, speaker: str, place: Place, message_id: str, emoji: str, *, remove: bool
    ) -> bool:
        """False if that changes nothing."""
        on_it = self._reactions.setdefault((place.channel, message_id), [])
        if ((emoji, speaker) in on_it) != remove:
            return False
        (on_it.remove if remove else on_it.append)((emoji, speaker))
        return True

    def reactions(self, place: Place, message_id: str) -> list[tuple[str, str]]:
        return list(self._reactions.get((place.channel, message_id), ()))

    def can_overwrite(self, target: Target) -> bool:
        return True

    def channels(self, server: str) -> Sequence[ChannelInfo]:
        ours = (
            one for one in self._ctx.visible_channels().values() if one.ref.startswith(_ref(""))
        )
        return [_describe(one) for one in ours if not is_direct(one.external_id)]

    def channel(self, server: str, channel: str) -> ChannelInfo | None:
        if is_direct(channel):
            return ChannelInfo(id=channel, name="", public=False, direct=True, listening=False)
        known = self._known(channel)
        return _describe(known) if known else ChannelInfo(id=channel, name=channel, public=True)

    def access(self, user: str, place: Place, *, among: frozenset[str]) -> Access:
        """A guest reads the public channel that they are in, and private ones that name them."""
        readable = (
            info.id
            for info in self.channels(SERVER)
            if (info.id == place.channel if info.public else self.may_read(user, info.id))
        )
        own = {place.channel} & {direct_place(user).channel}
        role = self.roles.get(user) or local_channels.role_of(self._ctx, user)
        return Access(role=role, channels=frozenset({*readable, *own}))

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
        if is_direct(place.channel):
            said = [one for one in self._to_bot.values() if one.place == place]
            said = [one for one in said if not after or one.sent_at > after][-(limit or 0) :]
        return [self._reacted(one) for one in said if not before or one.sent_at < before]

    def past(self, place: Place, *, since: datetime, until: datetime, cursor: str | None) -> Page:
        said = [one for one in self.history(place, before=until) if one.sent_at >= since]
        if place.thread or (known := self._known(place.channel)) is None:
            return Page(messages=said)
        return Page(messages=said, threads=transcript.threads_opened(self._ctx, known.id, since))

    def threads(self, place: Place, *, since: datetime) -> Sequence[str]:
        return []

    def message(self, place: Place, message_id: str) -> Message | None:
        found = self._to_bot.get((place.channel, message_id))
        found = found or transcript.find(self._ctx, self.name, place, message_id)
        return found and self._reacted(found)

    def can_prompt(self, place: Place) -> bool:
        return not is_direct(place.channel)

    def parse_link(self, server: str, text: str) -> tuple[Place, str | None] | None:
        return None

    def _reacted(self, message: Message) -> Message:
        others = [one for one in self.reactions(message.place, message.id) if one[1] != BOT]
        kinds = reaction_kinds(emoji for emoji, _ in others)
        reacted_by = tuple(one for one in others if one[0] in kinds)
        return replace(message, reactions=kinds, reacted_by=reacted_by)

    def _known(self, channel: str) -> Channel | None:
        return self._ctx.channel_by_ref(_ref(channel))


def _ref(name: str) -> str:
    return f"{TerminalPlatform.name}:{name}"


def _describe(channel: Channel) -> ChannelInfo:
    name = channel.external_id
    return ChannelInfo(id=name, name=name, public=channel.public or channel.server != SERVER)
