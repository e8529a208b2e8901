"""Validates an export's rows: none repeats another, or names what is not there."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from memory_core.phrases import phrase
from memory_core.store.transfer.scratch import Fields
from memory_core.transfer.exports import sections as s
from memory_core.transfer.exports.parse import Export
from memory_core.transfer.formats import BrokenFileError

# The fields that tell a section's rows apart.
_UNIQUE = {
    "channels": ("ref",),
    "actors": ("ref",),
    "settings": ("channel", "name"),
    "threads": ("channel", "external_id"),
    "versions": ("memory_id", "version"),
    "summaries": ("memory_id",),
    "graphs": ("audience", "project"),
}


class Listed(NamedTuple):
    """A memory of the file, or with no `version` the tombstone of one."""

    channel: str | None = None
    version: int | None = None
    replaced_by: int | None = None


def check(export: Export) -> None:
    _Check(export).run()


class _Check:
    def __init__(self, export: Export) -> None:
        self._export, self._stage = export, export.stage
        self._refs = {
            section: {None, *(row["ref"] for row in export.rows(section))}
            for section in ("channels", "actors")
        }

    def run(self) -> None:
        for faults in (self._repeats, self._dangling):
            for section in s.SECTIONS:
                # Graphs that are made anew are never written.
                if self._export.sealed or section not in s.DERIVED:
                    for number, row in self._stage.rows(section):
                        for cause in faults(section, row):
                            raise BrokenFileError(self._export.place(section, number), cause)

    def _repeats(self, section: str, row: Fields) -> Iterator[str]:
        """It also notes each row that others may name."""
        names = _UNIQUE.get(section, ())
        if names and self._is_taken((section, *(row[name] for name in names))):
            fields = reduce(
                lambda one, other: phrase("{one} and {other}", one=one, other=other), names
            )
            yield phrase("an earlier row has the same {fields}", fields=fields)
        if section == "messages" and row["gone"]:
            self._stage.note(("gone", row["channel"], row["external_id"]), True)
        if section not in ("memories", "tombstones"):
            return
        memory_id = row.get("id") or row["memory_id"]
        if self._is_taken(("memory", memory_id), Listed(*map(row.get, Listed._fields))):
            yield phrase("another memory or tombstone has the id {memory_id}", memory_id=memory_id)
        if self._is_taken(("uid", row["uid"])):
            yield "another memory or tombstone has the same uid"
        if (key := live_key(row)) and self._is_taken(("key", row["channel"], key.rstrip())):
            yield "another memory of its channel has the same key"

    def _dangling(self, section: str, row: Fields) -> Iterator[str]:
        for listed, names in (("channels", s.CHANNELS), ("actors", s.ACTORS)):
            for name in names:
                if row.get(name) not in self._refs[listed]:
                    yield phrase(
                        "its {name} {value!r} is not among the {listed}",
                        name=name,
                        value=row[name],
                        listed=listed,
                    )
        if not self._refs["channels"].issuperset(row.get("channels", ())):
            yield "one of its channels is not among the channels"
        for name, listed in (("fix", "fixes"), ("graph", "graphs")):
            if row.get(name, 0) > self._export.sizes[listed]:
                yield phrase("the {listed} have no row {value}", listed=listed, value=row[name])
        channel = row.get("channel")
        if section in s.PARTS:
            memory = self._listed(row["memory_id"])
            if memory is None or memory.version is None:
                yield phrase(
                    "its memory {memory_id} is not among the memories", memory_id=row["memory_id"]
                )
                return
            if section == "versions" and row["version"] >= memory.version:
                yield phrase(
                    "its version must be below its memory's, which is {version}",
                    version=memory.version,
                )
            # Edits follow a source, so one in another channel would bring that channel's words.
            quotes = section in ("sources", "spans")
            if quotes and not self._export.whole and channel != memory.channel:
                yield phrase(
                    "its memory {memory_id} is in another channel", memory_id=row["memory_id"]
                )
            channel = memory.channel
        thread = section != "transcripts" and row.get("thread")
        if thread and not self._stage.noted(("threads", channel, thread)):
            yield phrase(
                "its thread {thread!r} is not among the threads of its channel", thread=thread
            )
        if section == "memories":
            yield from self._misplaced(row)

    def _misplaced(self, row: Fields) -> Iterator[str]:
        """A history shows what a memory replaced, so that may not lead out of the channel."""
        for name in ("replaced_by", "amends"):
            if row[name] is None:
                continue
            if (other := self._listed(row[name])) is None:
                # A workspace whose own import was cut short may still lack a successor.
                if name == "amends" or not row["id"] < row[name] <= self._export.last_id:
                    yield phrase(
                        "{name} names memory {value}, which is not among the memories",
                        name=name,
                        value=row[name],
                    )
            elif other.version and other.channel != row["channel"]:
                yield phrase(
                    "{name} names memory {value}, which is in another channel",
                    name=name,
                    value=row[name],
                )
        if row["amends"] and row["amends"] >= row["id"]:
            yield "a proposal can only amend an earlier memory"
        if row["replaced_by"] and self._is_circular(row["id"]):
            yield "the memories that replaced it lead round in a circle"

    def _is_circular(self, memory_id: int) -> bool:
        """Each chain is walked once, however many memories lead into it."""
        start = memory_id
        while (walk := self._stage.noted(("walked", memory_id))) is None:
            self._stage.note(("walked", memory_id), start)
            listed = self._listed(memory_id)
            if listed is None or listed.replaced_by is None or listed.replaced_by == memory_id:
                return False
            memory_id = listed.replaced_by
        return bool(walk == start)

    def _listed(self, memory_id: int) -> Listed | None:
        found: Listed | None = self._stage.noted(("memory", memory_id))
        return found

    def _is_taken(self, name: tuple[object, ...], value: object = True) -> bool:
        taken = self._stage.noted(name) is not None
        self._stage.note(name, value)
        return taken


def live_key(memory: Fields) -> str | None:
    """A proposal or a forgotten memory has its key, but does not hold it."""
    return None if memory.get("proposed") or memory.get("forgotten_at") else memory.get("key")
