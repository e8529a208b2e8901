"""The question whether a new memory replaces older ones."""

from dataclasses import replace

from bot.calls import Call
from bot.render import cards
from bot.replies import Button, Card, Reply
from memory_core.model import Stored


def asking(
    call: Call, reply: Reply, new: Stored, older: list[Stored], key: str = "outdated.ask"
) -> Reply:
    """Add it to a reply, in the words of `key`."""
    say, new_id, ids = call.say, new.memory.id, [old.memory.id for old in older]
    shown = (
        replace(card(call, old, new.memory.content[:500]), buttons=(_giving_way(call, old, new),))
        for old in older
    )
    both = Button(say("button.keep", count=len(ids)), ":".join(map(str, ["keep", new_id, *ids])))
    return replace(
        reply,
        text=f"{reply.text}\n{say(key, count=len(ids), id=ids[0], new=new_id)}",
        cards=(*(replace(c, title=say("outdated.new", id=new_id)) for c in reply.cards), *shown),
        buttons=(both, *reply.buttons),
        cites=(*reply.cites, *ids),
    )


def card(call: Call, stored: Stored, about: str) -> Card:
    described = cards.describe(call, stored, call.visible_channels())
    return replace(described, excerpt=cards.passage(stored, about))


def _giving_way(call: Call, old: Stored, new: Stored) -> Button:
    """A successor must have the same readers, so one of another channel can only be retired."""
    memory = old.memory
    if old.channel_id != new.channel_id:
        return Button(call.say("button.retire"), f"retire:{memory.id}:{memory.version}", "primary")
    action = f"replace:{memory.id}:{new.memory.id}:{memory.version}"
    return Button(call.say("button.replace"), action, "primary")
