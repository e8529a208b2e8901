"""Rollback of what someone has done since a date, without overruling anyone who acted later."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile
from typing import Literal

from memory_core.admin import blocks
from memory_core.context import Context, retried
from memory_core.errors import KeyTakenError, MemoryNotFoundError
from memory_core.hebbian.graph import event_log
from memory_core.memories import forget, save, supersede, thread_summary
from memory_core.model import Stored
from memory_core.privacy import subjects
from memory_core.store.database import Connection
from memory_core.store.memory import memories, versions
from memory_core.store.memory.versions import Edition
from memory_core.store.privacy import actions
from memory_core.store.privacy.actions import Deed
from memory_core.store.privacy.find import Subject
from memory_core.validation import Change

Step = Literal["restored", "reinstated", "corrected", "unconfirmed", "forgotten"]

_PRESENCE = ("save", "propose", "forget", "reject", "restore")
_FORCE = ("replace", "outdate", "reinstate")


@dataclass(frozen=True, slots=True, kw_only=True)
class Reversal:
    """Counts of memories, where the viewer can read. `taught` counts events, fixes and cues."""

    forgotten: int = 0
    corrected: int = 0
    restored: int = 0
    reinstated: int = 0
    unconfirmed: int = 0
    taught: int = 0
    # What they purged, which nothing brings back.
    lost: int = 0
    # For a person to look at: someone else has changed these since, or their past is not known.
    left: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class _Plan:
    memory_id: int
    channel_id: int
    # Of their first deed that is undone, which orders the plans.
    line: int
    steps: tuple[Step | Literal["lost", "left"], ...]
    earlier: Edition | None = None
    was_proposal: bool = False


def preview(ctx: Context, identity: str, since: datetime) -> Reversal:
    blocks.require_admin(ctx)
    subject = subjects.person(ctx, identity)
    with ctx.read() as connection:
        taught = actions.count_taught(connection, subject, since, ctx.scope(connection))
        return _tally(ctx, connection, list(_plans(connection, subject, since)), taught)


@retried
def revert(ctx: Context, identity: str, since: datetime) -> Reversal:
    """It reaches every channel, in one transaction. What it forgets can be restored as usual."""
    blocks.require_admin(ctx)
    with ctx.write() as connection:
        subject = subjects.person(ctx, identity)
        taught = actions.count_taught(connection, subject, since, ctx.scope(connection))
        plans = sorted(_plans(connection, subject, since), key=lambda plan: -plan.line)
        # What is forgotten goes first, since it may hold the key of one that comes back.
        plans.sort(key=lambda plan: "forgotten" not in plan.steps)
        event_log.reconsider_places(
            ctx, connection, actions.remove_taught(connection, subject, since)
        )
        done = [_carry_out(ctx.seen_by(None), connection, plan) for plan in plans]
        blocks.log(ctx, connection, "revert", identity)
        return _tally(ctx, connection, done, taught)


def _plans(connection: Connection, subject: Subject, since: datetime) -> Iterator[_Plan]:
    done = actions.on_memories(connection, subject, since)
    now = memories.unchecked(connection, subject.workspace_id, [*done])
    for memory_id, lines in done.items():
        last, stored = lines[-1], now.get(memory_id)
        if stored is None:
            # A correction that they confirmed is purged too, once it has been applied.
            spent = lines[0].theirs or lines[0].action == "propose"
            if last.theirs and last.action == "purge" and not spent:
                yield _Plan(memory_id, last.channel_id, last.id, ("lost",))
        elif plan := _plan(connection, subject, stored, lines, since):
            yield plan


def _plan(
    connection: Connection, subject: Subject, stored: Stored, lines: Sequence[Deed], since: datetime
) -> _Plan | None:
    memory = stored.memory
    latest = list(takewhile(lambda line: line.theirs, reversed(lines)))[::-1]
    earlier = lines[: len(lines) - len(latest)]
    plan = _Plan(memory.id, stored.channel_id, (latest or lines)[0].id, ())
    actions = [line.action for line in latest]
    if actions[:1] in (["save"], ["propose"]):
        # A backfill logs today what was said long ago.
        if memory.origin in ("captured", "answer") and memory.created_at < since:
            return None
        return None if stored.forgotten_at else replace(plan, steps=("forgotten",))

    presence = next((action for action in actions if action in _PRESENCE), None)
    force = next((action for action in actions if action in _FORCE), None)
    if presence == "restore":
        return None if stored.forgotten_at else replace(plan, steps=("forgotten",))
    if stored.forgotten_at and presence is None:
        return None
    if edits := actions.count("update"):
        history = versions.of(connection, subject.workspace_id, [memory.id])[memory.id]
        found = next((one for one in history if one.version == memory.version - edits), None)
        plan = replace(plan, earlier=found)
    out_of_force = memory.replaced_by is not None
    due: dict[Step | Literal["left"], object] = {
        "restored": stored.forgotten_at,
        "reinstated": out_of_force and force in ("replace", "outdate"),
        "corrected": plan.earlier,
        "unconfirmed": memory.confirmed and "confirm" in actions,
        "left": any(line.theirs for line in earlier)
        or (edits and not plan.earlier)
        or (force == "reinstate" and not out_of_force),
    }
    was_proposal = bool(earlier) and earlier[0].action == "propose"
    steps = tuple(step for step, is_due in due.items() if is_due)
    return replace(plan, steps=steps, was_proposal=was_proposal) if steps else None


def _carry_out(ctx: Context, connection: Connection, plan: _Plan) -> _Plan:
    """Return the plan as far as it could be followed."""
    for place, step in enumerate(plan.steps):
        try:
            _take(ctx, connection, plan, step)
        except (KeyTakenError, MemoryNotFoundError):
            return replace(plan, steps=(*plan.steps[:place], "left"))
    return plan


def _take(ctx: Context, connection: Connection, plan: _Plan, step: str) -> None:
    memory_id = plan.memory_id
    match step:
        case "forgotten":
            forget.forget(ctx, memory_id)
        case "restored":
            forget.restore(ctx, memory_id)
        case "reinstated":
            supersede.reinstate(ctx, memory_id)
        case "corrected":
            assert plan.earlier is not None
            change = Change(**{name: getattr(plan.earlier, name) for name in Change.__slots__})
            save.overrule(ctx, connection, ctx.find(connection, memory_id), change)
            thread_summary.doubt(ctx, connection, memory_id)
            save.embed_later(ctx, [memory_id])
        case "unconfirmed":
            waiting = {"proposed": True, "live_key": None} if plan.was_proposal else {}
            save.touch(ctx, connection, memory_id, confirmed=False, **waiting)
            thread_summary.doubt(ctx, connection, memory_id)
            ctx.log(connection, "unconfirm", ctx.find(connection, memory_id))


def _tally(ctx: Context, connection: Connection, plans: Sequence[_Plan], taught: int) -> Reversal:
    scope = ctx.scope(connection)
    seen = [plan for plan in plans if scope.admits(plan.channel_id)]
    counts = Counter[str](step for plan in seen for step in plan.steps if step != "left")
    left = tuple(sorted(plan.memory_id for plan in seen if "left" in plan.steps))
    return Reversal(**counts, taught=taught, left=left)
