"""Recaps and open items, as people ask for them."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.events import Author, Click
from memory_core import Draft
from tests.support.endings import OPEN, SETTLED, number_of

STEP = ("bia", "I still need to update the runbook, will do it tomorrow")
NOW = datetime.now(UTC)


def talk(chat, place, said, *, save=True):
    lines = [line for name, text in said for line in (f":as {name}", text)]
    return chat.says(f":in {place}", *lines, *["@relembra save this thread"] * save)


@pytest.fixture
def week(chat):
    """Memory 1 is a kept answer, which summary 2 has as its outcome."""
    talk(chat, "backend orders", [*SETTLED, STEP])
    talk(chat, "infra cache", OPEN)
    chat.says(":in backend", "/memory-save The office closes at six on Fridays")
    chat.ws.save("Use port 6543.", question="How do I reach staging?", channel="terminal:infra")
    chat.says(":as kiro agent", "I rebuilt the image and pushed it to the registry", ":as ana")
    return chat


def test_a_recap_states_each_outcome_in_a_line_and_leaves_raw_captures_out(week):
    said = week.says("/memory-digest")

    assert "Decisions (1)\n• #2 [inferred] Decided: we go with Postgres for the orders." in said
    assert "caio, #backend" in said
    assert "Answers (1)\n• #5 Use port 6543. · on “How do I reach staging?”" in said
    assert "Notes (1)\n• #4 The office closes at six on Fridays" in said
    assert "Still open (2)\n• #3 [no clear outcome] Sessions overflow the memory" in said
    assert "• #2 I still need to update the runbook" in said
    assert "rebuilt" in week.contents()[-1]
    assert "rebuilt" not in said


def test_a_request_narrows_it_by_channel_period_kind_and_subject(week):
    for asked, shown, left_out in [
        ("/memory-digest #infra", "6543", "Postgres"),
        ("/memory-digest decisions 14d", "Postgres", "office"),
        ("/memory-digest month about the office", "six", "Postgres"),
        ("/memory-digest respostas esta semana", "6543", "office"),
        ("/memory-digest open #backend", "runbook", "Sessions"),
        ("@relembra what did we decide this week in #backend?", "Postgres", "runbook"),
        ("@relembra what got fixed in #backend?", "no fixes on record", "Postgres"),
        ("@relembra o que ainda está em aberto no #infra?", "1 item is still", "runbook"),
        ("@relembra bom dia, me dá um resumo da semana", "Decisions (1)", "rebuilt"),
        ("/memory-digest last month", "I have no decisions, fixes", "Postgres"),
    ]:
        said = week.says(asked)

        assert shown in said, asked
        assert left_out not in said, asked


def test_it_speaks_portuguese(week):
    week.ws.configure("language", "pt-BR")

    assert "Decisões (1)\n• #2 [inferido]" in week.says("@relembra o que decidimos essa semana?")
    assert "2 itens continuam em aberto" in week.says("/memory-digest pendências")


def test_a_bad_period_gets_an_error(chat):
    for typed in ("lastweek", "next week", "2026-13-45", "0d", "2999-01-01"):
        assert f"I can't read `{typed}` as a period" in chat.says(f"/memory-digest {typed}")


def test_a_day_is_the_workspaces(chat):
    chat.ws.configure("timezone", "Asia/Tokyo")
    chat.ws.save("Deploys move to Tuesday", created_at=datetime(2026, 3, 9, 20, tzinfo=UTC))

    assert "Tuesday" in chat.says("/memory-digest 2026-03-10")
    assert "Tuesday" not in chat.says("/memory-digest 2026-03-09")


def test_a_summary_is_dated_by_its_outcome_and_not_by_its_saving(chat):
    chat.ws.configure("auto_capture_answers", "off")
    talk(chat, "backend orders", SETTLED, save=False)
    for message in [*chat.posted.values()]:
        chat.session.platform.post(replace(message, sent_at=message.sent_at - timedelta(20)))
    chat.says("Nice to see this one moving", "@relembra save this thread")

    assert "Postgres" not in chat.says("/memory-digest")
    assert "Postgres" in chat.says("/memory-digest 30d")


def test_it_tells_what_replaced_what(chat):
    old = chat.ws.save("We deploy on Monday", category="decision", created_at=NOW - timedelta(3))
    chat.ws.save("We deploy on Thursday", category="decision", replaces=old.id)

    now = chat.says("/memory-digest")
    then = chat.says(f"/memory-digest {chat.ctx.zone().day(old.created_at)}")

    assert "Decisions (1)\n• #2 We deploy on Thursday · replaces #1 “We deploy on Monday”" in now
    assert "• #1 [replaced by #2] We deploy on Monday" in then


def test_a_long_period_is_paged_with_a_true_count_of_the_rest(chat):
    chat.ws.save_many(Draft(f"Choice {n}.", category="decision") for n in range(20))
    chat.ws.save_many(Draft(f"Fact {n}.") for n in range(3))

    first, second = chat.says("/memory-digest"), chat.says(":press Next")

    assert all(part in first for part in ("Decisions (20)", "And 8 more.", "Notes (3)"))
    assert (first.count("•"), second.count("•")) == (15, 8)
    assert all((first + second).count(f"Choice {n}.") == 1 for n in range(20))
    assert "`page:2`" in chat.says("/memory-digest about choice")
    assert "past the end" in chat.says("/memory-digest page:3")


def test_a_tick_is_safe_to_repeat_can_be_undone_and_survives_a_rewrite(week):
    assert "I ticked off “I still need" in week.says("/memory-digest open #backend", ":press Done")
    [item] = week.ws.open_items(done=True)
    again = Click(
        place=week.session.place,
        author=Author("caio", "caio"),
        id="again",
        responder="screen",
        action=f"tick:2:{item.item}",
    )
    assert "already ticked off" in week.happens(again)

    week.says(":in backend orders")
    week.edits("the runbook", "I still need to rewrite the on-call guide, will do it next week")
    assert "on-call guide" in week.ws.get(2).content
    assert "Nothing is open" in week.says("/memory-digest open #backend")

    assert "is open again" in week.says(":press Ticked off", ":press Reopen")
    assert "on-call guide" in week.says("/memory-digest open")


def test_a_guest_cannot_tick(week):
    said = week.says(":as gus guest", "hi", "/memory-digest open #backend", ":press Done")

    assert "Only a member" in said
    assert len(week.ws.open_items()) == 2


def test_an_item_closes_when_its_thread_settles_it_though_nobody_saves_again(week):
    talk(week, "backend orders", [("bia", "Done, the runbook is updated")], save=False)
    settling = [("ana", "Decided: we go with Redis for the sessions."), ("caio", "agreed, thanks")]
    talk(week, "infra cache", settling, save=False)

    said = week.says("/memory-digest")

    assert "Still open" not in said
    assert "we go with Redis for the sessions" in said


def test_a_members_word_on_the_ending_closes_it_and_takes_the_mark_off(chat):
    question = talk(chat, "infra cache", OPEN)
    chat.says(number_of(question, "Redis"))

    said = chat.says("/memory-digest")

    assert "Redis" in said
    assert "Still open" not in said
    assert "inferred" not in said


def test_a_public_recap_holds_only_what_all_its_readers_may_see(chat):
    chat.says(":in board", ":private board ana", ":as ana", "/memory-save We buy Initech")
    chat.says(":in general", "/memory-save Lunch is at noon")

    assert "Notes (2)" in chat.says("/memory-digest")
    assert "Notes (1)" in chat.says("@relembra give me a recap of this week")


def test_a_shared_copy_is_not_told_twice(chat):
    chat.says(":in board", ":private board ana", ":as ana", "/memory-save We buy Initech")
    chat.says("/memory-share 1", ":press Share")

    assert len(chat.contents()) == 2
    assert "Notes (1)\n• #1 " in chat.says("/memory-digest")
    assert "Notes (1)\n• #2 " in chat.says(":as bia", ":in general", "/memory-digest")


def test_a_step_goes_with_its_authors_words(week):
    week.says(":in backend orders")
    week.deletes("the runbook")

    assert "runbook" not in week.says("/memory-digest", "/memory-digest open")


def test_a_request_with_no_period_looks_further_back_if_the_week_has_nothing(chat):
    chat.ws.save("We dropped the fax line", category="decision", created_at=NOW - timedelta(12))

    assert "fax line" in chat.says("@relembra what did we decide recently?")
    assert "no decisions" in chat.says("@relembra what did we decide this week?")


def test_a_thread_with_no_outcome_is_shown_with_its_last_word_and_a_doubt(chat):
    talk(chat, "infra cache", OPEN)

    for asked in ("/memory-digest", "/memory-digest open"):
        said = chat.says(asked)

        assert f"ends with “{OPEN[-1][1][:20]}" in said
        assert "may have been settled" in said
