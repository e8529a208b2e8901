"""What the way in and out must keep to: each reply once, limits, and access on standby."""

import re
import sqlite3
from contextlib import closing, contextmanager

import httpx
import pytest
from sqlalchemy import make_url

from tests.support.loopback import eventually
from tests.support.process import Server
from tests.support.slack_server import ME
from tests.support.team import Team


def lose_the_answer_to(platform, *parts):
    """The next such request is carried out, and then answered with a 504."""
    statuses = iter([504])
    platform.trouble = lambda path: next(statuses, None) if any(p in path for p in parts) else None
    return statuses


def test_a_public_reply_whose_receipt_was_lost_is_posted_once(team, platform):
    thread = team.talks([("ana", "The runbook moved to the wiki")])
    unused = lose_the_answer_to(platform, "chat.postMessage", f"/channels/{thread}/messages")

    for words in ("save", "help"):
        platform.post(team.ana, team.backend, f"{platform.mention} {words}", thread)
    team.hears("/memory-search")

    assert not list(unused)
    assert ["Saved the summary" in said.text for said in platform.said] == [True, False]


def test_a_private_reply_whose_receipt_was_lost_is_shown_once(team, platform):
    unused = lose_the_answer_to(platform, "/respond/", "@original")

    for text in ("The runbook moved to the wiki", "Lunch is at noon"):
        platform.command(team.ana, team.general, "save", text)
    team.hears("Saved as memory 2")

    assert not list(unused)
    assert len(platform.said) == 2


# Slack's standby takes a minute, so test_slack_access.py puts its clock forward.
@pytest.mark.parametrize("platform", ["discord"], indirect=True)
def test_a_server_on_standby_holds_a_token_to_its_owners_access(
    team, platform, tmp_path, sqlite_url
):
    team.asks(team.ana, "save", "Raises land in March", team.board)
    granted = team.asks(team.ana, "connect", f"<#{team.board}>").text
    headers = {"Authorization": f"Bearer {re.search(r'rlb_[A-Za-z0-9_-]+', granted)[0]}"}
    (tmp_path / "spare").mkdir()
    spare = Server(tmp_path / "spare", **platform.environment, RELEMBRA_DATABASE_URL=sqlite_url)

    def status():
        url = spare.url.replace("/healthz", "/api/v1/memories/1")
        return httpx.get(url, headers=headers).status_code

    spare.start("standby")
    try:
        eventually(lambda: status() == 200, "the memory")
        platform.make_private(team.board, [team.bruno])
        eventually(lambda: status() == 404, "the refusal")
    finally:
        spare.stop()


def test_a_search_whose_receipt_was_lost_is_shown_once(team, platform):
    paths, statuses = [], iter([504])

    def trouble(path):
        if "/respond/" in path or "@original" in path:
            paths.append(path)
            return next(statuses, None)
        return None

    platform.trouble = trouble
    team.asks(team.ana, "search", "runbook")
    # Discord's can be overwritten, so it is sent again.
    eventually(lambda: len(paths) == (2 if platform.name == "discord" else 1), "the last try")
    team.server.stop()

    assert len(platform.said) == 1


def test_reactions_count_towards_the_rate_limit(team, platform):
    team.ws.configure("rate_limit", 1)

    for text in ("The runbook moved to the wiki", "Lunch is at noon from now on"):
        platform.react(team.bruno, team.backend, platform.post(team.ana, team.backend, text))

    team.hears("bruno: ")
    assert len(team.memories(1)) == 1


def test_a_channel_that_nobody_has_spoken_in_can_be_named(team, platform):
    new = platform.add_channel("launch", [team.ana])
    if platform.name == "slack":
        team.answer(platform.join, ME, new)

    eventually(lambda: "launch" in team.asks(team.ana, "admin", f"backfill <#{new}>").text)


@contextmanager
def stalled(sqlite_url):
    with closing(sqlite3.connect(make_url(sqlite_url).database, timeout=30)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def test_a_save_that_cannot_be_stored_in_time_is_not_promised(team, platform, sqlite_url):
    text = "Ask <!channel> & @everyone before a deploy"
    team.asks(team.ana, "search", "anything")
    platform.expects_acks = False

    with stalled(sqlite_url):
        request = platform.command(team.ana, team.general, "save", text)
        notice = eventually(lambda: platform.notices.get(request), "the notice")

    assert "isn't done yet" in notice
    assert "before a deploy" in notice
    assert team.hears("Saved as memory 1").to == team.ana


def test_slack_is_left_to_say_that_a_form_was_not_taken(slack, tmp_path, sqlite_url):
    with Team(slack, tmp_path, sqlite_url) as team:
        team.asks(team.ana, "save", "Lunch is at noon")
        slack.press(team.ana, team.asks(team.ana, "get", "1"), "Edit")
        (form,) = eventually(lambda: slack.forms, "the form")
        slack.expects_acks = False

        with stalled(sqlite_url):
            slack.submit(team.ana, form, content="Lunch is at one")
            submission = slack.last_envelope
            later = slack.command(team.ana, team.general, "save", "Tea is at four")
            eventually(lambda: later in slack.notices, "a later command's deadline")
            assert submission not in slack.acks

        eventually(lambda: submission in slack.acks, "the ack")
        eventually(lambda: team.ws.get(1).content == "Lunch is at one", "the edit")
