import sqlite3

import pytest

from memory_core import DatabaseError
from memory_core.admin import people
from memory_core.context import retried


def losing_once(tries):
    @retried
    def verb(ctx):
        with ctx.write() as connection:
            tries.append(people.identity_of(ctx, ctx.actor(connection)))
            if len(tries) == 1:
                busy = sqlite3.OperationalError("database is locked")
                busy.sqlite_errorcode = sqlite3.SQLITE_BUSY
                raise busy
        return "done"

    return verb


def test_a_verb_that_loses_a_conflict_runs_again(lite):
    tries = []
    assert losing_once(tries)(lite.ctx) == "done"
    assert tries == ["relembra:operator"] * 2


def test_within_a_larger_transaction_the_conflict_is_that_ones(lite):
    tries = []
    with pytest.raises(DatabaseError), lite.ctx.db.unit_of_work():
        losing_once(tries)(lite.ctx)
    assert len(tries) == 1
