"""A shared message is read only if all may see it, and stays its author's."""

from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

import pytest

from bot.events import Author, Message, MessagesDeleted, Place, SaveRequested, Share, Unread
from bot.queue import codec
from memory_core.privacy import erase, subjects

DECISION = "Decided: the ledger moves to Postgres on Monday, and Olga runs it."
COMMENT = "This settles our question about the reports."
REFUSED = "I didn't read a shared message"


class Sharing:
    """The terminal has no links and no way to share, so these are given to it."""

    def __init__(self, chat):
        self.chat, self.ids, platform = chat, count(1), chat.session.platform
        platform.parse_link = lambda server, link: (Place(server, link.split()[0]), link.split()[1])

    def posts(self, name, channel, text, thread=None, **more):
        message = Message(
            place=Place("local", channel, thread),
            id=f"m{next(self.ids)}",
            author=Author(name, name),
            text=text,
            sent_at=datetime.now(UTC),
            **more,
        )
        self.chat.session.platform.post(message)
        self.chat.happens(message)
        return message

    def shares(self, original, text=COMMENT, thread=None):
        share = Share(f"{original.place.channel} {original.id}")
        return self.posts("ana", "general", text, thread, shares=(share,))

    def saves(self, message):
        asked = {"id": f"r{next(self.ids)}", "author": Author("carla", "carla"), "responder": "r"}
        return self.chat.happens(SaveRequested(**asked, place=message.place, message_id=message.id))

    def deletes(self, message):
        self.chat.happens(MessagesDeleted(place=message.place, ids=(message.id,)))

    def edits(self, message, text):
        self.chat.session.place = message.place
        self.chat.edits(message.text, text)

    def erases(self, name):
        erase.erase(self.chat.ctx, subjects.person(self.chat.ctx, f"terminal:{name}"))

    def kept(self):
        ws = self.chat.ws
        versions = (version for memory in ws.list() for version in (memory, *ws.history(memory.id)))
        return "\n".join(f"{one.title}\n{one.content}" for one in versions)


@pytest.fixture
def team(chat):
    return Sharing(chat)


@pytest.fixture
def original(team):
    return team.posts("bruno", "backend", DECISION)


@pytest.fixture(params=["alone", "in a thread"])
def sharing(request, team, original):
    thread = "m2" if request.param == "in a thread" else None
    if thread:
        team.posts("carla", "general", "Which database do the reports read from?", thread)
    return team.shares(original, thread=thread)


def test_it_is_kept_under_its_authors_name(team, sharing):
    assert REFUSED not in team.saves(sharing)
    assert f"bruno: {DECISION}" in team.kept()


def test_with_no_comment_the_memory_is_its_authors(team, original):
    team.saves(team.shares(original, ""))

    (memory,) = team.chat.ws.list()
    assert (memory.source_agent, memory.saved_by, memory.content) == ("bruno", "carla", DECISION)


def test_it_goes_with_the_original(team, original, sharing):
    team.saves(sharing)
    team.deletes(original)

    assert "Postgres" not in team.kept()
    assert "reports" in team.kept()


def test_it_goes_with_the_message_that_shared_it(team, sharing):
    team.saves(sharing)
    team.deletes(sharing)

    assert "Postgres" not in team.kept()


def test_it_loses_what_its_author_edits_out(team, original, sharing):
    team.saves(sharing)
    team.edits(original, "Decided: the ledger moves to Postgres on Monday.")

    assert "Olga" not in team.kept()
    assert "bruno: Decided: the ledger moves to Postgres" in team.kept()


def test_it_follows_an_edit_only_while_its_channel_is_public(team, original, sharing):
    respelt = DECISION.replace("Postgres", "PostgreSQL")
    team.saves(sharing)

    team.edits(original, respelt)
    assert f"bruno: {respelt}" in team.kept()
    team.chat.says(":private backend bruno")
    team.edits(replace(original, text=respelt), "Olga is leaving in March, so nothing moves.")

    assert "Olga" not in team.kept()


def test_it_goes_when_its_author_is_erased_and_is_not_read_again(team, original, sharing):
    team.saves(sharing)
    team.erases("bruno")

    assert "Postgres" not in team.kept()
    assert "bruno" not in team.kept()
    assert "reports" in team.kept()
    assert REFUSED in team.saves(team.shares(original))


def test_it_goes_when_its_channel_is_erased(team, sharing):
    team.saves(sharing)
    team.chat.says("/memory-admin erase #backend", ":press Erase")

    assert "Postgres" not in team.kept()
    assert "reports" in team.kept()


def test_it_goes_when_the_original_is_purged(team, original, sharing):
    team.saves(original)
    team.saves(sharing)
    team.chat.ws.forget(1, purge=True)

    assert "Postgres" not in team.kept()


def test_it_stays_when_who_shared_it_is_erased(team, original):
    team.saves(team.shares(original))
    team.erases("ana")

    (memory,) = team.chat.ws.list()
    assert (memory.source_agent, memory.content) == ("bruno", f"- bruno: {DECISION}")


@pytest.mark.parametrize("doubt", ["private", "guest", "opted out", "deleted"])
def test_in_doubt_it_is_not_read_and_the_reply_says_so(team, original, sharing, doubt):
    platform = team.chat.session.platform
    if doubt == "private":
        platform.make_private("backend", ["ana", "bruno", "carla"])
    elif doubt == "guest":
        platform.cast("gus", "guest")
    elif doubt == "opted out":
        team.chat.says(":as bruno", "/memory-privacy opt-out")
    else:
        team.deletes(original)

    assert REFUSED in team.saves(sharing)
    assert "Postgres" not in team.kept()
    assert "reports" in team.kept()


def test_a_message_with_nothing_to_read_says_why_nothing_was_saved(team):
    team.chat.ws.configure("language", "pt-BR")
    said = team.saves(team.posts("ana", "general", "", unread=(Unread("image"), Unread("image"))))

    assert "Essa mensagem não tem texto que eu possa salvar.\nNão li 2 imagens." in said
    assert team.chat.ws.list() == []


def test_the_queue_holds_neither_shared_words_nor_file_names_and_reads_an_older_job():
    message = Message(
        place=Place("T", "C"), id="1", author=Author("U", "u"), text="", sent_at=datetime.now(UTC)
    )
    older = codec.dump_event(message)
    del older["event"]["shares"], older["event"]["unread"]
    full = replace(
        message,
        shares=(Share("link", replace(message, text=DECISION)),),
        unread=(Unread("file", "salaries.pdf"),),
    )

    assert codec.load_event(older) == message
    assert codec.load_event(codec.dump_event(full)) == replace(
        message, shares=(Share("link"),), unread=(Unread("file"),)
    )
