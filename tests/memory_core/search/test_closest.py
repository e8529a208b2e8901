"""When nothing passes the threshold, people are shown what comes near, and agents are not."""

from datetime import UTC, datetime

import pytest

from tests.memory_core.search.near_misses import NOTES, STRANGERS
from tests.support.console import Console

NOTE, QUESTION = "Deploys go out on Tuesdays", "when do we release?"
ASKS = ("/memory-search", "/memory-get", "@relembra")


@pytest.fixture
def team(database_url, local_model):
    with Console(database_url, embedding_model="local") as opened:
        yield opened


def test_the_chat_and_console_show_the_closest_as_such(team):
    team.ws.configure("similarity_threshold", 0.65)
    team.ws.save(NOTE)

    for ask in ASKS:
        said = team.says(f"{ask} {QUESTION}")
        assert NOTE in said and "This is the closest memory" in said
        assert "I found nothing" in team.says(f"{ask} what do penguins eat?")
    assert "closest" not in team.says("/memory-search deploys")

    ana = team.visitor("ana")
    page = ana.get("/", q=QUESTION).text
    assert NOTE in page and "These are the closest memories" in page
    assert NOTE not in ana.get("/", q="what do penguins eat?").text
    assert "closest" not in ana.get("/", q="Deplo").text


def test_agents_and_programs_keep_their_threshold(team):
    team.ws.configure("similarity_threshold", 0.65)
    team.ws.save(NOTE)

    assert team.ws.search(QUESTION) == team.agent().finds(QUESTION) == []
    assert team.agent("codex").get("context", q=QUESTION)["text"] == ""


def test_a_private_memory_is_not_near_for_an_outsider(team):
    team.ws.configure("similarity_threshold", 0.65)
    before = [team.says(":as bob", ":in general", f"{ask} {QUESTION}") for ask in ASKS]
    team.says(":as ana", ":private board ana", ":in board", f"/memory-save {NOTE}")
    assert NOTE in team.says(f"/memory-search {QUESTION}")
    assert NOTE not in team.says(":in general", f"@relembra {QUESTION}")

    assert [team.says(":as bob", ":in general", f"{ask} {QUESTION}") for ask in ASKS] == before
    assert NOTE not in team.visitor("bob").get("/", q=QUESTION).text


def test_other_words_mostly_find_their_note_and_other_subjects_seldom_any(team):
    for note in NOTES:
        team.ws.save(note)

    asked = [(note, question) for note, questions in NOTES.items() for question in questions]
    assert sum(note in team.says(f"/memory-search {question}") for note, question in asked) >= 16
    assert sum("I found nothing" not in team.says(f"/memory-search {q}") for q in STRANGERS) <= 1


def test_memories_from_other_days_are_shown_as_such(team):
    team.ws.save(NOTE)

    for ask in ASKS:
        said = team.says(f"{ask} deploys before May 2021")
        assert NOTE in said and "from other days" in said
    assert "from other days" in team.visitor("ana").get("/", q="deploys before May 2021").text


def test_an_answer_about_earlier_days_does_not_lead_with_what_changed_since(team):
    team.ws.save("Staging runs on db-a", created_at=datetime(2021, 3, 3, tzinfo=UTC))
    team.ws.save("Staging now runs on db-c", created_at=datetime(2021, 5, 9, tzinfo=UTC))

    assert "[1] #1" in team.says("@relembra where did staging run before May 2021?")
