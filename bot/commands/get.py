"""`/memory-get`."""

from dataclasses import replace

from bot.calls import Call
from bot.commands import arguments, outdated, search
from bot.commands.spec import Param, Spec
from bot.errors import UsageError
from bot.render import cards
from bot.replies import Button, Card, Reply
from memory_core.hebbian.learn import search_feedback
from memory_core.memories import forget, history, read
from memory_core.model import Filters, Stored, is_imported_message
from memory_core.text.excerpts import shorten

_LISTED = 10
_RELATED = 3


def run(call: Call, text: str) -> Reply:
    if not text.strip():
        raise UsageError("error.which_memory", command="get")
    if arguments.is_id(text):
        return show(call, arguments.memory_id(text, "get"))
    subject = arguments.as_prose(text)
    results = read.search(call.ctx, subject, Filters(), limit=_LISTED, closest=True)
    found = read.load(call.ctx, [match.entry.id for match in results.matches])
    query, note = shorten(subject, 100), search.health_note(call, results)
    if not found:
        return Reply(call.say("search.nothing", query=query), note=note)
    search_feedback.shown(
        call.ctx, call.session, subject, [s.memory.id for s in found], call.channel.id
    )
    key = f"closest.{results.shortfall}" if results.shortfall else "get.listed"
    heading = call.say(key, query=query, id=found[0].memory.id, count=len(found))
    lines = (heading, *(_line(call, s) for s in found))
    return Reply(
        "\n".join(lines),
        buttons=tuple(cards.open_button(stored, call.say, numbered=True) for stored in found[:5]),
        note=note,
        cites=tuple(stored.memory.id for stored in found),
    )


def show(call: Call, memory_id: int) -> Reply:
    say = call.say
    # Related ones first: finding them may call a model, which must not happen within a write.
    related = read.related(call.ctx, read.peek(call.ctx, memory_id).memory, limit=_RELATED)
    stored = read.open_memory(call.ctx, memory_id, call.session, call.channel.id)
    memory = stored.memory
    facts = [] if is_imported_message(memory) else [memory.category]
    facts += [", ".join(memory.tags)] if memory.tags else []
    facts += [say("card.version", version=memory.version)] if memory.version > 1 else []
    facts.append(say("card.opened", count=memory.access_count))
    card = cards.describe(call, stored, call.visible_channels(), *facts)
    shown = [replace(card, body=memory.content, buttons=_buttons(call, stored))]
    standing = Reply() if memory.replaced_by is None else outdated.what_stands(call, stored)
    # Its successor has a button already, and no two may be alike.
    taken = {button.action for button in standing.buttons}
    related = [one for one in related if cards.open_button(one, say).action not in taken]
    if related:
        shown.append(
            Card(
                title=say("get.related"),
                excerpt="\n".join(_line(call, one) for one in related),
                buttons=tuple(cards.open_button(one, say, numbered=True) for one in related),
            )
        )
    return replace(
        standing,
        cards=tuple(shown),
        cut_mark=say("get.cut", id=memory_id),
        cites=(memory_id, *(one.memory.id for one in related)),
    )


def _line(call: Call, stored: Stored) -> str:
    memory, heading = stored.memory, shorten(cards.heading(stored), 120)
    if doubt := cards.doubt(memory, call.say):
        return f"{heading} ({doubt})"
    if memory.confirmed or not (memory.origin == "captured" or is_imported_message(memory)):
        return heading
    return f"{heading} ({call.say('card.raw' if memory.origin == 'captured' else 'card.imported')})"


def _buttons(call: Call, stored: Stored) -> tuple[Button, ...]:
    say, memory = call.say, stored.memory
    buttons = [] if history.successor(memory) else [cards.edit_button(memory.id, say)]
    if memory.version > 1 or history.replaced(call.ctx, memory.id):
        buttons.append(Button(say("button.history"), f"history:{memory.id}"))
    if memory.replaced_by is None:
        if call.is_member and not memory.confirmed:
            buttons.append(Button(say("button.confirm"), f"confirm:{memory.id}", "primary"))
        buttons += cards.outdated_button(stored, say)
    if forget.may_forget(call.ctx, stored):
        buttons.append(Button(say("button.forget"), f"forget:{memory.id}", "danger"))
    return tuple(buttons)


SPEC = Spec(
    "get",
    run,
    group="main",
    params=(Param("subject", required=True, suggest=arguments.suggest_memories),),
    aliases=("open", "show", "ver", "veja", "abre", "abrir", "mostra", "mostrar"),
    parses=lambda text: arguments.is_id(text) or (bool(text) and not text.endswith("?")),
)
