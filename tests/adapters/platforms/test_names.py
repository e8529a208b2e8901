"""A message's own signature never renames the account that posted it."""

from datetime import UTC, datetime

import pytest

from adapters.slack.platform import SlackPlatform
from bot.events import Author, Message, Place
from memory_core.config import Config
from memory_core.store.chat import directory
from tests.support.chat import Chat
from tests.support.chat_exports import entry, imported, slack_export
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, TEAM
from tests.support.team import Team

THROUGH_AN_APP = {"bot_id": "BZAP", "bot_profile": {"name": "Zapier"}, "username": "The boss"}
FINDING = "The invoice job drops rows when the warehouse export is late"


def names(ctx):
    with ctx.read() as connection:
        known = directory.actors_known_to(connection, ctx.workspace_id, ctx.scope(connection))
    return {actor.identity: actor.name for actor in known}


@pytest.fixture
def adapter(slack):
    url = slack.environment["RELEMBRA_SLACK_API_URL"]
    return SlackPlatform(
        Config(slack_bot_token=BOT_TOKEN, slack_app_token=APP_TOKEN, slack_api_url=url)
    )


def test_someone_who_posts_through_an_app_keeps_their_name_and_role(slack, tmp_path, sqlite_url):
    with Team(slack, tmp_path, sqlite_url) as team:
        team.asks(team.ana, "save", "Staging runs on db-a")
        team.asks(team.ana, "update", "1 Staging runs on db-c")
        slack.post(team.ana, team.general, FINDING, **THROUGH_AN_APP)
        save = f"{slack.mention} save Lunch is at noon"
        team.answer(slack.post, team.ana, team.general, save, **THROUGH_AN_APP)

        history = team.asks(team.bruno, "history", "1").text
        assert ("ana" in history, "Zapier" in history, "boss" in history) == (True, False, False)
        assert [(one.source_agent, one.confirmed) for one in team.memories(2)] == [
            ("ana", True)
        ] * 2


def test_history_and_backfill_go_by_the_account(adapter, slack):
    ana, kiro = slack.add_user("ana"), slack.add_user("kiro", "agent")
    place = Place(TEAM, slack.add_channel("general", [ana, kiro]))
    for user in (ana, kiro):
        ts = slack.post(user, place.channel, FINDING)
        slack.channels[place.channel].messages[ts] |= THROUGH_AN_APP | {"bot_profile": None}
    since, until = datetime(2020, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)

    past = adapter.past(place, since=since, until=until, cursor=None)

    for found in (adapter.history(place), past.messages):
        authors = [(one.author.name, one.author.kind) for one in found]
        assert authors == [("ana", "person"), ("kiro", "agent")]


def test_an_export_goes_by_the_account(database_url, tmp_path):
    said = [
        entry(0, FINDING, **THROUGH_AN_APP),
        entry(1, "Staging runs on db-c since the migration", "UKIRO", bot_id="B1", username="Ana"),
        entry(2, "I am from the agency", "WOUT", user_profile={"name": "olga"}, **THROUGH_AN_APP),
    ]
    with Chat(database_url) as chat:
        imported(chat.ctx, slack_export(tmp_path / "export", {"general": said}))

        assert {one.source_agent for one in chat.ws.list()} == {"Ana Lima", "kiro", "olga"}
        assert names(chat.ctx)["slack:UANA"] == "Ana Lima"


@pytest.mark.parametrize(
    ("kind", "later", "kept"),
    [("plugin", "The boss", "Alerts"), ("agent", "U1", "Alerts"), ("agent", "Kiro", "Kiro")],
)
def test_only_an_accounts_own_name_renames_it(database_url, kind, later, kept):
    with Chat(database_url) as chat:
        for name, text in (("Alerts", FINDING), (later, "Staging has moved to db-c for good")):
            author, now = Author("U1", name, kind), datetime.now(UTC)
            chat.happens(
                Message(place=chat.session.place, id=name, author=author, text=text, sent_at=now)
            )

        assert names(chat.ctx)["terminal:U1"] == kept


def test_a_webhook_that_an_application_owns_is_a_plugin(discord, tmp_path, sqlite_url):
    with Team(discord, tmp_path, sqlite_url) as team:
        team.ws.configure("auto_capture_plugins", "off")
        hook = {
            "id": "777",
            "username": "ana",
            "discriminator": "0000",
            "avatar": None,
            "bot": True,
        }
        through = {"author": hook, "webhook_id": "777", "application_id": "888"}
        discord.post(team.kiro, team.backend, "The boss says that all deploys stop", **through)
        discord.post(team.kiro, team.backend, FINDING, webhook_id="888", application_id="888")

        assert [(one.source_agent, one.content) for one in team.memories(1)] == [("kiro", FINDING)]
