import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.web.console import diffs
from memory_core.errors import DatabaseError
from memory_core.memories import save
from memory_core.store.memory import memories

BOARD = "terminal:board"
STEPS = "Freeze main\nMigrate staging\nDeploy\nWatch the errors"


def test_a_memory_is_saved_with_its_fields_and_says_who_sees_it(stored):
    stored.ws.save("Earlier", category="runbook", source_agent="kiro")
    stored.says(":private board ana")
    ana = stored.visitor("ana")
    form = ana.get("/save")
    assert all(f'<option value="{name}">' in form.html for name in ("runbook", "decision", "kiro"))

    done = ana.press(
        form,
        "Save",
        content="We sell in May\r\npassword=hunter22",
        tags="deal, 2025,",
        category="Decision",
        relevance="1,5",
        channel="terminal:board",
    )

    assert "Saved. Only people in #board can see it." in done.text
    memory = stored.ws.list()[0]
    assert (memory.content, memory.tags) == (
        "We sell in May\npassword=[redacted]",
        ("deal", "2025"),
    )
    assert (memory.category, memory.source_agent, memory.relevance_score) == (
        "decision",
        "ana",
        1.5,
    )


def test_the_preview_is_what_would_be_stored(team):
    shown = team.visitor("ana").post("/preview", content="# Hi\n**a** password=hunter22").html
    assert "<h2>Hi</h2>" in shown and "<strong>a</strong> password=[redacted]" in shown
    assert team.contents() == []


def test_a_guest_proposes_under_their_own_name(team):
    team.says(":private lobby gus bia")
    gus = team.visitor("gus", "guest")

    done = gus.press(gus.get("/save"), "Save", content="The wifi is slow", source_agent="ana")

    assert "This is a proposal" in done.text and team.contents() == []
    assert "#1 gus" in team.visitor("bia").get("/review").text


@pytest.mark.parametrize(
    ("wrong", "status", "cause"),
    [
        ({"title": "t" * 301}, 422, "limit for the title is 300"),
        ({"content": "é" * 500_001}, 422, "limit for the text is 1,000,000"),
        ({"relevance": "nan"}, 422, "from 0.1 to 5"),
        ({"channel": "terminal:board"}, 403, "only save to a channel that you can read"),
    ],
    ids=["title", "content", "relevance", "channel"],
)
def test_a_refused_save_comes_back_as_it_was_typed(team, wrong, status, cause):
    team.says(":private board bia")
    ana = team.visitor("ana")
    typed = {"content": "\n</textarea> & more", "tags": "a, b", "key": "k"} | wrong

    back = ana.press(ana.get("/save"), "Save", status, **typed)

    assert cause in back.text and team.contents() == []
    assert typed.items() <= back.form("Save")[1].items()


def test_the_text_is_handed_back_when_the_database_fails_or_the_session_has_ended(
    team, monkeypatch
):
    def fail(*_):
        raise DatabaseError("The database at mysql://db.internal failed.")

    ana = team.visitor("ana")
    form = ana.get("/save")
    monkeypatch.setattr(save, "save_all", fail)
    down = ana.press(form, "Save", 503, content="An hour's work")
    team.says("/memory-console sign-out")
    ended = ana.press(form, "Save", 401, content="An hour's work")

    assert "couldn't reach the database" in down.text and "db.internal" not in down.html
    assert "An hour's work" in down.text and "An hour's work" in ended.text


def test_a_body_over_the_limit_is_refused_by_name(team):
    assert "4,000,000" in team.visitor().post("/save", 413, content="x" * 4_000_001).text


@pytest.fixture
def both(stored):
    """Two people who opened the same version."""
    stored.ws.save(STEPS, title="Release", tags=["infra"])
    people = stored.visitor("ana"), stored.visitor("bia")
    return [(person, person.get("/memories/1/edit")) for person in people]


def test_edits_to_different_fields_both_land(stored, both):
    (ana, hers), (bia, form) = both
    ana.press(hers, "Save", title="Release steps")
    bia.press(form, "Save", content=f"{STEPS}\nTell support", tags="")

    (memory,) = stored.ws.list()
    assert (memory.title, memory.content, memory.tags) == (
        "Release steps",
        f"{STEPS}\nTell support",
        (),
    )


def test_edits_to_different_lines_are_offered_woven(stored, both):
    (ana, hers), (bia, form) = both
    ana.press(hers, "Save", content=STEPS.replace("main", "trunk"))

    clash = bia.press(form, "Save", 409, content=STEPS.replace("errors", "alerts"))

    assert "holds both edits" in clash.text and "<del>main</del><ins>trunk</ins>" in clash.html
    bia.press(clash, "Save")
    assert stored.contents() == [STEPS.replace("main", "trunk").replace("errors", "alerts")]


def test_edits_to_one_line_are_both_shown_and_both_kept(stored, both):
    (ana, hers), (bia, form) = both
    first, second = STEPS.replace("main", "trunk"), STEPS.replace("main", "develop")
    ana.press(hers, "Save", content=first, category="decision")

    clash = bia.press(form, "Save", 409, content=second)

    assert stored.contents() == [first] and "<ins>trunk</ins>" in clash.html
    assert clash.form("Save")[1]["content"] == second
    bia.press(clash, "Save")
    assert [(one.content, one.category) for one in stored.ws.history(1)] == [
        (STEPS, "fact"),
        (first, "decision"),
        (second, "decision"),
    ]


@pytest.mark.parametrize("field", ["title", "category"])
def test_a_clash_in_one_field_is_shown_though_the_lines_merge(stored, both, field):
    (ana, hers), (bia, form) = both
    ana.press(hers, "Save", content=STEPS.replace("main", "trunk"), **{field: "alpha"})

    mine = {"content": STEPS.replace("errors", "alerts"), field: "bravo"}
    clash = bia.press(form, "Save", 409, **mine)

    name = field.capitalize()
    assert f"{name}, as it is now alpha {name}, as you wrote it bravo" in clash.text
    assert "holds both edits" not in clash.text
    bia.press(clash, "Save")
    assert [getattr(one, field) for one in stored.ws.history(1)][1:] == ["alpha", "bravo"]
    assert stored.contents() == [STEPS.replace("main", "trunk").replace("errors", "alerts")]


def test_a_clash_in_one_line_keeps_their_other_lines_and_both_sides_tags(stored, both):
    (ana, hers), (bia, form) = both
    theirs = STEPS.replace("main", "trunk").replace("staging", "qa")
    ana.press(hers, "Save", content=theirs, tags="infra, qa")

    clash = bia.press(form, "Save", 409, content=STEPS.replace("main", "dev"), tags="infra, git")

    assert "as it is now Freeze trunk Text, as you wrote it Freeze dev" in clash.text
    bia.press(clash, "Save")
    (memory,) = stored.ws.list()
    assert (memory.content, memory.tags) == (theirs.replace("trunk", "dev"), ("infra", "qa", "git"))


def test_a_form_does_not_bring_back_words_that_were_erased_under_it(stored, both):
    (ana, hers), _ = both
    with stored.ctx.write() as connection:
        memories.change(connection, stored.ctx.workspace_id, 1, content="Deploy")

    clash = ana.press(hers, "Save", 409, title="Release steps")

    assert "Text, as it is now Deploy" in clash.text and stored.contents() == ["Deploy"]


def test_an_edit_that_puts_an_outdated_memory_back_in_force_says_so(stored, both):
    (ana, hers), _ = both
    stored.ws.outdate(1)
    assert "marked as outdated" in ana.press(hers, "Save", content="Just deploy").text


def test_a_key_in_use_shows_what_would_go_and_the_answer_holds_for_that_version(stored):
    stored.ws.save("The VPN is vpn-a", key="vpn", title="VPN", tags=["net"], source_agent="bia")
    stored.ws.save("The wifi is guest-5", key="wifi")
    ana = stored.visitor("ana")

    asked = ana.press(ana.get("/save"), "Save", 409, content="Use vpn-z", key="vpn", tags="it")

    assert "#1 VPN bia" in asked.text and "Tags, as it is now net" in asked.text
    assert "as it is now The VPN is vpn-a Text, as you wrote it Use vpn-z" in asked.text
    ana.press(asked, "Save", 409)
    assert "guest-5" in ana.press(asked, "Overwrite memory 1", 409, key="wifi").text
    stored.ws.save("The VPN is vpn-b", key="vpn")
    again = ana.press(asked, "Overwrite memory 1", 409)
    assert "vpn-b" in again.text
    assert stored.contents() == ["The VPN is vpn-b", "The wifi is guest-5"]
    ana.press(again, "Overwrite memory 1")
    assert stored.contents() == ["Use vpn-z", "The wifi is guest-5"]


def test_a_key_shows_its_successor_and_nothing_of_another_channel(stored):
    stored.says(":private board bia")
    stored.ws.save("We sell in May", key="plan", channel="terminal:board")
    stored.ws.save("Lunch is at noon", key="lunch")
    stored.ws.replace(2, stored.ws.save("Lunch is at one").id)
    ana = stored.visitor("ana")
    form = ana.get("/save")

    assert "May" not in ana.press(form, "Save", 403, content="x", key="plan", channel=BOARD).text
    assert "Saved." in ana.press(form, "Save", content="We hire in June", key="plan").text
    assert "Lunch is at one" in ana.press(form, "Save", 409, content="No lunch", key="lunch").text


def test_an_edit_of_a_memory_that_went_meanwhile_keeps_its_text(stored, both):
    (ana, hers), _ = both
    stored.ws.forget(1)
    assert ana.press(hers, "Save", 404, content="Mine").form("Save")[1]["content"] == "Mine"


def test_a_form_that_was_not_touched_changes_nothing(team):
    team.ws.save("\nLine one\r\nline two", tags=["a, b"])
    ana = team.visitor("ana")
    assert "already said that" in ana.press(ana.get("/memories/1/edit"), "Save").text
    assert team.ws.list()[0].version == 1


@given(*[st.text("ab -.\n\ré", max_size=60)] * 2)
def test_a_diff_holds_both_texts(old, new):
    pieces = diffs.compare(old, new)
    assert "".join(text for kind, text in pieces if kind != "added") == old
    assert "".join(text for kind, text in pieces if kind != "removed") == new


def test_a_diff_of_long_texts_shows_the_change_and_little_else():
    lines = [f"Line {n}\n" for n in range(50_000)]
    pieces = diffs.compare("".join(lines), "".join([*lines[:9000], "New\n", *lines[9000:]]))
    assert ("added", "New\n") in pieces and sum(len(text) for _, text in pieces) < 1000
