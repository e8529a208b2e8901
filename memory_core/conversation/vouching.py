"""Whether the person who started a thread vouched for someone else's answer.

The reader tells how the thread went. A linear model of its own tells thanks for an answer from
thanks for trying, an answer from "no idea" or "let me check", and a question from an errand.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from memory_core.conversation import model, ngrams, reader
from memory_core.conversation.features import Conversation
from memory_core.conversation.labels import Label
from memory_core.embeddings.embedder import Floats
from memory_core.model import Turn

_CHECK_MARKS = frozenset("✅✔☑")
# How much the reader counts beside the linear model.
_READER = 0.25
# Thanks are more often for what was just said.
_NEARNESS = 0.8
# Below this, a thread opens with an errand or a share, and nobody will ask the same again.
_LASTS = 0.18
# By its wording alone, a message below these chances is not worth fetching its conversation for.
_COULD_VOUCH, _COULD_DENY = 0.3, 0.15


class Vouch(NamedTuple):
    """`at` is the asker's message that vouches, or the answer itself if it bears a check mark."""

    chance: float
    answer: int
    at: int


def weights_name(*, has_vectors: bool) -> str:
    return f"vouching-{model.ENCODER if has_vectors else model.WORDS}"


def could_respond(text: str) -> tuple[bool, bool]:
    """Whether a message could vouch, and whether it could take that back. It embeds nothing."""
    words = ngrams.tokens_alone(text)
    vouches = model.sigmoid(model.load(weights_name(has_vectors=False)).by_wording(words))[0]
    acts = model.sigmoid(model.load(model.WORDS).by_wording(words))
    return bool(vouches >= _COULD_VOUCH), bool(
        max(acts[Label.FAILS], acts[Label.OBJECTS]) >= _COULD_DENY
    )


def find(
    thread: Sequence[Turn], encode: reader.Encoder | None, about: Callable[[int, int], float]
) -> list[Vouch]:
    """Each way in which it may have happened. A thread in which nothing could is not encoded.

    `about` gives the chance that a message of the asker's can be about an earlier one of another's.
    """
    asker = thread[0].author
    others = [at for at, turn in enumerate(thread) if turn.author != asker]
    first = min(others, default=len(thread))
    responses = [at for at in range(first, len(thread)) if thread[at].author == asker]
    marked = [at for at in others if any(e[:1] in _CHECK_MARKS for e in thread[at].reactions)]
    if not responses and not marked:
        return []
    conversation, vectors = reader.prepared(thread, encode)
    vouches, answers, lasts = _guesses(conversation, vectors).T.tolist()
    reading = reader.read_prepared(conversation, vectors, encode)
    if lasts[0] * reading.chance(0, Label.ASKS) < _LASTS:
        return []

    def stands(since: int) -> float:
        """The chance that the asker does not take it back."""
        later = [at for at in responses if at > since]
        denied = (
            reading.chance(at, Label.FAILS, Label.OBJECTS) ** 0.5 * (1 - vouches[at])
            for at in later
        )
        return float(1 - max(denied, default=0))

    telling = {at: answers[at] * reading.chance(at, Label.OUTCOME) ** 0.5 for at in others}
    found = [Vouch(stands(at), at, at) for at in marked]
    for at in responses:
        earlier = [one for one in reversed(others) if one < at]
        _, answer = max(
            (telling[one] * about(at, one) * _NEARNESS**back, one)
            for back, one in enumerate(earlier)
        )
        pleased = reading.chance(at, Label.AGREES, Label.SUCCEEDS)
        read = pleased * reading.chance(answer, Label.OUTCOME)
        upheld = (1 - reading.chance(answer, Label.REJECTED)) ** _READER * stands(at)
        chance = vouches[at] ** (1 - _READER) * read**_READER * answers[answer] * upheld
        found.append(Vouch(chance, answer, at))
    return found


def _guesses(conversation: Conversation, vectors: Floats | None) -> Floats:
    """For each message taken alone, the chances that it vouches, answers, and asks what lasts."""
    linear = model.load(weights_name(has_vectors=vectors is not None))
    logits = np.stack([linear.by_wording(words) for words in conversation.tokens])
    if vectors is not None:
        logits += vectors @ linear.arrays["vector"]
    return model.sigmoid(logits)
