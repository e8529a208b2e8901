"""The buttons of an answer that was offered unasked. They obey the asker alone."""

from dataclasses import replace
from typing import NamedTuple

from bot.answers import hint_cards, hinting
from bot.calls import Call
from bot.errors import UsageError
from bot.events import Message, Place
from bot.platform import unless_refused
from bot.queue import codec, outbox
from bot.replies import Reply, Target
from memory_core import access
from memory_core.answering import repeats, verdicts
from memory_core.conversation import asking
from memory_core.model import Stored
from memory_core.store.chat import questions, threads
from memory_core.store.chat.questions import Question


class _Hint(NamedTuple):
    """`stored` is None once the asker could no longer be offered it."""

    question: Question
    stored: Stored | None
    place: Place
    cause: str

    @property
    def posted_cause(self) -> str:
        return f"posted-{self.cause}"


def show(call: Call, stamp: int) -> Reply:
    hint = _find(call, stamp)
    if hint.stored is None or hint.question.outcome == "refused":
        return _gone(call, hint, in_place=False)
    reply = hint_cards.private(call, hint.question, hint.stored)
    outbox.delete(call.installation, hint.cause, call.place)
    return reply


def decline(call: Call, stamp: int) -> Reply:
    outbox.delete(call.installation, _find(call, stamp).cause, call.place)
    return Reply(call.say("hint.declined"))


def post(call: Call, stamp: int, version: int) -> Reply:
    hint, say = _find(call, stamp), call.say
    if (stored := hint.stored) is None or hint.question.outcome == "refused":
        return _gone(call, hint, in_place=True)
    access.require_unblocked(call.ctx.viewer)
    beneath = None if hint.place.thread else hint.question.message_id
    room = hint_cards.for_the_room(call, Target(hint.place, beneath=beneath))
    if stored.memory.version != version:
        again = hint_cards.private(call, hint.question, stored)
        return replace(again, note=say("hint.changed"), in_place=True)
    with call.ctx.write():
        if may_show := repeats.standing(room.ctx, stored.memory.id) == stored:
            note = room.say("hint.posted_by", name=call.author.name)
            reply = replace(hint_cards.answer(room, stored), note=note)
            outbox.post(call.installation, hint.posted_cause, reply, room.target)
    rest = hint_cards.private(call, hint.question, stored, may_post=False)
    return replace(rest, note=say("hint.posted" if may_show else "hint.not_for_all"), in_place=True)


def accept(call: Call, stamp: int, is_public: int) -> Reply:
    hint = _find(call, stamp)
    if (stored := hint.stored) is None:
        return _gone(call, hint, in_place=not is_public)
    accepted, thanks = replace(hint.question, outcome="accepted"), call.say("hint.accepted")
    if not is_public:
        # The answer stays in view, since that is what they came for.
        is_posted = outbox.posted_as(call.installation, hint.posted_cause) is not None
        kept = hint_cards.private(call, accepted, stored, may_post=not is_posted)
        is_new = _judge(call, hint, same=True)
        return replace(kept, note=thanks, in_place=True) if is_new else _judged(call)
    room = hint_cards.for_the_room(call)
    if not _judge(call, hint, same=True):
        return _judged(call)
    if repeats.standing(room.ctx, stored.memory.id):
        note = room.say("hint.confirmed_by", name=call.author.name)
        closed = replace(hint_cards.answer(room, stored), note=note)
        outbox.post(
            call.installation, f"closed-{hint.cause}", closed, room.target, edits=hint.cause
        )
    else:
        outbox.delete(call.installation, hint.cause, call.place)
    return Reply(thanks)


def refuse(call: Call, stamp: int, is_public: int) -> Reply:
    hint = _find(call, stamp)
    if hint.stored is None:
        return _gone(call, hint, in_place=not is_public)
    if not _judge(call, hint, same=False):
        return _judged(call)
    if is_public:
        outbox.delete(call.installation, hint.cause, call.place)
    elif outbox.posted_as(call.installation, hint.posted_cause):
        outbox.delete(call.installation, hint.posted_cause, hint.place)
    learns = access.teaches(call.ctx.viewer) and not call.installation.restriction(call.author)
    return Reply(call.say("hint.refused" if learns else "hint.noted"), in_place=not is_public)


def _find(call: Call, stamp: int) -> _Hint:
    ctx, channel_id = call.ctx, call.channel.id
    with ctx.read() as connection:
        actor_id, at = ctx.known_actor(connection) or 0, hint_cards.moment_of(stamp)
        question = questions.asked_at(connection, channel_id, actor_id, at)
        row = question and threads.seen(connection, channel_id, question.message_id)
        if not (question and row and row.thread_id):
            raise UsageError("hint.not_yours")
        place = call.installation.place_of(threads.by_id(connection, row.thread_id))
    stored = repeats.standing(ctx, question.memory_id) if question.memory_id else None
    return _Hint(question, stored, place, hinting.cause_of(place.channel, question.message_id))


def _judge(call: Call, hint: _Hint, *, same: bool) -> bool:
    """The question's words were not stored, so they are fetched now."""
    message = _fetch(call, hint)
    # What an edit has made of it is not what the answer was found for.
    if message is None or (same and message.edited_at):
        return verdicts.give(call.ctx, hint.question, "", None, same=same)
    wording = asking.gist(message.text, message.post_title)
    return verdicts.give(call.ctx, hint.question, wording, message.edited_at, same=same)


def _fetch(call: Call, hint: _Hint) -> Message | None:
    with unless_refused():
        message = call.installation.platform.message(hint.place, hint.question.message_id)
        if message and not call.installation.withholds(message):
            return codec.redacted(message)
    return None


def _judged(call: Call) -> Reply:
    return Reply(call.say("hint.judged"))


def _gone(call: Call, hint: _Hint, *, in_place: bool) -> Reply:
    if not in_place:
        outbox.delete(call.installation, hint.cause, call.place)
    return Reply(call.say("hint.gone"), in_place=in_place)
