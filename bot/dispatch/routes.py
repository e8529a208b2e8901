"""Takes a mention to the handler of its command, or of what it seems to ask."""

from collections.abc import Callable

from bot.calls import Call
from bot.commands import catalogue, digest, offered, save
from bot.dispatch import follow_ups, mentions, questions, this_thread, who_knows
from bot.dispatch.findings import Question, has_answer
from bot.dispatch.mentions import Order
from bot.events import Message
from bot.queue import outbox
from bot.replies import Reply
from memory_core.conversation import intents
from memory_core.conversation.intents import Guess, Intent

_WELCOME = "👍"
_ABOUT_LAST = (Intent.WHY, Intent.WHO, Intent.WHEN)
_WITHOUT_SUBJECT = (*_ABOUT_LAST, Intent.SEEN, Intent.SUM_UP)
_SMALL_TALK = (Intent.THANKS, Intent.CHAT)

# It gets the mention's words, and returns the reply or else has queued it.
Handler = Callable[[Call, str], Reply | None]


def answer(call: Call, message: Message) -> None:
    installation, text = call.installation, (message.to_bot or "").strip(" ,:;")
    meant = mentions.parse(
        message.to_bot or "",
        call.say.prefix,
        in_thread=message.place.thread is not None,
        after_answer=call.last_answer is not None,
        encode=call.ctx.encode_locally,
        from_agent=message.author.kind != "person",
        is_chat_link=lambda url: bool(installation.platform.parse_link(installation.server, url)),
    )
    if not isinstance(meant, Order):
        reply = HANDLERS[_checked(call, text, meant)](call, text)
    elif meant.name == mentions.NOTE:
        reply = save.save_alone(call, meant.text)
    else:
        reply = catalogue.run(call, meant.name, meant.text)
    if reply:
        outbox.post(installation, call.cause, reply, call.target)


def _checked(call: Call, text: str, guess: Guess) -> Intent:
    """A doubtful guess must not cost someone the answer to a question with a subject of its own.

    A subject that is in the memory last cited is not its own: "why not 30?".
    """
    intent = guess.intent
    if not guess.is_sure:
        if intent == Intent.NARROWED and has_answer(call, text):
            return Intent.QUESTION
        if (
            intent in _ABOUT_LAST
            and follow_ups.share_cited(call, intents.subject(text, intent)) == 1
        ):
            return intent
        if intent == Intent.EXPERT and not who_knows.names_anyone(call, text):
            intent = Intent.QUESTION
        if intent == Intent.QUESTION and follow_ups.share_cited(call, text):
            return Intent.QUESTION if has_answer(call, text) else Intent.NARROWED
    if intent not in (*_WITHOUT_SUBJECT, *_SMALL_TALK) or not intents.subject(text, intent):
        return intent
    if intent in _WITHOUT_SUBJECT:
        return intent if guess.is_sure else Intent.QUESTION
    # Words that small talk is not known to have may be all of a name.
    is_name = not guess.is_sure and intents.subject(text, intent) == text.strip("?!. ")
    is_answered = (intent == Intent.CHAT or not guess.is_sure) and has_answer(call, text)
    return Intent.QUESTION if is_name or is_answered else intent


def _ask(call: Call, text: str) -> None:
    questions.ask(call, Question(text))


def _recap(call: Call, text: str) -> Reply | None:
    if (reply := digest.in_words(call, text)) is None:
        _ask(call, text)
    return reply


def _acknowledge(call: Call, _text: str) -> None:
    outbox.react(call.installation, call.cause, call.place, call.mention.id, _WELCOME)


HANDLERS: dict[Intent, Handler] = {
    Intent.QUESTION: _ask,
    Intent.RECAP: _recap,
    Intent.OPEN: digest.open_in_words,
    Intent.EXPERT: who_knows.answer,
    Intent.WHY: follow_ups.why,
    Intent.WHO: follow_ups.who,
    Intent.WHEN: follow_ups.when,
    Intent.NARROWED: follow_ups.narrowed,
    Intent.CORRECTION: follow_ups.correction,
    Intent.SEEN: this_thread.seen_before,
    Intent.SUM_UP: this_thread.sum_up,
    Intent.SAVE: lambda call, _: offered.talk(call),
    Intent.NOTE: lambda call, _: offered.note(call, call.mention),
    Intent.THANKS: _acknowledge,
    Intent.CHAT: lambda call, _: Reply(call.say("asking.small_talk")),
}
