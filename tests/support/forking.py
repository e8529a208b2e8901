"""Starts `relembra serve` from a process that has done its imports, five times as fast."""

import gc
import multiprocessing
import os
import sys
from pathlib import Path

from tests.support.process import Server

_HEAVY = ["adapters.cli.main", "adapters.cli.server.serve", "adapters.slack.platform"]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([*_HEAVY, "adapters.discord.platform", __name__])


class _Child(_FORKS.Process):
    """With what `Server` needs of a `Popen`."""

    def poll(self) -> int | None:
        return self.exitcode

    def wait(self, timeout: float | None = None) -> int | None:
        self.join(timeout)
        return self.exitcode


class ForkedServer(Server):
    def spawn(self, log: Path, environment: dict[str, str]) -> _Child:
        child = _Child(target=_serve, args=(log, environment), daemon=True)
        child.start()
        return child


def _serve(log: Path, environment: dict[str, str]) -> None:
    from adapters.cli.main import main

    # Going over the parent's objects would copy each of its pages.
    gc.freeze()
    os.environ.clear()
    os.environ.update(environment)
    with log.open("a") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    sys.argv = ["relembra", "serve", "--port", "0"]
    main()
