"""Conversations, highlights, the decision log and the chat's filters."""

from datetime import UTC, datetime, timedelta

import pytest

from memory_core import Draft
from memory_core.memories import duplicate_scans
from memory_core.store.chat import directory
from tests.support.chat_exports import entry, imported, slack_export, ts
from tests.support.endings import OPEN, SETTLED, summed_up
from tests.support.loopback import eventually


def test_a_long_thread_opens_at_its_memory_and_leaves_out_what_was_forgotten(stored):
    start, where = datetime(2024, 3, 1, tzinfo=UTC), {"channel": "terminal:general", "thread": "t"}
    stored.ws.save_many(
        Draft(f"Step {n}.", created_at=start + timedelta(minutes=n), **where) for n in range(1, 51)
    )
    stored.ws.save("Turn the key", question="How does it start?", **where)
    stored.ws.forget(44)
    ana = stored.visitor("ana")

    own, first = ana.get("/memories/45").text, ana.get("/memories/45", talk=1).text

    assert "41–49 of 49" in own and "How does it start? Turn the key" in own
    assert own.index("#43 Step 43.") < own.index("#46 Step 46.") and "Step 44" not in own
    assert "#40 Step 40." in first and "#43" not in first
    assert "41–49 of 49" in ana.get("/memories/45", talk=99).text


def test_a_forgotten_capture_does_not_show_through_its_transcript(team):
    finding = "The export fails because the quince volume is full since Monday."
    team.says(":in general disk", ":as kiro agent", finding, ":as ana", "ok, on it")
    team.says(":as kiro agent", "A second volume is mounted now, and the export is running again.")
    team.pause()
    ids = {one.content: one.id for one in team.ws.list() if one.origin == "captured"}
    team.ws.forget(ids.pop(finding))

    page = team.visitor("ana").get(f"/memories/{ids.popitem()[1]}").text

    assert "ok, on it" in page and "volume is full" not in page


def test_an_opened_channel_shows_outsiders_its_memories_and_none_of_its_other_talk(team):
    team.says(":private general you ana bia caio")
    summary = summed_up(team, "db", [*SETTLED, ("bia", "quince!")])
    team.says(":as you", "/memory-admin open #general", ":press Open", ":in lobby")
    paths = ("/", "/decisions", f"/memories/{summary}")

    inside, outside = (
        " ".join(visitor.get(path).text for path in paths)
        for visitor in (team.visitor("ana"), team.visitor("zed", "admin"))
    )

    assert "Postgres" in outside
    assert [(one in inside, one in outside) for one in ("5 messages", "That's right")] == [
        (True, False)
    ] * 2
    team.visitor("zed").post(f"/decisions/{summary}", 404, answer="deny", seal=1)


def test_only_a_member_settles_an_outcome_and_only_as_it_was_shown(stored):
    summary = summed_up(stored, "db", SETTLED)
    ana, gus = stored.visitor("ana"), stored.visitor("gus", "guest")
    page, action = ana.get("/decisions"), f"/decisions/{summary}"
    gus.post(action, 422, answer="agree", seal=page.form("That's right")[1]["seal"])
    ana.post(action, 422, answer="maybe", seal=1)

    assert "nothing was done" in ana.press(page, "That's right", seal=1).text
    assert stored.ws.get(summary).inferred
    done = ana.press(page, "That's right")

    assert done.path.startswith("/decisions") and "outcome inferred" not in done.text
    assert not stored.ws.get(summary).inferred


def test_an_ending_is_told_in_ones_own_words_which_a_stale_form_hands_back(team):
    summary, words = summed_up(team, "cache", OPEN), "We took Valkey for the sessions"
    ana = team.visitor("ana")
    page = ana.get(f"/memories/{summary}")
    assert "In my own words" not in team.visitor().get(f"/memories/{summary}").text

    assert words in ana.press(page, "Save", 422, content=words, seal=1).text
    ana.press(page, "Save", content=words)

    assert f"ana: {words}" in team.ws.get(summary).content
    assert words in ana.get("/decisions", kind="all").text


def test_an_imported_threads_outcome_is_settled_without_its_platform(stored, tmp_path):
    users = {"ana": "UANA", "bia": "UBRUNO", "caio": "UBRUNO"}
    said = [entry(n, text, users[by], thread_ts=ts(0)) for n, (by, text) in enumerate(SETTLED)]
    said.insert(1, entry(0.5, "It matters for the billing. " * 12, "UANA", thread_ts=ts(0)))
    stored.ws.configure("proactive_min_chars", 200)
    stored.ws.configure("proactive_min_comments", 3)
    imported(stored.ctx, slack_export(tmp_path / "slack", {"general": said}))
    (before,) = (one for one in stored.ws.list() if one.origin == "summary")
    operator = stored.visitor()

    operator.press(operator.get("/decisions"), "That's right")

    after = stored.ws.get(before.id)
    assert (after.inferred, after.confirmed, after.content) == (False, True, before.content)
    assert "Postgres" not in operator.get("/decisions", since="2024-03-02").text
    assert "2024-03-01" in operator.get("/decisions", until="2024-03-01").text


@pytest.mark.parametrize("words", ["", "deploys ", "depl "])
def test_the_chats_filters_narrow_a_search_and_a_list(stored, words):
    stored.says(":in backend")
    stored.ws.save("Deploys are on Tuesdays", category="decision", tags=["Infra", "ação social"])
    stored.ws.save("Deploys need a ticket", channel="terminal:backend", source_agent="Kiro")
    stored.ws.save(
        "Deploys were slow", tags=["infrastructure"], created_at=datetime(2020, 1, 1, tzinfo=UTC)
    )
    ana = stored.visitor("ana")

    for typed, expected in {
        "tag:infra": [1],
        'tag:"AÇÃO social" tag:infra': [1],
        "tag:%": [],
        "categoria:decisão": [1],
        "agent:@kiro": [2],
        "in:#backend": [2],
        "since:30d": [1, 2],
    }.items():
        assert sorted(ana.get("/", q=words + typed).cards) == expected, typed
    assert "nowhere" in ana.get("/", q=f"{words}in:nowhere").text.partition("Nothing matches")[2]


def test_namesakes_are_told_apart_only_for_those_who_see_both(team):
    with team.ctx.write() as connection:
        for ref, public in (("slack:C1", True), ("slack:C2", False), ("discord:3", False)):
            channel = directory.ensure_channel(connection, team.ctx.workspace_id, ref)
            directory.update_channel(connection, channel.id, name="ops", public=public)
    for ref in ("slack:C1", "slack:C2", "discord:3"):
        team.ws.save(f"A note in {ref}", channel=ref)

    whole, part = team.visitor().get("/").text, team.visitor("ana").get("/").text

    assert all(f"#ops ({one})" in whole for one in ("Slack C1", "Slack C2", "Discord"))
    assert "#ops" in part and "#ops (" not in part


def test_a_scan_for_duplicates_is_kept_but_shows_only_what_still_holds(team, monkeypatch):
    monkeypatch.setattr(duplicate_scans, "AT_ONCE", 0)
    team.says(":private hr ana")
    texts = ("Deploys go out on Tuesdays", "The VPN needs a badge", "Lunch is served at noon")
    team.ws.save_many(Draft(text + end) for text in texts for end in ("", "."))
    team.ws.save_many(
        Draft(f"Raises land in March{end}", channel="terminal:hr") for end in ("", ".")
    )
    ana, bia = team.visitor("ana"), team.visitor("bia")
    for visitor in (ana, bia):
        assert "Looking for duplicates" in visitor.get("/review/duplicates").text
        eventually(lambda one=visitor: "Lunch" in one.get("/review/duplicates").text)

    team.ws.update(2, "Deploys go out on Fridays")
    ana.post("/review/duplicates/3/apart", other=4)
    inside, outside = (one.get("/review/duplicates").text for one in (ana, bia))

    words = ("Deploys", "VPN", "Lunch", "Raises", "Last looked")
    assert [word in inside for word in words] == [False, False, True, True, True]
    assert [word in outside for word in words] == [False, False, True, False, True]
