"""Takes a sentence apart into what it is about and what it says of that."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from memory_core import lazy_re
from memory_core.statements import lexicon
from memory_core.text import terms

_SENTENCE = lazy_re.compile(r"(?<=[.!?;])\s+|\n+")
_TOKEN = lazy_re.compile(r"https?://\S*[\w/]|[@#/]?\w+(?:[-./:@+]\w+|,\d+)*[+#%]*")
_NUMBER = lazy_re.compile(r"v?\d[\d.,:/-]*(?:[a-z]{1,3}\d*|%)?")
_MARKED = lazy_re.compile(r"[\d_./:@#+]|-\w{1,2}$")
_ACCENTED_IS = lazy_re.compile(r"\b[éÉ]\b")
_CONTRACTION = lazy_re.compile(r"(?:\b(?:ca|wo))?n['’]t\b", re.IGNORECASE)
_CLITIC = lazy_re.compile(r"['’](?:s|re|ve|ll|d|m)\b|-feiras?\b", re.IGNORECASE)
# Set phrases, each put as one word of the lexicon.
_PHRASES = [
    (lazy_re.compile(rf"\b(?:{phrases})\b", re.IGNORECASE), word)
    for phrases, word in (
        (r"no longer|deix(?:ou|amos|aram|a) de|shut down|got rid of", "stopped"),
        (r"any ?more|from now on|going forward|these days|de agora em diante", "now"),
        (r"daqui (?:pra|para) frente|na verdade|a partir de (?:hoje|agora)", "now"),
        (r"^(?:a partir d[aeo]|starting|as of) (?:next |this |proxim[ao] )?\w+", "now"),
        (r"rather than|(?:em vez|ao inves|no lugar) d[aeo]s?", "instead"),
        (r"pass(?:ou|amos|aram|a|am) (?:a|para|pra|pro|de)|fo(?:i|ram) (?:para|pra|pro)", "mudou"),
        (r"^(?:we|i) (?:decided|agreed|think)(?! on| to)(?: that)?", ""),
        (r"^(?:decision|agreed|decisao|decidido|fechado|combinado)(?= we| let| vamos| usa)", ""),
        (r"let (?:go with|use)|vamos (?:de|com|usar)", "usamos"),
        (r"^(?:decidimos|combinamos|acho|ficou (?:decidido|combinado)) que", ""),
    )
]
_NO_MORE = lazy_re.compile(r"\b(nao (?:\w+ ){0,3})mais\b", re.IGNORECASE)
_ENGLISH_NO = lazy_re.compile(
    r"^no\b(?!.*\b(?:[oe]|eh|d[aeo]|\w+[aei]mos|usa|roda|fica)\b)"
    r"|\b(?:is|are|has|have|needs?|requires?) no\b",
    re.IGNORECASE,
)
_EVENT = lazy_re.compile(r"\w{3,}(?:[^e]ed|ou|aram|iu)")
_PARTICIPLE = lazy_re.compile(r"\w{3,}(?:ed|ing|able|ful|[ai]d[ao]s?|ndo|vel)")
_LABEL = lazy_re.compile(r"[^:=]{1,80}(?=: | = )")
_EDITION = lazy_re.compile(r"v\d|20[2-9]\d$")
_WE = ("amos", "emos", "imos")
_ARTICLES = ("the", "a", "an", "o", "os", "as")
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
    # The phrase that it is in, counted from the verb's own object, and the word that opens that.
    phrase: int = 0
    preposition: str = ""
    # It says whom or where the statement holds for: "for Acme", "30 s in staging".
    is_scope: bool = False

    @property
    def is_participle(self) -> bool:
        return bool(_PARTICIPLE.fullmatch(self.text))


@dataclass(frozen=True, slots=True)
class Statement:
    subject: tuple[Word, ...]
    rest: tuple[Word, ...]
    # Empty if it has none, as in "Retro: Fridays".
    verb: str
    every: frozenset[str]
    negated: bool
    # It states something that can be looked up: no question, greeting or remark on "it".
    is_claim: bool
    # It says itself that something has changed.
    is_news: bool
    # It tells what happened once, which stays true whatever happens next.
    is_event: bool
    is_heading: bool = False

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
    split, doing = _split(sentence, folded, dict(placed), verb)
    rest = _in_phrases(folded, dict(placed), split, doing)
    is_news = bool(every & _NEWS)
    has_body = verb is not None or is_news or any(word.kind for _, word in placed)
    has_body = has_body or bool(len(placed) > 2 and rest and rest[-1].phrase)
    is_vague = sentence.endswith("?") or not lexicon.VAGUE.isdisjoint(folded[: max(split, 1)])
    is_past = every & lexicon.PAST or (not every & _PRESENT and any(map(_EVENT.fullmatch, folded)))
    return Statement(
        subject=tuple(word for at, word in placed if at < split),
        rest=tuple(rest),
        verb=doing,
        every=every,
        negated=bool(every & (lexicon.NEGATIONS | lexicon.ENDS) or _ENGLISH_NO.search(text)),
        is_claim=len(placed) > (verb is None or not rest) and has_body and not is_vague,
        is_news=is_news,
        is_event=bool(is_past) and not is_news,
    )


def _verb_at(folded: list[str], first: int) -> int | None:
    """Where the subject ends. `first` is the place of the first word that counts."""
    for at, word in enumerate(folded):
        # In Portuguese, "do" is "of the".
        if word == "do" and folded[at + 1 : at + 2] != ["not"]:
            continue
        is_we = word in ("we", "gente") or (at <= first and word.endswith(_WE))
        if is_we or word in _PREDICATES or (at > first and word in lexicon.VERBS):
            return at
    return None


def _split(
    sentence: str, folded: list[str], placed: dict[int, Word], known: int | None
) -> tuple[int, str]:
    """Where the subject ends, and the verb.

    One that the lexicon lacks is taken to be the last plain word of those that open the sentence.
    """
    if known is not None:
        skipped = lexicon.FILLERS | lexicon.MODALS | lexicon.NEWS | lexicon.NEGATIONS
        said = (word for word in folded[known:] if word in lexicon.LINKS or word not in skipped)
        verb, following = next(said, ""), next(said, "")
        return known, following if verb in ("has", "have") and following.endswith("ed") else verb
    if label := _LABEL.match(sentence):
        return len(tokens(label[0])), ""
    if not placed:
        return 0, ""
    first, last = min(placed), max(placed)
    joining = lexicon.OF | lexicon.NEWS
    opening = takewhile(lambda at: at in placed or folded[at] in joining, range(first, last))
    start = first + 1 + (folded[first] in lexicon.CLASSES)
    for at in reversed(list(opening)):
        is_plain = at in placed and not placed[at].kind and folded[at - 1] not in lexicon.OF
        if is_plain and at >= start:
            return at, folded[at]
    return start, ""


def _in_phrases(folded: list[str], placed: dict[int, Word], split: int, verb: str) -> list[Word]:
    """The words after the subject, each with its phrase."""
    phrases: list[tuple[str, list[Word]]] = [("", [])]
    for at, text in list(enumerate(folded))[split:]:
        is_from = text in lexicon.OF and folded[at - 1] == verb
        if text in lexicon.PREPOSITIONS or is_from:
            phrases.append((text, []))
        if at in placed:
            phrases[-1][1].append(placed[at])
    found: list[Word] = []
    has_object = has_value = False
    for number, (preposition, words) in enumerate(phrases):
        is_class = any(w.text in lexicon.CLASSES | lexicon.ENVIRONMENTS for w in words)
        limits = preposition in lexicon.PLACES and (is_class or has_value)
        limits = limits or (preposition in lexicon.PURPOSES and verb not in lexicon.MOVES)
        is_scope = limits and (has_object or preposition == "for")
        for word in words:
            is_named = is_scope and (word.kind in ("", "name") or bool(_EDITION.match(word.text)))
            found.append(replace(word, phrase=number, preposition=preposition, is_scope=is_named))
        objects = [w for w in words if w.kind or not (w.text == verb or w.is_participle)]
        has_object = has_object or bool(objects)
        is_measure = any(w.kind not in ("", "name") for w in objects) and not preposition
        has_value = has_value or is_measure or bool(objects and verb in lexicon.USING)
    return found


def _word(found: list[str], at: int) -> Word | None:
    token, word = found[at], found[at].casefold()
    kind = kind_of(token, opens=at == 0)
    before = (found[place].casefold() for place in reversed(range(at)))
    quiet = word in _SHAPING or word in lexicon.FILLERS
    if quiet and kind not in ("month", "unit") and not _is_name(found, at):
        return None
    after = next((one for one in before if one not in _ARTICLES), "")
    stems = [lexicon.NUMBERS[word]] if word in lexicon.NUMBERS else [word, *terms.stems(word)]
    if kind == "day":
        stems = [word.removesuffix("s")]
    return Word(word, frozenset(stems), kind, after)


def _is_name(found: list[str], at: int) -> bool:
    """It is only spelled like a small word: "plan B", "the IT budget", "region us"."""
    token = found[at]
    if token in ("us", "eu"):
        return at > 0 and found[at - 1].casefold() in {"the", "in", *lexicon.CLASSES}
    return token in ("US", "EU", "IT") or (
        len(token) == 1 and token.isupper() and at > 0 and token != "I"
    )
