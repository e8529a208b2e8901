"""`/memory-review`, and the Review, Confirm and Reject buttons."""

from dataclasses import replace

from bot import cards
from bot.calls import Call
from bot.commands import arguments, proposals
from bot.commands.spec import Buttons, Param, Spec
from bot.failures import UsageError
from bot.replies import Button, Reply
from memory_core.memories import review


def run(call: Call, text: str) -> Reply:
    if page := proposals.page_in(text):
        return proposals.listing(call, page)
    if not arguments.is_id(text):
        raise UsageError("review.usage")
    return show(call, arguments.memory_id(text, "review"))


def show(call: Call, memory_id: int) -> Reply:
    if call.is_public:
        raise UsageError("review.private_only")
    say, stored = call.say, review.inspect(call.ctx, memory_id)
    memory = stored.memory
    if not memory.proposed:
        key = "proposal.settled" if memory.confirmed else "review.not_a_proposal"
        return Reply(say(key, id=memory_id), buttons=(cards.open_button(stored, say),))
    merged, clashes = review.as_confirmed(call.ctx, stored)
    card = cards.describe(call, replace(stored, memory=merged), call.visible_channels())
    shown = [replace(card, body=merged.content)]
    if current := review.would_change(call.ctx, stored):
        shown += cards.changes(current.content, merged.content, say)
    key = "proposal.review_correction" if current else "proposal.review_new"
    label, action = say("button.confirm"), f"confirm:{memory_id}:{memory.version}"
    warning = ""
    if current and clashes:
        label, action = say("words.confirm_anyway"), f"{action}:{current.version}"
        warning = say("words.proposal_overtaken", id=current.id)
    return Reply(
        f"{say(key, amends=current and current.id)} {warning}".strip(),
        cards=tuple(shown),
        buttons=(
            Button(label, action, "danger" if warning else "primary"),
            Button(say("button.reject"), f"reject:{memory_id}", "danger"),
        ),
        cites=(memory_id,),
    )


def confirm(call: Call, memory_id: int, version: int = 1, over: int = 0) -> Reply:
    """A proposal that its author has changed since is shown again, not confirmed unseen."""
    memory = review.inspect(call.ctx, memory_id).memory
    if memory.proposed and memory.version != version:
        return show(call, memory_id)
    stored = review.confirm(call.ctx, memory_id, over=over)
    seen_by = cards.who_sees(call.visible_channels().get(stored.channel_id), call.say)
    is_new = memory.proposed and stored.memory.id == memory_id
    return Reply(
        f"{call.say('proposal.confirmed', id=stored.memory.id)} {seen_by}",
        announces=call.announcing(memory_id) if is_new else None,
    )


def reject(call: Call, memory_id: int) -> Reply:
    review.reject(call.ctx, memory_id)
    return Reply(call.say("proposal.rejected", id=memory_id), in_place=True)


def _turn_page(call: Call, page: int) -> Reply:
    return replace(proposals.listing(call, page), in_place=True)


def _confirm_listed(call: Call, memory_id: int, version: int, page: int) -> Reply:
    """The list takes the place of the old one, unless there is a change to look at first."""
    told = confirm(call, memory_id, version)
    if told.cards:
        return told
    listed = proposals.listing(call, page, done=told.text)
    return replace(listed, in_place=True, announces=told.announces)


def _reject_listed(call: Call, memory_id: int, page: int) -> Reply:
    return replace(proposals.listing(call, page, done=reject(call, memory_id).text), in_place=True)


READS: Buttons = {"review": show, "proposals": _turn_page}
WRITES: Buttons = {
    "confirm": confirm,
    "reject": reject,
    "confirm-listed": _confirm_listed,
    "reject-listed": _reject_listed,
}
SPEC = Spec(
    "review",
    run,
    params=(Param("proposal"),),
    aliases=("proposals", "propostas"),
    # "review 42" in a mention is more likely to be about a pull request.
    parses=lambda text: not text,
)
