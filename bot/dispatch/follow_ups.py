"""Goes on from the bot's last answer. What that cited is loaded anew, with this turn's access."""

from dataclasses import replace

from bot.calls import Call
from bot.commands import get, offered
from bot.dispatch import questions
from bot.dispatch.findings import Question, has_answer
from bot.queue import last_answers
from bot.render import cards
from bot.replies import Reply
from memory_core.answering import follow_ups
from memory_core.answering.topics import topic_of
from memory_core.conversation import intents
from memory_core.conversation.intents import Intent
from memory_core.memories import read
from memory_core.model import Stored
from memory_core.summaries.outline import is_summary
from memory_core.text.titles import headline

# After these, a later "and…?" still goes on from the question before them.
_ASIDES = (*intents.FOLLOW_UPS, Intent.CORRECTION, Intent.CHAT)
_EARLIER = 500


def why(call: Call, text: str) -> Reply | None:
    if (stored := _cited(call)) is None:
        return _unfollowed(call, text, Intent.WHY)
    if not follow_ups.reasons(call.ctx, stored):
        return _about(call, stored, call.say("asking.no_reason", id=stored.memory.id))
    questions.ask(call, Question(text, reasons_for=stored.memory.id))
    return None


def who(call: Call, text: str) -> Reply | None:
    if (stored := _cited(call)) is None:
        return _unfollowed(call, text, Intent.WHO)
    memory, say = stored.memory, call.say
    if names := follow_ups.deciders(stored):
        key = "asking.who_inferred" if memory.inferred else "asking.who_settled"
        return _about(call, stored, say(key, names=", ".join(names)))
    if is_summary(memory):
        return _about(call, stored, say("asking.who_unknown", id=memory.id))
    return _about(call, stored, say("asking.who_wrote", name=memory.source_agent, id=memory.id))


def when(call: Call, text: str) -> Reply | None:
    if (stored := _cited(call)) is None:
        return _unfollowed(call, text, Intent.WHEN)
    memory, say, zone = stored.memory, call.say, call.ctx.zone()
    moment = follow_ups.said_at(call.ctx, stored)
    day, changed = zone.day(moment), zone.day(memory.updated_at)
    told = say("asking.when", date=day, age=cards.age(moment, say))
    if memory.version > 1 and changed > day:
        told += " " + say("asking.when_changed", id=memory.id, date=changed)
    return _about(call, stored, told)


def narrowed(call: Call, text: str) -> Reply | None:
    stored, earlier = _cited(call), _earlier(call)
    if earlier is None and stored:
        earlier = Question(headline(stored.memory))
    if earlier is None:
        questions.ask(call, Question(text))
        return None
    together = follow_ups.joined(call.ctx, earlier.text, text)
    if together is None and stored and not intents.subject(text, Intent.NARROWED):
        # "Tell me more."
        return get.show(call, stored.memory.id)
    questions.ask(call, replace(earlier, text=together or f"{earlier.text} {text}"))
    return None


def correction(call: Call, text: str) -> Reply | None:
    if stored := _cited(call):
        return offered.correction(call, call.mention, stored)
    if intents.subject(text, Intent.CORRECTION) and has_answer(call, text):
        questions.ask(call, Question(text))
        return None
    return Reply(call.say("asking.nothing_to_correct"))


def share_cited(call: Call, text: str) -> float:
    """How much of what a text is about is in the memory that the last answer cited."""
    if (stored := _cited(call)) is None or not (topic := topic_of(text)).words:
        return 0
    said = f"{headline(stored.memory)}\n{stored.memory.content}"
    return len(topic.found_in(said)) / len(topic.words)


def _cited(call: Call) -> Stored | None:
    """The last answer's first source. If that is out of sight, no other stands in for it."""
    cited = call.last_answer.cited[:1] if call.last_answer else ()
    return next(iter(read.load(call.ctx, [*cited])), None)


def _earlier(call: Call) -> Question | None:
    """The question that began it. "And on Fridays?" takes the place of "and on Thursdays?"."""
    for said in reversed(call.last_answer.asked if call.last_answer else ()):
        if (message := last_answers.fetch(call.installation, said)) is None:
            return None
        text = (message.text if message.to_bot is None else message.to_bot)[:_EARLIER]
        intent = intents.read(text, call.ctx.encode_locally, after_answer=True).intent
        if intent == Intent.QUESTION:
            return Question(text, draws_on=(said.id,))
        if intent not in _ASIDES:
            return None
    return None


def _unfollowed(call: Call, text: str, intent: Intent) -> Reply | None:
    if not intents.subject(text, intent):
        return Reply(call.say("asking.nothing_before"))
    questions.ask(call, Question(text))
    return None


def _about(call: Call, stored: Stored, text: str) -> Reply:
    card = replace(
        cards.describe(call, stored, call.visible_channels()),
        excerpt=cards.passage(stored, ""),
        buttons=cards.result_buttons(stored, call.say),
    )
    return Reply(text, cards=(card,), cites=(stored.memory.id,))
