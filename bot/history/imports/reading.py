"""Reads a channel's imported talk for vouched answers, and sums up its long or settled threads."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby, islice

from bot.answers.past import Past
from bot.capture import capture
from bot.events import Message
from bot.history.imports import filters
from bot.history.imports.exported import Room, Said
from bot.installation import as_the_bot
from bot.threads import drafts, offers, summary
from bot.threads.talk import Talk, is_talk
from memory_core.access import Channel
from memory_core.conversation.link_features import REACH
from memory_core.model import Role
from memory_core.settings import lists
from memory_core.store.chat import offers as stored_offers
from memory_core.store.chat import threads
from memory_core.store.memory.provenance import Generated
from memory_core.store.transfer.scratch import Spool
from memory_core.transfer.formats import Run

# So many unthreaded messages are read at once, after the last of those before.
_STRETCH = 400
_UNCONFIRMED = (
    "The export does not say who is a member, so some answers are unconfirmed and won't be offered."
    " List their people in the `members` setting (`*` for everyone), and import it again."
)


class Reader:
    def __init__(self, run: Run, room: Room, channel: Channel, spool: Spool[Said]) -> None:
        self._run, self._room, self._channel, self._spool = run, room, channel, spool
        self._ctx, self._settings = run.ctx.seen_by(None), run.ctx.settings(channel.id)
        self._has_strangers = False

    def keep_answers(self) -> None:
        past, made = (
            Past(self._ctx, self._channel, self._role, self._readable),
            self._run.tally.made,
        )
        shown = (said.message for said, _ in self._spool.in_order() if _is_in_channel(said.message))
        for stretch in _stretches(shown):
            made["answers"] += past.keep(stretch, threaded=False)
        for _, some in groupby(self._spool.by_thread(), key=lambda one: one[0]):
            made["answers"] += past.keep([said.message for _, said in some], threaded=True)
        if self._has_strangers and not self._room.names_guests:
            self._run.tally.warn(_UNCONFIRMED)

    def sum_up(self, until: datetime) -> None:
        """As a backfill does. A thread that the export has only in part is left alone."""
        with self._ctx.read() as connection:
            every = threads.begun_by(connection, self._channel.id, until)
            due = [t for t in every if offers.may_sum_up_past(connection, t, self._settings)]
        for thread in due:
            with self._ctx.read() as connection:
                rows = threads.messages_of(connection, thread.id)
            found = [said.message for row in rows if (said := self._spool.get(row.external_id))]
            if len(found) == len(rows):
                talk = Talk(thread, self._channel, tuple(self._readable(found)))
                self._run.tally.made["summaries"] += self._sum_up(talk)

    def _sum_up(self, talk: Talk) -> bool:
        language = summary.language_of(self._ctx, talk)
        matter = drafts.matter_of(
            talk, None, inferred=True, answer=None, notes="", language=language
        )
        made = drafts.draft(self._ctx, matter)
        return made is not None and self._ctx.db.retry_conflicts(self._store, talk, made)

    def _store(self, talk: Talk, made: drafts.Draft) -> bool:
        ctx, thread = as_the_bot(self._ctx, self._channel), talk.thread
        with ctx.write() as connection:
            is_due = offers.sums_up_past(connection, thread, self._settings, made)
            if not is_due or len(self._readable(talk.messages)) < len(talk.messages):
                return False
            stored_offers.forgo(connection, ctx.workspace_id, thread.id)
            actors = {r.external_id: r.actor_id for r in threads.messages_of(connection, thread.id)}
            authors = {m.id: actor for m in talk.messages if (actor := actors[m.id])}
            generated = Generated(made.summary, "", made.quotes, made.ending)
            stored = summary.create(ctx, connection, talk, talk.turns(), generated, authors)
            summary.backdate(ctx, connection, stored, thread)
        return True

    def _readable(self, messages: Sequence[Message]) -> list[Message]:
        """What the live bot would read, less what has been forgotten or edited since."""
        weighed = [filters.Weighed(Said("", one), False, None, None) for one in messages]
        with self._ctx.read() as connection:
            judged = filters.judge(self._ctx, connection, self._room, self._channel.id, weighed)
        return [
            one.message
            for one in judged
            if one.row and not (one.withheld or one.row.to_bot or one.fate == "forgotten")
            if not capture.is_older(one.message, one.row)
            if is_talk(one.message, filters.identities(self._room, one.message), self._settings)
        ]

    def _role(self, user: str) -> Role | None:
        identity, members, settings = self._room.named(user), self._room.members, self._settings
        if lists(settings.admins, identity):
            return "admin"
        if members is not None and user not in members:
            return "guest"
        if members is None and (self._room.names_guests or not lists(settings.members, identity)):
            self._has_strangers = True
            return None
        return "agent" if lists(settings.agents, identity) else "member"


def _is_in_channel(message: Message) -> bool:
    return message.place.thread in (None, message.id)


def _stretches(messages: Iterable[Message]) -> Iterator[list[Message]]:
    rest, before = iter(messages), list[Message]()
    while new := [*islice(rest, _STRETCH)]:
        yield [*before, *new]
        before = new[-REACH:]
