"""Sums threads up: ours first and at once, then a language model's if one is configured."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from bot import calls, errors
from bot.capture import noise, retractions, shares
from bot.events import Message, Unread
from bot.installation import Installation
from bot.locales import Translator
from bot.queue import codec, outbox
from bot.render import cards, unread_parts
from bot.replies import Card, Reply, Target
from bot.threads import proposals
from memory_core.access import Channel
from memory_core.admin import quota
from memory_core.context import Context, retried
from memory_core.conversation.reader import Reading
from memory_core.errors import FilteredError
from memory_core.memories import save, thread_summary
from memory_core.model import Language, Stored, Summary, Turn
from memory_core.privacy import erase as erasure
from memory_core.privacy.inventory import Counts
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Thread
from memory_core.store.database import Connection
from memory_core.store.memory import provenance
from memory_core.store.memory.provenance import Generated
from memory_core.store.privacy.find import Subject
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job
from memory_core.summaries import corrections
from memory_core.summaries.extractive import WRITER, Extract, extract

PART = "summaries"

_TICK = timedelta(milliseconds=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class _Matter(NamedTuple):
    """All that an extractive summary is made from."""

    turns: dict[str, Turn]
    title: str | None
    notes: str
    language: Language

    def extract(self, ctx: Context) -> Extract | None:
        turns = list(self.turns.values())
        if not any(turn.text.strip("> \n`") for turn in turns):
            return None
        reading = ctx.read_conversation(turns)
        return extract(turns, reading, title=self.title, notes=self.notes, language=self.language)


@dataclass(frozen=True, slots=True)
class Talk:
    """What was said in a thread, as far as the platform still has it."""

    thread: Thread
    channel: Channel
    messages: tuple[Message, ...]
    # The ids of those whose authors have opted out. What was quoted of them stands in no longer.
    opted_out: frozenset[str] = frozenset()
    unread: tuple[Unread, ...] = ()
    # A summary made beforehand, which holds unless its matter changes.
    drafted: tuple[_Matter, Extract | None] | None = field(default=None, compare=False)

    def may_stand_in(self, message_id: str) -> bool:
        """Whether its quote may take a missing message's place. A share may have been refused."""
        return message_id not in self.opted_out and not shares.is_shared(message_id)


def fetch(installation: Installation, thread: Thread, *, notes: str = "") -> Talk:
    """Call it before writing: a huge thread takes seconds to sum up, which writers would wait."""
    return _drafted(installation, _hear(installation, thread), notes)


def read(installation: Installation, thread: Thread) -> tuple[Talk, Reading]:
    """Fetch a thread and tell how it stands, with no summary. Call it before writing."""
    talk = _hear(installation, thread)
    return talk, installation.ctx.read_conversation([*_turns(talk, None).values()])


def _drafted(installation: Installation, talk: Talk, notes: str = "") -> Talk:
    with installation.ctx.read() as connection:
        _, before = _earlier(installation.ctx, connection, talk)
    matter = _matter(installation.ctx, talk, before, notes)
    return replace(talk, drafted=(matter, matter.extract(installation.ctx)))


def _earlier(
    ctx: Context, connection: Connection, talk: Talk
) -> tuple[Stored | None, Generated | None]:
    stored = thread_summary.of_thread(ctx, connection, talk.thread.id)
    made = provenance.generated(connection, ctx.workspace_id, stored.memory.id) if stored else None
    return stored, made


def _matter(ctx: Context, talk: Talk, before: Generated | None, notes: str) -> _Matter:
    notes = notes or (before.notes if before else "")
    language = ctx.settings(talk.channel.id).language
    return _Matter(_turns(talk, before), _title(talk), notes, language)


def _hear(installation: Installation, thread: Thread) -> Talk:
    place, channel = installation.place_of(thread), installation.channel_of(thread)
    if thread.kind == "thread":
        fetched = installation.platform.history(place)
    else:
        around = installation.platform.history(
            place, after=thread.started_at - _TICK, before=thread.last_at + _TICK
        )
        fetched = [message for message in around if message.sent_at <= thread.last_at]
    ignored = installation.ctx.settings(channel.id).ignored_agents
    with installation.ctx.read() as connection:
        to_bot = {r.external_id for r in threads.messages_of(connection, thread.id) if r.to_bot}
    heard = (
        # Nothing is read on behalf of someone whose own words may not be.
        replace(message, shares=())
        if message.shares and installation.withholds(message)
        else message
        for message in fetched
        if message.to_bot is None and message.id not in to_bot
        if not installation.is_listed(message.author, ignored)
    )
    whole = [
        m
        for m in shares.expand(installation, [*heard])
        if not installation.is_listed(m.author, ignored)
    ]
    said = (
        codec.redacted(message)
        for message in whole
        if message.text.strip()
        if message.author.kind == "person" or not noise.is_status(message.text)
    )
    missed = tuple(
        part for m in whole if m.unread and not installation.withholds(m) for part in m.unread
    )
    with installation.ctx.read() as connection:
        return _permitted(
            installation, connection, Talk(thread, channel, tuple(said), unread=missed)
        )


def store(
    ctx: Context, installation: Installation, talk: Talk, *, notes: str = ""
) -> Stored | None:
    """Write the thread's summary, or rewrite the one it has. None if there is nothing to sum up."""
    with ctx.write() as connection:
        earlier, before = _earlier(ctx, connection, talk)
        talk = _permitted(installation, connection, talk)
        turns, _, notes, language = matter = _matter(ctx, talk, before, notes)
        made = (
            talk.drafted[1] if talk.drafted and talk.drafted[0] == matter else matter.extract(ctx)
        )
        if made is None:
            return None
        quotes = {
            message_id: Turn(turn.author, made.quotes[number])
            for number, (message_id, turn) in enumerate(turns.items())
            if number in made.quotes
        }
        generated = Generated(
            _with_notes(made.summary, notes, installation.translator(language)), notes, quotes
        )
        authors = {
            message.id: installation.actor(connection, message.author) for message in talk.messages
        }
        if earlier:
            kept = _keeping(before, generated, talk, ctx, earlier)
            stored = thread_summary.rewrite(ctx, earlier, kept, authors)
        else:
            link = talk.messages[0].permalink
            stored = thread_summary.create(
                ctx, talk.thread, generated, authors, channel=talk.channel.ref, permalink=link
            )
        thread_summary.learn_fixes(ctx, connection, stored, [*turns.values()], made.summary.outcome)
        return stored


def sum_up(
    ctx: Context,
    installation: Installation,
    talk: Talk,
    say: Translator,
    target: Target,
    cause: str,
    *,
    notes: str = "",
) -> Reply:
    """Store the summary and return the reply; a model's better one later replaces both."""
    stored = store(ctx, installation, talk, notes=notes)
    if stored is None:
        return unread_parts.told(Reply(say("summary.nothing")), talk.unread, say)
    if stored.memory.proposed:
        return unread_parts.told(
            proposals.announce(installation, stored, say, target), talk.unread, say
        )
    edit = {"cause": cause, "target": codec.dump(target), "language": say.language}
    improve_soon(installation, stored, edit)
    return _saved(ctx, stored, talk, say, bettering=quota.may_ask(ctx))


def post_summary(ctx: Context, installation: Installation, talk: Talk, cause: str) -> None:
    target, say = (
        Target(installation.place_of(talk.thread)),
        installation.channel_translator(talk.channel.id),
    )
    outbox.post(installation, cause, sum_up(ctx, installation, talk, say, target, cause), target)


def refresh_soon(installation: Installation, stored: Stored) -> None:
    payload = {"memory_id": stored.memory.id}
    installation.enqueue(
        "refresh", str(stored.memory.id), payload, channel_id=stored.channel_id, again=True
    )


def refresh(installation: Installation, job: Job) -> None:
    if (found := _fetch_for(installation, job)) is None:
        return
    before, talk = found[0], _drafted(installation, found[1])
    vouched = _member_spoke_last(installation, before, talk)
    with installation.ctx.write() as connection:
        if thread_summary.of_thread(installation.ctx, connection, talk.thread.id) is None:
            return
        stored = store(installation.as_itself(talk.channel), installation, talk)
        if stored and (
            stored.memory.version != before.memory.version or installation.ctx.language_models.names
        ):
            improve_soon(installation, stored)
        if stored and stored.memory.version != before.memory.version and not vouched:
            save.touch(installation.ctx, connection, stored.memory.id, confirmed=False)


def _member_spoke_last(installation: Installation, summary: Stored, talk: Talk) -> bool:
    """Otherwise a guest or an agent could rewrite a confirmed decision just by talking."""
    with installation.ctx.read() as connection:
        known = provenance.sources_of(connection, installation.ctx.workspace_id, summary.memory.id)
    written = summary.memory.updated_at
    news = [m for m in talk.messages if m.id not in known or (m.edited_at or written) > written]
    last = max(reversed(news), key=lambda m: m.edited_at or m.sent_at, default=None)
    # A shared message is not its author's word in this thread.
    if last and shares.is_shared(last.id):
        return False
    return last is None or calls.is_member(
        installation, last, installation.ctx.settings(talk.channel.id)
    )


def improve_soon(
    installation: Installation, stored: Stored, edit: Mapping[str, object] | None = None
) -> None:
    """It takes the place of one that is not done, and with it the reply that awaits its edit."""
    if not quota.may_ask(installation.ctx):
        return
    name = str(stored.memory.id)
    with installation.ctx.write() as connection:
        earlier = jobs.payload_of(
            connection, installation.ctx.workspace_id, installation.cause("improve", name)
        )
        payload = {"memory_id": stored.memory.id, "edit": edit or earlier.get("edit")}
        installation.enqueue(
            "improve", name, payload, channel_id=stored.channel_id, slow=True, again=True
        )


def improve(installation: Installation, job: Job) -> None:
    if (found := _fetch_for(installation, job)) is None:
        return
    stored, talk = found
    ctx, memory_id = installation.as_itself(talk.channel), stored.memory.id
    with ctx.read() as connection:
        before = provenance.generated(connection, ctx.workspace_id, memory_id)
        talk = _permitted(installation, connection, talk)
    if before is None or not ctx.language_models.names:
        return
    language = ctx.settings(talk.channel.id).language
    try:
        written = ctx.language_models.write(
            list(_turns(talk, before).values()),
            title=_title(talk),
            notes=before.notes,
            corrections="\n".join(corrections.added(before.summary.content, stored.memory.content)),
            earlier=before.summary.content if _lost_messages(ctx, stored, talk) else "",
            language=language,
            meter=partial(quota.spend, ctx),
        )
    except (quota.CapReachedError, FilteredError) as error:
        with ctx.write() as connection:
            # Another try would be refused too, and would count against the daily cap.
            if isinstance(error, FilteredError):
                ctx.report(PART, errors.safe_reason(error), error.cause)
            if current := ctx.find_unchecked(connection, memory_id):
                _show_anew(ctx, installation, job, current, talk)
        return
    with ctx.write() as connection:
        ctx.report(PART, "; ".join(written.failures) or None, written.cause)
        current = ctx.find_unchecked(connection, memory_id)
        if current is None or _permitted(installation, connection, talk) != talk:
            return
        # An erasure meanwhile may have taken out what only the quotes still held.
        if provenance.generated(connection, ctx.workspace_id, memory_id) != before:
            return
        summary = _with_notes(written.summary, before.notes, installation.translator(language))
        authors = {
            message.id: installation.actor(connection, message.author) for message in talk.messages
        }
        current = thread_summary.rewrite(ctx, current, replace(before, summary=summary), authors)
        _show_anew(ctx, installation, job, current, talk)


def _show_anew(
    ctx: Context, installation: Installation, job: Job, stored: Stored, talk: Talk
) -> None:
    """Overwrite the reply that promised a model's summary."""
    if edit := job.payload["edit"]:
        reply = _saved(
            ctx, stored, talk, installation.translator(edit["language"]), bettering=False
        )
        target = codec.load(Target, edit["target"])
        outbox.post(installation, f"better:{edit['cause']}", reply, target, edits=edit["cause"])


def _fetch_for(installation: Installation, job: Job) -> tuple[Stored, Talk] | None:
    with installation.ctx.read() as connection:
        memory_id = job.payload["memory_id"]
        stored = installation.ctx.find_unchecked(connection, memory_id)
        if stored is None or stored.forgotten_at or stored.thread_id is None:
            return None
        if stored.memory.replaced_by is not None:
            return None
        thread = threads.by_id(connection, stored.thread_id)
    return stored, _hear(installation, thread)


def _permitted(installation: Installation, connection: Connection, talk: Talk) -> Talk:
    """Less what is deleted or withheld, which may change after the platform was asked."""
    since = min((message.sent_at for message in talk.messages), default=_EPOCH)
    gone = threads.gone_since(connection, talk.channel.id, since)
    edited = threads.edited_since(connection, talk.channel.id, since)
    # One that was edited after it was fetched comes in with the refresh that follows the edit.
    gone |= {m.id for m in talk.messages if edited.get(m.id, _EPOCH) > (m.edited_at or _EPOCH)}
    standing = [
        m for m in talk.messages if m.id not in gone and shares.stands(installation, connection, m)
    ]
    held = {message.id: message.author for message in standing if installation.withholds(message)}
    out = {name for name, author in held.items() if installation.restriction(author) == "opted_out"}
    left = tuple(message for message in standing if message.id not in held)
    return replace(talk, messages=left, opted_out=talk.opted_out | out)


def _turns(talk: Talk, before: Generated | None) -> dict[str, Turn]:
    """By message id. What was quoted stands in for messages too old to be fetched."""
    fetched = {
        m.id: Turn(m.author.name, m.text, m.author.kind != "person", m.reactions)
        for m in talk.messages
    }
    quotes = before.quotes if before else {}
    lost = set(filter(talk.may_stand_in, quotes.keys() - fetched.keys()))
    return {name: turn for name, turn in quotes.items() if name in lost} | fetched


def _lost_messages(ctx: Context, stored: Stored, talk: Talk) -> bool:
    """Whether the summary knows more than the thread does now, and may be drawn on for that."""
    with ctx.read() as connection:
        drawn_on = provenance.sources_of(connection, ctx.workspace_id, stored.memory.id)
    lost = drawn_on.keys() - {message.id for message in talk.messages}
    return bool(lost) and all(map(talk.may_stand_in, lost))


def _keeping(
    before: Generated | None, ours: Generated, talk: Talk, ctx: Context, stored: Stored
) -> Generated:
    """A model's summary is not given up for ours if nothing is new, or it knows lost messages."""
    if before is None or before.summary.writer == WRITER or not ctx.language_models.names:
        return ours
    same = (before.quotes, before.notes) == (ours.quotes, ours.notes)
    return (
        replace(ours, summary=before.summary) if same or _lost_messages(ctx, stored, talk) else ours
    )


def _title(talk: Talk) -> str | None:
    return next((message.post_title for message in talk.messages if message.post_title), None)


def _with_notes(summary: Summary, notes: str, say: Translator) -> Summary:
    if not notes:
        return summary
    return replace(summary, content=f"{summary.content}\n\n**{say('summary.notes')}**\n{notes}")


def writer_note(ctx: Context, stored: Stored, say: Translator, *, bettering: bool) -> str:
    with ctx.read() as connection:
        made = provenance.generated(connection, ctx.workspace_id, stored.memory.id)
    if made and made.summary.writer != WRITER:
        return say("summary.by_model", writer=made.summary.writer)
    if bettering:
        return say("summary.bettering")
    return say("summary.capped" if quota.is_used_up(ctx) else "summary.extractive")


def _saved(ctx: Context, stored: Stored, talk: Talk, say: Translator, *, bettering: bool) -> Reply:
    memory = stored.memory
    edit, written = (
        cards.edit_button(memory.id, say),
        writer_note(ctx, stored, say, bettering=bettering),
    )
    reply = Reply(
        f"{say('summary.saved', id=memory.id)} {cards.who_sees(talk.channel, say)}",
        cards=(Card(title=memory.title, body=memory.content, buttons=(edit,)),),
        note=f"{cards.masking(memory, say)} {written}".strip(),
        cut_mark=say("get.cut", id=memory.id),
        cites=(memory.id,),
    )
    return unread_parts.told(reply, talk.unread, say)


@retried
def erase_and_refresh(
    ctx: Context, subject: Subject, *, anonymise: bool, installation: Installation | None = None
) -> Counts:
    """`installation` is where it was asked, if in a chat."""
    with ctx.write():
        done = erasure.erase(ctx, subject, anonymise=anonymise)
        retractions.refresh(ctx, done.redone, installation)
    return done.counts
