"""Who may read what on Slack is kept from events, and what that costs is counted in calls."""

import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from copy import deepcopy
from threading import Event

import httpx
import pytest

from adapters.slack import setup
from adapters.slack.api import Api
from adapters.slack.directory import Directory
from adapters.slack.event_cache import RENEW_SECONDS, TRUST_SECONDS
from adapters.slack.events import EventConverter
from adapters.slack.messages import Reader
from adapters.slack.platform import SlackPlatform
from bot.events import AccessChanged, Place
from bot.platform import PlatformError
from memory_core.config import Config
from tests.support.api import Agent
from tests.support.loopback import eventually
from tests.support.process import Server
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, ME, TEAM
from tests.support.team import Team

ANA, BRUNO, GUS, BOARD, GENERAL = "UANA", "UBRUNO", "UGUS", "CBOARD", "CGENERAL"


def config_for(slack):
    url = slack.environment["RELEMBRA_SLACK_API_URL"]
    return Config(slack_bot_token=BOT_TOKEN, slack_app_token=APP_TOKEN, slack_api_url=url)


class Adapter:
    """The real directory and translator, on a clock that a test can put forward."""

    def __init__(self, slack):
        self.slack, self.skipped, self.heard = slack, 0, []
        api = Api(config_for(slack))
        assert api.me.team == TEAM
        self.directory = Directory(api, self.now)
        reader = Reader(api, self.directory)
        self.converter = EventConverter(api, self.directory, reader, config_for(slack))
        slack.event, slack.clock = self.hears, self.now

    def now(self):
        return time.monotonic() + self.skipped

    def hears(self, event):
        self.heard += filter(None, [self.converter.event(event)])

    def passes(self, seconds):
        self.skipped += seconds
        self.directory.refresh()

    def access(self, user, channel=""):
        return self.directory.access(user, Place(TEAM, channel))

    def reads(self, user, channel=BOARD):
        return channel in self.access(user).channels


@pytest.fixture
def adapter(slack):
    people = [slack.add_user(*one) for one in (("ana", "admin"), ("bruno",), ("gus", "guest"))]
    slack.add_channel("general", people)
    slack.add_channel("board", [ANA, BRUNO], private=True)
    return Adapter(slack)


@pytest.fixture
def warm(adapter):
    adapter.passes(0)
    assert adapter.reads(ANA) and adapter.reads(GUS, GENERAL)
    adapter.slack.calls.clear()
    return adapter


def test_a_status_or_a_huddle_costs_nothing(warm, slack):
    for user in (ANA, BRUNO, GUS):
        slack.change_user(user, profile={"status_text": "Lunch", "huddle_state": "in_a_huddle"})
        assert warm.access(user, GENERAL).language == "en"

    assert (slack.calls, warm.heard) == ([], [])


def test_what_an_event_takes_away_goes_at_once_and_without_a_call(warm, slack):
    slack.leave(ANA, BOARD)
    slack.leave(GUS, GENERAL)
    slack.change_user(ANA, is_admin=False, name="ana.lima")
    slack.change_user(BRUNO, deleted=True)

    assert (warm.reads(ANA), warm.reads(GUS, GENERAL)) == (False, False)
    assert (warm.access(ANA).role, warm.access(BRUNO).left) == ("member", True)
    assert (warm.directory.user_name(ANA), slack.calls) == ("ana.lima", [])
    assert [event.user for event in warm.heard] == [ANA, GUS, ANA, BRUNO]


def test_what_is_given_counts_at_once_too(warm, slack):
    slack.join(GUS, BOARD)
    slack.leave(ANA, BOARD)
    slack.join(ANA, BOARD)
    slack.change_user(BRUNO, is_restricted=True)
    slack.change_user(BRUNO, is_restricted=False, is_admin=True)
    vault = slack.add_channel("vault", [ANA], private=True, with_bot=False)
    slack.join(ME, vault)

    assert warm.reads(GUS) and warm.reads(ANA) and warm.reads(ANA, vault)
    assert warm.access(BRUNO).role == "admin"


def test_an_event_that_comes_late_or_twice_gives_nothing_back(warm, slack):
    joined = {"type": "member_joined_channel", "channel": BOARD, "event_ts": str(time.time())}
    as_admin = {"type": "user_change", "user": dict(slack.users[ANA])}
    slack.leave(BRUNO, BOARD)
    slack.change_user(ANA, is_admin=False)

    warm.hears(joined | {"user": BRUNO})
    warm.hears(joined | {"user": GUS, "event_ts": str(time.time() - 60)})
    warm.hears(as_admin)

    assert (warm.reads(BRUNO), warm.reads(GUS), warm.access(ANA).role) == (False, False, "member")


LOSSES = {
    "conversations_members": (lambda s: s.leave(ANA, BOARD), lambda a: a.reads(ANA)),
    "users_info": (
        lambda s: s.change_user(ANA, is_admin=False),
        lambda a: a.access(ANA).role == "admin",
    ),
    "users_list": (
        lambda s: s.change_user(ANA, deleted=True),
        lambda a: a.passes(0) or not a.access(ANA).left,
    ),
    "users_conversations": (
        lambda s: s.make_private(GENERAL, [BRUNO]),
        lambda a: a.directory.channel(GENERAL).public,
    ),
}


@pytest.mark.parametrize("method", LOSSES)
def test_an_answer_that_an_event_overtakes_gives_nothing_back(adapter, slack, method):
    (lose, holds), answer = LOSSES[method], getattr(slack, f"_{method}")
    answered, lost = Event(), Event()

    def slowly(given):
        told = deepcopy(answer(given))
        answered.set()
        assert lost.wait(30)
        return told

    setattr(slack, f"_{method}", slowly)
    with ThreadPoolExecutor(1) as pool:
        meanwhile = pool.submit(holds, adapter)
        assert answered.wait(30)
        lose(slack)
        lost.set()

    assert (meanwhile.result(), holds(adapter)) == (False, False)


def test_a_missed_event_counts_at_the_next_refresh_and_is_passed_on(warm, slack):
    missed = []
    slack.event = lambda _event: None
    slack.leave(BRUNO, BOARD)
    slack.change_user(ANA, is_admin=False)
    slack.make_private(GENERAL, [ANA])

    with warm.directory.kept_fresh(missed.append):
        warm.skipped += RENEW_SECONDS
        eventually(lambda: {*missed} >= {ANA, BRUNO, None}, "the refresh")

    assert (warm.reads(BRUNO), warm.access(ANA).role) == (False, "member")
    assert not warm.directory.channel(GENERAL).public


def test_a_reconnection_renews_everything_without_emptying_it(warm, slack):
    slack.channels[BOARD].members.remove(BRUNO)

    warm.directory.start_over(told_of_changes=True)
    assert (warm.reads(ANA), slack.calls) == (True, ["users.conversations"])
    warm.passes(0)

    assert not warm.reads(BRUNO)


def test_a_standby_renews_what_it_is_asked_and_trusts_nothing_old(warm, slack):
    warm.directory.start_over(told_of_changes=False)
    slack.channels[BOARD].members.remove(BRUNO)
    eventually(lambda: not warm.reads(BRUNO), "the refresh")

    slack.channels[BOARD].members.remove(ANA)
    warm.skipped += TRUST_SECONDS

    assert not warm.reads(ANA)


def test_while_slack_is_down_its_answers_stand_for_the_stated_time_only(warm, slack):
    slack.trouble = lambda _path: 500

    warm.passes(TRUST_SECONDS - 60)
    assert warm.reads(ANA)
    warm.passes(60)

    with pytest.raises(PlatformError):
        warm.access(ANA)
    assert not warm.directory.readers(BOARD).members_only


def test_many_who_ask_at_once_share_one_call(adapter, slack):
    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(adapter.reads, [ANA] * 64))

    assert Counter(slack.calls)["conversations.members"] == 1


def test_it_refuses_rather_than_go_over_a_tier(adapter, slack):
    for number in range(50):
        assert adapter.directory.channel(f"CUNKNOWN{number}") is None

    with pytest.raises(PlatformError) as refused:
        adapter.directory.channel("CONEMORE")

    assert (refused.value.permanent, slack.over_tier) == (False, [])
    adapter.skipped += refused.value.retry_after.total_seconds() + 1
    assert adapter.directory.channel("CONEMORE") is None


def test_the_stand_in_holds_a_method_to_its_tier(slack):
    api = Api(config_for(slack))
    for _ in range(20):
        api.page("users.list", "members")

    with pytest.raises(PlatformError) as refused:
        api.page("users.list", "members")

    assert (bool(refused.value.retry_after), slack.over_tier) == (True, ["users.list"])


@pytest.mark.parametrize("full_pages", [True, False])
def test_ten_busy_minutes_cost_only_the_refresh(slack, full_pages):
    dice, slack.full_pages = random.Random(1), full_pages
    people = [slack.add_user(f"p{number}") for number in range(200)]
    rooms = [slack.add_channel(f"r{n}", dice.sample(people, 20), private=True) for n in range(20)]
    adapter = Adapter(slack)
    # In short pages, the list of everyone takes more than one minute's share of its tier.
    adapter.passes(0)
    adapter.passes(RENEW_SECONDS + 2)

    for _ in range(60):
        adapter.passes(10)
        refreshed = len(slack.calls)
        for user in dice.sample(people, 40):
            slack.change_user(user, profile={"status_text": str(dice.random())})
            theirs = {room for room in rooms if user in slack.channels[room].members}
            assert adapter.access(user).channels == theirs
        assert len(slack.calls) == refreshed

    assert (slack.over_tier, adapter.heard) == ([], [])


def test_with_many_lists_missing_the_person_is_asked_about_instead(adapter, slack):
    rooms = {slack.add_channel(f"r{number}", [ANA], private=True) for number in range(10)}

    assert adapter.access(ANA).channels == {BOARD, *rooms}
    slack.leave(ANA, BOARD)

    assert adapter.access(ANA).channels == rooms
    assert "conversations.members" not in slack.calls


def test_a_crowd_that_comes_before_the_first_refresh_is_answered(adapter, slack):
    crowd = [slack.add_user(f"person{number}") for number in range(30)]
    rooms = {slack.add_channel(f"r{number}", crowd, private=True) for number in range(10)}

    assert [adapter.access(person).channels for person in crowd] == [rooms] * 30
    assert slack.over_tier == []


@pytest.mark.parametrize(
    ("home", "teams", "role"),
    [("T2", ["T2"], "guest"), ("T2", ["T2", TEAM], "member"), (TEAM, ["T2"], "guest")],
)
def test_on_enterprise_grid_only_this_workspaces_people_are_members(
    adapter, slack, home, teams, role
):
    slack.users[BRUNO] |= {"team_id": home, "enterprise_user": {"teams": teams}}

    assert adapter.access(BRUNO).role == role


def test_a_channel_that_outsiders_can_read_is_not_members_only(adapter, slack):
    wide, narrow = (slack.add_channel(str(n), [ANA], private=bool(n)) for n in range(2))
    slack.channels[wide].org_shared = slack.channels[narrow].org_shared = True

    def members_only():
        return [adapter.directory.readers(one).members_only for one in (wide, narrow, BOARD)]

    assert members_only() == [False, True, True]
    slack.join(GUS, narrow)
    adapter.hears({"type": "channel_shared", "channel": BOARD, "connected_team_id": "TOTHER"})

    assert members_only() == [False, False, False]
    assert adapter.heard[-1] == AccessChanged(server=TEAM)


def test_an_installation_in_a_whole_organisation_is_refused_with_the_cure(slack):
    slack.org_wide, config = True, config_for(slack)

    with pytest.raises(PlatformError, match="Install it in one workspace") as refused:
        SlackPlatform(config).run(None, Event(), print)

    finding = next(setup.check(config))
    assert (refused.value.permanent, finding.level) == (True, "failure")
    assert finding.cure == str(refused.value)


def test_the_server_takes_outsiders_bots_dropped_events_and_a_limit_on_sockets(
    slack, tmp_path, sqlite_url
):
    vendor = slack.add_user("vendor", "agent")
    slack.users[vendor]["team_id"] = "TOTHER"
    with Team(slack, tmp_path, sqlite_url) as team:
        slack.limited.add("apps.connections.open")
        slack.reconnect()
        slack.send("events_api", {"type": "app_rate_limited", "team_id": TEAM})
        slack.join(vendor, team.general)

        slack.post(vendor, team.general, f"{slack.mention} save Invoices go to a new account")

        assert team.hears("Saved as proposal 1")
        assert "Slack is dropping events" in team.server.log
        assert "The connection to Slack" not in team.server.log


def test_what_a_standby_was_told_earlier_reopens_nothing(slack, tmp_path, sqlite_url):
    (tmp_path / "spare").mkdir()
    spare = Server(tmp_path / "spare", **slack.environment, RELEMBRA_DATABASE_URL=sqlite_url)
    with Team(slack, tmp_path, sqlite_url) as team, ExitStack() as stack:
        team.asks(team.ana, "save", "Staging runs on db-c", team.backend)
        secret = re.findall(r"rlb_\w+", team.asks(team.carla, "connect").text)[0]
        stack.callback(spare.start("standby").stop)
        http = stack.enter_context(httpx.Client(base_url=spare.url.removesuffix("/healthz")))
        agent = Agent(http, secret)
        eventually(lambda: agent.send("GET", "memories/1").is_success, "the standby")

        slack.make_private(team.backend, [team.ana])
        assert "db-c" not in team.asks(team.carla, "get", "1").text

        assert agent.finds("staging") == agent.finds("db-c") == []
