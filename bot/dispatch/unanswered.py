"""Keeps the questions that the bot could not answer, for the console's list of gaps."""

from bot.calls import Call
from bot.events import Message
from bot.installation import Installation
from memory_core.access import Channel
from memory_core.answering import gaps


def keep(call: Call, question: str) -> None:
    """Only a question that is all in its own message, whose edits it can then follow."""
    if question in (call.mention.to_bot or ""):
        _note(call.installation, call.channel, call.mention, question)


def reword(installation: Installation, channel: Channel, message: Message) -> None:
    """After an edit that has left it a question."""
    _note(installation, channel, message, (message.to_bot or "").strip(" ,:;"))


def _note(installation: Installation, channel: Channel, message: Message, question: str) -> None:
    if not (message.direct or channel.state == "fixed" or installation.withholds(message)):
        gaps.note(installation.ctx, channel.id, message.id, question, message.edited_at)
