"""What recaps return."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from memory_core.model import Memory
from memory_core.summaries.outline import is_summary
from memory_core.summaries.title import capitalised
from memory_core.text.titles import headline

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

    @property
    def heading(self) -> str:
        """A thread's decision goes by what was decided, and all else by what it is about."""
        if self.memory.question:
            return capitalised(headline(self.memory))
        return capitalised((self.text if self._leads else self.about).rstrip(".") or "…")

    @property
    def detail(self) -> str:
        """What its heading leaves to be said."""
        return capitalised(self.about if self._leads and not self.memory.question else self.text)

    @property
    def _leads(self) -> bool:
        return not self.about or (self.kind == "decision" and is_summary(self.memory))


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
