"""Noticing that a new memory may be a change to an older one."""

from datetime import UTC, datetime

import pytest

from memory_core import Draft, MemoryNotFoundError
from memory_core.statements.changes import CONFLICTING, likelihoods
from tests.memory_core.memories.pairs import DEVELOPMENT, HELD_OUT

BOARD = "slack:CBOARD"


def likelihood(old, new):
    return likelihoods([old], new)[0]


def figures(judged):
    right = sum(said and label for said, label in judged)
    return right / sum(said for said, _ in judged), right / sum(label for _, label in judged)


def test_a_change_is_noticed_in_both_languages_and_decides_nothing(team):
    notes = {
        "staging is on db-a": [],
        "production is on db-b": [],
        "staging moved to db-b": [1],
        "o deploy é na terça": [],
        "o deploy agora é na quinta": [4],
        "we use Redis for the queue": [],
        "we use Redis for the cache": [],
        "we no longer use Redis for the queue": [6],
        "staging is on db-c": [3, 1],
    }

    found = {text: [old.id for old in team.changed_by(team.save(text).id)] for text in notes}

    assert found == notes
    assert len(team.list()) == len(notes)


def test_the_rules_hold_on_the_pairs_that_they_were_written_against():
    precision, recall = figures([(likelihood(a, b) > 0, label) for a, b, label in DEVELOPMENT])

    assert min(precision, recall) >= 0.95


def test_no_pair_that_is_not_a_change_is_stated_as_one():
    pairs = [(a, b) for a, b, label in (*DEVELOPMENT, *HELD_OUT) if not label]

    assert [pair for pair in pairs if likelihood(*pair) >= CONFLICTING] == []


def test_changes_are_found_among_all_the_older_notes_of_unseen_pairs(team):
    older = {memory.content: memory.id for memory in team.save_many(Draft(a) for a, *_ in HELD_OUT)}
    judged = []
    for old, new, label in HELD_OUT:
        memory = team.save(new)
        judged.append((older[old] in [one.id for one in team.changed_by(memory.id)], label))
        team.forget(memory.id)
    precision, recall = figures(judged)

    print(f"precision {precision:.2f}, recall {recall:.2f}")
    assert precision >= 0.8
    assert recall >= 0.7


def test_only_older_memories_in_force_in_the_same_channel_are_named(ws, views):
    ws.save("staging is on db-a", channel=BOARD)
    ws.forget(ws.save("staging is on db-b").id)
    ws.outdate(ws.save("staging is on db-c").id)
    standing = [ws.save(f"staging is on db-{n}") for n in range(4)]
    new = ws.save("staging is on db-z")
    imported = ws.save("staging is on db-y", created_at=datetime(2020, 1, 1, tzinfo=UTC))

    assert ws.changed_by(new.id) == standing[:0:-1]
    assert ws.changed_by(imported.id) == []
    with pytest.raises(MemoryNotFoundError):
        views("ana", "admin").changed_by(1)


def test_small_talk_changes_nothing():
    talk = [
        "Good night",
        "good luck",
        "not sure, sorry",
        "sure",
        "Wow, that is great! It has been a long week.",
        "It is a great idea, and it really changed my week.",
        "Valeu, isso ajuda muito",
        "Isso não ajuda",
    ]

    assert {chance for text in talk for chance in likelihoods(talk, text)} == {0}


def test_a_table_of_many_lines_is_not_compared_line_by_line():
    def table(lines, value):
        return "".join(f"job-{n} takes {value}\n" for n in range(lines))

    assert [bool(likelihoods([table(n, 5)], table(n, 6))[0]) for n in (40, 41)] == [True, False]


def test_a_long_memory_is_not_offered_up_for_one_changed_sentence():
    runbook = "Staging is on db-a. Ask Ana for access. Backups run nightly. Logs are in Loki."

    assert likelihood(runbook, "Staging is on db-b.") == 0
    assert likelihood(runbook, runbook.replace("db-a", "db-b")) > 0


@pytest.mark.parametrize(
    "text", ["?", "…", "🙂", "a", "項目 " * 50_000, "x" * 100_000, "is , _ ,"], ids=len
)
def test_any_text_can_be_judged(text):
    assert likelihood(text, "staging is on db-a") == likelihood("staging is on db-a", text) == 0
