"""A public reply is in the language of what it answers, unless one is set."""

import pytest

from memory_core.text.languages import first_told, leaning
from tests.support.chat import Chat

ENGLISH, PORTUGUESE = "I found nothing", "Não achei nada"


@pytest.fixture
def chat(database_url):
    with Chat(database_url, language=None) as opened:
        yield opened


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("where does staging run?", "en"),
        ("thanks!", "en"),
        ("cade o runbook do deploy", "pt-BR"),
        ("qual é o timeout do load balancer?", "pt-BR"),
        ("deu isso aqui: TypeError: the object is not of the type that we need", "pt-BR"),
        ("olha o log\n```\nthe server is not in the pool and it was removed\n```", "pt-BR"),
        ("is José in São Paulo?", "en"),
        ("`if x is not None`", None),
        ("kafka", None),
        ("tl;dr", None),
    ],
)
def test_a_message_is_told_by_its_own_prose(text, language):
    assert first_told(leaning(text)) == language


def test_an_answer_follows_its_question_and_is_portuguese_in_doubt(chat):
    assert PORTUGUESE in chat.says("@relembra zanzibar")
    assert ENGLISH in chat.says("@relembra where is the zanzibar runbook?")
    assert ENGLISH in chat.says("@relembra zanzibar")
    assert PORTUGUESE in chat.says("@relembra onde fica o runbook do zanzibar?")
    assert ENGLISH in chat.says(":dm", "where is the zanzibar runbook?")


def test_a_short_message_takes_the_language_of_its_thread(chat):
    chat.says(":in ops a", "The printer is out of toner and I have no idea where to get more")
    assert "short version" in chat.says("@relembra tl;dr")
    chat.says(":in ops b", "A impressora está sem toner e não sei onde tem mais")
    assert "versão curta" in chat.says("@relembra tl;dr")
    assert ENGLISH in chat.says("@relembra where do we keep the toner?")


def test_a_direct_message_is_answered_in_its_own_language(chat):
    assert ENGLISH in chat.says(":dm", "where is the runbook?")
    assert PORTUGUESE in chat.says("onde fica o runbook do plantão?")


def test_the_setting_reads_auto_until_a_language_is_set(chat):
    assert "`language` auto" in chat.says("/memory-config")
    assert "`pt-BR`" in chat.says("/memory-config language pt-BR")
    assert "`auto`" in chat.says("/memory-config language auto")


def test_a_language_that_is_set_holds_until_it_is_reset(chat):
    chat.says("/memory-config language pt-BR #general")
    assert PORTUGUESE in chat.says("@relembra where is the runbook?")
    assert ENGLISH in chat.says(":in other", "@relembra where is the runbook?")

    chat.says(":in general", "/memory-config language reset #general")
    assert ENGLISH in chat.says("@relembra where is the runbook?")


@pytest.mark.parametrize("answer", ["1=sim", "1=yes"])
@pytest.mark.parametrize(
    ("line", "offer", "saved"),
    [
        ("We have to look at how the cache is doing", "1=yes 2=no", "Saved the summary"),
        ("A gente tem que ver como está o cache", "1=sim 2=não", "Salvei o resumo"),
    ],
    ids=["en", "pt"],
)
def test_an_offer_follows_its_thread_and_takes_either_answer(chat, line, offer, saved, answer):
    chat.ws.configure("proactive_min_comments", 2)
    chat.ws.configure("proactive_min_chars", 200)
    chat.says(":in ops cache", *(f"{line} {number}" for number in range(6)), wait=False)

    assert offer in chat.pause()
    assert saved in chat.says(answer)


def test_a_private_hint_is_in_the_language_of_its_question(chat):
    chat.ws.save("Use the VPN.", question="How do I reach the staging database?")

    assert "Someone asked this before" in chat.says(
        ":as carla", "how to reach the staging database"
    )
