"""Tells which message each line of a generated summary quotes."""

from collections.abc import Iterator, Mapping

from memory_core.authorship import words
from memory_core.authorship.words import Text, Word
from memory_core.model import Stored, Writer
from memory_core.store.memory.provenance import Generated, Source
from memory_core.summaries.corrected_title import is_generated
from memory_core.summaries.corrections import is_heading
from memory_core.summaries.extractive import WRITER


def attribute_summary(
    stored: Stored,
    made: Generated,
    sources: Mapping[str, Source],
    texts: Mapping[str, Text],
    *,
    is_tracked: bool,
) -> dict[str, list[Word]]:
    """Take what is generated in a version from its editor, who only asked for it.

    Unless an earlier version `is_tracked`, only the corrections that still stand are known as such.
    """
    ours = Writer(None, stored.channel_id)
    generated = dict(_lines(stored, made, sources))
    now = {words.keys(line) for line in words.lines(words.split(stored.memory.content, ours))}
    content = []
    for line in words.lines(texts["content"]):
        said = words.keys(line)
        writer = generated.get(said, None if is_tracked or said in now else ours)
        content += [word.by(writer) for word in line] if writer else line
    memory, summary = stored.memory, made.summary
    found = {"content": content}
    for field, value, standing in (
        ("title", summary.title, memory.title),
        ("category", summary.category, memory.category),
        ("tags", "\n".join(summary.tags), "\n".join(memory.tags)),
    ):
        said_so = words.join(texts[field])
        is_same = is_generated(said_so, value) if field == "title" else said_so == value
        if is_same or not (is_tracked or said_so == standing):
            found[field] = [word.by(ours) for word in texts[field]]
    if made.is_credit(words.join(texts["source_agent"])):
        found["source_agent"] = [word.by(ours) for word in texts["source_agent"]]
    return found


def is_ours(line: Text) -> bool:
    """Whether it is a heading that was generated."""
    nobodys = all(word.writer and word.writer.actor_id is None for word in line)
    return nobodys and is_heading(words.join(line).strip())


def _lines(
    stored: Stored, made: Generated, sources: Mapping[str, Source]
) -> Iterator[tuple[tuple[str, ...], Writer]]:
    ours = writer = Writer(None, stored.channel_id)
    quoted = {
        Writer(sources[message].actor_id, stored.channel_id, message): set(
            words.keys(words.split(f"{turn.author}: {turn.text}", ours))
        )
        for message, turn in made.quotes.items()
        if message in sources and made.summary.writer == WRITER
    }
    for line in words.lines(words.split(made.summary.content, ours)):
        said = {word.key for word in line} - {""}
        if is_ours(line):
            yield words.keys(line), ours
            continue
        if said and quoted:
            writer = max(quoted, key=lambda one: len(said & quoted[one]))
        yield words.keys(line), writer
    asker = Writer(stored.actor_id, stored.channel_id)
    yield from ((words.keys(line), asker) for line in words.lines(words.split(made.notes, asker)))
