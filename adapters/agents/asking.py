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
from memory_core.locations import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_PROMPT = 10_000
_NOTHING = {"text": ""}
_ANSWER_SECONDS = 1.5
# With the answer's, this stays within the hook's deadline.
_START_SECONDS = 2


def about_prompt(where: Path, session: str, prompt: str) -> str:
    """What the team knows about a prompt, and the files that this checkout has for it."""
    from adapters.agents import listing

    project = checkouts.project_at(where)
    if destination.channel_for(project) is None:
        return ""
    prompt, checkout = _both_ends(prompt), listing.of(project.root)
    answer = _ask(project, session, {"prompt": prompt, "checkout": checkout is not None})
    if checkout is None:
        return str(answer["text"])
    from adapters.agents import named_files

    return named_files.added(answer["text"], checkout, session, prompt, answer.get("leads") or {})


def about_error(where: Path, session: str, error: str) -> str:
    question = {"error": spool.masked(error, spool.MAX_ERROR)}
    return str(_ask(checkouts.project_at(where), session, question)["text"])


def _both_ends(prompt: str) -> str:
    """The subject may come before a long log, or after long instructions."""
    if len(prompt) <= _MAX_PROMPT:
        return spool.masked(prompt, _MAX_PROMPT)
    half = _MAX_PROMPT // 2
    # Masked with room to spare, since half a secret no longer looks like one.
    end = spool.masked(prompt[-5 * half :], 10 * half)[1 - half :]
    return f"{spool.masked(prompt, half)}\n{end}"


def _ask(project: Project, session: str, about: "dict[str, Any]") -> "dict[str, Any]":
    """Its text is empty if the server can't answer at once."""
    team = destination.team()
    folder, (channel, workspace) = destination.folder(team), destination.route_at(team, project.key)
    if not channel or status.is_resting(folder):
        return _NOTHING
    question = about | spool.origin(session, project, channel, workspace)
    if afresh := lost_context.is_marked(session):
        question["afresh"] = True
    if not (server := team or _local_server(folder)):
        return _NOTHING
    try:
        needed_next = "adapters.agents.named_files" if about.get("checkout") else ""
        answer = call(server, "briefing", question, _ANSWER_SECONDS, preload=needed_next)
        if not isinstance(answer.get("text"), str):
            raise RequestError(NOT_OURS)
    except RequestError as error:
        status.failed(folder, str(error), slow=error.slow)
        if error.slow:
            # The server counts as told what it answers too late.
            lost_context.mark(session)
        return _NOTHING
    if afresh:
        lost_context.unmark(session)
    status.answered(folder)
    return answer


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
