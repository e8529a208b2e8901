"""Reads a conversation: what each message does, and how the whole ended."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from memory_core.conversation import model, ngrams
from memory_core.conversation.features import Conversation
from memory_core.conversation.labels import Label
from memory_core.embeddings.embedder import Floats
from memory_core.model import Turn

# The local encoder's vectors for some texts, or None if it is not in use.
Encoder = Callable[[Sequence[str]], Floats | None]

MAX_CANDIDATES = 3
# The chance from which an outcome is claimed. It was chosen on batches left out of training.
_SURE = {model.ENCODER: 0.6, model.WORDS: 0.65}
_SURE_IN_PART = 0.8
_MOST_CLAIMED = 2
# The network has learned from no longer threads, so of those it reads only so many messages.
_MOST_READ = 30
# A message is never claimed while it is this likely to have been overturned.
_DOUBTED = 0.2
# Nor unless it, or a later message, shows some sign of settling things.
_SUPPORTED = 0.4
_LIKELY = 0.5
_REACH = 15
_NEARNESS = 0.9 ** np.arange(_REACH)


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """Positions count the messages from 0, best first. `outcome` is empty unless it is sure."""

    # A row for each message, and a column for each `Label`. They are calibrated.
    chances: Floats
    outcome: tuple[int, ...]

    @classmethod
    def of(cls, chances: Floats, *, sure: float) -> "Reading":
        stands, fell = chances[:, Label.OUTCOME], chances[:, Label.REJECTED]
        best = np.argsort(-stands, kind="stable")[:_MOST_CLAIMED].tolist()
        if _is_remedy_and_report(chances, sorted(best), sure):
            # If the earlier one only explains the trouble, the report says what was done.
            is_cause = chances[min(best), Label.EXPLAINS] >= _LIKELY
            return cls(chances, (max(best),) if is_cause else tuple(sorted(best)))
        claimed = [
            at
            for at in best
            if stands[at] >= sure and fell[at] < _DOUBTED and _support(chances, at) >= _SUPPORTED
        ]
        return cls(chances, tuple(claimed) if claimed[:1] == best[:1] else ())

    @property
    def candidates(self) -> tuple[int, ...]:
        return self.best(range(len(self.chances)))

    @property
    def seems_settled(self) -> bool:
        """Whether it probably has an outcome, though it may be unclear which message states it."""
        together = self.chances[list(self.candidates), Label.OUTCOME].sum()
        return bool(self.outcome or together >= _LIKELY)

    def best(self, among: Iterable[int]) -> tuple[int, ...]:
        """The few of these messages that are likeliest to state the outcome."""
        ranked = sorted(among, key=lambda at: (-self.chances[at, Label.OUTCOME], at))
        return tuple(ranked[:MAX_CANDIDATES])

    def chance(self, position: int, *labels: Label) -> float:
        """The highest of a message's chances for these labels."""
        return float(self.chances[position, list(labels)].max())

    def likely(self, *labels: Label) -> list[int]:
        """The messages, in order, for which one of these is more likely than not."""
        found = np.flatnonzero((self.chances[:, list(labels)] >= _LIKELY).any(axis=1))
        return [int(position) for position in found]

    def objections(self) -> dict[int, int]:
        """For each option that may have fallen, the message that most likely sank it."""
        against = self.chances[:, [Label.OBJECTS, Label.FAILS]].max(axis=1)
        found = {}
        for at in np.flatnonzero(self.chances[:-1, Label.REJECTED] >= _DOUBTED).tolist():
            later = against[at + 1 : at + 1 + _REACH]
            # An objection is more often to what was just said.
            nearest = int(np.argmax(later * _NEARNESS[: len(later)]))
            has_fallen = self.chances[at, Label.REJECTED] >= _LIKELY
            if (has_fallen or later[nearest] >= _DOUBTED) and at not in self.outcome:
                found[at] = at + 1 + nearest
        return found

    def is_fix(self, turns: Sequence[Turn], outcome: Sequence[int]) -> bool:
        """Whether that outcome is something that worked or an answer, and not a choice."""
        since = min(outcome, default=0)
        worked = self.chances[since:, Label.SUCCEEDS].max()
        others = (at for at in range(since + 1, len(turns)) if turns[at].author != turns[0].author)
        backed = max((self.chance(at, Label.AGREES) for at in others), default=0)
        chosen = max(self.chances[since:, Label.SETTLES].max(), backed / 2)
        return bool(chosen < max(worked, _DOUBTED))


def _is_remedy_and_report(chances: Floats, pair: Sequence[int], sure: float) -> bool:
    """ "Shipped it, and it works" shares its chance with the message that says what "it" is."""
    if len(pair) < 2:
        return False
    (remedy, report), stands = pair, chances[pair, Label.OUTCOME]
    return bool(
        chances[report, Label.SUCCEEDS] >= _LIKELY
        and chances[remedy, [Label.PROPOSES, Label.SETTLES]].max() >= _DOUBTED
        and chances[remedy:report, Label.FAILS].max() < _DOUBTED
        and chances[pair, Label.REJECTED].max() < _DOUBTED
        and stands.min() >= _DOUBTED
        and stands.sum() >= sure + _DOUBTED / 2
    )


def _support(chances: Floats, at: int) -> float:
    near = chances[at : at + _REACH]
    return float(
        max(near[:, [Label.SETTLES, Label.SUCCEEDS]].max(), near[1:, Label.AGREES].max(initial=0))
    )


def read(turns: Sequence[Turn], encode: Encoder | None = None) -> Reading:
    """Without the encoder it goes by wording and shape alone, and claims less."""
    if not turns:
        return Reading(np.zeros((0, len(Label)), dtype=np.float32), ())
    if len(turns) <= _MOST_READ:
        return read_prepared(*prepared(turns, encode), encode)
    chances = _by_wording(turns)
    kept = _most_telling(chances)
    chances[:, [Label.OUTCOME, Label.REJECTED]] = 0
    conversation, vectors = prepared([turns[at] for at in kept], encode)
    chances[kept] = model.load(_model_for(vectors)).chances(conversation, vectors)
    return Reading.of(chances, sure=_SURE_IN_PART)


def prepared(turns: Sequence[Turn], encode: Encoder | None) -> tuple[Conversation, Floats | None]:
    conversation = Conversation(turns)
    return conversation, encode(conversation.excerpts) if encode else None


def read_prepared(
    conversation: Conversation, vectors: Floats | None, encode: Encoder | None
) -> Reading:
    """As `read`. Only of a long thread is a part prepared anew."""
    if len(conversation.turns) > _MOST_READ:
        return read(conversation.turns, encode)
    name = _model_for(vectors)
    return Reading.of(model.load(name).chances(conversation, vectors), sure=_SURE[name])


def _model_for(vectors: Floats | None) -> str:
    return model.WORDS if vectors is None else model.ENCODER


def _by_wording(turns: Sequence[Turn]) -> Floats:
    words = model.load(model.WORDS)
    logits = np.stack([words.by_wording(ngrams.tokens_alone(one.text)) for one in turns])
    return model.sigmoid(logits[:, : len(Label)])


def _most_telling(chances: Floats) -> list[int]:
    """A thread's two ends, and the messages that seem to do more than ask or chat."""
    # Missing an objection would let a fallen option be claimed, so those count double.
    against = chances[:, [Label.OBJECTS, Label.FAILS]].max(axis=1)
    telling = np.maximum(chances[:, Label.PROPOSES :].max(axis=1), 2 * against)
    # Lines that differ only in their numbers get the same chances, and only the last is read.
    last = {row.tobytes(): at for at, row in enumerate(chances)}
    telling *= np.isin(np.arange(len(telling)), [*last.values()])
    telling[-1] = 1
    # What is said later is likelier to stand.
    best = np.argsort(-telling * np.linspace(0.5, 1, len(telling)))[: _MOST_READ - 2].tolist()
    return sorted({0, 1, *(at for at in best if telling[at] >= _DOUBTED)})


def sounds_final(text: str) -> float:
    """How much some words, taken alone, read like an outcome. It only serves to compare texts."""
    words = ngrams.tokens_alone(text)
    return float(model.load(model.WORDS).by_wording(words)[Label.OUTCOME])
