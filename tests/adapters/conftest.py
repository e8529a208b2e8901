import pytest

from tests.support.discord_server import DiscordServer
from tests.support.slack_server import SlackServer
from tests.support.team import Team


@pytest.fixture
def slack():
    with SlackServer() as server:
        yield server


@pytest.fixture
def discord():
    with DiscordServer() as server:
        yield server


@pytest.fixture(params=["slack", "discord"])
def platform(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def team(platform, tmp_path, sqlite_url):
    with Team(platform, tmp_path, sqlite_url) as started:
        yield started
