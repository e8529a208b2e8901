"""An import beside the real bot and Slack adapter, over the stand-in for Slack."""

import time
from functools import partial
from unittest.mock import patch

import pytest

from adapters.slack import platform
from adapters.slack.directory import Directory
from bot.bot import Bot
from bot.events import Connected
from bot.worker.pool import Worker
from memory_core import Workspace
from memory_core.config import Config
from memory_core.runtime import Runtime
from memory_core.store.chat import directory
from tests.support.chat_exports import entry, imported, slack_export, ts
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, TEAM, SlackServer

STAGING = "Staging runs on db-c since the migration"
PAYROLL = {"id": "CPAYROLL", "name": "payroll", "members": ["UANA", "UBRUNO"]}


class Live:
    def __init__(self, slack, runtime):
        self.slack, self.ctx = slack, runtime.context("default")
        self.hours = 0
        with patch.object(platform, "Directory", partial(Directory, clock=self.now)):
            self.bot = Bot(runtime, platform.SlackPlatform(runtime.config))
        self.ws = Workspace(self.ctx)
        slack.event = self.hears
        for name in ("ana", "bruno", "eve"):
            slack.add_user(name)
        slack.add_user("kiro", "agent")
        slack.add_channel("general", ["UANA", "UBRUNO", "UEVE"])

    def now(self):
        return time.monotonic() + 3600 * self.hours

    def hears(self, raw):
        self.happens(self.bot.platform.converter.event(raw))

    def happens(self, event):
        self.bot.handle(event)
        Worker(self.bot).drain(skip_pauses=True)

    def an_hour_passes(self):
        self.hours += 1
        self.happens(Connected(server=TEAM))

    def finds(self, user, words):
        asked = self.bot.platform.converter.command(
            {"command": "/memory-search", "text": words, "team_id": TEAM, "user_id": user}
            | {"channel_id": "CGENERAL", **self.slack.asking(user, "CGENERAL")}
        )
        self.happens(asked)
        return "imported message" in self.slack.said[-1].text

    def contents(self):
        return [memory.content for memory in self.ws.list()]


@pytest.fixture
def live(database_url):
    with SlackServer() as slack:
        tokens = {"slack_bot_token": BOT_TOKEN, "slack_app_token": APP_TOKEN}
        config = Config(
            database_url=database_url,
            language="en",
            embedding_model="native",
            slack_api_url=slack.environment["RELEMBRA_SLACK_API_URL"],
            **tokens,
        )
        runtime = Runtime(config)
        yield Live(slack, runtime)
        runtime.close()


def test_an_edit_and_a_deletion_reach_an_imported_message(live, root):
    live.slack.channels["CGENERAL"].messages[ts(0)] = said = entry(0, STAGING)
    imported(live.ctx, slack_export(root, {"general": [said]}))

    live.slack.edit("CGENERAL", ts(0), "Staging runs on db-d as of today")
    assert imported(live.ctx, root).counts == {"unchanged": 1}
    assert live.contents() == ["Staging runs on db-d as of today"]

    live.slack.delete("CGENERAL", ts(0))
    assert imported(live.ctx, root).counts == {"skipped": 1}
    assert live.contents() == []


def test_what_was_heard_live_comes_in_once_and_moves_no_cursor(live, root):
    def cursor():
        with live.ctx.read() as connection:
            return directory.cursor_of(connection, 1)

    slack = live.slack
    slack.post("UKIRO", "CGENERAL", "The lock is held by the nightly cron job")
    slack.post("UANA", "CGENERAL", "Then we move that job to four o'clock")
    changed = slack.post("UANA", "CGENERAL", "The password hint is on my desk")
    said = [entry(0, STAGING), *slack.channels["CGENERAL"].messages.values()]
    slack_export(root, {"general": said})
    edit = {"text": "Never mind what I said here", "edited": {"ts": f"{float(changed) + 5:.6f}"}}
    slack._change("CGENERAL", changed, edit)
    before = cursor()

    done = imported(live.ctx, root)

    assert done.counts == {"added": 2, "unchanged": 1, "skipped": 1}
    assert list(done.skipped.values()) == ["edited since the export"]
    assert len(live.contents()) == 3
    assert (cursor(), slack.said) == (before, [])


def test_channels_that_slack_does_not_know_stay_and_cost_no_request(live, root):
    listed = [{"id": f"COLD{n}", "name": f"old-{n}"} for n in range(20)]
    folders = {one["name"]: [entry(0, STAGING)] for one in listed}
    folders["payroll"] = [entry(0, "Raises land in March for everyone")]
    imported(live.ctx, slack_export(root, folders, channels=listed, groups=[PAYROLL]))

    assert live.finds("UEVE", "staging db-c")
    assert live.finds("UANA", "raises March")
    assert not live.finds("UEVE", "raises March")
    assert "conversations.info" not in live.slack.calls


def test_slack_outranks_the_export_once_the_bot_is_in_a_channel(live, root):
    slack_export(root, {"payroll": [entry(0, STAGING)]}, groups=[PAYROLL])
    imported(live.ctx, root)
    live.slack.add_channel("payroll", ["UANA"], private=True)

    assert live.finds("UANA", "staging db-c")
    imported(live.ctx, root)
    live.hears({"type": "group_deleted", "channel": "CPAYROLL"})
    del live.slack.channels["CPAYROLL"]

    assert live.finds("UANA", "staging db-c")
    assert not live.finds("UBRUNO", "staging db-c")


def test_a_public_channel_that_goes_private_out_of_earshot_is_withheld(live, root):
    imported(live.ctx, slack_export(root, {"payroll": [entry(0, STAGING)]}, channels=[PAYROLL]))
    live.an_hour_passes()
    assert live.finds("UEVE", "staging db-c")

    live.slack.add_channel("payroll", ["UANA"], with_bot=False)
    live.an_hour_passes()
    live.slack.calls.clear()
    assert live.finds("UEVE", "staging db-c")
    assert "conversations.info" not in live.slack.calls

    live.slack.channels["CPAYROLL"].private = True
    live.an_hour_passes()
    assert not live.finds("UEVE", "staging db-c")
