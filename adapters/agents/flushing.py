"""Sends a spool to its server, in order, one flusher at a time."""

import time
from collections import Counter
from pathlib import Path
from typing import Any

from adapters.agents import destination, local, private_files, renames, spool, status
from adapters.agents.destination import PUBLIC, Team
from adapters.agents.transport import NOT_OURS, RequestError, call

_SECONDS = 60
_REQUEST_SECONDS = 20
_BATCH = 100
_NEVER_TAKEN = (400, 413, 422)
_TOO_OLD = "They waited for more than 7 days."

_Events = list[dict[str, Any]]


def flush(team: Team | None, *, warm: bool = False) -> None:
    """Send what is spooled, within about a minute. What goes wrong is kept for `doctor`.

    With `warm`, reach the server even if nothing is spooled, and leave if another flusher is.
    """
    folder, deadline = destination.folder(team), time.monotonic() + _SECONDS
    # A hook that finds a flusher at work starts no other, so each looks again once it has let go.
    while (warm or spool.parts(folder)) and time.monotonic() < deadline:
        with private_files.Lock(folder / spool.FLUSH_LOCK, 0.1 if warm else _SECONDS) as held:
            if not held:
                return
            _expire(folder)
            _release_renames(folder)
            try:
                server = team or local.started(folder)
                if not spool.parts(folder):
                    call(server, "me", None, _REQUEST_SECONDS)
                    status.answered(folder)
                while time.monotonic() < deadline and (part := spool.oldest(folder)):
                    _send_part(team, server, part, deadline)
            except RequestError as error:
                status.failed(folder, str(error), slow=error.slow)
                return
            except OSError as error:
                status.failed(folder, f"the flusher failed ({error})", slow=not team)
                return
        warm = False


def _expire(folder: Path) -> None:
    """Drop what a server would refuse as too old, also from spools that are no longer in use."""
    horizon = time.time() - spool.MAX_AGE
    for part in folder.parent.glob("*/*.jsonl"):
        with private_files.Lock(part.with_name(spool.LOCK), 1):
            if part.exists() and part.stat().st_mtime < horizon:
                status.lost(part.parent, _TOO_OLD, len(spool.read(part)))
                part.unlink()


def _release_renames(folder: Path) -> None:
    for root, moves in renames.landed(folder):
        spool.report(root, session="renames", renamed=moves, landed=True)


def _send_part(team: Team | None, server: Team, part: Path, deadline: float) -> None:
    events, size = _still_due(team, part), _BATCH
    while events and time.monotonic() < deadline:
        batch = events[:size]
        try:
            refusals = _send(server, batch)
        except RequestError as error:
            if error.status == 429 and time.monotonic() + error.retry < deadline:
                time.sleep(error.retry)
                continue
            if error.status not in _NEVER_TAKEN:
                raise
            # One bad event must not take the others with it, nor stand in their way.
            if len(batch) > 1:
                size = len(batch) // 2
                continue
            refusals = [f"The server could not read them: {error}."]
        status.answered(part.parent)
        for reason, count in Counter(refusals).items():
            status.lost(part.parent, reason, count)
        events, size = events[len(batch) :], min(2 * size, _BATCH)
        spool.keep(part, events)


def _still_due(team: Team | None, part: Path) -> _Events:
    """Leave out what is too old, or from a repository that has been disabled since."""
    spooled, horizon = spool.read(part), time.time() - spool.MAX_AGE
    recent = [event for event in spooled if event["at"] >= horizon]
    if len(recent) < len(spooled):
        status.lost(part.parent, _TOO_OLD, len(spooled) - len(recent))
    now = {key: destination.route_at(team, key)[0] for key in {e["project"] for e in recent}}
    # If the repository has changed channel meanwhile, nothing private becomes public.
    events = [
        event if now[event["project"]] == PUBLIC else event | {"channel": now[event["project"]]}
        for event in recent
        if now[event["project"]]
    ]
    if not events or events != spooled:
        spool.keep(part, events)
    return events


def _send(server: Team, events: _Events) -> list[str]:
    """The reason for each event that was refused."""
    answer = call(server, "activity", {"events": events}, _REQUEST_SECONDS)
    try:
        if isinstance(answer["accepted"], int):
            return [spool.masked(str(one["reason"]), 300) for one in answer["refused"]]
    except (KeyError, TypeError):
        pass
    raise RequestError(NOT_OURS)
