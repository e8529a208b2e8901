"""Tells the proposer that their text awaits a member, and asks the channel's members to look."""

from dataclasses import replace

from bot.events import Place
from bot.installation import Desk
from bot.locales import Voice
from bot.queue import outbox
from bot.render import cards
from bot.replies import Button, Reply, Target
from memory_core.model import Stored
from memory_core.store.chat import directory


def announce(desk: Desk, stored: Stored, say: Voice, target: Target) -> Reply:
    """Return the proposer's reply. No post holds the proposal's text, which only review shows."""
    memory = stored.memory
    key = "proposal.correction" if memory.amends else "proposal.new"
    told = Reply(say(key, id=memory.id, amends=memory.amends), note=cards.masking(memory, say))
    if target.responder is None:
        return replace(told, buttons=buttons(memory.id, say))
    with desk.ctx.read() as connection:
        channel = directory.channel_by_id(connection, stored.channel_id)
    if channel and channel.state == "live" and channel.ref.startswith(desk.ref("")):
        place = Place(desk.server, channel.external_id)
        public = desk.channel_voice(channel.id)
        text = public("proposal.notice", name=memory.saved_by or memory.source_agent, id=memory.id)
        notice = Reply(text, buttons=buttons(memory.id, public))
        where = Target(target.place if target.place.channel == place.channel else place)
        outbox.post(desk, f"proposal:{memory.id}", notice, where, unasked=True)
    return told


def buttons(memory_id: int, say: Voice) -> tuple[Button, ...]:
    return (
        Button(say("button.review"), f"review:{memory_id}"),
        Button(say("button.confirm"), f"confirm:{memory_id}", "primary"),
    )
