import pytest

from memory_core import Draft, Hub, Viewer, Workspace
from memory_core.memories import read
from memory_core.store.memory import learned_queries
from tests.support.chat import Chat
from tests.support.traces import traces

QUESTION = "deploy quokka steps"


@pytest.fixture
def rules(ws):
    return ws.save_many(Draft(f"Deploy rule {name}") for name in ("alpha", "beta", "gamma"))


def ids(ws, query, **options):
    return [hit.memory.id for hit in ws.search(query, threshold=0, **options)]


def test_opening_a_result_makes_the_question_a_cue_for_everyone(hub, ws, rules):
    ana, bia = (hub.workspace(viewer=Viewer(f"slack:{name}")) for name in ("ana", "bia"))
    last = ids(ana, QUESTION, session="s")[-1]
    assert bia.search("quokka") == []

    ana.get(last, session="s")

    assert ids(bia, QUESTION)[0] == last
    (hit,) = bia.search("quokka")
    assert (hit.memory.id, "opened after a similar search" in hit.why) == (last, True)


def test_nothing_is_taught_without_a_session_by_a_guest_or_by_another_persons_search(
    hub, ws, rules
):
    guest = hub.workspace(viewer=Viewer("slack:gus", "guest", ["slack:C1"]))
    theirs = ws.save("Deploy rule delta", channel="slack:C1")
    ids(ws, QUESTION)
    ws.get(rules[0].id)
    ids(guest, QUESTION, session="s")
    guest.get(theirs.id, session="s")
    ids(ws, QUESTION, session="s")
    hub.workspace(viewer=Viewer("slack:bia")).get(rules[0].id, session="s")

    assert ws.search("quokka") == []


def test_a_memory_passed_over_again_and_again_sinks_but_stays_in_reach(ws, rules):
    before = ws.search("deploy rule")
    first = before[0].memory.id
    word = before[0].memory.content.split()[-1]
    other = ws.save(f"Rollback notes, {word}")

    def pass_over(times):
        for _ in range(times):
            assert first in ids(ws, word, session="s")[:3]
            ws.get(other.id, session="s")

    pass_over(1)
    assert ids(ws, "deploy rule")[0] == first
    pass_over(12)
    sunk = ws.search("deploy rule")[-1]
    assert (sunk.memory.id, sunk.score) == (first, before[0].score)
    assert ids(ws, f"deploy rule {word}")[0] == first
    ws.get(ids(ws, f"deploy rule {word}", session="s")[0], session="s")
    assert ids(ws, "deploy rule")[0] == first


def test_a_cue_stays_in_its_channel_and_goes_with_its_memory(database_url):
    with Chat(database_url) as chat:
        chat.says("/memory-save Deploy rule alpha", ":private board ana", ":as ana", ":in board")
        chat.says("/memory-search deploy rule quokka", ":press Open")

        assert "#1" in chat.says("/memory-search quokka")
        assert "found nothing" in chat.says(":as bruno", ":in general", "/memory-search quokka")
        chat.ws.forget(1, purge=True)
        assert traces(chat.ctx, "quokka") == []


def test_memories_opened_together_become_related(database_url):
    with Chat(database_url) as chat:
        chat.says("/memory-save Lunch is at noon", "/memory-save Staging runs on db-c")
        assert "Related" not in chat.says("/memory-get 1")
        chat.says("/memory-get 2")

        assert "#2 · Staging" in chat.says(":as bruno", "/memory-get 1")
        assert read.related(chat.ctx, Workspace(chat.ctx).get(2), limit=3)[0].memory.id == 1


def test_cues_follow_a_change_of_model_and_cross_languages(sqlite_url, local_model):
    with Hub.open(sqlite_url) as hub:
        ws = hub.workspace()
        wanted = ws.save("Ticket 4471: rotate k8s-ingress")
        ws.save("The team lunch is on Friday")
        ids(ws, "how do I renew the expired certificate", session="s")
        ws.get(wanted.id, session="s")
        ws.configure("embedding_model", "local")

        ws.embed()

        (hit,) = ws.search("como renovo o certificado vencido?", threshold=0.6)
        assert hit.memory.id == wanted.id
        with ws._ctx.read() as connection:
            assert len(learned_queries.refreshed(connection, ws._ctx.workspace_id, [])) == 1
