"""Tells what people said from what only surrounds it: courtesies, signatures and debris."""

import re
from collections.abc import Iterator, Sequence

from memory_core.text.sentences import Sentence, by_message

_TECHNICAL = re.compile(
    r"`|(?<!\w)/[\w.-]+/|\b\w+\.(?:py|js|ts|ya?ml|toml|conf|json|sql)\b|\bsudo "
)
_LINK = re.compile(r"https?://\S+")
_SIGN_OFF = re.compile(
    r"""(?: --
        | (?i: (?:(?:best|kind|warm)\ )?regards | cheers | sincerely
             | (?:um\ )?abra[cç]os? | abs | att | atenciosamente | cordialmente )
        ) [\s,.!]* (?:$ | [A-ZÀ-Ý][a-zà-ÿ]+ (?:\W*$ | \s+[^a-zà-ÿ\s]))""",
    re.VERBOSE,
)
_CONTACT = re.compile(r"\b(?:tel|phone|fax|fone|telefone|celular|mailto):", re.IGNORECASE)


def unsigned(sentences: Sequence[Sentence]) -> Iterator[Sentence]:
    """Each message up to its signature. One that opens with "Cheers!" is only saying thanks."""
    for message in by_message(sentences):
        for sentence in message:
            if sentence.place and _SIGN_OFF.match(sentence.text):
                break
            yield sentence


def worth_quoting(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Leave out courtesies, fragments, signatures and repeats."""
    kept, said = [], set()
    for sentence in unsigned(sentences):
        whole = _is_prose(sentence) and len(sentence.substance) >= 2
        if (whole or is_technical(sentence)) and sentence.stems not in said:
            kept.append(sentence)
            said.add(sentence.stems)
    return kept


def is_technical(sentence: Sentence) -> bool:
    return bool(_TECHNICAL.search(without_links(sentence)))


def without_links(sentence: Sentence) -> str:
    return _LINK.sub("", sentence.text)


def _is_prose(sentence: Sentence) -> bool:
    """Prose has a few words, mostly of letters, and is no row of names, as an address is."""
    words = without_links(sentence).split()
    text = " ".join(words)
    letters = sum(char.isalpha() or char == " " for char in text)
    names = sum(word.istitle() for word in words[1:])
    worded = len(words) >= 4 and letters > 0.7 * len(text)
    return worded and names <= 0.6 * len(words) and not _CONTACT.search(text)
