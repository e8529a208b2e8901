"""Learns from what an agent's machine reports: what it used, and what cured its errors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from memory_core.context import Context, retried
from memory_core.errors import InvalidInputError
from memory_core.extraction import cure_steps
from memory_core.extraction.error_match import similarity
from memory_core.extraction.find_errors import errors_in
from memory_core.extraction.signatures import signature
from memory_core.hebbian import inputs
from memory_core.hebbian.graph import event_log, keys, sessions
from memory_core.hebbian.learn import cures, record
from memory_core.hebbian.learn.cures import Trial
from memory_core.hebbian.learn.record import Occasion
from memory_core.store.database import Connection
from memory_core.store.graph import graphs, hook_attempts, rows
from memory_core.store.graph.events import Use
from memory_core.store.graph.hook_attempts import Attempt
from memory_core.store.graph.rows import Neuron

MAX_AGE = timedelta(days=7)
# A pass that comes this long after a failure says little about it.
_PATIENCE = timedelta(hours=2)
_FIX_FILES = 10
_SHELLS = ("Bash", "PowerShell")


@dataclass(frozen=True, slots=True, kw_only=True)
class Activity:
    """One tool call or save. Older hooks send no `trials`, but a `check` for each command."""

    id: str
    at: datetime
    session: str
    project: str
    project_name: str
    channel: str | None
    tool: str | None
    files: Sequence[str]
    edited: bool
    context: str | None
    check: str | None
    error: str | None
    renamed: Sequence[tuple[str, str]]
    trials: Sequence[Trial] = ()


@retried
def learn(ctx: Context, seen: Activity) -> bool:
    """Take all of it or nothing. False if it was taken before."""
    now = datetime.now(UTC)
    if now - seen.at > MAX_AGE:
        message = f"The event is over {MAX_AGE.days} days old. Check that machine's clock."
        raise InvalidInputError("at", "range", message)
    place = inputs.Place(ctx, seen.session, seen.project, seen.channel, min(seen.at, now))
    on = replace(place.occasion, label=inputs.label(seen.project_name))
    files = [place.file(name)[1] for name in seen.files]
    renamed = [(place.file(old)[1], place.file(new)[1]) for old, new in seen.renamed]
    trials = [_checked(place, trial) for trial in seen.trials]
    context = inputs.optional("context", seen.context)[: sessions.MAX_CONTEXT]
    errors = errors_in(inputs.error(seen.error)) if seen.error and seen.error.strip() else []
    used = {
        "tool": [inputs.tool(seen.tool)] if seen.tool else [],
        "file": files,
        "error": [signature(error).headline for error in errors[-1:]],
    }
    with ctx.write() as connection:
        if not hook_attempts.receive(connection, ctx.actor(connection), seen.id, now):
            return False
        _follow(ctx, connection, on, renamed)
        for kind, names in used.items():
            if names:
                record.record(
                    ctx, kind, {on: names}, context, _use(seen) if kind == "file" else "fire"
                )
        _infer(ctx, connection, on, replace(seen, files=files), errors[-1] if errors else None)
        for trial in trials:
            cures.learn(ctx, connection, on, trial)
    return True


def _checked(place: inputs.Place, trial: Trial) -> Trial:
    if bool(trial.steps) == bool(trial.files):
        raise InvalidInputError("trials", "malformed", "A trial has either steps or files.")
    if not all(cure_steps.is_valid(*step) for step in trial.steps):
        message = "A step may only name a program, a package, a variable, an option or a folder."
        raise InvalidInputError("steps", "malformed", message)
    files = [place.file(name)[1] for name in trial.files]
    return replace(trial, error=inputs.error(trial.error), files=files)


def _use(seen: Activity) -> Use:
    """An agent reads a file before it changes it, so one first seen as it is written is new."""
    if seen.edited:
        return "make" if seen.tool in ("Write", *_SHELLS) else "edit"
    return "find" if seen.tool in ("Grep", "Glob", *_SHELLS) else "fire"


def _infer(
    ctx: Context, connection: Connection, on: Occasion, seen: Activity, error: str | None
) -> None:
    """For an older hook: a check fails, files are edited, and the same check passes."""
    actor_id = ctx.actor(connection)
    session_id = keys.session(f"{on.session}\0{on.project}\0{on.channel}", actor_id)
    failing = {
        a.command: a for a in hook_attempts.of_session(connection, session_id, on.at - _PATIENCE)
    }
    before = failing.get(seen.check or "")
    if seen.check and error:
        # Edits that only turned one error into another fixed neither for sure.
        same = before and similarity(signature(before.error), signature(error))
        tried = before.files if before and same else []
        hook_attempts.save(
            connection, Attempt(session_id, seen.check, actor_id, on.at, error, tried)
        )
    elif before:
        hook_attempts.remove(connection, before)
        if before.files and not seen.error:
            cures.learn(ctx, connection, on, Trial(error=before.error, files=before.files))
    elif seen.edited and not seen.error:
        for attempt in failing.values():
            edited = [*(name for name in attempt.files if name not in seen.files), *seen.files]
            hook_attempts.save(connection, attempt._replace(files=edited[-_FIX_FILES:]))


def _follow(
    ctx: Context, connection: Connection, on: Occasion, renamed: Sequence[tuple[str, str]]
) -> None:
    """Only the renames of files that a graph knows are logged, or that one being rebuilt may."""
    if not (moves := [(old, new) for old, new in renamed if old != new]):
        return
    own = [g for g in graphs.every(connection, ctx.workspace_id) if g.project == on.project]
    if not any(graph.stale for graph in own):
        ids = [keys.neuron("file", old) for old, _ in moves]
        known = {n for graph in own for n in rows.by_id(connection, Neuron, graph.id, ids)}
        moves = [move for move, number in zip(moves, ids, strict=True) if number in known]
    if moves:
        base = record.event(ctx, connection, on.channel, on.at, project=on.project)
        event_log.log_moves(ctx, connection, [base._replace(verb="move", items=moves)])
