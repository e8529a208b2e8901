"""Which decision record of a folder took the place of which, by their links and numbers."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from memory_core.text.terms import fold
from memory_core.transfer.importers import decision_status
from memory_core.transfer.importers.decision_records import Header

# A record that says none of this need not be parsed to find what it supersedes.
MAY_SUPERSEDE = re.compile(r"super[sc]ee?des|replaces|obsoletes|substitui\b", re.IGNORECASE)

_NUMBER = r"(?:(?:adr|rfc|rfd|kep)[-_ #]{0,2})?(?P<number>\d{1,8})(?!\d|[-/.]\d)"
_REFERENCE = re.compile(
    rf"{decision_status.LINK.pattern}|(?<![\w./-])(?:(?P<file>[\w./-]{{1,200}}\.md\b)|{_NUMBER}[\w-]*)",
    re.IGNORECASE,
)
_JOINERS = re.compile(r"(?:\W|\b(?:and|the|[aeo]|[ao]s)\b)*+", re.IGNORECASE)


class Successors:
    def __init__(self, notes: Iterable[Path], headers: Mapping[Path, Header]) -> None:
        """`headers` are those of the notes that may supersede others."""
        self._named: dict[tuple[Path | None, str | int], list[Path]] = defaultdict(list)
        for path in notes:
            self._named[path.parent, fold(path.stem)].append(path)
            self._named[None, fold(path.stem)].append(path)
            if numbered := re.match(_NUMBER, path.stem, re.IGNORECASE):
                self._named[path.parent, int(numbered["number"])].append(path)
        self._claimed = {
            old: path
            for path, header in headers.items()
            if header.is_record and header.status
            if header.status.state in ("accepted", "deprecated", "superseded")
            for said in header.predecessors
            # "Supersedes the retry policy of ADR-3" leaves the rest of that in force.
            if _JOINERS.fullmatch(_REFERENCE.sub("", said))
            for old in self._meant(said, path)
        }

    def of(self, path: Path, header: Header) -> Path | None:
        """The record that it names as its successor, or else one that says so of itself."""
        is_over = header.status is not None and header.status.state in decision_status.OUT_OF_FORCE
        named = (one for said in header.successors if is_over for one in self._meant(said, path))
        return next(named, self._claimed.get(path))

    def _meant(self, said: str, source: Path) -> Iterator[Path]:
        for reference in _REFERENCE.finditer(said[:1000]):
            keys: list[tuple[Path | None, str | int]] = []
            if target := reference["target"] or reference["url"] or reference["file"]:
                link = unquote(re.split(r"\\?\||#", target.strip("<> "))[0])
                place = Path(os.path.normpath(source.parent / link))
                name = fold(re.sub(r"\.(?:md|markdown|mdx|html)$", "", place.name))
                keys += [(place.parent, name), (None, name)]
            if number := re.match(rf"\W*{_NUMBER}", reference[0], re.IGNORECASE):
                keys.append((source.parent, int(number["number"])))
            found = (paths[0] for key in keys if len(paths := self._named.get(key, [])) == 1)
            if (path := next(found, source)) != source:
                yield path
