"""What a query asks for: its words, and the names, identifiers and dates among them."""

import re
from dataclasses import dataclass
from datetime import date

from memory_core.search import dates, identifiers, stopwords, terms

_KIND = r"(?i:sistema|projeto|servico|produto|cliente|app|system|project|service|product|client)"
_NAME = r"([A-Z][\w-]*\w)"
_SYSTEM = re.compile(rf"\b{_KIND}\ {_NAME}|\b(?i:the)\ {_NAME}\ {_KIND}\b")
_SPOKEN_SYSTEM = re.compile(r"\b(?:do|no|ao|pro)\ (?:sistema|projeto)\ (\w+)\W*$", re.IGNORECASE)
_CAPITALISED = re.compile(rf"(?<=[\w,]\ ){_NAME}")
# These follow "sistema" without naming one.
_ADJECTIVE = re.compile(r"\w+(?:al|ivo|ico|ado|ario|eiro|igo|ovo|ente|erno)|todo|hoje|ontem")
_SAYING = (
    r"(?:sa(?:ys?|id)|tells?|told|wr[io]tes?|(?:post|mention|suggest|report|think|ask)(?:s|ed)?"
    r"|disse|diz|acha|escreveu|sugeriu|(?:fal|coment|post|mencion|pergunt|mand|avis)ou)"
)
_SPEAKER = re.compile(
    r"(?:@|\b(?:by|according to|segundo(?: [oa])?|did|does|has) )([\w.-]*\w)"
    rf"|(?<![\w.-])([\w.-]+) {_SAYING}\b"
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    words: tuple[str, ...]
    # Written with a capital where no sentence starts.
    names: frozenset[str]
    # The names that the query itself calls a system, project or the like.
    systems: frozenset[str]
    # The words that stand where a person's name would: capitalised, or as who said something.
    speakers: frozenset[str]
    identifiers: tuple[str, ...]
    dates: dates.Dates
    language: int


def parse(text: str, today: date) -> Query:
    plain = terms.strip_accents(text)
    words = tuple({terms.stems(word): word for word in terms.keywords(text)}.values())
    systems = {
        spoken.casefold()
        for spoken in _SPOKEN_SYSTEM.findall(plain)
        if not _ADJECTIVE.fullmatch(spoken.casefold())
    }
    speakers = {after or before for after, before in _SPEAKER.findall(plain.casefold())}
    names: set[str] = set()
    if not plain.isupper():
        systems |= {(after or before).casefold() for after, before in _SYSTEM.findall(plain)}
        speakers |= {name.casefold() for name in re.findall(rf"\b{_NAME}", plain)}
        if not plain.istitle():
            names = {name.casefold() for name in _CAPITALISED.findall(plain)}
    when = dates.parse(text, today)
    known = frozenset(words) - stopwords.ALL
    return Query(
        text,
        words,
        known & (names | systems) - when.words,
        known & systems,
        known & speakers,
        tuple(identifiers.asked(text)),
        when,
        stopwords.language(text),
    )
