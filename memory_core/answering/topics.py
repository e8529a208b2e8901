"""What a question is about, and how much of that a text holds."""

import re
from dataclasses import dataclass

from memory_core.model import Language, Turn
from memory_core.search import terms
from memory_core.summaries.sentences import language_of

# These shape a question without naming its subject, so its answer need not repeat them.
_FRAMING = """anyone anybody someone please tell know remember recall remind explain say said mean
    get got go going went make made take took use used using pick picked choose chose chosen decide
    decided decision agree agreed happen happened need want like think kind type sort many much long
    often time day date ago ever still currently today thing way one must might may hey hi thanks
    favor sabe saber lembra lembrar diz dizer disse fala falou explica significa faz fazer fez faco
    vai vamos fica ficou ficam usa usar usamos usando escolhemos escolheu escolhido decidimos
    decidiu decidido decisao combinamos combinado aconteceu acontece precisa preciso quer pode posso
    deve devo dava deu tipo tempo dia data hora horas hoje agora atualmente coisa cade quanta oi"""
_FRAMING_WORDS = frozenset(_FRAMING.split())
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][\w-]*\w")
_IDENTIFIER = re.compile(r"\d|\w[_.]\w")
# Of a long question one word in five may be put otherwise; a short one has none to spare.
_ENOUGH = 0.8


@dataclass(frozen=True, slots=True)
class Topic:
    question: str
    words: frozenset[str]
    # Names, numbers and identifiers, which read the same in any language.
    names: frozenset[str]

    def found_in(self, text: str) -> frozenset[str]:
        said = {stem for word in set(terms.words(text)) for stem in terms.stems(word)}
        return frozenset(word for word in self.words if said.intersection(terms.stems(word)))

    def is_treated_in(self, text: str) -> bool:
        """A text in the other language can only be held to the names."""
        found = self.found_in(text)
        if not self.names <= found:
            return False
        translated = {_language(self.question), _language(text)} == {"en", "pt-BR"}
        return translated or len(found) >= _ENOUGH * len(self.words)


def topic_of(question: str) -> Topic:
    every = frozenset(terms.keywords(question))
    words = every - _FRAMING_WORDS or every
    plain = terms.strip_accents(question)
    names = set() if plain.isupper() else {name.casefold() for name in _CAPITALISED.findall(plain)}
    return Topic(
        question, words, frozenset(w for w in words if w in names or _IDENTIFIER.search(w))
    )


def _language(text: str) -> Language | None:
    turns = [Turn("", text)]
    language = language_of(turns, "en")
    return language if language == language_of(turns, "pt-BR") else None
