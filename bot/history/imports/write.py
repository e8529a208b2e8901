"""Writes a judged batch: a row for each message, and a memory or, if it is short, its text."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from bot.capture import capture, edits, noise, retractions
from bot.capture.edits import text_of
from bot.events import Author, Message
from bot.history.imports.exported import Room
from bot.history.imports.filters import Judged
from bot.queue import codec
from bot.threads.talk import has_substance
from memory_core import validation
from memory_core.access import Channel
from memory_core.authorship.retract import Retracted
from memory_core.context import Context
from memory_core.memories import insert, save, series
from memory_core.model import MESSAGE, Draft, Viewer
from memory_core.store.chat import directory, threads, transcripts
from memory_core.store.chat.threads import Conversation, Seen
from memory_core.store.database import Connection
from memory_core.text.excerpts import shorten

_ADDRESS = re.compile(r"https?://\S+")
# With fewer characters than this around its link, a message is known by the page's title.
_MERE_LINK = 20
_PAGE_TITLE = 120


class Keeper:
    def __init__(self, ctx: Context, connection: Connection, room: Room, channel: Channel) -> None:
        self._ctx, self._connection, self._room, self._channel = ctx, connection, room, channel
        self._actors: dict[str, int] = {}

    def keep(self, batch: Sequence[Judged], placed: Mapping[str, Conversation]) -> None:
        thread_ids = self._threads(batch, placed)
        self._move_openings(thread_ids)
        rows = {
            one.message.id: self._row(one, thread_ids[placed[one.message.id]])
            for one in batch
            if one.row is None or one.fate == "added"
        }
        threads.note_all(self._connection, [rows[one.message.id] for one in batch if not one.row])
        self._add([one for one in batch if one.fate == "added"], rows, placed)
        for one in batch:
            if one.fate == "updated" and one.kept:
                self._follow_edit(one)
            elif one.fate == "updated" and not self._continues(one, rows[one.message.id]):
                self._add([one], rows, placed)
            if one.row and one.fate in ("added", "updated"):
                self._amend(one)
        self._keep_context([one for one in batch if one.is_context])

    def _keep_context(self, short: Sequence[Judged]) -> None:
        connection, channel_id = self._connection, self._channel.id
        for one in short:
            message = one.message
            if one.row and message.edited_at and message.edited_at != one.row.edited_at:
                self._edit(one)
                size = len(message.text)
                threads.amend(
                    connection, channel_id, message.id, edited_at=message.edited_at, length=size
                )
        worded = [_entry(one.message) for one in short if has_substance(one.message)]
        transcripts.keep_imported(connection, channel_id, worded)

    def _threads(
        self, batch: Sequence[Judged], placed: Mapping[str, Conversation]
    ) -> dict[Conversation, int]:
        moments: dict[Conversation, list[datetime]] = defaultdict(list)
        for one in batch:
            moments[placed[one.message.id]].append(one.message.sent_at)
        ctx, channel_id = self._ctx, self._channel.id
        found: dict[Conversation, int] = {}
        for kind in {one.kind for one in moments}:
            some = {(channel_id, one.name): at for one, at in moments.items() if one.kind == kind}
            ids = threads.ensure_all(self._connection, ctx.workspace_id, some, kind)
            found |= {Conversation(name, kind): number for (_, name), number in ids.items()}
        return found

    def _move_openings(self, thread_ids: Mapping[Conversation, int]) -> None:
        """They looked like unthreaded talk until these replies."""
        connection, channel_id = self._connection, self._channel.id
        real = {one.name: number for one, number in thread_ids.items() if one.kind == "thread"}
        rows = threads.seen_among(connection, channel_id, list(real))
        astray = [n for n, (row, _) in rows.items() if row.thread_id != real[n] and not row.gone]
        for name in astray:
            threads.amend(connection, channel_id, name, thread_id=real[name])
        for name, kept in threads.kept_among(connection, channel_id, astray).items():
            save.touch(self._ctx, connection, kept.memory_id, thread_id=real[name], position=0)

    def _row(self, one: Judged, thread_id: int) -> Seen:
        message, weighed = one.message, one.weighed
        refusal = weighed.noise if weighed.from_agent and weighed.noise != "to_bot" else None
        return Seen(
            channel_id=self._channel.id,
            external_id=message.id,
            thread_id=thread_id,
            actor_id=self._actor(message.author),
            sent_at=message.sent_at,
            edited_at=message.edited_at,
            length=len(message.text),
            from_agent=weighed.from_agent,
            asks=noise.asks(message.text),
            to_bot=message.to_bot is not None,
            permalink=message.permalink,
            shape=weighed.shape,
            outcome="captured" if one.fate == "added" else refusal,
        )

    def _add(
        self, new: Sequence[Judged], rows: Mapping[str, Seen], placed: Mapping[str, Conversation]
    ) -> None:
        """Each is a memory of its own, even if another has its very words."""
        ctx, channel_id = self._ctx, self._channel.id
        batch = [insert.New(_draft(one, placed[one.message.id]), channel_id) for one in new]
        origins = [rows[one.message.id] for one in new]
        pasts = [
            insert.Past(row.actor_id, confirmed=False, updated_at=row.edited_at) for row in origins
        ]
        added = insert.add(ctx, self._connection, batch, "imported", pasts=pasts)
        sources = {stored.memory.id: row for stored, row in zip(added, origins, strict=True)}
        threads.add_sources(self._connection, ctx.workspace_id, channel_id, sources)
        # An earlier import may have found it too short.
        transcripts.erase(self._connection, channel_id, [one.message.id for one in new if one.row])

    def _edit(self, one: Judged) -> Retracted:
        message = replace(one.message, post_title=_title(one))
        done = edits.follow(self._as_author(one), self._connection, self._channel.id, message)
        retractions.refresh(self._ctx, done.summaries)
        return done

    def _follow_edit(self, one: Judged) -> None:
        assert one.kept is not None
        stored, message = self._edit(one).left.get(one.kept.memory_id), one.message
        if stored and text_of(message) == stored.memory.content:
            save.touch(self._ctx, self._connection, stored.memory.id, updated_at=message.edited_at)

    def _continues(self, one: Judged, row: Seen) -> bool:
        """Say whether a series' memory has taken the post in, or holds a later one."""
        ctx, text, connection = self._as_author(one), text_of(one.message), self._connection
        found = capture.series_of(ctx, connection, one.message, row)
        if found and series.advance(ctx, connection, found, row, text):
            threads.amend(connection, row.channel_id, row.external_id, outcome="captured")
        return bool(found)

    def _as_author(self, one: Judged) -> Context:
        identity = self._room.named(one.message.author.id)
        return self._ctx.seen_by(Viewer(identity, "agent", [self._channel.ref]))

    def _amend(self, one: Judged) -> None:
        message = one.message
        threads.amend(
            self._connection,
            self._channel.id,
            message.id,
            edited_at=message.edited_at,
            length=len(message.text),
            shape=one.weighed.shape,
            outcome="captured",
        )

    def _actor(self, author: Author) -> int:
        if author.id not in self._actors:
            connection, identity = self._connection, self._room.named(author.id)
            actor_id = directory.ensure_actor(
                connection, self._ctx.workspace_id, identity, server=self._room.server
            )
            threads.name_if_nameless(connection, actor_id, _name(author), author.kind)
            self._actors[author.id] = actor_id
        return self._actors[author.id]


def _draft(one: Judged, conversation: Conversation) -> Draft:
    message = one.message
    return Draft(
        text_of(message),
        title=_title(one),
        category=MESSAGE,
        source_agent=_name(message.author),
        thread=conversation.name,
        permalink=message.permalink,
        created_at=message.sent_at,
    )


def _entry(message: Message) -> transcripts.Entry:
    bare = Message(
        place=message.place,
        id=message.id,
        author=replace(message.author, name=_name(message.author)),
        text=text_of(message),
        sent_at=message.sent_at,
    )
    return transcripts.Entry(message.id, message.place.thread, message.sent_at, codec.dump(bare))


def _title(one: Judged) -> str | None:
    message, linked = one.message, one.weighed.said.linked
    if message.post_title:
        return shorten(" ".join(message.post_title.split()), validation.MAX_TITLE)
    if linked and len(_ADDRESS.sub("", message.text).strip()) < _MERE_LINK:
        return shorten(" ".join(linked[0].split()), _PAGE_TITLE)
    return None


def _name(author: Author) -> str:
    return " ".join(author.name.split()) or author.id
