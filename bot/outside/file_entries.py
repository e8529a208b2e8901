"""The files' part of a briefing: those that a prompt is likely to need, and one that is fading."""

from bot.render import fence
from memory_core.answering import told
from memory_core.context import Context
from memory_core.hebbian.graph import sessions, visible
from memory_core.hebbian.learn import record
from memory_core.hebbian.learn.record import Occasion
from memory_core.hebbian.recall import reports, suggest

_FILES = 5
_FADING_MYELIN, _FADING_DAYS = 0.15, 7


def entries(ctx: Context, on: Occasion, prompt: str) -> dict[told.Key, str]:
    """With a session, the prompt becomes its intent, and the files count as suggested to it."""
    gist_of = prompt[: sessions.MAX_CONTEXT]
    known = suggest.recall(ctx, on, gist_of, _FILES, elsewhere=False)
    files = suggest.within((one for one in known if one.project == on.project), limit=_FILES)
    lines: dict[told.Key, str] = {
        ("file", on.project, one.name): fence.suggestion(one.suggestion) for one in files
    }
    lines |= {("fading", line): line for line in _fading(ctx, on)}
    if on.session:
        record.asked(ctx, on, gist_of, suggest.volunteered(files))
    return lines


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
