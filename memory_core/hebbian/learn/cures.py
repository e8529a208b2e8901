"""Counts how often what an agent changed got a command past an error, and how often it did not."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory_core.context import Context
from memory_core.extraction import error_lacks
from memory_core.hebbian.learn import fixes, record
from memory_core.hebbian.learn.record import Occasion
from memory_core.store.database import Connection


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """What differed between a command that failed and a later one, and whether that helped."""

    error: str
    steps: Sequence[tuple[str, str]] = ()
    files: Sequence[str] = ()
    worked: bool = True


def learn(ctx: Context, connection: Connection, on: Occasion, trial: Trial) -> None:
    """A change that failed is kept only if it is a known cure."""
    lacks = error_lacks.lacks_in(trial.error)
    error = error_lacks.wording(lacks[-1]) if lacks else trial.error
    base = record.event(ctx, connection, on.channel, on.at, project=on.project)
    new = fixes.recorded(
        error,
        trial.files,
        "",
        project=base.project,
        channel_id=base.channel_id,
        actor_id=base.actor_id,
        at=base.at,
    )
    if trial.worked:
        if trial.files:
            record.link_fix(ctx, connection, on, error, trial.files)
        fixes.learn(ctx, connection, new._replace(steps=[*map(list, trial.steps)], worked=1))
        return
    for match in fixes.matching_in(ctx, connection, error, on.project):
        steps, files = [(step.kind, step.name) for step in match.fix.steps], match.fix.files
        if match.fix.worked and {*steps} <= {*trial.steps} and {*files} <= {*trial.files}:
            failure = new._replace(steps=[*map(list, steps)], files=[*files], failed=1)
            fixes.learn(ctx, connection, failure)
