import json
import re
from datetime import UTC, datetime, timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from sqlalchemy import text

from bot import rate_limit
from bot.outside import token_auth
from memory_core import InvalidInputError
from memory_core.admin import tokens
from memory_core.store import tables
from memory_core.store.admin import tokens as rows
from tests.support.api import Agent, Api
from tests.support.process import relembra
from tests.support.traces import traces

BOARD = "terminal:board"
WRITES = {
    ("PUT", "memories/{id}/ticks/{item}"): None,
    ("DELETE", "memories/{id}/ticks/{item}"): None,
    ("POST", "memories"): {"content": "A note"},
    ("PATCH", "memories/{id}"): {"content": "A note"},
    ("DELETE", "memories/{id}"): None,
    ("POST", "memories/{id}/restore"): None,
    ("POST", "memories/{id}/revert"): {"version": 1},
    ("POST", "memories/{id}/replace"): {"by": 2},
    ("POST", "memories/{id}/merge"): {"into": 2},
    ("POST", "memories/{id}/outdate"): None,
    ("PUT", "settings/{name}"): {"value": "en"},
    ("DELETE", "settings/{name}"): None,
    ("POST", "record"): {"names": ["a.py"]},
    ("POST", "resolve"): {"error": "KeyError: 'a'", "note": "Set it"},
    ("POST", "decay"): None,
    ("POST", "events"): {"type": "task.created", "task_id": "1", "title": "Do", "author": "ana"},
    ("POST", "offers/{id}"): {"accept": True, "author": "ana"},
    ("POST", "activity"): {"events": []},
    ("POST", "import"): [{"content": "A note"}],
}
READS_BY_POST = {("POST", name) for name in ("fixes", "enrich", "summarize", "briefing")}


def filled(path):
    return path.format(id=1, item=0, name="language", thread="t")


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=0)
    for module in (token_auth, rate_limit):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    return now


def test_only_health_and_the_description_answer_without_a_token(api):
    asked = [(method, f"/api/v1/{filled(path)}") for method, path in api.operations()]
    asked += [("GET", path) for path in ("/docs", "/redoc", "/mcp", "/metrics", "/healthz/")]

    answers = [api.http.request(*one) for one in asked]

    assert {(a.status_code, a.json()["code"], a.headers["WWW-Authenticate"]) for a in answers} == {
        (401, "bad_token", "Bearer")
    }
    assert api.http.get("/healthz").json()["status"] == "ok"
    assert api.http.get("/openapi.json").json()["info"]["title"] == "Relembra"


@pytest.mark.parametrize(
    ("header", "status"),
    [("bearer  {} ", 200), ("{}", 401), ("Basic {}", 401), ("Bearer {}0", 401), ("Bearer", 401)],
)
def test_a_token_counts_only_whole_and_as_a_bearer(kiro, header, status):
    answer = kiro.send("GET", "me", headers={"Authorization": header.format(kiro.secret)})

    assert answer.status_code == status


def test_a_token_is_stored_hashed_notes_its_use_and_ends_when_revoked(stored):
    kiro = stored.agent(owner="slack:U1")
    [unused] = tokens.listed(stored.ctx)
    assert (unused.owner, unused.used_at) == ("slack:U1", None)

    with stored.ctx.write() as connection:
        rows.note_use(connection, unused.id, datetime.now(UTC) - timedelta(hours=1))
    before = datetime.now(UTC)
    saved = kiro.save(f"Connect with --token {kiro.secret}")

    assert tokens.listed(stored.ctx)[0].used_at >= before
    assert traces(stored.ctx, kiro.secret.removeprefix("rlb_")) == []

    tokens.revoke(stored.ctx, [unused.id])
    kiro.get("me", 401)
    # A token made again under its name is the same author.
    stored.agent().delete(f"memories/{saved['id']}")


def test_a_token_reaches_only_its_own_workspace(stored):
    ours, theirs = stored.agent(), stored.agent(workspace="other", scope="admin")
    ours.save("Staging runs on db-c")
    ours.post("resolve", 204, error="KeyError: 'token'", note="Read the header")

    assert theirs.get("me") == {
        "name": "kiro",
        "workspace": "other",
        "scope": "admin",
        "channels": [],
    }
    theirs.get("memories/1", 404)
    assert theirs.finds("staging") == theirs.post("fixes", error="KeyError: 'token'") == []


def test_a_read_token_makes_no_write(api, kiro):
    kiro.save("Staging runs on db-c")
    reader = api.agent("reader", scope="read")

    assert {one for one in api.operations() if one[0] != "GET"} == WRITES.keys() | READS_BY_POST
    for (method, path), body in WRITES.items():
        answer = reader.send(method, filled(path), json=body)
        assert (answer.status_code, "only read" in answer.text) == (403, True), path

    reader.get("recall", q="quince", session="s")
    reader.post("briefing", prompt="quince", session="s", project="shop")
    assert reader.finds("staging quince", session="s", threshold=0) == [1]
    reader.get("memories/1", session="s")
    assert traces(api.ctx, "quince") == []


def test_a_write_is_signed_with_its_tokens_name(api, kiro):
    other, admin = api.agent("cursor"), api.agent("importer", scope="admin")

    signed = kiro.save("Staging runs on db-b", source_agent="ana")
    other.patch("memories/1", content="Staging runs on db-c", source_agent="ana")
    imported = admin.save("Lunch is at noon", source_agent="ana")
    kiro.post("resolve", 204, error="KeyError: 'token'", note="Read the header")

    assert (signed["source_agent"], signed["confirmed"]) == ("kiro", False)
    assert [version["author"] for version in kiro.get("memories/1/history")] == ["kiro", "cursor"]
    assert (imported["source_agent"], imported["confirmed"]) == ("ana", True)
    assert other.post("fixes", error="KeyError: 'token'")[0]["author"] == "kiro"


def test_a_token_with_grants_names_a_channel_on_each_write(api, kiro):
    api.says(":private board ana", ":private hr ana")
    insider = api.agent("insider", channels=[BOARD])
    kiro.save("Lunch is at noon")
    event = {"id": "1", "at": datetime.now(UTC).timestamp(), "session": "s", "project": "shop"}

    for path in ("memories", "memories/{id}", "record", "resolve", "events"):
        method = "PATCH" if "{" in path else "POST"
        refusal = insider.send(method, filled(path), json=WRITES[method, path])
        assert (refusal.status_code, f"{BOARD}, public" in refusal.text) == (403, True), path
    assert "must name" in insider.post("activity", events=[event])["refused"][0]["reason"]

    private = insider.save("Raises land in March", channel=BOARD)
    public = insider.save("The office shuts at six", channel="Public")
    assert (private["visible_to"], public["visible_to"]) == (BOARD, "public")
    assert (insider.finds("raises"), kiro.finds("raises")) == ([private["id"]], [])
    insider.save("Elsewhere", 403, channel="terminal:hr")
    insider.patch("memories/1", 403, content="Raises land in March", channel=BOARD)
    insider.patch("memories/2", 403, content="Raises land in May", channel="public")
    insider.patch("memories/2", content="Raises land in May", channel=BOARD)


def test_what_a_token_with_grants_asks_teaches_only_where_it_says(api):
    insider = api.agent("insider", channels=[BOARD])
    insider.save("Lunch is at noon", channel="public")

    insider.get("recall", q="quince", session="s")
    insider.post("briefing", prompt="quince", session="s", project="shop")
    insider.finds("lunch quince", session="s", threshold=0)
    insider.get("memories/1", session="s")
    assert traces(api.ctx, "quince") == []

    insider.get("recall", q="quince", session="s", channel=BOARD)
    assert "events" in traces(api.ctx, "quince")


def test_a_few_hundred_writes_burst_and_the_rest_are_told_to_wait(api, kiro, clock):
    for _ in range(499):
        kiro.post("activity", events=[])
    kiro.save("The five hundredth")

    refusal = kiro.send("POST", "memories", json={"content": "One too many"})

    assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "1")
    assert [memory["content"] for memory in kiro.get("memories")] == ["The five hundredth"]
    api.agent("cursor").save("Another token is not held up")
    clock.seconds += 1
    kiro.save("One too many")


def test_reads_have_ten_times_the_allowance_which_rest_does_not_enlarge(sqlite_url, clock):
    with Api(sqlite_url, write_burst=2) as api:
        kiro = api.agent()
        kiro.get("me")
        clock.seconds += 10_000

        statuses = [kiro.send("GET", "me").status_code for _ in range(21)]

    assert statuses == [200] * 20 + [429]


@pytest.mark.parametrize("name", ["", "12", "slack:U1", "<b>", "x" * 101, "kiro"])
def test_a_name_that_could_pass_for_another_is_refused(api, kiro, name):
    with pytest.raises(InvalidInputError, match="name"):
        api.agent(name)


def test_the_command_line_creates_lists_and_revokes(api, sqlite_url):
    def run(*arguments):
        return relembra("token", *arguments, RELEMBRA_DATABASE_URL=sqlite_url)

    printed = run("create", "ci", "--channel", BOARD, "--owner", "ana").stdout
    assert re.fullmatch(r"rlb_\w{48}\n", printed)
    agent = Agent(api.http, printed.strip())
    assert agent.get("me")["scope"] == "write"

    listing = run("list", "--json").stdout
    [one] = json.loads(listing)
    assert (one["name"], one["owner"], one["channels"]) == ("ci", "ana", [BOARD])
    assert one["used_at"] and agent.secret not in listing

    assert run("revoke", "ci").stdout == "Revoked ci.\n"
    agent.get("me", 401)


def test_revoking_by_a_shared_name_asks_for_an_id(api):
    for owner in ("slack:U1", "slack:U2"):
        api.agent("ana-agent", owner=owner, server="T1")

    with pytest.raises(InvalidInputError, match="Give one id: 1, 2"):
        tokens.named(api.ctx, "ana-agent")
    assert tokens.named(api.ctx, "2").owner == "slack:U2"


@pytest.mark.parametrize("already_made", [(), ("tokens",)])
def test_a_database_from_before_tokens_opens_whole(database_url, already_made):
    added = import_module("memory_core.store.migrations.versions.0003_agents")._NEW
    with Api(database_url) as old:
        old.ws.update(old.ws.save("Staging runs on db-b").id, "Staging runs on db-c")
        old.ws.brain.resolve("KeyError: 'token'", files=["auth.py"])
        with old.ctx.write() as connection:
            for name in {table.name for table in added} - set(already_made):
                tables.metadata.tables[name].drop(connection)
            connection.execute(text("UPDATE alembic_version SET version_num = '0002'"))

    with Api(database_url) as api:
        kiro = api.agent()
        event = {"id": "1", "at": datetime.now(UTC).timestamp(), "session": "s", "project": "p"}

        assert (kiro.finds("staging"), len(kiro.get("memories/1/history"))) == ([1], 2)
        assert kiro.post("fixes", error="KeyError: 'token'")[0]["files"] == ["auth.py"]
        assert kiro.post("activity", events=[event | {"check": "c"}])["accepted"] == 1
