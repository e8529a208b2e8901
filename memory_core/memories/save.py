"""How a save or a correction is stored. Front ends come through `write`, which checks it first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal

from memory_core import access, validation
from memory_core.authorship import history
from memory_core.context import Context
from memory_core.errors import (
    KeyTakenError,
    NotAllowedError,
    ReplacedError,
    StaleEditError,
    VersionNotFoundError,
)
from memory_core.extraction.solutions import solutions_in_summary
from memory_core.hebbian.learn import fixes, mentions
from memory_core.memories import insert, vectors
from memory_core.memories.history import by_key, is_outdated, successor
from memory_core.memories.insert import New
from memory_core.model import Draft, Memory, Origin, Stored, is_imported_message
from memory_core.store.chat import directory
from memory_core.store.database import Connection, bump_revision
from memory_core.store.memory import memories
from memory_core.summaries import corrected_title, outline
from memory_core.text import titles
from memory_core.validation import Change

Outcome = Literal["created", "updated", "matched", "proposed"]


@dataclass(frozen=True, slots=True)
class Saved:
    stored: Stored
    outcome: Outcome

    @property
    def memory(self) -> Memory:
        return self.stored.memory


def save_all(
    ctx: Context, checked: Sequence[Draft], *, origin: Origin = "saved", quoting: bool = False
) -> list[Saved]:
    """Store every draft or none, in order, and embed them once that has committed.

    Whoever is `quoting` a message does not make its words their own.
    """
    with ctx.write() as connection:
        saved = _save(ctx, connection, _placed(ctx, connection, checked), origin)
        if ctx.viewer and access.is_member(ctx.viewer) and origin == "saved" and not quoting:
            for same in (one.stored for one in saved if one.outcome == "matched"):
                history.cosign(ctx, connection, same)
        embed_later(ctx, [one.memory.id for one in saved])
    return saved


def require_writable(ctx: Context, checked: Sequence[Draft]) -> None:
    """Refuse a batch before any of it is stored, if the viewer can't read one of its channels."""
    if ctx.viewer is None:
        return
    with ctx.read() as connection:
        scope = ctx.scope(connection)
        for ref in {draft.channel for draft in checked}:
            if ref is None:
                allowed = scope.unfiled
            elif known := directory.find_channel(connection, ctx.workspace_id, ref):
                allowed = scope.admits(known.id)
            else:
                allowed = ref in ctx.viewer.channels
            if not allowed:
                raise NotAllowedError("write_there")


def update(ctx: Context, memory_id: int, change: Change, *, seen: int | None = None) -> Saved:
    with ctx.write() as connection:
        stored = ctx.find(connection, memory_id)
        if (newer := successor(stored.memory)) is not None:
            raise ReplacedError(memory_id, newer)
        if seen is not None and seen != stored.memory.version:
            raise StaleEditError(memory_id, seen=seen, current=stored.memory.version)
        saved = correct(ctx, connection, stored, change)
        if saved.memory.content != stored.memory.content:
            saved = _revived(ctx, connection, saved)
        embed_later(ctx, [saved.memory.id])
    return saved


def analyse_change(ctx: Context, memory: Memory, change: Change) -> None:
    """As `insert.analyse`, for the memory as this change would leave it."""
    insert.analyse(ctx, replace(memory, **_differences(memory, change)), memory.origin)


def revert(ctx: Context, memory_id: int, version: int) -> Saved:
    """Make an earlier version the newest. Those in between stay in the history."""
    with ctx.write() as connection:
        ctx.find(connection, memory_id)
        for old in memories.history(connection, ctx.workspace_id, memory_id):
            if old.version == version:
                change = Change(
                    content=old.content,
                    title=old.title,
                    category=old.category,
                    tags=old.tags,
                    question=old.question or "",
                )
                return update(ctx, memory_id, change)
    raise VersionNotFoundError(memory_id, version)


def correct(ctx: Context, connection: Connection, stored: Stored, change: Change) -> Saved:
    """Apply a change, or file it as a proposal if the viewer may only propose."""
    memory = stored.memory
    differences = _differences(memory, change)
    if not differences:
        return Saved(vouch(ctx, connection, stored), "matched")
    if memory.proposed:
        return Saved(overrule(ctx, connection, stored, change), "proposed")
    if not may_overrule(ctx, connection, stored):
        wanted: dict[str, Any] = (
            validation.changeable(memory) | differences | {"source_agent": None}
        )
        draft = Draft(**wanted, thread=memory.thread, permalink=memory.permalink)
        proposal = New(draft, stored.channel_id)
        added = insert.add(ctx, connection, [proposal], "saved", amends=memory.id)
        return Saved(added[0], "proposed")
    # No member vouches for these words, so they are not cited as the last writer's.
    if "content" in differences and not access.is_member(ctx.viewer):
        change = replace(
            change, source_agent=change.source_agent or insert.author(ctx, stored.channel_id)
        )
    corrected = overrule(ctx, connection, stored, change)
    if "content" in differences and (memory.inferred or memory.origin == "summary"):
        corrected = set_inferred(ctx, connection, corrected, not access.is_member(ctx.viewer))
    return Saved(vouch(ctx, connection, corrected), "updated")


def may_overrule(ctx: Context, connection: Connection, stored: Stored) -> bool:
    """Say whether the viewer may change this memory outright, or take it out of force."""
    memory = stored.memory
    verbatim = memory.origin in ("captured", "answer") or is_imported_message(memory)
    anothers = verbatim and stored.actor_id != ctx.known_actor(connection)
    overruling = memory.confirmed or anothers or is_outdated(memory)
    return not access.must_propose(ctx.viewer, overruling=overruling)


def revise(ctx: Context, connection: Connection, stored: Stored, change: Change) -> Stored:
    """Write a new version, whoever asks: the caller has decided that they may."""
    memory = stored.memory
    values = _differences(memory, change)
    if not values:
        return stored
    if "key" in values and not memory.proposed and not stored.forgotten_at:
        claim_key(ctx, connection, stored.channel_id, values["key"])
        values["live_key"] = values["key"]
    revised = add_version(ctx, connection, memory, **values)
    if "content" in values and memory.origin == "captured":
        mentions.notice(ctx, connection, revised)
    if memory.question:
        fixes.follow_answer(ctx, connection, revised)
    return revised


def add_version(ctx: Context, connection: Connection, memory: Memory, **values: Any) -> Stored:
    """Move the current version into the history, and index and log the next."""
    memories.keep_version(connection, ctx.workspace_id, memory.id)
    columns = {
        "digest": insert.digest(
            values.get("content", memory.content), values.get("question", memory.question)
        ),
        "version": memory.version + 1,
        "editor_id": ctx.actor(connection),
        "updated_at": datetime.now(UTC),
    }
    touch(ctx, connection, memory.id, **columns | values)
    revised = ctx.find_unchecked(connection, memory.id)
    assert revised is not None
    insert.make_findable(ctx, connection, [revised])
    ctx.log(connection, "update", revised, version=revised.memory.version)
    return revised


def vouch(ctx: Context, connection: Connection, stored: Stored) -> Stored:
    """What a member saves again, or corrects, is confirmed by that."""
    if stored.memory.confirmed or stored.memory.proposed or not access.is_member(ctx.viewer):
        return stored
    touch(ctx, connection, stored.memory.id, confirmed=True)
    ctx.log(connection, "confirm", stored)
    return replace(stored, memory=replace(stored.memory, confirmed=True))


def set_inferred(ctx: Context, connection: Connection, stored: Stored, inferred: bool) -> Stored:
    if stored.memory.inferred != inferred:
        touch(ctx, connection, stored.memory.id, inferred=inferred)
    return replace(stored, memory=replace(stored.memory, inferred=inferred))


def touch(ctx: Context, connection: Connection, memory_id: int, **values: object) -> None:
    """Change a row so that every process's index notices."""
    access.require_unblocked(ctx.viewer)
    revision = bump_revision(connection, ctx.workspace_id)
    memories.change(connection, ctx.workspace_id, memory_id, **values, revision=revision)


def claim_key(ctx: Context, connection: Connection, channel_id: int, key: str) -> None:
    if holder := memories.by_key(connection, ctx.workspace_id, channel_id, key):
        raise KeyTakenError(key, holder.memory.id)


def embed_later(ctx: Context, ids: Sequence[int]) -> None:
    ctx.db.after_commit(partial(vectors.embed_saved, ctx, ids))


def overrule(ctx: Context, connection: Connection, stored: Stored, change: Change) -> Stored:
    """A corrected summary stands for its thread, so only the fixes that it tells of remain."""
    memory = stored.memory
    if change.content and change.title in (None, memory.title) and outline.is_summary(memory):
        title = corrected_title.title_after(memory.title, memory.content, change.content)
        change = replace(change, title=title)
    revised = revise(ctx, connection, stored, change)
    if memory.origin == "summary" and revised.memory.content != memory.content:
        told = solutions_in_summary(revised.memory.content)
        fixes.follow_summary(ctx, connection, revised, told, ctx.actor(connection))
    return revised


def _revived(ctx: Context, connection: Connection, saved: Saved) -> Saved:
    """What a member writes into an outdated memory holds, so that puts it back in force."""
    if not (is_outdated(saved.memory) and access.is_member(ctx.viewer)):
        return saved
    touch(ctx, connection, saved.memory.id, replaced_by=None)
    ctx.log(connection, "reinstate", saved.stored)
    return Saved(ctx.find(connection, saved.memory.id), "updated")


def _placed(ctx: Context, connection: Connection, checked: Sequence[Draft]) -> list[New]:
    refs = dict.fromkeys(draft.channel for draft in checked)
    named = {
        ref: directory.ensure_channel(connection, ctx.workspace_id, ref) for ref in refs if ref
    }
    channel_ids = {ref: named[ref].id if ref else 0 for ref in refs}
    if not all(map(ctx.scope(connection, [*named.values()]).admits, channel_ids.values())):
        raise NotAllowedError("write_there")
    return [New(draft, channel_ids[draft.channel]) for draft in checked]


def _save(
    ctx: Context, connection: Connection, batch: Sequence[New], origin: Origin
) -> list[Saved]:
    """Drafts that are surely new wait to be written together; one that may not be goes alone."""
    digests = [insert.digest(draft.content, draft.question) for draft, _ in batch]
    keyless = [digest for digest, new in zip(digests, batch, strict=True) if not new.draft.key]
    texts = memories.digests_in_use(connection, ctx.workspace_id, keyless)
    keys = memories.keys_in_use(
        connection,
        ctx.workspace_id,
        {channel_id for _, channel_id in batch},
        [draft.key for draft, _ in batch if draft.key],
    )
    saved: list[Saved] = []
    waiting: list[New] = []
    for new, digest in zip(batch, digests, strict=True):
        draft, channel_id = new
        met = None
        if (channel_id, draft.key) in keys if draft.key else digest in texts:
            saved += _add(ctx, connection, waiting, origin)
            waiting = []
            met = _meet(ctx, connection, new, digest)
        if met:
            saved.append(met)
        else:
            waiting.append(new)
        texts.add(digest)
        if draft.key:
            keys.add((channel_id, draft.key))
    return saved + _add(ctx, connection, waiting, origin)


def _meet(ctx: Context, connection: Connection, new: New, digest: str) -> Saved | None:
    """Save a draft into the memory that has its key or, if it has none, its very text."""
    draft, channel_id = new
    if draft.key:
        if (keyed := by_key(ctx, connection, channel_id, draft.key)) is None:
            return None
        # A replaced memory keeps its key, which leads on to whatever stands in its place.
        change = replace(validation.change_of(draft), key=None)
        return _revived(ctx, connection, correct(ctx, connection, keyed, change))
    scope = ctx.scope(connection)
    same = memories.by_digest(connection, ctx.workspace_id, scope, channel_id, digest)
    return Saved(vouch(ctx, connection, same), "matched") if same else None


def _add(ctx: Context, connection: Connection, batch: Sequence[New], origin: Origin) -> list[Saved]:
    added = insert.add(ctx, connection, batch, origin)
    return [Saved(stored, "proposed" if stored.memory.proposed else "created") for stored in added]


def _differences(memory: Memory, change: Change) -> dict[str, Any]:
    # A title that we took from the old text would go on stating what was corrected.
    derived = titles.is_title_from(memory.title, memory.content) and memory.origin != "summary"
    if change.content and derived and change.title in (None, memory.title):
        change = replace(change, title=titles.title_from(change.content))
    given = {n: value for n, value in validation.changeable(change).items() if value is not None}
    if change.question == "":
        given["question"] = None
    return {name: value for name, value in given.items() if value != getattr(memory, name)}
