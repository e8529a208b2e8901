"""The short, seeded form of each fault test in docs/benchmarks.md. None is judged by its times."""

import pytest

from benchmarks import crashes, load, outages, replicas, slack_limits

pytestmark = pytest.mark.slow


def test_what_was_acknowledged_survives_kills_exactly_once(tmp_path, database_url):
    found = crashes.run(tmp_path, database_url, kills=5, seed=1)

    assert found.faults == []
    assert all(found.counts[f"capture on {name}"] for name in ("slack", "discord"))
    assert all(
        any(f" {verb} on " in what for what in found.counts) for verb in ("edited", "deleted")
    )


@pytest.mark.parametrize("outage", outages.OUTAGES)
def test_it_recovers_or_says_what_is_wrong(outage, tmp_path, request):
    if outage is outages.database_restarts:
        request.getfixturevalue("mariadb")

    assert outage(tmp_path)


def test_a_cluster_loses_a_node_and_a_server_and_nothing_else(tmp_path, mariadb):
    found, _ = replicas.run(tmp_path, rounds=1, seed=1, calm=4)

    assert found.faults == []
    assert found.counts["rest on REST"]


@pytest.mark.parametrize("platform", ["slack", "discord"])
def test_a_burst_is_acknowledged_and_kept_whole(tmp_path, platform):
    with load.crowded(tmp_path, platform, "native") as (stage, crowd):
        figures = load.burst(stage, crowd, 100)

    faults = ("never acknowledged", "dropped", "searches that failed")
    assert [figures[name] for name in faults] == [0, 0, 0]
    assert figures["edits, deletions and forms that went wrong"] == 0


def test_the_others_overtake_a_flood(tmp_path):
    with load.crowded(tmp_path, "slack", "native") as (stage, crowd):
        figures = load.flood(stage, crowd, 400, rounds=1)

    assert figures["jobs that the others overtook"] > 0


def test_a_busy_team_stays_within_slacks_tiers(tmp_path):
    figures = slack_limits.run(tmp_path, rounds=12, pause=0)

    assert [figures[name] for name in slack_limits.FAULTS] == [0, 0, 0]
    assert figures["commands"] + figures["token calls"] + figures["console pages"] == 12 * 23
    assert figures["users.list, in all"] < 10
    # Whoever comes before the first refresh is through is asked about, once.
    early = slack_limits.AGENTS + slack_limits.BROWSERS
    assert max(figures["users.conversations, in all"], figures["users.info, in all"]) < early + 10
