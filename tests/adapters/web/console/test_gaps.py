import re
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from memory_core.memories import forget
from memory_core.privacy import erase, subjects
from memory_core.store import tables
from tests.support.aging import age
from tests.support.exports import destination, exported
from tests.support.traces import readable

PARKING = "Where do visitors park at the zqxv office?"
AGAIN = "where do the visitors park at the zqxv office"
BADGE = "How do I replace a lost badge?"
ANSWER = "In the garage on Elm Street, level two."


def asks(team, name, question, channel="general"):
    return team.says(f":as {name}", f":in {channel}", f"@relembra {question}")


def headings(visitor):
    return re.findall(r'<h2 id="gap-\d+">(.*?)</h2>', visitor.get("/gaps").html)


def stored(team):
    with team.ctx.read() as connection:
        return list(connection.scalars(select(tables.gaps.c.question)))


def reword(team, containing, question):
    team.edits(containing, f"@relembra {question}", to_bot=question)


def test_like_questions_are_grouped_and_the_most_asked_comes_first(team):
    team.ws.save("Backups run at midnight")
    for name, question in (("ana", PARKING), ("bia", AGAIN), ("caio", BADGE)):
        asks(team, name, question)
    asks(team, "ana", "When do backups run?")
    dora = team.visitor("dora")

    assert headings(dora) == [PARKING, BADGE]
    assert "Asked 2 times 2 people" in dora.get("/gaps").text
    assert "Only a member" in team.visitor("gus", "guest").get("/gaps", 403).text


def test_an_answer_is_vouched_and_given_to_whoever_asks_next(team):
    asks(team, "ana", PARKING)
    asks(team, "bia", AGAIN)
    dora = team.visitor("dora")
    page = dora.get("/gaps")

    assert dora.press(page, "Save the answer", content=ANSWER).path == "/memories/1?done=created"

    memory = team.ws.answered(PARKING).memory
    assert (memory.content, memory.question, memory.source_agent) == (ANSWER, PARKING, "dora")
    assert stored(team) == [] and ANSWER in asks(team, "caio", PARKING)
    assert [one.name for one in team.ws.who_knows("visitors park")] == ["dora"]
    assert "My own words" in dora.press(page, "Save the answer", 409, content="My own words").text
    assert len(team.ws.list()) == 1


def test_a_gap_is_dismissed_or_closes_once_its_channel_has_the_answer(team):
    team.says(":private hr dora")
    asks(team, "ana", PARKING)
    asks(team, "ana", BADGE)
    dora = team.visitor("dora")

    dora.press(dora.get("/gaps"), "Yes, dismiss it")
    team.ws.save(ANSWER, question=PARKING, channel="terminal:hr")
    assert headings(dora) == [PARKING]
    team.ws.save("Visitors of the zqxv office park in the garage")
    assert headings(dora) == stored(team) == []


def test_a_private_question_stays_with_its_readers_in_counts_and_answers(team):
    team.says(":private hr hugo")
    asks(team, "hugo", BADGE, "hr")
    asks(team, "hugo", AGAIN, "hr")
    asks(team, "ana", PARKING)
    admin, hugo = team.visitor("root", "admin"), team.visitor("hugo")

    assert headings(admin) == [PARKING] and "Asked once" in admin.get("/gaps").text
    admin.post("/gaps/answer", 409, asked="1", content="Mine")
    admin.post("/gaps/dismiss", asked="1 2")
    assert headings(hugo) == [PARKING, BADGE] and "Asked 2 times" in hugo.get("/gaps").text
    hugo.post("/gaps/answer", asked="1 3", content="Ask the front desk")
    assert team.ws.get(1).channel == "terminal:hr" and headings(admin) == [PARKING]


@pytest.mark.parametrize(
    "lines",
    [
        [":as ana", ":dm"],
        [":as ana", "/memory-privacy opt-out"],
        [":as kiro agent"],
        ["/memory-config keep_gaps off"],
    ],
)
def test_these_are_never_stored(team, lines):
    assert "found nothing" in team.says(*lines, f"@relembra {PARKING}")
    assert stored(team) == []


def test_secrets_are_masked_markup_stays_text_and_opting_out_hides_the_rest(team):
    asks(team, "ana", "Why is <b>DB_PASSWORD=hunter2x</b> refused by the server?")
    dora = team.visitor("dora")

    assert "hunter2x" not in readable(team.ctx) and "&lt;b&gt;" in headings(dora)[0]
    dora.post("/gaps/answer", 422, asked="1", content=" ")
    team.says(":as ana", "/memory-privacy opt-out")
    assert headings(dora) == []


def test_an_edit_rewords_it_and_stops_an_answer_to_the_old_words(team):
    asks(team, "ana", PARKING)
    dora = team.visitor("dora")
    page = dora.get("/gaps")

    reword(team, "zqxv", BADGE)

    assert stored(team) == [BADGE] and "zqxv" not in readable(team.ctx)
    dora.press(page, "Save the answer", 409, content=ANSWER)
    team.edits("badge", "Never mind", to_bot=None)
    assert stored(team) == []


@pytest.mark.parametrize("is_answered", [False, True])
@pytest.mark.parametrize("how", ["edit", "delete", "erase"])
def test_the_words_follow_their_asker_and_the_answer_stays(team, tmp_path, how, is_answered):
    asks(team, "ana", PARKING)
    dora = team.visitor("dora")
    if is_answered:
        dora.press(dora.get("/gaps"), "Save the answer", content=ANSWER)
    earlier = exported(team.ctx)
    with destination(f"sqlite:///{tmp_path}/copy.db", tmp_path) as there:
        there.file("team.json", earlier)
        assert len(stored(there)) == (not is_answered)

    if how == "edit":
        reword(team, "zqxv", BADGE)
    elif how == "delete":
        team.deletes("zqxv")
    else:
        erase.erase(team.ctx, subjects.person(team.ctx, "terminal:ana"))

    assert "zqxv" not in readable(team.ctx)
    left = [(one.content, one.source_agent) for one in team.ws.list()]
    assert left == [(ANSWER, "dora")] * is_answered


def test_anonymising_the_asker_leaves_the_answerer_named(team):
    asks(team, "ana", PARKING)
    dora = team.visitor("dora")
    dora.press(dora.get("/gaps"), "Save the answer", content=ANSWER)

    erase.erase(team.ctx, subjects.person(team.ctx, "terminal:ana"), anonymise=True)

    assert team.ws.get(1).source_agent == "dora"


@pytest.mark.parametrize(("retention", "days"), [("none", 90), (400, 90), (10, 10)])
def test_it_is_listed_to_its_asker_until_it_expires(team, retention, days):
    team.ws.configure("capture_retention_days", retention)
    asks(team, "ana", PARKING)
    assert f"{PARKING}" in team.says("/memory-privacy list")

    forget.expire(team.ctx, datetime.now(UTC) + timedelta(days=days - 1))
    assert stored(team) == [PARKING]
    forget.expire(team.ctx, datetime.now(UTC) + timedelta(days=days + 1))
    assert stored(team) == []


def test_a_stale_memory_shows_its_age_until_a_member_says_that_it_holds(team):
    age(team.ctx, team.ws.save("Backups run at midnight").id)
    dora = team.visitor("dora")
    assert "not checked in 8 months" in dora.get("/").text

    page = dora.press(dora.get("/memories/1"), "Still holds")

    assert "checked just now" in page.text and "not checked" not in dora.get("/").text
