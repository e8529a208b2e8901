"""An agent's posts that differ only in their numbers are one memory, which holds the latest."""

from collections.abc import Sequence
from datetime import timedelta

from memory_core import validation
from memory_core.authorship import history
from memory_core.context import Context
from memory_core.memories import save
from memory_core.model import Stored, Writer
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Seen
from memory_core.store.database import Connection
from memory_core.store.memory import memories, provenance, versions
from memory_core.text import titles

EARLIER_POSTS_KEPT = 50


def continued_by(
    ctx: Context,
    connection: Connection,
    post: Seen,
    text: str,
    *,
    in_thread: bool,
    after: int,
    within: timedelta,
) -> list[Stored]:
    """The memories of the series that a post belongs to, if any; the latest last.

    A series begins `after` so many posts of one shape `within` so long. One that a member has
    confirmed or corrected is theirs, and no longer among them.
    """
    if post.shape is None:
        return []
    ids = threads.kept_alike(connection, post, in_thread=in_thread)
    found = [
        one
        for one in memories.unchecked(connection, ctx.workspace_id, ids).values()
        if one.memory.origin in ("captured", "imported") and one.memory.replaced_by is None
        if not (one.memory.confirmed or one.forgotten_at)
        # Its latest post may have been edited into something else.
        if (last := threads.latest_source(connection, ctx.workspace_id, one.memory.id))
        if last.shape == post.shape
    ]
    if found and threads.count_alike(connection, post, within, in_thread=in_thread) < after:
        # To say the very same again makes it the latest word, whatever was said in between.
        found = [one for one in found if one.memory.content.strip() == text.strip()]
    return sorted(found, key=lambda one: one.memory.created_at)


def advance(
    ctx: Context, connection: Connection, series: Sequence[Stored], post: Seen, text: str
) -> bool:
    """Make one memory of them, with this post as its text. False if that holds a later one."""
    *earlier, latest = series
    memory, here = latest.memory, ctx.workspace_id
    for one in earlier:
        save.touch(ctx, connection, one.memory.id, replaced_by=memory.id)
        ctx.log(connection, "replace", one, other=memory.id)
    if post.sent_at < memory.created_at:
        return False
    assert post.actor_id is not None and post.thread_id is not None
    posts = provenance.sources_of(connection, here, memory.id)
    if len(posts) == 1:
        history.freeze(ctx, connection, memory.id)
    threads.amend_all(connection, post.channel_id, posts, outcome="routine")
    content = validation.checked_change(validation.Change(content=text)).content or text
    last = memories.last_positions(connection, [post.thread_id]).get(post.thread_id, -1)
    # Nothing is learned: the posts of a series differ only in their numbers.
    now = save.add_version(
        ctx,
        connection,
        memory,
        content=content,
        title=titles.title_from(content),
        editor_id=post.actor_id,
        created_at=post.sent_at,
        updated_at=post.sent_at,
        permalink=post.permalink,
        thread_id=post.thread_id,
        position=last + 1,
    )
    source = {post.external_id: post.actor_id}
    provenance.add_sources(connection, here, memory.id, post.channel_id, source)
    history.quote(ctx, connection, now, Writer(post.actor_id, post.channel_id, post.external_id))
    versions.drop_before(connection, here, memory.id, now.memory.version - EARLIER_POSTS_KEPT)
    provenance.drop_unquoted(connection, here, memory.id)
    save.embed_later(ctx, [memory.id])
    return True
