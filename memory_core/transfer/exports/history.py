"""Writes what an export tells of the past: its talk, its audit log, and what was learned."""

from collections.abc import Iterator, Sequence
from functools import partial

from memory_core.hebbian.learn.fixes import recorded
from memory_core.store.database import Connection
from memory_core.store.graph import fixes
from memory_core.store.transfer import dump, load
from memory_core.store.transfer.scratch import Fields
from memory_core.text import terms
from memory_core.transfer.exports import sections as s
from memory_core.transfer.exports.folded import Folded
from memory_core.transfer.exports.matching import batches
from memory_core.transfer.exports.session import Session

# These tables have no key that means anything elsewhere, so a row is known again by what neither
# an erasure nor a renaming rewrites in it.
_KNOWN_BY = {
    "audit": ("at", "actor_id", "channel_id", "memory_id", "action", "setting"),
    "lessons": ("at", "actor_id", "channel_id", "memory_id"),
    "fixes": ("actor_id", "channel_id", "memory_id", "guard", "files", "steps"),
    "events": ("at", "actor_id", "channel_id", "memory_id", "verb", "session"),
}


class History:
    def __init__(self, session: Session) -> None:
        self._session, self._export, self._joining = session, session.export, session.joining
        # The project and channel of each of the file's events that is here.
        self.places: set[tuple[str, int]] = set()
        self.events_added = 0
        # Each of the file's events is here just as the file has it.
        self.intact = True

    def write_threads(self) -> None:
        self._session.add("threads", self._admitted("threads", "started_at"))

    def write(self) -> None:
        """Words come before messages, whose rows tell which ones have been dealt with."""
        session = self._session
        session.add("arrivals", self._arrivals())
        for batch in batches(self._transcripts()):
            session.write(partial(self._write_unseen, "transcripts", batch))
        for batch in batches(self._admitted("gaps", "at")):
            session.write(partial(self._write_unseen, "gaps", batch))
        session.add("messages", self._admitted("messages", "sent_at"))
        for batch in batches(self._admitted("offers", "follows")):
            session.write(partial(self._write_offers, batch))
        session.add("audit", self._new("audit", map(self._audit_line, self._deeds("audit"))))
        session.add("lessons", self._new("lessons", map(self._lesson, self._deeds("lessons"))))
        session.add("questions", self._deeds("questions"))
        for batch in batches(self._new("fixes", map(_fix, self._deeds("fixes")))):
            session.write(partial(self._write_fixes, batch))
        session.add("events", self._new_events())

    def _admitted(self, section: str, when: str) -> Iterator[Fields]:
        for number, row in self._export.stage.rows(section):
            people = [row.get("actor"), row.get("answered_by")]
            if not self._joining.bar(row["channel"], people, row[when]):
                yield self._joining.columns(row) | {"row": number}

    def _arrivals(self) -> Iterator[Fields]:
        for row in self._export.rows("arrivals"):
            if memory_id := self._session.id_here(row["memory_id"]):
                yield row | {"memory_id": memory_id}

    def _transcripts(self) -> Iterator[Fields]:
        for row in self._admitted("transcripts", "sent_at"):
            author = f"{row['channel'].partition(':')[0]}:{row['message']['author']['id']}"
            if not self._joining.erasure(None, [author], row["sent_at"]):
                yield row

    def _write_unseen(self, table: str, batch: Sequence[Fields], connection: Connection) -> None:
        """Where the message is known and its text is not, that was purged or has expired."""
        seen = load.gone(connection, [(row["channel_id"], row["message_id"]) for row in batch])
        new = [row for row in batch if (row["channel_id"], row["message_id"]) not in seen]
        load.add(connection, self._session.here, table, new)

    def _write_offers(self, batch: Sequence[Fields], connection: Connection) -> None:
        placed = [row for row in self._session.threaded(connection, batch) if row["thread_id"]]
        load.add(connection, self._session.here, "offers", placed)

    def _deeds(self, section: str) -> Iterator[Fields]:
        """What belongs to a memory that was here before is this workspace's to say."""
        for row in self._admitted(section, "at"):
            if (memory_id := row["memory_id"]) is None:
                yield row
            elif (here := self._session.brought(memory_id)) and (
                section == "audit" or self._session.stands(memory_id)
            ):
                yield row | {"memory_id": here}

    def _new(self, section: str, rows: Iterator[Fields]) -> Iterator[Fields]:
        """Rows may be alike, so each that is here accounts for one."""
        session, stage = self._session, self._export.stage

        def name(row: Fields) -> tuple[object, ...]:
            return section, *(str(row[column]) for column in _KNOWN_BY[section])

        if self._export.sizes[section]:
            with session.ctx.read() as connection:
                for known in map(name, dump.rows(connection, session.here, section)):
                    stage.note(known, (stage.noted(known) or 0) + 1)
        for row in rows:
            if left := stage.noted(name(row)):
                stage.note(name(row), left - 1)
            else:
                yield row

    def _audit_line(self, row: Fields) -> Fields:
        """The other memory that it names has another id here, or did not come in."""
        detail = dict(row["detail"] or {})
        if other := self._session.id_here(detail.pop("other", None)):
            detail["other"] = other
        return row | {"detail": detail or None}

    def _lesson(self, row: Fields) -> Fields:
        """It gets its vector when the import embeds."""
        passed = [*filter(None, map(self._session.id_here, row["passed"]))]
        counts = terms.count_terms("", row["question"])
        return row | {"passed": passed, "counts": counts, "model": "", "scale": 0, "vector": b""}

    def _write_fixes(self, batch: Sequence[Fields], connection: Connection) -> None:
        here = self._session.here
        for row in batch:
            fix = fixes.Recorded(*(row[name] for name in fixes.Recorded._fields[:-1]))
            of_fix = {"fix_id": fixes.add(connection, here, fix)}
            for section in ("verdicts", "hints"):
                parts = [
                    self._joining.columns(part) | of_fix
                    for part in self._export.stage.under(section, row["row"])
                    if not self._joining.bar(part["channel"], [part.get("actor")], row["at"])
                ]
                load.add(connection, here, section, parts)

    def _new_events(self) -> Iterator[Fields]:
        folded = Folded(self._session)
        for row in self._new("events", self._events()):
            if not folded.counts(row):
                self.events_added += 1
                yield row

    def _events(self) -> Iterator[Fields]:
        kept = 0
        for row in self._deeds("events"):
            items = [*self._renumbered(row["items"])] if row["verb"] in s.FIRING else row["items"]
            if items or row["verb"] != "resolve":
                kept += items == row["items"]
                self.places.add((row["project"], row["channel_id"]))
                yield row | {"items": items}
        self.intact = kept == self._export.sizes["events"]

    def _renumbered(self, items: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        for kind, name in items:
            if kind != "memory":
                yield kind, name
            elif self._session.stands(int(name)):
                yield kind, str(self._session.id_here(int(name)))


def _fix(row: Fields) -> Fields:
    """Its signature is made anew, since it follows from the error."""
    given = {name: row[name] for name in ("project", "channel_id", "actor_id", "at", "memory_id")}
    made = recorded(row["error"], row["files"], row["note"], **given)
    steps = [*map(list, row["steps"] or ())] or None
    return row | {"guard": made.guard, "signature": made.signature, "steps": steps}
