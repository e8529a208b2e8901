import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import select

from memory_core import DatabaseError, Draft, InvalidInputError, Viewer, Workspace
from memory_core.admin import opt_out, sign_in, tokens
from memory_core.privacy import erase, subjects
from memory_core.store import tables
from memory_core.store.memory import index
from memory_core.store.queue import jobs, leases
from memory_core.store.transfer import restore as stored_restore
from memory_core.transfer import backup
from memory_core.transfer import restore as restores
from tests.support.process import relembra
from tests.support.traces import traces


def restore(runtime, file):
    return restores.restore(runtime.config, file, lambda _: None)


def workspace(runtime, viewer=None, name="default"):
    return Workspace(runtime.context(name, viewer))


def texts(runtime):
    return sorted(memory.content for memory in workspace(runtime).list(limit=100))


def found(runtime, query):
    return {hit.memory.id for hit in workspace(runtime).search(query, limit=100)}


def rows(runtime):
    """Of every table, bar what a restore changes on purpose."""
    with runtime.db.read() as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in tables.metadata.sorted_tables
            if table.name not in ("workspaces", "tombstones")
        }


def test_a_team_moves_to_mysql_and_back_with_every_row(opened, on_sqlite, mysql_url, tmp_path):
    ws = workspace(on_sqlite)
    ws.update(ws.save("A avó 🦘", key="avó", channel="slack:C1").id, "O avô " * 20_000)
    ws.save_many([Draft(f"note {n}") for n in range(250)])
    ws.configure("admins", "slack:U1")
    ws.brain.resolve("KeyError: 'token'", files=["src/auth.py"], note="read the header")
    tokens.issue(on_sqlite.context("other"), "ci")
    on_mysql, back = opened(mysql_url), opened(f"sqlite:///{tmp_path}/back.db")

    assert restore(on_mysql, backup.manual(on_sqlite, None)).replaced is None
    assert restore(back, backup.manual(on_mysql, None)).memories == 251

    assert rows(on_sqlite) == rows(on_mysql) == rows(back)
    assert workspace(on_mysql).save("the next").id == 252


def test_a_restore_can_be_undone_and_gives_no_id_out_twice(runtime):
    workspace(runtime).save("before")
    file = backup.manual(runtime, None)
    workspace(runtime).save("quokka")
    later = workspace(runtime, name="made later")
    later.save("quokka")
    secret = tokens.issue(runtime.context("default"), "issued later")

    done = restore(runtime, file)

    assert (texts(runtime), later.search("quokka")) == (["before"], [])
    assert traces(runtime.context("default"), "quokka") == []
    assert workspace(runtime).save("after").id == 3
    restore(runtime, done.replaced)
    assert texts(runtime) == ["before", "quokka"]
    assert tokens.presented(runtime, secret)


@pytest.mark.parametrize("lost", [False, True], ids=["replaced", "lost"])
def test_no_index_of_the_replaced_history_is_trusted(runtime, opened, monkeypatch, lost):
    monkeypatch.setattr("memory_core.search.index.SNAPSHOT_FROM", 5)
    url, ws = runtime.config.database, workspace(runtime)
    ws.save_many([Draft(f"zebra crossing {n}") for n in range(10)])
    file = backup.manual(runtime, None)
    ws.update(1, "quokka island")
    ws.save("quokka ferry")
    long_lived = opened(url)
    assert found(long_lived, "quokka") == {1, 11}
    (snapshot,) = runtime.db.sidecar("index", runtime.config.data_dir).iterdir()
    elsewhere = snapshot.read_bytes()
    with runtime.db.write(None) as connection:
        old_revision = index.revision(connection, 1)
        for table in reversed(tables.metadata.sorted_tables) if lost else ():
            connection.execute(table.delete())

    restore(runtime, file)

    assert not snapshot.exists()
    fresh = {ws.save(f"wombat burrow {n}").id for n in range(old_revision + 2)}
    snapshot.parent.mkdir(exist_ok=True)
    for process in (opened(url), long_lived):
        snapshot.write_bytes(elsewhere)
        assert found(process, "quokka") == set()
        assert found(process, "zebra") == set(range(1, 11))
        assert found(process, "wombat") == fresh
        assert snapshot.read_bytes() != elsewhere


def test_what_people_asked_for_since_the_backup_still_holds(runtime):
    ctx, ana, bia = runtime.context("default"), Viewer("slack:UANA"), Viewer("slack:UBIA")
    workspace(runtime, ana).save("quokka")
    workspace(runtime, bia).save("purged")
    kept, leaked = tokens.issue(ctx, "kept"), tokens.issue(ctx, "leaked")
    file = backup.manual(runtime, None)
    tokens.revoke(ctx, [tokens.named(ctx, "leaked").id])
    erase.erase(ctx, subjects.person(ctx, ana.identity))
    opt_out.opt_out(ctx.seen_by(bia))
    workspace(runtime).forget(2, purge=True)
    workspace(runtime, ana).save("said after her erasure")

    done = restore(runtime, file)

    assert (done.revoked_tokens, done.erased_people, done.purged) == (1, 1, {"default": [1, 2]})
    assert tokens.presented(runtime, kept) and not tokens.presented(runtime, leaked)
    assert (texts(runtime), traces(ctx, "quokka")) == ([], [])
    assert not opt_out.opt_out(ctx.seen_by(bia))
    assert restore(runtime, done.replaced).erased_people == 0
    assert texts(runtime) == ["said after her erasure"]


def test_sessions_leases_and_queued_replies_do_not_come_back(on_sqlite, opened, tmp_path):
    ctx, minute = on_sqlite.context("default"), timedelta(minutes=1)
    link = sign_in.link(ctx).partition("link=")[2]
    leases.hold(ctx.db, "serve:a", "a", minute)
    with ctx.write() as connection:
        for kind in ("reply", "event"):
            jobs.enqueue(connection, 1, jobs.NewJob(cause=kind, kind=kind, route="r", payload={}))
    other = opened(f"sqlite:///{tmp_path}/other.db")

    restore(other, backup.manual(on_sqlite, None))

    assert sign_in.spend(other, link) is None
    assert leases.hold(other.db, "serve:a", "b", minute)
    assert [job.kind for job in iter(lambda: jobs.claim(other.db, ["r"]), None)] == ["event"]


def test_a_restore_waits_for_the_server_to_stop(runtime):
    file = backup.manual(runtime, None)
    workspace(runtime).save("kept")

    def starts(_):
        leases.hold(runtime.db, "serve:a", "a", timedelta(minutes=1))

    for confirm in (starts, pytest.fail):
        with pytest.raises(DatabaseError, match="`relembra serve` is running"):
            restores.restore(runtime.config, file, confirm)
    assert texts(runtime) == ["kept"]
    leases.hold(runtime.db, "serve:a", "a", timedelta(minutes=-1))
    assert restore(runtime, file).memories == 0


def test_a_restore_that_is_cut_short_changes_nothing(runtime, monkeypatch):
    workspace(runtime).save("before")
    file, copy_tables = backup.manual(runtime, None), stored_restore.copy_tables
    workspace(runtime).save("after")
    before = rows(runtime)

    def cut_short(source, target):
        copy_tables(source, target)
        raise KeyboardInterrupt

    monkeypatch.setattr(stored_restore, "copy_tables", cut_short)
    with pytest.raises(KeyboardInterrupt):
        restore(runtime, file)

    assert rows(runtime) == before


def rewritten(change):
    return lambda file: file.write_bytes(change(file.read_bytes()))


def altered(script):
    def alter(file):
        with closing(sqlite3.connect(file)) as db:
            db.executescript(script)

    return alter


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (Path.unlink, "can't be read: No such file"),
        (lambda file: (file.unlink(), file.mkdir()), "is not a file"),
        (rewritten(lambda _: b""), "is not a Relembra backup"),
        (rewritten(gzip.compress), "Unpack it"),
        (rewritten(lambda data: data[: len(data) // 2]), "is damaged"),
        (rewritten(lambda data: data.replace(b"db-c", b"db-d")), "is damaged"),
        (altered("PRAGMA application_id=0; DROP TABLE links"), "has no table links"),
        (altered("DROP TABLE memories"), "some other program"),
        (altered("UPDATE alembic_version SET version_num='0999'"), "format 0999.*Upgrade"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(on_sqlite, tmp_path, spoil, cause):
    workspace(on_sqlite).save("Staging runs on db-c")
    file, before = backup.create(on_sqlite, tmp_path / "backup.db"), rows(on_sqlite)
    spoil(file)

    with pytest.raises(InvalidInputError, match=cause):
        restores.restore(on_sqlite.config, file, pytest.fail)

    assert rows(on_sqlite) == before
    assert list(on_sqlite.config.backup_folder.iterdir()) == []


@pytest.mark.parametrize("start", [0, 40_960], ids=["header", "pages"])
def test_a_damaged_database_is_set_aside(on_sqlite, opened, tmp_path, start):
    workspace(on_sqlite).save("before")
    file = backup.manual(on_sqlite, None)
    on_sqlite.close()
    rewritten(lambda data: data[:start] + b"x" * 8192 + data[start + 8192 :])(tmp_path / "team.db")
    wreck = Path(shutil.copy(tmp_path / "team.db", tmp_path / "wreck"))

    done = restore(on_sqlite, file)

    assert done.replaced.read_bytes() == wreck.read_bytes()
    assert texts(opened(on_sqlite.config.database)) == ["before"]


@pytest.mark.slow
def test_the_commands_back_up_ask_and_restore(on_sqlite, sqlite_url, monkeypatch):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    workspace(on_sqlite).save("purged")
    workspace(on_sqlite).save("before")
    file = json.loads(relembra("backup", "create", "--json").stdout)["path"]
    workspace(on_sqlite).forget(1, purge=True)
    workspace(on_sqlite).save("after")

    asked = relembra("backup", "restore", file)
    assert (asked.returncode, texts(on_sqlite)) == (1, ["after", "before"])
    assert "holds 2 memories" in asked.stderr and "--yes" in asked.stderr
    told = relembra("backup", "restore", file, "--yes").stdout

    assert told.startswith("Restored 1 memory from") and "still gone: #1." in told
    assert texts(on_sqlite) == ["before"]
