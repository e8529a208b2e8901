"""`relembra daemon run` as a process, between real repositories and a real server."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest

from adapters.agents import destination, local, spool
from memory_core import locations
from memory_core.config import Config
from memory_core.hebbian.recall import reports
from memory_core.runtime import Runtime
from tests.support.loopback import eventually
from tests.support.process import PROGRAM, Server, relembra
from tests.support.repositories import Repository, write

MODULES = [f"lib/m{n}.py" for n in range(30)]


class Watcher:
    def __init__(self, process, log):
        self.process, self._log = process, log

    @property
    def log(self):
        return self._log.read_text()

    def watching(self, times=1):
        eventually(lambda: self.log.count("INFO Watching") >= times, "the watch to begin")

    def stop(self, by=signal.SIGTERM):
        self.process.send_signal(by)
        assert self.process.wait(40) == 0


@contextmanager
def watcher(tmp_path, *folders, through=()):
    log = tmp_path / "watcher.log"
    with log.open("w") as stream:
        process = subprocess.Popen([*through, PROGRAM, "daemon", "run", *folders], stderr=stream)
    try:
        yield Watcher(process, log)
    finally:
        process.kill()
        process.wait()
        print(log.read_text())
    assert "Traceback" not in log.read_text()


def repository(root, *, enabled=True):
    made = Repository.create(root, remote=f"https://example.com/team/{root.name}")
    made.write({".gitignore": "build/\n"} | dict.fromkeys(MODULES, "x=( 1 )\n"))
    made.commit("Start", "cart.py", "tax.py", "pay.py", "menu.py")
    if enabled:
        destination.enable(locations.project_at(root), "public")
    return made


@pytest.fixture
def spooled(closed_port, monkeypatch):
    """With the team's server down, the files that wait for it."""
    monkeypatch.setenv("RELEMBRA_URL", f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("RELEMBRA_TOKEN", "unused")
    folder = destination.folder(destination.team())

    def files():
        return {name for p in spool.parts(folder) for e in spool.read(p) for name in e["files"]}

    return files


@pytest.fixture
def ctx(sqlite_url):
    with closing(Runtime(Config(database_url=sqlite_url, embedding_model="native"))) as runtime:
        yield runtime.context("default")


def known(ctx, repository):
    project = locations.project_at(repository.root)
    return {file.name for file in reports.highways(ctx, project.key, datetime.now(UTC), -1)}


@pytest.mark.slow
def test_the_team_learns_what_was_saved_and_nothing_else(tmp_path, ctx, sqlite_url):
    database = {"RELEMBRA_DATABASE_URL": sqlite_url}
    token = relembra("token", "create", "laptop", **database).stdout.strip()
    with Server(tmp_path, **database) as server:
        destination.remember(destination.Team(server.url.removesuffix("/healthz"), token))
        shop = repository(tmp_path / "code" / "shop")
        diary = repository(tmp_path / "code" / "diary", enabled=False)
        elsewhere = repository(tmp_path / "elsewhere")
        (shop.root / "linked").symlink_to(elsewhere.root)
        shop.commit("Change the menu", "menu.py")
        shop.git("switch", "-c", "other", "HEAD~")

        with watcher(tmp_path, tmp_path / "code") as running:
            running.watching()
            shop.git("switch", "main")
            diary.write({"secret.py": "not enabled"})
            elsewhere.write({"outside.py": "not watched"})
            shop.write({"cart.py": "in_place = 1\n", "build/out.py": "", ".cart.py.swp": "swap"})
            shop.write({"tmp8Xq": "by_rename = 1\n"}).move("tmp8Xq", "tax.py")
            shop.move("pay.py", "pay.py~")
            shop.write({"pay.py": "behind_a_backup = 1\n"}).delete("pay.py~")
            eventually(lambda: known(ctx, shop) >= {"cart.py", "tax.py", "pay.py"})

            ruff = Path(sys.executable).with_name("ruff")
            subprocess.run([ruff, "format", "--quiet", "lib"], cwd=shop.root, check=True)
            assert (shop.root / MODULES[0]).read_text() == "x = 1\n"
            # Changes are seen in order, so once the rename is known, the sweep has been seen.
            shop.git("mv", "cart.py", "basket.py")
            eventually(lambda: "basket.py" in known(ctx, shop))
            running.stop()

        assert known(ctx, shop) == {"basket.py", "tax.py", "pay.py"}
        assert known(ctx, diary) == known(ctx, elsewhere) == set()
    asked = ("related", "tax.py", "--project", shop.root, "--min-confidence", 0, "--json")
    related = json.loads(relembra(*asked, **database).stdout)
    assert {file["name"] for file in related} == {"basket.py", "pay.py"}
    assert f"{diary.root} is not enabled" in running.log


def test_with_no_team_it_teaches_the_local_database(tmp_path, ctx, sqlite_url, monkeypatch):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    shop, folder = repository(tmp_path / "shop", enabled=False), destination.folder(None)
    # The watcher would start one that outlives the test.
    server = subprocess.Popen([PROGRAM, "local-server"])
    try:
        eventually(lambda: local.running(folder))
        with watcher(tmp_path, shop.root) as running:
            running.watching()
            shop.write({"new/ação.py": "mine"})
            assert eventually(lambda: known(ctx, shop)) == {"new/ação.py"}
    finally:
        server.kill()
        server.wait()


def test_one_watcher_runs_at_a_time_and_keeps_its_saves_while_the_server_is_down(tmp_path, spooled):
    shop = repository(tmp_path / "shop")
    with watcher(tmp_path, shop.root, shop.root / "lib") as running:
        running.watching()
        second = relembra("daemon", "run", shop.root)
        status = json.loads(relembra("daemon", "status", "--json").stdout)
        shop.write({"cart.py": "mine"})
        assert eventually(spooled) == {"cart.py"}
        running.stop(signal.SIGINT)

    assert second.returncode == 1
    assert "already running" in second.stderr
    assert (status["pid"], status["folders"]) == (running.process.pid, [str(shop.root)])
    assert status["repositories"] == [{"path": str(shop.root), "channel": "public"}]
    assert spooled() == {"cart.py"}
    assert "Not running." in relembra("daemon", "status").stdout


def test_folders_may_break_be_replaced_or_come_later(tmp_path, spooled):
    shop, broken = repository(tmp_path / "shop"), repository(tmp_path / "broken")
    backup, drive = shop.clone(tmp_path / "backup"), repository(tmp_path / "unmounted")
    backup.git("remote", "set-url", "origin", shop.git("remote", "get-url", "origin"))
    with watcher(tmp_path, shop.root, broken.root, tmp_path / "drive") as running:
        running.watching()
        broken.write({".git/HEAD": "damaged", "cart.py": "lost"})
        eventually(lambda: f"Git failed in {broken.root}" in running.log)

        shutil.rmtree(shop.root)
        backup.root.rename(shop.root)
        drive.root.rename(tmp_path / "drive")
        eventually(lambda: re.search(r"Watching \S+shop, \S+, \S+drive", running.log))
        shop.write({"tax.py": "mine"})
        write(tmp_path / "drive", {"pay.py": "mine"})
        eventually(lambda: spooled() == {"tax.py", "pay.py"})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems watch without descending")
def test_a_folder_that_cannot_be_read_hides_no_other(tmp_path, spooled):
    shop, names = repository(tmp_path / "shop"), {f"{name}/src/app.py" for name in "abcde"}
    shop.write(dict.fromkeys(names, "before"))
    for name in ("", *"abcde"):
        (shop.root / name / "volume").mkdir(0)
    # Root reads everything, unless it gives that up.
    modest = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"]
    with watcher(tmp_path, shop.root, through=modest if os.geteuid() == 0 else ()) as running:
        running.watching()
        shop.write(dict.fromkeys(names, "after"))
        eventually(lambda: spooled() == names)
    assert "can't be read are left out" in running.log


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf8_is_survived_or_named(tmp_path, spooled):
    shop, name = repository(tmp_path / "shop"), os.fsdecode("ação".encode("latin-1"))
    with watcher(tmp_path, shop.root) as running:
        running.watching()
        shop.write({f"{name}.py": ""}).delete(f"{name}.py")
        running.watching(2)
        shop.write({"cart.py": "mine"})
        assert eventually(spooled) == {"cart.py"}

        (shop.root / name).mkdir()
        assert running.process.wait(40) == 1
    assert re.search(r"Can't watch .*shop/a.xE7.xE3o.*rename it", running.log)


def test_a_folder_that_is_not_there_is_named(tmp_path):
    done = relembra("daemon", "run", tmp_path / "typo")
    assert done.returncode
    assert f"{tmp_path / 'typo'} is not a folder" in done.stderr
