"""A batch is written in bulk, and must leave what saving its drafts one by one would."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from memory_core import Draft, Viewer, validation
from memory_core.memories import save
from memory_core.store.chat import threads
from memory_core.store.memory import index
from memory_core.store.tables import memories
from tests.support.audit import audit_log
from tests.support.statements import recorded_statements

START = datetime(2024, 3, 1, tzinfo=UTC)
# Any time after this one was read from the clock.
END = START + timedelta(hours=100)
CHANNELS = ["slack:C1", "slack:C2"]


def colliding(count):
    """Drafts that often share a key, a text or a thread, with their times out of order."""
    rng = random.Random(7)
    return [
        Draft(
            f"the deploy of build {rng.randrange(12)} failed in api/main.py",
            key=rng.choice([None, None, None, "a", "b", f"own{number}"]),
            source_agent=rng.choice([None, "ana"]),
            channel=rng.choice(CHANNELS),
            thread=rng.choice([None, "t1", "t2"]),
            created_at=START + timedelta(hours=rng.randrange(100)),
        )
        for number in range(count)
    ]


def timeless(memory):
    return replace(memory, created_at=min(memory.created_at, END), updated_at=END)


def left_behind(ws):
    ctx = ws._ctx
    rows = select(memories).filter_by(workspace_id=ctx.workspace_id).order_by(memories.c.id)
    with ctx.read() as connection:
        return {
            "rows": [(r.id, r.live_key, r.digest, r.position) for r in connection.execute(rows)],
            "log": [(e.action, e.memory_id) for e in audit_log(connection, ctx.workspace_id)],
            "spans": [
                (thread.kind, thread.started_at, min(thread.last_at, END))
                for name in ("t1", "t2")
                for thread in threads.named(connection, ctx.workspace_id, name)
            ],
        }


@pytest.mark.parametrize(
    ("role", "origin"),
    [("member", "saved"), ("agent", "saved"), ("guest", "saved"), ("member", "captured")],
)
def test_a_batch_leaves_what_saving_one_by_one_does(hub, role, origin):
    batch = [validation.checked(draft) for draft in colliding(70)]
    results = []
    for size in (1, 30):
        name = f"by {size}"
        hub.workspace(name).save_many(batch[:10])
        ws = hub.workspace(name, viewer=Viewer("slack:U1", role, CHANNELS))
        saved = [
            (one.outcome, timeless(one.memory))
            for start in range(10, len(batch), size)
            for one in save.save_all(ws._ctx, batch[start : start + size], origin=origin)
        ]
        results.append((saved, left_behind(ws)))

    assert results[0] == results[1]
    assert "matched" in {outcome for outcome, _ in results[0][0]}


def test_a_draft_meets_those_before_it_in_its_own_batch(ws):
    saved = ws.save_many(
        [
            Draft("staging is on db-a", key="staging"),
            Draft("staging is on db-a"),
            Draft("staging is on db-b", key="staging"),
            Draft("staging is on db-b"),
            Draft("staging is on db-a"),
            Draft("staging is on db-a", channel="slack:C1"),
        ]
    )

    assert [(m.id, m.version) for m in saved] == [(1, 1), (1, 1), (1, 2), (1, 2), (2, 1), (3, 1)]


def test_a_thread_goes_on_where_the_last_batch_left_it(ws):
    hour = timedelta(hours=1)
    for hours in ([2, 3], [4, 1]):
        ws.save_many(Draft(f"at {n}", thread="t1", created_at=START + n * hour) for n in hours)

    found = left_behind(ws)
    assert [position for *_, position in found["rows"]] == [0, 1, 2, 3]
    assert found["spans"] == [("thread", START + hour, START + 4 * hour)]
    assert found["log"] == [("save", n) for n in (1, 2, 3, 4)]


def test_every_index_hears_of_each_memory_in_a_batch(ws):
    ws.save("the first note")
    ctx = ws._ctx
    with ctx.read() as connection:
        before = index.revision(connection, ctx.workspace_id)

    ws.save_many(Draft(f"note on {name}") for name in ("kafka", "redis", "nginx"))

    with ctx.read() as connection:
        assert {2, 3, 4} <= set(index.changed_ids(connection, ctx.workspace_id, before))
    assert ws.search("redis")[0].memory.id == 3


def test_new_memories_share_their_statements(ws):
    with recorded_statements() as statements:
        ws.save_many(
            Draft(f"note {n}", key=f"k{n}" if n % 2 else None, thread=f"t{n // 3}")
            for n in range(600)
        )

    assert len(statements) < 200
