"""The server that hooks start for themselves when the machine has no team's server."""

import os
import re
import signal
import socket
import time
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from adapters.agents import destination, local, private_files
from adapters.web.app import create_app
from bot.outside import briefing
from bot.worker.maintenance import Upkeep
from memory_core.admin import tokens
from memory_core.config import DEFAULT_WORKSPACE, Config
from memory_core.errors import RelembraError
from memory_core.hebbian.learn.record import Occasion
from memory_core.runtime import Runtime
from memory_core.token_access import TokenCaller


class _Server(uvicorn.Server):
    """Ends when idle, when its address is deleted, or when its settings or format change."""

    def __init__(
        self, app: ASGIApp, runtime: Runtime, address: Path, stamp: list[int], idle: float
    ) -> None:
        async def noting_use(scope: Scope, receive: Receive, send: Send) -> None:
            async def sending(message: Message) -> None:
                # Refusals don't count, or a revoked token would never be replaced.
                if message.get("status") == 200:
                    self._used = time.monotonic()
                await send(message)

            await app(scope, receive, sending)

        super().__init__(uvicorn.Config(noting_use, log_config=None, access_log=False))
        self._runtime, self._address, self._stamp, self._idle = runtime, address, stamp, idle
        self._used = time.monotonic()

    async def on_tick(self, counter: int) -> bool:
        idle = time.monotonic() - self._used > self._idle and not self.server_state.tasks
        outdated = not self._address.exists() or local.stamp() != self._stamp
        return await super().on_tick(counter) or idle or outdated or self._runtime.is_superseded


def serve(idle: float) -> bool:
    """False if another is running."""
    folder, stamp = destination.folder(None), local.stamp()
    address = folder / local.ADDRESS
    with ExitStack() as stack:
        if not stack.enter_context(private_files.Lock(folder / local.LOCK, 1)):
            return False
        runtime = stack.enter_context(closing(Runtime(Config.load(), wait_for_download=False)))
        ctx, name = runtime.context(DEFAULT_WORKSPACE), _token_name(folder)
        channels = destination.private_channels(None)
        secret = tokens.issue(ctx, name, channels=channels, replace=True)

        @stack.callback
        def revoke() -> None:
            with suppress(RelembraError):
                tokens.revoke(ctx, [tokens.named(ctx, name).id])

        upkeep = Upkeep(runtime, [])
        upkeep.start()
        stack.callback(upkeep.stop)
        # The index and the model load now, so that no prompt waits for them.
        briefing.for_prompt(
            TokenCaller.of(ctx, name, name).ctx, Occasion(at=datetime.now(UTC)), name
        )
        server = _Server(create_app(runtime, {}), runtime, address, stamp, idle)
        # Uvicorn raises the signal again once it has stopped, which must not end us half closed.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        listening = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        private_files.write(
            address, {"url": url, "token": secret, "pid": os.getpid(), "stamp": stamp}
        )
        stack.callback(address.unlink, missing_ok=True)
        with private_files.Lock(address, 5):
            server.run([listening])
    return True


def _token_name(folder: Path) -> str:
    """The same at each start, and not that of another server on the same database."""
    host = re.sub(r"[^\w.-]", "-", socket.gethostname())[:60]
    return f"{folder.name}@{host}"
