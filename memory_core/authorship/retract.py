"""The one rule: words that are taken back leave every version and copy, and no others go with them.

An edit, a deletion, a purge and an erasure each only say which words those are.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from memory_core.authorship import history, rewrite, summaries, versions, words
from memory_core.authorship.history import Attributed, History, Texts
from memory_core.context import Context
from memory_core.memories import forget, save, thread_summary
from memory_core.model import Stored, Turn, Writer
from memory_core.store.chat import directory, threads
from memory_core.store.database import Connection
from memory_core.store.graph import fixes
from memory_core.store.memory import provenance
from memory_core.store.privacy import delete


class Withdrawal:
    """Takes back all the words of the writers for which `takes` holds."""

    # Whether what those words had replaced comes back.
    undoes = True

    def __init__(self, takes: Callable[[History, Writer], bool]) -> None:
        self.takes = takes

    def mark(self, past: History, texts: Texts) -> Texts:
        return {name: words.marked(text, partial(self.takes, past)) for name, text in texts.items()}

    def left_of(self, _quote: Turn) -> Turn | None:
        """What stays of a summary's quote of such a message."""
        return None


@dataclass(slots=True)
class Retracted:
    """The memories that lost words, as they were. Each is in `left` unless nothing was."""

    changed: list[History] = field(default_factory=list)
    left: dict[int, Stored] = field(default_factory=dict)

    @property
    def summaries(self) -> list[Stored]:
        """They were made anew from their quotes, and gain by a refresh from their threads."""
        return [one for one in self.left.values() if one.memory.origin == "summary"]

    @property
    def copies(self) -> list[Stored]:
        return [one.stored for one in self.changed if one.is_copy]


def retract(
    ctx: Context, connection: Connection, ids: Collection[int], withdrawal: Withdrawal
) -> Retracted:
    """Take words out of these memories and the proposals to change them, whoever asks."""
    every = {*ids, *delete.amendments(connection, ctx.workspace_id, [*ids])}
    name, done = cache(partial(directory.name_of, connection)), Retracted()
    # The newest first: whose words a proposal or a copy holds is told from what it was made of.
    for past in history.load(ctx, connection, sorted(every, reverse=True)):
        _Memory(ctx, connection, past, withdrawal, name).retract(done)
    gone = [one.stored.memory.id for one in done.changed if one.stored.memory.id not in done.left]
    for orphan in {*delete.amendments(connection, ctx.workspace_id, gone)}.difference(gone):
        save.touch(ctx, connection, orphan, amends=None)
    forget.erase(ctx, connection, gone, spare_messages=True)
    rewrite.announce(ctx, connection, [*done.left])
    return done


@dataclass(frozen=True, slots=True)
class _Memory:
    ctx: Context
    connection: Connection
    past: History
    withdrawal: Withdrawal
    name: versions.Namer

    def retract(self, done: Retracted) -> None:
        past, memory_id = self.past, self.past.stored.memory.id
        left = self._sources_left()
        if not self._is_reached(left):
            # What it was made from may change now.
            if past.base or past.is_copy:
                history.store(self.ctx, self.connection, memory_id, past.versions)
            return
        done.changed.append(past)
        if past.generated and left:
            done.left[memory_id] = self._redo()
            return
        kept = versions.without(
            [*map(self._handed_over, past.versions)],
            self._mark_all if past.generated else self._mark,
            self.name,
            undo=self.withdrawal.undoes,
            base=past.base,
            erased=self._erased_editors(),
        )
        if kept:
            standing = self._standing(kept)
            done.left[memory_id] = rewrite.rewrite(
                self.ctx, self.connection, past, kept, **standing
            )
            if past.generated:
                provenance.drop_generated(self.connection, self.ctx.workspace_id, memory_id)

    def _takes(self, actor_id: int, message_id: str = "") -> bool:
        writer = Writer(actor_id, self.past.stored.channel_id, message_id)
        return self.withdrawal.takes(self.past, writer)

    def _handed_over(self, version: Attributed) -> Attributed:
        """A text that someone else also saved stays, as theirs."""
        takes = partial(self.withdrawal.takes, self.past)
        heirs = [one for one in version.also if not takes(one)]
        content = words.marked(version.texts["content"], takes)
        if not (heirs and words.is_marked(content)):
            return version
        heir, *others = heirs
        texts = {**version.texts, "content": [word.by(word.writer or heir) for word in content]}
        edition = replace(version.edition, editor_id=heir.actor_id or version.edition.editor_id)
        return Attributed(edition, texts, also=others)

    def _erased_editors(self) -> set[int]:
        editors = {version.edition.editor_id for version in self.past.versions[1:]}
        return set(filter(self._takes, editors))

    def _sources_left(self) -> set[str]:
        sources, undoes = self.past.sources.items(), self.withdrawal.undoes
        return {name for name, one in sources if not (undoes and self._takes(one.actor_id, name))}

    def _is_reached(self, left: set[str]) -> bool:
        past = self.past
        for version in past.versions:
            marked = self.withdrawal.mark(past, version.texts)
            if any([*text] != [*version.texts[name]] for name, text in marked.items()):
                return True
        if past.generated:
            # Its title and its fixes may hold what it does not quote.
            learned = fixes.of_memory(self.connection, self.ctx.workspace_id, past.stored.memory.id)
            if learned or left != past.sources.keys() or self._quotes() != past.generated.quotes:
                return True
        has_prose = any(versions.has_prose(version.texts) for version in past.versions)
        return has_prose or bool(self._erased_editors())

    def _mark(self, texts: Texts) -> Texts:
        return versions.with_doubt(self.withdrawal.mark(self.past, texts))

    def _mark_all(self, texts: Texts) -> Texts:
        """With its last message, a summary loses its headings too."""
        marked = self._mark(texts).items()
        return {name: words.marked(text, lambda by: by.actor_id is None) for name, text in marked}

    def _quotes(self) -> dict[str, Turn]:
        assert self.past.generated is not None
        sources = self.past.sources
        return {
            name: left
            for name, turn in self.past.generated.quotes.items()
            if name in sources
            if (
                left := self.withdrawal.left_of(turn)
                if self._takes(sources[name].actor_id, name)
                else turn
            )
        }

    def _redo(self) -> Stored:
        ctx, connection, past = self.ctx, self.connection, self.past
        assert past.generated is not None
        notes = "" if self._takes(past.stored.actor_id) else past.generated.notes
        left = replace(past.generated, quotes=self._quotes(), notes=notes)
        language = ctx.settings(past.stored.channel_id).language
        fresh = summaries.regenerated(past.generated, left, language)
        kept = summaries.redone(past, fresh, self._mark, self.name, undo=self.withdrawal.undoes)
        provenance.set_generated(connection, ctx.workspace_id, past.stored.memory.id, fresh)
        is_corrected = kept[-1].edition.content.split() != fresh.summary.content.split()
        same_claim = fresh.ending.outcome == past.generated.ending.outcome
        stands = fresh.ending.is_vouched or (is_corrected and same_claim)
        inferred = past.stored.memory.inferred or not stands
        stored = rewrite.rewrite(ctx, connection, past, kept, inferred=inferred)
        if inferred and not past.stored.memory.inferred:
            thread_summary.doubt_copies(ctx, connection, stored.memory.id)
        said = [*fresh.quotes.values()]
        thread_summary.learn_fixes(ctx, connection, stored, said, fresh.summary.outcome)
        return stored

    def _standing(self, kept: Sequence[Attributed]) -> dict[str, object]:
        """What is left belongs to who wrote it, and is cited as theirs."""
        past, stored = self.past, self.past.stored
        if past.is_copy or past.base:
            return {}
        writers = [w.writer for one in reversed(kept) for w in one.texts["content"] if w.writer]
        quoted = next((one.message_id for one in writers if one.message_id), None)
        values: dict[str, object] = {}
        if past.sources and not quoted:
            values |= {"origin": "saved", "permalink": None, "inferred": False}
        if self._takes(stored.actor_id) or (values and stored.memory.origin != "saved"):
            typists = (one.actor_id for one in writers if one.actor_id and not one.message_id)
            values["actor_id"] = next(typists, stored.actor_id)
        fell_back = kept[-1].edition.version != stored.memory.version
        is_raw = all(word.writer and word.writer.message_id for word in kept[-1].texts["content"])
        if quoted and fell_back and is_raw and stored.memory.origin != "saved":
            # A message stands again, which no member has vouched for.
            row = threads.seen(self.connection, stored.channel_id, quoted)
            values |= {"confirmed": False, "permalink": row and row.permalink}
        return values
