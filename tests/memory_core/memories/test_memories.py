from datetime import UTC, datetime, timedelta, timezone

import pytest

from memory_core import (
    Draft,
    InvalidInputError,
    KeyTakenError,
    LimitError,
    MemoryNotFoundError,
    StaleEditError,
    VersionNotFoundError,
)


def test_every_field_comes_back_as_it_was_saved(ws):
    when = datetime(2026, 3, 1, 23, 59, 59, 700_000, timezone(timedelta(hours=-3)))
    fields = {
        "title": "Avó 🧠",
        "key": "avó",
        "category": "runbook",
        "source_agent": "kiro",
        "relevance_score": 2.5,
        "channel": "slack:C1",
        "thread": "t1",
        "permalink": "https://example.com/1",
        "created_at": when,
    }
    content = "  indented'; DROP TABLE memories; -- %s \\ \x00 " + "ç" * 40_000

    memory = ws.get(ws.save(content, tags=["Infra", "infra", "db"], **fields).id)

    assert {name: getattr(memory, name) for name in fields} == fields
    assert (memory.content, memory.tags, memory.access_count) == (content, ("Infra", "db"), 1)
    assert memory.confirmed


def test_a_known_key_updates_within_its_channel_and_exactly_as_spelled(ws):
    first = ws.save("Staging is on db-a", key="avó", tags=["infra"])
    second = ws.save("Staging is on db-b", key="avó")
    others = [
        ws.save("x", key="avô"),
        ws.save("y", key="AVÓ"),
        ws.save("z", key="avó", channel="slack:C1"),
    ]

    assert (second.id, second.version, second.tags) == (first.id, 2, ("infra",))
    assert [memory.id for memory in others] == [2, 3, 4]


def test_only_identical_text_is_merged(ws):
    first = ws.save("checkout p95 was 180 ms on build 41")

    assert ws.save("checkout p95 was 180 ms on build 41\n").id == first.id
    assert ws.save("checkout p95 was 810 ms on build 42").id != first.id
    assert ws.save("checkout p95 was 180 ms on build 41", channel="slack:C1").id == 3


def test_a_corrected_fact_stops_winning_and_stays_in_the_history(ws):
    memory = ws.save("staging is on db-a")
    ws.update(memory.id, "staging is on db-b")
    ws.update(memory.id, content="staging is on db-c")

    (hit,) = ws.search("staging is on db-a")
    assert (hit.memory.title, hit.memory.content) == ("staging is on db-c",) * 2
    history = [(version.content[-4:], version.replaced) for version in ws.history(memory.id)]
    assert history == [("db-a", True), ("db-b", True), ("db-c", False)]


def test_a_revert_is_a_new_version_and_a_repeat_is_none(ws):
    memory = ws.save("one", title="Count")
    ws.update(memory.id, "two")

    assert ws.update(memory.id, "two").version == 2
    reverted = ws.revert(memory.id, 1)
    assert (reverted.content, reverted.title, reverted.version) == ("one", "Count", 3)
    with pytest.raises(VersionNotFoundError, match="no version 9"):
        ws.revert(memory.id, 9)
    with pytest.raises(StaleEditError):
        ws.update(memory.id, "three", if_version=2)


def test_forgetting_hides_at_once_frees_the_key_and_can_be_undone(ws):
    memory = ws.save("The VPN is in Frankfurt", key="vpn")
    ws.forget(memory.id)

    assert (ws.search("VPN"), ws.list(), ws.stats().memories) == ([], [], 0)
    with pytest.raises(MemoryNotFoundError):
        ws.get(memory.id)
    newer = ws.save("The VPN is in Dublin", key="vpn")
    with pytest.raises(KeyTakenError, match=f"Memory {newer.id}"):
        ws.restore(memory.id)
    ws.forget(newer.id, purge=True)
    assert ws.restore(memory.id).content == "The VPN is in Frankfurt"
    assert [hit.memory.id for hit in ws.search("VPN")] == [memory.id]
    assert ws.save("Ids are never reused").id == 3


def test_a_batch_is_saved_in_order_or_not_at_all(ws):
    with pytest.raises(InvalidInputError, match="content is empty"):
        ws.save_many([Draft("fine"), Draft("  ")])
    assert ws.list() == []

    saved = ws.save_many(Draft(f"note {n}", key=f"k{n % 3}") for n in range(4))

    assert [memory.id for memory in saved] == [1, 2, 3, 1]
    assert ws.get(1).content == "note 3"


def test_nothing_crosses_a_workspace(hub):
    hub.workspace("one").save("Only in the first workspace")
    other = hub.workspace("two")

    assert other.search("first workspace", threshold=0) == []
    assert other.save("Its ids start anew").id == 1


def test_a_listing_is_filtered_and_paged(ws):
    old = datetime(2020, 1, 1, tzinfo=UTC)
    ws.save("a", category="Decision", tags=["Infra", "db"], source_agent="Élio", created_at=old)
    ws.save("b", category="decision", channel="slack:C1")
    ws.save("c")

    def listed(**filters):
        return "".join(memory.content for memory in ws.list(**filters))

    assert (listed(), listed(limit=1, offset=1), listed(category="DECISION")) == ("cba", "b", "ba")
    assert listed(tags=["infra"]) == listed(source_agent="élio") == "a"
    assert (listed(channel="slack:C1"), listed(channel="slack:C9")) == ("b", "")
    assert listed(since=old + timedelta(days=1)) == "cb"


def test_bad_input_is_refused_with_its_cause(ws):
    too_big = {
        "1,000,000 bytes": lambda: ws.save("ç" * 500_001),
        "300 characters": lambda: ws.save("x", title="t" * 301),
        "100 characters": lambda: ws.save("x", key="k" * 101),
        "50 tags": lambda: ws.save("x", tags=[str(n) for n in range(51)]),
        "10,000 characters": lambda: ws.search("q" * 10_001),
    }
    for limit, call in too_big.items():
        with pytest.raises(LimitError, match=limit):
            call()
    malformed = {
        "must be text": lambda: ws.save(None),
        "not UTF-8": lambda: ws.save("half a pair \ud83e"),
        "as a list": lambda: ws.save("x", tags="infra"),
        "from 0.1 to 5": lambda: ws.save("x", relevance_score=float("nan")),
        "like slack:C123": lambda: ws.save("x", channel="general"),
        "http or https": lambda: ws.save("x", permalink="javascript:alert(1)"),
        "must be a datetime": lambda: ws.save("x", created_at="yesterday"),
        "query is empty": lambda: ws.search(" "),
        "at least 1": lambda: ws.search("x", limit=0),
        "whole number": lambda: ws.get("1"),
        "a field to change": lambda: ws.update(1),
    }
    for cause, call in malformed.items():
        with pytest.raises(InvalidInputError, match=cause):
            call()
    for unknown in (0, -1, 7, 10**30):
        with pytest.raises(MemoryNotFoundError):
            ws.get(unknown)
    assert ws.list() == []


def test_a_text_at_the_limit_is_found_by_its_last_word(ws):
    memory = ws.save("lorem ipsum dolor sit amet " * 37_000 + "zanzibar")

    assert [hit.memory.id for hit in ws.search("zanzibar")] == [memory.id]
