from dataclasses import replace
from types import SimpleNamespace

from bot.events import Author
from bot.history.catch_up import catch_up
from tests.support.traces import traces


def test_a_message_that_was_deleted_while_it_waited_in_the_queue_is_not_kept(chat):
    """The server stopped with both still to be read, and the catch-up got to run first."""
    chat.says("Good morning")
    said = replace(chat.message("Good morning"), author=Author("kiro", "kiro", "agent"))
    stays = replace(said, id="m1", text="The cause is a missing column in the billing export.")
    deleted = replace(said, id="m2", text="The importer skips every row that has a quokka in it.")
    chat.session.platform.post(stays)
    chat.bot.handle(stays)
    chat.bot.handle(deleted)

    installation = chat.bot.installation(said.place.server)
    catch_up(installation, SimpleNamespace(payload={"channel": said.place.channel}))
    chat.pause()

    assert chat.contents() == [stays.text]
    assert traces(chat.ctx, "quokka") == []
