"""What fixed an error before: learned from `resolve`, solved threads and hooks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from memory_core import access
from memory_core.context import Context
from memory_core.extraction import error_keys, error_lacks
from memory_core.extraction.error_blocks import Role
from memory_core.extraction.error_keys import VERSION
from memory_core.extraction.error_match import similarity
from memory_core.extraction.error_pastes import readings
from memory_core.extraction.error_tokens import Kind
from memory_core.extraction.find_errors import MAX_ERRORS
from memory_core.extraction.signatures import Break, Signature, Word, signature
from memory_core.extraction.solutions import Solution, solutions_of
from memory_core.hebbian.graph import event_log, renames
from memory_core.hebbian.learn import fix_confidence, mentions
from memory_core.hebbian.results import Fix, Step
from memory_core.model import Stored, Turn
from memory_core.store.database import Connection
from memory_core.store.graph import fixes
from memory_core.store.graph.fixes import Known, Recorded
from memory_core.store.memory import memories

# Of a long trace, the two ends hold the error.
_KEPT_END = 4000
_BATCH = 200
# A fix is volunteered from this confidence up.
# One person's "didn't help" leaves a fix above this, and a second one's takes it below.
SURE = 0.45
# How many stored errors are aligned with a message: those that share the most keys with it.
_COMPARED = 30


@dataclass(frozen=True, slots=True)
class Match:
    """A fix, with the ids that only the core and the bot deal in."""

    fix: Fix
    id: int
    thread_id: int | None


def recorded(
    error: str,
    files: Sequence[str],
    note: str,
    *,
    project: str,
    channel_id: int,
    actor_id: int,
    at: datetime,
    memory_id: int | None = None,
) -> Recorded:
    kept = error if len(error) <= 2 * _KEPT_END else f"{error[:_KEPT_END]}\n{error[-_KEPT_END:]}"
    return Recorded(
        kept, *_signed(error), list(files), note, project, channel_id, actor_id, at, memory_id
    )


def refresh(ctx: Context) -> None:
    """Store the signatures of an earlier release's fixes anew, so that no read has to make them."""
    while True:
        with ctx.read() as connection:
            batch = [*map(_current, fixes.outdated(connection, ctx.workspace_id, VERSION, _BATCH))]
        if not batch:
            return
        with ctx.write() as connection:
            for fix in batch:
                fixes.set_signature(connection, fix)
            if not fixes.outdated(connection, ctx.workspace_id, VERSION, 1):
                # An error's neuron is numbered by its signature.
                event_log.reconsider_all(ctx, connection)


def learn(ctx: Context, connection: Connection, new: Recorded) -> None:
    """The same person's same fix, told again, is only more recent. A cure's tries add up."""
    here = access.Scope(channel_ids=frozenset([new.channel_id]), unfiled=True)
    for old in _sharing(ctx, connection, here, set(error_keys.keys_of(new.guard))):
        if _essence(old.fix) == _essence(new) and old.fix.actor_id == new.actor_id:
            at = old.fix.at if new.failed else max(old.fix.at, new.at)
            fixes.renew(connection, old.fix.id, at, new.worked, new.failed)
            return
    fixes.add(connection, ctx.workspace_id, new)


def follow_summary(
    ctx: Context,
    connection: Connection,
    stored: Stored,
    solutions: Sequence[Solution],
    editor_id: int | None = None,
) -> None:
    """Make a summary's fixes these. One that stands keeps its verdicts.

    A new one is credited to whoever corrected the summary, if that is how it came.
    """
    standing = [
        recorded(
            solution.error,
            solution.files,
            solution.note,
            project="",
            channel_id=stored.channel_id,
            actor_id=editor_id or stored.actor_id,
            at=datetime.now(UTC),
            memory_id=stored.memory.id,
        )
        for solution in solutions
    ]
    before = [*map(_current, fixes.of_memory(connection, ctx.workspace_id, stored.memory.id))]
    same = [(_essence(fix), fix.error) for fix in standing]
    fixes.remove(connection, [fix.id for fix in before if (_essence(fix), fix.error) not in same])
    for fix in standing:
        if not any((_essence(old), old.error) == (_essence(fix), fix.error) for old in before):
            fixes.add(connection, ctx.workspace_id, fix)
    mentions.notice_fixes(ctx, connection, stored, standing)


def learn_answer(ctx: Context, connection: Connection, stored: Stored) -> None:
    """A vouched answer to a pasted error is that error's fix, unless its thread's summary is."""
    memory = stored.memory
    said = [Turn("asker", memory.question or ""), Turn("answerer", memory.content)]
    told = solutions_of(said, [1]) if memory.question and memory.confirmed else []
    summaries = memories.of_thread(connection, stored.thread_id or 0, "summary") if told else []
    is_told = any(fixes.of_memory(connection, ctx.workspace_id, s.memory.id) for s in summaries)
    follow_summary(ctx, connection, stored, [] if is_told else told)


def follow_answer(ctx: Context, connection: Connection, stored: Stored) -> None:
    """After an answer's words or standing have changed, since its fixes quote it."""
    has_fixes = fixes.of_memory(connection, ctx.workspace_id, stored.memory.id)
    if has_fixes and stored.memory.origin in ("answer", "saved"):
        learn_answer(ctx, connection, stored)


def matching(ctx: Context, text: str, project: str = "") -> list[Match]:
    """The fixes for an error, or for one that stands among other words; best first."""
    with ctx.read() as connection:
        return matching_in(ctx, connection, text, project)


def matching_in(ctx: Context, connection: Connection, text: str, project: str = "") -> list[Match]:
    if fixes.first_guard(connection, ctx.workspace_id) is None:
        return []
    scope = ctx.scope(connection)
    if not (near := _near(ctx, connection, scope, text)):
        return []
    verdicts = fixes.verdicts_on(connection, scope, [known.fix.id for known, _ in near])
    homes = {known.fix.project or project for known, _ in near if known.fix.files}
    names = {home: renames.known_to(ctx, connection, home) for home in homes}
    actor_id = ctx.known_actor(connection)
    found, cures = [], defaultdict(list)
    for known, closeness in near:
        fix = known.fix
        files = [names[fix.project or project](name, (fix.at, 0)) for name in fix.files]
        moved = known._replace(fix=fix._replace(files=files))
        if not fix.is_cure:
            trust = fix_confidence.of_report(fix, verdicts[fix.id], project)
            found.append(_match(moved, closeness * trust, []))
        elif fix_confidence.applies(fix, project, actor_id):
            same = (error_lacks.lack_in(fix.error), *sorted(files), *map(tuple, fix.steps))
            cures[same].append((moved, closeness))
    for group in cures.values():
        known, closeness = max(group, key=lambda one: (bool(one[0].fix.worked), one[0].fix.at))
        if known.fix.worked:
            tries = [one.fix for one, _ in group]
            votes = [vote for one in tries for vote in verdicts[one.id]]
            trust = fix_confidence.of_cure(tries, votes, project, actor_id)
            found.append(_match(known, closeness * trust, tries))
    found.sort(
        key=lambda one: (one.fix.confidence, not one.fix.inferred, one.fix.created_at, one.id),
        reverse=True,
    )
    distinct: dict[tuple[object, ...], Match] = {}
    for match in found:
        distinct.setdefault((match.fix.files, match.fix.note, match.fix.steps), match)
    return list(distinct.values())


def judge(ctx: Context, fix_id: int, channel_id: int, *, helped: bool) -> bool:
    """Take the viewer's word on a fix. False if there is no such fix for them."""
    with ctx.write() as connection:
        scope = ctx.scope(connection)
        known = fixes.by_id(connection, ctx.workspace_id, scope, fix_id)
        if known and access.teaches(ctx.viewer):
            fixes.judge(connection, fix_id, ctx.actor(connection), channel_id, helped)
    return known is not None


def _near(
    ctx: Context, connection: Connection, scope: access.Scope, text: str
) -> list[tuple[Known, float]]:
    asked, lacks = readings(text), error_lacks.lacks_in(text)[:MAX_ERRORS]
    reworded = [signature(error_lacks.wording(lack)) for lack in lacks]
    keys = {key for one in (*asked, *reworded) for key in error_keys.keys_in(one)}

    def closeness(fix: Recorded) -> float:
        if fix.is_cure and (lack := error_lacks.lack_in(fix.error)):
            return float(lack in lacks)
        return max(similarity(one, _signature(fix)) for one in asked)

    sharing = _sharing(ctx, connection, scope, keys)
    return [(known, close) for known in sharing if (close := closeness(known.fix))]


def _match(known: Known, confidence: float, tries: Sequence[Recorded]) -> Match:
    fix = known.fix
    shown = Fix(
        error=fix.signature["headline"],
        files=tuple(fix.files),
        note=fix.note,
        confidence=round(confidence, 4),
        author=known.author,
        project=fix.project or None,
        memory_id=fix.memory_id,
        permalink=known.permalink,
        created_at=fix.at,
        inferred=known.inferred,
        steps=tuple(Step(*step) for step in fix.steps),
        worked=sum(one.worked for one in tries),
        failed=sum(one.failed for one in tries),
    )
    return Match(shown, fix.id, known.thread_id)


def _sharing(
    ctx: Context, connection: Connection, scope: access.Scope, keys: set[str]
) -> list[Known]:
    any_outdated = (fixes.first_guard(connection, ctx.workspace_id) or VERSION) < VERSION
    earlier = (
        fixes.stored_before(connection, ctx.workspace_id, scope, VERSION) if any_outdated else []
    )
    earlier = [known._replace(fix=_current(known.fix)) for known in earlier]
    return [
        *fixes.with_keys(
            connection, ctx.workspace_id, scope, keys, error_keys.PLACES, VERSION, _COMPARED
        ),
        *(known for known in earlier if keys.intersection(error_keys.keys_of(known.fix.guard))),
    ]


def _current(fix: Recorded) -> Recorded:
    if fix.guard.startswith(VERSION):
        return fix
    guard, fields = _signed(fix.error)
    return fix._replace(guard=guard, signature=fields)


def _signed(error: str) -> tuple[str, dict[str, Any]]:
    made = signature(error)
    words = [[word.text, *map(int, word[1:])] for word in made.words]
    fields = {"headline": made.headline, "words": words, "frames": list(made.frames)}
    return error_keys.guard_of(made), fields


def _signature(fix: Recorded) -> Signature:
    words = (
        Word(text, Kind(kind), Role(role), Break(opens))
        for text, kind, role, opens in fix.signature["words"]
    )
    return Signature(fix.signature["headline"], tuple(words), tuple(fix.signature["frames"]))


def _essence(fix: Recorded) -> tuple[object, ...]:
    what = fix.files, fix.note, [*fix.steps], fix.is_cure
    return fix.guard, fix.signature, *what, fix.project, fix.channel_id, fix.memory_id
