"""What every importer is given, and how it accounts for each row."""

from collections import Counter
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Literal

from memory_core.context import Context
from memory_core.errors import InvalidInputError
from memory_core.phrases import phrase

Outcome = Literal["added", "updated", "unchanged"]


class BrokenFileError(InvalidInputError):
    """A file that can't be imported. `place` names it and, if known, the line or row."""

    def __init__(self, place: str, cause: str) -> None:
        self.place, self.cause = place, cause
        super().__init__(
            "file", "malformed", phrase("{place}: {cause}", place=place, cause=phrase(cause))
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    # Where the rows go that name no channel of their own. None is no channel.
    channel: str | None = None
    # The importer's word that channels whose privacy the file does not tell are public.
    public: bool = False
    # How to read a date like 01/02/2024, where nothing else in the file settles it.
    dates: Literal["day-first", "month-first"] | None = None
    # The one workspace or user whose rows are wanted, from a file that holds several.
    only: str | None = None

    def require_unset(self, *names: str, because: str) -> None:
        """An option that can't be obeyed is refused, since it may be there to hide something."""
        if given := [f"--{name}" for name in names if getattr(self, name)]:
            options = (
                given[0]
                if len(given) == 1
                else phrase("{one} and {other}", one=", ".join(given[:-1]), other=given[-1])
            )
            message = phrase(
                "{because}, so {options} can't be used with it.",
                because=phrase(because),
                options=options,
            )
            raise InvalidInputError("options", "range", message)


@dataclass(slots=True)
class Tally:
    """Skipped rows are handed on as they come, since a file may have millions."""

    on_skip: Callable[[str, str], None] = lambda _place, _reason: None
    on_progress: Callable[[int], None] = lambda _rows: None
    counts: Counter[str] = field(default_factory=Counter)
    # What was made of a chat's messages, by kind.
    made: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)

    def count(self, outcome: Outcome, rows: int = 1) -> None:
        self.counts[outcome] += rows
        self.on_progress(rows)

    def skip(self, place: str, reason: str) -> None:
        """`place` is like `general/2016-04-03.json, entry 7`. Neither quotes the row's text."""
        self.counts["skipped"] += 1
        self.on_skip(place, reason)
        self.on_progress(1)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One pass over a file. A `dry` one reads all of it and counts alike, but writes nothing."""

    ctx: Context
    # A file or a folder; an archive has been unpacked.
    path: Path
    options: Options
    tally: Tally
    dry: bool


@dataclass(frozen=True, slots=True)
class Format:
    """Every import is a dry `load` and then a real one, so a broken file changes nothing.

    A real one commits in batches and passes over what is already there, which is how it resumes.
    """

    name: str
    recognises: Callable[[Path], bool]
    load: Callable[[Run], None]
    _: KW_ONLY
    # An agent's token may import it, since `load` holds a bound viewer to an agent's rights.
    for_agents: bool = False
    # It fits so much that it counts only where no other does.
    last_resort: bool = False
    # Its rows name a workspace or a user, among which `Options.only` chooses.
    has_owners: bool = False
