"""A memory's versions with each word's writer: stored as spans, or told from earlier versions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby

from memory_core.authorship import words
from memory_core.authorship.blame import Blame
from memory_core.authorship.quotes import attribute_summary
from memory_core.authorship.words import Text, Word
from memory_core.context import Context
from memory_core.model import CATEGORIES, MESSAGE, Stored, Writer
from memory_core.store.batches import batches
from memory_core.store.database import Connection
from memory_core.store.memory import copies, memories, provenance, versions, word_authors
from memory_core.store.memory.provenance import Generated, Source
from memory_core.store.memory.versions import Edition
from memory_core.store.memory.word_authors import Span
from memory_core.text import titles

Texts = Mapping[str, Text]

FIELDS = ("content", "title", "key", "category", "tags", "source_agent", "question")
# Where a message's words are, and the name that they are signed with.
OF_MESSAGE = ("content", "title", "source_agent")
_OUR_KEY = re.compile(r"(?:task|thread)_")


@dataclass(frozen=True, slots=True)
class Attributed:
    edition: Edition
    texts: Texts
    is_stored: bool = False
    # Those who saved the very same text again, so that it is theirs too.
    also: Sequence[Writer] = ()


@dataclass(frozen=True, slots=True)
class History:
    """The last of `versions` is the memory as it stands."""

    stored: Stored
    versions: Sequence[Attributed]
    sources: Mapping[str, Source]
    generated: Generated | None
    is_copy: bool
    # For a proposal, the versions of what it amends, up to the one that it was made from.
    base: Sequence[Attributed] = ()
    amends_summary: bool = False


def load(ctx: Context, connection: Connection, ids: Sequence[int]) -> Iterator[History]:
    """Of those that exist, in order. A batch is read whole before any of it is given out."""
    for some in batches(ids):
        yield from _Batch(ctx, connection, some).histories()


def of(ctx: Context, connection: Connection, memory_id: int) -> History:
    return next(load(ctx, connection, [memory_id]))


def store(ctx: Context, connection: Connection, memory_id: int, some: Sequence[Attributed]) -> None:
    by_version = {one.edition.version: [*_spans(one)] for one in some}
    word_authors.put(connection, ctx.workspace_id, memory_id, by_version)


def freeze(ctx: Context, connection: Connection, memory_id: int) -> None:
    """Store what has been told so far, before what it was told from changes."""
    found = of(ctx, connection, memory_id).versions
    store(ctx, connection, memory_id, [one for one in found if not one.is_stored])


def inherit(
    ctx: Context,
    connection: Connection,
    memory_id: int,
    source_id: int,
    fields: Sequence[str] = FIELDS,
) -> None:
    """The newest version was taken from another memory, so its words keep their writers."""
    *earlier, last = of(ctx, connection, memory_id).versions
    source, texts = of(ctx, connection, source_id).versions[-1], dict(last.texts)
    for field in fields:
        blame = Blame()
        for version in (*earlier[-1:], source):
            blame.learn(version.texts[field])
        texts[field] = blame.attribute(last.texts[field], restating=False)
    store(ctx, connection, memory_id, [replace(last, texts=texts)])


def cosign(ctx: Context, connection: Connection, stored: Stored) -> None:
    """The viewer has typed what the memory says already."""
    writer = Writer(ctx.actor(connection), stored.channel_id)
    *earlier, last = of(ctx, connection, stored.memory.id).versions
    if writer not in last.also and any(word.writer != writer for word in last.texts["content"]):
        store(
            ctx, connection, stored.memory.id, [*earlier, replace(last, also=[*last.also, writer])]
        )


def quote(
    ctx: Context, connection: Connection, stored: Stored, writer: Writer, *, note_at: int = 0
) -> None:
    """The memory's newest version is a message, and from `note_at` on a note by who saved it."""
    memory, saver = stored.memory, Writer(stored.actor_id, stored.channel_id)
    found = [Span(field, 0, writer if field in OF_MESSAGE else saver) for field in FIELDS]
    found += [Span("content", note_at, saver)] if note_at else []
    word_authors.put(connection, ctx.workspace_id, memory.id, {memory.version: found})


def quote_content(ctx: Context, connection: Connection, memory_id: int, writer: Writer) -> None:
    """As `quote`, where the other fields are not the message's."""
    last = of(ctx, connection, memory_id).versions[-1]
    texts = {**last.texts, "content": [word.by(writer) for word in last.texts["content"]]}
    store(ctx, connection, memory_id, [replace(last, texts=texts)])


def fields_of(edition: Edition) -> dict[str, str]:
    """What we chose ourselves is nobody's words, so it is left empty."""
    return {
        "content": edition.content,
        "title": edition.title,
        "key": "" if _OUR_KEY.match(edition.key or "") else edition.key or "",
        "category": "" if edition.category in (*CATEGORIES, MESSAGE) else edition.category,
        "tags": "\n".join(edition.tags),
        "source_agent": edition.source_agent,
        "question": edition.question or "",
    }


def split(field: str, text: str, writer: Writer | None) -> list[Word]:
    return words.split(text, writer, by_line=field not in ("content", "title", "question"))


def reworded(field: str, text: str, before: Text, writer: Writer | None) -> list[Word]:
    """`text` was made from `before` by us, and not by someone who would take its words over.

    What is new in it is `writer`'s or, with none, goes with the rest of its sentence.
    """
    blame = Blame()
    blame.learn(before)
    found = blame.attribute(split(field, text, writer), restating=False)
    attributed: list[Word] = []
    for sentence in words.sentences(found):
        owner = next((word.writer for word in chain(sentence, before) if word.writer), None)
        attributed += [word if word.writer else word.by(owner) for word in sentence]
    return attributed


def has_derived_title(edition: Edition) -> bool:
    return titles.is_title_from(edition.title, edition.content)


def with_derived_title(edition: Edition, texts: Texts) -> Texts:
    if not has_derived_title(edition):
        return texts
    opening = texts["content"][: len(edition.title)]
    return {**texts, "title": reworded("title", edition.title, opening, None)}


def _spans(version: Attributed) -> Iterator[Span]:
    yield from (Span(word_authors.ALSO, at, writer) for at, writer in enumerate(version.also))
    for field, text in version.texts.items():
        start = 0
        for writer, run in groupby(text, lambda word: word.writer):
            assert writer is not None
            yield Span(field, start, writer)
            start += sum(len(word.text) for word in run)


def spanned(field: str, text: Text, found: Sequence[Span]) -> list[Word]:
    ahead = [span for span in reversed(found) if span.field == field]
    attributed, at, writer = [], 0, text[0].writer if text else None
    for word in text:
        while ahead and ahead[-1].start <= at + len(word.lead):
            writer = ahead.pop().writer
        attributed.append(word.by(writer))
        at += len(word.text)
    return attributed


class _Batch:
    def __init__(self, ctx: Context, connection: Connection, ids: Sequence[int]) -> None:
        self._ctx, self._connection, here = ctx, connection, ctx.workspace_id
        self._ids = ids
        self._stored = memories.unchecked(connection, here, ids)
        self._editions = versions.of(connection, here, ids)
        self._spans = word_authors.of(connection, here, ids)
        self._sources = provenance.sources_among(connection, here, ids)
        self._originals = copies.originals(connection, here, ids)

    def histories(self) -> list[History]:
        return [self._history(self._stored[n]) for n in self._ids if n in self._stored]

    def _history(self, stored: Stored) -> History:
        memory, original = stored.memory, self._originals.get(stored.memory.id)
        parent_id = memory.amends or (original and original.memory_id)
        parent = next(load(self._ctx, self._connection, [parent_id] if parent_id else []), None)
        earlier = parent.versions if parent else ()
        sources: Mapping[str, Source] = self._sources.get(memory.id, {})
        generated = None
        if memory.origin == "summary":
            generated = provenance.generated(self._connection, self._ctx.workspace_id, memory.id)
        if memory.amends and parent:
            then = [one for one in earlier if one.edition.updated_at <= memory.created_at]
            earlier, sources = then or earlier, parent.sources
        base = earlier if memory.amends else ()
        of_summary = bool(base and parent and parent.generated)
        history = History(stored, (), sources, generated, original is not None, base, of_summary)
        versions: list[Attributed] = []
        blames = {field: Blame() for field in FIELDS}
        for version in earlier:
            _learn(blames, version)
        for edition in self._editions[memory.id]:
            version = self._version(replace(history, versions=versions), edition, blames)
            versions.append(replace(version, texts=with_derived_title(edition, version.texts)))
            if edition.version < memory.version:
                _learn(blames, versions[-1])
        return replace(history, versions=versions)

    def _version(self, past: History, edition: Edition, blames: Mapping[str, Blame]) -> Attributed:
        stored, is_first = past.stored, not past.versions
        writer = Writer(edition.editor_id, stored.channel_id)
        if is_first and (original := self._originals.get(stored.memory.id)):
            writer = Writer(None, original.channel_id)
        texts = {name: split(name, text, writer) for name, text in fields_of(edition).items()}
        if found := self._spans.get((stored.memory.id, edition.version)):
            texts = {name: spanned(name, text, found) for name, text in texts.items()}
            also = [span.writer for span in found if span.field == word_authors.ALSO]
            return Attributed(edition, texts, is_stored=True, also=also)
        any_stored = any(one.is_stored for one in (*past.base, *past.versions))
        if not (any_stored or past.generated or past.amends_summary):
            texts |= _from_message(past, edition, texts)
        texts = {name: blames[name].attribute(text) for name, text in texts.items()}
        if past.generated:
            texts |= attribute_summary(
                stored, past.generated, past.sources, texts, is_tracked=any_stored
            )
        return Attributed(edition, texts)


def _learn(blames: Mapping[str, Blame], version: Attributed) -> None:
    for field, blame in blames.items():
        blame.learn(version.texts[field])


def _from_message(past: History, edition: Edition, texts: Texts) -> dict[str, list[Word]]:
    """The fields that are the one message which the memory came from, or an edit of it."""
    if not past.sources:
        return {}
    if len(past.sources) > 1 or past.stored.memory.origin == "summary":
        # An export that lacks spans does not say which words are from which.
        unknown = Writer(None, past.stored.channel_id)
        return {name: [word.by(unknown) for word in texts[name]] for name in OF_MESSAGE}
    ((message_id, source),) = past.sources.items()
    is_first = not (past.versions or past.base)
    if not (is_first or (edition.editor_id == source.actor_id and source.is_edited)):
        return {}
    writer = Writer(source.actor_id, past.stored.channel_id, message_id)
    found = {name: [word.by(writer) for word in texts[name]] for name in OF_MESSAGE}
    if is_first and past.stored.memory.origin == "saved" and source.length != len(edition.content):
        # A note follows the message after an empty line.
        content, cut = edition.content, source.length or 0
        end = cut if content.startswith("\n\n", cut) else content.rfind("\n\n")
        count = len(words.split(content[:end], None)) if end > 0 else len(texts["content"])
        found["content"][count:] = texts["content"][count:]
    return found
