"""A row as its reader gives it, and as it is known again on a later import."""

import hashlib
import json
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import NamedTuple

from memory_core.memories.insert import Past
from memory_core.model import Draft, Memory
from memory_core.transfer.importers.channels import Whence
from memory_core.transfer.importers.decision_status import State


class Exported(NamedTuple):
    """The memory that a note was written from, as it stood then, in this workspace or another."""

    memory_id: int
    version: int
    checksum: str
    uid: str | None


@dataclass(frozen=True, slots=True)
class Row:
    draft: Draft
    _: KW_ONLY
    # What stays the same at its source when its text changes. Without one, it is known by its text.
    name: tuple[str, ...] = ()
    whence: Whence = field(default_factory=Whence)
    past: Past = field(default_factory=Past)
    # Its date if it states none, such as its file's. A change of this is no change of the row.
    found_at: datetime | None = None
    exported: Exported | None = None
    # The draft with none of its markup or metadata interpreted. A database may know it only so.
    literal: Draft | None = None
    # A decision record's status, and the `name` of the row that took its place.
    state: State | None = None
    successor: tuple[str, ...] = ()


class Reading(NamedTuple):
    """A row's literal draft, checked, with the `wording` and `digest` that this would have."""

    draft: Draft
    wording: str
    digest: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A checked row. `identity` follows it through edits, and `wording` through a move."""

    place: str
    draft: Draft
    past: Past
    identity: str
    wording: str
    digest: str
    exported: Exported | None
    literal: Reading | None
    state: State | None
    # The `identity` of the row that took its place.
    successor: str | None


def checksum(memory: Memory) -> str:
    return fingerprint(memory.title, memory.content, memory.tags, memory.source_agent)[:12]


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()
