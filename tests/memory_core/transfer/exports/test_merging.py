"""An export comes into a workspace that has a past of its own."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest

from bot.threads import summary
from memory_core import Viewer, Workspace
from memory_core.errors import DatabaseError
from memory_core.privacy import subjects
from memory_core.store.admin import restrictions
from memory_core.store.chat import directory
from memory_core.transfer.exports.session import Session
from tests.support import graphs
from tests.support.exports import ERROR, destination, exported, parsed, sizes
from tests.support.importer import Importer
from tests.support.traces import traces

HR = "terminal:quince-hr"


def as_member(ctx):
    return Workspace(ctx.seen_by(Viewer("terminal:bia")))


def test_both_pasts_stand_side_by_side(team, mysql_url, tmp_path):
    with destination(mysql_url, tmp_path) as there:
        own = there.ws.save("Staging is called stg here", key="staging")
        there.ws.brain.record(["own.py", "cart.py"], project="shop")

        done = there.file("team.json", exported(team.ctx))

        assert done.counts == {"added": 16}
        assert "came in without it" in done.warnings and "keeps its own settings" in done.warnings
        assert there.memories()[0] == own
        assert there.texts() == [own.content, *team.contents()]
        deploys = there.ws.search("deploys")[0].memory
        assert [one.content for one in there.ws.history(deploys.id)] == [
            "Deploys are on Mondays",
            "Deploys are on Tuesdays",
        ]
        assert there.ws.settings()["capture_retention_days"] is None
        assert as_member(there.ctx).search("raises") == []
        related = there.ws.brain.related("cart.py", project="shop", min_confidence=0)
        assert set(graphs.names(related)) == {"own.py", "tax.py"}
        assert "missing column" in there.ws.get(there.ws.brain.fixes(ERROR)[0].memory_id).content

        merged = exported(there.ctx)
        assert there.run("team.json").counts == {"unchanged": 16}
        assert exported(there.ctx) == merged
    with destination(mysql_url, tmp_path, "again") as again:
        again.file("merged.json", merged)
        assert exported(again.ctx) == merged


def test_its_own_export_changes_nothing_in_a_workspace(team, tmp_path):
    file = exported(team.ctx)
    assert Importer(team.ctx, tmp_path).file("team.json", file).counts == {"unchanged": 16}
    assert exported(team.ctx) == file


def test_a_later_export_brings_what_is_new_and_overwrites_no_edit(team, there):
    there.file("first.json", exported(team.ctx))
    team.ws.update(1, "Staging runs on db-d")
    team.ws.update(2, "Edited there")
    there.ws.update(2, "Edited here")
    team.ws.save("Lunch is at noon")

    done = there.file("second.json", exported(team.ctx))

    assert done.counts == {"added": 1, "updated": 1, "unchanged": 15}
    assert "They stay as here" in done.warnings
    assert [one.content[-4:] for one in there.ws.history(1)] == ["db-a", "db-c", "db-d"]
    assert there.ws.search("db-d")[0].memory.id == 1
    assert (there.ws.get(2).content, there.texts()[-1]) == ("Edited here", "Lunch is at noon")
    assert there.run("first.json").counts == {"unchanged": 16}
    assert there.ws.get(1).content == "Staging runs on db-d"


@pytest.mark.parametrize("change", [{"public": True}, {"opened": True}])
def test_a_private_memory_does_not_come_into_a_channel_that_all_can_see(team, there, change):
    with there.ctx.write() as connection:
        channel = directory.ensure_channel(connection, there.ctx.workspace_id, HR)
        directory.update_channel(connection, channel.id, **change)

    done = there.file("team.json", exported(team.ctx))

    assert [*done.skipped.values()] == 2 * [
        "its channel is private in the file, and open to every member here"
    ]
    assert traces(there.ctx, "quince percent") == traces(there.ctx, "quince.py") == []


def test_a_file_opens_no_channel_and_adds_no_reader_or_admin(team, there):
    there.file("first.json", exported(team.ctx))
    file = parsed(team.ctx)
    next(one for one in file["channels"] if one["ref"] == HR).update(public=True, opened=True)
    file["readers"].append({"channel": HR, "actor": "terminal:bia"})
    file["settings"].append({"channel": None, "name": "admins", "value": ["terminal:bia"]})

    done = there.file("second.json", file)

    assert f"knows {HR} as private" in done.warnings and "differ in admins" in done.warnings
    assert exported(there.ctx) == exported(team.ctx)


def test_what_was_purged_or_forgotten_does_not_return(team, there, tmp_path):
    earlier = exported(team.ctx)
    team.ws.forget(1, purge=True)
    team.ws.forget(2)
    there.file("later.json", exported(team.ctx))

    for into in (Importer(team.ctx, tmp_path), there):
        before = exported(into.ctx)
        done = into.file("earlier.json", earlier)
        assert done.skipped == {"earlier.json, memories, row 1": "it was purged or erased here"}
        assert exported(into.ctx) == before
        assert traces(into.ctx, "Staging runs") == []


def test_an_erased_channel_does_not_return(team, tmp_path):
    earlier = exported(team.ctx)
    with team.ctx.read() as connection:
        channel = directory.find_channel(connection, team.ctx.workspace_id, "terminal:general")
    summary.erase_and_refresh(team.ctx, subjects.channel(team.ctx, channel.id), anonymise=False)
    before = exported(team.ctx)

    assert "added" not in Importer(team.ctx, tmp_path).file("earlier.json", earlier).counts
    assert traces(team.ctx, "missing column") == []
    assert exported(team.ctx) == before


def test_the_name_of_someone_anonymised_does_not_return(team, tmp_path):
    earlier = exported(team.ctx)
    summary.erase_and_refresh(team.ctx, subjects.person(team.ctx, "terminal:ana"), anonymise=True)
    before = exported(team.ctx)

    Importer(team.ctx, tmp_path).file("earlier.json", earlier)
    assert exported(team.ctx) == before


def test_the_words_of_someone_who_opted_out_here_stay_out(team, there):
    with there.ctx.write() as connection:
        actor_id = directory.ensure_actor(connection, there.ctx.workspace_id, "terminal:quincey")
        restrictions.impose(connection, actor_id, "opted_out")

    assert there.file("team.json", exported(team.ctx)).counts == {"added": 15, "skipped": 1}
    assert traces(there.ctx, "quince percent") == []


def test_a_workspace_that_was_erased_whole_can_be_restored(team, tmp_path):
    earlier, texts = exported(team.ctx), team.contents()
    summary.erase_and_refresh(team.ctx, subjects.workspace(team.ctx), anonymise=False)

    assert Importer(team.ctx, tmp_path).file("earlier.json", earlier).counts == {"added": 16}
    assert team.contents() == texts
    assert team.ws.search("staging")[0].memory.id == 1


class StoppedError(Exception):
    pass


def stopping(monkeypatch, writes, meanwhile=None):
    """Interrupt an import before one of its transactions."""
    write, left = Session.write, [writes]

    def counted(session, work):
        left[0] -= 1
        if left[0] == -1:
            if meanwhile is None:
                raise StoppedError
            meanwhile()
        return write(session, work)

    monkeypatch.setattr(Session, "write", counted)


@pytest.mark.slow
@pytest.mark.parametrize("own", [[], ["Lunch is at noon"]])
def test_an_import_stopped_at_any_point_resumes(team, tmp_path, monkeypatch, own):
    monkeypatch.setattr("memory_core.transfer.exports.matching.BATCH_ROWS", 3)
    path = tmp_path / "team.json"
    path.write_bytes(exported(team.ctx))
    results = []
    for writes in range(100):
        into = Importer(team.runtime.context(f"stopped-{writes}"), tmp_path)
        for text in own:
            into.ws.save(text, created_at=datetime(2024, 1, 1, tzinfo=UTC))
        with monkeypatch.context() as patch, suppress(StoppedError):
            stopping(patch, writes)
            into.once(path)
            break
        halfway = Importer(team.runtime.context(f"halfway-{writes}"), tmp_path)
        halfway.once(halfway.write("halfway.json", exported(into.ctx)), dry_run=True)
        assert sum(into.once(path).counts.values()) == 16
        results.append(into)

    assert 20 < len(results) < 100
    for resumed in results:
        assert (sizes(resumed.ctx), resumed.texts()) == (sizes(into.ctx), into.texts())
        assert own or exported(resumed.ctx) == path.read_bytes()


def test_a_save_during_an_import_takes_none_of_its_ids(team, there, monkeypatch):
    stopping(monkeypatch, 1, lambda: there.ws.save("Lunch is at noon"))
    there.once(there.write("team.json", exported(team.ctx)))
    assert there.texts() == [*team.contents(), "Lunch is at noon"]


def test_an_erasure_during_an_import_stops_it_and_holds_when_it_resumes(team, there, monkeypatch):
    def erase():
        summary.erase_and_refresh(
            there.ctx, subjects.person(there.ctx, "terminal:quincey"), anonymise=False
        )

    stopping(monkeypatch, 1, erase)
    with pytest.raises(DatabaseError, match="erased here during the import"):
        there.once(there.write("team.json", exported(team.ctx)))

    assert there.run("team.json").counts == {"added": 15, "skipped": 1}
    assert traces(there.ctx, "quince percent") == []
