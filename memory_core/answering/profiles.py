"""A discussion as a whole, for comparing: its words, and the vectors that are already stored."""

from collections.abc import Sequence
from functools import cached_property

from memory_core.answering.discussions import is_message
from memory_core.answering.outcomes import stems_of
from memory_core.context import Context
from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.model import Stored
from memory_core.summaries.outline import is_summary, outline_of

# So many of its memories are read, and so much of each.
_READ, _LONGEST = 40, 4000


class Profile:
    def __init__(self, ctx: Context, memories: Sequence[Stored]) -> None:
        self._ctx, self._memories = ctx, [*memories[:1], *memories[1:][-_READ:]]
        self._vectors: dict[tuple[str, bool], Floats] = {}

    @cached_property
    def texts(self) -> list[str]:
        return [_text(one) for one in self._memories]

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset().union(*map(stems_of, self.texts))

    def vectors(self, model: Embedder, *, of_messages: bool = False) -> Floats:
        """A row for each passage that `model` has read. Any two summaries look a little alike."""
        key = model.exact_name, of_messages
        if key not in self._vectors:
            messages = [one for one in self._memories if of_messages and is_message(one.memory)]
            ids = [one.memory.id for one in messages or self._memories]
            self._vectors[key] = self._ctx.engine.vectors(self._ctx.workspace_id, model, ids)
        return self._vectors[key]


def _text(stored: Stored) -> str:
    """Without the headings and names that any other summary would have too."""
    one, content = stored.memory, stored.memory.content[:_LONGEST]
    if is_summary(one):
        content = "\n".join(line.text for line in outline_of(content).lines)
    return content if is_message(one) else f"{one.question or one.title}\n{content}"
