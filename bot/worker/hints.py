"""Hints, given unasked: the fix for a known error, or the answer to a repeated question."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot import calls
from bot.answers import hinting, overhearing
from bot.commands import fix
from bot.dispatch.mentions import Order, parse
from bot.events import Message
from bot.installation import Installation
from bot.queue import codec, outbox
from bot.replies import Reply
from memory_core.conversation import asking
from memory_core.conversation.intents import SAVES
from memory_core.hebbian.inputs import MAX_ERROR
from memory_core.hebbian.learn import fixes
from memory_core.settings import Settings
from memory_core.store.chat import questions, threads
from memory_core.store.chat.questions import Question
from memory_core.store.chat.threads import Seen
from memory_core.store.database import Connection
from memory_core.store.graph import fixes as stored_fixes
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

FRESH = timedelta(minutes=15)
_REST = timedelta(days=1)


def consider(
    installation: Installation,
    connection: Connection,
    message: Message,
    row: Seen,
    settings: Settings,
) -> None:
    """Queue a hint if anyone knows a fix, or if it asks. What it may be told is asked later."""
    if message.streaming or not asking.as_one(message.text, message.post_title).strip():
        return
    if _is_late(message) or installation.is_listed(message.author, settings.ignored_agents):
        return
    is_asked = _note_question(installation, connection, message, row)
    if (is_asked and settings.answer_hints != "off") or _has_fix(installation, message, settings):
        installation.enqueue(
            "hint",
            f"{message.place.channel}:{message.id}",
            codec.dump_event(message),
            channel_id=row.channel_id,
            holds=[jobs.message_token(row.channel_id, message.id)],
            again=True,
        )


def analyse(installation: Installation, message: Message) -> None:
    """Read it as `consider` is going to."""
    asking.asks(message.text, message.post_title)
    fixes.matching(installation.ctx, message.text[:MAX_ERROR])


def give(installation: Installation, job: Job) -> None:
    """A message gets one kind of hint at most. A fix goes first, as an error is matched exactly."""
    message = codec.load(Message, job.payload["event"])
    channel = installation.known_channel(message.place.channel)
    if not channel or _is_late(message) or not installation.platform.can_prompt(message.place):
        return
    with installation.ctx.read() as connection:
        question = questions.find(connection, channel.id, message.id)
    if question and question.outcome:
        return
    settings = installation.ctx.settings(channel.id)
    if _has_fix(installation, message, settings) and _give_fix(installation, message):
        return
    if question and message.edited_at is None:
        hinting.offer(installation, message, question)


def _note_question(
    installation: Installation, connection: Connection, message: Message, row: Seen
) -> bool:
    """Whether it is a question to the room that has not been heard before."""
    if not overhearing.is_open_question(installation, connection, message, row):
        return False
    if row.actor_id is None or questions.find(connection, row.channel_id, message.id):
        return False
    here = (installation.ctx.workspace_id, row.channel_id)
    questions.add(connection, Question(*here, message.id, row.actor_id, message.sent_at))
    return True


def _has_fix(installation: Installation, message: Message, settings: Settings) -> bool:
    if not (settings.error_hints and message.text.strip()):
        return False
    if message.to_bot is not None and not is_question(installation, message):
        return False
    return bool(fixes.matching(installation.ctx, message.text[:MAX_ERROR]))


def _give_fix(installation: Installation, message: Message) -> bool:
    call, now = calls.for_message(installation, message), datetime.now(UTC)
    with call.ctx.write() as connection:
        found = fixes.matching(call.ctx, message.text[:MAX_ERROR])
        row = threads.seen(connection, call.channel.id, message.id)
        # The thread that a fix came from needs no reminder of it.
        own = row and message.place.thread and row.thread_id in {one.thread_id for one in found}
        if own or not found or found[0].fix.confidence < fixes.SURE:
            return False
        if stored_fixes.hinted_since(
            connection, [one.id for one in found], call.channel.id, now - _REST
        ):
            return False
        best = found[0]
        text = call.say("fix.inferred_hint" if best.fix.inferred else "fix.hint")
        reply = Reply(text, cards=(fix.card(call, best),), cites=fix.cited([best]))
        target = replace(call.target, beneath=None if message.place.thread else message.id)
        cause = f"hint:{call.cause}:{best.id}"
        if outbox.post(installation, cause, reply, target, unasked=True, fix_id=best.id):
            stored_fixes.note_hint(connection, best.id, call.channel.id, now)
    return True


def still_fits(installation: Installation, message: Message, fix_id: int) -> bool:
    ctx = calls.for_message(installation, message).ctx
    found = fixes.matching(ctx, message.text[:MAX_ERROR])
    return any(one.id == fix_id for one in found)


def is_question(installation: Installation, mention: Message) -> bool:
    prefix, in_thread = installation.ctx.config.command_prefix, mention.place.thread is not None
    meant = parse(mention.to_bot or "", prefix, in_thread=in_thread)
    return meant.name == "search" if isinstance(meant, Order) else meant.intent not in SAVES


def _is_late(message: Message) -> bool:
    return datetime.now(UTC) - message.sent_at > FRESH
