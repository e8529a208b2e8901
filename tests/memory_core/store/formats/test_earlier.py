"""A database of any earlier format opens whole."""

import json
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config as AlembicConfig
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import column, create_engine, table

from memory_core import Hub, MemoryNotFoundError, Viewer, Workspace
from memory_core.config import Config
from memory_core.memories import forget
from memory_core.store import schema, tables
from memory_core.transfer import restore
from tests.memory_core.store.formats import story
from tests.memory_core.store.formats.fixtures import FORMATS, record_of, rows_of, unpack
from tests.support.api import Agent, Api

MIGRATIONS = Path(schema.__file__).with_name("migrations")
FOUND = {
    "where does staging run": "db-c",
    "sessoes expiram": "A sessão expira",
    "OPS-1432": "ERR_CONN_RESET",
    "warehouse rent": "The warehouse lease",
}

each_format = pytest.mark.parametrize("version", FORMATS)


@pytest.fixture(autouse=True)
def nothing_expires(monkeypatch):
    """The fixtures grow older with each day."""
    for period in ("UNDO_PERIOD", "TRANSCRIPT_PERIOD"):
        monkeypatch.setattr(forget, period, timedelta(days=36500))


def test_every_migration_has_a_fixture(tmp_path):
    revisions = sorted(one.revision for one in ScriptDirectory(MIGRATIONS).walk_revisions())

    assert revisions[-1] == schema.HEAD
    assert revisions == FORMATS, "Commit the migration, then run scripts/fixture."
    for version in FORMATS:
        stamped = rows_of(unpack(version, tmp_path / f"{version}.db"))[schema.VERSION_TABLE]
        assert stamped == [{"version_num": version}]


@each_format
def test_an_upgrade_keeps_every_row(version, tmp_path):
    file = unpack(version, tmp_path / "team.db")
    before = rows_of(file)
    del before[schema.VERSION_TABLE]

    Hub.open(f"sqlite:///{file}").close()

    after = rows_of(file)
    for name, rows in before.items():
        columns = rows[0].keys() if rows else ()
        kept = Counter(tuple(row[one] for one in columns) for row in after[name])
        assert kept == Counter(tuple(row.values()) for row in rows), name


@each_format
def test_it_opens_whole(version, tmp_path):
    check_whole(f"sqlite:///{unpack(version, tmp_path / 'team.db')}", version)


@each_format
def test_it_is_restored_whole(version, tmp_path, sqlite_url):
    file = unpack(version, tmp_path / "backup.db")

    restore.restore(Config(database_url=sqlite_url, embedding_model="native"), file, print)

    check_whole(sqlite_url, version)


@each_format
@pytest.mark.new_database
def test_its_rows_on_mysql_open_whole(version, tmp_path, mysql_url):
    engine, config = create_engine(mysql_url), AlembicConfig()
    config.set_main_option("script_location", str(MIGRATIONS))
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, version)
        connection.exec_driver_sql("SET foreign_key_checks = 0")
        for name, rows in rows_of(unpack(version, tmp_path / "rows.db")).items():
            if rows and name != schema.VERSION_TABLE:
                connection.execute(table(name, *map(column, rows[0])).insert(), rows)
    engine.dispose()

    check_whole(mysql_url, version)


def check_whole(url, version):
    record = record_of(version)
    with Api(url, language="pt-BR") as api:
        with api.ctx.read() as connection:
            assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        for name, then in record["workspaces"].items():
            now = story.read_back(Workspace(api.runtime.context(name)))
            assert narrowed(json.loads(story.as_json(now)), then) == then
        assert api.ws.settings()["language"] == "en"
        check_search(api)
        if version < "0008":
            kinds = {(one.origin == "summary", one.inferred) for one in api.ws.list(limit=100)}
            assert kinds == {(True, True), (False, False)}
        else:
            picked = api.ws.search("Valkey")[0].memory
            assert (picked.origin, picked.inferred) == ("summary", False)
            assert api.ws.answered("How do I get into the lab?").memory.content.endswith("badge")
        if version >= "0002":
            check_graph(api.ws.brain, record)
        if version >= "0003":
            check_token(Agent(api.http, record["token"]))
        if version >= "0004":
            assert "blocked" in api.says(":as visitor guest", "/memory-save Parking costs a fee")
        check_life_goes_on(api)


def narrowed(now, then):
    """`now` without the fields that have been added since."""
    if isinstance(then, dict):
        return {name: narrowed(now[name], value) for name, value in then.items()}
    if isinstance(then, list):
        return [narrowed(*pair) for pair in zip(now, then, strict=True)]
    return now


def check_search(api):
    for query, words in FOUND.items():
        assert words in api.ws.search(query)[0].memory.content
    outsider = Workspace(api.runtime.context("default", Viewer("terminal:bruno", "member", [])))
    seen = {hit.memory.content for hit in outsider.search("transaction", threshold=0, limit=100)}
    assert any("stays open during the gateway call" in content for content in seen)
    for hidden in ("warehouse", "Dublin", "Raids", "Parking"):
        assert not any(hidden in hit.memory.content for hit in outsider.search(hidden, threshold=0))


def check_graph(brain, record):
    then = {"project": "shop", "at": datetime.fromisoformat(record["made_at"])}
    assert record["related"] == ["src/session.py"]
    assert [one.name for one in brain.related("src/auth.py", **then)] == record["related"]
    assert {one.name for one in brain.recall("login", **then)} == {"src/auth.py", "src/session.py"}
    assert brain.fixes("KeyError: 'token'", **then)[0].note == "Read the header"


def check_token(agent):
    assert "The warehouse lease" in agent.get("search", q="warehouse rent")[0]["content"]


def check_life_goes_on(api):
    ws, latest = api.ws, max(memory.id for memory in api.ws.list(limit=100))
    assert ws.restore(4).content == "The VPN gateway is in Dublin"
    with pytest.raises(MemoryNotFoundError):
        ws.restore(5)
    assert ws.save("Staging runs on db-d", key="staging").version == 4
    assert ws.revert(1, 1).content == "Staging runs on db-a"
    assert ws.save("The printer is on the second floor").id > latest
    ws.brain.record(["infra/db.tf"], context="staging")
    assert ws.brain.recall("staging")[0].name == "infra/db.tf"

    api.says(":as ana", ":in backend invoices", "/memory-save")

    assert "primary replica" in ws.search("invoices printed twice")[0].memory.content
    assert (ws.stats().retrying_jobs, ws.stats().parked_jobs) == (0, 0)
