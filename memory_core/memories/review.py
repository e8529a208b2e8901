"""Review of proposals and raw captures by a member, one at a time or in bulk."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Literal

from memory_core import access
from memory_core.access import Scope
from memory_core.authorship import history
from memory_core.context import Context, retried
from memory_core.errors import (
    InvalidInputError,
    KeyTakenError,
    MemoryNotFoundError,
    NotAllowedError,
    OvertakenError,
    ReplacedError,
)
from memory_core.hebbian.graph import event_log
from memory_core.memories import forget, save
from memory_core.memories.history import by_key, successor
from memory_core.memories.rebase import rebase
from memory_core.model import Memory, Stored
from memory_core.store.admin import audit
from memory_core.store.batches import batches
from memory_core.store.database import Connection
from memory_core.store.memory import memories
from memory_core.text import titles

State = Literal["waiting", "confirmed", "rejected", "withdrawn"]

_STATES: dict[str, State] = {"reject": "rejected", "forget": "withdrawn", "restore": "waiting"}
BulkAction = Literal["confirm", "forget", "restore"]

MOST = 1000
# Between batches, other writers get their turn.
_BATCH = 50


@dataclass(frozen=True, slots=True)
class Proposal:
    """One of the viewer's own. It has no title once it is gone, as a confirmed correction is."""

    id: int
    title: str
    state: State


@dataclass(frozen=True, slots=True)
class Verdict:
    """`memory_id` is the memory that a confirmed proposal became, or changed."""

    state: State
    line: audit.Line
    memory_id: int | None


def verdict_on(ctx: Context, proposal_id: int) -> Verdict | None:
    """What became of a proposal, for its author and for those who could have reviewed it."""
    with ctx.read() as connection:
        lines = audit.decisive(connection, ctx.workspace_id, ctx.scope(connection), proposal_id)
    if len(lines) < 2 or lines[0].action != "propose":
        return None
    if ctx.viewer and not (
        access.is_member(ctx.viewer) or ctx.viewer.identity == lines[0].identity
    ):
        return None
    if confirming := next((line for line in lines if line.action == "confirm"), None):
        corrected = confirming.detail.get("other")
        with ctx.read() as connection, suppress(MemoryNotFoundError):
            standing = ctx.find(connection, corrected or proposal_id)
            return Verdict("confirmed", confirming, standing.memory.id)
        return None
    state = _STATES.get(lines[-1].action, "waiting")
    return None if state == "waiting" else Verdict(state, lines[-1], None)


def waiting(ctx: Context) -> list[int]:
    """The proposals that this viewer could review."""
    if not access.is_member(ctx.viewer):
        return []
    with ctx.read() as connection:
        scope = _scope(ctx, connection)
        barred = _barred(ctx, connection, scope)
        return [
            n for n in memories.proposals(connection, ctx.workspace_id, scope) if n not in barred
        ]


def own(ctx: Context, *, limit: int) -> list[Proposal]:
    """What the viewer has proposed lately, where they can still read, newest first."""
    found = []
    with ctx.read() as connection:
        scope, actor_id = ctx.scope(connection), ctx.known_actor(connection)
        made = audit.proposals_by(connection, ctx.workspace_id, scope, actor_id or 0, limit=limit)
        for memory_id, deeds in made.items():
            stored = memories.fetch(connection, ctx.workspace_id, scope, memory_id)
            states: list[State] = ["waiting", *(_STATES[deed] for deed in deeds if deed in _STATES)]
            state: State = "confirmed" if "confirm" in deeds else states[-1]
            if stored is None and state == "waiting":
                state = "withdrawn"
            # Once it is forgotten, a confirmed one is hidden from its proposer as from anyone.
            shown = stored and (stored.memory.proposed or not stored.forgotten_at)
            found.append(
                Proposal(memory_id, stored.memory.title if stored and shown else "", state)
            )
    return found


def would_change(ctx: Context, proposal: Stored) -> Memory | None:
    """The memory whose text would give way to the proposal's, if there is one."""
    with ctx.read() as connection, suppress(MemoryNotFoundError):
        target = _target(ctx, connection, proposal)
        return target.memory if target else None
    return None


def as_confirmed(ctx: Context, proposal: Stored) -> tuple[Memory, bool]:
    """The proposal with the edits made since, and whether it would undo one of those."""
    if (target := would_change(ctx, proposal)) is None:
        return proposal.memory, False
    with ctx.read() as connection:
        change, clashes = rebase(ctx, connection, proposal.memory, target)
    content = change.content or target.content
    follows = titles.is_title_from(target.title, target.content)
    title = change.title or (titles.title_from(content) if follows else target.title)
    return replace(proposal.memory, content=content, title=title), clashes


def inspect(ctx: Context, memory_id: int) -> Stored:
    with ctx.read() as connection:
        scope = _scope(ctx, connection)
        stored = memories.fetch(connection, ctx.workspace_id, scope, memory_id)
        barred = _barred(ctx, connection, scope)
    if stored is None or stored.forgotten_at or memory_id in barred:
        raise MemoryNotFoundError(memory_id)
    return stored


def confirm(ctx: Context, memory_id: int, *, over: int = 0) -> Stored:
    """Return the memory that now stands: for a proposed correction, the one it corrects.

    It undoes a later edit only `over` the version that the viewer was shown, with that warning.
    """
    with ctx.write() as connection:
        stored = inspect(ctx, memory_id)
        memory = stored.memory
        if not memory.proposed:
            if memory.replaced_by is not None:
                raise ReplacedError(memory_id, successor(memory))
            return save.vouch(ctx, connection, stored)
        target = _target(ctx, connection, stored)
        if target is None:
            standing = {"proposed": False, "confirmed": True, "live_key": memory.key}
            save.touch(ctx, connection, memory_id, **standing)
            ctx.log(connection, "confirm", stored)
            return ctx.find(connection, memory_id)
        change, clashes = rebase(ctx, connection, memory, target.memory)
        if clashes and over != target.memory.version:
            raise OvertakenError(target.memory.id, memory_id)
        corrected = save.update(ctx, target.memory.id, change).stored
        if corrected.memory.version != target.memory.version:
            # The words stay their proposer's, for when that person's words are to be erased.
            save.touch(ctx, connection, corrected.memory.id, editor_id=stored.actor_id)
            history.inherit(ctx, connection, corrected.memory.id, memory_id)
            corrected = ctx.find(connection, corrected.memory.id)
        ctx.log(connection, "confirm", stored, other=corrected.memory.id)
        forget.erase(ctx, connection, [memory_id])
        return corrected


def reject(ctx: Context, memory_id: int) -> None:
    """Forget a proposal. Its author can restore it for 30 days, like anything forgotten."""
    with ctx.write() as connection:
        stored = inspect(ctx, memory_id)
        if not stored.memory.proposed:
            raise MemoryNotFoundError(memory_id)
        save.touch(ctx, connection, memory_id, forgotten_at=datetime.now(UTC))
        event_log.follow_forgetting(ctx, connection, memory_id, forgotten=True)
        ctx.log(connection, "reject", stored)


@retried
def confirm_as_shown(ctx: Context, memory_id: int, version: int, against: int) -> bool:
    """False if it has left that `version`, or what it would change is no longer at `against`."""
    with ctx.write():
        stored = inspect(ctx, memory_id)
        target = would_change(ctx, stored) if stored.memory.proposed else None
        if (stored.memory.version, target.version if target else 0) != (version, against):
            return False
        confirm(ctx, memory_id, over=against)
    return True


@retried
def reject_as_shown(ctx: Context, memory_id: int, version: int) -> bool:
    """False if it has left that `version`."""
    with ctx.write():
        if inspect(ctx, memory_id).memory.version != version:
            return False
        reject(ctx, memory_id)
    return True


def _target(ctx: Context, connection: Connection, proposal: Stored) -> Stored | None:
    memory = proposal.memory
    if memory.amends:
        return ctx.find(connection, memory.amends)
    return by_key(ctx, connection, proposal.channel_id, memory.key) if memory.key else None


def _barred(ctx: Context, connection: Connection, scope: Scope) -> set[int]:
    """What is to become a memory of an opened channel is for its own people to decide."""
    if not scope.from_outside:
        return set()
    return audit.proposed_new_memories(connection, ctx.workspace_id, scope)


def _scope(ctx: Context, connection: Connection) -> Scope:
    if not access.is_member(ctx.viewer):
        raise NotAllowedError("review")
    return replace(ctx.scope(connection), reviewing=True)


def apply_to_many(
    ctx: Context, deed: BulkAction, ids: Sequence[int], *, shown: datetime | None = None
) -> list[int]:
    """Return those that it was done to.

    One that is gone, not the viewer's to touch, or edited since they were `shown` it, is left.
    """
    access.require_unblocked(ctx.viewer)
    each = partial(_each, ctx, _BULK_ACTIONS[deed], shown)
    return [n for some in batches(ids, _BATCH) for n in ctx.db.retry_conflicts(each, some)]


def _each(
    ctx: Context, deed: Callable[[Context, int], object], shown: datetime | None, ids: Sequence[int]
) -> list[int]:
    done = []
    with ctx.write() as connection:
        found, now = memories.unchecked(connection, ctx.workspace_id, ids), datetime.now(UTC)
        # An import may date a memory in the future, which is no edit.
        edited = {n for n, one in found.items() if shown and shown < one.memory.updated_at <= now}
        for memory_id in (n for n in ids if n not in edited):
            # Each is refused before anything of it is written.
            with suppress(MemoryNotFoundError, NotAllowedError, KeyTakenError, InvalidInputError):
                deed(ctx, memory_id)
                done.append(memory_id)
    return done


def vouch(ctx: Context, memory_id: int) -> None:
    """A proposal may overwrite another memory, so it is confirmed only where both are shown."""
    if inspect(ctx, memory_id).memory.proposed:
        raise NotAllowedError("review")
    confirm(ctx, memory_id)


_BULK_ACTIONS: dict[BulkAction, Callable[[Context, int], object]] = {
    "confirm": vouch,
    "forget": forget.forget,
    "restore": forget.restore,
}
