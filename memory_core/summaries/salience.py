"""Which sentences carry a conversation, by its structure and its own vocabulary."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from memory_core.search import terms
from memory_core.summaries import cues
from memory_core.summaries.outcome import substance
from memory_core.summaries.sentences import Sentence

_TECHNICAL = re.compile(
    r"`|(?<!\w)/[\w.-]+/|\b\w+\.(?:py|js|ts|ya?ml|toml|conf|json|sql)\b|\bsudo "
)
_LINK = re.compile(r"https?://\S+")
_FULL_LENGTH = 25


def worth_quoting(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Leave out courtesies, fragments, signatures and repeats."""
    kept, said = [], set()
    for sentence in sentences:
        text = _LINK.sub("", sentence.text) or " "
        prose = sum(char.isalpha() or char == " " for char in text) > 0.7 * len(text)
        whole = prose and len(text.split()) >= 4 and len(substance(sentence)) >= 2
        if (whole or _TECHNICAL.search(text)) and sentence.stems not in said:
            kept.append(sentence)
            said.add(sentence.stems)
    return kept


def rank(sentences: Sequence[Sentence], title: str, notes: str) -> list[Sentence]:
    """Best first. Whatever the notes mention comes before all else."""
    spread = Counter(stem for sentence in sentences for stem in sentence.stems)
    weight = {stem: 1 + math.log(len(sentences) / count) for stem, count in spread.items()}
    norms = [math.sqrt(sum(weight[stem] ** 2 for stem in s.stems)) or 1 for s in sentences]
    centre: dict[str, float] = dict.fromkeys(spread, 0)
    for sentence, norm in zip(sentences, norms, strict=True):
        for stem in sentence.stems:
            centre[stem] += weight[stem] / norm

    def closeness(to: dict[str, float]) -> list[float]:
        raw = [
            math.fsum(weight[stem] * to.get(stem, 0) for stem in sentence.stems) / norm
            for sentence, norm in zip(sentences, norms, strict=True)
        ]
        low, high = min(raw, default=0), max(raw, default=0)
        return [(value - low) / ((high - low) or 1) for value in raw]

    central, titled, noted = (closeness(to) for to in (centre, _stems(title), _stems(notes)))
    scores = [
        central[n] + 0.3 * titled[n] + 2 * noted[n] + _structure(sentence)
        for n, sentence in enumerate(sentences)
    ]
    return [sentences[n] for n in sorted(range(len(sentences)), key=lambda n: -round(scores[n], 9))]


def mentioning(sentences: Sequence[Sentence], notes: str) -> list[Sentence]:
    wanted = _stems(notes).keys()
    return [sentence for sentence in sentences if sentence.stems & wanted]


def _stems(text: str) -> dict[str, float]:
    return {terms.stem(word): 1 for word in terms.keywords(text)}


def _structure(sentence: Sentence) -> float:
    opening = 0.5 / (1 + sentence.place / 5) if sentence.turn == 0 else 0
    return (
        opening
        + 0.5 / (1 + sentence.place / 2)
        + 0.5 * min(sentence.words, _FULL_LENGTH) / _FULL_LENGTH
        + 0.6 * bool(cues.CAUSES.search(sentence.folded))
        + 0.2 * bool(cues.PROPOSES.search(sentence.folded))
        + 0.4 * bool(_TECHNICAL.search(sentence.text))
    )
