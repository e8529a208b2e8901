import asyncio
import os
import threading
from pathlib import Path

import pytest
import uvicorn
from aiohttp import web

from adapters.agents import checkouts, destination, local, private_files
from adapters.web.app import create_app
from memory_core.admin import tokens
from memory_core.config import Config
from memory_core.runtime import Runtime
from tests.support.editor import Editor
from tests.support.loopback import Loopback, eventually
from tests.support.repositories import Repository


class StandIn(Loopback):
    """Keeps what it is sent. `reply` may stand in for its answers, and `hangs` withholds them."""

    def __init__(self):
        self.requests, self.reply, self.hangs = [], None, False

    def routes(self):
        return [web.route("*", "/{path:.*}", self._answer)]

    def also_at(self, tls):
        async def listen():
            await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=tls).start()

        self.run(listen())
        return f"https://127.0.0.1:{self._runner.addresses[-1][1]}"

    @property
    def events(self):
        return [e for route, body in self.requests if route == "activity" for e in body["events"]]

    async def _answer(self, request):
        body = await request.json() if request.method == "POST" else None
        self.requests.append((request.path.rpartition("/")[2], body))
        while self.hangs:
            await asyncio.sleep(0.02)
        if self.reply and (reply := self.reply(body)) is not None:
            return reply
        return web.json_response({"accepted": 1, "refused": [], "text": "known"})


@pytest.fixture(autouse=True)
def nothing_left_running(scratch_environment, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield

    def ended():
        for address in tmp_path.rglob(local.ADDRESS):
            address.unlink(missing_ok=True)
        locks = [*tmp_path.rglob("flush.lock"), *tmp_path.rglob(local.LOCK)]
        return not any(map(private_files.is_locked, locks))

    eventually(ended, "the flushers and servers to end")


@pytest.fixture
def shop(tmp_path):
    repository = Repository.create(tmp_path / "shop", remote="git@example.com:team/shop.git")
    repository.commit("Start", "cart.py", "tax.py", "src/auth.ts", "tests/test_cart.py")
    return repository


@pytest.fixture
def editor(shop):
    return Editor(shop.root)


@pytest.fixture
def connect(shop):
    def connect(url, token="rlb_" + "0a" * 24):
        destination.remember(destination.Team(url, token))
        destination.enable(checkouts.project_at(shop.root), "public")
        return destination.folder(destination.team())

    return connect


@pytest.fixture
def stand_in(connect):
    with StandIn() as server:
        server.folder = connect(server.url)
        yield server
        server.hangs = False
        eventually(lambda: not private_files.is_locked(server.folder / "flush.lock"))


@pytest.fixture
def team(connect, sqlite_url):
    """The real server, to which `shop` reports. This is its workspace, as the operator."""
    runtime = Runtime(Config(database_url=sqlite_url, embedding_model="native"))
    ctx = runtime.context("default")
    server = uvicorn.Server(uvicorn.Config(create_app(runtime, {}), port=0, log_config=None))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        eventually(lambda: server.started)
        port = server.servers[0].sockets[0].getsockname()[1]
        connect(f"http://127.0.0.1:{port}", tokens.issue(ctx, "laptop"))
        yield ctx
    finally:
        server.should_exit = True
        thread.join()
        runtime.close()


@pytest.fixture
def on_disk():
    """Every byte that the hooks have written down."""
    return lambda: b"".join(
        file.read_bytes() for file in Path(os.environ["HOME"]).rglob("*") if file.is_file()
    )
