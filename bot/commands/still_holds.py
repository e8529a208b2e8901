"""Asks the author of a stale memory whether it still holds, and takes their answer."""

from dataclasses import replace

from bot.calls import Call
from bot.commands import outdated
from bot.commands.spec import Buttons
from bot.locales import Translator
from bot.render import cards
from bot.replies import Button, Card, Reply
from memory_core.memories import read, stale
from memory_core.model import Stored


def question(call: Call, stored: Stored) -> Reply:
    say = call.say
    return Reply(
        say("stale.ask"),
        cards=(card(call, stored),),
        buttons=(Button(say("stale.stop"), "rechecks:0"),),
        note=say("stale.weekly"),
        cites=(stored.memory.id,),
    )


def card(call: Call, stored: Stored) -> Card:
    say, memory = call.say, stored.memory
    described = cards.describe(call, stored, call.visible_channels())
    lines = (described.excerpt, cards.passage(stored, ""))
    buttons = (
        Button(say("stale.holds"), f"holds:{memory.id}:{memory.version}", "primary"),
        Button(say("button.correct"), f"form:edit:{memory.id}"),
        Button(say("button.outdated"), f"retire:{memory.id}:{memory.version}"),
    )
    return replace(described, excerpt="\n".join(filter(None, lines)), buttons=buttons)


def resume_button(say: Translator) -> Button:
    return Button(say("stale.resume"), "rechecks:1")


def _holds(call: Call, memory_id: int, version: int) -> Reply:
    if stale.still_holds(call.ctx, memory_id, version):
        return Reply(call.say("stale.checked", id=memory_id), in_place=True)
    stored = read.peek(call.ctx, memory_id)
    if stored.memory.replaced_by is not None:
        return outdated.what_stands(call, stored)
    opens = cards.open_button(stored, call.say)
    return Reply(call.say("stale.changed", id=memory_id), buttons=(opens,), in_place=True)


def _switch(call: Call, is_on: int) -> Reply:
    stale.set_stopped(call.ctx, stopped=not is_on)
    if is_on:
        return Reply(call.say("stale.resumed"), in_place=True)
    return Reply(call.say("stale.stopped"), buttons=(resume_button(call.say),))


READS: Buttons = {}
WRITES: Buttons = {"holds": _holds, "rechecks": _switch}
