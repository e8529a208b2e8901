"""Writes that a mention only seemed to ask for. Each is shown first, and waits for a button."""

from dataclasses import replace

from bot.calls import Call
from bot.commands import arguments, outdated, save, update
from bot.commands.spec import Buttons
from bot.errors import UsageError
from bot.events import Message
from bot.queue import last_answers
from bot.render import cards
from bot.replies import Button, Card, Reply
from memory_core.conversation import intents
from memory_core.conversation.intents import Intent
from memory_core.memories import read
from memory_core.model import Memory, Stored
from memory_core.statements.amending import amended
from memory_core.summaries.outline import is_summary
from memory_core.text import languages
from memory_core.text.excerpts import excerpt


def save_button(call: Call) -> Button:
    """For the talk at hand."""
    action = "save-thread" if call.place.thread else "latest"
    return Button(call.say("offered.save_summary"), action, "primary")


def talk(call: Call) -> Reply:
    return Reply(call.say("offered.talk"), buttons=(save_button(call),))


def note(call: Call, message: Message) -> Reply:
    if not (text := _statement(message, Intent.NOTE)):
        return talk(call)
    number = last_answers.offer(call.installation, message)
    button = Button(call.say("offered.save_note"), f"save-note:{number}", "primary")
    return Reply(call.say("offered.note"), (Card(excerpt=excerpt(text)),), (button,))


def correction(call: Call, message: Message, stored: Stored) -> Reply:
    say, memory = call.say, stored.memory
    if (content := _corrected(call, memory, message)) is None:
        return replace(outdated.offer(call, memory.id), cites=(memory.id,))
    number = last_answers.offer(call.installation, message)
    action = f"correct:{memory.id}:{memory.version}:{number}"
    return Reply(
        say("offered.correction", id=memory.id),
        cards=cards.changes(memory.content, content, say),
        buttons=(
            Button(say("offered.correct", id=memory.id), action, "primary"),
            cards.edit_button(memory.id, say),
        ),
        cites=(memory.id,),
    )


def _save_note(call: Call, number: int) -> Reply:
    message = _own_mention(call, number)
    return save.save_alone(replace(call, message=message), _statement(message, Intent.NOTE))


def _correct(call: Call, memory_id: int, version: int, number: int) -> Reply:
    memory = read.peek(call.ctx, memory_id).memory
    content = _corrected(call, memory, _own_mention(call, number))
    if memory.version != version or content is None:
        raise UsageError("offered.changed", id=memory_id)
    return update.correct(call, memory, content)


def _own_mention(call: Call, number: int) -> Message:
    """What is written is signed by whoever presses, so the words must be theirs."""
    message = last_answers.offered(call.installation, call.place, number)
    if message is None:
        raise UsageError("offer.gone")
    if message.author.id != call.author.id:
        raise UsageError("offered.not_yours")
    return message


def _corrected(call: Call, memory: Memory, message: Message) -> str | None:
    """None if the message does not say what is right."""
    if not (said := _statement(message, Intent.CORRECTION)):
        return None
    # A summary's lines are other people's words.
    worked_in = None if is_summary(memory) else amended(memory.content, said)
    # In the memory's language, so that it is the same for whoever reads or presses.
    language = languages.first_told(languages.leaning(memory.content), languages.leaning(said))
    label = call.installation.translator(language or call.ctx.config.language)("offered.label")
    return worked_in or f"{memory.content}\n\n{label} {said}"


def _statement(message: Message, intent: Intent) -> str:
    return intents.statement(arguments.as_prose(message.to_bot or ""), intent)


WRITES: Buttons = {
    "save-thread": lambda call: save.run(call, ""),
    "save-note": _save_note,
    "correct": _correct,
}
