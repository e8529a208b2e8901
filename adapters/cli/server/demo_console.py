"""The web console of `chat --demo`, whose scratch database no `serve` knows of."""

import select
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Event, Thread

from adapters.terminal.platform import TerminalPlatform
from bot.platform import Platform
from memory_core.config import Config
from memory_core.context import Context
from memory_core.runtime import Runtime

_TICK_SECONDS = 0.2


@contextmanager
def running(config: Config) -> Iterator[Runtime]:
    """A runtime whose links lead to a server of its own, on a free port of loopback."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        url, stop = f"http://127.0.0.1:{listening.getsockname()[1]}", Event()
        with closing(Runtime(config.model_copy(update={"public_url": url}))) as runtime:
            thread = Thread(target=_serve, args=(runtime, listening, stop), daemon=True)
            thread.start()
            try:
                yield runtime
            finally:
                stop.set()
                thread.join()


def _serve(runtime: Runtime, listening: socket.socket, stop: Event) -> None:
    """The web libraries are slow to load, so they wait for the first visitor."""
    while not select.select([listening], [], [], _TICK_SECONDS)[0]:
        if stop.is_set():
            return
    import uvicorn

    from adapters.cli.import_formats import FORMATS
    from adapters.mcp import http as mcp
    from adapters.web.app import create_app

    class Server(uvicorn.Server):
        async def on_tick(self, counter: int) -> bool:
            return await super().on_tick(counter) or stop.is_set()

    app = create_app(runtime, {}, platforms=_terminal, mcp=mcp.create_app(None), formats=FORMATS)
    settings = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2)
    Server(settings).run([listening])


def _terminal(name: str, ctx: Context) -> Platform | None:
    return TerminalPlatform(ctx) if name == TerminalPlatform.name else None
