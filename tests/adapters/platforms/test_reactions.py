"""A fetched message's reactions reach the conversation reader, as characters."""

import threading
from contextlib import closing

import discord
import pytest

from adapters.discord.platform import DiscordPlatform
from adapters.slack.platform import SlackPlatform
from bot.bot import Bot
from bot.worker.pool import Worker
from memory_core.config import Config
from memory_core.conversation import reader
from memory_core.runtime import Runtime
from tests.support import discord_server, slack_server
from tests.support.loopback import eventually

ADAPTERS = {"slack": SlackPlatform, "discord": DiscordPlatform}
ME = {"slack": slack_server.ME, "discord": discord_server.ME}
NAMES = {
    "slack": ("+1::skin-tone-4", "+1", "white_check_mark", "acme-parrot", "eyes", "-1", "brain"),
    "discord": ("👍🏽", "👍", "✅", "parrot", "👀", "👎", "🧠"),
}


@pytest.fixture
def connect(platform, sqlite_url, monkeypatch):
    """A call that connects a bot in this process, and returns the call that does its jobs."""
    # The adapter sets these for the whole process.
    socket = discord.gateway.DiscordWebSocket
    monkeypatch.setattr(discord.http.Route, "BASE", discord.http.Route.BASE)
    monkeypatch.setattr(socket, "DEFAULT_GATEWAY", socket.DEFAULT_GATEWAY)
    keys = {k.removeprefix("RELEMBRA_").lower(): v for k, v in platform.environment.items()}
    config = Config(database_url=sqlite_url, language="en", embedding_model="native", **keys)
    adapter, stop = ADAPTERS[platform.name](config), threading.Event()
    with closing(Runtime(config)) as runtime:
        bot = Bot(runtime, adapter)
        running = threading.Thread(target=adapter.run, args=(bot, stop, lambda _: None))

        def start():
            running.start()
            eventually(lambda: adapter.ready, "the connection")
            return Worker(bot).drain

        yield start
        stop.set()
        running.join()


def test_the_reader_gets_each_kind_once_less_ours_and_the_save_reaction(
    platform, connect, monkeypatch
):
    toned, plain, check, custom, eyes, down, save = NAMES[platform.name]
    ana, bruno, me = platform.add_user("ana"), platform.add_user("bruno"), ME[platform.name]
    channel = platform.add_channel("backend", [ana, bruno])
    readings, read = [], reader.read
    monkeypatch.setattr(reader, "read", lambda *given: (readings.append(given[0]), read(*given))[1])
    drain = connect()
    thread = platform.start_thread(channel, platform.post(ana, channel, "Which database?"))
    reply = platform.post(bruno, channel, "Let's use Postgres.", thread)

    for user, name in [(ana, toned), (bruno, plain), (ana, custom), (me, eyes), (me, check)]:
        platform.react(user, channel, reply, name)
    platform.react(ana, channel, reply, check)
    platform.react(bruno, channel, thread, down)
    platform.react(ana, channel, thread, save)

    eventually(lambda: drain() or readings, "the summary")
    assert [turn.reactions for turn in readings[0]] == [("👎",), ("👍", "✅")]
