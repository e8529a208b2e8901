"""Ranks a conversation's sentences: long ones first, helped by their place and their words."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

from memory_core.text import terms
from memory_core.text.sentences import Sentence, by_message

_FULL_LENGTH = 35
# Length alone is hard to beat on every kind of thread, so all else together only matches it.
_SLIGHT = 0.33
_NOTED = 3.0


def rank(sentences: Sequence[Sentence], title: str, notes: str) -> list[Sentence]:
    """Best first. Whatever the notes mention comes before all else."""
    subject, noted = shared_stems(sentences).keys() | _stems(title), _stems(notes)
    places = (place for message in by_message(sentences) for place in range(len(message)))
    scores = [
        min(sentence.words, _FULL_LENGTH) / _FULL_LENGTH
        + _SLIGHT * _share(sentence, subject)
        + _SLIGHT * (sentence.turn == 0)
        + _SLIGHT / (1 + place / 2)
        + _NOTED * len(sentence.stems & noted) / (len(noted) or 1)
        for sentence, place in zip(sentences, places, strict=True)
    ]
    return [sentences[n] for n in sorted(range(len(sentences)), key=lambda n: -round(scores[n], 9))]


def mentioning(sentences: Sequence[Sentence], notes: str) -> list[Sentence]:
    wanted = _stems(notes)
    return [sentence for sentence in sentences if sentence.stems & wanted]


def shared_stems(sentences: Sequence[Sentence]) -> dict[str, float]:
    """The words that several messages have, weighed by how many. Repeats in one add nothing."""
    heard = Counter(stem for stem, _ in {(stem, s.turn) for s in sentences for stem in s.stems})
    return {stem: math.log(messages) for stem, messages in heard.items() if messages > 1}


def _stems(text: str) -> set[str]:
    return {terms.stem(word) for word in terms.keywords(text)}


def _share(sentence: Sentence, stems: Collection[str]) -> float:
    return sum(stem in stems for stem in sentence.stems) / (len(sentence.stems) or 1)
