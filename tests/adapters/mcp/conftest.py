import socket
import threading
from contextlib import asynccontextmanager, closing

import pytest
import uvicorn

from adapters.agents import checkouts, destination
from adapters.mcp import http, stdio
from adapters.mcp.defaults import Placer
from adapters.mcp.local import Local
from adapters.web.app import create_app
from memory_core.admin import tokens
from tests.support.agent import connected, over_http
from tests.support.chat import Chat
from tests.support.loopback import eventually
from tests.support.repositories import Repository


class TeamServer:
    """The real HTTP app in a thread, and a chat on its database. `bodies` is all that it got."""

    def __init__(self, chat, url):
        self.chat, self.ws, self.url, self.bodies = chat, chat.ws, url, []

    def token(self, name="kiro", **options):
        return tokens.issue(self.chat.ctx, name, **options)

    def agent(self, name="kiro", **options):
        return over_http(self.url, self.token(name, **options))

    def becomes_the_destination(self, **options):
        destination.remember(destination.Team(self.url, self.token("laptop", **options)))


@pytest.fixture
def team(request, sqlite_url):
    asked = "database_url" in request.fixturenames
    url = request.getfixturevalue("database_url") if asked else sqlite_url
    with Chat(url) as chat, socket.create_server(("127.0.0.1", 0)) as listening:
        team = TeamServer(chat, f"http://127.0.0.1:{listening.getsockname()[1]}")
        app = create_app(chat.runtime, {}, mcp=http.create_app("https://memory.example.com/team"))

        async def overheard(scope, receive, send):
            async def receiving():
                message = await receive()
                team.bodies.append(message.get("body", b""))
                return message

            await app(scope, receiving, send)

        server = uvicorn.Server(uvicorn.Config(overheard, log_config=None, access_log=False))
        thread = threading.Thread(target=server.run, args=[[listening]])
        thread.start()
        try:
            eventually(lambda: server.started)
            yield team
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def shop(tmp_path):
    return Repository.create(tmp_path / "shop", remote="git@example.com:acme/shop.git").root


@pytest.fixture
def started_in():
    """What `relembra mcp` serves in a folder, without the cost of a process."""

    @asynccontextmanager
    async def start(folder):
        placer = Placer(
            folder,
            checkouts.project_at,
            checkouts.paths_in,
            destination.route_for,
            lambda: destination.private_channels(destination.team()),
        )
        with closing(Local("default")) as local:
            async with connected(stdio.create(placer, destination.team, local)) as agent:
                yield agent

    return start
