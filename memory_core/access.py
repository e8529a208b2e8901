"""Who may see and do what. Every read and write takes its answer from here."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from memory_core import identities
from memory_core.errors import NotAllowedError
from memory_core.model import Viewer

# live: the platform says who reads it. fixed: its readers are listed with us (a direct
# message). closed: archived or deleted, so its last known readers stand. lost: the bot can no
# longer look, and doubt means no. imported: known from an export alone, whose listed readers stand.
# unheard: imported and public, and the platform has vouched for it, but the bot is not in it.
ChannelState = Literal["live", "fixed", "closed", "lost", "imported", "unheard"]


@dataclass(frozen=True, slots=True)
class Channel:
    """A channel as last seen. `ref` is its public name, like `slack:C123`."""

    id: int
    ref: str
    server: str
    name: str
    public: bool
    state: ChannelState
    # An admin has let every member see its memories, whatever the platform says.
    opened: bool = False

    @property
    def external_id(self) -> str:
        return identities.id_of(self.ref)

    @property
    def is_private(self) -> bool:
        """Only some people can read its talk, even if it was opened."""
        return not self.public or self.state == "lost"

    @property
    def audience(self) -> int:
        """0 if every member may see its memories, as they may those of no channel; else its id."""
        return self.id if self.is_private and not self.opened else 0


@dataclass(frozen=True, slots=True)
class Scope:
    """The memories that one viewer may see at this moment.

    A memory is in scope if its channel is (`unfiled` stands for memories with no channel) and it
    is no proposal, or a proposal by the actor `proposer`; in review, anyone's proposal is.
    `everything` overrides the rest. Channel 0 is no channel.
    """

    everything: bool = False
    channel_ids: frozenset[int] = frozenset()
    unfiled: bool = False
    proposer: int | None = None
    reviewing: bool = False
    # Those of `channel_ids` that are in scope only because they were opened.
    from_outside: frozenset[int] = frozenset()

    @property
    def places(self) -> list[int]:
        """The channels in scope, unless `everything` is."""
        return sorted(self.channel_ids | ({0} if self.unfiled else set()))

    def covers(self, channel_id: int) -> bool:
        if self.everything:
            return True
        return channel_id in self.channel_ids if channel_id else self.unfiled

    def admits(self, channel_id: int) -> bool:
        """Whether the viewer may also write there, and know of its talk, offers and settings."""
        return self.covers(channel_id) and channel_id not in self.from_outside


EVERYTHING = Scope(everything=True)


def scope_of(
    viewer: Viewer | None,
    channels: Iterable[Channel],
    *,
    actor_id: int | None,
    listed_in: Collection[int],
) -> Scope:
    """Decide what `viewer` may see. `listed_in` holds the channels that list them as a reader."""
    if viewer is None:
        return EVERYTHING
    insider = viewer.role != "guest"
    others = viewer.audience

    def readable(channel: Channel, *, public: bool) -> bool:
        listed = channel.state in ("fixed", "closed", "imported") and channel.id in listed_in
        by_viewer = (public and insider) or listed or channel.ref in viewer.channels
        by_others = (
            others is None or (public and others.members_only) or channel.ref in others.channels
        )
        return by_viewer and by_others

    shown = [channel for channel in channels if readable(channel, public=channel.audience == 0)]
    return Scope(
        channel_ids=frozenset(channel.id for channel in shown),
        from_outside=frozenset(
            one.id for one in shown if one.opened and not readable(one, public=not one.is_private)
        ),
        unfiled=insider and (others is None or others.members_only),
        proposer=actor_id if others is None else None,
    )


def is_admin(viewer: Viewer | None) -> bool:
    return viewer is None or (viewer.role == "admin" and not viewer.blocked)


def is_blocked(viewer: Viewer | None) -> bool:
    return viewer is not None and viewer.blocked


def require_unblocked(viewer: Viewer | None) -> None:
    if is_blocked(viewer):
        raise NotAllowedError("blocked")


def is_member(viewer: Viewer | None) -> bool:
    """Say whether the viewer's word confirms a memory."""
    return viewer is None or viewer.role in ("admin", "member")


def may_sign_for_others(viewer: Viewer | None) -> bool:
    """Say whether the viewer may put another's name to a text. Their own is shown beside it.

    An agent or a guest may not, by any way in: their text would be cited as a member's word.
    """
    return is_member(viewer)


def teaches(viewer: Viewer | None) -> bool:
    """Say whether what the viewer does may shape what others are shown."""
    return viewer is None or not (viewer.role == "guest" or viewer.blocked)


def must_propose(viewer: Viewer | None, *, overruling: bool) -> bool:
    """Say whether this write has to wait for a member's Confirm.

    It is `overruling` if it changes a confirmed memory, or the capture of another's message.
    """
    if viewer is None:
        return False
    return viewer.role == "guest" or (viewer.role == "agent" and overruling)
