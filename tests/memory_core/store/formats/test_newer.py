"""Every way in refuses a database of a later release, says why, and leaves it as it is."""

import sqlite3
from contextlib import closing

import pytest

from adapters.agents import destination, private_files, spool, status
from memory_core import DatabaseError, Hub
from memory_core.store.schema import HEAD
from tests.memory_core.store.formats.fixtures import FORMATS, unpack
from tests.support.agent import over_stdio
from tests.support.editor import Editor
from tests.support.loopback import eventually
from tests.support.process import relembra
from tests.support.repositories import Repository

REFUSAL = f"has format 0999, and this Relembra reads up to {HEAD}. Upgrade Relembra"


@pytest.fixture(autouse=True)
def newer(scratch_environment, tmp_path, monkeypatch):
    file = unpack(FORMATS[-1], tmp_path / "newer.db")
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '0999'")
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", f"sqlite:///{file}")
    monkeypatch.chdir(tmp_path)
    before = file.read_bytes()
    yield file
    assert file.read_bytes() == before


def test_python():
    with pytest.raises(DatabaseError, match=REFUSAL):
        Hub.open()


@pytest.mark.parametrize(
    "command",
    ["save Staging", "serve --port 0", "chat", "backup create", "erase --workspace default --yes"],
)
def test_the_command_line(command):
    done = relembra(*command.split())

    assert (done.returncode, done.stdout) == (1, "")
    assert REFUSAL in done.stderr


def test_doctor():
    done = relembra("doctor")

    assert (done.returncode, REFUSAL in done.stdout) == (1, True)


def test_a_restore_over_it(tmp_path):
    done = relembra("backup", "restore", unpack(FORMATS[-1], tmp_path / "backup.db"), "--yes")

    assert (done.returncode, REFUSAL in done.stderr) == (1, True)


def test_a_restore_from_it(newer, sqlite_url, tmp_path):
    done = relembra("backup", "restore", newer, "--yes", RELEMBRA_DATABASE_URL=sqlite_url)

    assert (done.returncode, REFUSAL in done.stderr) == (1, True)
    assert not (tmp_path / "team.db").exists()


async def test_mcp(tmp_path):
    async with over_stdio(tmp_path) as agent:
        assert REFUSAL in await agent.is_refused("memory_search", query="staging")


def test_a_hook_lets_the_editor_go_on_and_keeps_its_events(tmp_path):
    shop = Repository.create(tmp_path / "shop", remote="git@example.com:team/shop.git")
    editor, folder = Editor(shop.root), destination.folder(None)

    editor.reads("cart.py")
    assert editor.prompts("Where does staging run?") == ""

    assert REFUSAL in eventually(lambda: status.outage(folder))["problem"]
    eventually(lambda: not private_files.is_locked(folder / spool.FLUSH_LOCK))
    assert [event for part in spool.parts(folder) for event in spool.read(part)]
