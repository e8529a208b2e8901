"""What a query asks for: its words, and the names, identifiers and dates among them."""

import re
from dataclasses import dataclass
from datetime import date

from memory_core.search import dates, identifiers
from memory_core.text import stopwords, terms

_KIND = r"(?i:sistema|projeto|servico|produto|cliente|app|system|project|service|product|client)"
_NAME = r"([A-Z][\w-]*\w)"
_SYSTEM = re.compile(rf"\b{_KIND}\ {_NAME}|\b(?i:the)\ {_NAME}\ {_KIND}\b")
_SPOKEN_SYSTEM = re.compile(r"\b(?:do|no|ao|pro)\ (?:sistema|projeto)\ (\w+)\W*$", re.IGNORECASE)
_CAPITALISED = re.compile(rf"(?<=[\w,]\ ){_NAME}")
_ACRONYM = re.compile(r"[A-Z]{2,4}s?")
# These follow "sistema" without naming one.
_ADJECTIVE = re.compile(r"\w+(?:al|ivo|ico|ado|ario|eiro|igo|ovo|ente|erno)|todo|hoje|ontem")
_SAYING = (
    r"(?:sa(?:ys?|id)|tells?|told|wr[io]tes?|(?:post|mention|suggest|report|think|ask)(?:s|ed)?|decide[sd]"
    r"|disse|diz|acha|escreveu|sugeriu|decidiu|(?:fal|coment|post|mencion|pergunt|mand|avis)ou)"
)
_SPEAKER = re.compile(
    r"(?:@|\b(?:by|according to|segundo(?: [oa])?|did|does|has) )([\w.-]*\w)"
    rf"|(?<![\w.-])([\w.-]+) {_SAYING}\b"
)

# First names that are ordinary words too.
_HOMONYMS = frozenset(
    """amber april art august autumn bill brook buck bud chance chase chip chuck clay cliff
    crystal dale dash dawn dean dev don drew earl faith flora frank gene grace grant guy harmony
    hope hunter ivy jack jade jasmine jay jet job joy june lance lane link mark mason
    max may miles page pat patience penny pierce ray reed rich river rob rock rod rose ruby
    rusty sage sandy scout sky skip spike stone storm sue summer sunny trace van violet
    wade ward will
    alba alma amparo aurora bela benta bento branca celeste clara cruz diva
    domingos dores estrela felicidade flor franco gloria graca justo leal luz marco
    marcos margarida mar nice paz perola rosa santos serena sol socorro valente violeta
    vitoria""".split()
)
_POSSESSIVE = re.compile(r"\b(\w+)['\u2019]s\b")


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    words: tuple[str, ...]
    # Written with a capital where no sentence starts. An acronym, such as SLA, is a plain word.
    names: frozenset[str]
    # The names that the query itself calls a system, project or the like.
    systems: frozenset[str]
    # The words that stand where a person's name would: capitalised, or as who said something.
    speakers: frozenset[str]
    # Those that might be names, but that nothing here marks as one: "Grant access to staging".
    homonyms: frozenset[str]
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
    marked = speakers | set(_POSSESSIVE.findall(plain.casefold()))
    if not plain.isupper():
        systems |= {(after or before).casefold() for after, before in _SYSTEM.findall(plain)}
        speakers |= {name.casefold() for name in re.findall(rf"\b{_NAME}", plain)}
        if not plain.istitle():
            capitalised = _CAPITALISED.findall(plain)
            names = {name.casefold() for name in capitalised if not _ACRONYM.fullmatch(name)}
            marked |= {name.casefold() for name in capitalised}
    when = dates.parse(text, today)
    known = frozenset(words) - stopwords.ALL
    homonyms = (known & _HOMONYMS) - marked if len(known) > 1 else frozenset()
    return Query(
        text,
        words,
        known & (names | systems) - when.words,
        known & systems,
        (known & speakers) - homonyms,
        homonyms,
        tuple(identifiers.asked(text)),
        when,
        stopwords.language(text),
    )
