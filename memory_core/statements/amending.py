"""Works what someone says is right into the text that they say is wrong."""

import re

from memory_core.statements.parsing import kind_of, sentences
from memory_core.text import stopwords, terms

_VALUE = re.compile(r"[@#$]?\w+(?:[-./:@+]\w+|,\d+)*[+#%]*")
_DENIED = re.compile(
    r"\b(?:not|isn['’]?t|instead of|n[aã]o(?: [eé]h?)?(?: mais)?|em vez d[aeo]) (?:[oa] |the )?$",
    re.IGNORECASE,
)
_RESTATING, _BESIDE_A_VALUE = 3, 1


def amended(content: str, said: str) -> str | None:
    """With the sentence that `said` restates, or the one value that it changes, replaced.

    None if there is no telling which.
    """
    return _restated(content, said) or _with_value(content, said)


def _restated(content: str, said: str) -> str | None:
    words = _stems(said)
    best = max(sentences(content), key=lambda one: len(words & _stems(one)), default="")
    shared = len(words & _stems(best))
    if len(said.split()) < _RESTATING or not shared or 2 * shared < len(_stems(best)):
        return None
    sentence = said[:1].upper() + said[1:] if best[:1].isupper() else said
    ending = "." * (best.endswith(".") and not said.endswith((".", "!")))
    return content.replace(best, sentence + ending, 1)


def _with_value(content: str, said: str) -> str | None:
    old, given = _values(content), _values(said)
    denied = {one[0].casefold() for one in given if _DENIED.search(said[: one.start()][-30:])}
    new = [one for one in given if one[0].casefold() not in denied]
    if len(new) != 1 or _units(said) - _units(content):
        return None
    # Anything more that it says would be lost.
    if len(_stems(said)) > _BESIDE_A_VALUE:
        return None
    wrong = [one for one in old if one[0].casefold() in denied]
    wrong = wrong or [one for one in old if _shape(one[0]) == _shape(new[0][0])]
    if len(wrong) != 1 or wrong[0][0].casefold() == new[0][0].casefold():
        return None
    return content[: wrong[0].start()] + new[0][0] + content[wrong[0].end() :]


def _values(text: str) -> list[re.Match[str]]:
    return [
        one
        for one in _VALUE.finditer(text)
        if terms.fold(one[0]) not in stopwords.ALL
        if _kind(one[0], opens=_opens(one, text)) not in ("", "unit")
    ]


def _kind(token: str, *, opens: bool = False) -> str:
    return kind_of(terms.strip_accents(token), opens=opens)


def _shape(token: str) -> tuple[str, bool]:
    """A host's name is not put for a person's."""
    return _kind(token), _kind(token) == "name" and token.isalpha()


def _units(text: str) -> set[str]:
    """A number of weeks is not put for one of days."""
    return {terms.stem(word) for word in _words(text) if _kind(word) == "unit"}


def _stems(text: str) -> set[str]:
    """Of the words that are no value."""
    return {*map(terms.stem, _words(_VALUE.sub(lambda one: _plain(one, text), text)))}


def _plain(token: re.Match[str], text: str) -> str:
    return "" if _kind(token[0], opens=_opens(token, text)) else token[0]


def _opens(token: re.Match[str], text: str) -> bool:
    return text[max(token.start() - 3, 0) : token.start()].strip()[-1:] in ".!?"


def _words(text: str) -> list[str]:
    return [word for word in terms.words(text) if word not in stopwords.ALL]
