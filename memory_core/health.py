"""Tells a part that keeps failing from a blip, and its recovery from a lull.

It is all in the database, so every process sees the same, before and after a restart.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from memory_core.errors import Cause
from memory_core.store.admin import health
from memory_core.store.admin.health import Spell
from memory_core.store.database import Database

# From the first failure to the latest, so one failure alone never counts, however old.
PATIENCE = timedelta(minutes=2)
# How long a part must work to end a spell: one that the admins were told of, and any other.
CALM, BREATHER = timedelta(minutes=5), timedelta(minutes=1)
# A part may fail many times a second, and each note is a write.
_BETWEEN_NOTES = timedelta(seconds=10)


def keeps_failing(spell: Spell, now: datetime) -> bool:
    lately = spell.worked_at is None and now - spell.failed_at < PATIENCE
    return lately and spell.failed_at - spell.since >= PATIENCE


def is_over(spell: Spell, now: datetime) -> bool:
    needed = CALM if spell.told else BREATHER
    return spell.worked_at is not None and now - spell.worked_at >= needed


@dataclass(frozen=True, slots=True)
class Health:
    db: Database
    workspace_id: int

    def spells(self) -> dict[str, Spell]:
        with self.db.read() as connection:
            return health.spells(connection, self.workspace_id)

    def is_failing(self, part: str) -> bool:
        spell = self.spells().get(part)
        return spell is not None and spell.worked_at is None

    def failed(self, part: str, cause: Cause) -> None:
        now = datetime.now(UTC)

        def noted(spell: Spell | None) -> Spell | None:
            if spell is None or (is_over(spell, now) and not spell.told):
                return Spell(part, cause, since=now, failed_at=now)
            if spell.worked_at is None and now - spell.failed_at < _BETWEEN_NOTES:
                return None
            return replace(spell, cause=cause, failed_at=now, worked_at=None)

        self._note(part, noted)

    def worked(self, part: str) -> None:
        def noted(spell: Spell | None) -> Spell | None:
            if spell is None or spell.worked_at:
                return None
            return replace(spell, worked_at=datetime.now(UTC))

        self._note(part, noted)

    def _note(self, part: str, noted: Callable[[Spell | None], Spell | None]) -> None:
        """Mostly there is nothing to write, so the workspace's turn is taken only if there is."""
        if noted(self.spells().get(part)):
            with self.db.write(self.workspace_id) as connection:
                if spell := noted(self.spells().get(part)):
                    health.put_spell(connection, self.workspace_id, spell)
