"""What a query asks for: its words, and the names among them."""

import re
from dataclasses import dataclass

from memory_core.search import stopwords, terms

_KIND = r"(?i:sistema|projeto|servico|produto|cliente|app|system|project|service|product|client)"
_NAME = r"([A-Z][\w-]*\w)"
_SYSTEM = re.compile(rf"\b{_KIND}\ {_NAME}|\b(?i:the)\ {_NAME}\ {_KIND}\b")
_SPOKEN_SYSTEM = re.compile(r"\b(?:do|no|ao|pro)\ (?:sistema|projeto)\ (\w+)\W*$", re.IGNORECASE)
_CAPITALISED = re.compile(rf"(?<=[\w,]\ ){_NAME}")
# These follow "sistema" without naming one.
_ADJECTIVE = re.compile(r"\w+(?:al|ivo|ico|ado|ario|eiro|igo|ovo|ente|erno)|todo|hoje|ontem")


@dataclass(frozen=True, slots=True)
class Query:
    words: tuple[str, ...]
    # Written with a capital where no sentence starts.
    names: frozenset[str]
    # The names that the query itself calls a system, project or the like.
    systems: frozenset[str]


def parse(text: str) -> Query:
    plain = terms.strip_accents(text)
    words = tuple({terms.stems(word): word for word in terms.keywords(text)}.values())
    systems = {
        spoken.casefold()
        for spoken in _SPOKEN_SYSTEM.findall(plain)
        if not _ADJECTIVE.fullmatch(spoken.casefold())
    }
    names: set[str] = set()
    if not plain.isupper():
        systems |= {(after or before).casefold() for after, before in _SYSTEM.findall(plain)}
        names = {name.casefold() for name in _CAPITALISED.findall(plain)}
    known = frozenset(words) - stopwords.ALL
    return Query(words, known & (names | systems), known & systems)
