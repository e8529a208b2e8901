"""Several messages saved as one memory, in which each one's words stay its author's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from memory_core import validation
from memory_core.authorship import history, messages, rewrite
from memory_core.context import Context
from memory_core.hebbian.learn import fixes
from memory_core.memories.save import Saved, save_all
from memory_core.model import Draft, Origin, Stored, Writer
from memory_core.store.database import Connection
from memory_core.store.memory import provenance, word_authors
from memory_core.store.memory.word_authors import Span
from memory_core.text import titles

_BETWEEN = "\n\n"


class Part(NamedTuple):
    text: str
    message_id: str
    author_id: int


def save(
    ctx: Context,
    draft: Draft,
    parts: Sequence[Part],
    note: str,
    *,
    asked: Sequence[Part] = (),
    origin: Origin = "saved",
) -> Saved:
    """`draft` has all but the content, and the question if that was `asked` in messages.

    The viewer's note comes last.
    """
    said, asked = _masked(draft, parts), _masked(draft, asked)
    whole = replace(draft, content=_joined(said), question=_joined(asked) or draft.question)
    first, *rest = said
    with ctx.write() as connection:
        saved = messages.save(
            ctx, whole, note, message_id=first.message_id, author_id=first.author_id, origin=origin
        )
        if not (rest or asked) or saved.outcome == "matched":
            return saved
        here, memory, channel_id = ctx.workspace_id, saved.memory, saved.stored.channel_id
        authors = {part.message_id: part.author_id for part in (*rest, *asked)}
        authors.pop(first.message_id, None)
        provenance.add_sources(connection, here, memory.id, channel_id, authors)
        found = word_authors.of(connection, here, [memory.id])[memory.id, memory.version]
        new = [*_spans("content", said, channel_id), *_spans("question", asked, channel_id)]
        by_place = {(span.field, span.start): span for span in (*found, *new)}
        word_authors.put(connection, here, memory.id, {memory.version: [*by_place.values()]})
    return saved


def save_answer(ctx: Context, draft: Draft, asked: Part) -> Saved:
    """The viewer's own answer to a question that stays its asker's."""
    with ctx.write() as connection:
        (saved,) = save_all(ctx, [validation.checked(replace(draft, question=asked.text))])
        if saved.outcome == "created":
            here, memory, channel_id = ctx.workspace_id, saved.memory, saved.stored.channel_id
            source = {asked.message_id: asked.author_id}
            provenance.add_sources(connection, here, memory.id, channel_id, source)
            answerer = Writer(saved.stored.actor_id, channel_id)
            spans = [Span(field, 0, answerer) for field in history.FIELDS if field != "question"]
            spans += _spans("question", [asked], channel_id)
            word_authors.put(connection, here, memory.id, {memory.version: spans})
            fixes.learn_answer(ctx, connection, saved.stored)
    return saved


def extend(
    ctx: Context,
    connection: Connection,
    stored: Stored,
    parts: Sequence[Part],
    *,
    asked: Sequence[Part],
) -> Stored:
    """Give a memory of one message its question, in place. With `parts`, those become its text."""
    past, blank = history.of(ctx, connection, stored.memory.id), Draft("")
    *earlier, last = past.versions
    edition, texts = last.edition, dict(last.texts)
    for field, some in (("content", _masked(blank, parts)), ("question", _masked(blank, asked))):
        if some:
            whole = history.split(field, _joined(some), Writer(None, stored.channel_id))
            texts[field] = history.spanned(field, whole, [*_spans(field, some, stored.channel_id)])
            changed: dict[str, Any] = {field: _joined(some)}
            edition = replace(edition, **changed)
    if history.has_derived_title(last.edition):
        edition = replace(edition, title=titles.title_from(edition.content))
    now = replace(last, edition=edition, texts=history.with_derived_title(edition, texts))
    authors = {part.message_id: part.author_id for part in (*parts, *asked)}
    provenance.add_sources(
        connection, ctx.workspace_id, stored.memory.id, stored.channel_id, authors
    )
    extended = rewrite.rewrite(ctx, connection, past, [*earlier, now])
    rewrite.announce(ctx, connection, [stored.memory.id])
    return extended


def _masked(draft: Draft, parts: Sequence[Part]) -> list[Part]:
    texts = (validation.checked(replace(draft, content=part.text)).content for part in parts)
    return [part._replace(text=text.strip()) for part, text in zip(parts, texts, strict=True)]


def _joined(parts: Sequence[Part]) -> str:
    return _BETWEEN.join(part.text for part in parts)


def _spans(field: str, parts: Sequence[Part], channel_id: int) -> Iterator[Span]:
    start = 0
    for part in parts:
        yield Span(field, start, Writer(part.author_id, channel_id, part.message_id))
        start += len(part.text) + len(_BETWEEN)
