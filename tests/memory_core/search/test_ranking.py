import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core import Draft, Hub, Viewer
from memory_core.search.scoring import SURE
from memory_core.text.excerpts import excerpt
from tests.memory_core.search.team_notes import NOTES, STRANGERS


@pytest.fixture
def ws(either):
    return either


def found(ws, query, **options):
    return [hit.memory.content for hit in ws.search(query, **options)]


def test_accents_and_case_change_nothing(ws):
    ws.save("A autenticação usa token de sessão")
    ws.save("O almoço é às 12h")

    for query in ("autenticacao", "AUTENTICAÇÃO", "autenticac\u0327a\u0303o", "sessões"):
        assert found(ws, query) == ["A autenticação usa token de sessão"]
    assert found(ws, "項目") == found(ws, "???") == []


def test_a_query_about_one_system_is_not_about_anothers(ws):
    atlas = "O MCP do sistema Atlas roda na porta 8080"
    ws.save_many([Draft("O MCP do sistema Orion usa o MCP oficial"), Draft(atlas)])

    assert found(ws, "MCP do sistema Atlas") == found(ws, "mcp do sistema atlas") == [atlas]
    assert found(ws, "MCP do sistema Hermes") == []
    assert len(found(ws, "MCP")) == 2


def test_a_title_a_tag_and_a_part_of_an_identifier_all_match(ws):
    ws.save("Restart the pods one by one", title="Rollback")
    ws.save("Ask the finance team first", tags=["billing"])
    ws.save("The bug is in src/auth/refreshToken.py")

    assert found(ws, "rollback")[0] == "Restart the pods one by one"
    assert found(ws, "billing")[0] == "Ask the finance team first"
    assert found(ws, "refresh token")[0].startswith("The bug")


def test_relevance_moves_the_rank_but_not_the_score(ws):
    ws.save("Backups run nightly on the main cluster")
    second = ws.save("Backups of the archive run weekly")
    before = {hit.memory.id: hit.score for hit in ws.search("nightly backups", threshold=0)}

    ws.update(second.id, relevance_score=5)
    ws.save("Nightly backups, nightly backups")

    hits = ws.search("nightly backups", threshold=0)
    assert hits[0].memory.id == second.id
    assert {hit.memory.id: hit.score for hit in hits}.items() >= before.items()


def test_at_similar_relevance_a_confirmed_memory_comes_first(ws, sqlite_url):
    ws.save("The queue retries five times", source_agent="kiro")
    with Hub.open(sqlite_url) as hub:
        hub.workspace(viewer=Viewer("slack:kiro", "agent")).save("The queue retries three times")

    assert [hit.memory.confirmed for hit in ws.search("queue retries")] == [True, False]


def test_filters_apply_before_the_limit(ws):
    ws.save_many([Draft(f"deploy step {n}") for n in range(15)])
    ws.save("A long note that mentions a deploy only in passing", category="context", tags=["x"])

    assert len(found(ws, "deploy", limit=1, category="context", tags=["X"])) == 1
    assert found(ws, "deploy", source_agent="nobody") == []


def test_the_local_model_finds_meaning_across_languages(sqlite_url, local_model):
    with Hub.open(sqlite_url) as hub:
        ws = hub.workspace()
        ws.configure("embedding_model", "local")
        ws.save_many(map(Draft, NOTES))
        right = [
            found(ws, query)[:1] == [note] for note, queries in NOTES.items() for query in queries
        ]
        strays = [bool(found(ws, query)) for query in STRANGERS]
        filler = "The meeting went over the usual weekly figures and nothing stood out. " * 40
        long = ws.save(f"{filler}The office dog is called Biscuit and must not be given chocolate.")

        assert sum(right) >= 0.85 * len(right)
        assert sum(strays) <= 0.2 * len(strays)
        assert ws.search("qual o nome do cachorro do escritório?")[0].memory.id == long.id


def test_the_answer_in_the_other_language_beats_a_near_miss_in_ones_own(sqlite_url, local_model):
    with Hub.open(sqlite_url) as hub:
        ws = hub.workspace()
        ws.configure("embedding_model", "local")
        ws.save("The contract is with the lawyers, and they are slow")
        ws.save("The office is closed when the cleaning is done")
        wanted = ws.save("O contrato de aluguel do escritório termina em dezembro")

        assert ws.search("when does the office rental contract end?")[0].memory.id == wanted.id


def test_a_detail_of_a_long_text_is_found_in_the_other_language(sqlite_url, local_model):
    routine = "The platform crew met as usual and went over the week's work and the open risks. "
    details = [
        "The helicopter flight was cancelled because of fog.",
        "A diver found corrosion on the anchor chain.",
        "The kitchen ran out of rice and beans.",
    ]
    with Hub.open(sqlite_url) as hub:
        ws = hub.workspace()
        ws.configure("embedding_model", "local")
        ws.save_many(Draft(f"{routine * 3}{detail} {routine * 2}") for detail in details)

        asked = ["voo de helicóptero cancelado", "corrosão na âncora", "acabou o arroz na cozinha"]
        assert [ws.search(query, threshold=0)[0].memory.id for query in asked] == [1, 2, 3]


@pytest.mark.parametrize(
    "typed", ["kuberentes", "kubrnetes", "kubernettes", "kubermetes", "jubernetes"]
)
def test_a_slip_of_one_letter_is_forgiven(ws, typed):
    ws.save_many(map(Draft, [*NOTES, "The jobs now run on Kubernetes"]))

    best = ws.search(typed)[0]

    assert best.memory.content == "The jobs now run on Kubernetes"
    assert f"{typed} (nearly)" in best.why


def test_one_of_two_keywords_finds_a_short_note(ws):
    ws.save_many(map(Draft, NOTES))

    assert found(ws, "billing changes") == ["Use feature flags for anything that touches billing"]


def test_a_word_that_some_memory_holds_is_no_typo(ws):
    ws.save("The ledgers are closed")
    ws.save("The lodgers are asleep")

    assert found(ws, "lodgers")[0] == "The lodgers are asleep"
    assert not any("nearly" in hit.why for hit in ws.search("lodgers", threshold=0))


def test_a_higher_threshold_only_takes_hits_away(ws):
    ws.save_many(map(Draft, NOTES))
    every = ws.search("when do the backups and the deploys run?", threshold=0, limit=50)
    kept = []

    for threshold in (0.1, 0.3, 0.5, 0.9):
        ws.configure("similarity_threshold", threshold)
        kept.append(ws.search("when do the backups and the deploys run?", limit=50))
        assert kept[-1] == [hit for hit in every if hit.score >= threshold]

    assert len(kept[0]) > len(kept[2]) and not kept[3]


def test_a_question_about_someone_else_scores_lower(ws):
    ws.save("Marina moved to the payments team")

    (about_her,) = ws.search("which team did Marina move to?", threshold=0)
    (about_him,) = ws.search("which team did Roberto move to?", threshold=0)

    assert about_her.score > SURE > about_him.score + 0.1


@given(st.text(max_size=60).filter(str.strip))
def test_any_query_gets_scores_from_0_to_1(ws, query):
    ws.save("Ana moved v2.3.1 to auth/session.py in May?", thread="t", source_agent="Ana")

    (hit,) = ws.search(query, threshold=0)

    assert 0 <= hit.score <= 1


def test_an_excerpt_shows_the_words_that_matched():
    text = (
        "filler words here " * 100 + "the **certificate** expires in March " + "more filler " * 100
    )

    assert "the certificate expires in March" in excerpt(text, "certificates")
    assert len(excerpt(text, "certificates")) <= 240
