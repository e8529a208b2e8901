"""What was already running when a later release upgraded its database stops, and says why."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import pytest
from sqlalchemy import create_engine, text

from adapters.agents import destination, flushing, local, private_files, spool, status
from memory_core import DatabaseError, Hub
from memory_core.store.database import parse_url
from memory_core.store.schema import HEAD
from tests.support.agent import over_stdio
from tests.support.api import Api
from tests.support.editor import Editor
from tests.support.loopback import eventually
from tests.support.process import Server
from tests.support.repositories import Repository

REFUSAL = f"has format 0999, and this Relembra reads up to {HEAD}. Upgrade Relembra"
STAMP = text("UPDATE alembic_version SET version_num = '0999'")


@contextmanager
def directly(url):
    engine = create_engine(parse_url(url))
    with engine.begin() as connection:
        yield connection
    engine.dispose()


def upgrade(url):
    with directly(url) as connection:
        connection.execute(STAMP)


def count_memories(url):
    with directly(url) as connection:
        return connection.scalar(text("SELECT COUNT(*) FROM memories"))


def test_a_hub_neither_writes_nor_reads(ws, database_url):
    ws.save("Staging runs on db-c")

    upgrade(database_url)

    for use in (lambda: ws.save("Lunch is at noon"), lambda: ws.search("staging"), ws.list):
        with pytest.raises(DatabaseError, match=REFUSAL):
            use()
    assert count_memories(database_url) == 1


def test_a_write_waits_for_the_end_of_an_upgrade_on_mysql(mysql_url):
    with Hub.open(mysql_url) as hub, ThreadPoolExecutor() as pool:
        ws = hub.workspace()
        ws.save("Staging runs on db-c")
        with directly(mysql_url) as upgrading:
            upgrading.execute(text("SELECT GET_LOCK(SHA1(DATABASE()), 10)"))
            saving = pool.submit(ws.save, "Lunch is at noon")
            wait([saving], timeout=1)
            upgrading.execute(STAMP)

        with pytest.raises(DatabaseError, match=REFUSAL):
            saving.result()
    assert count_memories(mysql_url) == 1


@pytest.mark.slow
def test_serve_exits(database_url, tmp_path):
    with Server(tmp_path, RELEMBRA_DATABASE_URL=database_url) as server:
        upgrade(database_url)

        assert server.process.wait(40) == 1
        assert REFUSAL in server.log


def test_rest_says_why_and_health_is_down(database_url):
    with Api(database_url) as api:
        agent = api.agent()

        upgrade(database_url)

        assert REFUSAL in agent.post("memories", 503, content="Lunch is at noon")["detail"]
        assert api.http.get("/healthz").json()["status"] == "down"


async def test_mcp(sqlite_url, tmp_path, monkeypatch):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    async with over_stdio(tmp_path) as agent:
        await agent.calls("memory_save", content="Staging runs on db-c")

        upgrade(sqlite_url)

        assert REFUSAL in await agent.is_refused("memory_save", content="Lunch is at noon")


def test_the_hooks_server_makes_way_and_the_events_are_kept(sqlite_url, tmp_path, monkeypatch):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    shop = Repository.create(tmp_path / "shop", remote="git@example.com:team/shop.git")
    editor, folder = Editor(shop.root), destination.folder(None)
    local.started(folder)

    upgrade(sqlite_url)

    eventually(lambda: not private_files.is_locked(folder / local.LOCK), "the server's end")
    editor.reads("cart.py")
    flushing.flush(destination.team())
    assert REFUSAL in status.outage(folder)["problem"]
    assert [event for part in spool.parts(folder) for event in spool.read(part)]
