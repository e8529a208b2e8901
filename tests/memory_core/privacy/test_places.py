"""Erasing a channel or a workspace, and what expires by itself."""

from datetime import UTC, datetime, timedelta

from bot.threads import summary
from memory_core import Draft, Viewer, Workspace
from memory_core.memories import forget
from memory_core.privacy import subjects
from tests.support.chat_exports import entry, imported, slack_export
from tests.support.erasing import FINDING, thread
from tests.support.statements import recorded_statements
from tests.support.traces import traces


def busy_channel(chat):
    chat.says(":private hr ana you", ":in hr case", ":as ana", "It fails: KeyError: 'quokka' again")
    chat.says(":as kiro agent", "I fixed it by editing src/quokka.py, which lacked a default.")
    chat.says(":as ana", "That worked, thanks!", "/memory-save", ":in hr")
    chat.says("/memory-search default quokka", ":press Open", "/memory-share 3", ":press Share")
    chat.ws.brain.record(
        ["quokka.md", "b.py"], channel="terminal:hr", context="quokka", project="p"
    )
    chat.says(":in general", "/memory-save Deploys are on Friday", ":as you")


def test_erasing_a_channel_takes_its_copies_and_graph_and_leaves_the_rest(chat):
    busy_channel(chat)

    asked = chat.says("/memory-admin erase #hr")
    chat.says(":press Erase")
    for message in list(chat.posted.values()):
        chat.happens(message)

    assert "• 2 memories\n• 1 summary\n• 1 shared copy\n" in asked
    assert traces(chat.ctx, "quokka") == []
    assert chat.contents() == ["Deploys are on Friday"]
    chat.says(":in hr case", ":as kiro agent", FINDING)
    assert chat.contents()[-1] == FINDING


def test_a_channel_can_be_erased_from_within_it(lite):
    thread(lite)

    assert "Erased." in lite.says(":as you", "/memory-admin erase #general", ":press Erase")
    assert lite.contents() == []


def test_anonymising_a_channel_names_nobody_there(chat):
    thread(chat)
    chat.says(":in random", "/memory-save Lunch is at noon", ":as you")

    chat.says("/memory-admin erase #general", ":press Anonymise")

    assert [one.source_agent for one in chat.ws.list()] == ["bia", *["anonymous"] * 3]
    summary = chat.ws.get(3).content
    assert summary.count("- anonymous:") == 3 and "quokka" in summary


def test_an_admin_cannot_erase_or_learn_of_a_channel_that_they_cannot_read(lite):
    lite.says(":private hr you", ":in hr", "/memory-save Raises land in March", ":in general")
    lite.says("/memory-admin erase #hr", ":private hr ana")

    assert "Only an admin" in lite.says(":press Erase")
    hidden = lite.says("/memory-admin erase #hr")
    assert hidden == lite.says("/memory-admin erase #none").replace("#none", "#hr")
    assert len(lite.contents()) == 1


def test_erasing_a_workspace_leaves_others_and_the_opt_outs(chat):
    busy_channel(chat)
    chat.says(":as bia", "/memory-privacy opt-out")
    other = Workspace(chat.runtime.context("other"))
    other.save("Lunch is at noon")

    summary.erase_and_refresh(chat.ctx, subjects.workspace(chat.ctx), anonymise=False)

    assert traces(chat.ctx, "quokka") + traces(chat.ctx, "Friday") == []
    assert chat.ws.search("deploys friday", threshold=0) == []
    assert [hit.memory.id for hit in other.search("lunch")] == [1]
    assert "You have opted out" in chat.says("/memory-privacy")
    assert "Saved as memory 6" in chat.says(":in general", "/memory-save A fresh start")


def test_the_number_of_statements_does_not_grow_with_each_memory(lite):
    def statements(count):
        ctx = lite.runtime.context(str(count))
        theirs = Workspace(ctx.seen_by(Viewer("slack:U1", "member")))
        theirs.save_many([Draft(f"note {n}") for n in range(count)])
        with ctx.write(), recorded_statements() as sent:
            summary.erase_and_refresh(ctx, subjects.person(ctx, "slack:U1"), anonymise=False)
        assert theirs.list() == []
        return len(sent)

    assert statements(200) == statements(2)


def test_retention_expires_captures_without_trace_and_spares_what_was_imported(chat, tmp_path):
    imported(
        chat.ctx,
        slack_export(tmp_path / "s", {"general": [entry(0, "The old wombat server was retired")]}),
    )
    chat.says("/memory-config capture_retention_days 7", "/memory-save Deploys are on Friday")
    chat.says(":as kiro agent", "The job fails because src/quokka.py lacks a default.")

    forget.expire(chat.ctx, datetime.now(UTC) + timedelta(days=6))
    assert len(chat.contents()) == 3
    forget.expire(chat.ctx, datetime.now(UTC) + timedelta(days=8))
    chat.happens(chat.message("quokka"))

    assert chat.contents() == ["The old wombat server was retired", "Deploys are on Friday"]
    forget.expire(chat.ctx, datetime.now(UTC) + timedelta(days=31))
    assert traces(chat.ctx, "quokka") == []
