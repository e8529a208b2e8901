import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from memory_core import Draft, Hub, Viewer
from memory_core.embeddings.embedder import quantise, unit_rows
from memory_core.errors import DatabaseError
from memory_core.memories import vectors
from memory_core.search import index, loading, matrix, ranking
from memory_core.search.matrix import Matrix
from memory_core.search.segment import Segment
from memory_core.store.memory.index import Vector, progress
from tests.memory_core.search.team_notes import NOTES

WORDS = "alpha beta gamma delta deploy cache queue PROJ-12 staging backup relatório".split()


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(index, "MAX_TAIL", 12)
    monkeypatch.setattr(index, "SNAPSHOT_FROM", 20)
    monkeypatch.setattr(vectors, "SNAPSHOT_FROM", 20)
    monkeypatch.setattr(loading, "_BATCH", 7)
    monkeypatch.setattr(loading, "_BATCHES_A_JOIN", 2)


def chatter(count, seed=0):
    draw = random.Random(seed)
    return [
        Draft(
            " ".join(draw.choices(WORDS, k=draw.choice([3, 6, 150]))) + f" {seed}x{n}?",
            thread=draw.choice([None, "t1", "t2"]),
            source_agent=draw.choice(["Ana", "Bruno"]),
            tags=draw.sample(["a", "b"], 1),
            channel=draw.choice(["slack:C1", "slack:C2"]),
        )
        for n in range(count)
    ]


def answers(hub):
    ana = hub.workspace(viewer=Viewer("slack:U1", "member", ["slack:C1"]))
    return [
        [(hit.memory.content, hit.score) for hit in ws.search(query, threshold=0, **options)]
        for ws in (hub.workspace(), ana)
        for query, options in [
            ("alpha cache", {"limit": 500}),
            ("what did Ana say of PROJ-12 today?", {}),
            ("stagign backup", {"tags": ["a"], "source_agent": "bruno"}),
        ]
    ]


def snapshots(tmp_path):
    return list(tmp_path.rglob("*.index*"))


def from_the_database(url, tmp_path):
    """What a process answers that has no snapshot and leaves none."""
    with pytest.MonkeyPatch.context() as patch, Hub.open(url) as hub:
        patch.setattr(hub._runtime.engine, "_snapshots", tmp_path / "nowhere")
        patch.setattr(index, "SNAPSHOT_FROM", 10**9)
        return answers(hub)


@pytest.mark.parametrize("purge", [False, True])
def test_searches_and_writes_go_on_while_the_base_is_made_ahead(sqlite_url, tmp_path, purge):
    with Hub.open(sqlite_url) as hub, pytest.MonkeyPatch.context() as patch:
        ws = hub.workspace()
        for seed, count in enumerate([30, 10]):
            ws.save_many(chatter(count, seed))
            answers(hub)
        (loaded,), join = hub._runtime.engine._indexes.values(), Segment.join

        def slow_join(*given):
            patch.undo()
            ws.forget(35, purge=purge)
            ws.save("alpha cache, meanwhile")
            answers(hub)
            return join(*given)

        patch.setattr(Segment, "join", slow_join)
        loaded.merge_ahead()

        assert [*map(len, loaded._table.segments)] == [40]
        assert len(snapshots(tmp_path)) == (0 if purge else 1)
        assert answers(hub) == from_the_database(sqlite_url, tmp_path)


def test_every_process_answers_alike_after_any_others_writes(database_url, tmp_path):
    with Hub.open(database_url) as writer, Hub.open(database_url) as reader:
        ws = writer.workspace()
        for seed, count in enumerate([30, 2, 3, 25, 1]):
            added = ws.save_many(chatter(count, seed))
            ws.update(3, f"beta only, round {seed}")
            ws.forget(added[0].id)
            if seed % 2:
                ws.forget(10 + seed, purge=True)
                ws.restore(1)

            with Hub.open(database_url) as cold:
                assert answers(reader) == answers(cold) == from_the_database(database_url, tmp_path)
        assert len(snapshots(tmp_path)) == 1


def test_a_new_process_reads_only_what_changed_since_the_snapshot(database_url, monkeypatch):
    with Hub.open(database_url) as hub:
        hub.workspace().save_many(chatter(30))
        late = hub.workspace().save("a late note on zebras")
    read, load = [], loading.load
    monkeypatch.setattr(loading, "load", lambda *given: read.extend(given[2]) or load(*given))

    with Hub.open(database_url) as hub:
        assert hub.workspace().search("zebras")[0].memory.id == late.id

    assert read == [late.id]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"\xff" * len(data),
        lambda data: data[:-3000] + bytes(2000) + data[-1000:],
        lambda data: data.replace(b"relembra-index-", b"relembra-index-0"),
    ],
)
def test_a_damaged_snapshot_is_passed_over_and_made_anew(sqlite_url, tmp_path, damage):
    with Hub.open(sqlite_url) as hub:
        hub.workspace().save_many(chatter(30))
        expected = answers(hub)
    (file,) = snapshots(tmp_path)
    file.write_bytes(damage(whole := file.read_bytes()))

    with Hub.open(sqlite_url) as hub:
        assert answers(hub) == expected

    assert file.read_bytes() == whole
    assert file.stat().st_mode & 0o077 == 0


def test_search_works_where_no_snapshot_can_be_written(sqlite_url, tmp_path):
    (tmp_path / "team.db-index").write_text("a file is in the way")
    with Hub.open(sqlite_url) as hub:
        hub.workspace().save_many(chatter(30))
        hub.workspace().forget(2, purge=True)

        assert answers(hub) == from_the_database(sqlite_url, tmp_path)


@pytest.mark.parametrize("later", [0, 25, 60])
def test_a_restored_database_does_not_use_the_snapshot_of_its_future(sqlite_url, tmp_path, later):
    file = Path(sqlite_url.removeprefix("sqlite:///"))
    with Hub.open(sqlite_url) as hub:
        hub.workspace().save_many(chatter(25))
    backup = shutil.copy(file, tmp_path / "backup")
    with Hub.open(sqlite_url) as hub:
        hub.workspace().save_many(chatter(25, seed=1))
    shutil.copy(backup, file)

    with Hub.open(sqlite_url) as hub:
        for draft in chatter(later, seed=2):
            hub.workspace().save_many([draft])

        assert answers(hub) == from_the_database(sqlite_url, tmp_path)


@pytest.mark.parametrize("later", [0, 1, 3])
def test_a_running_process_notices_a_restore(sqlite_url, tmp_path, later):
    file = sqlite_url.removeprefix("sqlite:///")
    with (
        Hub.open(sqlite_url) as hub,
        closing(sqlite3.connect(file)) as live,
        closing(sqlite3.connect(tmp_path / "backup")) as backup,
    ):
        ws = hub.workspace()
        ws.save("The office is in Recife")
        live.backup(backup)
        ws.save("Staging runs on db-a")
        assert len(ws.search("staging")) == 1

        backup.backup(live)
        with Hub.open(sqlite_url) as other:
            for n in range(later):
                other.workspace().save(f"Lunch is pizza number {n}")

        assert (ws.search("staging"), len(ws.search("pizza"))) == ([], later)


def test_ranking_in_batches_changes_no_result(ws, monkeypatch):
    ws.save_many(chatter(120))
    query = ws.get(1).content
    whole = ws.search(query, limit=1000, threshold=0)

    monkeypatch.setattr(ranking, "_BATCH", 7)

    assert len(whole) > 100
    assert [hit.memory for hit in ws.search(query, limit=1000, threshold=0)] == [
        hit.memory for hit in whole
    ]


def test_a_purge_deletes_the_snapshot_that_holds_its_words(hub, tmp_path):
    ws = hub.workspace()
    ws.save_many([Draft("A secret", tags=["xyzzy"], source_agent="Plugh"), *chatter(30)])
    (file,) = snapshots(tmp_path)
    shutil.copy(file, f"{file}.half-written")
    ws.forget(ws.save("Saved after it was taken").id, purge=True)
    assert b"xyzzy" in file.read_bytes()

    ws.forget(1, purge=True)

    assert snapshots(tmp_path) == []
    ws.save_many(chatter(30, seed=1))
    assert b"xyzzy" not in file.read_bytes() and b"Plugh" not in file.read_bytes()


@pytest.mark.parametrize("running", [False, True])
def test_a_search_deletes_the_snapshot_of_what_another_machine_purged(
    database_url, tmp_path, running
):
    with Hub.open(database_url) as here, Hub.open(database_url) as there:
        there._runtime.engine._snapshots = tmp_path / "elsewhere"
        here.workspace().save_many([Draft("A secret", tags=["xyzzy"]), *chatter(30)])
        there.workspace().forget(1)
        here.workspace().search("alpha")
        there.workspace().forget(1, purge=True)
        assert b"xyzzy" in snapshots(tmp_path)[0].read_bytes()

        with Hub.open(database_url) as cold:
            assert (here if running else cold).workspace().search("secret") == []

        assert snapshots(tmp_path) == []


def test_a_merge_leaves_the_snapshot_in_use(ws, tmp_path):
    ws.save_many([Draft("Staging runs on db-c"), Draft("Staging runs on db-c."), *chatter(30)])

    ws.merge(1, 2)
    ws._ctx.scrub()

    assert snapshots(tmp_path)


def test_a_dropped_connection_fails_one_read_and_no_more(mysql_url, mysql_server):
    with Hub.open(mysql_url) as hub, mysql_server.connect() as server:
        ws = hub.workspace()
        ws.save("Staging runs on db-c")
        with pytest.raises(DatabaseError), ws._ctx.read() as connection:
            server.exec_driver_sql(f"KILL {connection.connection.thread_id()}")
            progress(connection, ws._ctx.workspace_id)

        assert len(ws.search("staging")) == 1


def test_a_change_of_model_renews_the_snapshot(sqlite_url, tmp_path, local_model):
    with Hub.open(sqlite_url) as hub:
        ws = hub.workspace()
        ws.save_many([*map(Draft, NOTES), *chatter(10)])
        ws.configure("embedding_model", "local")
        assert ws.search("staging database")[0].memory.content == "Staging runs on db-c"
        ws.embed()

    with Hub.open(sqlite_url) as hub:
        assert hub.workspace().search("when is lunch?")[0].memory.content == "O almoço é às 12h"
        assert answers(hub) == from_the_database(sqlite_url, tmp_path)


def test_a_sketched_index_gives_the_same_hits(sqlite_url, tmp_path, local_model, monkeypatch):
    def best(hub):
        queries = (query for asked in NOTES.values() for query in asked)
        return [hub.workspace().search(query, limit=1, threshold=0) for query in queries]

    with Hub.open(sqlite_url) as hub:
        hub.workspace().configure("embedding_model", "local")
        hub.workspace().save_many([*map(Draft, NOTES), *chatter(60)])
        scanned = best(hub)
    snapshots(tmp_path)[0].unlink()
    monkeypatch.setattr(matrix, "SKETCH_FROM", 20)
    monkeypatch.setattr("memory_core.search.ranking._SHORTLIST", 5)

    for _ in ("from the database", "from its snapshot"):
        with Hub.open(sqlite_url) as hub:
            assert best(hub) == scanned
    assert b"Sketch" in snapshots(tmp_path)[0].read_bytes()


def test_a_sketch_estimates_the_cosines_of_vectors_that_lean_one_way(monkeypatch):
    monkeypatch.setattr(matrix, "SKETCH_FROM", 20)
    draw = np.random.default_rng(0)
    spread = draw.normal(size=(501, 8)) @ draw.normal(size=(8, 384)) + 3 * draw.normal(size=384)
    query, *stored = unit_rows(spread)
    values, scales = quantise(np.array(stored))
    rows = [Vector(n, 0, float(scales[n]), values[n].tobytes()) for n in range(500)]
    sketched = Matrix.join([Matrix.of(range(501), rows)], [np.ones(501, dtype=bool)])

    rough, exact = sketched.cosines(query), sketched.exact_cosines(query, np.arange(501))

    assert np.isnan(rough[500]) and np.isnan(exact[500])
    assert np.abs(exact[:500] - np.array(stored) @ query).max() < 0.01
    assert 0 < np.abs(rough - exact)[:500].mean() < 0.05
