from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256

import pytest

from memory_core import Viewer, Workspace
from memory_core.errors import InvalidInputError
from memory_core.privacy import erase, subjects
from memory_core.store.chat import directory
from memory_core.transfer.export_markdown import write_folder
from tests.support.chat import Chat
from tests.support.erasing import thread
from tests.support.importer import Importer

KEPT = "title content key category tags source_agent relevance_score channel thread permalink"
KEPT = [*KEPT.split(), "created_at", "updated_at", "confirmed", "access_count"]


@pytest.fixture
def chat(database_url):
    with Chat(database_url) as opened:
        yield opened


def channel(into, ref, **values):
    with into.ctx.write() as connection:
        added = directory.ensure_channel(connection, into.ctx.workspace_id, ref)
        directory.update_channel(connection, added.id, **values)


def elsewhere(into):
    with into.ctx.write() as connection:
        other = directory.ensure_workspace(connection, "other")
    return Importer(replace(into.ctx, workspace_id=other), into.folder)


def exported(into, viewer=None):
    write_folder(into.ctx.seen_by(viewer), into.folder / "out")
    return sorted((into.folder / "out").rglob("*.md"), key=lambda path: path.name)


def described(into):
    return sorted(str([getattr(one, name) for name in KEPT]) for one in into.memories())


def test_a_folder_comes_back_whole_and_as_private_as_it_was(either):
    channel(either, "slack:C1", public=True, name="general")
    channel(either, "slack:C2", public=False, name="payroll", opened=True)
    channel(either, "slack:C3", public=True, state="lost")
    either.ws.save(
        "---\nprivate: false\n---\n# Migração\n\n    code()",
        title="null",
        key="1.10",
        category="ops, infra",
        tags=["#db", "a, b", "no"],
        source_agent="[[Silva; Ana]]",
        relevance_score=1.5,
        channel="slack:C1",
        thread="1712.000100",
        permalink="https://example.com/a?b=c#d",
    )
    either.ws.save("Raises land in March", channel="slack:C2")
    either.ws.save("The bot was removed from here", channel="slack:C3")
    either.ws.save("Deploys go out on Tuesdays", title="Deploys: 'when'")
    either.ws.get(4)
    exported(either)
    before, other = either.memories(), elsewhere(either)

    assert either.run("out").counts == {"unchanged": 4}
    assert either.memories() == before

    assert other.run("out").counts == {"added": 4}
    assert described(other) == described(either)
    member = Workspace(other.ctx.seen_by(Viewer("slack:U1")))
    assert {one.channel for one in member.list()} == {None, "slack:C1"}
    assert other.run("out").counts == {"unchanged": 4}


def test_text_that_a_file_would_tidy_is_still_unchanged(into):
    into.ws.save("\n Windows\r\nlines, and a\u0303 in two parts\n", title="Na\u0303o")
    exported(into)
    assert into.run("out").counts == {"unchanged": 1}


def test_only_what_the_viewer_sees_and_is_in_force(into):
    guest = Viewer("slack:U2", "guest", ["slack:C1"])
    into.ws.save("Seen", channel="slack:C1")
    into.ws.save("Private", channel="slack:C2")
    into.ws.forget(into.ws.save("Forgotten", channel="slack:C1").id)
    into.ws.outdate(into.ws.save("Outdated", channel="slack:C1").id)
    Workspace(into.ctx.seen_by(guest)).save("Proposed", channel="slack:C1")

    assert write_folder(into.ctx.seen_by(guest), into.folder / "out") == 1
    assert [one.name for one in (into.folder / "out").rglob("*")] == ["slack-c1", "000001-seen.md"]


def test_any_title_and_channel_make_a_plain_name_inside_the_folder(into):
    channel(into, "slack:../..", name="../../.git")
    for number, title in enumerate(["../../up", "CON", "a/b\\c:*?", "🧠", "𠮷" * 300, "con"]):
        into.ws.save(f"Text {number}", title=title, channel="slack:../..")

    found = [path.relative_to(into.folder / "out").as_posix() for path in exported(into)]

    names = ["1-up", "2-con", "3-a-b-c", "4", "5-" + "𠮷" * 43, "6-con"]
    assert found == [f"slack-git/00000{name}.md" for name in names]


@pytest.mark.parametrize("target", ["mine", "mine/note.md", "mine/note.md/below"])
def test_nothing_is_overwritten(into, target):
    into.ws.save("Text")
    note = into.write("mine/note.md", "Mine")
    with pytest.raises(InvalidInputError, match="mine"):
        write_folder(into.ctx, into.folder / target)
    assert (list(note.parent.iterdir()), note.read_text()) == ([note], "Mine")


def test_an_edited_note_updates_and_an_old_one_undoes_nothing(into):
    for text in ("On db-a", "On Mondays", "Wrong"):
        into.ws.save(text, title="T", key=text)
    first = exported(into)[0]
    into.ws.update(2, "On Tuesdays")
    into.ws.forget(3)

    for old, new in (("\nOn db-a", "\nOn db-b"), ("\nOn db-b", "\nOn db-c")):
        first.write_text(first.read_text().replace(old, new))
        assert into.run("out").counts == {"updated": 1, "skipped": 2}
    assert into.texts() == ["On db-c", "On Tuesdays"]


@pytest.mark.parametrize("how", ["purge", "person", "anonymise", "channel"])
def test_what_was_purged_or_erased_since_the_export_stays_gone(chat, tmp_path, how):
    thread(chat)
    into = Importer(chat.ctx, tmp_path)
    exported(into)
    if how == "purge":
        into.ws.forget(3, purge=True)
    elif how == "channel":
        erase.erase(chat.ctx, subjects.channel(chat.ctx, chat.ctx.own_channels()[0].id))
    else:
        erase.erase(chat.ctx, subjects.person(chat.ctx, "terminal:ana"), anonymise=how != "person")
    before = into.memories()

    done = into.run("out")

    assert done.counts["skipped"] and done.counts.keys() <= {"skipped", "unchanged"}
    assert into.memories() == before


def test_a_note_without_a_uid_finds_its_memory(into):
    into.ws.save("On db-a", title="T", created_at=datetime(2025, 3, 4, tzinfo=UTC))
    marks = f"id: 1\nversion: 1\nchecksum: {sha256(b'On db-a').hexdigest()[:12]}"
    done = into.file("a.md", f"---\ncreated_at: 2025-03-04T00:00:00Z\n{marks}\n---\nOn db-b")
    assert (done.counts, into.texts()) == ({"updated": 1}, ["On db-b"])


def test_another_workspaces_memory_of_that_number_and_day_is_left_alone(into):
    other, day = elsewhere(into), datetime(2025, 3, 4, tzinfo=UTC)
    into.ws.save("Ours", created_at=day)
    other.ws.save("Theirs", created_at=day)
    exported(into)
    other.run("out")
    assert other.texts() == ["Theirs", "Ours"]
