"""A memory gives way to a newer one, or is marked as outdated."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.outside import briefing
from memory_core import (
    Draft,
    Hub,
    MemoryNotFoundError,
    NotAllowedError,
    PairError,
    ReplacedError,
    StaleEditError,
    VersionNotFoundError,
)
from memory_core.memories import forget, review, save
from tests.support.audit import audit_log
from tests.support.chat import Chat
from tests.support.traces import traces

BOARD, OPS = "slack:CBOARD", "slack:COPS"
A, B, C = (f"staging is on db-{letter}" for letter in "abc")


def standing(ws):
    listed = sorted(memory.id for memory in ws.list())
    assert sorted(hit.memory.id for hit in ws.search("staging", threshold=0)) == listed
    return listed


def chain(ws, **fields):
    ws.save_many([Draft(A, **fields), Draft(B), Draft(C)])
    ws.replace(1, by=2)
    ws.replace(2, by=3)


def by_key(ws):
    return [ws.save(text, key="staging") for text in (A, B, C)][-1]


def by_update(ws):
    return ws.update(ws.update(ws.save(A).id, B).id, C)


def by_replacing(ws):
    memory = ws.save(A)
    for text in (B, C):
        new = ws.save(text)
        assert ws.changed_by(new.id) == [memory]
        memory = ws.replace(memory.id, by=new.id)
    return memory


@pytest.mark.parametrize("corrected", [by_key, by_update, by_replacing])
def test_a_corrected_fact_stops_winning_and_stays_in_the_history(ws, corrected):
    memory = corrected(ws)

    assert [hit.memory.content for hit in ws.search(A, threshold=0)] == [C]
    block = briefing.context(ws._ctx, A).text
    assert [text in block for text in (A, B, C)] == [False, False, True]
    history = [(version.content, version.replaced) for version in ws.history(memory.id)]
    assert history == [(A, True), (B, True), (C, False)]


def test_revert_takes_only_a_memorys_own_versions(ws):
    chain(ws)
    ws.update(3, "staging is on db-d")

    assert [(v.memory_id, v.version) for v in ws.history(3)] == [(1, 0), (2, 0), (3, 1), (3, 2)]
    assert [(v.version, v.replaced) for v in ws.history(1)] == [(1, True)]
    assert ws.revert(3, 1).content == C
    with pytest.raises(VersionNotFoundError):
        ws.revert(3, 0)


def test_another_process_sees_it_and_its_undoing(ws, database_url):
    ws.save_many([Draft(A), Draft(B)])
    with Hub.open(database_url) as hub:
        other = hub.workspace()
        assert standing(other) == [1, 2]
        ws.replace(1, by=2)
        assert (standing(other), other.get(1).replaced_by) == ([2], 2)
        ws.restore(1)
        assert standing(other) == [1, 2]
        assert [version.content for version in other.history(2)] == [B]


def test_doing_it_twice_is_doing_it_once_and_is_audited(ws):
    ws.save_many([Draft(A), Draft(B)])

    for verb in (lambda: ws.replace(1, 2), lambda: ws.outdate(2), lambda: ws.restore(2)):
        assert verb() == verb()
    assert ws.outdate(1).replaced_by == 2
    with ws._ctx.read() as connection:
        logged = audit_log(connection, ws._ctx.workspace_id)[2:]
    assert [(line.action, line.memory_id) for line in logged] == [
        ("replace", 1),
        ("outdate", 2),
        ("reinstate", 2),
    ]


def test_a_pair_that_cannot_be_is_refused_with_its_cause(ws, views):
    chain(ws)
    elsewhere = ws.save(A, channel=OPS)
    ana = views("ana", channels=[OPS])
    proposal = views("ana", "guest", [OPS]).save(B, channel=OPS)
    cases = [
        ((3, 3), PairError, "its own place"),
        ((3, elsewhere.id), PairError, "different channels"),
        ((elsewhere.id, proposal.id), PairError, "only a proposal"),
        ((3, 1), ReplacedError, "Memory 1 was replaced by memory 2"),
        ((1, 3), ReplacedError, "Memory 1 was replaced by memory 2"),
        ((3, 99), MemoryNotFoundError, "no memory 99"),
        ((3, "1"), ValueError, "whole number"),
    ]

    for pair, error, cause in cases:
        with pytest.raises(error, match=cause):
            ana.replace(*pair)
    assert standing(ws) == [3, elsewhere.id]


def test_a_member_may_a_guest_may_not_and_an_agent_overrules_no_person(views):
    ana, gus, kiro = (views(role, role, [OPS]) for role in ("member", "guest", "agent"))
    persons = ana.save(A, channel=OPS).id
    first, second = (kiro.save(text, channel=OPS).id for text in (B, C))

    assert not kiro.replace(first, by=second).confirmed
    assert kiro.restore(first).replaced_by is None
    refused = [
        lambda: kiro.replace(persons, by=second),
        lambda: kiro.outdate(first),
        lambda: gus.replace(first, by=second),
        lambda: gus.outdate(first),
    ]
    for verb in refused:
        with pytest.raises(NotAllowedError, match="takes a member"):
            verb()

    assert ana.replace(first, by=second).confirmed
    for other in (kiro, gus):
        with pytest.raises(NotAllowedError):
            other.restore(first)


def test_an_agent_does_not_replace_the_capture_of_anothers_message(ws, views):
    cursor, kiro = views("cursor", "agent"), views("kiro", "agent")
    save.save_all(cursor._ctx, [Draft(A)], origin="captured")

    with pytest.raises(NotAllowedError):
        kiro.replace(1, by=kiro.save(B).id)
    assert cursor.replace(1, by=2).id == 2


def test_a_forbidden_memory_is_a_missing_one(ws, views):
    outsider = views("ana", "admin")
    own = outsider.save(C).id

    def refusals():
        verbs = (
            lambda: outsider.replace(2, by=own),
            lambda: outsider.replace(own, by=3),
            lambda: outsider.merge(2, into=3),
            lambda: outsider.merge(own, into=3),
            lambda: outsider.outdate(3),
            lambda: outsider.restore(2),
            lambda: outsider.history(3),
        )
        for verb in verbs:
            with pytest.raises(MemoryNotFoundError) as refusal:
                verb()
            yield str(refusal.value)

    before = list(refusals())
    ws.replace(ws.save(A, channel=BOARD).id, by=ws.save(B, channel=BOARD).id)

    assert list(refusals()) == before


def test_an_old_key_leads_to_what_now_stands(ws, views):
    chain(ws, key="staging")

    assert ws.save("staging is on db-d", key="staging").id == 3
    proposal = views("kiro", "agent").save("staging is on db-e", key="staging")
    assert (proposal.amends, ws.confirm(proposal.id).content) == (3, "staging is on db-e")
    assert standing(ws) == [3]
    ws.restore(1)
    assert ws.save("staging is on db-f", key="staging").id == 1


def test_a_proposal_under_a_key_reaches_the_successor_of_its_later_holder(ws, views):
    proposal = views("gus", "guest", [OPS]).save(C, key="staging", channel=OPS)
    old, new = ws.save(A, key="staging", channel=OPS), ws.save(B, key="db", channel=OPS)
    ws.replace(old.id, by=new.id)

    with pytest.raises(StaleEditError, match=f"Memory {new.id} was changed"):
        ws.confirm(proposal.id)
    confirmed = review.confirm(ws._ctx, proposal.id, over=new.version).memory

    assert (confirmed.id, confirmed.key, confirmed.content) == (new.id, "db", C)


def test_replaced_words_said_again_are_a_new_memory_to_ask_about(ws):
    chain(ws)

    again = ws.save(A)

    assert (again.id, [old.id for old in ws.changed_by(again.id)]) == (4, [3])


def test_a_replaced_memory_is_not_edited_or_confirmed_out_of_sight(ws):
    chain(ws)

    for verb in (lambda: ws.update(2, "x"), lambda: ws.revert(2, 1), lambda: ws.confirm(2)):
        with pytest.raises(ReplacedError, match="replaced by memory 3"):
            verb()


def test_only_a_members_words_bring_an_outdated_memory_back(ws, views):
    kiro = views("kiro", "agent")
    kiro.save(A, key="staging")
    assert ws.outdate(1).replaced_by == 1

    assert kiro.save(A, key="staging").replaced_by == 1
    proposal = kiro.save(B, key="staging")
    assert ws.update(1, tags=["infra"]).replaced_by == 1
    assert standing(ws) == []
    assert ws.confirm(proposal.id).replaced_by is None
    for verb in (lambda: ws.update(1, C), lambda: ws.save(C, key="staging")):
        ws.outdate(1)
        assert (verb().replaced_by, standing(ws)) == (None, [1])


def test_forgetting_a_successor_uncovers_what_it_replaced_until_it_is_restored(ws):
    chain(ws)

    ws.forget(3)
    assert standing(ws) == [2]
    ws.forget(2)
    assert standing(ws) == [1]
    ws.restore(3)
    assert (standing(ws), [v.content for v in ws.history(3)]) == ([3], [A, C])
    ws.restore(2)
    assert (standing(ws), [ws.get(n).replaced_by for n in (1, 2)]) == ([3], [2, 3])


def test_restoring_a_successor_does_not_hide_what_a_person_has_since_touched(ws, views):
    kiro = views("kiro", "agent")
    kiro.save_many([Draft(A), Draft(B), Draft(C)])
    kiro.replace(1, by=3)
    kiro.replace(2, by=3)
    kiro.forget(3)

    kiro.update(1, "staging is on db-d")
    ws.confirm(2)
    kiro.restore(3)

    assert standing(ws) == [1, 2, 3]


@pytest.mark.parametrize("channel", [None, "slack:CBOARD"])
def test_a_restored_memory_does_not_hide_what_anothers_purge_uncovered(ws, channel):
    ws.save_many([Draft(A, channel=channel), Draft(B, channel=channel), Draft("Lunch is at noon")])
    ws.replace(1, by=2)
    ws.forget(3)
    ws.forget(2, purge=True)

    ws.restore(3)

    assert standing(ws) == [1, 3]
    assert [version.content for version in ws.history(3)] == ["Lunch is at noon"]


def test_a_purge_leaves_no_trace_and_hides_nothing(ws):
    chain(ws)

    ws.forget(2, purge=True)
    assert ([v.content for v in ws.history(3)], traces(ws._ctx, "db-b")) == ([A, C], [])
    ws.forget(3, purge=True)
    assert (standing(ws), traces(ws._ctx, "db-c")) == ([1], [])


def test_no_timer_erases_an_outdated_memory_or_leaves_one_behind_an_expired_capture(ws, views):
    ws.configure("capture_retention_days", 7)
    kiro = views("kiro", "agent", [OPS])
    kiro.save(A, channel=OPS)
    captures = [Draft(text, channel=OPS) for text in (B, C, "staging is slow")]
    save.save_all(kiro._ctx, captures, origin="captured")
    kiro.replace(1, by=2)
    kiro.replace(2, by=3)
    ws.outdate(4)

    forget.expire(ws._ctx, datetime.now(UTC) + timedelta(days=400))

    assert (standing(ws), ws.get(4).replaced_by) == ([1], 4)


def test_a_question_leads_to_a_replaced_memory_again_once_it_is_restored(ws):
    ws.save_many([Draft(A), Draft(B)])
    ws.search("quince staging", threshold=0, session="s")
    ws.get(1, session="s")

    ws.replace(1, by=2)
    assert 1 not in [hit.memory.id for hit in ws.search("quince", threshold=0)]
    ws.restore(1)
    assert ws.search("quince", threshold=0)[0].memory.id == 1


def test_an_edited_message_is_followed_and_stays_replaced(database_url):
    with Chat(database_url) as chat:
        chat.says(":as kiro agent", "The staging database is on db-a for all the tests")
        chat.ws.replace(1, by=chat.ws.save(B, channel="terminal:general").id)

        chat.edits("db-a", "The staging database is on db-x for all the tests")

        assert (chat.contents(), "db-x" in chat.ws.get(1).content) == ([B], True)


def test_an_outdated_summary_gives_no_fix_is_not_refreshed_and_can_be_made_anew(database_url):
    error = "TypeError: Cannot read properties of undefined (reading 'total')"
    with Chat(database_url) as chat:
        chat.says(":in backend t1", ":as ana", f"Checkout crashes with {error}")
        chat.says(":as bia", "Fixed it by guarding the empty cart in src/cart.js", "/memory-save")
        assert len(chat.ws.brain.fixes(error)) == 1
        before = chat.ws.outdate(1)

        chat.says("We decided to rewrite the cart next sprint, and Ana will lead it")
        assert (chat.ws.brain.fixes(error), chat.ws.get(1).version) == ([], before.version)
        chat.says("/memory-save")

        (new,) = chat.ws.list()
        assert (new.id, new.origin, "rewrite the cart" in new.content) == (2, "summary", True)


IDS = st.integers(1, 4)
VERBS = ["replace", "replace", "replace", "outdate", "forget", "forget", "restore", "purge"]


@pytest.mark.slow
def test_no_order_of_verbs_hides_a_memory_behind_one_that_is_gone(sqlite_url):
    names = (f"w{n}" for n in range(10_000))

    def links(ws):
        found = {}
        for memory_id in range(1, 5):
            with suppress(MemoryNotFoundError):
                found[memory_id] = ws.get(memory_id).replaced_by
        return found

    @given(st.lists(st.tuples(st.sampled_from(VERBS), IDS, IDS), min_size=5, max_size=12))
    def check(steps):
        ws = hub.workspace(next(names))
        ws.save_many(Draft(f"staging is on db-{n}") for n in range(4))
        verbs = {
            "replace": ws.replace,
            "outdate": lambda one, _: ws.outdate(one),
            "forget": lambda one, _: ws.forget(one),
            "restore": lambda one, _: ws.restore(one),
            "purge": lambda one, _: ws.forget(one, purge=True),
        }
        for verb, one, other in steps:
            with suppress(MemoryNotFoundError, PairError, ReplacedError):
                verbs[verb](one, other)
        now = links(ws)
        for memory_id in now:
            last = memory_id
            for _ in now:
                last = now[last] or last
            assert now[last] in (None, last)
            assert memory_id in {version.memory_id for version in ws.history(last)}
        for memory_id in now:
            ws.forget(memory_id)
            ws.restore(memory_id)
            assert links(ws) == now

    with Hub.open(sqlite_url) as hub:
        check()
