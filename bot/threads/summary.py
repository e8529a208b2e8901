"""Sums threads up: ours first and at once, then a language model's if one is configured."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import partial

from bot import calls, errors
from bot.capture import comparison, retractions, shares
from bot.installation import Installation
from bot.locales import Translator
from bot.queue import codec, outbox
from bot.render import cards, unread_parts
from bot.replies import Card, Reply, Target
from bot.threads import drafts, ending_question, proposals
from bot.threads.drafts import Answer, Draft, Matter
from bot.threads.talk import Talk, hear, permitted
from memory_core.admin import quota
from memory_core.context import Context, retried
from memory_core.conversation.reader import Reading
from memory_core.errors import FilteredError
from memory_core.memories import save, thread_summary
from memory_core.model import Language, Stored, Summary, Turn
from memory_core.privacy import erase as erasure
from memory_core.privacy.inventory import Counts
from memory_core.store.chat import directory, threads
from memory_core.store.chat.threads import Thread
from memory_core.store.database import Connection
from memory_core.store.memory import memories, provenance
from memory_core.store.memory.provenance import Ending, Generated
from memory_core.store.privacy.find import Subject
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job
from memory_core.summaries import corrections
from memory_core.summaries.extractive import WRITER
from memory_core.text import languages

PART = "summaries"


@dataclass(frozen=True, slots=True, kw_only=True)
class Drafted(Talk):
    """A talk with a summary made beforehand, which holds unless its matter changes."""

    matter: Matter
    draft: Draft | None
    answer: Answer | None = None

    def takes(self, answer: Answer) -> bool:
        """Whether the thread still is as its stored summary saw it, as far as an answer goes."""
        standing = self.matter.turns.keys() - {*self.matter.edited}
        return bool(self.draft and not self.draft.moved_on) and standing >= {*answer.outcome}


def fetch(installation: Installation, thread: Thread, *, notes: str = "") -> Drafted:
    """Call it before writing: a huge thread takes seconds to sum up, which writers would wait."""
    return drafted(installation, hear(installation, thread), notes=notes)


def read(installation: Installation, thread: Thread) -> tuple[Talk, Reading]:
    """Fetch a thread and tell how it stands, with no summary. Call it before writing."""
    talk = hear(installation, thread)
    return talk, installation.ctx.read_conversation([*talk.turns().values()])


def drafted(
    installation: Installation, talk: Talk, *, notes: str = "", answer: Answer | None = None
) -> Drafted:
    ctx = installation.ctx
    with ctx.read() as connection:
        earlier, before = _earlier(ctx, connection, talk)
    matter = _matter(ctx, talk, earlier, before, notes, answer)
    heard = {one.name: getattr(talk, one.name) for one in fields(Talk)}
    return Drafted(**heard, matter=matter, draft=drafts.draft(ctx, matter), answer=answer)


def _earlier(
    ctx: Context, connection: Connection, talk: Talk
) -> tuple[Stored | None, Generated | None]:
    stored = thread_summary.of_thread(ctx, connection, talk.thread.id)
    made = provenance.generated(connection, ctx.workspace_id, stored.memory.id) if stored else None
    return stored, made


def _matter(
    ctx: Context,
    talk: Talk,
    earlier: Stored | None,
    before: Generated | None,
    notes: str,
    answer: Answer | None,
) -> Matter:
    inferred = earlier is None or earlier.memory.inferred
    language = language_of(ctx, talk)
    return drafts.matter_of(
        talk, before, inferred=inferred, answer=answer, notes=notes, language=language
    )


def language_of(ctx: Context, talk: Talk) -> Language:
    """That of what the bot adds to a summary."""
    spoken = languages.first_told(sum(languages.leaning(one.text) for one in talk.messages))
    return ctx.fixed_language(talk.channel.id) or spoken or ctx.config.language


def store(
    ctx: Context, installation: Installation, talk: Drafted, *, notes: str = ""
) -> Stored | None:
    """Write the thread's summary, or rewrite the one it has. None if there is nothing to sum up."""
    with ctx.write() as connection:
        earlier, before = _earlier(ctx, connection, talk)
        talk, answer = permitted(installation, connection, talk), talk.answer
        matter = _matter(ctx, talk, earlier, before, notes, answer)
        if (made := talk.draft if talk.matter == matter else drafts.draft(ctx, matter)) is None:
            return None
        summary = _with_notes(made.summary, matter.notes, installation.translator(matter.language))
        generated = Generated(summary, matter.notes, made.quotes, made.ending)
        authors = _authors(installation, connection, talk)
        if answer and answer.own_words:
            authors[answer.own_words.id] = installation.actor(connection, answer.own_words.author)
        if not earlier:
            return create(ctx, connection, talk, matter.turns, generated, authors)
        holds = matter.is_members and not made.moved_on
        if before and _keeps_models(ctx, earlier, before, generated, talk):
            ending = made.ending if holds else replace(made.ending, outcome=before.ending.outcome)
            quotes = drafts.quoting(matter.turns, made.quotes, ending.outcome)
            generated = Generated(before.summary, matter.notes, quotes, ending)
        inferred = answer.basis == "denied" if answer else earlier.memory.inferred or not holds
        stored = thread_summary.rewrite(ctx, earlier, generated, authors, inferred=inferred)
        _follow_ending(ctx, connection, stored, talk, matter.turns, generated)
        return stored


def create(
    ctx: Context,
    connection: Connection,
    talk: Talk,
    turns: Mapping[str, Turn],
    made: Generated,
    authors: Mapping[str, int],
) -> Stored:
    link = talk.messages[0].permalink
    stored = thread_summary.create(
        ctx, talk.thread, made, authors, channel=talk.channel.ref, permalink=link
    )
    _follow_ending(ctx, connection, stored, talk, turns, made)
    return stored


def backdate(ctx: Context, connection: Connection, stored: Stored, thread: Thread) -> None:
    """Dated today, an old decision would pass for newer than what has changed it since."""
    dates = dict.fromkeys(("created_at", "updated_at"), thread.last_at)
    save.touch(ctx, connection, stored.memory.id, **dates)


def _authors(installation: Installation, connection: Connection, talk: Talk) -> dict[str, int]:
    return {message.id: installation.actor(connection, message.author) for message in talk.messages}


def _follow_ending(
    ctx: Context,
    connection: Connection,
    stored: Stored,
    talk: Talk,
    turns: Mapping[str, Turn],
    made: Generated,
) -> None:
    """Date it by its outcome or, with none, by its last message; and learn its fixes."""
    # What a member told the bot stands where the thread then ended.
    stating = {made.ending.told.get(name, name) for name in made.ending.outcome}
    if sent := [m.sent_at for m in talk.messages if m.id in stating or not stating]:
        memories.change(connection, ctx.workspace_id, stored.memory.id, said_at=max(sent))
    outcome = [*map([*turns].index, made.ending.outcome)]
    thread_summary.learn_fixes(ctx, connection, stored, [*turns.values()], outcome)


def sum_up(
    ctx: Context,
    installation: Installation,
    talk: Drafted,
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
    comparison.compare_soon(installation, stored, in_thread=talk.thread.kind == "thread")
    improve_soon(installation, stored, edit_of(cause, target, say))
    reply = shown(installation, stored, say, target, cause, bettering=quota.may_ask(ctx))
    return unread_parts.told(reply, talk.unread, say)


def post_summary(ctx: Context, installation: Installation, talk: Drafted, cause: str) -> None:
    target, say = (
        Target(installation.place_of(talk.thread)),
        installation.channel_translator(talk.channel.id, talk.thread.id),
    )
    outbox.post(installation, cause, sum_up(ctx, installation, talk, say, target, cause), target)


def refresh_soon(installation: Installation, stored: Stored) -> None:
    payload = {"memory_id": stored.memory.id}
    installation.enqueue(
        "refresh", str(stored.memory.id), payload, channel_id=stored.channel_id, again=True
    )


def refresh(installation: Installation, job: Job) -> None:
    if found := _fetch_for(installation, job):
        bring_up_to_date(installation, found[0], drafted(installation, found[1]))


def bring_up_to_date(installation: Installation, before: Stored, talk: Drafted) -> None:
    """As the bot itself, whoever gave it cause."""
    vouched = _member_spoke_last(installation, before, talk)
    with installation.ctx.write() as connection:
        if thread_summary.of_thread(installation.ctx, connection, talk.thread.id) is None:
            return
        stored = store(installation.as_itself(talk.channel), installation, talk)
        if stored and (
            stored.memory.version != before.memory.version or installation.ctx.language_models.names
        ):
            improve_soon(installation, stored)
        if stored and stored.memory.version != before.memory.version:
            comparison.compare_soon(installation, stored, in_thread=talk.thread.kind == "thread")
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
        talk = permitted(installation, connection, talk)
    if before is None or not ctx.language_models.names:
        return
    language = language_of(ctx, talk)
    turns, ending = talk.turns(before), before.ending
    places = {name: at for at, name in enumerate(turns)}
    is_members = bool(ending.as_of) and not stored.memory.inferred
    if is_members and not places.keys() >= {*ending.outcome}:
        return
    try:
        written = ctx.language_models.write(
            [*turns.values()],
            title=talk.title,
            outcome=[places[name] for name in ending.outcome]
            if ending.is_vouched and is_members
            else None,
            denied=[places[name] for name in ending.denied if name in places],
            notes=before.notes,
            corrections="\n".join(corrections.added(before.summary.content, stored.memory.content)),
            earlier=before.summary.content if _lost_messages(ctx, stored, before, talk) else "",
            language=language,
            meter=partial(quota.spend, ctx),
        )
    except (quota.CapReachedError, FilteredError) as error:
        with ctx.write() as connection:
            # Another try would be refused too, and would count against the daily cap.
            if isinstance(error, FilteredError):
                ctx.report(PART, errors.safe_reason(error), error.cause)
            if current := ctx.find_unchecked(connection, memory_id):
                _show_anew(installation, job, current, talk)
        return
    with ctx.write() as connection:
        ctx.report(PART, "; ".join(written.failures) or None, written.cause)
        current = ctx.find_unchecked(connection, memory_id)
        if current is None or permitted(installation, connection, talk) != talk:
            return
        # An erasure meanwhile may have taken out what only the quotes still held.
        if provenance.generated(connection, ctx.workspace_id, memory_id) != before:
            return
        named = tuple([*turns][at] for at in written.summary.outcome)
        # A member may have corrected it meanwhile.
        is_members = bool(ending.as_of) and not current.memory.inferred
        if not _overrules(named, ending, is_members=is_members):
            summary = _with_notes(written.summary, before.notes, installation.translator(language))
            if not (is_members or ending.basis == "denied"):
                ending = replace(ending, outcome=named)
            quotes = drafts.quoting(turns, before.quotes, ending.outcome)
            made, authors = (
                Generated(summary, before.notes, quotes, ending),
                _authors(installation, connection, talk),
            )
            current = thread_summary.rewrite(ctx, current, made, authors, inferred=not is_members)
            _follow_ending(ctx, connection, current, talk, turns, made)
        _show_anew(installation, job, current, talk)


def _overrules(named: tuple[str, ...], ending: Ending, *, is_members: bool) -> bool:
    """Whether the outcome that a model names goes against a member's answer."""
    if ending.basis == "denied" or (ending.is_vouched and is_members):
        return bool(named) and {*named}.isdisjoint(ending.outcome)
    return not {*named}.isdisjoint(ending.denied)


def _show_anew(installation: Installation, job: Job, stored: Stored, talk: Talk) -> None:
    """Overwrite the reply that promised a model's summary."""
    if edit := job.payload["edit"]:
        say, cause = installation.translator(edit["language"]), edit["cause"]
        target = codec.load(Target, edit["target"])
        reply = shown(installation, stored, say, target, cause, bettering=False)
        reply = unread_parts.told(reply, talk.unread, say)
        # A post is overwritten once more after each answer to it.
        outbox.post(installation, f"better:{edit.get('after', cause)}", reply, target, edits=cause)


def _fetch_for(installation: Installation, job: Job) -> tuple[Stored, Talk] | None:
    with installation.ctx.read() as connection:
        memory_id = job.payload["memory_id"]
        stored = installation.ctx.find_unchecked(connection, memory_id)
        if stored is None or stored.forgotten_at or stored.thread_id is None:
            return None
        if stored.memory.replaced_by is not None:
            return None
        thread = threads.by_id(connection, stored.thread_id)
    return stored, hear(installation, thread)


def _lost_messages(ctx: Context, stored: Stored, made: Generated, talk: Talk) -> bool:
    """Whether the summary knows more than the thread does now, and may be drawn on for that."""
    with ctx.read() as connection:
        drawn_on = provenance.sources_of(connection, ctx.workspace_id, stored.memory.id)
    lost = drawn_on.keys() - {message.id for message in talk.messages} - made.ending.told.keys()
    return bool(lost) and all(map(talk.may_stand_in, lost))


def _keeps_models(
    ctx: Context, stored: Stored, before: Generated, ours: Generated, talk: Drafted
) -> bool:
    """A model's summary is not given up for ours if nothing is new, or it knows lost messages."""
    if before.summary.writer == WRITER:
        return False
    if talk.answer:
        return talk.answer.basis == "agreed"
    turns, claimed = talk.turns(before), before.ending.outcome
    if not ctx.language_models.names or not turns.keys() >= {*claimed}:
        return False
    same = (before.quotes, before.notes) == (
        drafts.quoting(turns, ours.quotes, claimed),
        ours.notes,
    )
    return same or _lost_messages(ctx, stored, before, talk)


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


def shown(
    installation: Installation,
    stored: Stored,
    say: Translator,
    target: Target,
    cause: str,
    *,
    bettering: bool,
) -> Reply:
    """The reply that shows a summary and asks about its ending, to be posted under `cause`."""
    ctx, memory = installation.ctx, stored.memory
    with ctx.read() as connection:
        channel = directory.channel_by_id(connection, stored.channel_id)
    edit, written = (
        cards.edit_button(memory.id, say),
        writer_note(ctx, stored, say, bettering=bettering),
    )
    reply = Reply(
        f"{say('summary.saved', id=memory.id)} {cards.who_sees(channel, say)}",
        cards=(Card(title=memory.title, body=memory.content, buttons=(edit,)),),
        note=f"{cards.masking(memory, say)} {written}".strip(),
        cut_mark=say("get.cut", id=memory.id),
        cites=(memory.id,),
    )
    # The outbox holds back a draft that the model's summary could not overwrite.
    is_held_back = bettering and not installation.platform.can_overwrite(target)
    return ending_question.added(
        installation, reply, stored, say, target, cause, may_type=not is_held_back
    )


def edit_of(cause: str, target: Target, say: Translator) -> dict[str, object]:
    """Names the reply that a model's summary is to overwrite."""
    return {"cause": cause, "target": codec.dump(target), "language": say.language}


@retried
def erase_and_refresh(
    ctx: Context, subject: Subject, *, anonymise: bool, installation: Installation | None = None
) -> Counts:
    """`installation` is where it was asked, if in a chat."""
    with ctx.write():
        done = erasure.erase(ctx, subject, anonymise=anonymise)
        retractions.refresh(ctx, done.redone, installation)
    return done.counts
