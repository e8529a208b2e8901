"""What any route does with a request that it can't use, and what the description promises."""

import json
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.api import Agent, Api
from tests.support.paths import ROOT
from tests.support.process import Server
from tests.support.relay import Relay

JSON = {"Content-Type": "application/json"}
WORK = {"session": "s", "project": "p", "channel": "public"}
MEMORY = {"content": "A note", "title": "T", "key": "k", "category": "c", "source_agent": "a"}
BODIES = {
    "POST memories": MEMORY | {"tags": ["t"], "thread": "t", "permalink": "https://example.com"},
    "PATCH memories/1": MEMORY | {"channel": "public"},
    "PUT settings/default_agent": {"value": "someone"},
    "POST record": WORK | {"names": ["a.py"], "context": "why"},
    "POST resolve": WORK | {"error": "KeyError: 'a'", "files": ["a.py"], "note": "Set it"},
    "POST fixes": {"error": "KeyError: 'a'", "project": "p"},
    "POST enrich": {"title": "A", "description": "note"},
    "POST summarize": {"messages": [{"author": "ana", "text": "We chose Postgres."}], "title": "T"},
    "POST briefing": WORK | {"prompt": "A note", "project_name": "n"},
    "POST events": {
        "type": "task.created",
        "task_id": "1",
        "title": "T",
        "text": "The orders service times out under load",
        "author": "ana",
        "url": "https://example.com",
    },
}


def spoiled(value, junk):
    """Every copy of a JSON value with junk after one of its texts."""
    if isinstance(value, str):
        yield value + junk
    elif isinstance(value, list):
        yield from ([one] for one in spoiled(value[0], junk))
    elif isinstance(value, dict):
        yield from (value | {name: one} for name in value for one in spoiled(value[name], junk))


@pytest.mark.parametrize("junk", ["\ud800", "\0'\"%🐘", "x" * 600])
def test_any_text_in_any_field_is_taken_or_refused_by_name(stored, junk):
    admin = stored.agent(scope="admin")
    admin.save("The first")
    happening = WORK | {"id": "1", "at": 2**32, "tool": "Bash", "files": ["a.py"], "check": "c"}
    happening |= {"error": "KeyError: 'a'", "context": "why", "project_name": "n"}

    for route, body in (BODIES | {"POST activity": {"events": [happening]}}).items():
        for number, one in enumerate(spoiled(body, junk)):
            fresh = json.dumps(one).replace('"1"', f'"{number}"').replace('"k"', "null")
            answer = admin.send(*route.split(), content=fresh, headers=JSON)
            assert answer.status_code in (200, 201, 204, 403, 409, 422), (route, one, answer.text)

    stats = admin.get("stats")
    assert (stats["retrying_jobs"], stats["parked_jobs"]) == (0, 0)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"data": {"content": "A note"}}, "Content-Type: application/json"),
        ({"content": '{"content": "A no', "headers": JSON}, "not valid JSON"),
        ({"json": {"content": "A note", "tag": "ops"}}, "body.tag: Extra"),
        ({"json": {"content": " "}}, "content is empty"),
        ({"json": {"content": "A", "channel": "#ops"}}, "Name a channel like slack:C123"),
        ({"json": {"content": "A", "created_at": "2026"}}, "a time like 2026-03-31T12:00:00Z"),
        ({"json": {"content": "A", "created_at": "2026-03-31T12:00"}}, "timezone"),
        ({"json": {"content": "é" * 500_001}}, "content is 1,000,000 bytes"),
        ({"json": {"content": "A", "title": "t" * 301}}, "title is 300 characters"),
        ({"json": {"content": "A", "tags": ["t"] * 51}}, "50 tags"),
    ],
)
def test_a_refusal_names_its_cause(kiro, options, says):
    answer = kiro.send("POST", "memories", **options)

    assert (answer.status_code, says in answer.json()["detail"]) == (422, True), answer.text
    assert kiro.get("memories") == []


def test_a_wrong_query_route_or_method_is_refused_in_the_same_shape(kiro):
    assert kiro.get("search", 422, q="x" * 10_001)["code"] == "limit"
    assert "query.query" in kiro.get("search", 422, query="staging")["detail"]
    assert kiro.get("memory", 404)["code"] == "not_found"
    assert kiro.send("PUT", "memories/1").headers["Allow"] == "GET, PATCH, DELETE"


def test_a_file_as_windows_saves_it_is_the_same_body(kiro):
    body = '\ufeff{\r\n"content": "A sessão expira"\r\n}\r\n'.encode()

    answer = kiro.send("POST", "memories", content=body, headers=JSON)

    assert answer.json()["content"] == "A sessão expira"


def test_a_database_out_of_reach_is_a_503_that_hides_its_address(mysql_url):
    with Relay(mysql_url) as relay, Api(relay.database_url) as api:
        kiro = api.agent()
        relay.cut()

        refusal = kiro.save("A note", 503)

        assert (refusal["code"], "127.0.0.1" in refusal["detail"]) == ("unavailable", False)
        assert api.http.get("/healthz").status_code == 503
        relay.mend()
        assert kiro.get("memories") == []


def test_the_manual_lists_every_route(api):
    manual = (ROOT / "docs" / "api.md").read_text()

    assert set(re.findall(r"^\| `([A-Z]+) /([^`?]+)", manual, re.M)) == set(api.operations())


@pytest.fixture
def served(api, sqlite_url, tmp_path):
    """An admin's token for the real server."""
    environment = {"RELEMBRA_DATABASE_URL": sqlite_url, "RELEMBRA_WRITE_BURST": "100000"}
    with (
        Server(tmp_path, **environment) as server,
        httpx.Client(base_url=server.url.removesuffix("/healthz"), timeout=60) as http,
    ):
        yield Agent(http, api.agent(scope="admin").secret)


@pytest.mark.slow
def test_a_body_over_4_mb_is_refused_whether_or_not_it_says_its_length(served):
    full = b'{"content": "A note"}'.ljust(4_000_000)

    answers = [
        served.send("POST", "memories", content=body, headers=JSON)
        for body in (full + b" ", iter([full, b" "]), full)
    ]

    assert [answer.status_code for answer in answers] == [413, 413, 201]
    assert all("4,000,000 bytes" in answer.json()["detail"] for answer in answers[:2])


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_schema_breach(served, tmp_path):
    served.save("Staging runs on db-c")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,"
    checks += "response_headers_conformance,response_schema_conformance"

    done = subprocess.run(
        [
            Path(sys.executable).with_name("schemathesis"),
            *("run", str(served.http.base_url.join("/openapi.json")), f"--checks={checks}"),
            *("--header", f"Authorization: Bearer {served.secret}"),
            *("--phases=fuzzing", "--max-examples=6", "--seed=4", "--suppress-health-check=all"),
        ],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Selected: (\d+)/\1\s+Tested: \1\b", done.stdout)
