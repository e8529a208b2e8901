"""Whether a watcher is running, on what, and where that goes."""

from pathlib import Path
from typing import Any

from adapters.agents import destination, private_files
from memory_core import locations


def lock() -> Path:
    """Held by the one watcher that may run: a second would count each save twice."""
    return private_files.home() / "watcher.lock"


def file() -> Path:
    return private_files.home() / "watcher.json"


def running() -> dict[str, Any]:
    """The watcher's `pid` and `folders`; empty if none runs."""
    return private_files.read(file()) if private_files.is_locked(lock()) else {}


def channel(root: Path) -> str | None:
    project = locations.project_at(root)
    return destination.channel_for(project) if project else None


def reporting(root: Path) -> str:
    team, named = destination.team(), channel(root)
    where = team.url if team else "the local database"
    if named:
        return f"{root} reports to {where}, as {named}."
    return f"{root} is not enabled for {where}. `relembra projects enable` in it turns it on."
