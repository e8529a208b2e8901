"""Facts that change: whether a new memory replaces an older one, and the Outdated button.

Each button carries what its reader saw. If that has changed since, it only says what stands.
"""

import logging
from dataclasses import replace

from bot import calls
from bot.calls import Call
from bot.installation import Installation
from bot.render import cards, replacements
from bot.replies import Button, Reply, Target
from memory_core.answering.passages import excerpt_of
from memory_core.errors import MemoryNotFoundError, RelembraError
from memory_core.memories import history, read, supersede
from memory_core.memories.supersede import ChangedError, Shown
from memory_core.model import Stored

log = logging.getLogger(__name__)


def with_question(installation: Installation, reply: Reply, target: Target) -> Reply:
    """Add to a save's reply the older memories that it may replace, as its readers may see them.

    Done as the reply goes out, since the search can't be part of the save's transaction.
    """
    if (new := reply.announces) is None:
        return reply
    try:
        call = calls.for_reply(installation, new.author, target, new.language)
        stored = read.peek(call.ctx, new.memory_id)
        older = supersede.changed_by(call.ctx, stored)
        return replacements.asking(call, reply, stored, older) if older else reply
    except MemoryNotFoundError:
        return reply
    except Exception as error:
        # The save stands, and its reply must not wait for a question that can't be put.
        reason = str(error) if isinstance(error, RelembraError) else type(error).__name__
        log.warning("Memory %s was not compared with older ones: %s", new.memory_id, reason)
        return reply


def unasked_question(call: Call, new: Stored, old: Stored) -> Reply:
    """For a summary or a capture, which no reply announces."""
    new_id, old_id = new.memory.id, old.memory.id
    # Its card loses its title, so the excerpt must not leave out the words of that.
    card = replace(replacements.card(call, new, ""), excerpt=excerpt_of(new.memory))
    shown = Reply(cards=(card,), cites=(new_id,))
    asked = replacements.asking(call, shown, new, [old], "replace_question.ask")
    both = replace(asked.buttons[0], action=f"both:{new_id}:{old_id}")
    return replace(asked, text=asked.text.strip(), buttons=(both,))


def keep_both(call: Call, new_id: int, old_id: int) -> Reply:
    reply = keep(call, new_id, old_id)
    supersede.keep_both(call.ctx, new_id)
    return reply


def replace_older(call: Call, old_id: int, new_id: int, version: int) -> Reply:
    try:
        supersede.replace_as_shown(call.ctx, old_id, new_id, version)
    except ChangedError as error:
        if error.stored.memory.replaced_by is not None:
            return what_stands(call, error.stored)
        edited = Reply(call.say("outdated.edited", id=old_id))
        return replacements.asking(call, edited, read.peek(call.ctx, new_id), [error.stored])
    undo = Button(call.say("button.undo"), f"reinstate:{old_id}:{new_id}")
    return Reply(call.say("outdated.replaced", id=old_id, new=new_id), buttons=(undo,))


def keep(call: Call, new_id: int, *old_ids: int) -> Reply:
    """Nothing was decided by asking, so there is nothing to write."""
    for memory_id in (*old_ids, new_id):
        if (stored := read.peek(call.ctx, memory_id)).memory.replaced_by is not None:
            return what_stands(call, stored)
    return Reply(call.say("outdated.kept", count=len(old_ids), new=new_id))


def offer(call: Call, memory_id: int) -> Reply:
    say, stored = call.say, read.peek(call.ctx, memory_id)
    if stored.memory.replaced_by is not None:
        return what_stands(call, stored)
    buttons = [Button(say("button.correct"), f"form:edit:{memory_id}", "primary")]
    if call.is_member:
        action = f"retire:{memory_id}:{stored.memory.version}"
        buttons.append(Button(say("button.retire"), action, "danger"))
    return Reply(
        say("outdated.what" if call.is_member else "outdated.guest", id=memory_id),
        cards=(replacements.card(call, stored, ""),),
        buttons=tuple(buttons),
        cites=(memory_id,),
    )


def retire(call: Call, memory_id: int, version: int) -> Reply:
    try:
        supersede.outdate(call.ctx, memory_id, seen=Shown(version))
    except ChangedError as error:
        if error.stored.memory.replaced_by is not None:
            return what_stands(call, error.stored)
        again = offer(call, memory_id)
        return replace(again, text=f"{call.say('outdated.edited', id=memory_id)} {again.text}")
    undo = Button(call.say("button.undo"), f"reinstate:{memory_id}:{memory_id}")
    return Reply(call.say("outdated.retired", id=memory_id), buttons=(undo,), in_place=True)


def reinstate(call: Call, memory_id: int, replaced_by: int) -> Reply:
    try:
        supersede.reinstate(call.ctx, memory_id, seen=Shown(replaced_by=replaced_by))
    except ChangedError as error:
        return what_stands(call, error.stored)
    return Reply(call.say("outdated.reinstated", id=memory_id))


def what_stands(call: Call, stored: Stored) -> Reply:
    """Say whether a memory holds and, if not, lead to the one that does."""
    say, memory = call.say, stored.memory
    if memory.replaced_by is None:
        return Reply(say("outdated.stands", id=memory.id))
    back = Button(say("button.reinstate"), f"reinstate:{memory.id}:{memory.replaced_by}")
    buttons = (back,) if call.is_member else ()
    if history.is_outdated(memory):
        return Reply(say("outdated.is_outdated", id=memory.id), buttons=buttons)
    newest = history.last_successor(call.ctx, stored)
    lines = [say("outdated.is_replaced", id=memory.id, new=memory.replaced_by)]
    if newest.memory.id != memory.replaced_by:
        lines.append(say("outdated.newest", id=newest.memory.id))
    if history.is_outdated(newest.memory):
        lines.append(say("outdated.is_outdated", id=newest.memory.id))
    return Reply(" ".join(lines), buttons=(cards.open_button(newest, say, numbered=True), *buttons))
