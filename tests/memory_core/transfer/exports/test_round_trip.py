"""A whole workspace leaves one database, and is the same in the next."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core import Viewer, Workspace
from memory_core.errors import RelembraError
from memory_core.store.tables import metadata
from memory_core.store.transfer import dump
from memory_core.transfer import export_json
from memory_core.transfer.exports import sections as s
from tests.support import graphs
from tests.support.api import Api
from tests.support.exports import ERROR, ODD, destination, exported, live_a_while, parsed, sizes
from tests.support.importer import Importer

LEFT_OUT = {
    "workspaces": "its name is the importer's to choose, and the header has its last id",
    **dict.fromkeys(("tokens", "passes"), "credentials"),
    "sealed": "what the console's forms led to, in one browser",
    "model_calls": "this installation's bill",
    **dict.fromkeys(("retractions", "backup_folders"), "for this installation's backups"),
    "told": "what agents' work sessions were told by this installation",
    "speakers": "roles are the platform's to tell",
    "departures": "who has left is the platform's to tell",
    "servings": "what this installation has served of late",
    **dict.fromkeys(("terms", "vectors", "meanings"), "made anew from the text"),
    **dict.fromkeys(
        ("jobs", "leases", "failures", "alerts", "receipts", "attempts", "restores"),
        "work under way in this installation",
    ),
}
# Each database numbers these rows by itself.
NUMBERED = (
    *("channels", "actors", "threads", "offers", "gaps", "audit"),
    *("lessons", "fixes", "events", "graphs", "sessions"),
)
MADE_ANEW = {
    "memories": {"live_key", "digest", "revision"},
    "tombstones": {"revision"},
    "lessons": {"counts", "model", "scale", "vector"},
    "gaps": {"model", "scale", "vector"},
    "fixes": {"guard", "signature"},
    "graphs": {"expired", "rebuilt", "embeddings", "replayed_at", "replayed_id"},
    "synapses": {"kind"},
}
COLUMNS = {name: {column} for name, column in (s.CHANNELS | s.ACTORS | s.PLACES).items()}
COLUMNS |= {"ref": {"platform", "external_id"}, "thread": {"thread", "thread_id"}}


def test_every_table_and_column_is_exported_or_listed_as_left_out():
    assert sorted([*s.SECTIONS, *LEFT_OUT]) == sorted(metadata.tables)
    for section, row in s.SECTIONS.items():
        covered = {column for name in row.model_fields for column in COLUMNS.get(name, {name})}
        covered |= {"workspace_id", *MADE_ANEW.get(section, ())}
        covered |= {"id"} if section in NUMBERED else set()
        assert set(metadata.tables[section].c.keys()) - covered == set(), section


def answers(ctx, now):
    found = []
    for viewer in (None, Viewer("terminal:bia"), Viewer("terminal:gil", "guest")):
        ws = Workspace(ctx.seen_by(viewer))
        for query in ("staging database", "deploys", "raises", "avó", "warehouse", "lobby"):
            found.append(ws.search(query, threshold=0))
        found += [
            ws.list(),
            [ws.history(memory.id) for memory in ws.list()],
            ws.brain.recall("cart total", project="shop", at=now),
            ws.brain.related("pay.py", project="shop", min_confidence=0, at=now),
            ws.brain.predict("Read", project="shop", at=now),
            ws.brain.fixes(ERROR, at=now),
        ]
    # Unless an admin has set it, the language is each installation's own.
    return [*found, Workspace(ctx).settings() | {"language": None}]


def test_a_workspace_comes_back_byte_for_byte_and_answers_alike(team, there):
    file, now = exported(team.ctx), datetime.now(UTC)
    assert [section for section, size in sizes(team.ctx).items() if not size] == []

    done = there.file("team.json", file)

    assert (done.format, done.counts, done.warnings) == ("relembra", {"added": 16}, "")
    assert exported(there.ctx) == file
    expected = answers(team.ctx, now)
    assert all(expected[:12])
    assert answers(there.ctx, now) == expected
    assert there.run("team.json").counts == {"unchanged": 16}
    assert exported(there.ctx) == file
    assert there.ws.save("New here").id == team.ws.save("New there").id


def test_it_moves_from_sqlite_to_mysql_and_back(team, mysql_url, there, tmp_path):
    file, now = exported(team.ctx), datetime.now(UTC)
    with destination(mysql_url, tmp_path) as mysql:
        mysql.file("team.json", file)
        assert answers(mysql.ctx, now) == answers(team.ctx, now)
        assert mysql.run("team.json").counts == {"unchanged": 16}
        there.file("back.json", exported(mysql.ctx))
    assert exported(there.ctx) == file


def test_it_moves_from_mysql_to_sqlite_and_to_a_workspace_next_door(mysql_url, there, tmp_path):
    with Api(mysql_url) as team:
        live_a_while(team, tmp_path)
        file = exported(team.ctx)
        for into in (there, Importer(team.runtime.context("copy"), tmp_path)):
            into.file("team.json", file)
            assert exported(into.ctx) == file
        assert exported(team.ctx) == file


def test_no_token_and_no_other_workspace_is_in_it(team):
    before = exported(team.ctx)
    Workspace(team.runtime.context("other")).save("Next door", channel="terminal:general")
    assert exported(team.ctx) == before

    secret = team.agent().secret
    with team.ctx.read() as connection:
        (token,) = dump.rows(connection, team.ctx.workspace_id, "tokens")
    file = exported(team.ctx).decode()
    assert secret not in file and token["digest"] not in file


def test_what_is_written_during_an_export_is_not_in_it(database_url, tmp_path):
    class Busy(list):
        def write(self, piece):
            self.append(piece)
            into.ws.update(1, f"Staging runs on db-{len(self)}")

    with destination(database_url, tmp_path) as into:
        into.ws.save("Staging runs on db-a")
        before, file = exported(into.ctx), Busy()
        export_json.write_json(into.ctx, file)
        assert b"".join(file) == before
        assert into.ws.get(1).version > 20


def test_a_file_of_version_1_opens(there):
    done = there.run(Path(__file__).with_name("version-1.json"))

    assert (done.counts, done.warnings) == ({"added": 16}, "")
    assert [one.content for one in there.ws.history(1)] == [
        "Staging runs on db-a",
        "Staging runs on db-c",
    ]
    assert there.ws.get(2).content == ODD
    assert there.ws.search("raises")[0].memory.channel == "terminal:quince-hr"
    assert Workspace(there.ctx.seen_by(Viewer("terminal:bia"))).search("raises") == []
    assert there.ws.brain.fixes("OSError: disk is full")[0].note == "Rotate the logs"


@pytest.mark.parametrize(
    ("name", "viewer"),
    [
        ("version-1.json", None),
        ("version-1-limited.json", None),
        ("version-1-limited.json", Viewer("terminal:ana", "admin")),
    ],
)
def test_every_value_of_a_version_1_file_is_kept(database_url, tmp_path, name, viewer):
    """Both files are as commit 1b54d8f wrote them, and must never be made again."""
    path = Path(__file__).with_name(name)
    given = json.loads(path.read_bytes())
    with destination(database_url, tmp_path) as there:
        done = Importer(there.ctx.seen_by(viewer), tmp_path).run(path)
        reader = Viewer("terminal:ana", "admin", ["terminal:quince-hr"])
        kept = parsed(there.ctx.seen_by(None if given["whole"] else reader))

    assert (done.counts, done.warnings) == ({"added": len(given["memories"])}, "")
    for section in given.keys() & s.SECTIONS.keys():
        for row in given[section]:
            # An admin's word on which server a channel is of does not count.
            wanted = {name: row[name] for name in row if not (viewer and name == "server")}
            assert any(wanted.items() <= one.items() for one in kept[section]), (section, row)


def test_a_file_that_a_tool_laid_out_anew_is_the_same_file(team, there):
    text = json.dumps(parsed(team.ctx), sort_keys=True, indent=2).replace("\n", "\r\n")
    there.file("team.txt", text.replace(".0,\r", ",\r").encode("utf-8-sig"))
    assert exported(there.ctx) == exported(team.ctx)


@pytest.mark.parametrize("lost", ["seal", "neurons"])
def test_graphs_that_are_not_as_exported_are_made_anew_from_the_events(team, there, lost):
    file = parsed(team.ctx)
    del file[lost]
    there.file("team.json", file)
    assert graphs.rows(there.ctx) == graphs.rows(graphs.rebuilt(team.ctx))


IDS = st.integers(1, 6)
STEPS = st.one_of(
    st.tuples(st.just("update"), IDS, st.text(min_size=1, max_size=20)),
    st.tuples(st.sampled_from(["replace", "merge"]), IDS, IDS),
    st.tuples(st.sampled_from(["forget", "purge", "restore", "outdate", "confirm"]), IDS),
    st.tuples(st.just("propose"), IDS, st.just("A guest knows better")),
    st.tuples(st.just("rethread"), IDS),
)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(STEPS, min_size=5, max_size=20))
def test_whatever_became_of_its_memories_a_workspace_moves(tmp_path_factory, steps):
    folder, guest = tmp_path_factory.mktemp("steps"), Viewer("slack:UG", "guest", ["slack:C1"])
    with destination(f"sqlite:///{folder / 'team.db'}", folder) as team:
        ws = team.ws
        for n in range(1, 5):
            ws.save(f"Fact {n}", key=f"k{n}", channel="slack:C1", thread=f"t{n}")
        verbs = {
            "purge": lambda n: ws.forget(n, purge=True),
            "propose": Workspace(team.ctx.seen_by(guest)).update,
            "rethread": lambda n: ws.save(f"Now {n}", key=f"k{n}", channel="slack:C1", thread="u"),
        }
        for verb, *arguments in steps:
            with suppress(RelembraError):
                (verbs.get(verb) or getattr(ws, verb))(*arguments)
        whole, seen = exported(team.ctx), exported(team.ctx.seen_by(guest))
        guests = Workspace(team.ctx.seen_by(guest)).list()

    with destination(f"sqlite:///{folder / 'team.db'}", folder, "whole") as there:
        there.file("whole.json", whole)
        assert exported(there.ctx) == whole
    with destination(f"sqlite:///{folder / 'team.db'}", folder, "seen") as there:
        there.file("seen.json", seen)
        assert Workspace(there.ctx.seen_by(guest)).list() == guests
