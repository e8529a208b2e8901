"""What recaps return."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from memory_core.model import Memory

# A `note` is anything else that a member saved or confirmed.
Kind = Literal["decision", "fix", "answer", "note"]
KINDS: tuple[Kind, ...] = get_args(Kind)
OUTCOMES: tuple[Kind, ...] = ("decision", "fix", "answer")
OPEN = "open"


@dataclass(frozen=True, slots=True)
class Replaced:
    memory_id: int
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """`text` states it in one line, and `about` is the question or subject, if it needs one.

    `at` is when it was said or settled, or None if an import did not tell. Whether it is inferred,
    confirmed or replaced is in its `memory`.
    """

    kind: Kind
    text: str
    about: str
    at: datetime | None
    memory: Memory
    replaces: tuple[Replaced, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenItem:
    """A next step in the summary `memory` or, with `item` 0, its thread, which has no outcome.

    `owner` wrote the step, which need not be theirs to do.
    """

    item: int
    text: str
    about: str
    owner: str
    at: datetime | None
    memory: Memory
    done: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Recap:
    """One page, with the latest of each kind first.

    `totals` counts all there is, by kind and under `open`, and `rest` what is on later pages.
    """

    since: datetime | None
    before: datetime | None
    outcomes: tuple[Outcome, ...]
    open_items: tuple[OpenItem, ...]
    totals: Mapping[str, int]
    rest: Mapping[str, int]
