"""A small team on a stand-in platform, with the real `relembra serve` connected to it."""

from memory_core import Hub
from tests.support.discord_server import GUILD
from tests.support.forking import ForkedServer
from tests.support.loopback import eventually


def post_thread(platform, people, channel, script):
    """Post (name, text) pairs as a thread, and return the thread."""
    (name, text), *replies = script
    thread = platform.start_thread(channel, platform.post(people[name], channel, text))
    for name, text in replies:
        platform.post(people[name], channel, text, thread)
    return thread


class Team:
    def __init__(self, platform, folder, database_url, server=ForkedServer, **environment):
        self.platform = platform
        roles = {
            "ana": "admin",
            "bruno": "member",
            "carla": "member",
            "gus": "guest",
            "kiro": "agent",
        }
        self.people = {name: platform.add_user(name, role) for name, role in roles.items()}
        ana, bruno, carla, gus, kiro = self.people.values()
        self.ana, self.bruno, self.carla, self.gus, self.kiro = ana, bruno, carla, gus, kiro
        self.backend = platform.add_channel("backend", [ana, bruno, kiro])
        self.general = platform.add_channel("general", [ana, bruno, carla, gus])
        self.board = platform.add_channel("board", [ana], private=True)
        self._hub = Hub.open(database_url)
        self.ws = self._hub.workspace("default" if platform.name == "slack" else f"discord:{GUILD}")
        self.ws.configure("language", "en")
        self.ws.configure("proactive_pause_seconds", 1)
        # After so short a pause, such an offer could come in the middle of any thread.
        self.ws.configure("proactive_settled", "off")
        # So could the notice and the memory of a kept answer, in any thread that ends in thanks.
        self.ws.configure("auto_capture_answers", "off")
        settings = platform.environment | {"RELEMBRA_DATABASE_URL": database_url} | environment
        self.server = server(folder, **settings)

    def __enter__(self):
        self.server.start()
        return self

    def __exit__(self, *details):
        self._hub.close()
        self.server.__exit__(*details)
        assert self.platform.faults == []

    def answer(self, action, *arguments, **options):
        """Do something, and return the next thing that the bot says."""
        before = len(self.platform.said)
        action(*arguments, **options)
        return eventually(lambda: self.platform.said[before:], "an answer")[0]

    def asks(self, user, name, text="", channel=None):
        said = self.answer(self.platform.command, user, channel or self.general, name, text)
        assert said.to == user
        return said

    def hears(self, words):
        return eventually(lambda: [s for s in self.platform.said if words in s.text], words)[0]

    def talks(self, script, channel=None):
        return post_thread(self.platform, self.people, channel or self.backend, script)

    def memories(self, count=None):
        if count is not None:
            eventually(lambda: len(self.ws.list()) == count, f"{count} memories")
        return self.ws.list()[::-1]
