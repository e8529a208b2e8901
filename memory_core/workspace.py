"""One workspace as one viewer sees it. Each method checks its input and calls the core.

What a search does not need is imported by the method that does, so that commands start sooner.
"""

import builtins
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING

from memory_core import validation
from memory_core.admin import settings
from memory_core.context import Context
from memory_core.errors import InvalidInputError, SummaryError
from memory_core.hebbian.learn import search_feedback
from memory_core.memories import read, vectors
from memory_core.model import (
    Draft,
    Duplicate,
    Exchange,
    Expert,
    Filters,
    Hit,
    Memory,
    Stats,
    Summary,
    Turn,
    Version,
)
from memory_core.recaps.results import KINDS, OpenItem, Recap
from memory_core.redaction import redact
from memory_core.settings import Value
from memory_core.store.chat import directory
from memory_core.validation import Change

if TYPE_CHECKING:
    from memory_core.brain import Brain
    from memory_core.recaps.scan import Query


class Workspace:
    def __init__(self, context: Context) -> None:
        self._ctx = context

    @cached_property
    def brain(self) -> "Brain":
        from memory_core.brain import Brain

        return Brain(self._ctx)

    def save(
        self,
        content: str,
        *,
        title: str | None = None,
        key: str | None = None,
        category: str | None = None,
        tags: Sequence[str] | None = None,
        source_agent: str | None = None,
        relevance_score: float | None = None,
        channel: str | None = None,
        thread: str | None = None,
        permalink: str | None = None,
        created_at: datetime | None = None,
        replaces: int | None = None,
        question: str | None = None,
    ) -> Memory:
        """Store a memory. A known key updates its memory; identical text returns the one there.

        With a `question`, `content` is its answer, for which a member vouches by saving it.
        """
        from memory_core.memories import write

        draft = Draft(
            content,
            title=title,
            key=key,
            category=category,
            tags=tags,
            source_agent=source_agent,
            relevance_score=relevance_score,
            channel=channel,
            thread=thread,
            permalink=permalink,
            created_at=created_at,
            question=question,
        )
        return write.save(self._ctx, draft, replaces).memory

    def save_many(self, batch: Iterable[Draft]) -> builtins.list[Memory]:
        """Save drafts in order. If one of them is not valid, none is saved."""
        from memory_core.memories import write

        return write.save_many(self._ctx, batch)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        threshold: float | None = None,
        category: str | None = None,
        source_agent: str | None = None,
        tags: Sequence[str] = (),
        channel: str | None = None,
        since: datetime | None = None,
        before: datetime | None = None,
        session: str | None = None,
    ) -> builtins.list[Hit]:
        """Return the best matches whose score reaches `threshold`, by default the setting's."""
        found = read.search(
            self._ctx,
            query,
            self._filters(category, source_agent, tags, channel, since, before),
            limit=validation.whole("limit", limit, least=1),
            threshold=None
            if threshold is None
            else validation.number("threshold", threshold, 0, 1),
        )
        hits = read.hits(self._ctx, found.matches)
        if session:
            from memory_core.hebbian import inputs

            search_feedback.shown(
                self._ctx, inputs.session_name(session), query, [h.memory.id for h in hits]
            )
        return hits

    def answered(self, question: str) -> Hit | None:
        """Return the one vouched memory that surely answers this, if any. It teaches nothing."""
        from memory_core.answering import repeats

        return repeats.answered(self._ctx, question)

    def who_knows(self, subject: str) -> builtins.list[Expert]:
        """Return up to three people who have written on a subject, each with the evidence."""
        from memory_core.answering import experts

        return experts.who_knows(self._ctx, subject)

    def get(self, memory_id: int, *, session: str | None = None) -> Memory:
        """Open a memory, which counts as an access. In a session, that teaches the search."""
        from memory_core.hebbian import inputs

        name = inputs.session_name(session) if session else ""
        return self._ctx.db.retry_conflicts(
            read.open_memory, self._ctx, _id(memory_id), name
        ).memory

    def list(
        self,
        *,
        limit: int = 50,
        offset: int = 0,
        category: str | None = None,
        source_agent: str | None = None,
        tags: Sequence[str] = (),
        channel: str | None = None,
        since: datetime | None = None,
    ) -> builtins.list[Memory]:
        """Return memories, the last saved first."""
        found = read.latest(
            self._ctx,
            self._filters(category, source_agent, tags, channel, since),
            limit=validation.whole("limit", limit, least=1),
            offset=validation.whole("offset", offset, least=0),
        )
        return [stored.memory for stored in found]

    def recap(
        self,
        period: str | None = None,
        *,
        channel: str | None = None,
        about: str | None = None,
        kind: str | None = None,
        limit: int = 50,
        page: int = 1,
    ) -> Recap:
        """Return what was decided, fixed, answered, noted and left open; by default, in 7 days."""
        from memory_core.recaps import period as periods
        from memory_core.recaps.recap import recap

        if kind not in (None, *KINDS):
            raise InvalidInputError("kind", "range", f"A kind is one of {', '.join(KINDS)}.")
        query = self._query(period, periods.RECAP_DAYS, channel, about)
        return recap(
            self._ctx,
            replace(query, kinds=tuple(one for one in KINDS if kind in (None, one))),
            limit=validation.whole("limit", limit, least=1),
            page=validation.whole("page", page, least=1),
            with_open=kind is None,
        )

    def open_items(
        self,
        period: str | None = None,
        *,
        channel: str | None = None,
        about: str | None = None,
        done: bool = False,
        limit: int = 50,
        offset: int = 0,
    ) -> builtins.list[OpenItem]:
        """Return next steps and unsettled threads, by default of 90 days, the latest first."""
        from memory_core.recaps import open_items
        from memory_core.recaps import period as periods

        return open_items.page(
            self._ctx,
            self._query(period, periods.OPEN_DAYS, channel, about),
            limit=validation.whole("limit", limit, least=1),
            offset=validation.whole("offset", offset, least=0),
            done=bool(done),
        ).items

    def tick(self, memory_id: int, item: int = 0, *, done: bool = True) -> OpenItem:
        """Tick an open item off, or reopen it. A second time changes nothing."""
        from memory_core.recaps import open_items

        number = validation.whole("item", item)
        return open_items.tick(self._ctx, _id(memory_id), number, done=bool(done))[0]

    def update(
        self,
        memory_id: int,
        content: str | None = None,
        *,
        title: str | None = None,
        key: str | None = None,
        category: str | None = None,
        tags: Sequence[str] | None = None,
        source_agent: str | None = None,
        relevance_score: float | None = None,
        question: str | None = None,
        if_version: int | None = None,
    ) -> Memory:
        """Correct a memory, keeping its earlier version. Returns the proposal, if it became one."""
        from memory_core.memories import write

        change = Change(
            content=content,
            title=title,
            key=key,
            category=category,
            tags=tags,
            source_agent=source_agent,
            relevance_score=relevance_score,
            question=question,
        )
        return write.update(self._ctx, memory_id, change, if_version).memory

    def history(self, memory_id: int) -> builtins.list[Version]:
        """Return the versions of the memories that it replaced, then its own; oldest first."""
        from memory_core.memories import history

        return history.history(self._ctx, _id(memory_id))

    def revert(self, memory_id: int, version: int) -> Memory:
        from memory_core.memories import write

        return write.revert(self._ctx, memory_id, version).memory

    def forget(self, memory_id: int, *, purge: bool = False) -> None:
        """Hide a memory, which `restore` undoes for 30 days; with `purge`, erase it for good."""
        from memory_core.authorship.messages import purge as purge_memory
        from memory_core.memories import forget

        verb = purge_memory if purge else forget.forget
        self._ctx.db.retry_conflicts(verb, self._ctx, _id(memory_id))

    def restore(self, memory_id: int) -> Memory:
        """Undo a `forget`; of a memory that is not forgotten, a `replace`, `merge` or `outdate`."""
        from memory_core.memories import actions

        return actions.restore(self._ctx, _id(memory_id)).memory

    def changed_by(self, memory_id: int) -> builtins.list[Memory]:
        """Return up to three older memories that this one may replace. It changes nothing."""
        from memory_core.memories import supersede

        stored = read.peek(self._ctx, _id(memory_id))
        return [old.memory for old in supersede.changed_by(self._ctx, stored)]

    def replace(self, memory_id: int, by: int) -> Memory:
        """Take a memory out of search and into its successor's history. Returns the successor."""
        from memory_core.memories import supersede

        return self._ctx.db.retry_conflicts(
            supersede.replace, self._ctx, _id(memory_id), _id(by)
        ).memory

    def outdate(self, memory_id: int) -> Memory:
        """Take a memory out of search, naming no successor. It still opens by id."""
        from memory_core.memories import supersede

        return self._ctx.db.retry_conflicts(supersede.outdate, self._ctx, _id(memory_id)).memory

    def duplicates(
        self, *, limit: int = 100, channel: str | None = None
    ) -> builtins.list[Duplicate]:
        """Propose merges of memories that say the same. It changes nothing."""
        from memory_core.memories import duplicates

        channel_ids = self._filters(None, None, (), channel, None).channel_ids
        return duplicates.propose(
            self._ctx, channel_ids, limit=validation.whole("limit", limit, least=1)
        )

    def merge(self, memory_id: int, into: int) -> Memory:
        """Replace a memory by its duplicate, which gets its tags and accesses. Returns that one."""
        from memory_core.memories import duplicates

        return self._ctx.db.retry_conflicts(
            duplicates.merge, self._ctx, _id(memory_id), _id(into)
        ).memory

    def confirm(self, memory_id: int) -> Memory:
        """Approve a proposal or a raw capture, and return the memory that now stands."""
        from memory_core.memories import review

        return self._ctx.db.retry_conflicts(review.confirm, self._ctx, _id(memory_id)).memory

    def summarize(
        self,
        messages: Iterable[tuple[str, str]],
        *,
        title: str | None = None,
        max_words: int | None = None,
    ) -> Summary:
        """Sum up (author, text) pairs, by a configured model if one answers. Stores nothing."""
        from memory_core.admin import quota
        from memory_core.summaries.extractive import extract

        turns = [_turn(message) for message in messages]
        title = redact(validation.line("title", title, validation.MAX_TITLE)) if title else None
        budget = None if max_words is None else validation.whole("max_words", max_words, least=1)
        language = self._ctx.settings().language
        reading = self._ctx.read_conversation(turns)
        ours = extract(turns, reading, title=title, max_words=budget, language=language).summary
        with suppress(SummaryError):
            meter = partial(quota.spend, self._ctx)
            theirs = self._ctx.language_models.write(
                turns, title=title, max_words=budget, language=language, meter=meter
            ).summary
            return replace(theirs, candidates=ours.candidates)
        return ours

    def exchanges(self, messages: Iterable[Sequence[object]]) -> builtins.list[Exchange]:
        """Find questions and answers in (author, text, time), oldest first. Stores nothing."""
        from memory_core.conversation import exchanges

        timed = [_timed_turn(message) for message in messages]
        turns, times = [turn for turn, _ in timed], [time for _, time in timed]
        return exchanges.find(turns, times, self._ctx.encode_locally)

    def embed(self) -> int:
        """Make the vectors that are missing, and return how many memories got theirs."""
        from memory_core.hebbian.graph import file_vectors

        waiting = vectors.backlog(self._ctx)
        vectors.catch_up(self._ctx, insist=True)
        file_vectors.embed(self._ctx, insist=True)
        return max(waiting - vectors.backlog(self._ctx), 0)

    def stats(self) -> Stats:
        from memory_core.memories import totals

        return totals.stats(self._ctx)

    def settings(self, *, channel: str | None = None) -> dict[str, Value]:
        return settings.values(self._ctx, channel)

    def configure(self, name: str, value: object, *, channel: str | None = None) -> Value:
        """Set a setting, for the workspace or one channel, and return the value as understood."""
        return self._ctx.db.retry_conflicts(settings.change, self._ctx, str(name), value, channel)

    def reset(self, name: str, *, channel: str | None = None) -> Value:
        return self._ctx.db.retry_conflicts(settings.reset, self._ctx, str(name), channel)

    def _query(
        self, period: str | None, days: int, channel: str | None, about: str | None
    ) -> "Query":
        from memory_core.recaps import period as periods
        from memory_core.recaps.scan import Query

        filters, zone = self._filters(None, None, (), channel, None), self._ctx.zone()
        if period is not None:
            filters = periods.named(validation.line("period", period, 200), filters, zone)
        subject = "" if about is None else validation.line("about", about, validation.MAX_QUERY)
        return Query(filters=periods.last_days(filters, days, zone), subject=subject)

    def _filters(
        self,
        category: str | None,
        source_agent: str | None,
        tags: Sequence[str],
        channel: str | None,
        since: datetime | None,
        before: datetime | None = None,
    ) -> Filters:
        wanted = validation.checked_change(
            Change(category=category, source_agent=source_agent, tags=tags)
        )
        channel_ids = None
        if channel is not None:
            with self._ctx.read() as connection:
                ref = validation.channel(channel)
                known = directory.find_channel(connection, self._ctx.workspace_id, ref)
            channel_ids = frozenset([known.id] if known else [])
        return Filters(
            category=wanted.category,
            agent=wanted.source_agent,
            tags=tuple(wanted.tags or ()),
            channel_ids=channel_ids,
            since=None if since is None else validation.moment("since", since),
            before=None if before is None else validation.moment("before", before),
        )


def _id(memory_id: object) -> int:
    return validation.whole("id", memory_id)


def _turn(message: object) -> Turn:
    match message:
        case (str(author), str(text)):
            name = redact(validation.line("author", author, 200)) if author.strip() else ""
            return Turn(name, redact(validation.content(text, "message")) if text.strip() else "")
    raise InvalidInputError("messages", "malformed", "Give each message as (author, text).")


def _timed_turn(message: object) -> tuple[Turn, float | None]:
    match message:
        case (str(author), str(text), time):
            return _turn((author, text)), _seconds(time)
        case (str(author), str(text), time, [*emoji]) if all(isinstance(e, str) for e in emoji):
            return replace(_turn((author, text)), reactions=tuple(map(str, emoji))), _seconds(time)
    advice = "Give each message as (author, text, time), or with a list of its reactions last."
    raise InvalidInputError("messages", "malformed", advice)


def _seconds(time: object) -> float | None:
    if isinstance(time, datetime):
        return validation.moment("time", time).timestamp()
    return None if time is None else validation.number("time", time, -(10**12), 10**12)
