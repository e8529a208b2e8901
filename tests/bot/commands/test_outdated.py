"""Facts that change, in the chat."""

from bot.events import Author, Click
from bot.outside import briefing

A, B, C = (f"/memory-save Staging is on db-{name}" for name in "abc")


def click(chat, action, name="you"):
    asked = {"place": chat.session.place, "author": Author(name, name), "responder": "screen"}
    return chat.happens(Click(**asked, id=f"{action} {len(chat.screen.sent)}", action=action))


def test_a_corrected_fact_gives_way_everywhere_and_stays_in_the_history(chat):
    chat.says(A, B, ":press Replace", C, ":press Replace")

    for said in (
        chat.says("/memory-search staging is on db-a"),
        chat.says("@relembra is staging on db-a?"),
        chat.says("@relembra where is staging?"),
        briefing.context(chat.ctx, "staging is on db-a").text,
    ):
        assert [f"Staging is on db-{name}" in said for name in "abc"] == [False, False, True]
    history = chat.says("/memory-history 3")
    assert "Memory 2 (replaced)\nStaging is on db-b" in history
    assert "Memory 1 (replaced)\nStaging is on db-a" in history
    assert "Go back" not in history


def test_a_save_that_looks_like_a_change_asks_and_decides_nothing(chat):
    assert "replace" not in chat.says(A, "/memory-save Lunch is at noon")

    said = chat.says(B)

    assert said.startswith("Saved as memory 3. Everyone on the team can see it.\nIt looks like")
    assert ("#1 · Staging is on db-a" in said, "[Replace]\n[Keep both]" in said) == (True, True)
    assert chat.says(":press Keep both") == "Both memories stand."
    assert len(chat.contents()) == 3


def test_each_of_several_older_memories_is_decided_by_itself(chat):
    chat.says(A, B)
    assert "[Keep all]" in chat.says(C)

    chat.says(":press Replace 2")
    assert len(chat.contents()) == 2
    chat.says(":press Replace 1")
    assert chat.contents() == ["Staging is on db-c"]


def test_close_but_different_facts_both_survive_and_the_reply_tells_created_from_matched(chat):
    first, second = "checkout p95 was 180 ms on build 41", "checkout p95 was 810 ms on build 42"

    assert chat.says(f"/memory-save {first}").startswith("Saved as memory 1.")
    assert chat.says(f"/memory-save {second}").startswith("Saved as memory 2.")
    assert chat.says(f"/memory-save {first}").startswith("That is already saved, as memory 1.")
    assert chat.contents() == [first, second]


def test_an_older_memory_is_not_shown_to_those_who_could_not_read_it(chat):
    chat.says(":private board ana", ":as ana", ":in board", A, ":in general")

    assert "db-a" not in chat.says("@relembra save Staging is on db-b", ":as bia", C)
    for action in ("replace:1:2:1", "keep:2:1", "outdated:1", "retire:1:1", "reinstate:1:1"):
        assert click(chat, action, "bia").startswith("I can't find memory 1.")
    assert "different channels" in click(chat, "replace:1:2:1", "ana")


def test_a_guests_save_is_compared_once_a_member_confirms_it(chat):
    assert "db-a" not in chat.says(A) + chat.says(":as gus guest", B)

    assert "Does memory 2 replace it?" in chat.says(":as ana", ":press Confirm")


def test_only_a_member_replaces_retires_or_brings_back(chat):
    chat.says(A, ":as kiro agent", "@relembra save Staging is on db-b")

    assert "Only a member" in chat.says(":press Replace")
    assert "Only a member" in chat.says(":as gus guest", ":press Replace")
    assert "Only a member" in click(chat, "retire:1:1", "gus")
    assert "[Retire it]" not in chat.says("/memory-get 1", ":press Outdated")
    chat.answers += ["", "Staging is on db-z", "", ""]
    assert "Saved as proposal 3" in chat.says(":press Correct the text")
    assert chat.contents() == ["Staging is on db-a", "Staging is on db-b"]

    chat.says(":as ana", ":press Replace")
    assert "Only a member" in click(chat, "reinstate:1:2", "gus")
    assert chat.contents() == ["Staging is on db-b"]


def test_a_double_click_or_a_stale_button_only_says_what_stands(chat):
    chat.says(A, B, ":press Replace")

    for label in ("Replace", "Keep both"):
        assert chat.says(f":press {label}").startswith("Memory 1 was replaced by memory 2.")
    assert chat.says(":press Undo") == "Memory 1 stands again."
    assert "neither replaced nor outdated" in chat.says(":press Undo")

    click(chat, "retire:1:1")
    for action in ("reinstate:1:2", "retire:1:1", "outdated:1", "replace:1:2:1"):
        assert click(chat, action).startswith("Memory 1 is marked as outdated.")
    assert chat.contents() == ["Staging is on db-b"]


def test_a_memory_edited_since_it_was_shown_is_shown_again(chat):
    chat.says(A, B, "/memory-get 1", ":press Outdated", "/memory-update 1 Production is on db-a")

    for label in ("Retire it", "Replace"):
        said = chat.says(f":press {label}")
        assert ("has changed since you saw it" in said, "Production" in said) == (True, True)
    assert len(chat.contents()) == 2


def test_results_sources_and_opened_memories_can_be_retired_with_undo(chat):
    chat.says(A)

    for shown in ("/memory-search staging", "@relembra where is staging?", "/memory-get 1"):
        chat.says(":as ana", shown, ":press Outdated")
        assert chat.says(":press Retire it").startswith("Retired memory 1 as outdated.")
        assert "I found nothing" in chat.says("@relembra where is staging?")
        assert chat.says("/memory-get 1").startswith("Memory 1 is marked as outdated.")
        assert "Version 1 (outdated)" in chat.says("/memory-history 1")
        chat.says(":press Undo")
        assert chat.contents() == ["Staging is on db-a"]


def test_a_correction_can_be_undone_until_someone_writes_after_it(chat):
    chat.answers += ["", "Staging is on db-b", "", ""]
    chat.says(A, "/memory-search staging", ":press Outdated", ":press Correct the text")
    assert chat.contents() == ["Staging is on db-b"]

    chat.says(":press Undo")
    assert chat.contents() == ["Staging is on db-a"]

    chat.ws.update(1, content="Staging is on db-c")
    assert "has changed since you saw it" in chat.says(":press Undo")
    assert chat.contents() == ["Staging is on db-c"]


def test_a_new_text_brings_a_retired_memory_back_and_says_so(chat):
    chat.says(A, "/memory-get 1", ":press Outdated", ":press Retire it")
    assert chat.says("/memory-update 1").startswith("Memory 1 is marked as outdated.")

    assert chat.says("/memory-update 1 Staging is on db-b").endswith("stands again.\n[History]")
    assert chat.contents() == ["Staging is on db-b"]


def test_a_replaced_memory_says_so_and_leads_to_the_latest(chat):
    chat.says(A, B, ":press Replace", C, ":press Replace")

    said = chat.says("/memory-get 1")

    assert said.startswith("Memory 1 was replaced by memory 2. The latest is memory 3.")
    assert (said.count("[Open 3]"), "[Edit]" in said, "[Outdated]" in said) == (1, False, False)
    assert "[History]" in chat.says(":press Open 3")
    assert "was replaced by memory 2. I changed nothing" in chat.says("/memory-update 1 On db-z")

    chat.says("/memory-forget 3")
    assert "memory 3" not in chat.says("/memory-get 1")


def test_an_agent_editing_a_replaced_capture_brings_nothing_back(chat):
    chat.says(":as kiro agent", "Staging is on db-a for this quarter", ":as ana", "/memory-get 1")
    chat.says(":press Confirm", f"{B} for this quarter", ":press Replace")

    chat.edits("db-a", "Staging is on db-z for this quarter")

    assert chat.contents() == ["Staging is on db-b for this quarter"]
    assert "Everything is working" in chat.says("/memory-stats")


def test_forgetting_a_successor_and_undoing_that_say_what_becomes_of_the_older(chat):
    chat.says(A, B, ":press Replace")

    assert "Memory 1, which it had replaced, stands again." in chat.says("/memory-forget 2")
    assert chat.says(":press Undo") == "Memory 2 is back. It replaces memory 1 again."
