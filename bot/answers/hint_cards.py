"""How an earlier answer is shown to someone who asks again.

A button names the question by when it was sent, since a serial number would count hidden ones.
"""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot import calls
from bot.calls import Call
from bot.render import cards
from bot.replies import Button, Reply, Target
from memory_core.answering import repeats
from memory_core.answering.passages import excerpt_of
from memory_core.model import Stored
from memory_core.store.chat.questions import Question
from memory_core.summaries.outline import is_summary
from memory_core.text.excerpts import plain, shorten
from memory_core.text.plain import defused

_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_QUESTION, _WHOLE, _EXCERPT = 300, 1200, 700


def moment_of(stamp: int) -> datetime:
    return _EPOCH + min(stamp, 10**17) * _TICK


def answer(call: Call, stored: Stored) -> Reply:
    """The earlier question and its answer, with no verdict asked for."""
    say, memory = call.say, stored.memory
    card = cards.describe(call, stored, call.visible_channels())
    text = say("hint.outcome" if is_summary(memory) else "hint.note")
    if memory.question:
        text = say("hint.asked", question=shorten(defused(plain(memory.question)), _QUESTION))
        card = replace(card, title=say("hint.answer", id=memory.id), excerpt="")
    if len(memory.content) > _WHOLE or is_summary(memory):
        excerpt = excerpt_of(memory, memory.question or "", length=_EXCERPT)
        card = replace(card, excerpt=excerpt, buttons=(cards.open_button(stored, say),))
    elif memory.question or memory.content != memory.title:
        card = replace(card, body=memory.content)
    return Reply(text, cards=(card,), cites=(memory.id,))


def private(call: Call, question: Question, stored: Stored, *, may_post: bool = True) -> Reply:
    """It may ask the platform who reads the channel."""
    buttons = _verdicts(call, question, is_public=False) if question.outcome != "accepted" else ()
    if may_post and repeats.standing(for_the_room(call).ctx, stored.memory.id):
        action = f"hint-post:{_stamp(question)}:{stored.memory.version}"
        buttons = (*buttons, Button(call.say("hint.post"), action))
    return replace(answer(call, stored), buttons=buttons)


def public(call: Call, question: Question, stored: Stored) -> Reply:
    return replace(answer(call, stored), buttons=_verdicts(call, question, is_public=True))


def pointer(call: Call, question: Question) -> Reply:
    """For a platform with no private posts: one line that shows nothing of the answer."""
    say, stamp = call.say, _stamp(question)
    buttons = (
        Button(say("hint.show"), f"hint-show:{stamp}", "primary"),
        Button(say("hint.decline"), f"hint-decline:{stamp}"),
    )
    return Reply(say("hint.pointer"), buttons=buttons)


def for_the_room(call: Call, target: Target | None = None) -> Call:
    """The same person, held to what every reader of the channel may see."""
    return calls.for_reply(call.installation, call.author, target or Target(call.place))


def _verdicts(call: Call, question: Question, *, is_public: bool) -> tuple[Button, ...]:
    named = f"{_stamp(question)}:{is_public:d}"
    return (
        Button(call.say("hint.same"), f"hint-same:{named}", "primary"),
        Button(call.say("hint.other"), f"hint-other:{named}"),
    )


def _stamp(question: Question) -> int:
    return (question.at - _EPOCH) // _TICK
