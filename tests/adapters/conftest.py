import shutil
import threading
from contextlib import closing

import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route

from adapters.discord.platform import DiscordPlatform
from adapters.slack.platform import SlackPlatform
from bot.bot import Bot
from memory_core.config import Config
from memory_core.runtime import Runtime
from tests.conftest import missing
from tests.support.discord_server import DiscordServer
from tests.support.loopback import eventually
from tests.support.slack_server import SlackServer
from tests.support.team import Team

ADAPTERS = {"slack": SlackPlatform, "discord": DiscordPlatform}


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


@pytest.fixture
def connect(platform, sqlite_url, monkeypatch):
    """A call that connects a bot in this process, and returns it."""
    # The adapter sets these for the whole process.
    monkeypatch.setattr(Route, "BASE", Route.BASE)
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", DiscordWebSocket.DEFAULT_GATEWAY)
    keys = {k.removeprefix("RELEMBRA_").lower(): v for k, v in platform.environment.items()}
    config = Config(database_url=sqlite_url, language="en", embedding_model="native", **keys)
    adapter, stop = ADAPTERS[platform.name](config), threading.Event()
    with closing(Runtime(config)) as runtime:
        bot = Bot(runtime, adapter)
        running = threading.Thread(target=adapter.run, args=(bot, stop, lambda _: None))

        def start():
            running.start()
            eventually(lambda: adapter.ready, "the connection")
            return bot

        yield start
        stop.set()
        running.join()


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    from tests.support.browser import QUIET

    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if program is None:
        missing("no Chromium on the path")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()
