"""Whether two texts may be taken for one. However close their vectors, a detail can part them."""

import re
import unicodedata
from dataclasses import dataclass

from memory_core.memo import cached
from memory_core.statements import lexicon
from memory_core.statements.parsing import kind_of, sentences, tokens
from memory_core.text import stopwords, terms

_SIGNS = re.compile(r"(?<![\w-])--?(?=\w)|\?(?!\?)")
_PUNCTUATION = re.compile(r"[^\w\s`]")
_GENDERED = re.compile(r"[ao]?s?$")
_ASIDE = re.compile(
    r"^(?:so|well|ok|okay|bom|olha), |, (?:ok|okay|viu|t[aá]|beleza)[?.!]*$",
    re.IGNORECASE,
)
_LONGEST_WORD = 64
_QUIET = lexicon.FILLERS | lexicon.LINKS | lexicon.MODALS | lexicon.NEGATIONS


@dataclass(frozen=True, slots=True)
class _Details:
    # Numbers, identifiers, weekdays and the like: each kind in its order.
    values: list[tuple[str, str]]
    # Negations, tense, signs, and the small words that a statement turns on.
    turns: list[str]
    names: list[str]
    # With a capital where a sentence starts, so perhaps names.
    openers: list[str]
    words: list[str]


def agree(one: str, other: str) -> bool:
    """Say whether their numbers, names, identifiers and negations are all the same."""
    return _agree(*_both(one, other))


def repeats(one: str, other: str) -> bool:
    """Say whether they agree, and one has every word that counts of the other's.

    A word in the place of another may be a synonym, but as well an opposite or a name in lower
    case. So it parts them.
    """
    a, b = _both(one, other)
    if not _agree(a, b) or _exchanged(a.words, b.words):
        return False
    if min(len(a.words), len(b.words)) < 2:
        return tokens(one.casefold()) == tokens(other.casefold())
    return any(_within(few, many) for few, many in ((a, b), (b, a)))


def bare(text: str) -> list[str]:
    """Its words, without case, accents, punctuation and padding."""
    return [word for word in tokens(_ASIDE.sub("", text).casefold()) if word not in lexicon.PADDING]


@cached(30_000, _LONGEST_WORD)
def root(token: str) -> str:
    """What a token has in common with its other forms; nothing, if it does not count."""
    word = token.casefold()
    if word in _QUIET:
        return ""
    return lexicon.NUMBERS.get(word) or (
        terms.stem(word[:_LONGEST_WORD])[:4] if word.isalpha() else word
    )


def _agree(a: _Details, b: _Details) -> bool:
    names = {*a.names, *b.names}
    in_order = [list(dict.fromkeys(w for w in one.words if w in names)) for one in (a, b)]
    return (a.values, a.turns) == (b.values, b.turns) and in_order[0] == in_order[1]


def _within(few: _Details, many: _Details) -> bool:
    """Stemming would make one name of Paulo and Paula, or of Carla and Carlos."""
    english = {terms.stems(word)[1] for word in many.words}
    portuguese = {terms.stems(word)[0] for word in many.words}
    bases = {_GENDERED.sub("", word) for word in many.words}
    known = {word.removesuffix("s") for word in many.words}
    openers = set(few.openers)
    return all(
        word.removesuffix("s") in known
        or terms.stems(word)[1] in english
        or (
            terms.stems(word)[0] in portuguese
            and word not in openers
            and _GENDERED.sub("", word) not in bases
        )
        for word in few.words
    )


def _exchanged(a: list[str], b: list[str]) -> bool:
    """As in "staging mirrors production" and "production mirrors staging"."""
    if sorted(a) != sorted(b):
        return False
    moved = [at for at, (one, other) in enumerate(zip(a, b, strict=True)) if one != other]
    return len(moved) == 2 and moved[1] - moved[0] > 1


def _both(one: str, other: str) -> tuple[_Details, _Details]:
    one, other = (_ASIDE.sub("", text) for text in (one, other))
    if one.casefold() == other.casefold():
        other = one
    # "No" negates in English, and means "in the" in Portuguese. Either text may show which it is.
    words = tokens(f"{one}\n{other}".casefold())
    english = sum((word in stopwords.ENGLISH) - (word in stopwords.PORTUGUESE) for word in words)
    return _details(one, english=english >= 0), _details(other, english=english >= 0)


def _details(text: str, *, english: bool) -> _Details:
    found = _Details([], _signs(text), [], [], [])
    said = [tokens(sentence) for sentence in sentences(text)]
    negated = False
    for sentence in said:
        for at, token in enumerate(sentence):
            word, kind = token.casefold(), kind_of(token, opens=at == 0)
            if word in lexicon.NEGATIONS or (word == "no" and english):
                found.turns.append("not")
                negated = True
            elif word in lexicon.TURNS:
                found.turns.append(lexicon.TURNS[word])
            is_letter = len(token) == 1 and kind == "name"
            if word in _QUIET and not is_letter and kind != "month":
                continue
            if negated:
                found.turns.append(f"not {root(token)}")
                negated = False
            _add(found, token, kind)
    found.values.sort(key=lambda value: value[0])
    found.turns.sort()
    return found


def _add(found: _Details, token: str, kind: str) -> None:
    word = token.casefold()
    if kind == "name" and word.isalpha():
        found.names.append(word)
    elif kind:
        word = lexicon.NUMBERS.get(word) or word
        found.values.append((kind, word.removesuffix("s") if kind in ("day", "unit") else word))
    elif token[0].isupper():
        found.openers.append(word)
    found.words.append(word)


def _signs(text: str) -> list[str]:
    """A minus, a flag's dashes, a question mark, currencies, comparisons and emoji."""
    symbols = [c for c in _PUNCTUATION.findall(text) if unicodedata.category(c).startswith("S")]
    return [*symbols, *_SIGNS.findall(text)]
