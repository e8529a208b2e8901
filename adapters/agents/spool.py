"""Events that wait on disk for their server.

Writers append to one file. When it is full, or a flusher wants it, it is sealed under a name that
sorts by time, and only flushers touch it from then on.
"""

import json
import os
import time
from collections.abc import Iterable
from pathlib import Path

from adapters.agents import checkouts, destination, private_files
from memory_core.locations import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Event = dict[str, Any]

MAX_AGE = 7 * 86400
MAX_FILES = 100
MAX_CONTEXT = 1000
MAX_ERROR = 20_000
LOCK = "spool.lock"
FLUSH_LOCK = "flush.lock"
_MAX_SESSION = 200
_PART_BYTES = 256 * 1024
_MAX_PARTS = 32
_OPEN = "open.jsonl"


def report(
    cwd_or_root: str | Path,
    *,
    session: str,
    files: Iterable[str | Path] = (),
    tool: str | None = None,
    edited: bool = False,
    context: str = "",
    error: str = "",
    trials: "Iterable[Event]" = (),
    renamed: Iterable[tuple[str | Path, str | Path]] = (),
    landed: bool = False,
) -> None:
    """Spool one event, given absolute paths, if this repository may report. Secrets are masked.

    What is `renamed` waits for the default branch, unless it is known to have `landed` there.
    """
    server, project = destination.team(), checkouts.project_at(Path(cwd_or_root))
    channel, workspace = destination.route_at(server, project.key)
    if not channel:
        return
    paths = checkouts.paths_in(project, files)[:MAX_FILES]
    pairs = (checkouts.paths_in(project, pair) for pair in renamed)
    if (moves := [pair for pair in pairs if len(pair) == 2][:MAX_FILES]) and not landed:
        from adapters.agents import renames

        moves = [] if renames.hold(destination.folder(server), project, moves) else moves
    facts = {
        "tool": tool,
        "files": paths,
        "edited": edited and bool(paths),
        "context": masked(context, MAX_CONTEXT),
        "error": masked(error, MAX_ERROR),
        "renamed": moves,
        "trials": [
            trial for trial in trials if trial["files"] or destination.sends_steps(server, project)
        ],
    }
    if paths or tool or facts["error"] or facts["renamed"]:
        event = {"id": os.urandom(16).hex(), "at": time.time()}
        event |= origin(session, project, channel, workspace)
        _append(destination.folder(server), event | {k: v for k, v in facts.items() if v})


def origin(session: str, project: Project, channel: str, workspace: str) -> dict[str, str]:
    """What every request says of where it comes from."""
    return {
        "session": session[:_MAX_SESSION],
        "project": project.key,
        "project_name": project.name,
        "channel": channel,
        "workspace": workspace,
    }


def masked(text: str, limit: int) -> str:
    if not text:
        return ""
    from memory_core.redaction import redact

    # Cut last, with room to spare: half a secret no longer looks like one.
    return redact(text[: limit + 20_000].replace("\0", ""))[:limit].strip()


def encoded(data: object) -> bytes:
    """JSON without the lone surrogates that a server could not store."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def parts(folder: Path) -> list[Path]:
    """The files that hold events, oldest first."""
    try:
        return sorted(file for file in folder.iterdir() if file.suffix == ".jsonl")
    except OSError:
        return []


def oldest(folder: Path) -> Path | None:
    """The next part to send, which no writer will add to."""
    with private_files.Lock(folder / LOCK, 5):
        first = next(iter(parts(folder)), None)
        return _seal(first) if first and first.name == _OPEN else first


def read(part: Path) -> "list[Event]":
    try:
        lines = part.read_bytes().split(b"\n")
    except FileNotFoundError:
        return []
    events = []
    for line in filter(None, lines):
        try:
            event = json.loads(line)
            if event["id"] and event["at"] > 0 and event["channel"] and "project" in event:
                events.append(event)
        except (ValueError, KeyError, TypeError):
            continue
    return events


def keep(part: Path, events: "list[Event]") -> None:
    """Leave only these in a part that no writer is adding to."""
    if events:
        private_files.replace(part, b"\n".join(map(encoded, events)))
    else:
        part.unlink(missing_ok=True)


def drop(folder: Path, projects: set[str]) -> None:
    """Take out these projects' events, once a flusher, which would put them back, has let go."""
    if parts(folder):
        with private_files.Lock(folder / FLUSH_LOCK, 90), private_files.Lock(folder / LOCK, 5):
            for part in parts(folder):
                keep(part, [event for event in read(part) if event["project"] not in projects])


def _append(folder: Path, event: "Event") -> None:
    # Without the lock the line is still written: at worst it misses this flush's part.
    with private_files.Lock(folder / LOCK, 1) as held:
        descriptor = private_files.opened(folder / _OPEN, os.O_WRONLY | os.O_APPEND)
        try:
            # The line break comes first, so that a line torn by a crash spoils no other.
            os.write(descriptor, b"\n" + encoded(event))
            full = os.fstat(descriptor).st_size >= _PART_BYTES
        finally:
            os.close(descriptor)
        if full and held:
            _seal(folder / _OPEN)
            for part in parts(folder)[:-_MAX_PARTS]:
                from adapters.agents import status

                status.lost(folder, "The spool was full.", len(read(part)))
                part.unlink(missing_ok=True)


def _seal(part: Path) -> Path:
    return part.rename(part.with_stem(f"{time.time_ns():020}"))
