"""Takes people's names out of text, where it is plain that they are meant."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from memory_core.search import stopwords
from memory_core.search.terms import fold
from memory_core.store import traces
from memory_core.store.database import Connection
from memory_core.store.traces import Subject

_CODE = r"(?P<code>```.*?```|`[^`\n]*`)"
# Not in an address, a path, a package or a call.
_START, _END = r"(?<![\w@/.-])", r"(?![\w@/(]|[.-]\w)"


@dataclass(frozen=True, slots=True)
class Names:
    """`stand_in` is what they are called from now on."""

    known: frozenset[str]
    stand_in: str
    _mention: re.Pattern[str]
    _anywhere: re.Pattern[str]
    _attribution: re.Pattern[str]

    @classmethod
    def of(cls, connection: Connection, subject: Subject, stand_in: str) -> Self:
        actors = traces.named_actors(connection, subject)
        known = {name for name, _, theirs in actors if theirs}
        known |= traces.former_names(connection, subject) if subject.identities else set()
        others = {name for name, _, theirs in actors if not theirs}
        # A namesake may be the one who is meant.
        sure = known - others
        people = sure - {name for name, kind, _ in actors if kind != "person"}
        firsts = _first_names(people) - _first_names(others)
        bare = {name for name in people | firsts if fold(name) not in stopwords.ALL}
        bare |= {name.capitalize() for name in bare}
        longer = _any({name for name in others if name.partition(" ")[0] in sure})
        mention = f"(?<![\\w/])(?P<at>@)(?!{longer}{_END}){_any(sure)}{_END}"
        return cls(
            frozenset(known),
            stand_in,
            re.compile(f"{_CODE}|{mention}", re.DOTALL),
            re.compile(f"{_CODE}|{mention}|{_START}(?!{longer}{_END}){_any(bare)}{_END}", re.DOTALL),
            re.compile(f"^- {_any(known)}:", re.MULTILINE),
        )

    def unmentioned(self, text: str) -> str:
        """Without each `@name`."""
        return self._mention.sub(self._replacement, text)

    def unnamed(self, text: str) -> str:
        """For a summary that drew on them, which may name them anywhere."""
        text = self._attribution.sub(lambda _: f"- {self.stand_in}:", text)
        return self._anywhere.sub(self._replacement, text)

    def _replacement(self, match: re.Match[str]) -> str:
        return match["code"] or f"{match['at'] or ''}{self.stand_in}"


def _first_names(names: Collection[str]) -> set[str]:
    return {first for name in names if len(first := name.partition(" ")[0]) > 2}


def _any(names: Collection[str]) -> str:
    longest_first = sorted(filter(None, names), key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})"
