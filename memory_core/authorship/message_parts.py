"""Several messages saved as one memory, in which each one's words stay its author's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from memory_core import validation
from memory_core.authorship import messages
from memory_core.context import Context
from memory_core.memories.save import Saved
from memory_core.model import Draft, Writer
from memory_core.store.memory import provenance, word_authors
from memory_core.store.memory.word_authors import Span

_BETWEEN = "\n\n"


class Part(NamedTuple):
    text: str
    message_id: str
    author_id: int


def save(ctx: Context, draft: Draft, parts: Sequence[Part], note: str) -> Saved:
    """`draft` has all but the content. The viewer's note comes last."""
    texts = [validation.checked(replace(draft, content=part.text)).content for part in parts]
    whole, (first, *rest) = replace(draft, content=_BETWEEN.join(texts)), parts
    with ctx.write() as connection:
        saved = messages.save(
            ctx, whole, note, message_id=first.message_id, author_id=first.author_id
        )
        if not rest or saved.outcome == "matched":
            return saved
        here, memory, channel_id = ctx.workspace_id, saved.memory, saved.stored.channel_id
        authors = {part.message_id: part.author_id for part in rest}
        provenance.add_sources(connection, here, memory.id, channel_id, authors)
        found, start = word_authors.of(connection, here, [memory.id])[memory.id, memory.version], 0
        for before, part in zip(texts, rest, strict=False):
            start += len(before) + len(_BETWEEN)
            found.append(
                Span("content", start, Writer(part.author_id, channel_id, part.message_id))
            )
        word_authors.put(connection, here, memory.id, {memory.version: found})
    return saved
