"""Finds the local server, or starts it.

The server keeps its address file locked for as long as it listens. An unlocked one is stale, and
its port may be another program's by now.
"""

import os
import time
from pathlib import Path

from adapters.agents import destination, launching, private_files
from adapters.agents.destination import Team
from adapters.agents.transport import RequestError
from memory_core import locations

ADDRESS = "server.json"
LOCK = "server.lock"
LOG = "server.log"

_START_SECONDS = 40
_MAX_LOG = 2**20


def running(folder: Path) -> Team | None:
    found = (
        private_files.read(folder / ADDRESS) if private_files.is_locked(folder / ADDRESS) else None
    )
    return Team(found["url"], found["token"]) if found and found["stamp"] == stamp() else None


def stamp() -> list[int]:
    """Changes with the files that the server reads as it starts. It then makes way for another."""
    config = Path(os.environ.get("RELEMBRA_CONFIG") or locations.config_file()).expanduser()
    return [file.stat().st_mtime_ns for file in (config, destination.file()) if file.exists()]


def started(folder: Path) -> Team:
    """Only the holder of the flusher's lock calls this, so hooks never race to start one."""
    deadline, process = time.monotonic() + _START_SECONDS, None
    log = folder / LOG
    while not (server := running(folder)):
        if time.monotonic() > deadline:
            raise RequestError(f"it did not start in time; see {log}", slow=True)
        # A server that holds the lock and has no address is on its way up, or down.
        if not private_files.is_locked(folder / LOCK):
            if process is None:
                long = log.exists() and log.stat().st_size > _MAX_LOG
                flags = os.O_WRONLY | os.O_APPEND | (os.O_TRUNC if long else 0)
                with os.fdopen(private_files.opened(log, flags), "ab") as stream:
                    command = [launching.program("relembra"), "local-server"]
                    process = launching.start(command, stream.fileno())
            elif process.poll() is not None:
                last = log.read_text("utf-8", "replace").strip().rpartition("\n")[2][:300]
                raise RequestError(f"it could not start ({last.rstrip('.')})", slow=True)
        time.sleep(0.02)
    return server
