from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import text

from bot.platform import PlatformError
from tests.support.story import THREAD

QUESTION = "Relembra here. This thread has 9 messages. Shall I save a summary? 1=yes 2=no"


def talk(chat, script=THREAD, place="general bug"):
    """Play messages with no pause between them, then let the thread fall quiet."""
    chat.says(f":in {place}")
    for name, said in script:
        assert chat.says(f":as {name}" + " agent" * (name == "kiro"), said, wait=False) == ""
    chat.says(":as ana", wait=False)
    return chat.pause()


def summaries(chat):
    return [memory for memory in chat.ws.list() if memory.origin == "summary"]


def test_a_long_thread_gets_one_offer_at_its_pause_and_a_1_saves_it(chat):
    assert talk(chat).splitlines() == [QUESTION, "[Yes, save it] [No]"]
    assert chat.says("One more remark, which changes nothing") == ""
    assert "1 offer to sum up awaits" in chat.says("/memory-stats")

    said = chat.says("1")

    assert said.startswith("ana asked me to save a summary.\n\nSaved the summary as memory 4.")
    assert chat.says(":as bia", "1") == ""
    (summary,) = summaries(chat)
    assert (summary.confirmed, summary.category, summary.thread) == (True, "decision", "bug")
    assert chat.says("/memory-search orders database Postgres").splitlines()[1].startswith("#4")
    assert chat.says("/memory-search order").count("[Open]") == 2


def test_by_default_it_asks_in_portuguese(chat):
    chat.says("/memory-config language pt-BR")

    assert "Quer que eu salve um resumo? 1=sim 2=não" in talk(chat)
    assert chat.says("Não.") == "ana disse que não, então não vou salvar o resumo."
    assert (chat.says("1"), summaries(chat)) == ("", [])


@pytest.mark.parametrize(
    ("name", "value"), [("min_comments", 9), ("min_chars", 1510), ("enabled", "off")]
)
def test_a_thread_must_be_over_both_limits(chat, name, value):
    assert sum(len(said) for _, said in THREAD) == 1510
    chat.ws.configure(f"proactive_{name}", value)
    chat.ws.configure("proactive_settled", "off")

    assert talk(chat) == ""


def test_no_offer_comes_while_an_agents_question_is_unanswered(chat):
    assert (
        talk(chat, [*THREAD, ("kiro", "Shall I drop the old table?"), ("kiro", "Standing by.")])
        == ""
    )
    assert "1=yes 2=no" in chat.says("Not yet, keep it")


@pytest.mark.parametrize(
    ("lines", "counts"),
    [
        (["sim"], True),
        (["some other remark", "1"], True),
        (["some other remark", "sim"], False),
        (["some other remark", "@relembra sim"], True),
        (["how many replicas do we want?", "1"], False),
        ([":as kiro agent", "1"], False),
        (["1 more thing"], False),
        ([":in general other", "1"], False),
    ],
)
def test_what_counts_as_an_answer(chat, lines, counts):
    talk(chat)

    chat.says(*lines)

    assert len(summaries(chat)) == counts


def test_after_a_day_only_the_button_still_works(chat):
    talk(chat)
    last = chat.message("Scratch that")

    chat.happens(replace(last, id="late", text="1", sent_at=last.sent_at + timedelta(hours=25)))
    assert summaries(chat) == []
    assert "Saved the summary" in chat.says(":press Yes")
    assert "already answered" in chat.says(":press Yes")


def test_a_run_needs_an_agent_gets_one_offer_a_day_and_only_the_next_answer(chat):
    assert talk(chat, [("ana", said) for _, said in THREAD], "people") == ""
    assert "This conversation has 9 messages" in talk(chat, place="general")
    assert chat.says("some other remark", "1") == ""

    later = chat.message("Scratch that").sent_at + timedelta(hours=2)
    for number, message in enumerate(chat.session.platform.history(chat.session.place)[:9]):
        assert (
            chat.happens(
                replace(message, id=f"again{number}", sent_at=later + timedelta(seconds=number))
            )
            == ""
        )
    assert "we use Postgres" in chat.says(":press Yes")


def test_a_guests_yes_makes_a_proposal(chat):
    talk(chat)

    assert "Saved as proposal 4" in chat.says(":as gus guest", "1")
    assert summaries(chat) == []
    assert "Confirmed memory 4" in chat.says(":as ana", ":press Confirm")


@pytest.mark.parametrize("wanted", [True, False])
def test_an_offer_left_for_a_day_is_summed_up_if_the_setting_says_so(chat, wanted):
    chat.ws.configure("auto_summarize", wanted)
    talk(chat)
    with chat.ctx.write() as connection:
        connection.execute(
            text("UPDATE jobs SET due_at = '2020-01-01 00:00:00' WHERE kind = 'unanswered'")
        )

    assert ("Nobody answered for a day" in chat.pause()) == wanted
    assert [summary.confirmed for summary in summaries(chat)] == [False] * wanted


@pytest.mark.parametrize(
    "refusal", [{}, {"permanent": True}, {"retry_after": timedelta(seconds=1)}]
)
def test_an_offer_that_was_not_posted_is_neither_repeated_nor_answerable(
    chat, monkeypatch, refusal
):
    tries = []

    def refuse(reply, target):
        tries.append(reply)
        raise PlatformError("refused", **refusal)

    with monkeypatch.context() as patch:
        patch.setattr(chat.session.platform, "send", refuse)
        talk(chat)

    assert (chat.says("1", "more talk"), len(tries), summaries(chat)) == ("", 1, [])
    assert "offer" not in chat.says("/memory-stats")
