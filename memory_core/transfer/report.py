"""What an import did, or would do."""

import json
from collections import Counter
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import NamedTuple, Self

from memory_core.transfer.formats import Tally

OUTCOMES = ("added", "updated", "unchanged", "skipped")
MADE = ("answers", "summaries")

# A reason may quote a value, so a file can have as many as it has rows.
_REASONS_COUNTED, _REASONS_SHOWN = 1000, 20
_ROWS_SHOWN = 200


class Reason(NamedTuple):
    text: str
    rows: int
    first_place: str


class Report:
    """Its skipped rows wait in a nameless file, which closing it removes."""

    def __init__(self, *, dry_run: bool) -> None:
        self.format, self.dry_run = "", dry_run
        self._spool = TemporaryFile("w+", encoding="ascii")  # noqa: SIM115
        self._rows: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}
        # Each one's place and reason, as phrases that can still be translated.
        self.first_skipped: list[tuple[str, str]] = []
        self.tally = Tally(on_skip=self._keep)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._spool.close()

    @property
    def counts(self) -> dict[str, int]:
        return {outcome: self.tally.counts[outcome] for outcome in OUTCOMES}

    @property
    def made(self) -> dict[str, int]:
        """From a chat's export, beside its messages. A dry run does not look for them."""
        return {kind: max(self.tally.made[kind], 0) for kind in MADE}

    @property
    def warnings(self) -> list[str]:
        return self.tally.warnings

    @property
    def reasons(self) -> list[Reason]:
        """The commonest reasons for which rows were skipped."""
        commonest = self._rows.most_common(_REASONS_SHOWN)
        return [Reason(text, rows, self._first_places[text]) for text, rows in commonest]

    def skipped(self) -> Iterator[tuple[str, str]]:
        """Each skipped row's place and reason."""
        self._spool.seek(0)
        for line in self._spool:
            row = json.loads(line)
            yield row["place"], row["reason"]

    def as_json(self) -> Iterator[str]:
        """One JSON object, a piece at a time."""
        head = {"format": self.format, "dry_run": self.dry_run, **self.counts}
        head |= self.made if any(self.made.values()) else {}
        yield json.dumps(head | {"warnings": self.warnings})[:-1] + ', "skipped_rows": ['
        self._spool.seek(0)
        comma = ""
        while lines := self._spool.readlines(2**16):
            yield comma + ",".join(f"\n{line.rstrip()}" for line in lines)
            comma = ","
        yield "]}\n"

    def _keep(self, place: str, reason: str) -> None:
        if reason in self._rows or len(self._rows) < _REASONS_COUNTED:
            self._rows[reason] += 1
            self._first_places.setdefault(reason, place)
        if len(self.first_skipped) < _ROWS_SHOWN:
            self.first_skipped.append((place, reason))
        print(json.dumps({"place": place, "reason": reason}), file=self._spool)
