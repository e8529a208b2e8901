"""What a server does by the clock, and what it says when it can't."""

import resource
import sys

import pytest

from bot.worker.maintenance import Upkeep
from memory_core.hebbian.graph import rebuild
from tests.support.chat import Chat
from tests.support.loopback import eventually
from tests.support.process import Server, relembra


def test_a_server_backs_up_daily_and_is_not_restored_under_its_feet(tmp_path, monkeypatch):
    monkeypatch.setenv("RELEMBRA_BACKUP_DIR", str(tmp_path / "kept"))
    relembra("save", "Staging runs on db-c")

    with Server(tmp_path):
        (backup,) = eventually(lambda: list((tmp_path / "kept").glob("daily-*")))
        relembra("forget", 1)
        assert "is running" in relembra("backup", "restore", backup, "--yes").stderr

    assert relembra("backup", "restore", backup, "--yes").returncode == 0
    assert "db-c" in relembra("search", "staging").stdout


@pytest.mark.slow
def test_a_backup_that_fails_shows_in_the_health_and_once_in_the_log(tmp_path, monkeypatch):
    (tmp_path / "taken").touch()
    monkeypatch.setenv("RELEMBRA_BACKUP_DIR", str(tmp_path / "taken"))

    with Server(tmp_path) as server:
        eventually(lambda: server.health().json()["failing"] == ["backup"])
        assert server.health().json()["status"] == "degraded"

    assert server.log.count("Check that the folder can be written") == 1


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_a_database_that_takes_no_writes_is_down_until_it_does(tmp_path):
    unlimited = (resource.RLIM_INFINITY, resource.RLIM_INFINITY)
    with Server(tmp_path, RELEMBRA_BACKUPS_KEPT="0") as server:
        # Room for the log, and none for the database.
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4000, unlimited[1]))
        eventually(lambda: server.health().status_code == 503)
        assert server.health().json()["failing"] == ["database"]

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        eventually(lambda: server.health().json()["status"] == "ok")

    assert "The database can be written again" in server.log


def test_a_fault_in_one_workspace_stops_no_chore(sqlite_url, monkeypatch, caplog):
    settled, broken = [], True

    def settle(ctx, _stop):
        if broken and ctx.workspace_name() == "default":
            raise KeyError("a")
        settled.append(ctx.workspace_name())

    monkeypatch.setattr(rebuild, "settle", settle)
    monkeypatch.setattr("bot.worker.maintenance._TICK_SECONDS", 0.01)
    with Chat(sqlite_url) as chat:
        chat.runtime.context("other")
        upkeep = Upkeep(chat.runtime, [])
        upkeep.start()
        try:
            eventually(lambda: settled.count("other") > 2)
            assert (upkeep.failing, len(caplog.records)) == ({"graphs"}, 1)
            broken = False
            eventually(lambda: "default" in settled and not upkeep.failing)
        finally:
            upkeep.stop()
