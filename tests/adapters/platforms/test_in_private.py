"""Direct messages, unasked private posts, and Slack's App Home."""

import pytest

from adapters.slack import setup
from bot.commands import actions
from bot.events import Place
from bot.queue import outbox
from bot.replies import DISMISS, Button, Reply, Target
from bot.worker.pool import Worker
from memory_core import Workspace
from memory_core.store.tables import metadata
from tests.support.discord_server import GUILD, SILENT
from tests.support.loopback import eventually
from tests.support.slack_server import TEAM
from tests.support.traces import traces

only_slack = pytest.mark.parametrize("platform", ["slack"], indirect=True)
only_discord = pytest.mark.parametrize("platform", ["discord"], indirect=True)


class Rig:
    """Two people, and a bot in this process."""

    def __init__(self, platform, connect):
        self.platform = platform
        self.ana, self.bia = platform.add_user("ana"), platform.add_user("bia", language="pt-BR")
        self.general = platform.add_channel("general", [self.ana, self.bia])
        self.board = platform.add_channel("board", [self.ana], private=True)
        if platform.name == "discord":
            platform.other_guilds["900"] = ("Chess club", {self.bia})
        self.bot = connect()
        self.installation = self.bot.installation(TEAM if platform.name == "slack" else GUILD)
        self.place, self.drain = (
            Place(self.installation.server, self.general),
            Worker(self.bot).drain,
        )
        self.ws = Workspace(self.installation.ctx)

    def until(self, probe):
        return eventually(lambda: self.drain() or probe())

    def answer(self, action, *arguments):
        before = len(self.platform.said)
        action(*arguments)
        return self.until(lambda: self.platform.said[before:])[0]


@pytest.fixture
def rig(platform, connect):
    yield Rig(platform, connect)
    assert platform.faults == []


@pytest.fixture
def dismissing(monkeypatch):
    monkeypatch.setitem(actions._READS, "bye", lambda _: DISMISS)
    monkeypatch.setitem(
        actions._READS,
        "more",
        lambda _: Reply("More", buttons=(Button("Bye", "bye"),), in_place=True),
    )


def test_a_direct_message_is_a_private_question_to_the_real_server(team, platform):
    team.asks(team.ana, "save", "The merger closes in May", team.board)

    anas = team.answer(platform.dm, team.ana, "when does the merger close?")
    brunos = team.answer(platform.dm, team.bruno, "when does the merger close?")

    assert (anas.to, anas.channel) == (team.ana, platform.direct_channel(team.ana))
    assert "in May" in anas.text and "in May" not in brunos.text
    assert "in May" in team.answer(platform.press, team.ana, anas, "Open").text
    assert "in May" in team.asks(team.ana, "search", "merger", anas.channel).text
    assert "memory 2" in team.answer(platform.dm, team.bruno, "save: My desk is number 14").text
    assert "number 14" in team.asks(team.bruno, "search", "desk").text
    assert "number 14" not in team.asks(team.ana, "search", "desk").text
    assert len(team.memories()) == 2 and "failed" not in team.server.log


def test_earlier_turns_are_fetched_and_not_stored(rig, platform):
    said = [rig.answer(platform.dm, rig.ana, text) for text in ("what is zanzibar?", "and why?")]
    place = Place(rig.place.server, said[0].channel)

    turns = rig.bot.platform.history(place)
    assert [(one.to_bot, one.direct) for one in turns] == [
        ("what is zanzibar?", True),
        ("and why?", True),
    ]
    assert rig.bot.platform.message(place, turns[0].id) == turns[0]
    outbox.react(rig.installation, "thanks", place, turns[1].id, "👍")
    rig.until(lambda: platform.reactions(place.channel, turns[1].id))
    assert not any(name in metadata.tables for name in traces(rig.installation.ctx, "zanzibar"))


def test_one_person_is_told_and_a_refusal_is_quiet(rig, platform):
    rig.ws.save("Staging runs on db-c")
    reply = Reply("Does it still hold?", buttons=(Button("Open", "open:1"),))
    told = rig.answer(outbox.tell, rig.installation, "weekly", rig.ana, reply)
    assert (told.to, told.channel) == (rig.ana, platform.direct_channel(rig.ana))
    assert rig.answer(platform.press, rig.ana, told, "Open").to == rig.ana

    if platform.name == "slack":
        platform.scopes.remove("im:write")
    else:
        platform.closed_dms.add(rig.bia)
    outbox.tell(rig.installation, "refused", rig.bia, reply)
    rig.drain()
    assert len(platform.said) == 2 and not rig.installation.ctx.health.spells()


@only_slack
def test_an_unasked_private_post_is_replaced_and_dismissed_by_its_buttons(rig, slack, dismissing):
    thread = slack.post(rig.ana, rig.general, "How do I reach staging?")
    target = Target(Place(TEAM, rig.general, thread), user=rig.ana, private=True)
    hint = Reply("Asked before", buttons=(Button("More", "more"),))

    said = rig.answer(outbox.post, rig.installation, "hint", hint, target)
    assert (said.to, said.thread, said.id) == (rig.ana, thread, None)
    slack.press(rig.ana, said, "More")
    rig.until(lambda: said.text == "More")
    slack.press(rig.ana, said, "Bye")
    rig.until(lambda: slack.said == [])

    outside = Target(Place(TEAM, rig.board), user=rig.bia, private=True)
    outbox.post(rig.installation, "not there", hint, outside)
    rig.drain()
    assert slack.said == [] and not rig.installation.ctx.health.spells()


def test_an_unasked_post_notifies_nobody_and_can_be_deleted(rig, platform, dismissing):
    question = platform.post(rig.ana, rig.general, "How do I reach staging?")
    hint = Reply("Asked before", buttons=(Button("More", "more"),))
    outbox.post(rig.installation, "hint", hint, Target(rig.place, beneath=question), unasked=True)
    (said,) = rig.until(lambda: platform.said)
    if platform.name == "discord":
        assert said.body["flags"] & SILENT and not said.body["allowed_mentions"].get("replied_user")
        outbox.post(rig.installation, "no", hint, Target(rig.place, user=rig.ana, private=True))

    more = rig.answer(platform.press, rig.ana, said, "More")
    assert more.to == rig.ana
    platform.press(rig.ana, more, "Bye")
    outbox.delete(rig.installation, "hint", rig.place)
    rig.until(lambda: platform.said == [])


@only_discord
def test_on_discord_several_servers_are_a_choice_that_old_buttons_outlive(rig, discord):
    rig.ws.save("Staging runs on db-c")
    Workspace(rig.bot.installation("900").ctx).save("Staging is where the pawns wait")

    asked = rig.answer(discord.dm, rig.bia, "search staging")
    assert set(asked.buttons) == {"Acme", "Chess club"}
    acmes = rig.answer(discord.press, rig.bia, asked, "Acme")
    assert "db-c" in acmes.text and "Acme" in asked.text and not asked.buttons

    discord.press(rig.bia, rig.answer(discord.dm, rig.bia, "servidor"), "Chess club")
    assert "db-c" not in rig.answer(discord.dm, rig.bia, "search staging").text
    assert "db-c" in rig.answer(discord.press, rig.bia, acmes, "Open").text

    del discord.roles[rig.bia]
    assert "não temos mais em comum" in rig.answer(discord.press, rig.bia, acmes, "Open").text
    assert "can't find you" in rig.answer(discord.dm, rig.bia, "search staging").text


@only_slack
def test_the_app_home_searches_opens_and_edits_with_each_persons_access(rig, slack):
    def home(user, words):
        return rig.until(
            lambda: user in slack.homes and words in slack.homes[user].text and slack.homes[user]
        ).text

    rig.ws.save("We sell the Lisbon office", category="decision", channel=f"slack:{rig.board}")
    rig.ws.save("Deploys move to Tuesday", category="decision")
    slack.open_home(rig.ana, "messages")
    slack.open_home(rig.bia)
    assert "Lisbon" not in (bias := home(rig.bia, "Últimas decisões"))
    assert "Tuesday" in bias and "Buscar na memória" in bias and rig.ana not in slack.homes
    slack.at_home(rig.bia, typed="Lisbon office")
    assert "We sell" not in home(rig.bia, "Lisbon office")

    slack.open_home(rig.ana)
    home(rig.ana, "We sell")
    slack.at_home(rig.ana, typed="Lisbon office")
    assert "We sell" in home(rig.ana, "“Lisbon office”")
    slack.at_home(rig.ana, "Open")
    rig.until(lambda: "Edit" in slack.homes[rig.ana].buttons)
    slack.at_home(rig.ana, "Edit")
    slack.submit(rig.ana, rig.until(lambda: slack.forms)[0], content="We keep the Lisbon office")
    rig.until(
        lambda: "Edit" not in slack.homes[rig.ana].buttons or "We keep" in slack.homes[rig.ana].text
    )
    slack.at_home(rig.ana, "Home")
    assert "We keep" in home(rig.ana, "Latest decisions") and slack.said == []


@only_slack
def test_an_app_with_the_old_scopes_works_and_doctor_only_warns(slack, connect):
    slack.scopes -= {"reactions:write", "im:history", "im:write"}
    rig = Rig(slack, connect)

    slack.dm(rig.ana, "unheard")
    assert (
        "memory 1"
        in rig.answer(slack.command, rig.ana, rig.general, "save", "Staging is db-c").text
    )
    assert "db-c" in rig.answer(slack.post, rig.bia, rig.general, f"{slack.mention} staging?").text

    config = rig.bot.runtime.config
    (warning,) = [one for one in setup.check(config) if one.level != "ok"]
    assert warning.level == "warning" and "im:history" in warning.detail
    assert slack.scopes < set(setup.manifest(config)["oauth_config"]["scopes"]["bot"])
