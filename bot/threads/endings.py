"""Takes a member's word on how a thread ended: by button, by form or by a typed number."""

import re
from dataclasses import replace
from datetime import timedelta

from bot import calls
from bot.calls import Call
from bot.errors import UsageError
from bot.events import Message
from bot.installation import Installation
from bot.queue import codec, outbox
from bot.replies import Field, Form, Reply, Target
from bot.threads import ending_answers, ending_question, summary
from bot.threads.ending_answers import MAX_OWN_WORDS, Meaning, Taken
from bot.threads.ending_question import Asked
from memory_core.admin import quota
from memory_core.model import Stored
from memory_core.store.chat import offers, threads
from memory_core.store.chat.threads import Seen, Thread
from memory_core.store.database import Connection
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

# "5 minutes" and "5:30" are talk, so one's own words follow an equals sign.
_TYPED = re.compile(r"[\s*_`\"]*([1-5])(?:[\s.!*_`\"]*|\s*=\s*(\S.*))", re.DOTALL)
# For so long after an offer was answered, another person's "1" may still be meant for it.
_LATE_ANSWER = timedelta(minutes=5)


def agree(call: Call, memory_id: int, seal: int) -> Reply:
    return _take(call, memory_id, ending_answers.agreeing(seal))


def deny(call: Call, memory_id: int, seal: int) -> Reply:
    return _take(call, memory_id, ending_answers.denying(seal))


def pick(call: Call, memory_id: int, seal: int, number: int) -> Reply:
    return _take(call, memory_id, ending_answers.picking(seal, number))


def form(call: Call, memory_id: int, seal: int) -> Form:
    _find(call, memory_id)
    say = call.say
    field = Field("words", say("ending.field"), multiline=True, max_length=MAX_OWN_WORDS)
    action = f"ending:{memory_id}:{seal}"
    return Form(say("ending.ask"), action, (field,), say("form.submit"), say("form.cancel"))


def submit(call: Call, values: dict[str, str], memory_id: int, seal: int) -> Reply:
    message_id = call.message.id if call.message else None
    own = ending_answers.own_words(values.get("words", ""), call.author, call.cause, message_id)
    return _take(call, memory_id, ending_answers.telling(seal, own), typed=own.text)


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
    stored, installation = _find(call, memory_id), call.installation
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


def _find(call: Call, memory_id: int) -> Stored:
    installation, (stored, _, thread) = call.installation, ending_answers.find(call.ctx, memory_id)
    channel = installation.channel_of(thread)
    if not channel.ref.startswith(installation.ref("")) or channel.server != installation.server:
        raise UsageError("update.elsewhere", id=memory_id)
    return stored


def _take(call: Call, memory_id: int, meaning: Meaning, *, typed: str = "") -> Reply:
    """Whoever answers what is no longer so is shown how things stand."""

    def tell(taken: Taken) -> Reply:
        told = call.say(f"ending.{taken.result}", id=memory_id)
        if taken.result == "already":
            return Reply(told)
        reply = _shown(call, taken.stored, told, improving=taken.may_improve)
        # Their words are not lost with the form.
        is_lost = typed and taken.result == "stale"
        return replace(reply, note=call.say("ending.not_kept", text=typed)) if is_lost else reply

    _find(call, memory_id)
    return ending_answers.take(call.ctx, call.installation, memory_id, meaning, tell)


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
