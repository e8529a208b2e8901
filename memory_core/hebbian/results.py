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


@dataclass(frozen=True, slots=True)
class Step:
    """One thing to do about an error, such as to `use` the program `python3`."""

    kind: str
    name: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Fix:
    """`memory_id` and `permalink` are those of the thread's summary, if it came from one.

    It is `inferred` while that summary is. One that hooks saw says how often it `worked` and
    `failed`, and has either `steps` or `files`.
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
    steps: tuple[Step, ...] = ()
    worked: int = 0
    failed: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Pruned:
    """How much a `decay` removed."""

    neurons: int
    synapses: int
