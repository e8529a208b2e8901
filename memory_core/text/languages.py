"""Which of the two languages a chat message is written in."""

import re

from memory_core.memo import memoised
from memory_core.model import Language
from memory_core.text import stopwords, terms
from memory_core.text.sentences import FENCE

# From this `leaning`, a message says enough by itself.
CLEAR = 2

_MOST = 3
_READ = 2000
_NOT_PROSE = re.compile(
    r"`[^`]*`|^>.*|(?<!\S)\S*\w[-/_.=:;@\\][\w/]\S*|\"[^\"\n]*\"|“[^”\n]*”", re.MULTILINE
)
# A pasted error is in English, whoever pastes it.
_PASTED = re.compile(r"(?:(?:Error|Exception|ERROR|FATAL|Traceback)\b|\b(?:fatal|error):).*")
_ACCENTED = re.compile(r"[ãõçáéíóúâêô]", re.IGNORECASE)
# Portuguese borrows English nouns and verbs freely, so only these count beside the small words.
_ENGLISH = stopwords.ENGLISH | frozenset(
    """hello hi hey thanks thank please pls yes nope wrong summarize summary remember anyone
    someone anything something seen good morning last week yesterday today still""".split()
)
_PORTUGUESE = stopwords.PORTUGUESE | frozenset(
    """oi ola opa obrigado obrigada valeu vlw favor pfv sim errado resumo resuma lembra salva anota
    cade oq qm qdo bom boa dia tarde noite semana ontem hoje agora tudo bem vamos pode""".split()
)


@memoised
def leaning(text: str) -> int:
    """Up to 3 for English and down to -3 for Portuguese. Code and quotations don't count."""
    prose = _NOT_PROSE.sub(" ", _PASTED.sub(" ", FENCE.sub(" ", text[: 2 * _READ])[:_READ]))
    found = sum((word in _ENGLISH) - (word in _PORTUGUESE) for word in terms.words(prose))
    found -= sum(word.islower() and bool(_ACCENTED.search(word)) for word in prose.split())
    return max(-_MOST, min(found, _MOST))


def first_told(*leanings: int) -> Language | None:
    """The language of the first that leans either way."""
    return next(("en" if one > 0 else "pt-BR" for one in leanings if one), None)
