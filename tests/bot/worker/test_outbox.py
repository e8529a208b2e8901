"""Reactions, unasked private posts, direct messages and deletions, through the queue."""

import pytest

from adapters.terminal.platform import SERVER
from bot.events import Reacted
from bot.platform import PlatformError
from bot.queue import outbox
from bot.replies import Button, Reply, Target
from bot.worker import reactions


@pytest.fixture
def installation(chat):
    return chat.bot.installation(SERVER)


@pytest.fixture
def heard(monkeypatch):
    events = []
    monkeypatch.setattr(reactions, "on_reaction", lambda _, event: events.append(event))
    return events


def test_only_reactions_that_the_bot_acts_on_cost_a_job(chat, heard):
    chat.says(":as ana", "The VPN is slow", "Lunch?", ":as bia")
    for emoji in ("❌", "❌", "🎉", "white_check_mark"):
        chat.react(emoji, "vpn")
    chat.react("x", "vpn", remove=True)

    message = chat.message("VPN")
    assert {(one.message_id, one.author.id) for one in heard} == {(message.id, "bia")}
    assert [(e.emoji, e.removed) for e in heard] == [("❌", False), ("✅", False), ("❌", True)]
    fetched = chat.session.platform.message(message.place, message.id)
    assert fetched.reactions == ("🎉", "✅")
    assert fetched.reacted_by == (("🎉", "bia"), ("✅", "bia"))


def test_a_redelivered_reaction_counts_once(chat, heard):
    chat.says("Lunch?")
    message = chat.message("Lunch")
    for _ in range(2):
        chat.happens(Reacted(message.place, message.id, message.author, "✅", id="once"))
    assert len(heard) == 1


def test_the_bots_reaction_comes_and_goes_and_is_not_taken_for_a_persons(chat, installation):
    chat.says("Lunch?")
    message = chat.message("Lunch")
    for cause in ("put", "put again"):
        outbox.react(installation, cause, message.place, message.id, "📌")
    chat.pause()
    assert chat.reactions("Lunch") == ["📌"]
    assert chat.session.platform.message(message.place, message.id).reactions == ()

    outbox.react(installation, "take", message.place, message.id, "📌", remove=True)
    chat.pause()
    assert chat.reactions("Lunch") == []


def test_a_private_post_and_its_buttons_are_one_persons(chat, installation):
    reply = Reply("Psst.", buttons=(Button("Open", "open:1"),))
    target = Target(chat.session.place, user="ana", private=True)
    outbox.post(installation, "psst", reply, target, unasked=True)
    outbox.tell(installation, "weekly", "bia", Reply("Still true?"))

    said = chat.pause()
    assert "relembra → ana\nPsst." in said and "relembra → bia\nStill true?" in said
    assert (chat.shown_privately("ana"), chat.told("bia")) == ([reply], [Reply("Still true?")])
    assert chat.screen.find_button("ana", "Open") and not chat.screen.find_button("bia", "Open")


def test_a_post_is_deleted_once_it_is_out(chat, installation):
    place = chat.session.place
    outbox.post(
        installation, "hint", Reply("See", buttons=(Button("Go", "open:1"),)), Target(place)
    )
    outbox.delete(installation, "hint", place)
    chat.pause()
    assert chat.screen.removed == [outbox.posted_as(installation, "hint")]
    assert chat.screen.find_button("you", "Go") is None


def test_refusals_are_no_failures(chat, installation, monkeypatch, caplog):
    def refuse(*_, **__):
        raise PlatformError("No permission.", permanent=True)

    monkeypatch.setattr(chat.session.platform, "react", refuse)
    monkeypatch.setattr(chat.session.platform, "send", refuse)
    place = chat.session.place
    outbox.react(installation, "a", place, "1", "📌")
    outbox.tell(installation, "b", "ana", Reply("Hello"))
    outbox.post(installation, "c", Reply("Hello"), Target(place, user="ana", private=True))
    chat.pause()
    assert not chat.ctx.health.spells() and not caplog.records


@pytest.mark.parametrize(
    ("text", "others"),
    [("@bia, is it up?", True), ("@relembra hi", False), ("@here is @types/node a@b.c ok?", False)],
)
def test_a_message_says_whether_it_mentions_someone_else(chat, text, others):
    chat.says(text)
    assert chat.message(text).mentions_others is others


def test_a_button_in_a_direct_message_that_the_bot_began_works(chat, installation):
    chat.ws.save("Staging runs on db-c")
    outbox.tell(installation, "weekly", "you", Reply("Still?", buttons=(Button("See", "open:1"),)))
    chat.pause()
    assert "db-c" in chat.says(":press See")
