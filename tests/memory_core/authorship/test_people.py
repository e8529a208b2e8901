"""Several people write in one memory: who is shown, and what is left when one is erased."""

import pytest

from bot.render import fence
from memory_core import StaleEditError, Viewer
from memory_core.memories import read
from memory_core.privacy import erase as erasure
from memory_core.privacy import subjects
from tests.support.chat_exports import entry, imported, slack_export
from tests.support.importer import Importer
from tests.support.traces import traces

LONG = "Deliveries for the Lisbon office go to dock 4, where quokka asks for Paulo"


def person(hub, name, role="member"):
    return hub.workspace(viewer=Viewer(f"slack:{name}", role, name=name))


def erase(ws, name):
    erasure.erase(ws._ctx, subjects.person(ws._ctx, f"slack:{name}"))


@pytest.mark.parametrize(
    ("hers", "his", "left"),
    [
        ("The gate code is with quokka", "Security has the codes", "Security has the codes"),
        (
            "The cron runs on host quokka",
            "The cron runs on host birch",
            "The cron runs on host birch",
        ),
        ("O cron roda no host quokka", "O cron roda no host bétula", "O cron roda no host bétula"),
        ("Ask quokka", "Ask quokka\nOr ask security", "Or ask security"),
        ("Ask quokka. Be brief.", "Be brief. Call first. Ask quokka.", "Call first."),
        ("Ask quokka", "Ask quokka or ask the night guard", "… or ask the night guard"),
        ("I leave quokka in Marhc", "I leave quokka in March\nNoted", "Noted"),
        (LONG, LONG.replace("dock 4", "dock 9"), "… 9, …"),
        (LONG, f"{LONG}\nAs she said, {LONG}", "As she said, …"),
    ],
)
def test_only_her_words_go_from_a_note_that_he_changed(hub, ws, hers, his, left):
    note = person(hub, "cris").save(hers, tags=["quokka"], key="quokka")
    person(hub, "bob").update(note.id, his, tags=["quokka", "gates"])

    erase(ws, "cris")

    now = ws.get(note.id)
    assert (now.content, now.tags, now.key) == (left, ("gates",), None)
    assert (now.source_agent, now.saved_by, now.edited_by) == ("bob", None, ())
    assert traces(ws._ctx, "quokka") == traces(ws._ctx, "Deliveries") == []
    erase(ws, "bob")
    assert ws.list() == []


def test_going_back_to_her_version_does_not_make_it_his(hub, ws):
    note, bob = person(hub, "cris").save("Ask quokka"), person(hub, "bob")
    bob.update(note.id, "Ask security")
    bob.revert(note.id, 1)

    erase(ws, "cris")

    assert [one.content for one in ws.history(note.id)] == ["Ask security"]


def test_an_admin_erases_imported_notes_by_their_authors_name(hub, ws, tmp_path):
    cris = person(hub, "cris")
    cris.save("Hello")
    Importer(ws._ctx, tmp_path).file("gate.md", "---\nauthor: cris\n---\nAsk quokka")

    erase(cris, "cris")
    assert [one.content for one in ws.list()] == ["Ask quokka"]
    cris.save("Hello again")
    erase(ws, "cris")

    assert ws.list() == []


def test_an_edited_import_says_who_changed_it(chat, tmp_path):
    said = [entry(0, "The warehouse is open on Sundays, so ship whenever you like.")]
    imported(chat.ctx, slack_export(tmp_path, {"general": said}))

    chat.says(":as bob", "/memory-update 1 The warehouse is not open on Sundays.")
    chat.ws.update(1, tags=["depot"])

    credit = "Ana Lima · changed by bob, operator"
    for asked in ("/memory-search warehouse", "/memory-get 1", "@relembra is the warehouse open?"):
        assert credit in chat.says(asked)
    assert "Ana Lima; changed by bob" in fence.memory(chat.ctx, read.peek(chat.ctx, 1), "")


def test_only_a_member_signs_for_another_and_is_shown_beside_them(hub, ws):
    signed = person(hub, "bob").save("Raises are off", source_agent="boss")
    assert (signed.source_agent, signed.saved_by) == ("boss", "bob")
    assert [(one.author, one.saved_by) for one in ws.history(signed.id)] == [("boss", "bob")]

    for role in ("agent", "guest"):
        theirs = hub.workspace(viewer=Viewer(f"slack:{role}", role, ["slack:C1"], name=role))
        own = theirs.save(f"Said by the {role}", source_agent="ana", channel="slack:C1")
        own = theirs.update(own.id, "Said again", source_agent="ana")
        assert (own.source_agent, own.saved_by, own.edited_by) == (role, None, ())


def test_a_shared_copy_names_all_who_wrote_it(chat):
    chat.says(
        ":private hr ana bia", ":in hr", ":as ana", "/memory-save Raises do not land in March"
    )
    chat.says(":as bia", "/memory-update 1 Raises do land in March")

    assert "ana, bia" in chat.says(":as ana", "/memory-share 1")
    chat.says(":press Share", ":as bia", "/memory-privacy erase", ":press Erase")

    assert chat.ws.get(2).source_agent == "ana, anonymous"
    assert chat.ws.get(1).content == "Raises do not land in March"


@pytest.mark.parametrize("between", [" ", "\n"])
def test_an_older_proposal_keeps_a_later_edit(chat, between):
    text = f"Ask for Paulo{between}at dock 4"
    chat.says(":as ana", f"/memory-save {text}")
    chat.says(":as gus guest", f"/memory-update 1 {text.replace('Paulo', 'Paula')}")
    chat.says(":as bia", f"/memory-update 1 {text.replace('4', '9')}")
    chat.ws.update(1, title="Deliveries", tags=["depot"], key="dock")

    assert "dock 4" not in chat.says(":as caio", "/memory-review 2")
    chat.says(":press Confirm")

    now = chat.ws.get(1)
    assert now.content == f"Ask for Paula{between}at dock 9"
    assert (now.title, now.tags, now.key) == ("Deliveries", ("depot",), "dock")
    assert {"gus", "bia"} < {*now.edited_by}


def test_a_proposal_that_clashes_with_a_later_edit_is_not_confirmed_unwarned(chat):
    chat.says(":as ana", "/memory-save Use dock 4", ":as gus guest", "/memory-update 1 Use dock 5")
    chat.says(":as bia", "/memory-update 1 Use dock 9")

    assert "nothing was confirmed" in chat.says("/memory-review", ":press Confirm")
    with pytest.raises(StaleEditError, match="changed in the same place"):
        chat.ws.confirm(2)
    assert "would undo that change" in chat.says("/memory-review 2")
    assert chat.ws.get(1).content == "Use dock 9"

    chat.says(":press Confirm anyway")

    assert chat.ws.get(1).content == "Use dock 5"


def test_a_proposal_does_not_overwrite_what_took_its_key_later(hub, ws):
    proposal = hub.workspace(viewer=Viewer("slack:gus", "guest", ["slack:C1"])).save(
        "Use dock 5", key="dock", channel="slack:C1"
    )
    ws.save("Use dock 9", key="dock", channel="slack:C1")

    with pytest.raises(StaleEditError):
        ws.confirm(proposal.id)


def test_a_saves_reply_says_when_something_was_masked(lite):
    told = "is stored as [redacted]"

    assert told not in lite.says("/memory-save The database is db-c")
    assert told in lite.says("/memory-save DB_PASSWORD=Xk29pLq77zR4")
    assert told in lite.says("/memory-update 1 The password is Xk29pLq77zR4")
    assert told in lite.says(":as gus guest", "@relembra save: pw: Xk29pLq77zR4")
    lite.says(":as ana", ":in general bug", "We decided that the password is Xk29pLq77zR4.")
    assert told in lite.says("/memory-save")


@pytest.mark.parametrize("order", [("cris", "bob"), ("bob", "cris")])
def test_a_text_that_two_people_saved_stays_until_both_are_erased(hub, ws, order):
    for name in ("cris", "bob"):
        assert person(hub, name).save("Ask quokka").version == 1

    erase(ws, order[0])
    assert [(one.content, one.source_agent) for one in ws.list()] == [("Ask quokka", order[1])]
    erase(ws, order[1])

    assert ws.list() == []


def test_a_merge_leaves_a_tag_its_writers(hub, ws):
    kept = person(hub, "bob").save("Staging runs on db-c")
    dropped = person(hub, "cris").save("staging runs on db-c!", tags=["quokka"])
    assert person(hub, "dan").merge(dropped.id, kept.id).tags == ("quokka",)

    erase(ws, "cris")

    assert ws.get(kept.id).content == kept.content and traces(ws._ctx, "quokka") == []
