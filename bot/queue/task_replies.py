"""The bot's replies to another system, kept for a day in case the response is lost."""

from dataclasses import dataclass
from uuid import uuid4

from bot.events import Message, Place
from bot.queue import codec
from bot.replies import Reply, Target
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.identities import TASKS
from memory_core.store.chat import directory
from memory_core.store.memory import memories
from memory_core.store.queue import jobs


@dataclass(frozen=True, slots=True)
class BotReply:
    """`offer_id` is set if it offers a summary, which a comment of 1 or 2 answers."""

    id: str
    task_id: str | None
    text: str
    memory_ids: tuple[int, ...]
    offer_id: int | None


def spelled(reply: Reply, target: Target) -> BotReply:
    cards = (
        (
            card.title,
            card.excerpt,
            card.body,
            *map(str, card.lines),
            card.footer,
            *(link.url for link in card.links),
        )
        for card in reply.cards
    )
    parts = (reply.text, *("\n".join(filter(None, card)) for card in cards), reply.note)
    offered = (int(b.action.split(":")[1]) for b in reply.buttons if b.action.startswith("offer:"))
    text, offer_id = "\n\n".join(filter(None, parts)), next(offered, None)
    return BotReply(target.key or uuid4().hex, target.place.thread, text, reply.cites, offer_id)


def keep(ctx: Context, place: Place, answering: str | None, reply: BotReply) -> None:
    """`answering` is None if the request died, and nothing says which it was."""
    with ctx.write() as connection:
        channel = directory.ensure_channel(connection, ctx.workspace_id, f"{TASKS}:{place.channel}")
        about = [jobs.message_token(channel.id, one) for one in (answering, place.thread) if one]
        own = [_token(channel, answering)] if answering else []
        kept = jobs.NewJob(
            cause=f"{TASKS}:kept:{uuid4().hex}",
            kind="reply",
            route=jobs.KEPT,
            payload={"answering": answering, "reply": codec.dump(reply)},
            lane=_lane(channel, place),
            channel_id=channel.id,
            holds=[*own, *about, *map(jobs.memory_token, reply.memory_ids)],
        )
        jobs.keep(connection, ctx.workspace_id, kept)


def drop(ctx: Context, channel: Channel, answering: str) -> None:
    """They answered the message's earlier words."""
    with ctx.write() as connection:
        jobs.cancel_holding(connection, ctx.workspace_id, [_token(channel, answering)], spare=None)


def repeat(ctx: Context, channel: Channel, message: Message) -> list[BotReply]:
    """Less those that show a memory which the viewer can no longer see."""
    with ctx.read() as connection:
        kept = jobs.kept_in(connection, ctx.workspace_id, _lane(channel, message.place))
        own = [
            codec.load(BotReply, k["reply"]) for k in kept if k["answering"] in (message.id, None)
        ]
        cited = [memory_id for reply in own for memory_id in reply.memory_ids]
        seen = memories.fetch_many(connection, ctx.workspace_id, ctx.scope(connection), cited)
    return [reply for reply in own if seen.keys() >= set(reply.memory_ids)]


def _lane(channel: Channel, place: Place) -> str:
    return f"{TASKS}:kept:{channel.id}:{place.thread}"


def _token(channel: Channel, answering: str) -> str:
    return f"answer/{channel.id}/{answering}"
