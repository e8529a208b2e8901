from datetime import UTC, datetime

import pytest

from memory_core import Draft, Viewer, Workspace
from memory_core.memories import review
from tests.support import summaries


def day(number):
    return datetime(2024, 3, number, 12, tzinfo=UTC)


def as_agent(team, name="kiro"):
    return Workspace(team.ctx.seen_by(Viewer(f"token:{name}", "agent", name=name)))


def test_the_latest_come_first_and_each_filter_narrows_a_list_and_a_search(stored):
    stored.says(":in backend")
    stored.ws.save("Deploys are on Tuesdays", category="decision", created_at=day(20))
    stored.ws.save("Deploys need a ticket", channel="terminal:backend", created_at=day(1))
    as_agent(stored).save("Deploys took an hour", created_at=day(10))
    ana = stored.visitor("ana")

    assert ana.get("/", state="all").cards == [1, 3, 2]
    for filters, expected in (
        ({"category": "decision"}, [1]),
        ({"agent": "kiro"}, [3]),
        ({"channel": "terminal:backend"}, [2]),
        ({"channel": "terminal:nowhere"}, []),
        ({"since": "2024-03-10"}, [1, 3]),
        ({"until": "2024-03-10", "since": ""}, [2, 3]),
        ({"until": "9999-12-31", "since": "0001-01-01"}, [1, 2, 3]),
        ({"state": "unconfirmed"}, [3]),
    ):
        assert sorted(ana.get("/", **filters).cards) == expected, filters
        assert sorted(ana.get("/", q="deploys", **filters).cards) == expected, filters
    assert "“since”" in ana.get("/", 422, since="soon").text
    assert "limit for a search is 10,000" in ana.get("/", 422, q="x" * 10_001).text


def test_a_half_typed_word_finds_its_memory_and_a_wildcard_does_not(stored):
    stored.ws.save("The Kubernetes cluster is in Recife")
    ana = stored.visitor("ana")
    assert [ana.get("/", q=typed).cards for typed in ("ku", "KUBER", "%", "k_b")] == [
        [1],
        [1],
        [],
        [],
    ]


def test_pages_hold_each_memory_once_and_one_past_the_end_is_the_last(team):
    team.ws.save_many(Draft(f"Note {n}", created_at=day(1)) for n in range(65))
    ana = team.visitor("ana")

    pages = [ana.get("/", page=n).cards for n in (1, 2, 3, 900)]

    assert [n for page in pages[:3] for n in page] == list(range(65, 0, -1))
    assert pages[3] == pages[2]


def test_a_memory_shows_why_it_ranked_its_source_its_kin_and_its_changes(stored):
    link = "https://team.slack.com/archives/C1/p1"
    stored.ws.save("Staging runs on **db-a**", permalink=link)
    stored.ws.update(1, "Staging runs on **db-c**", tags=["infra"])
    stored.ws.save("Staging runs the nightly build")
    ana = stored.visitor("ana")

    page = ana.get("/memories/1", q="stagin db-c")

    assert "Result 1 for “stagin db-c”" in page.text and "confirmed by a member" in page.text
    assert "stagin (nearly)" in page.text
    assert "<strong>db-c</strong>" in page.html and f'href="{link}"' in page.html
    assert "<del>db-a</del><ins>db-c</ins>" in page.html and "<ins>infra</ins>" in page.html
    assert "Related memories Staging runs the nightly build" in page.text
    assert "in force again" in ana.press(page, "Go back to this").text
    (_, memory) = stored.ws.list()
    assert (memory.content, memory.access_count) == ("Staging runs on **db-a**", 1)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["stagin (nearly), ", "exact identifier", "from outside the time named"]),
        ("pt-BR", ["stagin (quase), ", "tem o identificador exato", "não é da época citada"]),
    ],
)
def test_the_reasons_for_a_rank_are_in_the_readers_language(stored, language, expected):
    stored.ws.save("Staging has been failing with PAY-1234", created_at=day(1))
    ana = stored.visitor("ana")
    ana.http.headers["accept-language"] = language

    page = ana.get("/memories/1", q="stagin failing PAY-1234 since yesterday")

    assert [words for words in expected if words not in page.text] == []


def test_only_its_author_or_an_admin_forgets_a_memory_finds_it_then_and_restores_it(stored):
    stored.says(":as ana", "/memory-save Staging runs on db-c")
    ana, bia, admin = stored.visitor("ana"), stored.visitor("bia"), stored.visitor("zed", "admin")
    assert "Forget" not in bia.get("/memories/1").text
    bia.post("/memories/1/forget", 403)

    gone = ana.press(ana.get("/memories/1"), "Forget")

    assert stored.contents() == []
    assert [one.get("/", state="forgotten").cards for one in (ana, bia, admin)] == [[1], [], [1]]
    assert ana.get("/", state="forgotten", q="stag").cards == [1]
    assert bia.get("/memories/1", 404).text == bia.get("/memories/2", 404).text.replace("2", "1")
    assert "Restored" in ana.press(gone, "Restore").text
    assert stored.contents() == ["Staging runs on db-c"]


def test_all_of_an_agents_junk_goes_at_a_press_but_not_what_came_since_and_can_be_undone(stored):
    stored.ws.save("Staging runs on db-c")
    as_agent(stored).save_many(Draft(f"Heartbeat {n}") for n in range(70))
    admin = stored.visitor("zed", "admin")
    page = admin.get("/", agent="kiro")
    assert 'name="every" value="71">Select all 70' in page.html
    as_agent(stored).save("The disk is failing")

    done = admin.press(page, "Forget", every=71)

    assert "Forgot 70 memories" in done.text and done.cards == [72]
    assert stored.contents() == ["Staging runs on db-c", "The disk is failing"]
    assert "Restored 70 memories" in admin.press(done, "Undo").text
    assert len(stored.contents()) == 72


def test_what_a_selection_could_not_touch_is_counted_and_left(team):
    as_agent(team).save_many([Draft("One"), Draft("Two")])
    team.says(":as ana", "/memory-save Three", ":as gus guest", "/memory-update 3 Rather four")
    ana = team.visitor("ana")

    confirmed = ana.post("/", deed="confirm", id=[1, 2, 4, 99])
    forgot = ana.post("/", deed="forget", id=[1, 3])

    assert "Confirmed 2 memories. 2 were left" in confirmed.text
    assert "Forgot 1 memory" in forgot.text and "1 was left: only its author" in forgot.text
    assert [(one.content, one.confirmed) for one in team.ws.list()] == [
        ("Two", True),
        ("One", True),
    ]
    assert "at most 1,000" in ana.post("/", 422, deed="forget", id=[*range(review.MOST + 1)]).text


def test_a_proposal_stands_beside_its_memory_and_is_never_confirmed_unseen(stored):
    stored.ws.save("Staging runs on db-a")
    as_agent(stored).update(1, "Staging runs on db-c")
    stored.says(":as gus guest", "/memory-save The lobby has a guest network")
    ana = stored.visitor("ana")
    page = ana.get("/review")
    assert "<del>db-a</del>" in page.html and "<ins>db-c</ins>" in page.html
    stored.visitor("gus", "guest").get("/review", 403)

    stored.ws.update(1, "Staging runs on db-b")
    again = ana.press(page, "Confirm")
    assert "was not confirmed" in again.text and "<del>db-b</del>" in again.html
    assert "would undo that change" in again.text

    assert "No proposal is waiting" in ana.press(ana.press(again, "Confirm anyway"), "Reject").text
    assert stored.contents() == ["Staging runs on db-c"]


def test_duplicates_stand_side_by_side_and_a_merge_can_be_undone(team):
    team.ws.save("Deploys go out on Tuesdays.")
    team.ws.save("Deploys go out on Tuesdays")
    ana = team.visitor("ana")

    assert "No duplicates" in ana.press(ana.get("/review/duplicates"), "Merge into #2").text

    assert team.contents() == ["Deploys go out on Tuesdays"]
    ana.press(ana.get("/memories/1"), "Restore")
    assert len(team.contents()) == 2


def test_an_inferred_summary_leads_with_its_outcome_and_is_not_said_to_be_confirmed(stored):
    summaries.stored_summary(stored.ctx, summaries.QUEUE, "A queue for exports")
    ana = stored.visitor("ana")

    listed, opened = (ana.get(path, q="Kafka queue").text for path in ("/", "/memories/1"))

    assert ("[Decision] ana: We go with" in listed, "No, nobody here" in listed) == (True, True)
    assert ("outcome inferred" in listed, "outcome inferred" in opened) == (True, True)
    assert "confirmed by a member" not in opened
