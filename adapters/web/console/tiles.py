"""A memory as a list shows it."""

from collections.abc import Iterable
from dataclasses import dataclass

from adapters.web.console.visits import Visit
from bot.render import cards
from bot.replies import Link
from memory_core.access import Channel
from memory_core.model import Memory, Stored, is_imported_message


@dataclass(frozen=True, slots=True)
class Tile:
    memory: Memory
    channel: Channel | None
    passage: str
    # How far to trust it, and the links that back that up.
    standing: list[str]
    links: list[Link]
    is_forgotten: bool

    @property
    def is_message(self) -> bool:
        """Its standing says so, which leaves its category nothing to add."""
        return is_imported_message(self.memory)


def of(visit: Visit, found: Iterable[Stored], query: str = "") -> list[Tile]:
    channels = visit.ctx.visible_channels()
    return [
        Tile(
            stored.memory,
            channels.get(stored.channel_id),
            cards.passage(stored, query),
            *cards.standing(visit.ctx, stored, visit.say),
            stored.forgotten_at is not None,
        )
        for stored in found
    ]
