"""Who may see and do what. Every read and write takes its answer from here."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from memory_core.model import Viewer

# live: the platform says who reads it. fixed: its readers are listed with us (a direct
# message). closed: archived or deleted, so its last known readers stand. lost: the bot can no
# longer look, and doubt means no.
ChannelState = Literal["live", "fixed", "closed", "lost"]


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
        return self.ref.partition(":")[2]

    @property
    def audience(self) -> int:
        """0 if every member may read it, as they may what has no channel; else its own id."""
        return 0 if self.opened or (self.public and self.state != "lost") else self.id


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

    @property
    def places(self) -> list[int]:
        """The channels in scope, unless `everything` is."""
        return sorted(self.channel_ids | ({0} if self.unfiled else set()))

    def covers(self, channel_id: int) -> bool:
        if self.everything:
            return True
        return channel_id in self.channel_ids if channel_id else self.unfiled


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

    def readable(channel: Channel) -> bool:
        public = channel.audience == 0
        listed = channel.state in ("fixed", "closed") and channel.id in listed_in
        by_viewer = (public and insider) or listed or channel.ref in viewer.channels
        by_others = (
            others is None or (public and others.members_only) or channel.ref in others.channels
        )
        return by_viewer and by_others

    return Scope(
        channel_ids=frozenset(channel.id for channel in channels if readable(channel)),
        unfiled=insider and (others is None or others.members_only),
        proposer=actor_id if others is None else None,
    )


def is_admin(viewer: Viewer | None) -> bool:
    return viewer is None or viewer.role == "admin"


def is_member(viewer: Viewer | None) -> bool:
    """Say whether the viewer's word confirms a memory."""
    return viewer is None or viewer.role in ("admin", "member")


def teaches(viewer: Viewer | None) -> bool:
    """Say whether what the viewer does may shape what others are shown."""
    return viewer is None or viewer.role != "guest"


def must_propose(viewer: Viewer | None, *, overruling: bool) -> bool:
    """Say whether this write has to wait for a member's Confirm.

    It is `overruling` if it changes a confirmed memory, or the capture of another's message.
    """
    if viewer is None:
        return False
    return viewer.role == "guest" or (viewer.role == "agent" and overruling)
