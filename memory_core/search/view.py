"""The index as one table of rows, and as one viewer sees that table."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memory_core.access import Scope
from memory_core.embeddings.embedder import Floats
from memory_core.model import Filters, signatories
from memory_core.search.conversation import Conversation, spoken_order
from memory_core.search.learned_queries import Cues, Taught
from memory_core.search.postings import Postings, chained
from memory_core.search.ragged import Mask, Ragged, Rows, all_of, edges_of
from memory_core.search.segment import FACTS, Facts, Labels, Segment
from memory_core.settings import Settings
from memory_core.text import terms

_CONFIRMED = 1.08
# An inferred outcome ranks below what a member vouched for, and still above raw captures.
_INFERRED = 0.96
# Makes up for the words that a memory in the other language can't share with the query.
_FOREIGN = 1.2
_NOBODY = Settings().default_agent
# "Deploy Bot" is named after its subject, and a query about deploys does not ask for its messages.
_NO_SURNAMES = frozenset(["bot", "agent", "app", "assistant", "team"])


class Table:
    """Segments end to end, and which of their rows still stand."""

    def __init__(self, segments: Sequence[Segment], standing: Sequence[Mask]) -> None:
        self.segments, self.standing = segments, standing
        self.firsts: list[int] = edges_of([len(segment) for segment in segments]).tolist()
        self.facts: Facts = {
            name: np.concatenate([segment.facts[name] for segment in segments]) for name in FACTS
        }
        self.lengths = np.concatenate([segment.terms.lengths for segment in segments])
        every = [all_of(segment) for segment in segments]
        self._authors = Labels.join([segment.authors for segment in segments], every)

    @cached_property
    def order(self) -> Rows:
        return spoken_order(self.facts)

    @cached_property
    def authors(self) -> dict[str, set[str]]:
        """The signatures, by the first word of each name in them: what people are called."""
        called: dict[str, set[str]] = {}
        for signature in set(self._authors.texts) - {_NOBODY}:
            for name in signatories(signature):
                first = next(terms.words(name), None)
                if first and _NO_SURNAMES.isdisjoint(name.casefold().split()[1:]):
                    called.setdefault(first, set()).add(signature)
        return called

    def written_by(self, names: Collection[str], rows: NDArray[np.int32]) -> Mask:
        theirs: Mask = np.array([name in names for name in self._authors.texts], dtype=np.bool_)
        return theirs.take(self._authors.codes.take(rows))

    def pieces(self, model: str, rows: Rows) -> Ragged:
        """`rows` are in order."""
        if len(self.segments) == 1:
            return self.segments[0].layers[model].pieces.take(rows)
        parts = np.split(rows, rows.searchsorted(self.firsts[1:-1]))
        taken = [
            segment.layers[model].pieces.take(part - first)
            for segment, part, first in zip(self.segments, parts, self.firsts, strict=False)
        ]
        return Ragged.join(taken, [all_of(part) for part in parts])


class View:
    """Whatever is counted or ordered here comes from visible rows alone."""

    def __init__(self, table: Table, cues: Cues, scope: Scope) -> None:
        self.table, self.facts = table, table.facts
        visible = np.concatenate(table.standing)
        visible &= np.isin(self.facts["proposer"], (0, scope.proposer or 0))
        if not scope.everything:
            visible &= np.isin(self.facts["channel"], scope.places)
        self.visible: Mask = visible
        self.size, self.count = len(visible), int(visible.sum())
        self.mean_length = max(table.lengths[visible].sum(dtype=np.float64) / (self.count or 1), 1)
        self._unread: dict[str, int] = {}
        self.taught = Taught(cues, scope, self.facts["id"], visible)
        self.conversation = Conversation(table.order, self.facts["thread"], visible)
        confirmed = np.where(self.facts["confirmed"], np.float32(_CONFIRMED), np.float32(1))
        confirmed[self.facts["inferred"]] *= _INFERRED
        self._weights: dict[int, Floats] = {
            0: self.facts["relevance"] * confirmed * self.taught.standing()
        }

    def unread(self, model: str) -> int:
        """How many visible rows have no vector of `model`."""
        if model not in self._unread:
            blank = np.concatenate([one.layers[model].matrix.blank for one in self.table.segments])
            self._unread[model] = int((blank & self.visible).sum())
        return self._unread[model]

    def weights(self, language: int) -> Floats:
        """What multiplies each row's rank, for any query in this language."""
        if language not in self._weights:
            foreign = self.facts["language"] == -language
            self._weights[language] = np.where(
                foreign, _FOREIGN * self._weights[0], self._weights[0]
            )
        return self._weights[language]

    def admitted(self, filters: Filters) -> Mask:
        if filters == Filters():
            return self.visible
        admitted: Mask = np.concatenate([one.admitted(filters) for one in self.table.segments])
        return self.visible & admitted

    def postings(self, words: Sequence[Collection[int]]) -> list[Postings]:
        """The visible rows that hold each of these words, given as their codes."""
        base, *others = (segment.terms.find(words) for segment in self.table.segments)
        for first, found in zip(self.table.firsts[1:], others, strict=False):
            base = [
                chained([earlier, Postings(later.rows + first, later.marks)])
                for earlier, later in zip(base, found, strict=True)
            ]
        return base if self.count == self.size else [one.among(self.visible) for one in base]
