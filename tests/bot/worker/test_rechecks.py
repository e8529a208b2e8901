from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from bot.events import Connected
from bot.outside import briefing
from bot.worker import rechecks
from memory_core import NotAllowedError, Viewer, Workspace
from memory_core.memories import stale
from tests.support.aging import age

FACT = "The staging database listens on port 6543"
TODAY = datetime.now(UTC).replace(hour=10)
MONDAY = TODAY + timedelta(days=7 - TODAY.weekday())


@pytest.fixture
def old(chat):
    """Ana's memory 1 is stale."""
    chat.ws.configure("timezone", "UTC")
    chat.says(":as ana", f"/memory-save {FACT}", ":as you")
    age(chat.ctx, 1)
    return chat


def asked(chat, **later):
    rechecks.ask(chat.bot.installation("local"), MONDAY + timedelta(**later))
    return chat.pause()


def test_a_stale_memory_shows_its_age_wherever_it_is_served(old):
    old.says(":in general bug", ":as bia", "How do I get past OSError: the lock file is busy?")
    old.says(":as ana", "Delete the lock file and restart the daemon.")
    old.says(":as bia", "Thanks, that worked!", ":in general")
    assert "not checked" not in old.says("/memory-fix OSError: the lock file is busy")
    age(old.ctx, old.ws.list()[0].id)

    for said in (
        old.says("/memory-search staging port"),
        old.says("@relembra which port does the staging database listen on?"),
        old.says("It says OSError: the lock file is busy"),
        briefing.context(old.ctx, "staging database port").text,
    ):
        assert "not checked in 8 months" in said
    old.ws.configure("language", "pt-BR")
    assert "sem revisão há 8 meses" in old.says("/memory-get 1")


def test_only_a_confirmed_fact_in_force_goes_stale(old):
    kiro = Workspace(old.ctx.seen_by(Viewer("token:kiro", "agent")))
    others = [kiro.save("The cache is cold"), old.ws.save("Ran the tests", category="task_log")]
    others.append(old.ws.outdate(old.ws.save("The office is in Recife").id))
    age(old.ctx, *(one.id for one in others))

    assert [stale.months(old.ws.get(n), TODAY) for n in (1, 2, 3, 4)] == [8, 0, 0, 0]


@pytest.mark.parametrize("served", ["opened", "answer", "briefing"])
def test_its_author_is_asked_once_it_is_served_and_can_reset_its_age(old, served):
    assert asked(old) == ""
    if served == "briefing":
        briefing.context(old.ctx, "staging database port")
    else:
        old.says("/memory-get 1" if served == "opened" else "@relembra staging database port?")

    said = asked(old)

    (question,) = old.told("ana")
    assert "Does it still hold?" in said and FACT in said
    labels = [one.label for one in (*question.cards[0].buttons, *question.buttons)]
    assert labels == ["Still holds", "Correct the text", "Outdated", "Stop asking me"]
    assert "marked as checked" in old.says(":as ana", ":dm", ":press Still holds")
    shown = old.says("/memory-get 1")
    assert "checked just now" in shown and "not checked" not in shown
    assert (old.ws.get(1).version, asked(old, days=7)) == (1, "")


def test_one_question_a_week_in_working_hours_whichever_servers_ask(old):
    old.says(":as ana", "/memory-save Backups run at midnight")
    age(old.ctx, 2)
    old.says("/memory-get 1", "/memory-get 2")
    assert asked(old, hours=12) == asked(old, days=5) == ""

    with ThreadPoolExecutor(3) as pool:
        installation = old.bot.installation("local")
        moments = [MONDAY + timedelta(days=days) for days in (0, 0, 1)]
        list(pool.map(rechecks.ask, [installation] * 3, moments))
    old.pause()

    assert len(old.told("ana")) == 1 and asked(old, days=4) == ""
    assert asked(old, days=8) and asked(old, days=15) == ""
    assert {reply.cites for reply in old.told("ana")} == {(1,), (2,)}


def test_the_hourly_survey_asks(old, monkeypatch):
    monkeypatch.setattr(rechecks, "_WORKING_DAYS", range(7))
    monkeypatch.setattr(rechecks, "_WORKING_HOURS", range(24))
    old.says("/memory-get 1")

    assert "Does it still hold?" in old.happens(Connected(server="local"))
    assert old.happens(Connected(server="local")) == ""


def test_it_waits_at_home_where_whoever_said_to_stop_can_resume(old):
    old.says(":as ana", "/memory-save Backups run at midnight")
    age(old.ctx, 2)
    old.says("/memory-get 1", "/memory-get 2")
    asked(old)

    assert "won't ask you" in old.says(":dm", ":press Stop asking")
    assert asked(old, days=7) == ""
    assert "Does this still hold?" not in old.says(":as bia", ":dm", "home")
    assert old.says(":as ana", ":dm", "home").count("Does this still hold?") == 2
    old.says(":press Ask me again")
    assert "Does it still hold?" in asked(old, days=7)


@pytest.mark.parametrize(
    "lines",
    [
        ["/memory-config recheck_stale off"],
        [":private ops bia"],
        [":as ana guest"],
        [":as ana", "/memory-privacy opt-out"],
        ["/memory-forget 2"],
    ],
)
def test_nobody_is_asked_who_may_not_be(old, lines):
    old.says(":private ops ana you", ":in ops", ":as ana", "/memory-save Raises land in March")
    age(old.ctx, 2)
    old.says(":as you", "/memory-get 2", *lines)

    assert asked(old) == ""


def test_the_buttons_act_only_on_what_was_shown_and_for_a_member(old):
    old.says("/memory-get 1")
    asked(old)

    with pytest.raises(NotAllowedError):
        stale.still_holds(old.ctx.seen_by(Viewer("token:kiro", "agent")), 1, 1)
    old.ws.update(1, "The staging database listens on port 7000")
    assert "has changed" in old.says(":as ana member", ":dm", ":press Still holds")
    assert old.ws.get(1).checked_at is None


def test_outdated_takes_it_out_of_force(old):
    old.says("/memory-get 1")
    asked(old)

    old.says(":as ana", ":dm", ":press Outdated")

    assert old.ws.search("staging database") == []
