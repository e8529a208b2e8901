"""Works out what a memory's versions are without some words. It reads and writes nothing."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from memory_core.authorship import history, quotes, words
from memory_core.authorship.history import Attributed, Texts
from memory_core.authorship.words import Text, Word
from memory_core.store.memory.versions import Edition
from memory_core.text import titles

# Returns a version's texts with the words that are to go marked.
Mark = Callable[[Texts], Texts]
# Returns the name of an actor.
Namer = Callable[[int], str]


def without(
    versions: Sequence[Attributed],
    mark: Mark,
    name: Namer,
    *,
    undo: bool,
    base: Sequence[Attributed] = (),
    erased: Collection[int] = (),
) -> list[Attributed]:
    """A version that then says nothing, or nothing new, is left out.

    With `undo`, what the marked words had replaced comes back. `base` came before `versions`.
    What the editors who are `erased` only took out or moved comes back too.
    """
    kept: list[Attributed] = []
    before: Texts = {}
    own_from = 0
    for number, version in enumerate([*base, *versions]):
        if number == len(base):
            own_from = len(kept)
        undone = kept[-1].texts if kept and undo else {}
        texts = {
            field: words.without_marked(
                text, before=before.get(field, ()), undone=undone.get(field, ())
            )
            for field, text in mark(version.texts).items()
        }
        before = version.texts
        if kept and version.edition.editor_id in erased and _said(texts) <= _said(kept[-1].texts):
            continue
        if all(list(version.texts[field]) == text for field, text in texts.items()):
            kept.append(version)
            continue
        left = _rebuilt(version.edition, texts, kept[-1].edition if kept else None, name)
        if left and (not kept or _differs(left, kept[-1])):
            kept.append(replace(left, also=version.also))
    return kept[own_from:]


def with_doubt(texts: Texts) -> Texts:
    """Also mark what may rest on anyone's words, and the headings with nothing left beneath."""

    def doubted(text: Text) -> list[Word]:
        return words.marked(text, lambda writer: writer.actor_id is None)

    lines, is_empty = [], True
    for line in reversed(words.lines(texts["content"])):
        is_heading = quotes.is_ours(line)
        lines.append(line if is_heading and not is_empty else doubted(line))
        is_empty = is_heading or (is_empty and not any(word.writer for word in lines[-1]))
    content = [word for line in reversed(lines) for word in line]
    return {field: doubted(text) for field, text in texts.items()} | {"content": content}


def has_prose(texts: Texts) -> bool:
    """Whether a model wrote some of it, which can't be traced to any one message."""
    lines = (line for line in words.lines(texts["content"]) if not quotes.is_ours(line))
    return any(w.key and w.writer and w.writer.actor_id is None for line in lines for w in line)


def _said(texts: Texts) -> set[str]:
    return {word.key for word in texts["content"]}


def _rebuilt(
    old: Edition, texts: dict[str, list[Word]], before: Edition | None, name: Namer
) -> Attributed | None:
    title = words.join(texts["title"])
    inherited = before and title == before.title and history.has_derived_title(before)
    derived = not title or inherited or history.has_derived_title(old)
    if not texts["content"]:
        if derived:
            return None
        texts["content"] = texts["title"]
    if not texts["source_agent"]:
        writers = (word.writer for word in texts["content"])
        writer = next((one for one in writers if one and one.actor_id), texts["content"][0].writer)
        assert writer is not None
        signature = name(writer.actor_id or old.editor_id)
        texts["source_agent"] = history.split("source_agent", signature, writer)
    said, was = {field: words.join(one) for field, one in texts.items()}, history.fields_of(old)
    edition = replace(
        old,
        content=said["content"],
        title=titles.title_from(said["content"]) if derived else title,
        key=old.key if said["key"] == was["key"] else said["key"] or None,
        category=old.category if not was["category"] else said["category"] or "fact",
        tags=said["tags"].splitlines(),
        source_agent=said["source_agent"],
        question=said["question"] or None,
    )
    return Attributed(edition, history.with_derived_title(edition, texts))


def _differs(version: Attributed, before: Attributed) -> bool:
    when = {name: getattr(before.edition, name) for name in ("version", "editor_id", "updated_at")}
    same_writers = [*version.texts["content"]] == [*before.texts["content"]]
    return replace(version.edition, **when) != before.edition or not same_writers
