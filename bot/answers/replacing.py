"""When a question that was offered one answer is given another, asks which of the two stands."""

from dataclasses import replace

from bot import calls
from bot.answers import hinting
from bot.events import Message
from bot.installation import Installation
from bot.queue import codec, outbox
from bot.render import replacements
from bot.replies import Reply
from memory_core.answering import repeats
from memory_core.model import Stored
from memory_core.store.chat import questions
from memory_core.store.database import Connection
from memory_core.store.queue.jobs import Job


def after_keep(
    installation: Installation, connection: Connection, stored: Stored, asked: tuple[Message, ...]
) -> None:
    """`asked` are the messages of the question that `stored` answers."""
    for message in asked:
        question = questions.find(connection, stored.channel_id, message.id)
        if question and question.memory_id not in (None, stored.memory.id):
            # Only who asked and where are needed, so the job holds none of their words.
            bare = Message(
                place=message.place,
                id=message.id,
                author=replace(message.author, name=""),
                text="",
                sent_at=message.sent_at,
            )
            pair = {"old": question.memory_id, "new": stored.memory.id}
            installation.enqueue(
                "other_answer",
                "{old}:{new}".format_map(pair),
                codec.dump_event(bare) | pair,
                channel_id=stored.channel_id,
            )


def ask(installation: Installation, job: Job) -> None:
    """The asker has seen both. A guest can replace nothing, so theirs is put to the channel."""
    message = codec.load(Message, job.payload["event"])
    channel = installation.known_channel(message.place.channel)
    settings = installation.ctx.settings(channel.id if channel else 0)
    if settings.answer_hints == "off" or not installation.platform.can_prompt(message.place):
        return
    if not calls.is_member(installation, message, settings):
        settings = replace(settings, answer_hints="public")
    call = calls.for_reply(
        installation, message.author, hinting.target_for(installation, message, settings)
    )
    with call.ctx.write():
        old, new = (repeats.standing(call.ctx, job.payload[one]) for one in ("old", "new"))
        if old and new:
            told = Reply(call.say("hint.other_answer", id=new.memory.id), cites=(new.memory.id,))
            reply = replacements.asking(call, told, new, [old], "hint.replaces")
            cause = f"other-answer:{old.memory.id}:{new.memory.id}"
            outbox.post(installation, cause, reply, call.target, unasked=True)
