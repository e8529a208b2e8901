"""The words that a mistyped one may have meant."""

from functools import lru_cache
from string import ascii_lowercase

from memory_core.text import terms

# A shorter word is one slip away from too many others.
_LENGTHS = range(5, 21)


def may_be_mistyped(word: str) -> bool:
    return len(word) in _LENGTHS and word.isascii() and word.isalpha()


# An entry takes up to 200 kB.
@lru_cache(maxsize=16)
def meant(word: str) -> frozenset[int]:
    """The codes of every spelling one slip away: a letter dropped, added, changed or swapped."""
    spellings = []
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        spellings += [before + after[1:], before + after[1:2] + after[:1] + after[2:]]
        for rest in (after, after[1:]):
            spellings += [before + letter + rest for letter in ascii_lowercase]
    return terms.codes_of_many(spellings)
