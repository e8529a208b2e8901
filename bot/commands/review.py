"""The Review, Confirm and Reject buttons."""

from dataclasses import replace

from bot import cards
from bot.calls import Call
from bot.commands.spec import Buttons, Spec
from bot.replies import Button, Reply
from memory_core import reading, review


def show(call: Call, memory_id: int) -> Reply:
    say, stored = call.say, review.inspect(call.ctx, memory_id)
    memory = stored.memory
    if not memory.proposed:
        return Reply(
            say("proposal.settled", id=memory_id), buttons=(cards.open_button(stored, say),)
        )
    shown = [replace(cards.describe(call, stored, call.visible_channels()), body=memory.content)]
    if memory.amends:
        current = reading.peek(call.ctx, memory.amends).memory
        shown += cards.changes(current.content, memory.content, say)
    key = "proposal.review_correction" if memory.amends else "proposal.review_new"
    return Reply(
        say(key, amends=memory.amends),
        cards=tuple(shown),
        buttons=(
            Button(say("button.confirm"), f"confirm:{memory_id}:{memory.version}", "primary"),
            Button(say("button.reject"), f"reject:{memory_id}", "danger"),
        ),
        cites=(memory_id,),
    )


def confirm(call: Call, memory_id: int, version: int = 1) -> Reply:
    """A proposal that its author has changed since is shown again, not confirmed unseen."""
    memory = review.inspect(call.ctx, memory_id).memory
    if memory.proposed and memory.version != version:
        return show(call, memory_id)
    stored = review.confirm(call.ctx, memory_id)
    seen_by = cards.who_sees(call.visible_channels().get(stored.channel_id), call.say)
    is_new = memory.proposed and stored.memory.id == memory_id
    return Reply(
        f"{call.say('proposal.confirmed', id=stored.memory.id)} {seen_by}",
        announces=call.announcing(memory_id) if is_new else None,
    )


def reject(call: Call, memory_id: int) -> Reply:
    review.reject(call.ctx, memory_id)
    return Reply(call.say("proposal.rejected", id=memory_id), in_place=True)


READS: Buttons = {"review": show}
WRITES: Buttons = {"confirm": confirm, "reject": reject}
SPEC = Spec("review", lambda call, text: Reply())  # PLACEHOLDER
