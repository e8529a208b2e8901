"""Statements that go straight to the driver, and look-ups that a transaction makes once."""

from datetime import UTC, datetime

import pytest
from sqlalchemy import insert, select

from memory_core.errors import DatabaseError
from memory_core.store.admin import restrictions, settings
from memory_core.store.chat import directory
from memory_core.store.database import OutageError
from memory_core.store.prepared import Prepared, among
from memory_core.store.tables import leases
from tests.support.statements import recorded_statements

NOW = datetime(2030, 1, 2, 3, 4, 5, 678901, tzinfo=UTC)
ADD = Prepared(insert(leases))


@pytest.fixture
def ctx(chat):
    return chat.ctx


def test_values_are_converted_both_ways_and_a_list_has_any_length(ctx):
    names = [f"100% 'ção' ? {number}" for number in range(600)]
    listed = among(leases.c.name)
    named, others = (Prepared(select(leases).where(one)) for one in (listed, ~listed))
    with ctx.write() as connection:
        ADD.run_many(connection, [{"name": one, "holder": "a", "held_until": NOW} for one in names])

    with ctx.read() as connection:
        assert named.first(connection, among=names[:1]) == (names[0], "a", NOW)
        assert len(named.rows_among(connection, names)) == 600
        assert named.rows(connection, among=[]) == []
        assert len(others.rows(connection, among=[])) == 600


def test_a_refused_statement_is_no_outage_and_undoes_its_transaction(ctx):
    with pytest.raises(DatabaseError) as raised, ctx.write() as connection:
        for _ in range(2):
            ADD.run(connection, name="twice", holder="a", held_until=NOW)

    assert not isinstance(raised.value, OutageError)
    with ctx.read() as connection:
        assert connection.execute(select(leases).filter_by(name="twice")).all() == []


def test_a_transaction_looks_a_thing_up_once_and_again_when_it_has_changed_it(ctx):
    here = ctx.workspace_id
    with ctx.write() as connection:
        with recorded_statements() as sent:
            assert [ctx.settings().flood_limit for _ in range(3)] == [300] * 3
        assert len(sent) == 1
        settings.set_setting(connection, here, 0, "flood_limit", 7)
        assert ctx.settings().flood_limit == 7
        settings.reset_setting(connection, here, 0, "flood_limit")
        assert ctx.settings().flood_limit == 300

        assert directory.find_actor(connection, here, "slack:U1") is None
        actor_id = directory.ensure_actor(connection, here, "slack:U1")
        assert directory.find_actor(connection, here, "slack:U1") == actor_id
        assert restrictions.in_force(connection, here) == {}
        restrictions.impose(connection, actor_id, "blocked")
        assert restrictions.in_force(connection, here) == {"slack:U1": {"blocked"}}
        assert restrictions.horizons(connection, here).people == {}
        restrictions.mark_people(connection, [actor_id], NOW)
        assert restrictions.horizons(connection, here).people == {"slack:U1": NOW}


def test_the_next_transaction_sees_what_another_process_has_set(ctx, hub):
    for limit, transaction in enumerate([ctx.write, ctx.db.shared_read] * 2, 1):
        hub.workspace().configure("flood_limit", limit)
        with transaction():
            assert ctx.settings().flood_limit == limit
