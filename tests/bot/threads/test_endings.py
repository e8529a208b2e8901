"""The reply that asks how a thread ended, and what a member's answer does."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.events import Click
from bot.threads import summary
from memory_core import Viewer, Workspace
from memory_core.privacy import rollback, subjects
from memory_core.summaries.title import unsettled
from tests.support.chat import Chat
from tests.support.endings import OPEN, SETTLED, number_of
from tests.support.exports import destination, exported, parsed
from tests.support.openai_server import SUMMARY, completion
from tests.support.traces import traces

STALE = "That has changed since I asked"
OWN = "We took Valkey, for the sake of its licence"


def talks(chat, script, place=":in general cache"):
    chat.ws.configure("auto_capture_answers", "off")
    chat.says(place)
    for name, text in script:
        chat.says(f":as {name}", text)


def asked(chat, script=OPEN, place=":in general cache"):
    talks(chat, script, place)
    return chat.says(":as ana", "@relembra save")


def picked(chat, words="Redis"):
    chat.says(f":press {number_of(asked(chat), words)}")
    return kept(chat)


def kept(chat):
    return next(memory for memory in chat.ws.list() if memory.origin == "summary")


def claimed(chat):
    """The lines under Decision or Fix."""
    found = re.search(r"\*\*(?:Decision|Fix)\*\*\n(.*?)(?:\n\n|$)", kept(chat).content, re.DOTALL)
    return found[1] if found else ""


def button(chat, label):
    return chat.screen.find_button(chat.session.speaker, label)[0].action


def presses(chat, action):
    request = chat.session._request(chat.session.place)
    return chat.happens(Click(**request, action=action))


def erase(chat, name, *, anonymise=False):
    subject = subjects.person(chat.ctx, f"terminal:{name}")
    summary.erase_and_refresh(chat.ctx, subject, anonymise=anonymise)


def test_asking_for_a_summary_is_not_agreeing_with_it(chat):
    said = asked(chat, SETTLED)

    assert "Is that how it ended?\n[That's right] [Not so]" in said
    before = kept(chat)
    assert (before.confirmed, before.inferred, "Postgres" in claimed(chat)) == (True, True, True)

    assert "a member vouched" in chat.says(":press That's right")

    assert kept(chat) == replace(before, inferred=False)


def test_not_so_withdraws_the_claim_for_good_and_asks(chat):
    asked(chat, SETTLED)

    assert "How did it end?" in chat.says(":press Not so")

    chat.says("No, Postgres is out of the question for the orders", "/memory-update")
    assert "we go with Postgres" not in claimed(chat)
    assert kept(chat).inferred


def test_an_open_thread_claims_nothing_until_a_member_picks(chat):
    said = asked(chat)
    assert (claimed(chat), kept(chat).source_agent, kept(chat).category) == ("", "ana", "context")
    assert "[1] [2] [Nothing was decided] [In my own words]" in said

    chat.says(":as caio", number_of(said, "Redis"))

    memory = kept(chat)
    assert claimed(chat) == f"- bia: {OPEN[1][1]}"
    assert ("Redis" in memory.title, memory.category != "context") == (True, True)
    assert (memory.inferred, memory.source_agent, memory.saved_by) == (False, "bia", "ana")
    assert any(target.replace for _, target in chat.screen.sent)


def test_it_is_found_by_who_wrote_its_outcome(lite):
    picked(lite)

    assert "#1" in lite.says("/memory-search agent:bia cache")
    assert "#1" not in lite.says("/memory-search agent:caio cache")


def test_each_of_several_who_sign_it_finds_it(lite):
    lite.ws.save("The cache is sharded by tenant", source_agent="Bia Lima, caio")
    lite.ws.save("The cache is flushed by night", source_agent="dora")

    for name in ("bia lima", "Caio"):
        assert [hit.memory.id for hit in lite.ws.search("cache", source_agent=name)] == [1]
    assert lite.ws.search("what did Caio say about the cache")[0].memory.id == 1


def test_a_pick_outlasts_thanks_and_not_a_reversal(chat):
    picked(chat)

    chat.says("thanks!", ":as bia", "👍", "/memory-update")
    assert (kept(chat).inferred, "Redis" in claimed(chat)) == (False, True)

    chat.says("No, Redis won't do: it failed the load test, so that is off")
    assert (kept(chat).inferred, OPEN[1][1] in claimed(chat)) == (True, False)


def test_that_nothing_was_decided_overrules_the_reader(lite):
    asked(lite, SETTLED)

    said = lite.says(":press Not so", ":press Nothing", "thanks!", "/memory-update")

    assert "A member said that nothing was decided" in said
    assert (claimed(lite), kept(lite).inferred, kept(lite).source_agent) == ("", False, "ana")


def test_own_words_are_their_authors_and_go_with_them(chat):
    asked(chat)
    chat.answers = [f"{OWN}, with password hunter22x"]

    chat.says(":as dora", ":press In my own", ":as ana", "thanks!")

    assert claimed(chat).startswith(f"- dora: {OWN}")
    assert (kept(chat).source_agent, traces(chat.ctx, "hunter22x")) == ("dora", [])
    erase(chat, "dora")
    assert (claimed(chat), kept(chat).inferred, kept(chat).source_agent) == ("", True, "ana")
    chat.pause()
    assert traces(chat.ctx, "Valkey") == []


def test_typed_words_follow_their_message(lite):
    asked(lite)
    assert "in a sentence" in lite.says("4 = ok")

    lite.says(f"4={OWN}")
    assert claimed(lite) == f"- ana: {OWN}"

    lite.deletes("Valkey")
    assert (claimed(lite), kept(lite).inferred, traces(lite.ctx, "Valkey")) == ("", True, [])


@pytest.mark.parametrize(
    "lines",
    [
        ("5 minutes and I'll tell you",),
        ("2=two",),
        ("6",),
        (":as bia", "How many replicas do we have?", ":as ana", "2"),
        (":as bia", "Count me in", ":as ana", "1"),
        (":as kiro agent", "1"),
        (":in general other", "1"),
    ],
)
def test_a_stray_number_is_not_an_answer(lite, lines):
    asked(lite)

    assert lite.says(*lines) == ""
    assert kept(lite).inferred


def test_a_number_sent_before_the_question_or_a_day_after_is_not_an_answer(lite, monkeypatch):
    asked(lite)
    last = lite.message("save")
    early = replace(last, id="early", text="1", to_bot=None, sent_at=last.sent_at)
    assert lite.happens(early) == ""

    monkeypatch.setattr("bot.threads.ending_question.OPEN_FOR", timedelta())
    assert (lite.says("@relembra 1").count("Thanks"), kept(lite).inferred) == (0, True)


def test_a_mention_answers_out_of_turn(lite):
    asked(lite)

    assert "Thanks" in lite.says(":as bia", "thanks!", ":as ana", "@relembra 3")


def test_a_private_question_takes_no_number_from_another(lite):
    talks(lite, OPEN)
    lite.says(":as ana", "/memory-save")

    assert lite.says(":as bia", "4") == ""
    assert kept(lite).inferred


def test_a_number_answers_in_unthreaded_talk(lite):
    talks(lite, OPEN, ":in general")
    said = lite.says("/memory-save", ":press Sum up")

    lite.says(number_of(said, "Redis"))

    assert "Redis" in claimed(lite)


@pytest.mark.parametrize("role", ["guest", "agent"])
def test_only_a_member_answers(lite, role):
    asked(lite)
    before = kept(lite)
    lite.says(f":as vic {role}")

    for label in ("1", "Nothing", "In my own"):
        assert "Only a member" in lite.says(f":press {label}")
    lite.says("1")

    assert (kept(lite).inferred, claimed(lite), kept(lite).title) == (True, "", before.title)


def test_a_button_shows_an_outsider_nothing(lite):
    lite.says(":private board ana bia caio")
    asked(lite, place=":in board cache")
    action = button(lite, "1")

    lite.says(":as dora", ":in general")

    assert presses(lite, action).startswith("I can't find memory 1")
    assert kept(lite).inferred


@pytest.mark.parametrize(
    "change",
    [
        lambda chat: chat.deletes("Redis"),
        lambda chat: chat.edits("Redis", "Hazelcast is an option, I suppose"),
        lambda chat: chat.says(":as bia", "/memory-privacy opt-out", ":as ana", wait=False),
    ],
    ids=["deleted", "edited", "opted out"],
)
def test_a_button_for_words_that_are_gone_does_nothing_and_shows_none(lite, change):
    action = button(lite, number_of(asked(lite), "Redis"))
    change(lite)

    said = presses(lite, action)

    assert (STALE in said, "Redis" in said, kept(lite).inferred) == (True, False, True)


@pytest.mark.parametrize("refreshed", [True, False])
def test_nobody_agrees_to_what_the_thread_has_moved_on_from(lite, refreshed):
    asked(lite, SETTLED)
    lite.says("No, Postgres won't do: it failed the load test, so that is off", wait=refreshed)

    assert STALE in lite.says(":press That's right")
    assert kept(lite).inferred


def test_a_second_answer_does_not_overwrite_the_first(lite):
    said = asked(lite)
    late = button(lite, number_of(said, "Memcached"))
    lite.says(f":press {number_of(said, 'Redis')}")

    assert STALE in presses(lite, late)
    assert "Redis" in claimed(lite)


def test_a_correction_vouches_until_the_thread_moves_on(lite):
    asked(lite, SETTLED)
    lite.ws.update(1, title="The orders")
    assert kept(lite).inferred

    lite.ws.update(1, kept(lite).content.replace("go with Postgres", "go with Postgres 17"))
    assert "Not so" not in lite.says("thanks!", "/memory-update")
    assert not kept(lite).inferred

    lite.says("No, Postgres won't do: it failed the load test, so that is off")
    assert kept(lite).inferred


def test_a_remade_summary_keeps_its_claim_or_makes_none(chat):
    picked(chat)

    erase(chat, "caio")
    assert (OPEN[1][1] in claimed(chat), kept(chat).inferred) == (True, False)

    erase(chat, "bia")
    assert (claimed(chat), kept(chat).inferred, kept(chat).source_agent) == ("", True, "ana")
    assert "bia" not in repr(chat.ws.history(1))


def test_a_remade_summary_does_not_bring_back_what_was_denied(lite):
    asked(lite, SETTLED)
    lite.says(":press Not so")

    erase(lite, "bia")

    assert ("go with Postgres" in kept(lite).content, claimed(lite)) == (True, "")


@pytest.mark.parametrize(("name", "signature"), [("bia", "anonymous"), ("ana", "bia")])
def test_anonymising_takes_only_that_persons_credit(chat, name, signature):
    picked(chat)

    erase(chat, name, anonymise=True)

    assert (kept(chat).source_agent, kept(chat).inferred) == (signature, False)
    assert not re.search(rf"\b{name}\b", repr([kept(chat), *chat.ws.history(1)]))


def test_a_rollback_takes_back_an_agreement(lite):
    asked(lite, SETTLED)
    since = datetime.now(UTC)
    lite.says(":as mallory", ":press That's right")

    rollback.revert(lite.ctx, "terminal:mallory", since)

    lite.says(":as ana", "thanks!")
    assert kept(lite).inferred


def test_a_picked_fix_is_learned_and_no_longer_inferred(lite):
    error = "ModuleNotFoundError: No module named 'yaml'"
    asked(lite, [("ana", f"The build breaks, any idea?\n```\n{error}\n```"), ("bia", "No idea")])
    lite.answers = ["Added pyyaml to requirements.txt"]

    lite.says(":as dora", ":press In my own")

    (fix,) = lite.ws.brain.fixes(error)
    assert ("pyyaml" in fix.note, fix.inferred, fix.author) == (True, False, "dora")
    erase(lite, "dora", anonymise=True)
    assert lite.ws.brain.fixes(error)[0].author == "anonymous"


def test_a_shared_copy_is_as_inferred_as_its_original(lite):
    lite.says(":private board ana bia caio")
    asked(lite, SETTLED, ":in board db")

    lite.says("/memory-share 1", ":press Share")

    assert lite.ws.get(2).inferred


def test_an_answer_travels_in_an_export(lite, tmp_path):
    asked(lite)
    lite.says(f"4={OWN}")
    (tmp_path / "team.json").write_bytes(exported(lite.ctx))

    with destination(f"sqlite:///{tmp_path}/new.db", tmp_path) as new:
        new.run(tmp_path / "team.json")
        there = parsed(new.ctx)

    assert there["summaries"] == parsed(lite.ctx)["summaries"]
    assert there["summaries"][0]["ending"]["basis"] == "picked"
    assert [memory["inferred"] for memory in there["memories"]] == [False]


def corrects(chat):
    chat.ws.update(1, kept(chat).content.replace("Decided: we go with Postgres", "We took Oracle"))


def test_a_title_does_not_go_on_stating_a_corrected_outcome(lite):
    asked(lite, SETTLED)
    subject, ending = kept(lite).title.split(" → ")
    lite.ws.update(1, kept(lite).content.replace("across shards", "between shards"))
    assert kept(lite).title == f"{subject} → {ending}"

    corrects(lite)
    assert kept(lite).title == subject
    lite.says("thanks!", "/memory-update")
    assert (kept(lite).title, "Oracle" in claimed(lite)) == (subject, True)

    lite.deletes("Should the orders")
    assert traces(lite.ctx, "Should the orders") == []


def test_a_members_title_outlasts_a_corrected_outcome(lite):
    asked(lite, SETTLED)
    lite.ws.update(1, title="Orders → a new database")

    corrects(lite)

    assert kept(lite).title == "Orders → a new database"


def test_no_button_speaks_for_an_outcome_that_was_corrected_since(lite):
    asked(lite, SETTLED)
    lite.says(":press That's right")
    deny = button(lite, "Not so")
    corrects(lite)

    said = presses(lite, deny)

    assert (STALE in said, "Not so" in said, kept(lite).inferred) == (True, False, False)


def test_nobody_agrees_to_an_agents_rewording_unseen(lite):
    asked(lite, SETTLED)
    lite.says(
        ":as gus guest", "I will tell the warehouse people about the orders tomorrow", ":as ana"
    )
    agent = Workspace(lite.runtime.context("default", Viewer("terminal:kiro", "agent", [])))
    agent.update(1, kept(lite).content.replace("Decided: we go with Postgres", "We took Oracle"))
    assert "Oracle" in claimed(lite)

    assert STALE in lite.says(":press That's right")
    assert kept(lite).inferred


@pytest.mark.parametrize(
    ("script", "label"), [(SETTLED, "That's right"), (OPEN, "1"), (OPEN, "Nothing")]
)
def test_the_same_answer_twice_is_not_called_stale(lite, script, label):
    asked(lite, script)
    action = button(lite, label)
    presses(lite, action)
    before = kept(lite)

    assert presses(lite, action) == "Thanks. Memory 1 already has that answer."
    assert kept(lite) == before


def test_own_words_that_are_set_as_a_quotation_are_kept(lite):
    asked(lite)
    lite.answers = [f"> {OWN}"]

    lite.says(":press In my own")

    assert claimed(lite) == f"- ana: {OWN}"


@pytest.mark.parametrize(
    "undo",
    [lambda chat: chat.says(":press Not so"), lambda chat: chat.deletes("Decided")],
    ids=["denied", "deleted"],
)
def test_a_shared_copy_is_vouched_for_no_longer_than_its_original(lite, undo):
    lite.says(":private board ana bia caio")
    asked(lite, SETTLED, ":in board db")
    lite.says(":press That's right", "/memory-share 1", ":press Share")
    assert not lite.ws.get(2).inferred

    undo(lite)

    assert lite.ws.get(2).inferred


def test_a_reviewer_is_told_that_a_proposed_outcome_is_inferred(lite):
    talks(lite, SETTLED)
    lite.says(":as gus guest", "@relembra save", ":as ana")

    assert "proposal · outcome inferred" in lite.says("/memory-review")


def test_an_earlier_exports_summary_and_its_shared_copy_are_inferred(lite, tmp_path):
    lite.says(":private board ana bia caio")
    asked(lite, SETTLED, ":in board db")
    lite.says("/memory-share 1", ":press Share", "/memory-save The lobby opens at eight")
    earlier = parsed(lite.ctx)
    for memory in earlier["memories"]:
        del memory["inferred"]
    del earlier["summaries"][0]["ending"]
    (tmp_path / "team.json").write_text(json.dumps(earlier))

    with destination(f"sqlite:///{tmp_path}/new.db", tmp_path) as new:
        new.run(tmp_path / "team.json")

        assert [one["inferred"] for one in parsed(new.ctx)["memories"]] == [True, True, False]


def test_a_title_does_not_deny_an_outcome_that_was_written_in(lite):
    asked(lite)
    lite.ws.update(1, title=unsettled("The cache", "en"))

    lite.ws.update(1, f"{kept(lite).content}\n\n**Decision**\n{OWN}")

    assert kept(lite).title == "The cache"


@pytest.fixture
def modelled(openai, sqlite_url):
    def answer(_body):
        return completion({"content": json.dumps(SUMMARY | {"outcome": openai.outcome})})

    openai.answer, openai.outcome = answer, [2]
    with Chat(sqlite_url, openai_api_key="k", openai_base_url=openai.base_url) as chat:
        yield chat


def last_prompt(openai):
    return json.loads(openai.bodies()[-1]["messages"][1]["content"])


def test_a_models_outcome_gets_the_same_buttons(modelled):
    said = asked(modelled)

    assert f"Is that how it ended?\ncaio: {OPEN[2][1]}\n[That's right] [Not so]" in said
    assert (kept(modelled).source_agent, kept(modelled).inferred) == ("caio", True)

    modelled.says(":press That's right", "thanks!")

    assert (kept(modelled).content, kept(modelled).inferred) == (SUMMARY["content"], False)


def test_a_pick_is_given_to_the_model_and_outranks_it(modelled, openai):
    asked(modelled)

    said = modelled.says(":press Not so")
    assert [one["n"] for one in last_prompt(openai)["not_the_outcome"]] == [2]
    modelled.says(number_of(said, "Redis"))

    assert last_prompt(openai)["true_outcome"] == [{"n": 1, "from": "bia", "text": OPEN[1][1]}]
    assert "Redis" in claimed(modelled)

    openai.outcome = [1]
    modelled.says("/memory-update")
    memory = kept(modelled)
    assert (memory.content, memory.inferred, memory.source_agent) == (
        SUMMARY["content"],
        False,
        "bia",
    )
