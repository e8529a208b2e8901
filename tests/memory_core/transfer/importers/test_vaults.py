import shutil
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from memory_core.transfer.importers import notes, obsidian


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("Marta Quintela.md", "## Meetings\n\nLikes mornings.", "Marta Quintela"),
        ("Marta Quintela.md", "# Reuniões\n\nLikes mornings.", "Marta Quintela"),
        ("Marta Quintela.md", "# Calls\n\nA\n\n# Trips\n\nB", "Marta Quintela"),
        ("Marta Quintela.md", "# Head of billing\n\n```sh\n# A comment\n```", "Head of billing"),
        ("marta-quintela.md", "## About Marta Quintela\n\nA", "About Marta Quintela"),
        ("README.md", "## Marta Quintela\n\nA", "Marta Quintela"),
    ],
)
def test_a_note_is_found_by_its_files_name(either, name, text, title):
    either.write("v/Rui.md", "## Meetings\n\nLikes evenings.")
    either.write(f"v/{name}", text)
    either.run("v")
    assert either.ws.search("Marta Quintela")[0].memory.title == title


def test_notes_that_differ_only_by_name_are_all_kept(into):
    blank = "## Meetings\n\n```dataview\nlist from [[]]\n```\n"
    into.file("v/Marta.md", blank)
    into.write("v/Ana.md", blank)
    assert into.run("v").counts == {"added": 1, "unchanged": 1}
    assert into.texts() == ["Marta\n\n## Meetings", "Ana\n\n## Meetings"]

    into.file("v/Ana.md", "## Meetings\n\nMonday")
    assert [one.title for one in into.memories()] == ["Marta", "Ana"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Ask [[People/Marta Quintela|her]], or [[Rui]].", "Ask her (Marta Quintela), or Rui."),
        ("See [[Deploy#Rollback]] and ![[Deploy#^a1b2c3]]", "See Deploy > Rollback and Deploy"),
        ("| ![[map.png\\|300]] | Dock 4 | ^x9k2m1", "| map.png | Dock 4 |"),
        ("Ship it.%%Rui is leaving%%\n\n%%\n```\nx\n```\n%%\n\nEnd<!-- me -->", "Ship it.\n\nEnd"),
        ("Run `[[a]] %%`\n\n```mermaid\n%% a\n%% [[b]] #c\n```", None),
        ("if [[ -f x ]]; y[[1]] is 50%% or 60%%, see #12 in #1a2b3c", None),
        ("Use %%time in the first cell.\n\nNever query prod.\n\nUse %%bash for shell.", None),
        ("%%time\nrun()\n\nNever query prod.\n\n%%bash\nls", None),
        ("Rode for %%i in (*.log) do del %%~nxi", None),
        ("Write %% for a percent sign.\n\nNever query prod.\n\nA lone %% is fine.", None),
        ("Use LIKE '%%foo%%' or 'bar%%', print %d%% of %d%%, and x %% 2 or y %% 3.", None),
        ("Use %%time here.\n\nKeep.\n\n%%\nRui is leaving\n%%", "Use %%time here.\n\nKeep."),
        ("- ```\n  %%a b %%\n  ```", None),
        ("Write %% as in `a %% b` here.", None),
        ("Run:\n\n    for %%f in (*.txt) do type %%f\n    echo %% a %% [[b]] #c <!-- d -->", None),
        ("- a\n\n    - b%% mine %%\n\t- [[c]]", "- a\n\n    - b\n\t- c"),
        ("Use %%time here. %%Rui is leaving%% Go.", "Use %%time here.  Go."),
        ("Go.%% Rui\n\nis leaving %%\n\n%%Ana\n\n    too\n\nis%%\n\nEnd", "Go.\n\nEnd"),
    ],
)
def test_a_notes_text_is_what_its_reader_sees(into, written, shown):
    into.file("a.md", written)
    assert [(one.content, one.tags) for one in into.memories()] == [(shown or written, ())]


def test_properties_and_inline_tags(into):
    head = (
        "aliases: [MQ]\ncategories:\n  - '[[People]]'\n  - [[Billing]]\ntags: ['#team']\n"
        "author: ['[[Ana]]', '[[Rui]]']\ncreated: '[[2025-03-04]]'\norg: '[[Acme]]'\n"
        "cssclasses: [wide]"
    )
    done = into.file("Marta.md", f"---\n{head}\n---\nOwns #projeto/cobrança and #team.")

    (memory,) = into.memories()
    assert done.warnings == ""
    assert memory.content == "Owns #projeto/cobrança and #team.\n\naliases: MQ\norg: Acme"
    assert (memory.category, memory.tags) == ("people", ("team", "Billing", "projeto/cobrança"))
    assert (memory.source_agent, memory.created_at.date().day) == ("Ana, Rui", 4)
    assert into.ws.search("MQ")[0].memory.title == "Marta"


def test_more_inline_tags_than_a_memory_takes_lose_no_note(into):
    into.file("a.md", " ".join(f"#tag{n}" for n in range(80)))
    assert len(into.memories()[0].tags) == 50


@pytest.mark.parametrize("name", ["2025-03-04", "2025_03_04", "2025/03/04", "202503041230 Idea"])
def test_a_daily_note_is_dated_by_its_name(into, name):
    into.write(f"v/{name}.md", "## Tasks\n\n- Call Rui")
    into.run("v")
    assert into.memories()[0].created_at == datetime(2025, 3, 4, 3, tzinfo=UTC)


def test_templates_are_skipped(into):
    into.write("v/.obsidian/templates.json", {"folder": "Meta/Moldes"})
    into.write("v/.obsidian/daily-notes.json", {"template": "Day"})
    into.write("v/.obsidian/plugins/templater-obsidian/data.json", {"templates_folder": ""})
    into.write("v/Meta/Moldes/Person.md", "## Meetings")
    into.write("v/Day.md", "## Tasks")
    into.write("v/_templates/Call.md", "---\ndate: {{date}}\n---\n<% tp.file.title %>")
    into.write("v/Email templates.md", "Sign every reply with your name.")

    done = into.run("v")

    assert (list(done.skipped.values()), done.warnings) == (["it is a template"] * 3, "")
    assert into.texts() == ["Sign every reply with your name."]


@pytest.mark.parametrize(("above", "below"), [("%%\n", ""), ("", "%%\n")])
def test_a_drawing_keeps_its_labels_and_a_board_its_cards(into, above, below):
    into.write(
        "v/Network.excalidraw.md",
        "---\nexcalidraw-plugin: parsed\n---\n==⚠  Switch to EXCALIDRAW VIEW ⚠==\n\n"
        f"{above}# Excalidraw Data\n## Text Elements\nGateway ^aB3dEfGh\n\ndb-c ^QwErTyUi\n\n"
        f"{below}## Drawing\n```compressed-json\nN4KAkARALgngDgUw\n```\n%%",
    )
    into.write(
        "v/Sprint.md",
        "---\nkanban-plugin: board\n---\n## Doing\n\n- [ ] Rotate keys\n\n"
        '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%',
    )
    into.run("v")
    assert [(one.title, one.content) for one in into.memories()] == [
        ("Network", "Gateway\n\ndb-c"),
        ("Sprint", "## Doing\n\n- [ ] Rotate keys"),
    ]


@pytest.mark.parametrize("folder", ["v", "moved"])
def test_notes_that_came_in_literally_are_read_anew_and_not_twice(either, monkeypatch, folder):
    either.write("v/0001-queue.md", "---\nstatus: rejected\n---\n# Queue\n\nUse [[Kafka]].")
    for name in ("Corrected", "Forgotten", "Marta"):
        either.write(f"v/{name}.md", f"## Meetings\n\nWith [[Rui]], {len(name) * name[0]}.")
    read = notes._Reader.row

    def literally(*args):
        row = read(*args)
        return replace(row, draft=row.literal, state=None)

    with monkeypatch.context() as patch:
        patch.setattr(notes._Reader, "row", literally)
        either.run("v")
    either.ws.update(2, "## Meetings\n\nWith Bia.")
    either.ws.forget(3)
    shutil.move(either.folder / "v", either.folder / folder)

    assert either.run(folder).counts == {"updated": 3, "unchanged": 1}
    assert [(one.id, one.title, one.content) for one in either.memories()] == [
        (2, "Corrected", "## Meetings\n\nWith Bia."),
        (4, "Marta", "## Meetings\n\nWith Rui, MMMMM."),
    ]
    assert either.run(folder).counts == {"unchanged": 4}


def test_code_that_is_only_labelled_like_a_query_stays():
    text = "Run:\n\n```query\nSELECT 1\n```\n"

    assert obsidian.shown(text, {}) == text
    assert "done" not in obsidian.shown("Open:\n\n```tasks\nnot done\n```\n", {})
