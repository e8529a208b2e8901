"""A memory's question is stored, shown, moved and taken back like any other words."""

import json

import pytest

from memory_core import InvalidInputError, LimitError, Viewer, Workspace
from memory_core.authorship import message_parts, messages
from memory_core.authorship.message_parts import Part
from memory_core.memories import share
from memory_core.model import Draft, Turn, is_masked
from memory_core.privacy import erase, subjects
from memory_core.store.chat import directory
from tests.support.console import Console
from tests.support.process import relembra
from tests.support.traces import traces

ASKED, ANSWER = "How do I reach the zebrastage database?", "Tunnel through quokka on port 5433."


def test_the_question_is_returned_searched_and_versioned(ws):
    saved = ws.save(ANSWER, question=f"  {ASKED}\n")

    assert (saved.question, saved.content, saved.confirmed) == (ASKED, ANSWER, True)
    assert [hit.memory for hit in ws.search("zebrastage")] == [saved]
    assert ws.update(saved.id, "Use the VPN.").question == ASKED
    ws.update(saved.id, question="Where is the replica?")
    assert not ws.search("zebrastage")
    assert [one.question for one in ws.history(saved.id)] == [ASKED, ASKED, "Where is the replica?"]
    assert ws.revert(saved.id, 1).question == ASKED
    assert ws.save("A plain note", question=" ").question is None


def test_a_blank_question_removes_it_and_a_revert_follows(ws):
    saved = ws.save(ANSWER, question=ASKED)

    assert ws.update(saved.id, question="").question is None
    assert not ws.search("zebrastage")
    assert ws.revert(saved.id, 1).question == ASKED
    assert ws.revert(saved.id, 2).question is None


def test_one_text_that_answers_two_questions_is_two_memories(ws):
    questions = (ASKED, "Who renews the certificates?", None, ASKED)

    assert [ws.save("Ask Ana about it.", question=one).id for one in questions] == [1, 2, 3, 1]
    assert ws.duplicates() == []


def test_a_question_is_checked_and_masked(ws):
    with pytest.raises(InvalidInputError, match="question must be text"):
        ws.save(ANSWER, question=7)
    with pytest.raises(LimitError):
        ws.save(ANSWER, question="why " * 3000)
    saved = ws.save(ANSWER, question="Why is DB_PASSWORD=Xk29pLq77zR4 refused?")

    assert is_masked(saved) and "Xk29" not in saved.question


def test_an_agents_change_to_a_vouched_question_waits_for_a_member(hub, ws):
    saved, agent = ws.save(ANSWER, question=ASKED), hub.workspace(viewer=Viewer("a:k", "agent"))
    proposal = agent.update(saved.id, question="How do I reach production?")

    assert proposal.proposed and ws.get(saved.id).question == ASKED
    assert ws.confirm(proposal.id).question == "How do I reach production?"


def test_every_front_end_saves_and_shows_it(sqlite_url, monkeypatch):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    with Console(sqlite_url) as team:
        bob, agent = team.visitor("bob"), team.agent()
        saved = agent.save(ANSWER, question=ASKED)
        typed = relembra(
            "save", "Ask Ana.", "--question", "Who signs?", "--title", "Deals", "--json"
        )

        assert (saved["question"], saved["confirmed"]) == (ASKED, False)
        assert json.loads(typed.stdout)["question"] == "Who signs?"
        for text in (
            bob.get("/").text,
            bob.get("/memories/1").text,
            team.says("/memory-get 1"),
            team.says("/memory-search zebrastage"),
            team.says(f"@relembra {ASKED}"),
            agent.get("context", q="zebrastage database")["text"],
            relembra("get", "1").stdout,
        ):
            assert ASKED in text and ANSWER in text, text
        assert "Question: Who signs?" in team.says("/memory-get 2")


@pytest.mark.parametrize("markdown", [False, True])
def test_it_is_exported_and_imported(ws, hub, database_url, monkeypatch, tmp_path, markdown):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", database_url)
    for question in (f"{ASKED}\nFrom home, I mean.", "Who knows?"):
        ws.save(ANSWER, question=question)
    path = str(tmp_path / ("notes" if markdown else "all.json"))

    relembra("export", path, *["--markdown"] * markdown)
    for _ in range(2):
        relembra("import", path, "--workspace", "other")

    assert {(one.question, one.content) for one in hub.workspace("other").list()} == {
        (one.question, one.content) for one in ws.list()
    }
    assert len(hub.workspace("other").list()) == 2


class Exchange:
    """Ana asked in a private channel, Bia answered, and Caio saved both, and shared them."""

    def __init__(self, chat):
        chat.says(":private board ana bia caio", ":in board")
        self.ctx, self.ws = chat.ctx, chat.ws
        with self.ctx.write() as connection:
            here = self.ctx.workspace_id
            ana, bia = (
                directory.ensure_actor(connection, here, f"terminal:{n}") for n in ("ana", "bia")
            )
        caio = self.ctx.seen_by(Viewer("terminal:caio", channels=["terminal:board"]))
        draft = Draft("", source_agent="bia", channel="terminal:board")
        said = [Part(ANSWER, "a1", bia), Part("Then log in as wombat.", "a2", bia)]
        saved = message_parts.save(caio, draft, said, "", asked=[Part(ASKED, "q", ana)])
        self.channel_id = saved.stored.channel_id
        share.publish(caio, 1, share.preview(caio, 1).seal)

    def left(self):
        return [(one.question, one.content) for one in Workspace(self.ctx).list()]

    def erase(self, name):
        erase.erase(self.ctx, subjects.person(self.ctx, f"terminal:{name}"))


@pytest.mark.parametrize("how", ["delete", "erase"])
def test_the_askers_words_go_and_the_answer_stays(chat, how):
    kept, whole = Exchange(chat), f"{ANSWER}\n\nThen log in as wombat."
    assert kept.left() == [(ASKED, whole)] * 2

    kept.erase("ana") if how == "erase" else messages.delete(kept.ctx, kept.channel_id, ["q"])

    assert kept.left() == [(None, whole)] * 2
    assert not traces(kept.ctx, "zebrastage")


@pytest.mark.parametrize("how", ["purge", "erase"])
def test_a_question_does_not_outlast_its_answer(chat, how):
    kept = Exchange(chat)

    kept.erase("bia") if how == "erase" else kept.ws.forget(1, purge=True)

    assert kept.left() == []
    assert not traces(kept.ctx, "zebrastage") and not traces(kept.ctx, "quokka")


def test_who_only_saved_the_pair_takes_none_of_it_along(chat):
    kept = Exchange(chat)
    before = kept.left()

    kept.erase("caio")

    assert kept.left() == before


def test_an_edited_question_is_followed_and_no_longer_vouched_for(chat):
    kept, now = Exchange(chat), "How do I reach the payroll database?"

    messages.edit(kept.ctx, kept.channel_id, "q", Turn("ana", now))

    assert [question for question, _ in kept.left()] == [None, now]
    assert not kept.ws.get(1).confirmed
    assert not traces(kept.ctx, "zebrastage")
