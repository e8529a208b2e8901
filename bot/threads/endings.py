"""Takes a member's word on how a thread ended: by button, by form or by a typed number."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from bot import calls
from bot.calls import Call
from bot.errors import UsageError
from bot.events import Message
from bot.installation import Installation
from bot.queue import codec, outbox
from bot.replies import Field, Form, Reply, Target
from bot.threads import ending_question, summary
from bot.threads.drafts import Answer, OwnWords
from bot.threads.ending_question import Asked, choice_seal, claim_seal
from bot.threads.talk import permitted
from memory_core import access
from memory_core.admin import quota
from memory_core.errors import LimitError, MemoryNotFoundError
from memory_core.memories import thread_summary
from memory_core.model import Memory, Stored
from memory_core.store.chat import offers, threads
from memory_core.store.chat.threads import Seen, Thread
from memory_core.store.database import Connection
from memory_core.store.memory import provenance
from memory_core.store.memory.provenance import Generated
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job
from memory_core.summaries.extractive import WRITER
from memory_core.text.sentences import substance_of

MAX_OWN_WORDS = 300

# "5 minutes" and "5:30" are talk, so one's own words follow an equals sign.
_TYPED = re.compile(r"[\s*_`\"]*([1-5])(?:[\s.!*_`\"]*|\s*=\s*(\S.*))", re.DOTALL)
_QUOTE_MARKS = re.compile(r"^[ \t]*>[> \t]*", re.MULTILINE)
# For so long after an offer was answered, another person's "1" may still be meant for it.
_LATE_ANSWER = timedelta(minutes=5)

# What a button says of the summary as it is stored. None if it was made for another.
_Meaning = Callable[[Generated, Memory], Answer | None]


def agree(call: Call, memory_id: int, seal: int) -> Reply:
    def meaning(made: Generated, memory: Memory) -> Answer | None:
        outcome = made.ending.outcome
        return Answer("agreed", outcome) if outcome and seal == claim_seal(made, memory) else None

    return _take(call, memory_id, meaning)


def deny(call: Call, memory_id: int, seal: int) -> Reply:
    def meaning(made: Generated, memory: Memory) -> Answer | None:
        return Answer("denied") if seal == claim_seal(made, memory) else None

    return _take(call, memory_id, meaning)


def pick(call: Call, memory_id: int, seal: int, number: int) -> Reply:
    """The number after the last candidate's says that nothing was decided."""

    def meaning(made: Generated, _memory: Memory) -> Answer | None:
        names = made.ending.candidates
        if seal != choice_seal(made) or not 1 <= number <= len(names) + 1:
            return None
        return Answer("picked", names[number - 1 : number])

    return _take(call, memory_id, meaning)


def form(call: Call, memory_id: int, seal: int) -> Form:
    _find(call, memory_id)
    say = call.say
    field = Field("words", say("ending.field"), multiline=True, max_length=MAX_OWN_WORDS)
    action = f"ending:{memory_id}:{seal}"
    return Form(say("ending.ask"), action, (field,), say("form.submit"), say("form.cancel"))


def submit(call: Call, values: dict[str, str], memory_id: int, seal: int) -> Reply:
    # A summary leaves out what a message only quotes.
    text = _QUOTE_MARKS.sub("", values.get("words", "")).strip()
    if len(text) > MAX_OWN_WORDS:
        raise LimitError("content", size=len(text), limit=MAX_OWN_WORDS)
    if not substance_of(text):
        raise UsageError("ending.say_more")
    # Typed words are their message's, so that they go when it is edited or deleted.
    digest = hashlib.sha256(call.cause.encode()).hexdigest()[:32]
    own = OwnWords(call.message.id if call.message else f"told/{digest}", call.author, text)

    def meaning(made: Generated, _memory: Memory) -> Answer | None:
        return Answer("picked", own_words=own) if seal == choice_seal(made) else None

    return _take(call, memory_id, meaning, typed=text)


def take_typed(
    installation: Installation, connection: Connection, message: Message, row: Seen, thread: Thread
) -> bool:
    """Say whether the message answers an open question, and if so have that acted on."""
    typed = _TYPED.fullmatch(message.text if message.to_bot is None else message.to_bot)
    if typed is None or row.from_agent:
        return False
    asked = ending_question.latest(installation, connection, message.place)
    if asked is None or asked.candidates is None or asked.user not in (None, message.author.id):
        return False
    number, words, own_number = int(typed[1]), typed[2], asked.candidates + 2
    if number > own_number or (words and number != own_number):
        return False
    sending = installation.cause("reply", asked.cause)
    # Its author has not seen the numbers: it may be a second "1" to the offer.
    if message.sent_at <= asked.at or jobs.is_pending(
        connection, installation.ctx.workspace_id, sending
    ):
        return False
    if message.reply_to:
        if message.reply_to != outbox.posted_as(installation, asked.cause):
            return False
    elif ending_question.offer_is_open(connection, thread) or (
        message.to_bot is None and not _is_in_turn(connection, asked, row, thread, number)
    ):
        return False
    threads.amend(connection, row.channel_id, message.id, to_bot=True)
    answering = installation.request(
        "ending",
        calls.cause_of(message),
        codec.dump_event(message) | {"asked": codec.dump(asked), "number": number, "words": words},
        message.place,
        channel_id=row.channel_id,
        holds=[jobs.message_token(row.channel_id, message.id)],
    )
    installation.enqueue_all([answering])
    return True


def ask(call: Call, memory_id: int) -> Reply:
    """Show a summary with the question of how its thread ended, away from that thread."""
    stored, installation = _find(call, memory_id)[0], call.installation
    reply = summary.shown(installation, stored, call.say, call.target, call.cause, bettering=False)
    return replace(reply, text=call.say("home.summary", id=memory_id))


def on_typed(installation: Installation, job: Job) -> None:
    message, asked = (
        codec.load(Message, job.payload["event"]),
        codec.load(Asked, job.payload["asked"]),
    )
    call, number = calls.for_message(installation, message), job.payload["number"]
    assert asked.candidates is not None
    if number == asked.candidates + 2:
        reply = submit(call, {"words": job.payload["words"] or ""}, asked.memory_id, asked.seal)
    else:
        reply = pick(call, asked.memory_id, asked.seal, number)
    outbox.post(installation, call.cause, reply, call.target)


def _is_in_turn(
    connection: Connection, asked: Asked, row: Seen, thread: Thread, number: int
) -> bool:
    """Whether nothing else could have been answered by a bare number."""
    if thread.kind == "run":
        said = threads.messages_since(connection, row.channel_id, asked.follows)
        runs = {one.thread_id for one in said if one.thread_id}
        runs -= threads.real_among(connection, runs)
        said = [one for one in said if one.thread_id in runs]
        offer = offers.latest_for_runs(connection, row.channel_id, asked.at - timedelta(days=2))
    else:
        said, offer = (
            threads.messages_of(connection, thread.id),
            offers.of_thread(connection, thread.id),
        )
    said = [one for one in said if one.sent_at < row.sent_at and not one.to_bot]
    since = [one for one in said if one.sent_at > asked.follows]
    if any(one.asks or not one.from_agent for one in since):
        return False
    if said and said[-1].from_agent and said[-1].asks:
        return False
    if offer is None or offer.answered_at is None or offer.answered_by in (None, row.actor_id):
        return True
    return number > 2 or row.sent_at - offer.answered_at > _LATE_ANSWER


def _find(call: Call, memory_id: int) -> tuple[Stored, Generated, Thread]:
    access.require_unblocked(call.ctx.viewer)
    if not call.is_member:
        raise UsageError("ending.members_only")
    installation = call.installation
    with call.ctx.read() as connection:
        stored = call.ctx.find(connection, memory_id)
        if not call.ctx.scope(connection).admits(stored.channel_id):
            raise MemoryNotFoundError(memory_id)
        made = provenance.generated(connection, call.ctx.workspace_id, memory_id)
        memory = stored.memory
        if not (made and stored.thread_id) or memory.proposed or memory.replaced_by is not None:
            raise UsageError("ending.gone")
        thread = threads.by_id(connection, stored.thread_id)
    channel = installation.channel_of(thread)
    if not channel.ref.startswith(installation.ref("")) or channel.server != installation.server:
        raise UsageError("update.elsewhere", id=memory_id)
    return stored, made, thread


def _take(call: Call, memory_id: int, meaning: _Meaning, *, typed: str = "") -> Reply:
    """An answer to what is no longer so changes nothing: they are shown how things stand."""
    installation, ctx = call.installation, call.ctx
    stored, made, thread = _find(call, memory_id)
    as_it_is = summary.fetch(installation, thread)
    if (again := _repeated(meaning, made, stored.memory)) and as_it_is.takes(again):
        return Reply(call.say("ending.already", id=memory_id))
    answer = meaning(made, stored.memory)
    if not (stored.memory.inferred or made.ending.is_vouched):
        answer = None
    if answer and as_it_is.takes(answer):
        answered = summary.drafted(installation, as_it_is, answer=answer)
        if answer.own_words and not (answered.draft and answered.draft.summary.outcome):
            raise UsageError("ending.say_more")
        with ctx.write() as connection:
            now = ctx.find(connection, memory_id).memory
            same = (now.version, now.inferred) == (stored.memory.version, stored.memory.inferred)
            same &= provenance.generated(connection, ctx.workspace_id, memory_id) == made
            if not same or permitted(installation, connection, answered) != answered:
                raise UsageError("ending.stale")
            after = summary.store(ctx, installation, answered)
            assert after is not None
            if answer.basis != "denied":
                thread_summary.confirm_ending(ctx, connection, after)
            told = call.say(f"ending.{answer.basis}", id=memory_id)
            is_final = answer.basis == "agreed" and made.summary.writer != WRITER
            return _shown(call, after, told, improving=not is_final)
    summary.bring_up_to_date(installation, stored, as_it_is)
    stale = _shown(call, _find(call, memory_id)[0], call.say("ending.stale"), improving=False)
    # Their words are not lost with the form.
    return replace(stale, note=call.say("ending.not_kept", text=typed)) if typed else stale


def _repeated(meaning: _Meaning, made: Generated, memory: Memory) -> Answer | None:
    """The answer, if it is the one that stands: a double click, or a second member who agrees."""
    ending = made.ending
    if memory.inferred or not ending.is_vouched:
        return None
    answer = meaning(replace(made, ending=replace(ending, basis="inferred")), memory)
    is_same = answer and answer.basis != "denied" and answer.outcome == ending.outcome
    return answer if answer and is_same and not answer.own_words else None


def _shown(call: Call, stored: Stored, told: str, *, improving: bool) -> Reply:
    """The summary as it now stands takes the place of the post that asked, or else is the reply."""
    installation, say = call.installation, call.say
    improving = improving and quota.may_ask(call.ctx)
    with call.ctx.write() as connection:
        asked = ending_question.latest(installation, connection, call.place)
        is_posted = asked and asked.memory_id == stored.memory.id and asked.user is None
        if asked and is_posted and call.channel.id == stored.channel_id:
            target, cause = Target(call.place), asked.cause
            public = installation.place_translator(call.place)
            post = summary.shown(installation, stored, public, target, cause, bettering=improving)
            outbox.post(installation, f"ended:{call.cause}", post, target, edits=cause)
            reply, say = Reply(told), public
        else:
            target, cause = replace(call.target, replace=not call.is_public), call.cause
            reply = summary.shown(installation, stored, say, target, cause, bettering=improving)
            reply = replace(reply, text=told, in_place=True)
        if improving:
            edit = summary.edit_of(cause, target, say) | {"after": call.cause}
            summary.improve_soon(installation, stored, edit)
    return reply
