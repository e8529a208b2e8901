"""An immutable slice of a workspace's index, all in arrays, so that a file can hold it."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import compress
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from memory_core.model import Filters, Origin
from memory_core.search.matrix import Matrix
from memory_core.search.postings import Terms
from memory_core.search.ragged import Mask, Ragged, all_of, renumbered

# What is known of each row. A time is in microseconds since 1970, and 0 stands for no channel,
# thread or proposer.
FACTS = {
    "id": np.int64,
    "channel": np.int64,
    "proposer": np.int64,
    "thread": np.int64,
    "created": np.int64,
    "relevance": np.float32,
    "confirmed": np.bool_,
    "inferred": np.bool_,
    "origin": np.int8,
    "asks": np.bool_,
    "ends_asking": np.bool_,
    "language": np.int8,
}

ORIGINS: tuple[Origin, ...] = get_args(Origin)

Facts = Mapping[str, NDArray[Any]]

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


@dataclass(frozen=True, slots=True)
class Labels:
    """A text for each row, each distinct one held once."""

    texts: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        known: dict[str, int] = {}
        codes = [known.setdefault(text, len(known)) for text in texts]
        return cls(list(known), np.array(codes, dtype=np.int32))

    @classmethod
    def join(cls, parts: Sequence[Self], kept: Sequence[Mask]) -> Self:
        every = cls.of(text for part in parts for text in part.texts)
        firsts = np.cumsum([0, *(len(part.texts) for part in parts)])
        codes = [part.codes + first for part, first in zip(parts, firsts, strict=False)]
        rows = every.codes[np.concatenate(codes)][np.concatenate(kept)]
        used = np.bincount(rows, minlength=len(every.texts)) > 0
        return cls(list(compress(every.texts, used)), renumbered([used])[0][rows])

    def where(self, test: Callable[[str], bool]) -> Mask:
        passed: Mask = np.array([test(text) for text in self.texts], dtype=np.bool_)[self.codes]
        return passed


@dataclass(frozen=True, slots=True)
class Layer:
    """The rows as one model reads them. `pieces` are empty for a model with no lexicon."""

    matrix: Matrix
    pieces: Ragged

    @classmethod
    def join(cls, parts: Sequence[Self], kept: Sequence[Mask]) -> Self:
        return cls(
            Matrix.join([part.matrix for part in parts], kept),
            Ragged.join([part.pieces for part in parts], kept),
        )


@dataclass(frozen=True, slots=True)
class Segment:
    facts: Facts
    terms: Terms
    authors: Labels
    # Each the JSON of a category and tags.
    topics: Labels
    # By exact model name.
    layers: Mapping[str, Layer]

    @classmethod
    def join(cls, parts: Sequence[Self], kept: Sequence[Mask]) -> Self:
        """Only the layers that every part has are kept."""
        keep = np.concatenate(kept)
        return cls(
            {name: np.concatenate([part.facts[name] for part in parts])[keep] for name in FACTS},
            Terms.join([part.terms for part in parts], kept),
            Labels.join([part.authors for part in parts], kept),
            Labels.join([part.topics for part in parts], kept),
            {
                model: Layer.join([part.layers[model] for part in parts], kept)
                for model in parts[0].layers
                if all(model in part.layers for part in parts)
            },
        )

    def __len__(self) -> int:
        return len(self.facts["id"])

    def admitted(self, filters: Filters) -> Mask:
        admitted = all_of(self)
        if filters.category is not None or filters.tags:
            admitted &= self.topics.where(lambda topic: filters.admit_topic(*json.loads(topic)))
        if filters.agent is not None:
            admitted &= self.authors.where(filters.admit_agent)
        if filters.channel_ids is not None:
            admitted &= np.isin(self.facts["channel"], list(filters.channel_ids))
        if filters.since is not None:
            admitted &= self.facts["created"] >= microseconds(filters.since)
        if filters.before is not None:
            admitted &= self.facts["created"] < microseconds(filters.before)
        if filters.vouched:
            admitted &= self.facts["confirmed"] & ~self.facts["inferred"]
        if filters.without:
            admitted &= ~np.isin(self.facts["id"], list(filters.without))
        return admitted
