"""What went wrong with a destination: for `doctor` to tell, and for hooks not to wait on again."""

import time
from pathlib import Path

from adapters.agents import private_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REST_SECONDS = 600
_MAX_REASONS = 10
_REASON_SECONDS = 7 * 86400


def failed(folder: Path, problem: str, *, slow: bool) -> None:
    """After a `slow` failure, hooks leave it to the flusher to find out when the server is back."""
    now = time.time()
    record = {"problem": problem, "since": outage(folder).get("since", now), "at": now}
    private_files.write(folder / "outage.json", record | {"slow": slow})


def answered(folder: Path) -> None:
    (folder / "outage.json").unlink(missing_ok=True)


def outage(folder: Path) -> "dict[str, Any]":
    """Its `problem`, and `since` when; empty if the last request was answered."""
    return private_files.read(folder / "outage.json")


def is_resting(folder: Path) -> bool:
    last = outage(folder)
    return bool(last.get("slow")) and 0 <= time.time() - last["at"] < _REST_SECONDS


def lost(folder: Path, reason: str, count: int = 1) -> None:
    with private_files.Lock(folder / "lost.lock", 1):
        known = losses(folder)
        known[reason] = (known.pop(reason, (0, 0))[0] + count, time.time())
        private_files.write(folder / "lost.json", dict(list(known.items())[-_MAX_REASONS:]))


def losses(folder: Path) -> dict[str, tuple[int, float]]:
    """For each reason given in the past week, how many events were dropped, and when last."""
    known = private_files.read(folder / "lost.json").items()
    return {why: (n, at) for why, (n, at) in known if time.time() - at < _REASON_SECONDS}
