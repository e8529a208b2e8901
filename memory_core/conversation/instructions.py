"""What people told an agent once it had spoken, which is how a rule is often settled."""

from collections.abc import Sequence

from memory_core.conversation.labels import Label
from memory_core.conversation.reader import Reading
from memory_core.model import Turn
from memory_core.text.sentences import Sentence, split

# With so many words of substance a reply is more than a remark; with fewer, it must plainly object.
_FULL, _BRIEF = 5, 2
_LIKELY = 0.5


def replies_to_agent(turns: Sequence[Turn], sentences: Sequence[Sentence]) -> list[int]:
    """The messages in which a person states something, or answers its question however briefly."""
    asking = {one.turn for one in sentences if one.asks and turns[one.turn].is_agent}
    telling = {
        one.turn
        for one in sentences
        if not one.asks and len(one.substance) >= (1 if one.turn - 1 in asking else _BRIEF)
    }
    return [
        at
        for at in sorted(telling)
        if not turns[at].is_agent and any(turn.is_agent for turn in turns[max(at - 2, 0) : at])
    ]


def was_followed(turns: Sequence[Turn], reading: Reading) -> bool:
    """Whether a person corrected or instructed an agent, whose last word then left nothing open."""
    last = max((at for at, turn in enumerate(turns) if turn.is_agent), default=0)
    if not last or reading.chance(last, Label.LEAVES_OPEN, Label.FAILS) >= _LIKELY:
        return False
    sentences = split(turns)

    def instructs(at: int) -> bool:
        words = sum(len(one.substance) for one in sentences if one.turn == at and not one.asks)
        if words < _FULL:
            return reading.chance(at, Label.OBJECTS, Label.SETTLES) >= _LIKELY
        return reading.chance(at, Label.LEAVES_OPEN, Label.AGREES) < _LIKELY

    return any(instructs(at) for at in replies_to_agent(turns, sentences) if at < last)
