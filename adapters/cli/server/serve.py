"""Wires the platforms, their workers, maintenance and HTTP into one process."""

import gc
import logging
import os
import signal
import socket
from contextlib import ExitStack, closing
from threading import Timer

import uvicorn

from adapters.cli.import_formats import FORMATS
from adapters.cli.platforms import ANY_TITLE
from adapters.cli.server import connections
from adapters.mcp import http as mcp
from adapters.terminal.platform import TerminalPlatform
from adapters.web.app import create_app
from bot.bot import Bot
from bot.outside.task_platform import TaskPlatform
from bot.platform import Platform
from bot.worker.heartbeat import Pulse
from bot.worker.maintenance import Upkeep
from bot.worker.pool import Worker, wind_down
from bot.worker.tasks import rescue
from memory_core.admin import sign_in
from memory_core.config import DEFAULT_WORKSPACE, Config
from memory_core.context import Context
from memory_core.embeddings import local
from memory_core.errors import ConfigError
from memory_core.runtime import Runtime

log = logging.getLogger(__name__)

# After the signal to stop: how long an HTTP request may go on, and then everything else.
_HTTP_SECONDS, _CLOSING_SECONDS = 3, 15


def serve(config: Config, host: str, port: int) -> bool:
    """Run until told to stop. False if every platform refused us, or the database is newer."""
    platforms = connections.configured(config)
    states: dict[str, str] = {}

    def all_failed() -> bool:
        return set(states.values()) == {"failed"}

    with ExitStack() as stack:
        listening = stack.enter_context(_listen(host, port))
        port = listening.getsockname()[1]
        # The line that `/memory-connect` gives must name the port that we really have.
        own = _address("127.0.0.1" if host in ("", "0.0.0.0", "::") else host, port)
        reached = config.model_copy(update={"public_url": config.public_url or own})
        runtime = stack.enter_context(closing(Runtime(reached, wait_for_download=False)))
        stack.enter_context(sign_in.served_at(runtime.context(DEFAULT_WORKSPACE), own))

        def platform_named(name: str, ctx: Context) -> Platform | None:
            known: list[Platform] = [*platforms, TerminalPlatform(ctx)]
            return next((one for one in known if one.name == name), None)

        def stop(*_: object) -> None:
            server.should_exit = True

        chat_bots = [Bot(runtime, platform) for platform in platforms]
        tasks, pulse = Bot(runtime, TaskPlatform(runtime)), Pulse(runtime, stop)
        upkeep = Upkeep(
            runtime, [*chat_bots, tasks], states, backs_up=True, rescue=lambda: rescue(runtime)
        )
        app = create_app(
            runtime,
            states,
            troubles=lambda: {*upkeep.failing} if pulse.writable else {"database"},
            platforms=platform_named,
            mcp=mcp.create_app(config.public_url),
            formats=FORMATS,
        )
        # A request's line would show its query, which is the asker's own business.
        server = uvicorn.Server(
            uvicorn.Config(
                app, log_config=None, access_log=False, timeout_graceful_shutdown=_HTTP_SECONDS
            )
        )

        # Uvicorn raises the signal again once it has stopped, which must not end us half closed.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        lines = [
            connections.Connection(bot, platform, states, lambda: stop() if all_failed() else None)
            for bot, platform in zip(chat_bots, platforms, strict=True)
        ]
        workers = [Worker(bot, line.on_duty) for bot, line in zip(chat_bots, lines, strict=True)]
        _start(stack, pulse, lines, [*workers, Worker(tasks)], upkeep)
        if not platforms:
            log.warning("No %s token is set. `relembra init` asks for them.", ANY_TITLE)
        if why := local.why_unavailable():
            log.warning("%s", why)
        # The libraries' objects never become garbage, and going over them stops every thread.
        gc.freeze()
        announce(config, host, port)
        server.run([listening])
        _end_within(_CLOSING_SECONDS)
    return not (all_failed() or runtime.is_superseded)


def _end_within(seconds: float) -> None:
    """A thread may be waiting on a platform or a database that hangs. Every job is stored."""

    def end() -> None:
        log.error("Something still hangs after %s s of closing, so it is cut off", seconds)
        os._exit(1)

    timer = Timer(seconds, end)
    timer.daemon = True
    timer.start()


def _start(
    stack: ExitStack,
    pulse: Pulse,
    lines: list[connections.Connection],
    workers: list[Worker],
    upkeep: Upkeep,
) -> None:
    """They stop in the opposite order: the workers need the connections to send their replies."""
    pulse.start()
    stack.callback(pulse.stop)
    for line in lines:
        line.start()
        stack.callback(line.join)
    for line in lines:
        stack.callback(line.stop)
    stack.callback(wind_down, workers)
    for worker in workers:
        worker.start()
    upkeep.start()
    stack.callback(upkeep.stop)


def announce(config: Config, host: str, port: int) -> None:
    here = _address(host, port)
    if host not in mcp.LOOPBACK and not config.public_url:
        log.warning(
            "RELEMBRA_PUBLIC_URL is not set, so MCP refuses other machines, and the address that "
            "/memory-connect gives may be of no use to them. Set it to the one that they reach."
        )
    address = config.public_url or here
    log.info("The API is at %s/api/v1, and MCP at %s/mcp", address, address)
    log.info("The console is at %s. `relembra console` prints a link to sign in", address)
    log.info("Health is at %s/healthz", here)


def _address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ConfigError(
            f"Can't listen on {host}, port {port}: {error.strerror}. Choose another with --host "
            "or --port."
        ) from None
