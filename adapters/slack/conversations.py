"""Slack's channels: which of them the bot is in, how private they are, and who is in them."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from adapters.cache import Cache
from adapters.slack.api import Json
from adapters.slack.event_cache import RENEW_SECONDS, Clock, Mirror
from adapters.slack.rate_limit import LimitedApi
from bot.platform import ChannelInfo, PlatformError, unless_refused

_TYPES = "public_channel,private_channel"
_OURS = ""
# With more member lists missing than this, one question about the person is quicker.
_ASKED_ONE_BY_ONE = 5
# How much of its tier such questions may take. The bot's own list of channels needs the rest.
_PERSON_SHARE = 0.8
# Slack stops sending an event again after some six minutes.
_RESENT_SECONDS = 600
# How often a channel is asked about for someone who acts there, and is not on its list.
_RECHECK_SECONDS = 10
# What is hidden from us is as safe as can be, so that answer may stand for longer.
_HIDDEN_SECONDS = 1800


@dataclass(frozen=True, slots=True)
class Conversation:
    # None if the bot can't see it.
    info: ChannelInfo | None
    joined: bool = False
    # People from outside the workspace can read it, or soon may, whoever its members are.
    external: bool = False


class Conversations:
    def __init__(
        self, limited: LimitedApi, clock: Clock, on_change: Callable[[str | None], None]
    ) -> None:
        """`on_change` hears who has left a channel with no event, or None if a channel changed."""

        def compare(old: frozenset[str], new: frozenset[str]) -> None:
            for user in old - new:
                on_change(user)

        self._limited, self._clock = limited, clock
        self._channels = Mirror(self._ask, clock, lambda _old, _new: on_change(None))
        self._listing = Mirror(self._list_ours, clock)
        self._members = Mirror(self._list_members, clock, compare)
        self._of_user = Mirror(self._list_theirs, clock)
        # Those that we have been invited to, and have yet to ask about.
        self._invited: set[str] = set()
        self._left: Cache[bool] = Cache(_RESENT_SECONDS)

    def get(self, channel: str) -> Conversation:
        self._listing.get(_OURS)
        if self._channels.last(channel) == Conversation(None):
            return self._channels.get(channel, within=_HIDDEN_SECONDS)
        return self._channels.get(channel)

    def ours(self) -> dict[str, ChannelInfo]:
        self._listing.get(_OURS)
        for name in self._invited.copy():
            self._channels.get(name)
            self._invited.discard(name)
        maybe = [name for name, last in self._channels.items() if last and last.joined]
        found = {name: self._channels.get(name) for name in maybe}
        return {name: one.info for name, one in found.items() if one.joined and one.info}

    def seen(self) -> list[str]:
        """Ours, and the public ones that were asked about."""
        return [name for name, last in self._channels.items() if last and last.info]

    def members(self, channel: str) -> frozenset[str]:
        return self._members.get(channel)

    def with_member(self, user: str, among: Collection[str], acted_in: str) -> set[str]:
        missing = sum(self._members.peek(name) is None for name in among)
        if missing > _ASKED_ONE_BY_ONE and self._can_ask_about(user):
            return {*among} & self._of_user.get(user, within=RENEW_SECONDS)
        if acted_in in among and user not in self.members(acted_in):
            with suppress(PlatformError):
                self._members.get(acted_in, within=_RECHECK_SECONDS)
        return {name for name in among if user in self.members(name)}

    def note_join(self, channel: str, user: str, *, late: bool) -> None:
        """One that may have come out of order is asked about, not believed."""
        if late or self._left.peek((channel, user)):
            self._members.expire(channel, undo=[user])
            self._of_user.expire(user, undo=[channel])
        else:
            self._members.edit(channel, user, lambda members: members | {user})
            self._of_user.edit(user, channel, lambda channels: channels | {channel})

    def note_leave(self, channel: str, user: str) -> None:
        self._left.put((channel, user), True)
        self._members.edit(channel, user, lambda members: members - {user})
        self._of_user.edit(user, channel, lambda channels: channels - {channel})

    def note_invited(self, channel: str) -> None:
        """Its people came and went unheard until now."""
        self._channels.expire(channel, undo=["hidden"])
        self._invited.add(channel)
        self._members.expire(channel)

    def note_private(self, channel: str) -> None:
        def change(known: Conversation) -> Conversation:
            return replace(known, info=known.info and replace(known.info, public=False))

        self._channels.edit(channel, "private", change)
        self._members.expire(channel)

    def note_shared(self, channel: str) -> None:
        self._channels.edit(channel, "shared", lambda known: replace(known, external=True))

    def note_hidden(self, channel: str) -> None:
        self._channels.edit(channel, "hidden", lambda _: Conversation(None))

    def note_change(self, channel: str, *, public: bool = False) -> None:
        """Whatever may widen its audience is asked about, not believed."""
        self._channels.expire(channel, undo=["private"] if public else [])

    def relist(self) -> None:
        self._listing.expire(_OURS)

    def refresh(self, before: float, share: float) -> None:
        self._listing.peek(_OURS)
        self._renew(self._listing, "users.conversations", before, share)
        for name, last in self._channels.items():
            if last and last.joined and last.info and not last.info.public:
                self._members.peek(name)
        self._renew(self._members, "conversations.members", before, share)
        # The bot's own channels come with their list, and are left to it while it keeps coming.
        self._renew(self._channels, "conversations.info", self._clock() - 2 * RENEW_SECONDS, share)

    def _can_ask_about(self, user: str) -> bool:
        """That method's tier is small. Once it is spent, the member lists have to answer."""
        known = self._of_user.last(user) is not None
        return known or self._limited.has_room("users.conversations", _PERSON_SHARE)

    def _renew(self, mirror: Mirror[Any], method: str, before: float, share: float) -> None:
        with suppress(PlatformError):
            for key in mirror.due(before):
                if not self._limited.has_room(method, share):
                    break
                mirror.fetch(key)

    def _list_ours(self, _key: str) -> frozenset[str]:
        asked = self._clock()
        listing = self._limited.pages("users.conversations", "channels", types=_TYPES)
        listed = {raw["id"]: _conversation_of(raw, joined=True) for raw in listing}
        for name, last in self._channels.items():
            if last and last.joined and name not in listed:
                self._channels.expire(name)
        for name, conversation in listed.items():
            self._channels.put(name, conversation, asked)
        return frozenset(listed)

    def _list_theirs(self, user: str) -> frozenset[str]:
        with unless_refused():
            listing = self._limited.pages(
                "users.conversations", "channels", user=user, types=_TYPES
            )
            return frozenset(raw["id"] for raw in listing)
        return frozenset()

    def _list_members(self, channel: str) -> frozenset[str]:
        with unless_refused():
            listing = self._limited.pages("conversations.members", "members", channel=channel)
            return frozenset(listing)
        return frozenset()

    def _ask(self, channel: str) -> Conversation:
        with unless_refused():
            raw = self._limited.call("conversations.info", channel=channel)["channel"]
            return _conversation_of(raw, joined=bool(raw.get("is_member")))
        return Conversation(None)


def _conversation_of(raw: Json, *, joined: bool) -> Conversation:
    direct = bool(raw.get("is_im") or raw.get("is_mpim"))
    archived, joined = bool(raw.get("is_archived")), joined and not direct
    info = ChannelInfo(
        id=raw["id"],
        name="" if direct else raw.get("name") or "",
        public=raw.get("is_private") is False and not direct,
        direct=direct,
        archived=archived,
        listening=joined and not archived,
    )
    external = raw.get("is_ext_shared") or raw.get("is_pending_ext_shared")
    return Conversation(info, joined, bool(external or (info.public and raw.get("is_org_shared"))))
