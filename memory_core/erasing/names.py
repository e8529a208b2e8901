"""Takes people's names out of a summary, where it is plain that they are meant."""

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
_START, _END = r"(?<![\w@/.-])(?P<at>@)?", r"(?![\w@/(]|[.-]\w)"


@dataclass(frozen=True, slots=True)
class Names:
    """`stand_in` is what they are called from now on."""

    known: frozenset[str]
    stand_in: str
    _anywhere: re.Pattern[str]
    _attribution: re.Pattern[str]

    @classmethod
    def of(cls, connection: Connection, subject: Subject, stand_in: str) -> Self:
        actors = traces.named_actors(connection, subject)
        known = {name for name, _, theirs in actors if theirs}
        known |= traces.former_names(connection, subject) if subject.identities else set()
        others = {name for name, _, theirs in actors if not theirs}
        # A namesake may be the one who is meant, and a bot's name is often a product's.
        people = known - others - {name for name, kind, _ in actors if kind != "person"}
        firsts = _first_names(people) - _first_names(others)
        bare = {name for name in people | firsts if fold(name) not in stopwords.ALL}
        bare |= {name.capitalize() for name in bare}
        longer = any_of({name for name in others if name.partition(" ")[0] in bare})
        return cls(
            frozenset(known),
            stand_in,
            re.compile(f"{_CODE}|{_START}(?!{longer}{_END}){any_of(bare)}{_END}", re.DOTALL),
            re.compile(f"^- {any_of(known)}:", re.MULTILINE),
        )

    def unnamed(self, text: str) -> str:
        text = self._attribution.sub(lambda _: f"- {self.stand_in}:", text)
        return self._anywhere.sub(lambda m: m["code"] or f"{m['at'] or ''}{self.stand_in}", text)


def any_of(texts: Collection[str]) -> str:
    """A pattern for any one of these, which matches nothing if there is none."""
    longest_first = sorted(filter(None, texts), key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})"


def _first_names(names: Collection[str]) -> set[str]:
    return {first for name in names if len(first := name.partition(" ")[0]) > 2}
