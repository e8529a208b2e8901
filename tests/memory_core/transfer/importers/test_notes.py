import os
import shutil
import unicodedata
from datetime import UTC, datetime

import pytest

from memory_core import Viewer, Workspace
from memory_core.errors import InvalidInputError
from memory_core.transfer.formats import BrokenFileError

BODY = "Staging runs on db-c, since the migração.\n\n    indented()"
NOTE = f"""---
title: Staging
tags: [infra, db]
author: João
date: 2025-03-04
category: decision
---
{BODY}
"""


def seen_by(into, *channels):
    member = Workspace(into.ctx.seen_by(Viewer("slack:U1", channels=channels)))
    return sorted(one.content for one in member.list())


@pytest.mark.parametrize(
    "note",
    [
        NOTE,
        "\ufeff" + NOTE.replace("\n", "\r\n"),
        "\n" + NOTE.replace("---\n", "--- \n") + "\n\n",
        unicodedata.normalize("NFD", NOTE),
        NOTE.replace("title", "Title").replace("author: João", "autor: '[[João]]'"),
        NOTE.replace("[infra, db]", "\n  - infra\n  - db"),
        NOTE.replace("[infra, db]", "infra, db").replace("2025-03-04", "4 de março de 2025"),
        NOTE.replace("[infra, db]", "'#infra #db'").replace("2025-03-04", "March 4, 2025"),
        '+++\ntitle = "Staging"\ntags = ["infra", "db"]\nauthors = ["João"]\ndate = 2025-03-04\n'
        f'categories = ["decision"]\n+++\n{BODY}',
    ],
    ids=range(9),
)
def test_a_note_as_people_save_it(into, note):
    assert into.file("x.md", note).warnings == ""
    (memory,) = into.memories()
    assert (memory.title, memory.content, memory.category) == ("Staging", BODY, "decision")
    assert (memory.tags, memory.source_agent) == (("infra", "db"), "João")
    assert memory.created_at == datetime(2025, 3, 4, 3, tzinfo=UTC)


@pytest.mark.parametrize(("dots", "is_read"), [(200, True), (201, False)])
def test_toml_with_a_key_of_very_many_parts_stays_in_the_text(into, dots, is_read):
    done = into.file("x.md", f'+++\ntitle = "Staging"\n{"a." * dots}a = 1\n+++\n{BODY}')

    (memory,) = into.memories()
    assert (memory.content.startswith(BODY), memory.title == "Staging") == (is_read, is_read)
    assert ("over 200 dots" in done.warnings) != is_read


def test_titles_and_dates_without_front_matter(into):
    into.write("v/2024-01-05 Retro.md", "We ship weekly.")
    into.write("v/a.md", "\n# The **real** title\nText")
    into.write("v/b.md", "Underlined\n=====\nText")
    into.write("v/c.md", "---\ntitle: 1.10\nauthor: null\n---\nText")
    os.utime(into.write("v/d.md", "---\nA rule, then words\n---\nMore"), (1e9, 1e9))
    into.run("v")

    found = into.memories()
    titles = ["2024-01-05 Retro", "The real title", "Underlined", "1.10", "d"]
    assert [one.title for one in found] == titles
    assert found[0].created_at == datetime(2024, 1, 5, 3, tzinfo=UTC)
    assert found[3].source_agent == "agent"
    assert found[4].content.startswith("---\nA rule")
    assert found[4].created_at.timestamp() == 1e9


def test_a_vault_leaves_out_what_is_hidden_linked_or_no_note(into):
    outside = into.write("outside/secret.md", "Secret")
    files = {"ops/Deploy.MD": "See [[Staging]]", ".trash/old.md": "Old", "a.png": "", "e.md": " "}
    for name, held in (files | {".obsidian/app.json": "{}", "l.md": b"Revis\xe3o"}).items():
        into.write(f"v/{name}", held)
    (into.folder / "v/link.md").symlink_to(outside)
    (into.folder / "v/linked").symlink_to(outside.parent)

    done = into.run("v")

    assert into.texts() == ["See Staging"]
    assert sorted(done.skipped) == ["e.md", "l.md", "link.md", "linked"]
    assert "UTF-8" in done.skipped["l.md"]
    assert "left out: 1" in done.warnings


def test_notes_are_followed_through_edits_and_moves_but_not_across_folders(into):
    into.write("shop/docs/README.md", "The shop")
    into.write("shop/docs/old.md", "Purged")
    into.run("shop/docs")
    into.ws.forget(2, purge=True)
    assert into.file("shop/docs/README.md", "The new shop").counts == {"updated": 1}

    shutil.move(into.folder / "shop", into.folder / "moved")
    assert into.run("moved/docs").counts == {"unchanged": 2}
    into.write("bank/docs/README.md", "The bank")
    assert into.run("bank/docs").counts == {"added": 1}
    assert into.texts() == ["The new shop", "The bank"]


def test_faulty_front_matter_loses_no_note(into):
    into.write("v/a.md", "---\ntitle: Deploy: how\n---\nText")
    into.write("v/b.md", "---\ndate: someday\nstatus: draft\n---\nLater")
    done = into.run("v")

    assert into.texts() == ["---\ntitle: Deploy: how\n---\nText", "Later\n\nstatus: draft"]
    assert "a.md: its front matter can't be read at line 2" in done.warnings
    assert "'someday'" in done.warnings


def test_other_front_matter_is_kept_in_the_text(into):
    head = "id: ADR-7\nstatus: rejected\naliases: [Kafka, queue]\nowner: {name: Ana}\nempty:\n"
    done = into.file("a.md", f"---\ntitle: Queue\n{head}password: Xk29pLq77zR4\n---\nUse Kafka")

    assert "front matter" not in done.warnings
    assert into.ws.get(1).content == (
        "Use Kafka\n\nid: ADR-7\nstatus: rejected\naliases: Kafka, queue\nowner: name: Ana\n"
        "password: [redacted]"
    )


def test_aliases_that_stand_for_gigabytes_are_not_spelt_out(into):
    lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    done = into.file("a.md", "\n".join(["---", "a0: &a0 []", *lines, "---", "Text"]))
    assert "repeats itself" in done.skipped["a.md"]


def test_a_channel_is_checked_once_the_workspace_knows_its_chat(either):
    either.file("v/a.md", "---\nchannel: terminal:board\nchannel_name: board\n---\nSale")
    with pytest.raises(InvalidInputError, match="no channel terminal:bord"):
        either.file("b.md", "Typo", channel="terminal:bord")

    either.file("c.md", "---\nchannel: '#Board'\n---\nBy name")
    done = either.file("d.csv", "title,content,channel,private\nA,Row,board,\nB,Diary,,yes\n")

    assert list(done.skipped) == ["d.csv, line 3"]
    assert (seen_by(either), seen_by(either, "terminal:board")) == ([], ["By name", "Row", "Sale"])


def test_a_date_with_no_zone_is_in_the_workspaces(into):
    into.ws.configure("timezone", "Asia/Tokyo")
    into.write("v/2025-03-04 Retro.md", "A")
    into.write("v/b.md", "---\ndate: 2025-03-04 00:00\n---\nB")
    into.run("v")
    assert {one.created_at for one in into.memories()} == {datetime(2025, 3, 3, 15, tzinfo=UTC)}


def test_one_note_settles_the_order_of_anothers_date(into):
    with pytest.raises(BrokenFileError, match=r"a\.md.*--dates"):
        into.file("v/a.md", "---\ndate: 01/02/2024\n---\nA")
    into.write("v/b.md", "---\ndate: 25/02/2024\n---\nB")
    into.run("v")
    assert into.memories()[0].created_at == datetime(2024, 2, 1, 3, tzinfo=UTC)


def test_what_is_private_stays_private(either):
    for name, fields in {
        "Open": "channel: slack:C1\nprivate: false",
        "Payroll": "channel: slack:C2\nprivate: true",
        "Unsaid": "channel: slack:C3",
        "Clash": "channel: slack:C1\nprivate: true",
        "Diary": "private: yes",
        "Draft": "public: false",
        "Garbled": "title: a: b\nchannel: slack:C2",
        "Video": "channel: https://example.com/@films",
    }.items():
        either.write(f"v/{'z' if name == 'Clash' else ''}{name}.md", f"---\n{fields}\n---\n{name}")

    done = either.run("v")

    assert sorted(done.skipped) == ["Diary.md", "Draft.md", "Garbled.md", "zClash.md"]
    assert seen_by(either) == ["Open", "Video"]
    assert seen_by(either, "slack:C2") == ["Open", "Payroll", "Video"]

    either.file("late.md", "---\nchannel: slack:C2\nprivate: false\n---\nLate", public=True)
    assert seen_by(either) == ["Open", "Video"]


def test_the_chosen_channel_is_private_unless_said_to_be_public(into):
    assert "private" in into.file("a.md", "A", channel="slack:C1").warnings
    into.file("b.md", "B", channel="slack:C2", public=True)
    assert seen_by(into) == ["B"]
