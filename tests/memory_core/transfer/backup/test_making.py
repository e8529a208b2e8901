import os
import resource
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from memory_core import DatabaseError, Draft, InvalidInputError, Workspace
from memory_core.store.transfer import backup as stored_backup
from memory_core.transfer import backup
from tests.support.process import PROGRAM


def contents(file):
    with closing(sqlite3.connect(file)) as db:
        return [text for (text,) in db.execute("SELECT content FROM memories ORDER BY id")]


def age(file, **by):
    kind, _, tag = file.name.split("-")
    at = datetime.now(UTC) - timedelta(**by)
    return file.rename(file.with_name(f"{kind}-{at:%Y%m%dT%H%M%SZ}-{tag}"))


def test_a_backup_is_one_private_file_of_what_was_committed(
    opened, database_url, tmp_path, monkeypatch
):
    # The backup waits this long for the writer before it goes on without noting its folder.
    monkeypatch.setattr("memory_core.store.database._BUSY_SECONDS", 1)
    runtime = opened(database_url)
    Workspace(runtime.context("default")).save("Staging runs on db-c 🦘")
    writer = opened(runtime.config.database).context("default")

    with writer.write():
        Workspace(writer).save("not committed yet")
        file = backup.create(runtime, tmp_path / "out" / "50% of? #1.db")

    assert list(file.parent.iterdir()) == [file]
    assert file.stat().st_mode & 0o777 == 0o600
    assert contents(file) == ["Staging runs on db-c 🦘"]


def test_a_write_in_the_middle_of_a_mysql_backup_is_left_out_whole(
    opened, mysql_url, tmp_path, monkeypatch
):
    ws, insert = Workspace(opened(mysql_url).context("default")), stored_backup.insert
    ws.save("before")

    def interrupted(table):
        if table.name == "actors":
            ws.save("meanwhile")
        return insert(table)

    monkeypatch.setattr(stored_backup, "insert", interrupted)

    assert contents(backup.create(opened(mysql_url), tmp_path / "backup.db")) == ["before"]
    assert len(ws.list()) == 2


def test_a_disk_that_fills_up_leaves_the_earlier_backup_and_no_draft(runtime, tmp_path):
    ws = Workspace(runtime.context("default"))
    ws.save("the first")
    file = backup.create(runtime, tmp_path / "out" / "backup.db")
    ws.save_many([Draft(f"{n} " + "long text " * 20_000) for n in range(6)])
    room = file.stat().st_size * 2

    done = subprocess.run(
        [PROGRAM, "backup", "create", file],
        env=os.environ | {"RELEMBRA_DATABASE_URL": runtime.config.database},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )

    assert done.returncode == 1
    assert done.stderr.startswith(f"relembra: No backup was written to {file}: ")
    assert "its disk has room" in done.stderr
    assert (list(file.parent.iterdir()), contents(file)) == ([file], ["the first"])


@pytest.mark.parametrize("name", ["team.db", "team.db-wal", "link"])
def test_a_backup_never_overwrites_the_database(on_sqlite, tmp_path, name):
    (tmp_path / "link").symlink_to(tmp_path / "team.db")

    with pytest.raises(InvalidInputError, match="is the database"):
        backup.create(on_sqlite, tmp_path / name)


def test_one_backup_is_made_a_day_and_the_newest_are_kept(opened, sqlite_url, tmp_path):
    runtime = opened(sqlite_url, backups_kept=2, backup_dir=tmp_path / "out")
    neighbour = opened(f"sqlite:///{tmp_path}/other.db", backup_dir=tmp_path / "out")
    others = {backup.manual(runtime, None), age(backup.daily(neighbour), days=9)}
    with backup.draft_in(tmp_path / "out") as draft:
        abandoned = draft.parent
    abandoned.mkdir()
    os.utime(abandoned, (0, 0))

    age(backup.daily(runtime), days=2)
    second = age(backup.daily(runtime), hours=23)
    assert backup.daily(runtime) is None
    second = age(second, hours=25)
    third = backup.daily(runtime)

    assert set((tmp_path / "out").iterdir()) == {second, third, *others}


def test_a_backup_dated_in_the_future_does_not_stop_the_next(opened, sqlite_url):
    runtime = opened(sqlite_url, backups_kept=1)
    age(backup.daily(runtime), days=-400)

    made = backup.daily(runtime)

    assert list(made.parent.iterdir()) == [made]


def test_servers_that_share_a_database_make_one_daily_backup(opened, sqlite_url):
    servers = [opened(sqlite_url) for _ in range(4)]

    with ThreadPoolExecutor(4) as pool:
        (made,) = filter(None, pool.map(backup.daily, servers))

    assert list(made.parent.iterdir()) == [made]


def test_no_daily_backup_is_made_on_mysql_or_when_switched_off(opened, sqlite_url, mysql_url):
    for runtime in (opened(sqlite_url, backups_kept=0), opened(mysql_url)):
        assert backup.daily(runtime) is None
        assert not runtime.config.backup_folder.exists()


def test_a_daily_backup_that_fails_says_why_and_is_not_tried_again_at_once(
    opened, sqlite_url, tmp_path
):
    (tmp_path / "taken").touch()
    runtime = opened(sqlite_url, backup_dir=tmp_path / "taken" / "out")

    with pytest.raises(DatabaseError, match=r"taken/out.*: Not a directory\. Check that"):
        backup.daily(runtime)
    assert backup.daily(runtime) is None
