"""What a hook asks of its server while the editor waits, and what it leaves to a flusher."""

import time
from pathlib import Path

from adapters.agents import (
    checkouts,
    destination,
    launching,
    local,
    lost_context,
    private_files,
    spool,
    status,
)
from adapters.agents.destination import Team
from adapters.agents.transport import NOT_OURS, RequestError, call

_ANSWER_SECONDS = 1.5
# With the answer's, this stays within the hook's deadline.
_START_SECONDS = 2


def briefing(where: Path, session: str, field: str, text: str, limit: int) -> str:
    """What the team knows about a prompt or an error; "" if the server can't say so at once."""
    team, project = destination.team(), checkouts.project_at(where)
    folder, (channel, workspace) = destination.folder(team), destination.route_at(team, project.key)
    if not channel or status.is_resting(folder):
        return ""
    question: dict[str, object] = {**spool.origin(session, project, channel, workspace)}
    question[field] = spool.masked(text, limit)
    if afresh := lost_context.is_marked(session):
        question["afresh"] = True
    if not (server := team or _local_server(folder)):
        return ""
    try:
        told = call(server, "briefing", question, _ANSWER_SECONDS).get("text")
        if not isinstance(told, str):
            raise RequestError(NOT_OURS)
    except RequestError as error:
        status.failed(folder, str(error), slow=error.slow)
        if error.slow:
            # The server counts as told what it answers too late.
            lost_context.mark(session)
        return ""
    if afresh:
        lost_context.unmark(session)
    status.answered(folder)
    return told


def flush_later(*, warm: bool = False) -> None:
    """A flusher also starts the local server, and finds out when a slow one is back."""
    team = destination.team()
    folder = destination.folder(team)
    wanted = spool.parts(folder) or status.is_resting(folder)
    wanted = wanted or (warm and not team and not local.running(folder))
    if wanted and not private_files.is_locked(folder / spool.FLUSH_LOCK):
        launching.start_quickly([launching.program("relembra-hook"), "--flush"])


def _local_server(folder: Path) -> Team | None:
    if server := local.running(folder):
        return server
    flush_later(warm=True)
    deadline = time.monotonic() + _START_SECONDS
    while not server and time.monotonic() < deadline and not status.is_resting(folder):
        time.sleep(0.02)
        server = local.running(folder)
    return server
