"""Gathers what speaks for each row: for all of them cheaply, and for a few in detail."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory_core.embeddings.embedder import Floats
from memory_core.search import circumstances, identifiers, meaning, stopwords
from memory_core.search.meaning import Probe
from memory_core.search.overlap import Overlap
from memory_core.search.query import Query
from memory_core.search.ragged import Mask, Ragged, Rows
from memory_core.search.scoring import Signs
from memory_core.search.view import View
from memory_core.search.wording import Held, Wording

# In a score, a word counts by its length up to this: the longer ones are the rarer.
_TELLING_LENGTH = 8
# Beside 1 for a piece of the row's own text: one of its cue, and a word where there is no lexicon.
_CUE_PIECES, _WORD_AS_PIECE = 0.8, 0.7
_ROWS_AT_ONCE = 300
_WORDS_SHOWN = 8


@dataclass(frozen=True, slots=True)
class Detail:
    """Everything about `rows`, in their order. With no lexicon, words stand in for pieces."""

    rows: Rows
    weighed: Floats
    stood_in: Mask
    word_parts: Floats
    held: Held
    piece_parts: Floats
    pieces: Floats
    signs: Signs


class Evidence:
    def __init__(self, view: View, query: Query, probes: Sequence[Probe]) -> None:
        self._view, self.query, self._model = view, query, probes[0].model
        self._authors = authors = circumstances.Authors(view, query)
        self.meaning = meaning.measure(view, probes)
        self.wording = Wording(view, query, self._model.lexicon, ignoring=authors.words)
        self.author = authors.fit(self.wording.holders)
        self.date = circumstances.timeliness(view, query)
        # How many of the query's identifiers each row holds.
        self.exact = np.zeros(view.size, dtype=np.float32)
        if query.identifiers:
            codes = [[identifiers.code(name)] for name in query.identifiers]
            np.add.at(self.exact, view.postings(codes).rows, np.float32(1))
        self.on_system = np.full(view.size, not query.systems)
        for system in query.systems:
            self.on_system[self.wording.holders(query.words.index(system))] = True

    def detail(self, rows: Rows) -> Detail:
        """`rows` are in order."""
        view, query, held = self._view, self.query, self.wording.held_by(rows)
        nothing = np.zeros(len(rows), dtype=np.float32)
        author, date = (nothing if fit is None else fit[rows] for fit in (self.author, self.date))
        # A row from the days in question needs no words for them.
        dating = np.array([word in query.dates.words for word in query.words])
        present = np.maximum(held.present, dating[:, None] * date)
        telling = np.array([min(len(word), _TELLING_LENGTH) for word in query.words], np.float32)
        words = telling @ present / (telling.sum() or 1)

        # A row that a cue brought close is judged by that question too.
        cued = np.flatnonzero(self.meaning.cues[rows] >= 0)
        questions = [view.taught.question(cue) for cue in self.meaning.cues[rows[cued]].tolist()]
        languages = view.facts["language"][rows]
        languages[cued] = [stopwords.language(question) for question in questions]

        parts, pieces, alike = self.wording.parts, _WORD_AS_PIECE * held.present, words
        if lexicon := self._model.lexicon:
            overlap = Overlap(lexicon, query.text, ignoring=self._authors.words)
            batches = (rows[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE))
            texts = [view.table.pieces(self._model.exact_name, batch) for batch in batches]
            parts, pieces = overlap.parts, np.hstack([overlap.matches(one) for one in texts])
            # The lexicon reads only the start of a long text; past that, the words must do.
            cut = np.concatenate([one.sizes for one in texts]) >= lexicon.most_pieces
            pieces = np.maximum(pieces, words * cut)
            if questions:
                by_cue = overlap.matches(Ragged.of([lexicon.pieces(one) for one in questions]))
                pieces[:, cued] = np.maximum(pieces[:, cued], _CUE_PIECES * by_cue)
            alike = parts @ pieces

        names = [number for number, word in enumerate(query.words) if word in query.names]
        named = (held.present[names] == 1).sum(axis=0) + self.exact[rows]
        wanted = len(names) + len(query.identifiers)
        signs = Signs(
            closeness=self.meaning.closeness[rows],
            words=words,
            pieces=alike,
            missing_names=(wanted - named) / (wanted or 1),
            author=author,
            date=date,
            lengths=view.table.lengths[rows],
            other_language=languages * query.language < 0,
            exact=self.exact[rows] > 0,
        )
        weighed, stood_in = self.meaning.weighed[rows], self.meaning.stood_in[rows]
        return Detail(rows, weighed, stood_in, self.wording.parts, held, parts, pieces, signs)

    def reasons(self, detail: Detail, slots: Rows, *, replying: Mask) -> list[str]:
        """Say, for each of these of the detail's rows, why it was found."""
        spelt = [
            f"{word} (nearly)" if guessed else word
            for word, guessed in zip(self.query.words, self.wording.guessed, strict=True)
        ]
        signs = detail.signs
        notes = {
            "exact identifier": signs.exact[slots].tolist(),
            "by the author named": (signs.author[slots] == 1).tolist(),
            "from the time named": (signs.date[slots] > 0).tolist(),
            "replies to a close question": replying.tolist(),
            "opened after a similar search": (self.meaning.cues[detail.rows[slots]] >= 0).tolist(),
        }
        similarities = signs.closeness[slots].clip(0, 1).tolist()
        reasons = []
        for place, has in enumerate(detail.held.present[:, slots].T.tolist()):
            shared = [word for word, held in zip(spelt, has, strict=True) if held][:_WORDS_SHOWN]
            parts = [f"words: {', '.join(shared)}"] if shared else []
            parts.append(f"similarity {similarities[place]:.2f}")
            reasons.append("; ".join(parts + [note for note, on in notes.items() if on[place]]))
        return reasons
