"""Tells the proposer that their text awaits a member, and asks the channel's members to look."""

from dataclasses import replace

from bot.events import Place
from bot.installation import Installation
from bot.locales import Translator
from bot.queue import outbox
from bot.render import cards
from bot.replies import Button, Reply, Target
from memory_core.model import Stored
from memory_core.store.chat import directory


def announce(installation: Installation, stored: Stored, say: Translator, target: Target) -> Reply:
    """Return the proposer's reply. No post holds the proposal's text, which only review shows."""
    memory = stored.memory
    key = "proposal.correction" if memory.amends else "proposal.new"
    told = Reply(say(key, id=memory.id, amends=memory.amends), note=cards.masking(memory, say))
    if target.is_public:
        return replace(told, buttons=buttons(memory.id, say))
    with installation.ctx.read() as connection:
        channel = directory.channel_by_id(connection, stored.channel_id)
    if channel and channel.state == "live" and channel.ref.startswith(installation.ref("")):
        place = Place(installation.server, channel.external_id)
        public = installation.channel_translator(channel.id, stored.thread_id)
        text = public("proposal.notice", name=memory.saved_by or memory.source_agent, id=memory.id)
        notice = Reply(text, buttons=buttons(memory.id, public))
        where = Target(target.place if target.place.channel == place.channel else place)
        outbox.post(installation, f"proposal:{memory.id}", notice, where, unasked=True)
    return told


def buttons(memory_id: int, say: Translator) -> tuple[Button, ...]:
    return (
        Button(say("button.review"), f"review:{memory_id}"),
        Button(say("button.confirm"), f"confirm:{memory_id}", "primary"),
    )
