"""Scenes that the tests of erasing share."""

from bot.events import Author, SaveRequested

FINDING = "The cause is a missing column in the export. I fixed it in billing/export.py."
DECISION = "We decided to keep the default at zero until finance answers."


def thread(chat):
    """Ana opens it, with the word quokka. Memory 1 is that, 2 the capture and 3 the summary."""
    chat.says(":in general bug", ":as ana", "Invoices fail since the quokka release, any idea?")
    chat.says(":as kiro agent", FINDING, ":as bia", DECISION)
    assert "Saved the summary" in chat.says("/memory-save")
    chat.says(":in general")


def reacts(chat, name, containing):
    message = chat.message(containing)
    asked = {"id": f"{name}:{message.id}", "place": message.place, "author": Author(name, name)}
    return chat.happens(SaveRequested(**asked, message_id=message.id))
