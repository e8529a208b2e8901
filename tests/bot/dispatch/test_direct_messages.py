"""Direct messages, and the front page that they and Slack's App Home share."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from memory_core.store.tables import metadata
from tests.support.endings import OPEN, number_of
from tests.support.traces import traces


@pytest.fixture
def board(chat):
    chat.says(":private board ana", ":as ana", ":in board", "/memory-save The merger closes in May")
    return chat


def test_it_is_answered_with_the_askers_own_access(board):
    question = "when does the merger close?"

    assert "in May" not in board.says(":in general", f"@relembra {question}")
    assert "in May" in board.says(":dm", question)
    assert "in May" not in board.says(":as bia", question)
    assert (len(board.told("ana")), len(board.told("bia"))) == (1, 1)


def test_nothing_said_there_is_stored_and_yet_earlier_turns_can_be_read(chat):
    said = ["We decided to move the zanzibar cluster to Friday, for good. " * 5, "why zanzibar?"]
    chat.says(":as ana", ":dm", *said)

    assert chat.contents() == [] and not any(
        name in metadata.tables for name in traces(chat.ctx, "zanzibar")
    )
    turns = chat.session.platform.history(chat.session.place)
    assert [one.to_bot for one in turns] == [text.strip() for text in said]
    assert chat.session.platform.history(chat.session.place, limit=1) == turns[1:]


def test_a_redelivery_or_an_edit_is_not_answered_again(chat):
    assert chat.says(":dm", "help")
    message = chat.message("help")

    assert chat.happens(message) == ""
    assert chat.happens(replace(message, id="other", edited_at=datetime.now(UTC))) == ""


def test_what_is_saved_there_is_that_persons_alone(chat):
    assert "memory 1" in chat.says(":as ana", ":dm", "save: My locker code hint is the dog")

    assert "the dog" in chat.says(":in general", "/memory-search locker")
    assert "the dog" not in chat.says("@relembra search locker")
    assert "the dog" not in chat.says(":as you", "/memory-search locker", ":dm", "get 1")


@pytest.mark.parametrize("name", ["connect", "console"])
def test_a_secret_is_never_left_in_the_conversation(chat, name):
    assert "is a secret" in chat.says(":dm", name)
    assert "http" in chat.says(f"/memory-{name}")


def test_home_shows_each_their_own_decisions_and_proposals(board):
    board.ws.save("We sell the Lisbon office", category="decision", channel="terminal:board")
    board.ws.save("Deploys move to Tuesday", category="decision")
    board.says(":as gus guest", ":in general", "/memory-save The wifi is slow")

    guests = board.says(":dm", "home")
    bias, anas = board.says(":as bia", "Início"), board.says(":as ana", "home")

    assert "Nothing is waiting" in guests and "none yet" in guests
    assert "Tuesday" in bias and "Lisbon" not in bias
    assert anas.index("A proposal is waiting") < anas.index("Tuesday") < anas.index("Lisbon")
    assert "wifi" in board.says(":press Review")


def test_a_thread_is_settled_from_home_by_someone_who_was_in_it(chat):
    chat.says(":in general cache")
    for name, text in OPEN:
        chat.says(f":as {name}", text)
    chat.says("@relembra save", ":dm")

    assert "Nothing is waiting" in chat.says(":as dora", "home")
    assert "Nothing is waiting" in chat.says(":as caio guest", "home")
    question = chat.says(":as bia", "home", ":press Say how it ended")
    chat.says(f":press {number_of(question, 'Redis')}")

    assert not chat.ws.list()[0].inferred
    assert "Nothing is waiting" in chat.says("home")
