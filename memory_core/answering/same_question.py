"""How likely it is that two questions ask the same.

`python benchmarks/repeats.py DATA --fit` gives the three weights. They were fitted with the local
model on questions from HINT3, CLINC150 and Pirá, which the NOTICE in this folder credits.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from contextlib import suppress
from statistics import fmean

from memory_core.answering.topics import Topic, topic_of
from memory_core.embeddings.embedder import Calibration, Floats
from memory_core.embeddings.local import LocalEmbedder
from memory_core.errors import EmbeddingError
from memory_core.text import stopwords, terms

_BIAS, _COSINE, _CROWDING = -10.99, 30.66, -19.83
_RIVALS = 5
# What a missing rival counts as; and bounds, lest a small store be lax, or a full one deaf.
_USUAL, _LEAST, _MOST = 0.70, 0.66, 0.80
# Questions that differ in just one word are close whether or not it is a synonym, so the two words
# are compared alone. The log odds fall at this rate below this cosine.
_SWAP, _SYNONYM = 20, 0.86

# The encoder takes each of these for a near synonym of the others in its row.
_ALTERNATIVES = (
    ("production prod producao", "staging homologacao homolog", "dev development", "qa"),
    ("windows", "mac macos macbook", "linux ubuntu", "android", "ios iphone"),
    (
        "enable enabling activate ativar ativo habilitar habilito",
        "disable disabling deactivate desativar desativo desabilitar desabilito",
    ),
    (
        "add create install adicionar adiciono criar crio instalar instalo",
        "remove delete uninstall remover removo apagar apago excluir excluo desinstalar desinstalo",
    ),
    ("import importar importo", "export exportar exporto"),
)
_KINDS = [
    {word: place for place, words in enumerate(kind) for word in words.split()}
    for kind in _ALTERNATIVES
]
# What a question asks for. "What" and "which" may ask for anything, so they are not here.
_WANTED = re.compile(
    r"""\b(?:
        (?P<person>who|quem)
      | (?P<time>when|what\ time|quando|que\ horas)
      | (?P<place>where|onde|cade)
      | (?P<cause>why|por\ ?que|pq)
      | (?P<amount>how\ (?:many|much)|quant[oa]s)
      | (?P<way>how\ (?:to|do|does|did|can|could|should|would)|como)
    )\b|^(?P<whether>is|are|am|was|were|did|does)\b""",
    re.VERBOSE,
)


def chance(
    scale: Calibration,
    asked: Topic,
    earlier: str,
    cosine: float,
    embed: Callable[[Sequence[str]], Floats],
    *,
    rivals: Iterable[float] = (),
    answer: str = "",
) -> float:
    """`rivals` are the cosines of other memories' questions with the one that is asked.

    `answer` is the earlier question's. A new word that it has is no change of subject.
    """
    odds = _BIAS + _COSINE * _as_local(scale, 1 - (1 - cosine) * scale.caution)
    odds += _CROWDING * crowding(_as_local(scale, one) for one in rivals)
    wanted = [_wanted(one) for one in (asked.question, earlier)]
    if _exclude(*wanted) or _names_another(asked.question, earlier):
        return 0
    other = topic_of(earlier)
    ours, theirs = (
        asked.words - asked.found_in(earlier),
        other.words - other.found_in(asked.question),
    )
    if len(ours) == len(theirs) == 1:
        is_translated = stopwords.language(asked.question) * stopwords.language(earlier) < 0
        if ours <= asked.names and theirs <= other.names and not is_translated:
            return 0
        if not ours <= asked.found_in(answer):
            likeness = 0.0
            with suppress(EmbeddingError):
                new, old = embed([_as_typed(asked.question, *ours), _as_typed(earlier, *theirs)])
                likeness = float(new @ old)
            odds += _SWAP * min(_as_local(scale, likeness) - _SYNONYM, 0)
    return 1 / (1 + math.exp(-odds))


def crowding(rivals: Iterable[float]) -> float:
    """Where many stored questions are close, being close says less."""
    nearest = [*sorted(rivals, reverse=True), *[_USUAL] * _RIVALS][:_RIVALS]
    return max(fmean(min(one, _MOST) for one in nearest), _LEAST)


def _as_typed(question: str, folded: str) -> str:
    """The encoder knows a word better with its accents."""
    typed = re.findall(r"\w+", question.lower())
    return next((word for word in typed if terms.fold(word) == folded), folded)


def _names_another(question: str, text: str) -> bool:
    """Whether one is of staging and the other of production, or the like."""
    said = [set(terms.words(one)) for one in (question, text)]
    named = ([{kind[word] for word in words & kind.keys()} for words in said] for kind in _KINDS)
    return any(_exclude(*pair) for pair in named)


def _wanted(question: str) -> set[object]:
    return {found.lastgroup for found in _WANTED.finditer(terms.fold(question))}


def _exclude(ours: AbstractSet[object], theirs: AbstractSet[object]) -> bool:
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _as_local(scale: Calibration, cosine: float) -> float:
    """Any model's cosine, on the scale of the one that the weights were fitted with."""
    return 1 - (1 - cosine) * (1 - LocalEmbedder.calibration.unrelated) / (1 - scale.unrelated)
