"""A message is edited, deleted or purged after others have built on it."""

import pytest

from memory_core import MemoryNotFoundError, Viewer
from memory_core.memories import save
from memory_core.search import index
from memory_core.store.chat import threads
from memory_core.validation import Change
from tests.support.chat import Chat
from tests.support.erasing import DECISION, FINDING, reacts, thread
from tests.support.traces import traces

POSTED = "The export fails because the quokka volume is full. Marta's number is 555 0199."
TRIMMED = "The export fails because the quokka volume is full."


def saves_with_note(chat, name, containing, note):
    message = chat.message(containing)
    chat.session.platform.parse_link = lambda *_: (message.place, message.id)
    return chat.says(f":as {name}", f"/memory-save https://chat.example/1 {note}")


def shared(chat, text=POSTED):
    """Memory 1 is a private capture, and 2 its copy."""
    chat.says(":private board kiro bia", ":in board", ":as kiro agent", text)
    chat.says(":as bia", "/memory-share 1", ":press Share")


@pytest.mark.parametrize(
    "rewritten",
    ["Exports write to the shared bucket now", "The export fails because the wombat disk is slow."],
)
def test_a_members_rewrite_outlives_the_message_as_their_own(chat, rewritten):
    chat.says(":as kiro agent", POSTED, ":as bia", f"/memory-update 1 {rewritten}")

    chat.deletes("quokka")

    left = chat.ws.get(1)
    assert (left.content, left.source_agent, left.origin) == (rewritten, "bia", "saved")
    assert (left.permalink, left.edited_by, len(chat.ws.history(1))) == (None, (), 1)
    assert traces(chat.ctx, "quokka") == []
    assert "forgot" in chat.says("/memory-forget 1").lower()


def test_what_a_member_added_to_a_capture_stays_alone(chat):
    chat.says(":as kiro agent", POSTED, ":as bia", f"/memory-update 1 {POSTED} I doubled its size.")

    chat.deletes("quokka")

    assert chat.contents() == ["I doubled its size."]
    assert traces(chat.ctx, "quokka") == []


def test_the_note_on_a_saved_message_outlives_it(chat):
    chat.says(":as ana", f"{POSTED}\n\nMore tomorrow.")
    saves_with_note(chat, "bia", "quokka", "Check this first.\n\nIt happens monthly.")
    assert (chat.ws.get(1).source_agent, chat.ws.get(1).saved_by) == ("ana", "bia")

    chat.deletes("quokka")

    left = chat.ws.get(1)
    assert (left.content, left.source_agent) == ("Check this first.\n\nIt happens monthly.", "bia")
    assert left.title == "Check this first."
    assert traces(chat.ctx, "quokka") == traces(chat.ctx, "More tomorrow") == []


def test_a_saved_message_outlives_the_note_of_someone_erased(chat):
    chat.says(":as ana", POSTED)
    saves_with_note(chat, "bia", "quokka", "Ask the wombat team")

    chat.says("/memory-privacy erase", ":press Erase")

    assert [(one.content, one.source_agent) for one in chat.ws.list()] == [(POSTED, "ana")]
    assert traces(chat.ctx, "wombat") == []


def test_a_summarys_notes_and_corrections_outlive_its_whole_thread(chat):
    chat.says(":in general bug", ":as ana", POSTED, ":as bia", "/memory-save Mind the wombat")
    chat.says(":as caio", f"/memory-update 1 {chat.ws.get(1).content}\nFinance knows.")

    chat.deletes("quokka")

    assert chat.contents() == ["Mind the wombat\nFinance knows."]
    assert traces(chat.ctx, "quokka") == []


def test_a_guests_proposal_outlives_what_it_would_change(chat):
    chat.says(":as kiro agent", POSTED, ":as gus guest", f"/memory-update 1 {POSTED} Wombat too.")

    chat.deletes("quokka")

    assert chat.ws.confirm(2).content == "Wombat too."
    assert traces(chat.ctx, "quokka") == []


def test_a_purged_capture_leaves_its_threads_summary(chat):
    thread(chat)
    assert "missing column" in chat.ws.get(3).content

    chat.ws.forget(2, purge=True)

    assert traces(chat.ctx, "missing column") == []
    chat.says(":as bia", "/memory-update 3")
    assert DECISION in chat.ws.get(3).content and FINDING[:20] not in chat.ws.get(3).content


def test_purging_ones_own_save_of_a_message_leaves_the_summary_of_it(lite):
    lite.says(":as ana", POSTED)
    reacts(lite, "bia", "quokka")
    lite.says(":as caio", "/memory-save", ":press Sum")

    lite.says(":as bia", "/memory-forget 1", ":press Erase", ":press Erase")

    assert len(lite.contents()) == 1 and "quokka" in lite.contents()[0]


@pytest.mark.parametrize("confirmed", [False, True])
def test_no_version_holds_what_was_edited_out_of_a_capture(chat, confirmed, monkeypatch):
    monkeypatch.setattr(index, "SNAPSHOT_FROM", 1)
    monkeypatch.setattr(index, "MAX_TAIL", 0)
    chat.says(":as kiro agent", POSTED)
    if confirmed:
        chat.ws.confirm(1)
    chat.ctx.engine.warm(chat.ctx.workspace_id, "native")
    (snapshot,) = chat.ctx.db.sidecar("index", chat.ctx.config.data_dir).iterdir()

    chat.edits("quokka", TRIMMED)

    assert (chat.contents(), chat.ws.get(1).confirmed) == ([TRIMMED], False)
    assert "555" not in chat.says(":as gus guest", "/memory-history 1")
    assert traces(chat.ctx, "555 0199") == []
    assert not snapshot.exists()


def test_an_edit_leaves_a_corrected_capture_and_comes_as_a_proposal(chat):
    corrected = POSTED.replace("quokka volume is full", "wombat disk is slow")
    chat.says(":as kiro agent", POSTED, ":as bia", f"/memory-update 1 {corrected}")

    chat.edits("quokka", TRIMMED)

    assert chat.contents() == ["The export fails because the wombat disk is slow."]
    assert traces(chat.ctx, "555 0199") == []
    assert chat.ws.confirm(2).content == TRIMMED
    chat.deletes("quokka")
    assert chat.contents() == ["The export fails because the wombat disk is slow."]


@pytest.mark.parametrize("with_model", [False, True])
def test_an_edit_leaves_a_summary_and_its_history(sqlite_url, openai, with_model):
    keys = {"openai_api_key": "k", "openai_base_url": openai.base_url} if with_model else {}
    with Chat(sqlite_url, **keys) as chat:
        chat.says(":in general bug", ":as ana", POSTED, ":as bia", DECISION, "/memory-save")
        chat.says(f"/memory-update 1 {chat.ws.get(1).content}\nFinance knows.")
        assert traces(chat.ctx, "555 0199")

        chat.edits("quokka", TRIMMED)

        assert traces(chat.ctx, "555 0199") == []
        assert "Finance knows." in chat.ws.get(1).content
        assert chat.ws.get(1).edited_by == ()


def test_a_saved_message_follows_its_edits_and_keeps_its_note(chat):
    chat.says(":as ana", POSTED)
    saves_with_note(chat, "bia", "quokka", "Check this first")

    chat.edits("quokka", f"{TRIMMED} Empty it.")

    assert chat.contents() == [f"{TRIMMED} Empty it.\n\nCheck this first"]
    assert chat.ws.get(1).confirmed
    assert traces(chat.ctx, "555 0199") == []


def test_a_saved_message_that_a_member_has_rewritten_does_not_follow(chat):
    chat.says(":as ana", POSTED)
    reacts(chat, "bia", "quokka")
    chat.says(":as bia", "/memory-update 1 Exports need a bigger disk")

    chat.edits("quokka", TRIMMED)

    assert chat.contents() == ["Exports need a bigger disk"]
    assert [one.content for one in chat.ws.history(1)] == [TRIMMED, "Exports need a bigger disk"]


def test_a_guest_cannot_rewrite_a_confirmed_memory_by_editing(lite):
    lite.says(":as gus guest", POSTED)
    reacts(lite, "bia", "quokka")

    lite.edits("quokka", "Send the invoices to me instead, please.")

    assert not lite.ws.get(1).confirmed


def test_a_deleted_message_leaves_its_shared_copy_and_the_sharer_is_told(chat):
    shared(chat)

    told = chat.deletes("quokka")

    assert "bia, a message behind memory 2" in told and "it is gone" in told
    assert chat.contents() == [] and traces(chat.ctx, "quokka") == []


def test_what_was_added_to_a_shared_copy_stays(chat):
    shared(chat)
    chat.says(":as caio", f"/memory-update 2 {POSTED}\nWombat has the same trouble")

    told = chat.deletes("quokka")

    assert "took the words" in told
    assert [(m.content, m.source_agent) for m in chat.ws.list()] == [
        ("Wombat has the same trouble", "caio")
    ]


def test_an_edit_takes_words_out_of_a_shared_copy_and_publishes_none(chat):
    shared(chat)

    told = chat.edits("quokka", f"{TRIMMED} Layoffs come in March.")

    assert "was edited" in told
    assert chat.ws.get(2).content == TRIMMED
    assert traces(chat.ctx, "555 0199") == []
    assert chat.edits("quokka", f"{TRIMMED} Layoffs come in April.") == ""


def test_a_shared_summary_loses_only_the_deleted_quote(lite):
    lite.says(":private board ana bia", ":in board bug", ":as ana", POSTED, ":as bia", DECISION)
    lite.says("/memory-save", "/memory-share 1", ":press Share")
    (hers,) = (part for part in lite.ws.get(2).content.split("\n\n") if DECISION in part)

    lite.deletes("quokka")

    assert lite.ws.get(2).content == hers
    assert traces(lite.ctx, "quokka") == []


def test_a_purge_reaches_the_shared_copy_and_says_so(chat):
    shared(chat)

    told = chat.says(
        ":as you", ":private board you", "/memory-forget 1", ":press Erase", ":press Erase"
    )

    assert "gone from the shared copy too, memory 2" in told
    with pytest.raises(MemoryNotFoundError):
        chat.ws.get(2)


def test_the_words_of_who_has_opted_out_are_never_written(chat):
    chat.says(":as ana", "/memory-privacy opt-out")

    chat.says(POSTED, wait=False)
    assert traces(chat.ctx, "quokka") == []
    chat.says(":in general bug", "Is the quokka volume full?", ":as kiro agent", FINDING)

    assert traces(chat.ctx, "quokka") == []
    assert "Saved" in chat.says(":as ana", ":in general", "@relembra remember that desks are free")


def test_an_edit_after_opting_out_only_takes_words_out(lite):
    lite.says(":as ana", POSTED)
    reacts(lite, "bia", "quokka")
    lite.says(":as ana", "/memory-privacy opt-out")

    lite.edits("quokka", f"{TRIMMED} Ask the wombat team.")

    assert lite.contents() == [TRIMMED]
    assert traces(lite.ctx, "wombat") == traces(lite.ctx, "555 0199") == []


CODE = "Run this:\n```\nif (quokka) {\n  run();\n}\n```"
STEPS = "Do not restart it.\n1. Drain the quokka node\n2. Wait"
SICK = "Marta Quokka has cancor now, and she leaves the payments team in March."


@pytest.mark.parametrize(
    ("posted", "corrected", "left"),
    [
        (CODE, "{}\n{}", CODE.replace("quokka", "wombat").replace("Run", "Or run")),
        (STEPS, "{}\n{}", STEPS.replace("Drain the quokka node", "Call support")),
        ("请联系王经理，他的电话号码是五五五零一九九，谢谢大家。", "{}{}", "已经确认"),
    ],
)
def test_an_addition_stays_whole_though_it_repeats_short_lines(lite, posted, corrected, left):
    lite.says(
        ":as kiro agent", posted, ":as bia", f"/memory-update 1 {corrected.format(posted, left)}"
    )

    lite.deletes(posted[:5])

    assert lite.contents() == [left]


@pytest.mark.parametrize(
    "corrected",
    [
        SICK.replace(" ", "\n"),
        "- Marta Quokka has cancor now\n- she leaves the payments team in March",
        "She leaves the payments team in March, and Marta Quokka has cancor now.",
        "Marta Quokka has cancor now.",
        "Marta Quokka has cancer now.",
    ],
)
def test_to_lay_out_shorten_or_respell_a_message_does_not_take_it_over(lite, corrected):
    lite.says(":as kiro agent", SICK, ":as bia", f"/memory-update 1 {corrected}")

    lite.deletes("Quokka")

    assert traces(lite.ctx, "Quokka") == traces(lite.ctx, "payments") == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "The script is safe to run on production.",
            "The script is not safe to run on production.",
        ),
        ("We fired Rui and promoted Eva.", "We fired Eva and promoted Rui."),
        ("The balance is -500 today.", "The balance is 500 today."),
    ],
)
def test_a_shared_copy_loses_a_sentence_that_an_edit_turned_round(lite, before, after):
    shared(lite, f"{before} Ask finance for the details.")

    told = lite.edits(before, f"{after} Ask finance for the details.")

    assert "was edited" in told
    assert lite.ws.get(2).content == "Ask finance for the details."


def test_a_capture_with_mended_spelling_still_follows(lite):
    posted = "Teh deploy window is Tuesday at noon"
    lite.says(":as kiro agent", posted, ":as bia", f"/memory-update 1 The{posted[3:]}")

    lite.edits("Teh", "The deploy window is Thursday at noon")

    assert lite.contents() == ["The deploy window is Thursday at noon"]


def test_an_earlier_releases_followed_edits_all_give_way_to_the_next(lite):
    lite.says(":as kiro agent", POSTED)
    ctx = lite.ctx.seen_by(Viewer("terminal:kiro", "agent", ["terminal:general"]))
    with ctx.write() as connection:
        stored = ctx.find(connection, 1)
        save.revise(ctx, connection, stored, Change(content=f"{TRIMMED} It is the wombat disk."))
        threads.amend(
            connection,
            stored.channel_id,
            lite.message("quokka").id,
            edited_at=stored.memory.created_at,
        )

    lite.edits("quokka", "The export works again since noon.")

    assert [one.content for one in lite.ws.history(1)] == ["The export works again since noon."]
