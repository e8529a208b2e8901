"""`/memory-history`."""

from collections.abc import Sequence
from dataclasses import replace

from bot.calls import Call
from bot.commands import arguments, outdated, save
from bot.commands.spec import Param, Spec
from bot.render import cards
from bot.replies import Button, Card, Reply
from memory_core.answering.passages import excerpt_of
from memory_core.memories import history, read, write
from memory_core.memories.supersede import ChangedError, Shown
from memory_core.model import Memory, Version
from memory_core.summaries import corrections

_PAGE = 5


def show(call: Call, memory_id: int, page: int = 1) -> Reply:
    say, stored = call.say, read.peek(call.ctx, memory_id)
    versions = history.history(call.ctx, memory_id)
    pages = -(-len(versions) // _PAGE)
    page = max(1, min(page, pages))
    places = range(len(versions))[::-1][(page - 1) * _PAGE : page * _PAGE]
    text = say("history.heading", id=memory_id, count=len(versions))
    if stored.memory.replaced_by is not None:
        text = f"{text} {outdated.what_stands(call, stored).text}"
    older = Button(say("button.older"), f"history:{memory_id}:{page + 1}")
    return Reply(
        text,
        cards=tuple(_card(call, stored.memory, versions, place) for place in places),
        buttons=(older,) if page < pages else (),
        cites=tuple({memory_id, *(versions[place].memory_id for place in places)}),
        in_place=page > 1,
    )


def revert(call: Call, memory_id: int, version: int, seen: int, replaced_by: int) -> Reply:
    """Only while the memory is as it was `seen`, or it would undo what others have done since."""
    try:
        saved = write.revert(call.ctx, memory_id, version, seen=Shown(seen, replaced_by or None))
    except ChangedError:
        shown = show(call, memory_id)
        return replace(shown, text=f"{call.say('outdated.edited', id=memory_id)} {shown.text}")
    if saved.outcome == "proposed":
        return save.report(call, saved)
    return Reply(call.say("history.reverted", id=memory_id, version=version))


def undo_edit(call: Call, memory_id: int, version: int) -> Reply:
    return revert(call, memory_id, version - 1, version, 0)


def _card(call: Call, memory: Memory, versions: Sequence[Version], place: int) -> Card:
    say, version = call.say, versions[place]
    before = versions[place - 1].content if place else ""
    new_lines = " ".join(corrections.added(before, version.content)) if before else ""
    buttons: tuple[Button, ...] = ()
    if version.memory_id != memory.id:
        title = say("history.inherited", id=version.memory_id)
        if versions[place + 1].memory_id != version.memory_id:
            label = say("button.open_id", id=version.memory_id)
            buttons = (Button(label, f"open:{version.memory_id}"),)
    elif version.version == memory.version and history.is_outdated(memory):
        title = say("history.outdated", version=version.version)
    else:
        key = "history.replaced" if version.replaced else "history.current"
        title = say(key, version=version.version)
        if version.version != memory.version and history.successor(memory) is None:
            seen = f"{memory.version}:{memory.replaced_by or 0}"
            action = f"revert:{memory.id}:{version.version}:{seen}"
            buttons = (Button(say("button.revert"), action),)
    saver = [say("words.saved_by", name=version.saved_by)] if version.saved_by else []
    return Card(
        title=title,
        excerpt=excerpt_of(replace(memory, content=version.content), new_lines[:500]),
        footer=" · ".join([version.author, *saver, cards.age(version.created_at, say)]),
        buttons=buttons,
    )


SPEC = Spec(
    "history",
    lambda call, text: show(call, arguments.memory_id(text, "history")),
    group="memories",
    params=(Param("id", required=True, suggest=arguments.suggest_memories),),
    aliases=("historico", "versoes"),
    parses=arguments.is_id,
)
