"""A mention writes only when it plainly asks to."""

import pytest

from bot.dispatch import mentions
from tests.bot.dispatch.wordings import WORDINGS

TALK = (":in general cache", ":as ana", "Which cache do we take?", ":as bia", "Let's go with Redis")


@pytest.mark.parametrize(("in_channel", "in_thread", "text"), WORDINGS)
def test_a_mention_is_read_as_it_was_meant(in_channel, in_thread, text):
    meant = [mentions.parse(text, "memory", in_thread=where) for where in (False, True)]
    read = [one.name if isinstance(one, mentions.Order) else "?" for one in meant]
    assert read == [in_channel, in_thread]


@pytest.mark.parametrize("talk", [(), TALK], ids=["channel", "thread"])
def test_a_question_that_opens_with_a_saving_verb_saves_nothing_and_says_how_to(chat, talk):
    chat.says(*talk)

    for text in ("remember when we moved the db", "save the date"):
        assert "`save: your note`" in chat.says(f"@relembra {text}")
    chat.says("@relembra summarize https://blog.example/post")
    assert chat.contents() == []

    chat.says("@relembra save: the date")
    assert chat.contents() == ["the date"]


def test_a_question_that_opens_with_an_id_changes_nothing(chat):
    chat.says("/memory-save The migration ends in May")

    said = chat.says("@relembra update 1 person on the migration")
    chat.says("@relembra forget 1?")

    assert "changed nothing" in said
    assert "ends in May" in said
    assert chat.contents() == ["The migration ends in May"]


@pytest.mark.parametrize("opening", ["remember that", "lembra que", "anota que", "save:"])
def test_a_note_in_a_thread_is_saved_alone(chat, opening):
    chat.says(*TALK, f"@relembra {opening} the on-call phone is 555 0100")
    assert chat.contents() == ["the on-call phone is 555 0100"]

    chat.says("@relembra save this thread")
    assert "Redis" in chat.contents()[1]
    assert "555" not in chat.contents()[1]


def test_an_agent_that_names_a_command_means_it(chat):
    chat.says(":as kiro agent", "@relembra save deploy window fridays")
    chat.says("@relembra update 1 windows on mondays")

    assert chat.contents() == ["windows on mondays"]


@pytest.mark.parametrize(
    ("speaker", "text", "saves"),
    [
        ("ana", "resume", True),
        ("kiro agent", "summarize this thread", True),
        ("ana", "summarize this thread", False),
        ("kiro agent", "tl;dr", False),
    ],
)
def test_a_verb_of_summing_up_saves_as_a_command_and_not_in_a_sentence(chat, speaker, text, saves):
    chat.says(*TALK, f":as {speaker}", f"@relembra {text}")

    assert ["Redis" in one for one in chat.contents()] == [True] * saves


def test_a_verb_of_summing_up_saves_the_thread_that_it_links_to():
    link = "https://acme.slack.com/archives/C1/p1700000000000100"

    meant = mentions.parse(f"resume <{link}>", "memory", in_thread=False, is_chat_link=link.__eq__)

    assert meant == mentions.Order("save", f"<{link}>")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("for the record, we picked Postgres", "Shall I save this note?"),
        ("tem pendência sobre o checkout?", "Nothing is open"),
    ],
)
def test_a_terse_note_or_request_is_not_searched_for(chat, text, shown):
    assert shown in chat.says(f"@relembra {text}")
    assert chat.contents() == []
