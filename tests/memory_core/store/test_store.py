import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from memory_core import ConfigError, DatabaseError, Hub, MemoryNotFoundError, Workspace
from memory_core.config import Config
from memory_core.memories import forget
from memory_core.runtime import Runtime
from memory_core.store import tables
from memory_core.store.queue import jobs, leases
from tests.support.audit import audit_log
from tests.support.traces import traces

WRITER = """
import sys
from memory_core import Hub
with Hub.open(sys.argv[1]) as hub:
    ws = hub.workspace()
    for n in range(8):
        ws.save(f"note {n} from writer {sys.argv[2]}")
        ws.save(f"value {n} from writer {sys.argv[2]}", key="shared")
"""


@pytest.fixture
def ctx(database_url):
    with closing(Runtime(Config(database_url=database_url, embedding_model="native"))) as runtime:
        yield runtime.context("default")


def add_job(ctx, cause, **options):
    with ctx.write() as connection:
        job = jobs.NewJob(
            cause=cause, kind="test", route="here", payload={"text": cause}, **options
        )
        return jobs.enqueue(connection, ctx.workspace_id, job)


@pytest.mark.new_database
def test_the_migrations_build_the_schema_that_the_code_expects(ctx):
    with ctx.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
    assert all(table.primary_key for table in tables.metadata.tables.values())


@pytest.mark.slow
@pytest.mark.new_database
def test_processes_open_a_new_database_at_once_and_lose_no_write(database_url):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, database_url, str(n)]) for n in range(4)
    ]

    assert [writer.wait(200) for writer in writers] == [0] * 4
    with Hub.open(database_url) as hub:
        memories = hub.workspace().list(limit=100)
        assert sorted(memory.id for memory in memories) == list(range(1, 34))
        shared = next(memory for memory in memories if memory.key == "shared")
        assert len({version.content for version in hub.workspace().history(shared.id)}) == 32


def test_one_process_searches_what_another_has_just_written(database_url):
    with Hub.open(database_url) as one, Hub.open(database_url) as other:
        writer, reader = one.workspace(), other.workspace()
        assert reader.search("zebra") == []
        memory = writer.save("zebra crossing")
        assert len(reader.search("zebra")) == 1
        writer.forget(memory.id, purge=True)
        assert reader.search("zebra") == []


def test_a_purge_leaves_no_trace(ctx):
    ws = Workspace(ctx)
    memory = ws.save(
        "quokkafirst " * 2000, title="quokkatitle", key="quokkakey", tags=["quokkatag"]
    )
    ws.update(memory.id, "quokkasecond")
    add_job(ctx, "reply", holds=[jobs.memory_token(memory.id)])
    assert traces(ctx, "quokka")

    ws.forget(memory.id, purge=True)

    assert traces(ctx, "quokka") == []
    assert jobs.claim(ctx.db, ["here"]) is None
    with ctx.read() as connection:
        assert [e.action for e in audit_log(connection, ctx.workspace_id)] == [
            "save",
            "update",
            "purge",
        ]
        assert (
            connection.scalar(text("SELECT (SELECT COUNT(*) FROM vectors) + COUNT(*) FROM terms"))
            == 0
        )


def test_a_forgotten_memory_is_purged_after_thirty_days(ctx):
    ws = Workspace(ctx)
    ws.forget(ws.save("quokka").id)

    forget.expire(ctx, datetime.now(UTC) + timedelta(days=29))
    assert traces(ctx, "quokka")
    forget.expire(ctx, datetime.now(UTC) + timedelta(days=31))

    assert traces(ctx, "quokka") == []
    with pytest.raises(MemoryNotFoundError):
        ws.restore(1)


def test_a_job_is_unique_runs_in_its_lanes_order_and_loses_its_text(ctx):
    assert [add_job(ctx, cause, lane="a") for cause in ("one", "two", "one")] == [True, True, False]

    first = jobs.claim(ctx.db, ["here"])
    assert (first.payload, jobs.claim(ctx.db, ["here"])) == ({"text": "one"}, None)
    with ctx.write() as connection:
        jobs.finish(connection, first)
        assert connection.scalar(text("SELECT payload FROM jobs WHERE cause = 'one'")) is None
    assert jobs.claim(ctx.db, ["here"]).cause == "two"


def test_racing_workers_take_each_job_once(ctx):
    for number in range(30):
        add_job(ctx, str(number))

    def take_all(_):
        return [job.cause for job in iter(lambda: jobs.claim(ctx.db, ["here"]), None)]

    with ThreadPoolExecutor(4) as pool:
        taken = [cause for causes in pool.map(take_all, range(4)) for cause in causes]

    assert sorted(taken, key=int) == [str(number) for number in range(30)]


def test_a_worker_that_lost_its_lease_cannot_commit(ctx, monkeypatch):
    add_job(ctx, "save")
    monkeypatch.setattr(jobs, "LEASE", timedelta(seconds=-1))
    stalled, successor = jobs.claim(ctx.db, ["here"]), jobs.claim(ctx.db, ["here"])

    with pytest.raises(jobs.LeaseLostError), ctx.write() as connection:
        Workspace(ctx).save("written by the stalled worker")
        jobs.finish(connection, stalled)

    assert (successor.attempts, Workspace(ctx).list()) == (2, [])


def test_a_connections_lease_has_one_holder_until_it_lapses(ctx):
    minute = timedelta(minutes=1)

    assert leases.hold(ctx.db, "slack", "a", minute)
    assert not leases.hold(ctx.db, "slack", "b", minute)
    assert leases.hold(ctx.db, "slack", "a", -minute)
    assert leases.hold(ctx.db, "slack", "b", minute)


@pytest.mark.parametrize("cut_short_at", ["events", "fixes"])
def test_a_database_of_the_first_format_opens_whole_and_learns(ctx, database_url, cut_short_at):
    ws = Workspace(ctx)
    memory = ws.update(ws.save("Staging runs on db-b", tags=["infra"]).id, "Staging runs on db-c")
    first = import_module("memory_core.store.migrations.versions.0001_first").metadata.tables
    added = [table for table in tables.metadata.sorted_tables if table.name not in first]
    with ctx.write() as connection:
        for table in reversed(added):
            if table.name != cut_short_at:
                table.drop(connection)
        connection.execute(text("UPDATE alembic_version SET version_num = '0001'"))

    with Hub.open(database_url) as hub:
        ws = hub.workspace()
        ws.brain.record(["infra/db.tf"], context="staging")

        assert (ws.search("staging")[0].memory, len(ws.history(memory.id))) == (memory, 2)
        assert ws.brain.recall("staging")[0].name == "infra/db.tf"


def test_a_database_from_a_later_release_is_left_alone(ctx, database_url):
    with ctx.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '0999'"))

    with pytest.raises(DatabaseError, match="Upgrade Relembra"):
        Hub.open(database_url)


def test_a_database_that_cannot_be_used_is_named_without_its_password(tmp_path, closed_port):
    (tmp_path / "notes.db").write_text("not a database, but somebody's notes " * 50)

    with pytest.raises(DatabaseError, match="not a database"):
        Hub.open(f"sqlite:///{tmp_path}/notes.db")
    with pytest.raises(DatabaseError, match="Check that it is running") as refusal:
        Hub.open(f"mysql://app:hunter22@127.0.0.1:{closed_port}/team")
    assert "hunter22" not in str(refusal.value)
    for url in ("", "team.db", "postgresql://db/team", "sqlite://"):
        with pytest.raises(ConfigError, match="sqlite:///path/team"):
            Hub.open(url)
