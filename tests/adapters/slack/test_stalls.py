"""One slow or cut-off part must not hold up the rest."""

import threading
import time
from types import SimpleNamespace

import pytest

from adapters.slack import directory, messages
from adapters.slack.api import SlackError
from adapters.slack.platform import SlackPlatform
from bot.events import Message
from bot.queue.inbox import Inbox
from memory_core.config import Config
from memory_core.priority import Priority
from tests.support.loopback import eventually
from tests.support.process import Server
from tests.support.relay import Relay
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN
from tests.support.team import Team


@pytest.fixture
def heard(slack):
    url, events = slack.environment["RELEMBRA_SLACK_API_URL"], []
    config = Config(slack_bot_token=BOT_TOKEN, slack_app_token=APP_TOKEN, slack_api_url=url)
    stop, bot = threading.Event(), SimpleNamespace(hear=Inbox(events.extend, Priority()).put)
    running = threading.Thread(target=SlackPlatform(config).run, args=(bot, stop, lambda _: None))
    running.start()
    eventually(lambda: events, "the connection")
    yield lambda: [event.text for event in events if isinstance(event, Message)]
    stop.set()
    running.join()


def test_files_are_downloaded_side_by_side_and_messages_keep_their_order(slack, heard, monkeypatch):
    all_begun = threading.Barrier(5, timeout=20)
    monkeypatch.setattr(
        messages.Reader, "_download", lambda _, file: (all_begun.wait(), file["id"])[1]
    )
    kiro, slack.expects_acks = slack.add_user("kiro", "agent"), False
    channel = slack.add_channel("backend", [kiro])

    for number in range(5):
        slack.post(kiro, channel, "", files=[{"id": f"file {number}", "mimetype": "text/plain"}])
        slack.post(kiro, channel, f"text {number}")

    eventually(lambda: len(heard()) == 10, "every message")
    assert heard() == [f"{kind} {number}" for number in range(5) for kind in ("file", "text")]


def test_names_are_not_waited_for_again_while_slack_hangs():
    asked = []

    def hang(_method, user, **_):
        asked.append(user)
        time.sleep(1.1)
        raise SlackError("users.info", "TimeoutError", permanent=False)

    people = directory.Directory(SimpleNamespace(call=hang))

    assert [people.user_name(user) for user in ("U1", "U2")] == ["U1", "U2"]
    assert asked == ["U1"]


def test_a_replica_that_loses_the_database_hangs_up_for_its_successor(slack, tmp_path, mysql_url):
    (tmp_path / "spare").mkdir()
    spare = Server(tmp_path / "spare", **slack.environment, RELEMBRA_DATABASE_URL=mysql_url)
    with (
        Relay(mysql_url) as relay,
        Team(slack, tmp_path, mysql_url, RELEMBRA_DATABASE_URL=relay.database_url) as team,
    ):
        spare.start("standby")
        try:
            # It learns of the spare when it next renews its lease.
            time.sleep(5)
            relay.cut()
            eventually(lambda: "Slack: standby" in team.server.log, "the first to give way")
            eventually(lambda: spare.health().json()["platforms"] == {"slack": "connected"})
            assert "Saved as memory 1" in team.asks(team.ana, "save", "Served by the spare").text
        finally:
            spare.stop()
        relay.mend()
        eventually(lambda: team.server.log.count("Slack: connected") == 2, "the first to return")
