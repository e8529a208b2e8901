"""Installing the watcher. PATH holds only stand-ins, so no real service manager is reached."""

import os
import plistlib
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from adapters.agents import destination
from adapters.agents.watcher import presence, service, units
from tests.conftest import REAL_ENVIRONMENT
from tests.support.loopback import eventually
from tests.support.process import PROGRAM, relembra
from tests.support.repositories import Repository

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the commands install for systemd")

ODD = """my 100% "ação" $HOME it's a\\b; <&>"""


class Manager:
    """Stand-ins for systemctl and launchctl, which note how they were called."""

    def __init__(self, folder):
        self.folder, self._log = folder, folder / "calls"
        folder.mkdir()
        (folder / "git").symlink_to(shutil.which("git"))
        self._log.touch()
        self.answer("exit 0")

    def answer(self, script):
        for name in ("systemctl", "launchctl"):
            program = self.folder / name
            program.write_text(f'#!/bin/sh\necho {name} "$@" >> "{self._log}"\n{script}\n')
            program.chmod(0o755)

    def calls(self):
        calls = self._log.read_text().splitlines()
        self._log.write_text("")
        return calls


@pytest.fixture(autouse=True)
def manager(tmp_path, monkeypatch):
    manager = Manager(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(manager.folder))
    return manager


@pytest.fixture
def shop(tmp_path):
    return Repository.create(tmp_path / "my shop", remote="https://example.com/team/shop").root


@pytest.fixture
def unit(tmp_path):
    return tmp_path / "home" / "config" / "systemd" / "user" / "relembra-watcher.service"


def test_install_twice_then_uninstall(manager, shop, unit, tmp_path):
    first = relembra("daemon", "install", tmp_path / "bin")
    second = relembra("daemon", "install", shop)

    assert first.returncode == second.returncode == 0
    assert f"{shop} reports to the local database" in second.stdout
    assert f'ExecStart="{PROGRAM}" "daemon" "run" "{shop}"\n' in unit.read_text()
    assert manager.calls() == 2 * [
        "systemctl --user daemon-reload",
        f"systemctl --user enable {unit.name}",
        f"systemctl --user restart {unit.name}",
    ]
    status = relembra("daemon", "status").stdout
    assert f"Installed: {unit}\nNot running. See `journalctl --user -u {unit.name}`" in status

    assert relembra("daemon", "uninstall").returncode == 0
    assert not unit.exists()
    assert "not installed" in relembra("daemon", "uninstall").stdout
    assert manager.calls() == [f"systemctl --user disable --now {unit.name}"]


def test_the_unit_alone_starts_a_watcher_that_knows_the_team(shop, unit, tmp_path, closed_port):
    url = f"http://127.0.0.1:{closed_port}"
    relembra("daemon", "install", shop, RELEMBRA_URL=url, RELEMBRA_TOKEN="rlb_secret")
    assert "rlb_secret" not in unit.read_text()
    assert destination.team() == (url, "rlb_secret")
    assert stat.S_IMODE(destination.file().stat().st_mode) == 0o600

    settings = [line.partition("=")[::2] for line in unit.read_text().splitlines()]
    given = (shlex.split(value)[0] for name, value in settings if name == "Environment")
    environment = {"HOME": os.environ["HOME"]} | dict(pair.split("=", 1) for pair in given)
    log = tmp_path / "log"
    with log.open("w") as stream:
        command = shlex.split(dict(settings)["ExecStart"])
        process = subprocess.Popen(command, env=environment, cwd="/", stderr=stream)
    try:
        eventually(lambda: f"Watching {shop}" in log.read_text())
        assert f"is not enabled for {url}" in log.read_text()
        assert presence.running()["pid"] == process.pid
    finally:
        process.kill()
        process.wait()


def test_a_dry_run_changes_nothing(manager, shop, tmp_path, closed_port):
    team = {"RELEMBRA_URL": f"http://127.0.0.1:{closed_port}", "RELEMBRA_TOKEN": "rlb_secret"}
    shown = relembra("daemon", "install", shop, "--dry-run", **team).stdout
    assert "ExecStart=" in shown
    assert "Would run: systemctl --user enable" in shown
    assert "rlb_secret" not in shown
    assert not manager.calls()
    assert not list((tmp_path / "home").iterdir())


def test_a_manager_that_fails_is_quoted_and_the_unit_can_still_be_removed(manager, shop, unit):
    manager.answer("echo Failed to connect to bus >&2; exit 1")
    done = relembra("daemon", "install", shop)
    assert done.returncode == 1
    assert "Failed to connect to bus" in done.stderr
    assert shlex.join([PROGRAM, "daemon", "run", str(shop)]) in done.stderr

    (manager.folder / "systemctl").unlink()
    assert "systemctl is not installed" in relembra("daemon", "uninstall").stderr
    assert not unit.exists()


@pytest.mark.parametrize(
    ("name", "environment", "cause"),
    [
        ("../typo", {}, "is not a folder"),
        ("a\nExecStartPre=b", {}, "not plain text"),
        ("", {"RELEMBRA_DATABASE_URL": "mysql://ana:hunter2@127.0.0.1/x"}, "config file"),
        ("", {"RELEMBRA_URL": "https://memory.example"}, "no token"),
    ],
)
def test_what_a_service_could_not_run_is_refused(manager, shop, unit, name, environment, cause):
    (shop / "a\nExecStartPre=b").mkdir()
    done = relembra("daemon", "install", shop / name, **environment)
    assert done.returncode
    assert cause in done.stderr
    assert "hunter2" not in done.stderr
    assert not unit.exists()
    assert not manager.calls()


@pytest.mark.parametrize("folder", ["plain", ODD])
def test_systemd_reads_back_each_word_as_it_was(tmp_path, folder):
    analyze = shutil.which("systemd-analyze", path=REAL_ENVIRONMENT["PATH"])
    if not analyze:
        pytest.skip("systemd is not installed")
    program, file = tmp_path / folder / "relembra", tmp_path / units.UNIT
    program.parent.mkdir()
    program.symlink_to(PROGRAM)
    file.write_text(units.systemd_unit([str(program), "daemon", "run", f"/{ODD}"], {"PATH": ODD}))

    def verify(level):
        environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path), "SYSTEMD_LOG_LEVEL": level}
        command = [analyze, "verify", "--user", "--man=no", "--generators=no", file]
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    done = verify("warning")
    assert done.returncode == 0
    assert units.UNIT not in done.stderr
    # At this level it prints the unit as it understood it, with `$` still doubled.
    read = [line.strip() for line in verify("debug").stdout.splitlines()]
    assert f"Environment: PATH={ODD}" in read
    (line,) = (line for line in read if line.startswith("Command Line:"))
    words = shlex.split(line.replace("\\$\\$", "$"))
    assert words[-4:] == [str(program), "daemon", "run", f"/{ODD}"]


def test_on_macos_it_is_a_launch_agent(manager, tmp_path):
    agent, command = service.of("darwin"), service.command_for([Path("/", ODD)])
    file, domain = (
        tmp_path / "home/Library/LaunchAgents/relembra.watcher.plist",
        f"gui/{os.getuid()}",
    )
    unload = f"launchctl bootout {domain}/relembra.watcher"
    manager.answer('[ "$1" = bootstrap ]')  # There is nothing to unload the first time.
    agent.install(command)
    manager.answer("exit 0")
    agent.install(command)

    written = plistlib.loads(file.read_bytes())
    assert written["ProgramArguments"] == [PROGRAM, "daemon", "run", f"/{ODD}"]
    assert written["Label"] == file.stem
    assert written["RunAtLoad"]
    assert Path(written["StandardErrorPath"]).is_file()
    assert manager.calls() == 2 * [unload, f"launchctl bootstrap {domain} {file}"]

    assert agent.uninstall() is None
    assert manager.calls() == [unload]
    assert not file.exists()


def test_elsewhere_it_says_what_to_run_instead(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        with pytest.raises(service.ServiceError, match="relembra daemon run"):
            service.here()
