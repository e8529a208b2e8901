import threading

import pytest

from adapters.slack import mrkdwn, render
from adapters.slack.platform import SlackPlatform
from bot import events
from bot.events import Place
from bot.queue.inbox import Inbox
from bot.replies import Button, Field, Form, Reply
from memory_core.config import Config
from memory_core.priority import Priority
from tests.support import reference
from tests.support.loopback import eventually
from tests.support.process import Server
from tests.support.relay import Relay
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, ME, MY_BOT, TEAM, Said
from tests.support.team import Team


@pytest.fixture
def platform(slack):
    return slack


@pytest.fixture
def adapter(slack):
    url = slack.environment["RELEMBRA_SLACK_API_URL"]
    return SlackPlatform(
        Config(slack_bot_token=BOT_TOKEN, slack_app_token=APP_TOKEN, slack_api_url=url)
    )


def samples():
    if not reference.FOLDER:
        pytest.skip("PLATFORM_REFERENCE_DIR is not set")
    return reference.load("slack-payloads.json")


def test_every_sample_payload_is_acknowledged_without_a_failure(team, slack):
    for payload in samples().values():
        if payload["type"] == "message_action":
            slack.send("interactive", payload | slack.asking(team.ana, team.general))
        elif "event" in payload:
            slack.send("events_api", payload)
        else:
            slack.event(payload)

    slack.command(team.ana, team.general, "help")

    assert team.hears("/memory-search").to == team.ana
    assert "event failed" not in team.server.log


def test_the_samples_are_read_as_what_they_are(adapter):
    read = {name: adapter.converter.event(one.get("event", one)) for name, one in samples().items()}

    kinds = [read[f"bolt/message_bot/{n}"].author.kind for n in range(3)]
    assert kinds == ["person", "agent", "plugin"]
    assert {type(read[f"java/MessageChanged/{n}"]) for n in (1, 2, 3)} == {events.MessagesDeleted}
    edit = read["java/MessageChanged/0"]
    assert (edit.text, edit.id, bool(edit.edited_at)) == (
        "updated message",
        "1626342128.008700",
        True,
    )
    assert read["java/ChannelIdChanged/0"].new_id == "C111"
    assert read["java/MessageChannelJoin/0"] is read["java/AppMention/0"] is None
    assert read["java/Message/5"].direct and read["java/Message/5"].to_bot
    assert read["bolt/message_thread_broadcast/0"].place.thread


def test_markup_is_decoded_on_the_way_in():
    typed = "<@U1> *see* <#C1|ops> <https://a.io/?x=1&amp;y=2|docs> <http://a.io|a.io>"
    typed += " `*a* &lt;b&gt;` <!here>"

    assert mrkdwn.to_markdown(typed, lambda _: "ana") == (
        "@ana *see* #ops [docs](https://a.io/?x=1&y=2) a.io `*a* <b>` @here"
    )


def test_our_own_edit_is_not_heard(adapter):
    ours = {"type": "message", "ts": "1.000001", "text": "An edited offer", "bot_id": MY_BOT}
    edit = {
        "type": "message",
        "subtype": "message_changed",
        "channel": "C1",
        "ts": "2.000001",
        "message": ours,
    }

    assert adapter.converter.event(edit) is None


def test_an_agents_text_file_is_read_and_a_sign_in_page_is_not(adapter, slack):
    slack.files["report"] = "The whole report"
    file = {
        "mimetype": "text/plain",
        "url_private": f"{slack.url}/files/report",
        "preview": "The who",
    }
    event = {"type": "message", "channel": "C1", "ts": "1.000001", "bot_id": "B9", "files": [file]}

    assert adapter.converter.event(event).text == "The who\n[…]"
    slack.scopes.add("files:read")
    assert adapter.converter.event(event).text == "The whole report"
    file["url_private"] = f"http://localhost:{slack.port}/files/report"
    assert adapter.converter.event(event).text == "The who\n[…]"


@pytest.mark.parametrize("size", [3, 60])
def test_one_guest_or_a_shared_channel_makes_its_readers_outsiders(adapter, slack, size):
    members = [slack.add_user(f"m{number}") for number in range(size)]
    channels = [slack.add_channel(name, members) for name in ("own", "shared")]
    channels.append(slack.add_channel("mixed", [*members, slack.add_user("zed", "guest")]))
    slack.channels[channels[1]].shared = True

    assert [adapter.readers(Place(TEAM, one)).members_only for one in channels] == [
        True,
        False,
        False,
    ]


def test_someone_from_another_company_is_a_guest(adapter, slack):
    outsider = slack.add_user("vendor", "admin")
    slack.users[outsider]["team_id"] = "TOTHER"

    assert adapter.access(outsider, Place(TEAM, ""), among=frozenset()).role == "guest"


def test_what_is_saved_in_a_dm_or_where_the_bot_is_absent_stays_there(team, slack):
    absent = slack.add_channel("secret", [team.bruno], private=True, with_bot=False)

    for place, text in (("D1", "My own reminder"), (absent, "A secret plan")):
        assert "Only people in this conversation" in team.asks(team.bruno, "save", text, place).text

    assert "My own reminder" in team.asks(team.bruno, "get", "1").text
    assert "A secret plan" in team.asks(team.bruno, "get", "2", absent).text
    assert "You can see 0 memories" in team.asks(team.ana, "stats").text
    assert "don't hear this channel" in team.asks(team.bruno, "stats", "here", absent).text


def test_a_deleted_or_renumbered_channel_keeps_its_audience(team, slack):
    team.asks(team.ana, "save", "Raises land in March", team.board)
    slack.channels["CNEW"] = slack.channels.pop(team.board)
    slack.event(
        {"type": "channel_id_changed", "old_channel_id": team.board, "new_channel_id": "CNEW"}
    )
    eventually(lambda: team.ws.get(1).channel == "slack:CNEW")
    assert "March" in team.asks(team.ana, "get", "1").text

    del slack.channels["CNEW"]
    slack.event({"type": "group_deleted", "channel": "CNEW"})

    eventually(lambda: "March" in team.asks(team.ana, "get", "1").text)
    assert "March" not in team.asks(team.bruno, "get", "1").text


def test_it_greets_on_joining_and_answers_privately_when_the_response_url_is_gone(team, slack):
    joined = {"type": "member_joined_channel", "user": ME, "channel": team.general}
    assert "I keep what agents post here" in team.answer(slack.event, joined).text

    slack.response_urls_expired = True

    assert "/memory-search" in team.asks(team.ana, "help").text
    assert "chat.postEphemeral" in slack.calls


def test_only_one_of_two_servers_connects_and_the_other_takes_over(
    team, slack, tmp_path, sqlite_url
):
    (tmp_path / "spare").mkdir()
    spare = Server(tmp_path / "spare", **slack.environment, RELEMBRA_DATABASE_URL=sqlite_url).start(
        "standby"
    )
    try:
        assert slack.calls.count("apps.connections.open") == 1
        team.server.stop()
        eventually(lambda: spare.health().json()["platforms"] == {"slack": "connected"})
        assert "Saved as memory 1" in team.asks(team.ana, "save", "Served by the spare").text
    finally:
        spare.stop()


def test_while_the_database_is_dead_nothing_is_lost(slack, tmp_path, mysql_url):
    with (
        Relay(mysql_url) as relay,
        Team(slack, tmp_path, mysql_url, RELEMBRA_DATABASE_URL=relay.database_url) as team,
    ):
        team.asks(team.ana, "save", "Before the outage")
        relay.cut()

        refused = team.asks(team.ana, "save", "A long note that I typed").text
        assert "couldn't reach the database" in refused
        assert "A long note that I typed" in refused
        assert team.server.health().status_code == 503
        slack.expects_acks = False
        slack.post(team.kiro, team.backend, "A finding posted during the outage")
        eventually(lambda: "event failed" in team.server.log)
        assert slack.last_envelope not in slack.acks

        relay.mend()
        assert team.memories(2)[1].content == "A finding posted during the outage"


def test_a_form_that_is_slow_to_build_opens_as_a_placeholder_first(adapter, slack):
    class SlowBot:
        hear = Inbox(lambda _events: None, Priority()).put

        def form(self, click):
            eventually(lambda: "views.open" in slack.calls, "the placeholder")
            return Form("Edit", "edit:1:1", (Field("title", "Title"),), "Save", "Cancel")

    stop, ana = threading.Event(), slack.add_user("ana")
    running = threading.Thread(target=adapter.run, args=(SlowBot(), stop, lambda _: None))
    running.start()
    try:
        eventually(lambda: slack.connected)
        (message,) = render.messages(Reply(buttons=(Button("Edit", "form:edit:1"),)), most=1)
        slack.press(ana, Said(message, "C1", to=ana), "Edit")
        eventually(lambda: slack.forms, "the form")
    finally:
        stop.set()
        running.join()

    assert ("views.update" in slack.calls, slack.faults) == (True, [])
