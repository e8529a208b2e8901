import numpy as np
import pytest

from memory_core import Draft, EmbeddingError, Hub
from memory_core.embeddings import registry, remote
from memory_core.embeddings.embedder import unit_rows
from memory_core.embeddings.piece_vectors import PieceVectors
from tests.support.process import relembra

SMALL, LARGE, ADA = "text-embedding-3-small", "text-embedding-3-large", "text-embedding-ada-002"


@pytest.fixture
def ws(openai, database_url, monkeypatch):
    monkeypatch.setenv("RELEMBRA_OPENAI_API_KEY", "test-key")
    monkeypatch.setenv("RELEMBRA_OPENAI_BASE_URL", openai.base_url)
    monkeypatch.setenv("RELEMBRA_EMBEDDING_MODEL", SMALL)
    with Hub.open(database_url) as hub:
        yield hub.workspace()


def test_openai_gets_bounded_redacted_text(ws, openai):
    ws.save("Run PGPASSWORD=exemplo123 psql " + "x" * 9000)

    assert len(ws.search("psql with PGPASSWORD=exemplo123")) == 1
    inputs = [text for body in openai.bodies("embeddings") for text in body["input"]]
    assert max(map(len, inputs)) <= 4000
    assert "exemplo123" not in str(inputs)
    assert {key for *_, key in openai.requests} == {"Bearer test-key"}
    assert ws.stats().awaiting_vectors == 0


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("429", "rate limit"),
        ("hang", "in time"),
        ("malformed", "malformed"),
        ("wrong", "malformed"),
    ],
)
def test_saving_and_search_go_on_while_openai_fails(ws, openai, mode, cause, monkeypatch):
    monkeypatch.setattr(remote, "TIMEOUT_SECONDS", 1 if mode == "hang" else 8)
    openai.mode = mode
    memory = ws.save("The VPN certificate expires in March")

    assert [hit.memory.id for hit in ws.search("vpn certificate")] == [memory.id]
    assert len(openai.requests) == 1
    assert (ws.stats().awaiting_vectors, cause in ws.stats().failures["embeddings"]) == (1, True)

    openai.mode = "ok"
    assert ws.embed() == 1
    assert (ws.stats().awaiting_vectors, ws.stats().failures) == (0, {})


@pytest.mark.parametrize("model", [LARGE, ADA])
def test_a_new_model_of_any_size_does_not_empty_the_search(ws, model):
    ws.save_many([Draft(f"note number {n} about topic{n}") for n in range(200)])

    ws.configure("embedding_model", model)
    meanwhile = ws.search("topic7")
    assert (meanwhile[0].memory.id, ws.stats().awaiting_vectors) == (8, 200)
    ws.configure("embedding_model", "native")
    assert ws.search("topic7") == meanwhile

    ws.configure("embedding_model", model)
    assert (ws.embed(), ws.stats().awaiting_vectors) == (200, 0)
    assert ws.search("topic7")[0].memory.id == 8


def test_a_failed_provider_is_asked_again_after_its_rest(ws, openai, monkeypatch):
    openai.mode = "500"
    ws.save("first")
    openai.mode = "ok"
    monkeypatch.setattr(registry, "REST_SECONDS", 0)

    ws.save("second")

    assert ws.stats().awaiting_vectors == 1


def test_a_stray_key_in_the_shell_sends_nothing(sqlite_url, openai, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "stray")
    monkeypatch.setenv("RELEMBRA_OPENAI_BASE_URL", openai.base_url)
    with Hub.open(sqlite_url) as hub:
        ws = hub.workspace()
        ws.configure("embedding_model", SMALL)
        ws.save("kept here")
        ws.summarize([("ana", "We decided on Postgres")])

        with pytest.raises(EmbeddingError, match="needs an OpenAI key"):
            ws.embed()
    assert openai.requests == []


def test_with_the_model_out_of_reach_the_bot_goes_on_and_says_so():
    typed = "/memory-save The VPN expires in March\n/memory-search vpn\n"

    said = relembra("chat", typed=typed, RELEMBRA_EMBEDDING_MODEL="local", RELEMBRA_LANGUAGE="en")

    assert "Saved as memory 1" in said.stdout
    assert "#1 · The VPN expires in March" in said.stdout
    assert "went by keywords only" in said.stdout


def test_word_pieces_keep_their_cosines_in_whatever_order_they_are_met():
    table = np.random.default_rng(0).normal(size=(50, 384)).astype(np.float32)
    unit, vectors = unit_rows(table), PieceVectors(table)

    for these, those in (([3, 3, 49], [0, 3, 7]), ([7], [49, 20, 0]), ([1], [1])):
        found = vectors.cosines(np.array(these), np.array(those))
        assert found == pytest.approx(unit[these] @ unit[those].T, abs=0.01)
