"""Passes every version of some memories through a change of wording, such as a name taken out."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memory_core import validation
from memory_core.authorship import history, rewrite
from memory_core.authorship.history import Attributed
from memory_core.context import Context
from memory_core.model import Turn
from memory_core.store.chat import transcripts
from memory_core.store.database import Connection
from memory_core.store.memory import provenance
from memory_core.store.memory.provenance import Generated
from memory_core.store.privacy import find
from memory_core.store.privacy.find import Line
from memory_core.text import titles

Reword = Callable[[str], str]


def reword(ctx: Context, connection: Connection, ids: Sequence[int], change: Reword) -> list[int]:
    """Return those that it changed."""
    changed = []
    for past in history.load(ctx, connection, sorted(ids, reverse=True)):
        memory_id = past.stored.memory.id
        new = [_reworded(version, change) for version in past.versions]
        if new != past.versions:
            rewrite.rewrite(ctx, connection, past, new)
            changed.append(memory_id)
        if past.generated:
            after = _regenerated(past.generated, change)
            provenance.set_generated(connection, ctx.workspace_id, memory_id, after)
    rewrite.announce(ctx, connection, changed)
    return changed


def reword_line(connection: Connection, line: Line, change: Reword) -> None:
    texts = {name: text for name in find.TEXTS if (text := line.message.get(name))}
    if (new := {name: change(text) for name, text in texts.items()}) != texts:
        transcripts.amend(connection, line.channel_id, line.message_id, line.message | new)


def _reworded(version: Attributed, change: Reword) -> Attributed:
    old = version.edition
    content = change(old.content) or "…"
    title = (
        titles.title_from(content) if history.has_derived_title(old) else _title(old.title, change)
    )
    question = change(old.question or "")[: validation.MAX_QUESTION] or None
    new = replace(
        old, title=title, content=content, tags=_tags(old.tags, change), question=question
    )
    if new == old:
        return version
    texts = {
        field: history.reworded(field, text, version.texts[field], None)
        for field, text in history.fields_of(new).items()
    }
    return Attributed(new, texts)


def _regenerated(made: Generated, change: Reword) -> Generated:
    old = made.summary
    derived = titles.is_title_from(old.title, old.content)
    content = change(old.content) or "…"
    title = titles.title_from(content) if derived else _title(old.title, change)
    summary = replace(old, title=title, content=content, tags=tuple(_tags(old.tags, change)))
    quotes = {name: Turn(turn.author, change(turn.text)) for name, turn in made.quotes.items()}
    return replace(made, summary=summary, notes=change(made.notes), quotes=quotes)


def _title(title: str, change: Reword) -> str:
    return change(title)[: validation.MAX_TITLE] or "…"


def _tags(tags: Sequence[str], change: Reword) -> list[str]:
    """A summary's tags are the names in it, in lower case."""
    return [tag for tag in tags if change(tag) == tag and change(tag.title()) == tag.title()]
