"""What `doctor` says of the hooks, which fail in silence so that the editor goes on."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from adapters.agents import checkouts, destination, handlers, local, private_files, spool, status
from adapters.agents.destination import Team
from adapters.agents.installers import clients
from adapters.agents.installers.connection import (
    STRANDED,
    STRANDED_CURE,
    WITHOUT_STEPS,
    WITHOUT_STEPS_CURE,
)
from adapters.agents.transport import RequestError, call
from adapters.cli import output
from bot.platform import Finding
from memory_core.errors import ConfigError

_SUBJECT = "Hooks"
_ASKING_SECONDS = 5
# Events wait for the end of a turn, which seldom takes this long.
_STUCK_SECONDS = 3600
_FAILURE_SECONDS = 86400


def examine() -> Iterator[Finding]:
    """Nothing, on a machine with no client set up, no hook that has run and no team's server."""
    yield from _clients()
    try:
        team = destination.team()
    except ConfigError as error:
        yield Finding("failure", _SUBJECT, str(error))
        return
    if not (team or private_files.home().exists()):
        return
    folder = destination.folder(team)
    server, workspace = _team_server(team, folder) if team else (_local_server(folder), "")
    yield server
    for root in destination.stranded(team, workspace) if team else ():
        yield Finding("warning", _SUBJECT, f"{root} {STRANDED}", STRANDED_CURE)
    for root in destination.without_steps(team):
        yield Finding("warning", _SUBJECT, f"{root} {WITHOUT_STEPS}", WITHOUT_STEPS_CURE)
    yield from _repository(team, workspace)
    yield from _waiting(folder, blocked=server.level != "ok")
    for reason, (count, at) in status.losses(folder).items():
        yield Finding("warning", _SUBJECT, f"events dropped: {count}, last at {_at(at)}. {reason}")
    for other in sorted(
        {part.parent for part in private_files.home().glob("*/*.jsonl")} - {folder}
    ):
        detail = f"events for a server that is no longer in use: {len(_events(other))}"
        yield Finding("warning", _SUBJECT, detail, f"Go back to it, or delete {other}.")
    failure = private_files.read(handlers.failure_file())
    if time.time() - failure.get("at", 0) < _FAILURE_SECONDS:
        detail = f"one failed at {_at(failure['at'])}: {failure['cause']}"
        yield Finding("warning", _SUBJECT, detail)


def _clients() -> Iterator[Finding]:
    for client, plan in clients.installed():
        if plan.changes:
            files = ", ".join(str(change.path) for change in plan.changes)
            detail = f"{client} has missing or outdated entries in {files}"
            yield Finding("warning", _SUBJECT, detail, f"Run `relembra install {client}`.")
        elif plan.obstacles:
            yield Finding("warning", _SUBJECT, f"{client} skips them", " ".join(plan.obstacles))
        else:
            yield Finding("ok", _SUBJECT, f"{client} is set up")


def _team_server(team: Team, folder: Path) -> tuple[Finding, str]:
    """With the token's workspace, if the server names it."""
    outage, address = status.outage(folder), spool.masked(team.url, 300)
    since = f", since {_at(outage['since'])}" if outage else ""
    try:
        me = call(team, "me", None, _ASKING_SECONDS)
    except RequestError as error:
        cure = (
            "Run the install line that /memory-connect gives."
            if error.status == 401
            else "Start the server, or check its address. Until then, prompts get no memories."
        )
        return Finding("failure", _SUBJECT, f"{address} is of no use{since}: {error}", cure), ""
    workspace = str(me.get("workspace", ""))
    if me.get("scope") == "read":
        cure = "Install again with a token that writes."
        return Finding("warning", _SUBJECT, f"{address} lets this token only read", cure), workspace
    if outage:
        detail = f"{address} answers now, but at {_at(outage['at'])} {outage['problem']}"
        return Finding("warning", _SUBJECT, detail, "The next prompt tries again."), workspace
    return Finding("ok", _SUBJECT, f"they report to {address} as {me.get('name')}"), workspace


def _local_server(folder: Path) -> Finding:
    if outage := status.outage(folder):
        detail = f"the local server has failed since {_at(outage['since'])}: {outage['problem']}"
        cure = f"Its log is {folder / local.LOG}. The next prompt tries again."
        return Finding("warning", _SUBJECT, detail, cure)
    state = "is running" if local.running(folder) else "starts when they need it"
    return Finding("ok", _SUBJECT, f"they use this machine's database, whose server {state}")


def _repository(team: Team | None, workspace: str) -> Iterator[Finding]:
    project = checkouts.project_at(Path.cwd())
    chosen = destination.choice(team, project.key)
    if not project.key or (chosen and chosen.enabled and not chosen.fits(team, workspace)):
        return
    if channel := destination.channel_for(project):
        yield Finding("ok", _SUBJECT, f"{project.name} reports to {channel}")
    else:
        detail = f"{project.name} is not enabled, so it sends nothing and gets no memories"
        yield Finding("warning", _SUBJECT, detail, "Run `relembra projects enable`, if it should.")


def _waiting(folder: Path, *, blocked: bool) -> Iterator[Finding]:
    if not (events := _events(folder)):
        return
    oldest = min(event["at"] for event in events)
    facts = f"{len(events)}, the oldest from {_at(oldest)}"
    if blocked or time.time() - oldest > _STUCK_SECONDS:
        cure = "They are kept for 7 days. A prompt sends them, and so does `relembra-hook --flush`."
        yield Finding("warning", _SUBJECT, f"events stuck: {facts}", cure)
    else:
        yield Finding("ok", _SUBJECT, f"events waiting for the end of a turn: {facts}")


def _events(folder: Path) -> "list[spool.Event]":
    return [event for part in spool.parts(folder) for event in spool.read(part)]


def _at(moment: float) -> str:
    return output.when(datetime.fromtimestamp(moment, UTC))
