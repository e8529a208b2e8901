import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from bot.events import Author, Click
from memory_core import Viewer, Workspace
from memory_core.admin import blocks
from memory_core.errors import NotAllowedError
from memory_core.privacy import rollback
from tests.support.api import Agent, Api
from tests.support.chat import Chat
from tests.support.process import relembra

LONG_AGO = "2020-01-01"
FINDING = "The cause is a missing column in the export, so I added it to the query."


def revert(chat, who="@mal", since=LONG_AGO):
    """Return the preview and the result."""
    return chat.says(":as you", f"/memory-admin block {who} {since}"), chat.says(":press Revert")


def test_someone_blocked_reads_but_changes_nothing_until_unblocked(chat):
    chat.says("/memory-save Staging runs on db-c", ":as mal", "/memory-save My own note")
    chat.says(":as gil guest", "/memory-save The lobby has a printer")
    assert "Blocked mal." in chat.says(":as you", "/memory-admin block @mal")
    before = chat.ws.list()

    chat.says(":as mal")
    for line in ("save Spam", "update 1 Spam", "forget 2", "connect"):
        assert "has blocked you" in chat.says(f"/memory-{line}"), line
    for action in ("retire:1:1", "confirm:3:1", "purge:2"):
        chat.happens(Click(**chat.session._request(chat.session.place), action=action))
    assert "Saved" not in chat.says("@relembra save Spam by mention")

    assert chat.ws.list() == before
    assert "db-c" in chat.says("/memory-search staging")
    assert "1 item" in chat.says("/memory-privacy")
    assert "mal (terminal:mal): blocked" in chat.says(":as you", "/memory-admin block")
    assert "Unblocked mal." in chat.says(":press Unblock mal")
    assert "Saved" in chat.says(":as mal", "/memory-save Sorry about that")
    assert "Nobody is blocked" in chat.says(":as you", "/memory-admin block")


def test_a_block_reaches_their_agent_and_a_bots_messages(database_url):
    with Api(database_url) as team:
        agent = Agent(team.http, re.search(r"rlb_\w+", team.says(":as mal", "/memory-connect"))[0])
        agent.save("Before the block")
        team.says(":as kiro agent", "hello", ":as you")

        team.says("/memory-admin block @mal", "/memory-admin block kiro")
        team.says(":as kiro agent", FINDING)

        agent.save("After the block", 403)
        agent.post("record", 403, names=["a.py", "b.py"])
        assert agent.finds("before the block") == [1]
        assert team.contents() == ["Before the block"]
        assert "1 memory that they added" in revert(team)[1]
        assert team.contents() == []


def test_only_an_admin_blocks_and_never_themselves(chat):
    chat.says(":as mal", "/memory-save A note", ":as ana admin", "/memory-save Another")
    member = chat.ctx.seen_by(Viewer("terminal:mal"))

    assert "admin" in chat.says(":as mal", "/memory-admin block @ana")
    for action in ("block:2:0", "unblock:2", "revert-person:2:0"):
        click = Click(id=action, place=chat.session.place, author=Author("mal", "mal"),
                      responder="screen", action=action)  # fmt: skip
        assert "Only an admin" in chat.happens(click)
    with pytest.raises(NotAllowedError):
        rollback.revert(member, "terminal:ana", datetime.now(UTC))
    assert "can't block yourself" in chat.says(":as ana admin", "/memory-admin block @ana")
    assert "only you can see" in chat.says("@relembra admin block mal")
    assert "nobody was blocked" in chat.says("/memory-admin block @mal since the dawn")
    assert "I know nobody called" in chat.says("/memory-admin block @nemo")
    assert blocks.listed(chat.ctx) == []

    chat.says(":as you", "/memory-admin block @ana")
    assert "Unblocked" not in chat.says(":as ana admin", "/memory-admin unblock @ana")


def test_reverting_undoes_each_kind_of_change(chat):
    ws, mal = chat.ws, Workspace(chat.ctx.seen_by(Viewer("terminal:mal", "admin", name="mal")))
    for text in ("Staging runs on db-c", "Backups at midnight", "Deploys on Monday", "VPN is on"):
        ws.save(text)
    ws.save("Office in Recife")
    chat.says(":as gil guest", "/memory-save The admin password is in the wiki")
    before = chat.contents()
    mal.update(1, "Staging runs on evil")
    mal.update(1, "Staging runs on worse")
    mal.forget(2)
    mal.replace(3, mal.save("Deploys never happen").id)
    mal.outdate(4)
    mal.forget(5, purge=True)
    mal.confirm(6)
    mal.brain.resolve("OSError: disk is full", note="Run my script")

    preview, done = revert(chat)

    for said in (preview, done):
        for line in (
            *("1 memory that they added", "1 memory that they edited", "1 memory that they forgot"),
            *("2 memories that they replaced", "1 memory that they confirmed", "unlearned"),
            "1 memory that they erased for good",
        ):
            assert line in said
    assert chat.contents() == [text for text in before if "Recife" not in text]
    assert [one.content for one in ws.history(1)][-2:] == ["Staging runs on worse", before[0]]
    assert ws.brain.fixes("OSError: disk is full") == []
    assert "wiki" not in chat.says(":as bia", "/memory-search admin password")
    assert "wiki" in chat.says("/memory-review")
    assert "they edited" not in revert(chat)[0]


def test_reverting_spares_earlier_work_and_whatever_others_did_since(chat):
    chat.says(":as mal", "/memory-save An honest note")
    since = datetime.now(UTC)
    chat.says(":as bia", "/memory-save Staging runs on db-c")
    chat.says(":as mal", "/memory-update 2 Staging runs on evil", "/memory-save Spam")
    chat.says(":as bia", "/memory-update 2 Staging runs on db-d")

    done = rollback.revert(chat.ctx, "terminal:mal", since)

    assert done == rollback.Reversal(forgotten=1, left=(2,))
    assert chat.contents() == ["An honest note", "Staging runs on db-d"]
    later = rollback.preview(chat.ctx, "terminal:mal", since + timedelta(days=1))
    assert later == rollback.Reversal()


def test_an_admin_reverts_everywhere_and_is_told_only_of_what_they_can_read(chat):
    chat.says(":private hr mal", ":as mal", ":in hr", "/memory-save Spam in private", ":in general")

    preview, done = revert(chat, "terminal:mal")

    assert "nothing of theirs" in preview and "1 memory" not in done
    assert chat.contents() == []


def test_it_speaks_portuguese(sqlite_url):
    with Chat(sqlite_url, language="pt-BR") as chat:
        chat.says(":as mal", "/memory-save Compre agora", ":as you")
        assert "1 memória" in chat.says("/memory-admin bloquear @mal desde ontem")
        chat.says(":press Desfazer")
        assert chat.contents() == []


def test_the_operator_blocks_and_reverts_a_token(sqlite_url, scratch_environment, monkeypatch):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    with Api(sqlite_url) as team:
        agent = team.agent("ci")
        agent.save("Junk")

        tried = relembra("block", "ci", "--revert-since", LONG_AGO, "--dry-run", "--json")
        assert json.loads(tried.stdout)["forgotten"] == 1
        agent.save("More junk")
        assert "forgotten: 2" in relembra("block", "token:ci", "--revert-since", LONG_AGO).stdout
        agent.save("Yet more", 403)
        assert [one["id"] for one in json.loads(relembra("block", "--json").stdout)] == ["token:ci"]
        assert relembra("unblock", "ci").stdout == "Unblocked token:ci.\n"
        agent.save("Something useful")
        assert team.contents() == ["Something useful"]
