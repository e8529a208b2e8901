"""A post that fails or waits: what was posted is found, and what no longer fits is dropped."""

import sqlite3
from contextlib import closing
from threading import Event

import pytest
from sqlalchemy import make_url

from tests.support.loopback import eventually
from tests.support.story import THREAD

ERROR = "KeyError: 'token'"
HINT, OFFER = "been fixed before.", "1=yes 2=no"


class Trouble:
    """Answers the bot's posts with `status`, until it is ended."""

    def __init__(self, platform, status):
        self._platform, self._met = platform, Event()

        def trouble(path):
            # Discord reads and writes messages at one path, and only a write has a body.
            if platform.has_body and ("chat.postMessage" in path or path.endswith("/messages")):
                self._met.set()
                return status
            return None

        platform.trouble = trouble

    def wait(self):
        eventually(self._met.is_set, "a post")

    def end(self):
        self._platform.trouble = lambda _path: None


def settle(url):
    """Wait until the bot has dealt with all that it has heard, and has no reply to send."""
    kinds = "('event', 'hint', 'mention', 'answer', 'reply')"
    query = f"SELECT 1 FROM jobs WHERE state = 'pending' AND kind IN {kinds}"
    with closing(sqlite3.connect(make_url(url).database, timeout=30)) as connection:
        eventually(lambda: not connection.execute(query).fetchall(), "an empty queue", 90)


def here(team):
    return f"{team.platform.name}:{team.backend}"


def saying(platform, words):
    return [said for said in platform.said if words in said.text]


def test_a_1_does_nothing_if_the_offer_was_not_posted(team, platform, sqlite_url):
    trouble = Trouble(platform, 500 if platform.name == "slack" else 503)
    thread = team.talks(THREAD)
    eventually(lambda: "(reply) failed" in team.server.log, "the failure")
    trouble.end()

    platform.post(team.bruno, team.backend, "1", thread)
    platform.post(team.bruno, team.backend, f"{platform.mention} help", thread)
    team.hears("/memory-search")
    settle(sqlite_url)

    assert len(platform.said) == 1
    assert "summary" not in [memory.origin for memory in team.memories()]


@pytest.mark.parametrize("loss", ["error", "crash"])
@pytest.mark.parametrize("by_button", [False, True])
def test_an_offer_whose_receipt_was_lost_is_answered_and_closed(team, platform, loss, by_button):
    def trouble(path):
        if not (platform.has_body and ("chat.postMessage" in path or path.endswith("/messages"))):
            return None
        platform.trouble = lambda _path: None
        if loss == "crash":
            team.server.kill()
        # Discord's library tries again by itself after a 504.
        return 504 if platform.name == "slack" else 520

    platform.trouble = trouble
    thread = team.talks(THREAD)
    offer = team.hears(OFFER)
    if loss == "crash":
        team.server.start()
    else:
        eventually(lambda: "(reply) failed" in team.server.log, "the failure")

    if by_button:
        platform.press(team.bruno, offer, "Yes, save it")
    else:
        platform.post(team.bruno, team.backend, "1", thread)

    assert team.hears("Saved the summary").thread == thread
    assert team.hears("bruno asked me") is offer
    assert (offer.buttons, saying(platform, OFFER)) == ({}, [])


@pytest.mark.parametrize(
    ("change", "hinted"), [(None, False), ("never mind", False), (f"Still `{ERROR}`", True)]
)
def test_a_hint_that_waits_follows_its_message(team, platform, sqlite_url, change, hinted):
    team.ws.brain.resolve(ERROR, note="Read it from the header", channel=here(team))
    trouble = Trouble(platform, 429)
    message = platform.post(team.bruno, team.backend, f"I get `{ERROR}`")
    trouble.wait()

    if change:
        platform.edit(team.backend, message, change)
    else:
        platform.delete(team.backend, message)
    trouble.end()
    settle(sqlite_url)

    assert len(saying(platform, HINT)) == hinted
    platform.post(team.ana, team.backend, f"Me too: `{ERROR}`")
    assert team.hears(HINT)


def test_an_offer_that_waits_is_dropped_with_its_thread(team, platform, sqlite_url):
    trouble = Trouble(platform, 429)
    thread = team.talks(THREAD)
    trouble.wait()

    platform.delete(team.backend, thread)
    trouble.end()
    settle(sqlite_url)

    assert platform.said == []


@pytest.mark.parametrize("status", [429, 503])
def test_an_answer_that_waits_is_dropped_with_its_mention(team, platform, sqlite_url, status):
    trouble = Trouble(platform, status)
    message = platform.post(team.bruno, team.backend, f"{platform.mention} help")
    trouble.wait()

    platform.delete(team.backend, message)
    trouble.end()
    settle(sqlite_url)

    assert platform.said == []


def test_a_question_that_is_reworded_meanwhile_is_answered_anew(team, platform, sqlite_url):
    team.ws.save("Staging runs on db-c", channel=here(team))
    team.ws.save("Lunch is at noon", channel=here(team))
    trouble = Trouble(platform, 429)
    message = platform.post(team.bruno, team.backend, f"{platform.mention} where does staging run?")
    trouble.wait()

    platform.edit(team.backend, message, f"{platform.mention} when is lunch?")
    trouble.end()
    team.hears("Lunch is at noon")
    settle(sqlite_url)

    assert len(platform.said) == 1


def test_a_reply_that_waits_does_not_show_what_was_purged_meanwhile(team, platform, sqlite_url):
    team.ws.save("Staging runs on db-c", channel=here(team))
    trouble = Trouble(platform, 429)
    platform.post(team.bruno, team.backend, f"{platform.mention} where does staging run?")
    trouble.wait()

    team.ws.forget(1, purge=True)
    trouble.end()
    team.server.stop()

    assert platform.said == []


@pytest.mark.parametrize("platform", ["discord"], indirect=True)
def test_discord_is_searched_for_a_reply_whose_nonce_it_has_forgotten(team, platform, sqlite_url):
    trouble = Trouble(platform, 520)
    platform.post(team.bruno, team.backend, f"{platform.mention} help")
    eventually(lambda: "(reply) failed" in team.server.log, "the failure")
    team.server.stop()
    trouble.end()
    platform.forget_nonces()
    with closing(sqlite3.connect(make_url(sqlite_url).database)) as connection, connection:
        connection.execute(
            "UPDATE jobs SET payload = json_set(payload, '$.target.queued_at', ?) "
            "WHERE kind = 'reply' AND state = 'pending'",
            ["2025-01-01T00:00:00Z"],
        )

    team.server.start()
    settle(sqlite_url)

    assert len(platform.said) == 1
