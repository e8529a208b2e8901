from datetime import timedelta

import httpx
import pytest
from fastapi.testclient import TestClient
from prometheus_client.openmetrics import parser as openmetrics
from prometheus_client.parser import text_string_to_metric_families

from adapters.web.app import create_app
from memory_core import Workspace
from memory_core.admin import quota
from memory_core.store.queue import jobs
from memory_core.transfer import backup
from tests.support.api import Api
from tests.support.process import Server
from tests.support.relay import Relay

HERE = "http://127.0.0.1:8420"


def client(app, peer="127.0.0.1", **options):
    """The app is called in this process, so the addresses are only what it is told."""
    return TestClient(app, base_url=HERE, client=(peer, 50000), **options)


def scrape(app):
    """Each figure by its name, followed by its labels' values in the order of the labels' names."""
    answer = client(app).get("/metrics")
    assert answer.status_code == 200, answer.text
    return {
        " ".join([name.removeprefix("relembra_"), *(labels[n] for n in sorted(labels))]): value
        for family in text_string_to_metric_families(answer.text)
        for name, labels, value, *_ in family.samples
    }


def add_job(ctx, kind, route, minutes):
    delay, cause = timedelta(minutes=minutes), f"{kind} {route} {minutes}"
    with ctx.write() as connection:
        job = jobs.NewJob(cause=cause, kind=kind, route=route, payload={}, delay=delay)
        jobs.enqueue(connection, ctx.workspace_id, job)


@pytest.fixture
def api(sqlite_url):
    with Api(sqlite_url) as opened:
        yield opened


def test_the_totals_span_the_workspaces(database_url):
    with Api(database_url) as api:
        other = api.runtime.context("discord:1")
        api.ws.save("Staging runs on db-c")
        api.ws.forget(api.ws.save("Staging runs on db-b").id)
        Workspace(other).save("Raids start at nine")
        for ctx in (api.ctx, other, other):
            quota.spend(ctx)

        found = scrape(api.app)

    names = ("database_up", "workspaces", "memories", "model_calls_today", "oldest_due_job_seconds")
    assert [found[name] for name in names] == [1, 2, 2, 3, 0]


def test_a_job_is_due_only_once_this_server_could_do_it(database_url):
    with Api(database_url) as api:
        add_job(api.ctx, "reply", "slack", -600)
        with api.runtime.db.unit_of_work():
            given_up = jobs.claim(api.runtime.db, ["slack"])
            with api.ctx.write() as connection:
                jobs.park(connection, given_up, "broken")
        add_job(api.ctx, "event", "slack", -60)
        add_job(api.ctx, "event", "slack/slow", -1)
        add_job(api.ctx, "event", "a route that nobody serves", -600)
        add_job(api.ctx, "pause", "slack", 60)

        found = scrape(create_app(api.runtime, {"slack": "connected"}))

    assert {name: n for name, n in found.items() if name.startswith("jobs ") and n} == {
        "jobs event due": 2,
        "jobs event later": 1,
        "jobs pause later": 1,
        "jobs reply parked": 1,
    }
    assert found["oldest_due_job_seconds"] // 3600 == 1


def test_platforms_and_failing_parts_are_as_the_health_check_has_them(api):
    states = {"slack": "connected", "discord": "failed"}

    found = scrape(create_app(api.runtime, states, troubles=lambda: {"backup"}))

    assert {name for name, n in found.items() if name.startswith(("platform", "fail")) and n} == {
        "platform_state slack connected",
        "platform_state discord failed",
        "failing backup",
    }
    assert found["platform_state discord connected"] == 0


def test_a_backups_age_is_that_of_the_newest(api):
    assert "backup_age_seconds" not in scrape(api.app)

    daily = backup.daily(api.runtime)
    daily.rename(daily.with_name(f"daily-20200101T000000Z-{daily.name.split('-')[-1]}"))
    assert scrape(api.app)["backup_age_seconds"] > timedelta(days=365).total_seconds()

    backup.manual(api.runtime, None)
    assert scrape(api.app)["backup_age_seconds"] < timedelta(days=1).total_seconds()


def test_a_scrape_outlives_the_database(mysql_url):
    with Relay(mysql_url) as relay, Api(relay.database_url) as api:
        relay.cut()
        found = scrape(api.app)
        assert (found["database_up"], "memories" in found) == (0, False)

        relay.mend()
        assert scrape(api.app)["database_up"] == 1


def test_requests_and_searches_are_timed_and_leave_no_words(api):
    kiro = api.agent("quokka-agent", workspace="quokka-team")
    kiro.save("quokka", category="quokka")
    before = scrape(api.app)

    kiro.finds("quokka")
    kiro.get("quokka", 404)
    api.http.get("/quokka")
    api.http.get("/static/theme.css")
    api.says(":as quokka", ":in quokka", "/memory-search quokka")
    found = scrape(api.app)

    assert found["search_seconds_count"] - before["search_seconds_count"] == 2
    timed = ("api 2xx", "api 4xx", "other 4xx", "console 2xx")
    assert [found[f"http_request_seconds_count {labels}"] for labels in timed] == [2, 1, 1, 1]
    assert "quokka" not in client(api.app).get("/metrics").text


def test_a_request_that_crashes_counts_as_a_failure(api):
    app = create_app(api.runtime, {}, troubles=[set(), None].pop)

    assert client(app, raise_server_exceptions=False).get("/healthz").status_code == 500
    assert scrape(app)["http_request_seconds_count other 5xx"] == 1


@pytest.mark.parametrize(
    ("peer", "headers", "status"),
    [
        ("127.0.0.1", {}, 200),
        ("::1", {"Host": "[::1]:8420"}, 200),
        ("127.0.0.1", {"Host": "localhost"}, 200),
        ("192.0.2.7", {}, 401),
        ("127.0.0.1", {"Host": "memory.example.com"}, 401),
        ("127.0.0.1", {"Host": "[::1"}, 401),
        ("127.0.0.1", {"X-Forwarded-For": "127.0.0.1"}, 401),
        ("127.0.0.1", {"X-Forwarded-Proto": "https"}, 401),
        ("127.0.0.1", {"X-Real-IP": "192.0.2.7"}, 401),
        ("127.0.0.1", {"Forwarded": "for=192.0.2.7"}, 401),
        ("127.0.0.1", {"Via": "1.1 Caddy"}, 401),
    ],
)
def test_only_a_direct_request_from_this_machine_needs_no_token(api, peer, headers, status):
    assert client(api.app, peer).get("/metrics", headers=headers).status_code == status
    assert client(api.app, peer).get("/api/v1/me", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("workspace", "scope", "status"),
    [("default", "admin", 200), ("default", "write", 403), ("discord:1", "admin", 403)],
)
def test_from_elsewhere_it_takes_an_admin_of_the_operators_workspace(api, workspace, scope, status):
    secret = api.agent(workspace=workspace, scope=scope).secret

    answer = api.http.get("/metrics", headers={"Authorization": f"Bearer {secret}"})

    assert answer.status_code == status


def test_the_real_server_answers_in_the_format_that_prometheus_asks_for(tmp_path):
    with Server(tmp_path) as server:
        address = server.url.replace("/healthz", "/metrics")
        answer = httpx.get(address, headers={"Accept": "application/openmetrics-text"}, timeout=30)
        forwarded = httpx.get(address, headers={"X-Forwarded-For": "127.0.0.1"}, timeout=30)

    families = {one.name: one for one in openmetrics.text_string_to_metric_families(answer.text)}
    assert families["relembra_database_up"].samples[0].value == 1
    assert forwarded.status_code == 401
