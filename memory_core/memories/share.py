"""Publishing a copy of a private memory to every member, with nothing of where it came from."""

import hashlib
from dataclasses import dataclass, replace
from typing import Literal

from memory_core import access, validation
from memory_core.authorship import history
from memory_core.context import Context
from memory_core.errors import NotAllowedError, ReplacedError
from memory_core.memories import insert, save
from memory_core.memories.history import successor
from memory_core.memories.insert import New
from memory_core.model import Draft, Memory, Stored
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.memory import copies

# new and differs: there is something to publish. same: its copy says just that already.
# public: every member can see the memory itself. proposal: no member has confirmed it.
Standing = Literal["new", "differs", "same", "public", "proposal"]


@dataclass(frozen=True, slots=True)
class Preview:
    """`draft` is all that would be published, in place of what `copy` says, if there is one."""

    original: Stored
    draft: Draft
    copy: Stored | None
    standing: Standing

    @property
    def is_due(self) -> bool:
        return self.standing in ("new", "differs")

    @property
    def seal(self) -> int:
        """Changes with the draft and with the copy. It has at most 15 digits."""
        over = self.copy and (self.copy.memory.id, self.copy.memory.version)
        return int(hashlib.sha256(repr((self.draft, over)).encode()).hexdigest()[:12], 16)


def preview(ctx: Context, memory_id: int) -> Preview:
    with ctx.read() as connection:
        return _preview(ctx, connection, memory_id)


def publish(ctx: Context, memory_id: int, seal: int) -> Stored | None:
    """Return the copy; None if the preview that had this `seal` no longer holds."""
    with ctx.write() as connection:
        now = _preview(ctx, connection, memory_id)
        if not now.is_due or now.seal != seal:
            return None
        if now.copy:
            copy = save.correct(ctx, connection, now.copy, validation.change_of(now.draft)).stored
        else:
            (copy,) = insert.add(ctx, connection, [New(now.draft, 0)], "saved")
        copy = save.set_inferred(ctx, connection, copy, now.original.memory.inferred)
        copies.record(
            connection,
            ctx.workspace_id,
            copy.memory.id,
            copies.contributors(connection, ctx.workspace_id, memory_id),
            original_id=memory_id,
            channel_id=now.original.channel_id,
        )
        history.inherit(ctx, connection, copy.memory.id, memory_id)
        # A snapshot of the index is valid only if each line of the log has raised a revision.
        save.touch(ctx, connection, memory_id)
        ctx.log(connection, "share", now.original)
        save.embed_later(ctx, [copy.memory.id])
    return copy


def copy_of(ctx: Context, memory_id: int) -> int | None:
    """The copy in force of a memory that the viewer may see, even a forgotten one."""
    with ctx.read() as connection:
        ctx.find(connection, memory_id, forgotten=True)
        if not ctx.scope(connection).covers(0):
            return None
        return copies.standing(connection, ctx.workspace_id, memory_id)


def _preview(ctx: Context, connection: Connection, memory_id: int) -> Preview:
    if not (access.is_member(ctx.viewer) and ctx.scope(connection).covers(0)):
        raise NotAllowedError("share")
    original = ctx.find(connection, memory_id)
    memory = original.memory
    if memory.replaced_by is not None:
        raise ReplacedError(memory_id, successor(memory))
    names = (memory.source_agent, *filter(None, [memory.saved_by]), *memory.edited_by)
    draft = _published(memory, ", ".join(dict.fromkeys(names))[:200])
    channel = directory.channel_by_id(connection, original.channel_id)
    copy_id = copies.standing(connection, ctx.workspace_id, memory_id)
    copy = ctx.find(connection, copy_id) if copy_id else None
    standing: Standing
    if memory.proposed:
        standing = "proposal"
    elif channel is None or channel.audience == 0:
        standing = "public"
    elif copy is None:
        standing = "new"
    else:
        said = _published(copy.memory, copy.memory.source_agent)
        # A question that was added to the copy stays, as any field that a change leaves out.
        draft = replace(draft, question=draft.question or said.question)
        standing = "same" if said == draft else "differs"
    return Preview(original, draft, copy, standing)


def _published(memory: Memory, authors: str) -> Draft:
    """Not its key either, which may name a thread, or be another memory's."""
    return Draft(
        memory.content,
        title=memory.title,
        category=memory.category,
        tags=memory.tags,
        source_agent=authors,
        question=memory.question,
    )
