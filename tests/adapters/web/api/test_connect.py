import re

import httpx
import pytest

from bot.outside import token_auth
from memory_core.admin import tokens
from tests.support.api import Agent, Api
from tests.support.discord_server import GUILD, DiscordServer
from tests.support.slack_server import SlackServer
from tests.support.team import Team
from tests.support.traces import traces

BOARD = "terminal:board"


def agent_in(text, http):
    return Agent(http, re.search(r"rlb_\w+", text)[0])


def connects(api, arguments=""):
    return agent_in(api.says(f"/memory-connect {arguments}"), api.http)


def test_a_member_gets_a_line_to_paste_that_is_stored_nowhere(stored):
    said = stored.says(":as ana", "/memory-connect")
    agent = agent_in(said, stored.http)

    line = f"relembra install claude-code --url http://127.0.0.1:8420 --token {agent.secret}\n"
    assert line in said and "RELEMBRA_PUBLIC_URL" in said
    assert stored.screen.sent[-1][1].responder
    assert traces(stored.ctx, agent.secret) == []
    assert agent.save("Staging runs on db-c")["source_agent"] == "ana-agent"
    assert tokens.listed(stored.ctx)[0].owner == "terminal:ana"


def test_the_line_has_the_public_url_in_either_language(sqlite_url):
    with Api(sqlite_url, public_url="https://memory.example.com/", language="pt-BR") as api:
        said = api.says("/memory-connect")

    assert "--url https://memory.example.com --token" in said and "Aqui está seu token" in said
    assert "RELEMBRA_PUBLIC_URL" not in said


@pytest.mark.parametrize(
    ("lines", "says"),
    [
        (["@relembra connect"], "A token is a secret"),
        ([":as gus guest", "/memory-connect"], "Only a member"),
        ([":as bot agent", "/memory-connect"], "Only a member"),
        (["/memory-connect board"], "Name private channels"),
        ([":private board ana", ":as bruno", "/memory-connect #board"], "#board"),
    ],
)
def test_no_token_is_made_in_public_for_an_outsider_or_by_mistake(api, lines, says):
    assert says in api.says(*lines)
    assert tokens.listed(api.ctx) == []


def test_a_personal_token_never_exceeds_its_owners_present_access(api):
    api.says(":private board ana", ":as ana admin", ":in board", "/memory-save Raises land in May")
    plain = connects(api)
    said = api.says("/memory-connect #board, #general #board")
    granted = agent_in(said, api.http)

    assert f"--channel {BOARD}" in said and "also #board, for" in said
    assert (plain.finds("raises"), granted.finds("raises")) == ([], [1])
    plain.get("settings", 403)

    api.says(":private board bruno")

    assert (granted.finds("raises"), granted.get("me")["channels"]) == ([], [])
    granted.save("Raises land in June", 403, channel=BOARD)
    # What it read there may still be in its context.
    granted.save("Raises land in June", 403)


def test_a_personal_token_rests_while_its_owner_is_a_guest(api, monkeypatch):
    monkeypatch.setattr(token_auth, "_MEMBERSHIP_SECONDS", 0)
    api.says(":as ana")
    agent = connects(api)

    api.says(":as ana guest")
    assert "no longer a member" in agent.get("me", 401)["detail"]
    api.says(":as ana")
    agent.get("me")


def test_a_member_holds_five_tokens_and_can_end_them(api):
    operators = api.agent(owner="terminal:ana")
    anothers = connects(api)
    api.says(":as ana")
    oldest, *others = [connects(api) for _ in range(5)]

    assert "your oldest no longer works" in api.says("/memory-connect")
    oldest.get("me", 401)
    others[0].get("me")

    assert api.says("/memory-connect revoke") == "Your 5 tokens no longer work."
    others[0].get("me", 401)
    assert operators.get("me") and anothers.get("me")
    assert api.says("/memory-connect revogar") == "You have no token."


def test_a_token_whose_platform_cannot_be_asked_waits(api):
    api.agent(owner="slack:U1", server="T1").get("me", 503)


@pytest.mark.slow
def test_on_slack_a_token_follows_its_owner_and_ends_when_they_leave(tmp_path, sqlite_url):
    with (
        SlackServer() as slack,
        Team(slack, tmp_path, sqlite_url) as team,
        httpx.Client(base_url=team.server.url.removesuffix("/healthz"), timeout=60) as http,
    ):
        team.ws.configure("admins", f"slack:{team.ana}")
        team.asks(team.ana, "save", "Raises land in May", team.board)
        team.asks(team.ana, "save", "Staging runs on db-c", team.backend)
        said = team.asks(team.ana, "connect", f"<#{team.board}|board>").text
        agent = agent_in(said, http)
        assert f"--url {http.base_url} --token {agent.secret} --channel slack:{team.board}" in said
        assert (agent.finds("raises"), agent.finds("staging")) == ([1], [2])

        slack.leave(team.ana, team.board)
        assert agent.finds("raises") == []
        slack.make_private(team.backend, [team.bruno])
        assert agent.finds("staging") == []

        slack.change_user(team.ana, deleted=True)
        agent.get("me", 401)
        slack.change_user(team.ana, deleted=False)
        agent.get("me", 401)
        assert agent.secret not in team.server.log


def test_leaving_a_discord_server_where_all_are_members_ends_a_token(api, tmp_path, sqlite_url):
    with (
        DiscordServer() as discord,
        Team(discord, tmp_path, sqlite_url) as team,
        httpx.Client(base_url=team.server.url.removesuffix("/healthz"), timeout=60) as http,
    ):
        team.ws.configure("members", "*")
        assert agent_in(team.asks(team.gus, "connect").text, http).get("me")["name"] == "gus-agent"
        # Made apart, since the roles of whoever has just asked are remembered for some seconds.
        owned = {"owner": f"discord:{team.ana}", "channels": [f"discord:{team.board}"]}
        agent = Agent(http, api.agent("ana", f"discord:{GUILD}", server=GUILD, **owned).secret)
        assert agent.get("me")["channels"] == owned["channels"]

        del discord.roles[team.ana]

        agent.get("me", 401)
