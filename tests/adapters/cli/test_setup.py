import json
import re
import tomllib

import pytest
from aiohttp import web

from adapters.cli.platforms import PLATFORMS
from bot.commands.catalogue import COMMANDS
from memory_core import Hub, locations, platform_config
from tests.support import discord_server, slack_server
from tests.support.loopback import Loopback
from tests.support.process import Server, relembra


@pytest.fixture
def platforms():
    with slack_server.SlackServer() as slack, discord_server.DiscordServer() as discord:
        slack.add_channel("general", [])
        yield slack, discord


@pytest.mark.slow
def test_init_checks_the_tokens_and_writes_a_private_config(platforms):
    urls = {k: v for one in platforms for k, v in one.environment.items() if k.endswith("_URL")}
    bad_then_good = [
        "xoxb-wrong",
        slack_server.APP_TOKEN,
        "n",
        slack_server.BOT_TOKEN,
        slack_server.APP_TOKEN,
    ]
    answers = [*bad_then_good, discord_server.TOKEN, "y", "y", "y", "english"]

    done = relembra("init", typed="\n".join(answers) + "\n", **urls)

    file = locations.config_file()
    assert "invalid_auth" in done.stdout
    assert file.stat().st_mode & 0o777 == 0o600
    assert tomllib.loads(file.read_text()) == {
        "slack_bot_token": slack_server.BOT_TOKEN,
        "slack_app_token": slack_server.APP_TOKEN,
        "discord_token": discord_server.TOKEN,
        "language": "en",
        "workspaces": {f"discord:{discord_server.GUILD}": "default"},
    }
    with Hub.open() as hub:
        assert hub.workspace().settings()["members"] == ("*",)
    assert relembra("doctor", **urls).returncode == 0

    file.write_text(kept := f"# Mine.\n{file.read_text()}")
    relembra("init", typed="\n\n\ny\ny\ny\n\n", **urls)
    assert file.read_text() == kept


@pytest.mark.slow
def test_doctor_names_each_fault_and_its_cure(platforms, closed_port):
    slack, discord = platforms
    slack.scopes.remove("reactions:read")
    discord.intent_allowed = False
    discord.granted &= ~discord_server.REACT
    broken = slack.environment | discord.environment | {"SLACK_APP_TOKEN": "xapp-wrong"}

    done = relembra("doctor", **broken, RELEMBRA_EMBEDDING_MODEL="local")

    assert done.returncode == 1
    for words in (
        "missing reactions:read",
        "connections:write",
        "Message Content Intent",
        "missing permissions: Add Reactions",
        "relembra embed",
        "Summaries and answers",
    ):
        assert words in done.stdout
    dead = {
        "RELEMBRA_DATABASE_URL": f"mysql://app@127.0.0.1:{closed_port}/x",
        "DISCORD_TOKEN": "wrong",
    }
    findings = json.loads(relembra("doctor", "--json", **discord.environment | dead).stdout)
    assert [f["subject"] for f in findings if f["level"] == "failure"] == [
        "Database",
        "Discord token",
    ]


@pytest.mark.slow
def test_doctor_ends_with_a_checklist_for_each_platform_that_has_a_token(platforms):
    slack, discord = (one.environment for one in platforms)

    said = relembra("doctor", **slack, RELEMBRA_COMMAND_PREFIX="mem").stdout

    assert ("Prove it on Slack" in said, "on Discord" in said) == (True, False)
    assert ("`/invite" in said, "`/mem-search" in said, "/memory-" in said) == (True, True, False)
    assert "Prove it on Discord" in relembra("doctor", **discord).stdout
    assert "Prove it" not in relembra("doctor").stdout
    assert json.loads(relembra("doctor", "--json", **slack).stdout)


def test_doctor_names_itself_to_discord_as_its_firewall_wants():
    agents = []

    class Firewall(Loopback):
        def routes(self):
            return [web.get("/{path:.*}", self.refuse)]

        async def refuse(self, request):
            agents.append(request.headers["User-Agent"])
            return web.Response(status=403)

    with Firewall() as firewall:
        relembra("doctor", DISCORD_TOKEN="a", RELEMBRA_DISCORD_API_URL=firewall.url)

    assert re.fullmatch(r"DiscordBot \(\S+, \S+\)", agents[0])


def test_the_manifest_and_the_invite_link(platforms):
    manifest = json.loads(relembra("manifest", RELEMBRA_COMMAND_PREFIX="mem").stdout)
    link = relembra("manifest", "discord", **platforms[1].environment).stdout

    commands = [command["command"] for command in manifest["features"]["slash_commands"]]
    assert commands == [f"/mem-{spec.name}" for spec in COMMANDS]
    assert manifest["settings"]["socket_mode_enabled"]
    assert len(manifest["features"]["shortcuts"][0]["name"]) <= 24
    assert (
        f"client_id={discord_server.APP}&scope=bot+applications.commands&permissions=274878024768"
        in link
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("which", "broken", "cure"),
    [
        (0, {"SLACK_BOT_TOKEN": "xoxb-wrong"}, "Check SLACK_BOT_TOKEN"),
        (0, {"SLACK_APP_TOKEN": "xapp-wrong"}, "Check SLACK_APP_TOKEN"),
        (1, {"DISCORD_TOKEN": "wrong"}, "Reset the token"),
        (1, {}, "Message Content intent"),
    ],
)
def test_serve_stops_and_says_why_when_the_platform_refuses_it(platforms, which, broken, cure):
    platforms[1].intent_allowed = False

    done = relembra("serve", "--port", 0, **platforms[which].environment | broken)

    assert (done.returncode, cure in done.stderr) == (1, True)


@pytest.mark.slow
def test_serve_needs_no_token_and_refuses_a_taken_port(tmp_path):
    with Server(tmp_path) as server:
        assert server.health().json() == {"status": "ok", "platforms": {}, "failing": []}
        second = relembra("serve", "--port", server.url.split(":")[2].split("/")[0])

    assert (second.returncode, "Choose another" in second.stderr) == (1, True)


def test_serve_names_the_token_that_a_platform_still_lacks():
    done = relembra("serve", "--port", 0, SLACK_BOT_TOKEN="xoxb-alone")

    assert (done.returncode, "Slack also needs SLACK_APP_TOKEN" in done.stderr) == (1, True)


def test_every_platform_has_both_an_entry_and_config_keys():
    assert {one.name for one in PLATFORMS} == set(platform_config.NAMES)
    assert {key for one in PLATFORMS for key in one.tokens} <= set(platform_config.TOKENS)
