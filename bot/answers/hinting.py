"""Offers an earlier answer, unasked, to someone whose question it answers."""

from datetime import UTC, datetime, timedelta

from bot import calls
from bot.answers import hint_cards, overhearing
from bot.calls import Call
from bot.events import Author, Message
from bot.installation import Installation
from bot.queue import outbox
from bot.replies import Reply, Target
from memory_core.answering import repeats, verdicts
from memory_core.conversation import asking
from memory_core.model import Stored
from memory_core.settings import Settings
from memory_core.store.chat import questions, threads
from memory_core.store.chat.questions import Question
from memory_core.store.database import Connection
from memory_core.store.memory import provenance
from memory_core.store.queue import jobs

# A wrong answer costs more when the whole channel reads it.
_PUBLIC_STRICTNESS = 0.5


def cause_of(channel: str, message_id: str) -> str:
    return f"answer-hint:{channel}:{message_id}"


def target_for(installation: Installation, message: Message, settings: Settings) -> Target:
    """Where what is for an asker goes: to them alone, if the channel and the platform allow."""
    if settings.answer_hints != "public" and installation.platform.posts_privately:
        return Target(message.place, user=message.author.id, private=True)
    beneath = None if message.place.thread else message.id
    return Target(message.place, user=message.author.id, beneath=beneath)


def offer(installation: Installation, message: Message, question: Question) -> None:
    settings = installation.ctx.settings(question.channel_id)
    if settings.answer_hints == "off":
        return
    target = target_for(installation, message, settings)
    # Where an admin has set the language, a private post is in its reader's own.
    follows = target.is_public or not installation.ctx.fixed_language(question.channel_id)
    language = calls.language_for(installation, message) if follows else None
    call = calls.for_reply(installation, message.author, target, language)
    with call.ctx.read() as connection:
        if not _has_room(call, connection, question, settings):
            return
    least = _PUBLIC_STRICTNESS if settings.answer_hints == "public" else 0
    strictness = verdicts.strictness(call.ctx, question.channel_id, least)
    asked = asking.as_one(message.text, message.post_title)
    if (hit := repeats.answered(call.ctx, asked, strictness=strictness)) is None:
        return
    if (stored := repeats.standing(call.ctx, hit.memory.id)) is None:
        return
    reply = _hint(call, question, stored, settings)
    with call.ctx.write() as connection:
        is_due = (
            _has_room(call, connection, question, settings)
            and _is_news(call, connection, question, stored)
            # A purge can cancel only a reply that is already queued.
            and repeats.standing(call.ctx, stored.memory.id) == stored
        )
        if is_due and outbox.post(
            installation,
            cause_of(message.place.channel, message.id),
            reply,
            target,
            unasked=True,
            answer_id=stored.memory.id,
            holds=[jobs.memory_token(stored.memory.id)],
        ):
            where = (question.channel_id, question.message_id)
            questions.amend(connection, *where, memory_id=stored.memory.id, outcome="offered")


def is_called_for(
    installation: Installation, target: Target, message_id: str, memory_id: int
) -> bool:
    """Asked again as the hint goes out."""
    assert target.user is not None
    call = calls.for_reply(installation, Author(target.user, ""), target)
    with call.ctx.read() as connection:
        if overhearing.has_reply(connection, call.channel.id, message_id):
            return False
    return repeats.standing(call.ctx, memory_id) is not None


def _hint(call: Call, question: Question, stored: Stored, settings: Settings) -> Reply:
    if not call.is_public:
        return hint_cards.private(call, question, stored)
    if settings.answer_hints == "public":
        return hint_cards.public(call, question, stored)
    return hint_cards.pointer(call, question)


def _has_room(call: Call, connection: Connection, question: Question, settings: Settings) -> bool:
    """Nobody has replied, its thread has had no hint, and its channel has not had too many."""
    where = (question.channel_id, question.message_id)
    row = threads.seen(connection, *where)
    now = questions.find(connection, *where)
    if (
        not (row and row.thread_id and now)
        or now.outcome
        or overhearing.has_reply(connection, *where)
    ):
        return False
    here = (call.ctx.workspace_id, call.ctx.scope(connection))
    is_thread = threads.by_id(connection, row.thread_id).kind == "thread"
    if is_thread and questions.offered_in(connection, *here, row.thread_id):
        return False
    hour_ago = datetime.now(UTC) - timedelta(hours=1)
    lately = questions.offered_since(connection, *here, question.channel_id, hour_ago)
    return len(lately) < settings.answer_hints_per_hour


def _is_news(call: Call, connection: Connection, question: Question, stored: Stored) -> bool:
    """Unthreaded talk mixes many exchanges, so there only the asker's own part in it counts."""
    ctx, row = call.ctx, threads.seen(connection, question.channel_id, question.message_id)
    assert row is not None and row.thread_id is not None
    is_from_here = stored.thread_id == row.thread_id
    if threads.by_id(connection, row.thread_id).kind == "thread":
        return not is_from_here
    authors = provenance.sources_of(connection, ctx.workspace_id, stored.memory.id).values()
    earlier = questions.offered_in(
        connection, ctx.workspace_id, ctx.scope(connection), row.thread_id
    )
    shown_to = {
        o.actor_id for o in earlier if (o.memory_id, o.outcome) == (stored.memory.id, "offered")
    }
    return question.actor_id not in {*shown_to, *(authors if is_from_here else ())}
