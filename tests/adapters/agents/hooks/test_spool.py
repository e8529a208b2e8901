"""What waits on disk, and which repositories may add to it."""

import os
import stat
import time

import pytest
from aiohttp import web

from adapters.agents import checkouts, destination, flushing, private_files, spool, status
from tests.support.editor import Editor
from tests.support.process import relembra
from tests.support.repositories import Repository


def report(root, *tools):
    for tool in tools:
        spool.report(root, session="s", tool=tool)


def losses(folder):
    return {reason: count for reason, (count, _) in status.losses(folder).items()}


def test_a_repository_that_is_not_enabled_sends_nothing(stand_in, tmp_path, on_disk):
    diary = Repository.create(tmp_path / "diary", remote="git@example.com:me/diary.git")
    for editor in (Editor(diary.root), Editor(tmp_path)):
        editor.send("SessionStart")
        assert editor.prompts("What is in my diary?") == editor.fails("make", "Error: diary") == ""
        editor.reads("diary.md")
        editor.stops()
    assert stand_in.requests == []
    assert b"diary" not in on_disk()


def test_disabling_also_holds_back_what_was_waiting(stand_in, editor, shop):
    editor.reads("cart.py")
    assert "shop no longer reports" in relembra("projects", "disable", shop.root / "src").stdout
    assert editor.prompts("Where is the total?") == ""
    editor.stops()
    assert stand_in.events == []


def test_enabling_again_sends_nothing_that_disabling_dropped(stand_in, shop, tmp_path):
    other = Repository.create(tmp_path / "other", remote="git@example.com:team/other.git").root
    destination.enable(checkouts.project_at(other), "public")
    report(shop.root, "Sealed")
    spool.oldest(stand_in.folder)
    report(other, "Kept")
    report(shop.root, "Open")
    relembra("projects", "disable", shop.root)
    destination.enable(checkouts.project_at(shop.root), "public")
    report(shop.root, "Later")
    flushing.flush(destination.team())
    assert [event["tool"] for event in stand_in.events] == ["Kept", "Later"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["."], "not a folder of a git repository"), (["shop", "--channel", "#dev"], "not a channel")],
)
def test_enable_names_what_is_wrong(shop, arguments, cause):
    done = relembra("projects", "enable", *arguments)
    assert (done.returncode, cause in done.stderr) == (1, True)
    assert not destination.file().exists()


def test_a_change_of_channel_makes_nothing_private_public(stand_in, shop):
    project = checkouts.project_at(shop.root)
    destination.enable(project, "slack:C1")
    report(shop.root, "Read")
    destination.enable(project, "public")
    report(shop.root, "Edit")
    flushing.flush(destination.team())
    assert [event["channel"] for event in stand_in.events] == ["slack:C1", "public"]


def test_another_server_gets_no_token_permission_or_event(stand_in, shop, monkeypatch):
    report(shop.root, "Read")
    monkeypatch.setenv("RELEMBRA_URL", f"{stand_in.url}/other")
    assert destination.team().token == ""
    assert destination.channel_for(checkouts.project_at(shop.root)) is None
    monkeypatch.setenv("RELEMBRA_TOKEN", "other")
    flushing.flush(destination.team())
    assert stand_in.requests == []
    assert len(spool.parts(stand_in.folder)) == 1


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
def test_only_the_owner_can_read_what_is_written(stand_in, editor):
    before = os.umask(0)
    try:
        editor.runs("make")
    finally:
        os.umask(before)
    files = [path for path in private_files.home().rglob("*") if path.is_file()]
    assert stand_in.folder / "open.jsonl" in files
    assert {stat.S_IMODE(path.stat().st_mode) for path in [*files, destination.file()]} == {0o600}
    assert {
        stat.S_IMODE(path.stat().st_mode) for path in (stand_in.folder, private_files.home())
    } == {0o700}


def test_a_full_spool_drops_its_oldest_and_counts_them(stand_in, shop, monkeypatch):
    monkeypatch.setattr(spool, "_PART_BYTES", 1000)
    monkeypatch.setattr(spool, "_MAX_PARTS", 3)
    tools = [f"T{number}" for number in range(100)]
    report(shop.root, *tools)
    assert sum(part.stat().st_size for part in spool.parts(stand_in.folder)) < 5000
    flushing.flush(destination.team())
    dropped = losses(stand_in.folder)["The spool was full."]
    assert [event["tool"] for event in stand_in.events] == tools[dropped:]


def test_old_events_and_a_torn_line_spoil_no_others(stand_in, shop):
    report(shop.root, "Old")
    [part] = spool.parts(stand_in.folder)
    old = spool.read(part)[0] | {"at": time.time() - spool.MAX_AGE - 60}
    part.write_bytes(spool.encoded(old) + b'\n{"id": "torn')
    report(shop.root, "New")
    flushing.flush(destination.team())
    assert [event["tool"] for event in stand_in.events] == ["New"]
    assert losses(stand_in.folder) == {"They waited for more than 7 days.": 1}


def test_an_event_that_the_server_cannot_read_holds_up_no_others(stand_in, shop):
    taken = []

    def reply(body):
        tools = [event["tool"] for event in body["events"]]
        return web.Response(status=422) if "X" in tools else taken.extend(tools)

    stand_in.reply = reply
    report(shop.root, *"ABXCD")
    flushing.flush(destination.team())
    assert taken == [*"ABCD"]
    assert sum(losses(stand_in.folder).values()) == 1
