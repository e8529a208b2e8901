"""Tells words that are dictated to the bot from the object of an ordinary verb.

"Save the deploy is at noon" dictates a clause, while "save the date" only has an object.
"""

import re

from memory_core.statements import lexicon
from memory_core.statements.parsing import kind_of, tokens
from memory_core.text import stopwords
from memory_core.text.terms import fold

_ASKING = frozenset(
    """what when where which who whom whose why how whether if quando onde aonde qual quais quem
    como quanto quanta quantos quantas porque pq cade se""".split()
)
_SUBJECTS = frozenset("i we you he she they eu gente voce vc ele ela eles elas".split())
_ARTICLES = frozenset("the a an o os as um uma".split())
_OBJECTS = frozenset("me us him them yourself everyone to".split())
_OCCASIONS = frozenset("time day night week one dia hora horas vez ano mes semana".split())
# What people recall, and what else stands where a verb could: "that payments bug", "last week".
_NO_VERBS = re.compile(
    r"last|(?:bug|outage|incident|issue|problem|error|thing|script|meeting|migration|thread)s?"
)
_VERBS = lexicon.LINKS | lexicon.MODALS | lexicon.VERBS | lexicon.MOVES | lexicon.PAST
_INFLECTED = re.compile(r"\w{2,}(?:[^e]ed|ou|iu|[ae]m|[aei]mos)")
_CODE = re.compile(r"`|\w=|\w: |://|\s--?[a-z]|^[\"“']")
_PAUSE = re.compile(r"[,;]\s|\s[-–—]\s")
_IS = re.compile(r"\b(it|there|that|here)['’]s\b|['’]re\b", re.IGNORECASE)
# A subject and its verb come within this many characters.
_OPENING = 200


def asks(text: str) -> bool:
    """It opens as a question does: "when we moved", "de quem é"."""
    first, second = [*map(fold, tokens(text[:_OPENING])), "", ""][:2]
    led = first in ("de", "por", "pra", "para", "o", "about") and second in {*_ASKING, "que"}
    return first in _ASKING or led


def ends_asking(text: str) -> bool:
    """Its last clause is a question: "…, what was the reason", "…, any known fix"."""
    *before, last = _PAUSE.split(text[-_OPENING:])
    first, second = [*_words(last), "", ""][:2]
    inverted = (
        asks(last) and first not in ("if", "se", "which", "who") and second in _VERBS | {"que"}
    )
    return bool(before) and (inverted or first in ("any", "anyone", "alguem", "algum", "alguma"))


def is_negated(text: str) -> bool:
    return "nao" in _words(text)[1:3] and _words(text)[0] not in _ARTICLES


def is_dictated(text: str) -> bool:
    """It is a clause, gives a value, or is set off by a capital or as code."""
    first, *rest = tokens(text[:_OPENING]) or [""]
    if asks(text) or (first.islower() and first in _OBJECTS):
        return False
    is_capital = first[:1].isupper() and first[1:2].islower()
    is_value = not rest and kind_of(first, opens=False) == "name"
    is_value |= (
        first.replace("-", "").isalpha()
        and any(word[0].isdigit() or word[-1].isdigit() for word in rest)
        and first not in stopwords.ALL - _ARTICLES
    )
    return is_capital or is_value or bool(_CODE.search(text[:_OPENING])) or is_clause(text)


def is_counted(number: str, text: str) -> bool:
    """Whether the number before it is a count or a year, as in "3 people" or "2024 roadmap"."""
    first = [*_words(text), ""][0]
    is_plural = first in ("people", "person") or (
        first.endswith("s") and first not in stopwords.ALL
    )
    return is_plural or bool(re.fullmatch(r"(?:19|20)\d\d", number))


def is_clause(text: str) -> bool:
    """It has a verb of its own, and not only one in a clause that hangs from a noun."""
    words = _words(text)
    for at, word in enumerate(words):
        if word in _SUBJECTS:
            return at < len(words) - 1 and _ARTICLES.issuperset(words[:at])
        if word in _ASKING or word in ("que", "that", "and"):
            return False
        if _is_verb(words, at):
            return True
    return False


def is_present_fact(text: str) -> bool:
    """It has a known verb and no past, about which "remember" may as well be asking."""
    words = _words(text)
    is_past = any(word in lexicon.PAST or word.endswith("ed") for word in words)
    is_fact = not _VERBS.isdisjoint(words) and _OCCASIONS.isdisjoint(words[:2])
    return is_fact and not is_past and _SUBJECTS.isdisjoint(words[1:]) and is_clause(text)


def follows_conjunction(text: str) -> bool:
    """Whether the "that" or "que" before it opens a clause, unlike "that bug" or "que dia"."""
    first, second = [*_words(text), "", ""][:2]
    if not second or first in _OCCASIONS:
        return False
    if first in stopwords.ALL or first.endswith(("amos", "emos", "imos")):
        return True
    return second not in _ARTICLES and is_clause(text)


def _words(text: str) -> list[str]:
    opening = _PAUSE.split(_IS.sub(r"\1 is", text[:_OPENING]))[0]
    return [fold(token) for token in tokens(opening)]


def _is_verb(words: list[str], at: int) -> bool:
    before, word, after = ["", *words, ""][at : at + 3]
    if before in _ARTICLES or word == "do" or _NO_VERBS.fullmatch(word):
        return False
    if word in _VERBS or word in ("not", "never", "always", "nao", "nunca", "sempre"):
        return bool(after) or word in lexicon.MOVES
    if word in stopwords.ALL or not word.isalpha() or not after:
        return False
    if not before:
        return word.endswith(("amos", "emos", "imos"))
    # An English verb takes the "s" that its subject lacks.
    agrees = before.endswith("s") != word.endswith("s")
    shaped = agrees or after in _ARTICLES or bool(_INFLECTED.fullmatch(word))
    return shaped and before not in stopwords.ALL
