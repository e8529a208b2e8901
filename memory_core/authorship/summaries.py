"""Makes a summary anew from the quotes that are left: a model's prose can't be picked apart."""

from collections.abc import Sequence
from dataclasses import replace

from memory_core.authorship import history, quotes, versions, words
from memory_core.authorship.history import Attributed, History, Texts
from memory_core.authorship.versions import Mark, Namer
from memory_core.model import Language, Summary, Writer
from memory_core.store.memory.provenance import Generated
from memory_core.summaries import corrected_title, corrections
from memory_core.summaries.extractive import WRITER, extract

_NOTHING_QUOTED = Summary(title="…", content="…", category="context", tags=(), writer=WRITER)


def regenerated(old: Generated, left: Generated, language: Language) -> Generated:
    """`left` is `old` with fewer quotes, and perhaps no notes.

    Quotes lack what overturned them, so it claims what it did before, or else nothing.
    """
    summary, ending, names = _NOTHING_QUOTED, old.ending, [*left.quotes]
    if not all(name in names and left.quotes[name] == old.quotes[name] for name in ending.outcome):
        ending = replace(ending, outcome=(), basis="inferred")
    ending = replace(ending, candidates=tuple(n for n in ending.candidates if n in left.quotes))
    if left.quotes:
        turns, outcome = [*left.quotes.values()], [*map(names.index, ending.outcome)]
        summary = extract(turns, outcome=outcome, notes=left.notes, language=language).summary
    if left.notes:
        above = old.summary.content.removesuffix(left.notes).rstrip().rpartition("\n")[2]
        heading = f"{above}\n" if corrections.is_heading(above) else ""
        summary = replace(summary, content=f"{summary.content}\n\n{heading}{left.notes}")
    return replace(left, summary=summary, ending=ending)


def redone(
    past: History, fresh: Generated, mark: Mark, name: Namer, *, undo: bool
) -> list[Attributed]:
    """People's corrections are carried over. An earlier version stays only for its own."""
    assert past.generated is not None
    old, new, last = past.generated.summary, fresh.summary, past.versions[-1]
    generated = {words.keys(line) for line in words.lines(words.split(old.content, None))}
    values = {"title": old.title, "category": old.category, "tags": "\n".join(old.tags)}

    def mark_corrections(texts: Texts) -> Texts:
        marked = dict(mark(texts))
        marked |= {one: texts[one] for one in values if words.join(texts[one]) == values[one]}
        lines = zip(words.lines(texts["content"]), words.lines(marked["content"]), strict=True)
        marked["content"] = [w for a, b in lines for w in (a if words.keys(a) in generated else b)]
        return marked

    corrected = versions.without(past.versions, mark_corrections, name, undo=undo)
    now = corrected[-1] if corrected else last
    was = now.edition
    content = corrections.carry_over(old.content, was.content, new.content) if corrected else ""
    is_ours = corrected_title.is_generated(was.title, old.title) or history.has_derived_title(was)
    title = corrected_title.title_after(new.title, new.content, content or new.content)
    signature = was.source_agent
    if not corrected or past.generated.is_credit(last.edition.source_agent):
        signature = fresh.credit or name(past.stored.actor_id)
    edition = replace(
        last.edition,
        content=content or new.content,
        title=title if is_ours or not corrected else was.title,
        key=was.key,
        category=new.category if not corrected or was.category == old.category else was.category,
        tags=[*new.tags] if not corrected or (*was.tags,) == old.tags else was.tags,
        source_agent=signature,
        question=was.question if corrected else None,
    )
    ours = Writer(None, past.stored.channel_id)
    texts = {
        field: history.reworded(field, text, now.texts[field], ours)
        for field, text in history.fields_of(edition).items()
    }
    texts |= quotes.attribute_summary(past.stored, fresh, past.sources, texts, is_tracked=True)
    earlier = versions.without(past.versions[:-1], mark, name, undo=False)
    return [*_with_own_words(earlier, texts), Attributed(edition, texts)]


def _with_own_words(earlier: Sequence[Attributed], now: Texts) -> list[Attributed]:
    def typed(texts: Texts) -> set[tuple[str, Writer]]:
        every = (word for field in ("content", "title", "tags") for word in texts[field])
        return {
            (w.key, by) for w in every if (by := w.writer) and by.actor_id and not by.message_id
        }

    kept, shown = [], typed(now)
    for version in reversed(earlier):
        if own := typed(version.texts) - shown:
            kept.append(version)
            shown |= own
    return kept[::-1]
