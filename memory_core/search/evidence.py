"""Gathers what speaks for each row: for all of them cheaply, and for a few in detail."""

import math
from dataclasses import dataclass

import numpy as np

from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.reasons import HitReasons
from memory_core.search import author_date, identifiers
from memory_core.search.bm25 import Held, Wording, look_up
from memory_core.search.query import Query
from memory_core.search.ragged import Mask, Ragged, Rows
from memory_core.search.scoring import Signs
from memory_core.search.semantic import Meaning
from memory_core.search.token_overlap import Overlap
from memory_core.search.view import View
from memory_core.text import stopwords
from memory_core.timezones import Zone

# In a score, a word counts by its length up to this: the longer ones are the rarer.
_TELLING_LENGTH = 8
# What a word is worth beside a piece, where there is no lexicon.
_WORD_AS_PIECE = 0.7
_ROWS_AT_ONCE = 300
_WORDS_SHOWN = 8


@dataclass(frozen=True, slots=True)
class Detail:
    """Everything about `rows`, in their order. With no lexicon, words stand in for pieces."""

    rows: Rows
    weighed: Floats
    stood_in: Mask
    cued: Mask
    word_parts: Floats
    held: Held
    piece_parts: Floats
    pieces: Floats
    signs: Signs


class Evidence:
    """All that can be known before the query has its vector."""

    def __init__(self, view: View, query: Query, model: Embedder, zone: Zone) -> None:
        self.view, self.query, self.model = view, query, model
        lexicon = model.lexicon
        self._words = words = look_up(view, query, lexicon)
        self.author, naming = author_date.authorship(view, query, words)
        self.date = author_date.timeliness(view, query, zone)
        # The rows that are not from the range of days that was asked for.
        self.outside = np.zeros(view.size, dtype=np.bool_)
        if query.dates.bounded and self.date is not None:
            self.outside = self.date < 1
        self.wording = Wording(view, words, ignoring=naming)
        self._overlap = lexicon and Overlap(lexicon, query.text, ignoring=naming)
        # How many of the query's identifiers each row holds.
        self.exact = np.zeros(view.size, dtype=np.float32)
        for found in view.postings([[identifiers.code(name)] for name in query.identifiers]):
            self.exact[found.rows] += 1
        self.on_system = self.exact > 0 if query.systems else np.ones(view.size, dtype=np.bool_)
        for system in query.systems:
            for held in (words.found[system], words.lent[system]):
                self.on_system[held.rows] = True

    def detail(self, rows: Rows, meaning: Meaning) -> Detail:
        """`rows` are in order."""
        view, query, held = self.view, self.query, self.wording.held_by(rows)
        nothing = np.zeros(len(rows), dtype=np.float32)
        author, date = (nothing if fit is None else fit[rows] for fit in (self.author, self.date))
        # A row from the days in question needs no words for them.
        dating = np.array([word in query.dates.words for word in query.words], dtype=np.bool_)
        needed = ~(dating[:, None] & (date > 0))
        telling = np.array([min(len(word), _TELLING_LENGTH) for word in query.words], np.float32)
        words = telling @ (held.present * needed) / np.maximum(telling @ needed, 1)
        complete = np.array(((held.present > 0) | ~needed).all(axis=0) & bool(query.words))

        # A row that a cue brought close is scored by that question too.
        cued, cues = meaning.cues(rows)
        questions = [view.taught.question(cue) for cue in cues.tolist()]
        languages = view.facts["language"][rows]
        languages[cued] = [stopwords.language(question) for question in questions]

        parts, pieces, alike = self.wording.parts, _WORD_AS_PIECE * held.present, words
        if overlap := self._overlap:
            batches = (rows[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE))
            texts = [view.table.pieces(self.model.exact_name, batch) for batch in batches]
            parts, pieces = overlap.parts, np.hstack([overlap.matches(one) for one in texts])
            # The lexicon reads only the start of a long text; past that, the words must do.
            cut = np.concatenate([one.sizes for one in texts]) >= overlap.lexicon.most_pieces
            pieces = np.maximum(pieces, words * cut)
            alike = parts @ pieces
            if questions:
                by_cue = overlap.matches(Ragged.of(list(map(overlap.lexicon.pieces, questions))))
                alike[cued] = np.maximum(alike[cued], parts @ by_cue)

        names = [number for number, word in enumerate(query.words) if word in query.names]
        named = (held.present[names] == 1).sum(axis=0) + self.exact[rows]
        wanted = len(names) + len(query.identifiers)
        signs = Signs(
            closeness=meaning.closeness(rows),
            words=words,
            complete=complete,
            pieces=alike,
            missing_names=(wanted - named) / (wanted or 1),
            author=author,
            date=date,
            lengths=view.table.lengths[rows],
            other_language=languages * query.language < 0,
            exact=self.exact[rows] > 0,
            size=math.inf if dating.all() else float(view.count * view.mean_length),
        )
        weighed, stood_in = meaning.weighed[rows], meaning.stood_in[rows]
        return Detail(rows, weighed, stood_in, cued, self.wording.parts, held, parts, pieces, signs)

    def reasons(self, detail: Detail, slots: Rows, *, replying: Mask) -> list[HitReasons]:
        """Say, for each of these of the detail's rows, why it was found."""
        spelt = [(word, word in self._words.guessed) for word in self.query.words]
        signs = detail.signs
        notes = {
            "exact": signs.exact[slots].tolist(),
            "author": (signs.author[slots] == 1).tolist(),
            "date": (signs.date[slots] > 0).tolist(),
            "outside": self.outside[detail.rows[slots]].tolist(),
            "reply": replying.tolist(),
            "cue": detail.cued[slots].tolist(),
        }
        similarities = signs.closeness[slots].clip(0, 1).tolist()
        told = []
        for place, has in enumerate(detail.held.present[:, slots].T.tolist()):
            shared = [word for word, held in zip(spelt, has, strict=True) if held][:_WORDS_SHOWN]
            noted = tuple(note for note, on in notes.items() if on[place])
            told.append(HitReasons(tuple(shared), similarities[place], noted))
        return told
