"""The `local` model finds a short note that is asked for in other words."""

import logging

import pytest

from bot.worker.maintenance import Upkeep
from memory_core import Draft, Hub, Viewer
from memory_core.embeddings import english, local
from memory_core.store.memory import index
from tests.conftest import MODEL_CACHE
from tests.support.chat import Chat

LIMIT = "The API allows 100 requests a minute"
NOTES = [LIMIT, "Deploys go out on Tuesdays", "O salário cai no quinto dia útil"]
PRIVATE = "slack:CBOARD"


@pytest.fixture
def ws(sqlite_url, local_model):
    with Hub.open(sqlite_url) as hub:
        hub.workspace().configure("embedding_model", "local")
        yield hub.workspace()


@pytest.fixture
def without_english(ws, tmp_path, monkeypatch):
    """A machine with no network, to which only the multilingual model was copied."""
    folder = tmp_path / "cache" / local.GRANITE.folder().relative_to(MODEL_CACHE)
    folder.parent.mkdir(parents=True)
    folder.symlink_to(local.GRANITE.folder())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def bring_english(tmp_path):
    home = english.MINILM.folder()
    home.symlink_to(MODEL_CACHE / home.relative_to(tmp_path / "cache"))


def lacking_english(ws):
    with ws._ctx.read() as connection:
        return index.lacking(connection, ws._ctx.workspace_id, english.MINILM.exact_name)


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("what is the rate limit?", 0),
        ("qual o limite de chamadas?", 0),
        ("when do we release?", 1),
        ("when is payday?", 2),
        ("quando é o pagamento?", 2),
    ],
)
def test_a_note_is_found_with_none_of_its_words(ws, question, note):
    ws.save_many(map(Draft, NOTES))

    assert ws.search(question)[0].memory.content == NOTES[note]
    assert ws.search("what do penguins eat?") == []


def test_an_acronym_that_a_note_lacks_is_no_missing_name(ws):
    ws.save("Support answers every ticket within four working hours")

    scores = [ws.search(f"what is our {word} for tickets?")[0].score for word in ("sla", "SLA")]

    assert scores[1] > scores[0] - 0.1


def test_only_what_the_viewer_may_see_makes_a_store_large(sqlite_url, ws):
    ws.save(LIMIT)
    with Hub.open(sqlite_url) as hub:
        outsider = hub.workspace(viewer=Viewer("slack:U1"))
        (among_few,) = outsider.search("what is the rate limit?")
        filler = " ".join(f"item{number}" for number in range(70))
        ws.save_many(Draft(f"{number} {filler}", channel=PRIVATE) for number in range(30))

        assert outsider.search("what is the rate limit?") == [among_few]
    assert ws.search("what is the rate limit?", threshold=0)[0].score < among_few.score


def test_search_goes_on_without_the_english_model(ws, without_english, caplog):
    with caplog.at_level(logging.WARNING):
        saved = ws.save_many(map(Draft, NOTES))
        ws.embed()

    assert ws.search("what is the rate limit?")[0].memory.id == saved[0].id
    assert (ws.stats().awaiting_vectors, ws.stats().failures) == (0, {})
    assert caplog.text.count("The English search model could not be downloaded") == 1
    assert len(lacking_english(ws)) == len(NOTES)


def test_stored_memories_get_english_vectors_later(ws, without_english, sqlite_url, tmp_path):
    ws.save_many(map(Draft, NOTES))
    before = ws.search("what is the rate limit?")[0]
    bring_english(tmp_path)

    with Hub.open(sqlite_url) as hub:
        assert hub.workspace().search("what is the rate limit?")[0] == before
        hub.workspace().embed()
        after = hub.workspace().search("what is the rate limit?")[0]

    assert lacking_english(ws) == []
    assert after.memory.id == before.memory.id and after.score != before.score


def test_a_server_adds_them_once_the_model_has_arrived(without_english, sqlite_url, tmp_path):
    with Chat(sqlite_url, embedding_model="local") as chat:
        chat.ws.save_many(map(Draft, NOTES))
        upkeep = Upkeep(chat.runtime, [])
        upkeep._embed(chat.ctx)
        assert len(lacking_english(chat.ws)) == len(NOTES)

        bring_english(tmp_path)
        chat.runtime.engine.embedders.embed("english", ["ready"], insist=True)
        upkeep._embed(chat.ctx)

        assert lacking_english(chat.ws) == []


def test_the_english_model_does_not_judge_portuguese(ws):
    vectors = english.EnglishEmbedder().embed(NOTES)

    assert vectors.any(axis=1).tolist() == [True, True, False]
