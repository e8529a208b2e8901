"""Takes a sentence apart into what it is about and what it says of that."""

import re
from dataclasses import dataclass

from memory_core.search import terms
from memory_core.statements import lexicon

_SENTENCE = re.compile(r"(?<=[.!?;])\s+|\n+")
_TOKEN = re.compile(r"https?://\S*[\w/]|[@#/]?\w+(?:[-./:@+]\w+|,\d+)*[+#%]*")
_NUMBER = re.compile(r"v?\d[\d.,:/-]*(?:[a-z]{1,3}\d*|%)?")
_MARKED = re.compile(r"[\d_./:@#+]|-\w{1,2}$")
_ACCENTED_IS = re.compile(r"\b[éÉ]\b")
_CONTRACTION = re.compile(r"(?:\b(?:ca|wo))?n['’]t\b", re.IGNORECASE)
_CLITIC = re.compile(r"['’](?:s|re|ve|ll|d|m)\b|-feiras?\b", re.IGNORECASE)
# Set phrases, each put as one word of the lexicon.
_PHRASES = [
    (re.compile(rf"\b(?:{phrases})\b", re.IGNORECASE), word)
    for phrases, word in (
        (r"no longer|deix(?:ou|amos|aram|a) de|shut down|got rid of", "stopped"),
        (r"any ?more|from now on|going forward|these days|de agora em diante", "now"),
        (r"daqui (?:pra|para) frente|na verdade|a partir de (?:hoje|agora)", "now"),
        (r"^(?:a partir d[aeo]|starting|as of) (?:next |this |proxim[ao] )?\w+", "now"),
        (r"rather than|(?:em vez|ao inves|no lugar) d[aeo]s?", "instead"),
        (r"pass(?:ou|amos|aram|a|am) (?:a|para|pra|pro|de)|foi (?:para|pra|pro)", "mudou"),
    )
]
_NO_MORE = re.compile(r"\b(nao (?:\w+ ){0,3})mais\b", re.IGNORECASE)
_ENGLISH_NO = re.compile(r"(?:^no|\b(?:is|are|has|have|needs?|requires?) no)\b", re.IGNORECASE)
_EVENT = re.compile(r"\w{3,}(?:[^e]ed|ou|aram|iu)")
_SHAPING = (
    lexicon.LINKS
    | lexicon.MODALS
    | lexicon.MOVES
    | lexicon.NEWS
    | lexicon.ENDS
    | lexicon.NEGATIONS
    | lexicon.ADDITIONS
    | lexicon.PAST
)
_NEWS = lexicon.MOVES | lexicon.NEWS | lexicon.ENDS
_PRESENT = lexicon.LINKS | lexicon.MODALS | lexicon.VERBS
_PREDICATES = _SHAPING - lexicon.NEWS - lexicon.ADDITIONS


@dataclass(frozen=True, slots=True)
class Word:
    """`kind` is empty for a plain word. `after` is the word before it, articles aside."""

    text: str
    stems: frozenset[str]
    kind: str
    after: str


@dataclass(frozen=True, slots=True)
class Statement:
    subject: tuple[Word, ...]
    rest: tuple[Word, ...]
    every: frozenset[str]
    negated: bool
    # It states something that can be looked up: no question, greeting or remark on "it".
    is_claim: bool
    # It says itself that something has changed.
    is_news: bool
    # It tells what happened once, which stays true whatever happens next.
    is_event: bool

    @property
    def words(self) -> tuple[Word, ...]:
        return self.subject + self.rest


def sentences(text: str) -> list[str]:
    return [one for one in map(str.strip, _SENTENCE.split(text)) if _TOKEN.search(one)]


def tokens(sentence: str) -> list[str]:
    """Its words and identifiers, whole, with their capitals but not their accents."""
    plain = terms.strip_accents(_ACCENTED_IS.sub("eh", sentence))
    return _TOKEN.findall(_CLITIC.sub("", _CONTRACTION.sub(" not", plain)))


def kind_of(token: str, *, opens: bool) -> str:
    """Say what sort of value a token is. A capital says nothing where it `opens` a sentence."""
    word = token.casefold()
    if word in lexicon.NUMBERS or _NUMBER.fullmatch(word):
        return "number"
    if word in lexicon.KINDS:
        return lexicon.KINDS[word]
    if token == "May" and not opens:
        return "month"
    if word in lexicon.UNITS:
        return "unit"
    capital = any(map(str.isupper, token[1:] if opens else token))
    return "name" if capital or _MARKED.search(word) else ""


def parse(sentence: str) -> Statement:
    text = " ".join(tokens(sentence))
    for phrase, gloss in _PHRASES:
        text = phrase.sub(gloss, text)
    found = _NO_MORE.sub(r"\1agora", text).split()
    folded = [token.casefold() for token in found]
    every = frozenset(folded)
    placed = [(at, word) for at in range(len(found)) if (word := _word(found, at))]
    first = placed[0][0] if placed else 0
    verb = _verb_at(folded, first)
    split = first + 1 if verb is None else verb
    is_news = bool(every & _NEWS)
    has_body = verb is not None or is_news or any(word.kind for _, word in placed)
    is_vague = sentence.endswith("?") or not lexicon.VAGUE.isdisjoint(folded[: max(split, 1)])
    is_past = every & lexicon.PAST or (not every & _PRESENT and any(map(_EVENT.fullmatch, folded)))
    return Statement(
        subject=tuple(word for at, word in placed if at < split),
        rest=tuple(word for at, word in placed if at >= split),
        every=every,
        negated=bool(every & (lexicon.NEGATIONS | lexicon.ENDS) or _ENGLISH_NO.search(text)),
        is_claim=len(placed) > 1 and has_body and not is_vague,
        is_news=is_news,
        is_event=bool(is_past) and not is_news,
    )


def _verb_at(folded: list[str], first: int) -> int | None:
    """Where the subject ends. `first` is the place of the first word that counts."""
    for at, word in enumerate(folded):
        # In Portuguese, "do" is "of the".
        if word == "do" and folded[at + 1 : at + 2] != ["not"]:
            continue
        is_we = word in ("we", "gente") or (at <= first and word.endswith(("amos", "emos", "imos")))
        if is_we or word in _PREDICATES or (at > first and word in lexicon.VERBS):
            return at
    return None


def _word(found: list[str], at: int) -> Word | None:
    token, word = found[at], found[at].casefold()
    kind = kind_of(token, opens=at == 0)
    letter = len(token) == 1 and token.isupper() and at > 0 and token != "I"
    quiet = word in _SHAPING or word in lexicon.FILLERS
    if quiet and not letter and kind not in ("month", "unit"):
        return None
    before = (found[place].casefold() for place in reversed(range(at)))
    after = next((one for one in before if one not in ("the", "a", "an", "o", "os", "as")), "")
    stems = [lexicon.NUMBERS[word]] if word in lexicon.NUMBERS else terms.stems(word)
    if kind == "day":
        stems = [word.removesuffix("s")]
    return Word(word, frozenset(stems), kind, after)
