"""What a question is about, and how much of that a text holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from memory_core.model import Language, Turn
from memory_core.text import stopwords, terms
from memory_core.text.sentences import language_of

# These shape a question without naming its subject, so its answer need not repeat them.
_FRAMING = """anyone anybody someone please tell know remember recall remind explain say said mean
    get got go going went make made take took use used using pick picked choose chose chosen decide
    decided decision agree agreed happen happened need want like think kind type sort many much long
    often time day date ago ever still currently today thing way one must might may hey hi thanks
    favor sabe saber lembra lembrar diz dizer disse fala falou explica significa faz fazer fez faco
    vai vamos fica ficou ficam usa usar usamos usando escolhemos escolheu escolhido decidimos
    decidiu decidido decisao combinamos combinado aconteceu acontece precisa preciso quer pode posso
    deve devo dava deu tipo tempo dia data hora horas hoje agora atualmente coisa cade quanta oi
    sabemos"""
_FRAMING_WORDS = frozenset(_FRAMING.split())
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][\w-]*\w")
_IDENTIFIER = re.compile(r"\d|\w[_.]\w|-\w$")
_CLAUSE = re.compile(r"[.,;:!?](?:\s|$)|\n")
_OF = frozenset({"de", "do", "da", "dos", "das"})
# What a text in the other language is taken to lack, since its words can't be compared.
_UNCOMPARED = 0.25
# A longer text may well speak of two things of a kind.
_ONE_STATEMENT = 300


@dataclass(frozen=True, slots=True)
class Topic:
    question: str
    words: frozenset[str]
    # Names, numbers and identifiers, which read the same in any language.
    names: frozenset[str]

    def found_in(self, text: str) -> frozenset[str]:
        said = {stem for word in set(terms.words(text)) for stem in terms.stems(word)}
        return frozenset(word for word in self.words if said.intersection(terms.stems(word)))

    def subject(self) -> str:
        """The question without the words that only ask."""
        typed = self.question.split()
        return " ".join(one for one in typed if not self.words.isdisjoint(terms.words(one)))

    def missing_from(self, text: str) -> float:
        """The share of the words that a text lacks."""
        share = 1 - len(self.found_in(text)) / len(self.words) if self.words else 1
        translated = {_language(self.question), _language(text)} == {"en", "pt-BR"}
        return min(share, _UNCOMPARED) if translated else share

    def is_mistaken_in(self, text: str) -> bool:
        """Say whether a text is of another of its kind: the auth service, for the mail service."""
        if len(text) > _ONE_STATEMENT or len(found := self.found_in(text)) < 2:
            return False
        asked = {stem for word in terms.words(self.question) for stem in terms.stems(word)}
        return any(
            asked.isdisjoint(terms.stems(said[odd])) and phrase[same] in self.found_in(said[same])
            for phrase in _phrases(self.question)
            for odd, same in ((0, 1), (1, 0))
            if phrase[odd] in self.words - found
            for said in _phrases(text)
        )


def topic_of(question: str) -> Topic:
    every = frozenset(terms.keywords(question))
    words = every - _FRAMING_WORDS or every
    plain = terms.strip_accents(question)
    names = set() if plain.isupper() else {name.casefold() for name in _CAPITALISED.findall(plain)}
    return Topic(
        question, words, frozenset(w for w in words if w in names or _IDENTIFIER.search(w))
    )


def _phrases(text: str) -> Iterator[tuple[str, str]]:
    """Each two words that name something together: "mail service", "serviço de busca"."""
    for clause in _CLAUSE.split(terms.fold(text)):
        words = [word for word in re.findall(r"\w+", clause) if word not in _OF]
        yield from (pair for pair in pairwise(words) if stopwords.ALL.isdisjoint(pair))


def _language(text: str) -> Language | None:
    turns = [Turn("", text)]
    language = language_of(turns, "en")
    return language if language == language_of(turns, "pt-BR") else None
