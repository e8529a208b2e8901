"""The files' part of a briefing: those that a prompt is likely to need, and one that is fading."""

from memory_core.answering import told
from memory_core.context import Context
from memory_core.hebbian.graph import visible
from memory_core.hebbian.learn.record import Occasion
from memory_core.hebbian.recall import for_prompt, reports

_FADING_MYELIN, _FADING_DAYS = 0.15, 7


def entries(ctx: Context, on: Occasion, prompt: str, *, checkout: bool) -> dict[told.Key, str]:
    """With a `checkout`, the hook names the files itself, from `for_prompt.leads`."""
    fading: dict[told.Key, str] = {("fading", line): line for line in _fading(ctx, on)}
    files = [] if checkout else for_prompt.files(ctx, on, prompt)
    return {("file", on.project, one.path): one.line for one in files} | fading


def _fading(ctx: Context, on: Occasion) -> list[str]:
    """Said once, as a session starts."""
    with visible.looking(ctx) as seen:
        if any(visible.session(ctx, seen, graph, on.session) for graph in seen.of(on.project)):
            return []
    idle = reports.stale(ctx, on.project, on.at, _FADING_DAYS)
    return [
        " ".join(f"[fading] {file.name} was a superhighway, much used by the team,".split())
        + f" but has not been opened for {(on.at - file.last_used).days} days."
        for file in idle
        if file.project == on.project and file.myelin >= _FADING_MYELIN
    ][:1]
