"""Which sentences carry a conversation, by its structure and its own vocabulary."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from memory_core.summaries import cleaning
from memory_core.summaries.decisions import suggests
from memory_core.text import decision_cues, terms
from memory_core.text.sentences import Sentence, by_message

_FULL_LENGTH = 25
# A signal is strong, fair or slight. Finer weights would only fit the threads they were tried on.
_STRONG, _FAIR, _SLIGHT = 1.0, 0.5, 0.25
_NOTED = 3.0


def rank(sentences: Sequence[Sentence], title: str, notes: str) -> list[Sentence]:
    """Best first. Whatever the notes mention comes before all else."""
    spread = Counter(stem for sentence in sentences for stem in sentence.stems)
    weight = {stem: 1 + math.log(len(sentences) / count) for stem, count in spread.items()}
    norms = [math.sqrt(math.fsum(weight[stem] ** 2 for stem in s.stems)) or 1 for s in sentences]

    def closeness(to: Mapping[str, float]) -> list[float]:
        raw = [
            math.fsum(weight[stem] * to.get(stem, 0) for stem in sentence.stems) / norm
            for sentence, norm in zip(sentences, norms, strict=True)
        ]
        low, high = min(raw, default=0), max(raw, default=0)
        return [(value - low) / ((high - low) or 1) for value in raw]

    echoed, titled, noted = map(closeness, (_echoes(sentences), _stems(title), _stems(notes)))
    places = (place for message in by_message(sentences) for place in range(len(message)))
    scores = [
        _STRONG * echoed[n]
        + _FAIR * titled[n]
        + _NOTED * noted[n]
        + _position(sentence, place)
        + _wording(sentence)
        for n, (sentence, place) in enumerate(zip(sentences, places, strict=True))
    ]
    return [sentences[n] for n in sorted(range(len(sentences)), key=lambda n: -round(scores[n], 9))]


def mentioning(sentences: Sequence[Sentence], notes: str) -> list[Sentence]:
    wanted = _stems(notes).keys()
    return [sentence for sentence in sentences if sentence.stems & wanted]


def _stems(text: str) -> dict[str, float]:
    return {terms.stem(word): 1 for word in terms.keywords(text)}


def _echoes(sentences: Sequence[Sentence]) -> dict[str, float]:
    """A word matters as far as other messages take it up. Repeating it in one adds nothing."""
    heard = Counter(stem for stem, _ in {(stem, s.turn) for s in sentences for stem in s.stems})
    return {stem: math.log(messages) for stem, messages in heard.items()}


def _position(sentence: Sentence, place: int) -> float:
    """People make their point first. `place` counts only what is worth quoting in the message."""
    opening = _FAIR / (1 + place / 5) if sentence.turn == 0 else 0
    return opening + _STRONG / (1 + place / 2)


def _wording(sentence: Sentence) -> float:
    return (
        _FAIR * min(sentence.words, _FULL_LENGTH) / _FULL_LENGTH
        + _FAIR * bool(decision_cues.CAUSES.search(sentence.folded))
        + _SLIGHT * suggests(sentence)
        + _SLIGHT * sentence.asks
        + _SLIGHT * cleaning.is_technical(sentence)
        + _SLIGHT * any(map(str.isdigit, cleaning.without_links(sentence)))
        - _SLIGHT * bool(decision_cues.PLEASANTRIES.search(sentence.folded))
    )
