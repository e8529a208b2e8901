"""Follows a message's edit into whatever was made of that message."""

from bot.capture import retractions
from bot.events import Message
from bot.installation import Installation
from memory_core import validation
from memory_core.access import Channel
from memory_core.authorship import history, messages
from memory_core.authorship.retract import Retracted
from memory_core.context import Context
from memory_core.memories import forget, save
from memory_core.model import Turn, Viewer, Writer
from memory_core.store.database import Connection
from memory_core.store.memory import memories, provenance
from memory_core.validation import Change


def text_of(message: Message) -> str:
    return message.text.strip() or (message.post_title or "")


def analyse(installation: Installation, message: Message) -> None:
    """Before the write: read a long edit as the memories that quote it are going to."""
    ctx, channel = installation.ctx, installation.known_channel(message.place.channel)
    with ctx.read() as connection:
        ids = provenance.drawing_on(connection, channel.id, [message.id]) if channel else []
        made = memories.unchecked(connection, ctx.workspace_id, ids).values()
    change = _change(message)
    for memory in (stored.memory for stored in made if stored.memory.origin != "summary"):
        save.analyse_change(ctx, memory, change)


def on_edit(
    installation: Installation, channel: Channel, message: Message, *, vouched: bool = False
) -> None:
    """Of someone whose words may not be kept, an edit only takes words out."""
    kept = not installation.erased(message) and installation.restriction(message.author) in (
        None,
        "paused",
    )
    author = Viewer(
        installation.ref(message.author.id), "agent", [channel.ref], name=message.author.name
    )
    with installation.ctx.write() as connection:
        ctx = installation.ctx.seen_by(author)
        done = follow(ctx, connection, channel.id, message, kept=kept, vouched=vouched)
        retractions.follow_up(installation, channel, done, edited=True)


def follow(
    ctx: Context,
    connection: Connection,
    channel_id: int,
    message: Message,
    *,
    kept: bool = True,
    vouched: bool = False,
) -> Retracted:
    """`ctx` is its author's, with an agent's standing."""
    change = _change(message)
    text = change.content or ""
    if not change.title and messages.text_of(ctx, connection, channel_id, message.id) == text:
        return Retracted()
    now = Turn(message.author.name, text)
    done = messages.edit(
        ctx, channel_id, message.id, now, title=change.title, follow=kept, vouched=vouched
    )
    for stored in done.left.values() if kept and text else ():
        memory = stored.memory
        is_capture = memory.origin in ("captured", "imported") and not stored.forgotten_at
        sources = provenance.sources_of(connection, ctx.workspace_id, memory.id)
        if (
            is_capture
            and memory.confirmed
            and [*sources] == [message.id]
            and text not in memory.content
        ):
            _propose(
                ctx,
                connection,
                memory.id,
                change,
                Writer(sources[message.id], channel_id, message.id),
            )
    return done


def _change(message: Message) -> Change:
    edit = Change(content=text_of(message) or None, title=message.post_title)
    return validation.checked_change(edit)


def _propose(
    ctx: Context, connection: Connection, memory_id: int, edit: Change, by: Writer
) -> None:
    """A member has rewritten the capture, so it is for a member to take the edit or leave it."""
    earlier = memories.amendments(connection, ctx.workspace_id, memory_id)
    found = memories.unchecked(connection, ctx.workspace_id, [memory_id, *earlier])
    forget.erase(ctx, connection, [n for n in earlier if found[n].actor_id == by.actor_id])
    saved = save.correct(ctx, connection, found[memory_id], edit)
    if saved.outcome == "proposed":
        history.quote_content(ctx, connection, saved.memory.id, by)
        save.embed_later(ctx, [saved.memory.id])
