"""What the Hebbian core answers with. All are frozen, and hold no row."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    """A file or a tool. `confidence` estimates the chance that it is wanted."""

    name: str
    kind: str
    confidence: float
    why: str
    project: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Fix:
    """`memory_id` and `permalink` are those of the thread's summary, if it came from one.

    It is `inferred` while that summary is.
    """

    error: str
    files: tuple[str, ...]
    note: str
    confidence: float
    author: str
    project: str | None
    memory_id: int | None
    permalink: str | None
    created_at: datetime
    inferred: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Pruned:
    """How much a `decay` removed."""

    neurons: int
    synapses: int
