"""`/memory-history`."""

from bot import cards
from bot.calls import Call
from bot.commands import arguments, save
from bot.commands.spec import Param, Spec
from bot.replies import Button, Card, Reply
from memory_core import reading, saving
from memory_core.search.excerpts import excerpt
from memory_core.summaries import corrections

_PAGE = 5


def show(call: Call, memory_id: int, page: int = 1) -> Reply:
    say, versions = call.say, reading.history(call.ctx, memory_id)
    earlier = dict(zip((v.version for v in versions[1:]), versions, strict=False))
    pages = -(-len(versions) // _PAGE)
    page = max(1, min(page, pages))
    shown = []
    for version in versions[::-1][(page - 1) * _PAGE : page * _PAGE]:
        before = earlier[version.version].content if version.version in earlier else ""
        new_lines = " ".join(corrections.added(before, version.content)) if before else ""
        revert = Button(say("button.revert"), f"revert:{memory_id}:{version.version}")
        shown.append(
            Card(
                title=say(
                    "history.replaced" if version.replaced else "history.current",
                    version=version.version,
                ),
                excerpt=excerpt(version.content, new_lines[:500]),
                footer=f"{version.author} · {cards.age(version.created_at, say)}",
                buttons=(revert,) if version.replaced else (),
            )
        )
    older = Button(say("button.older"), f"history:{memory_id}:{page + 1}")
    return Reply(
        say("history.heading", id=memory_id, count=len(versions)),
        cards=tuple(shown),
        buttons=(older,) if page < pages else (),
        cites=(memory_id,),
        in_place=page > 1,
    )


def revert(call: Call, memory_id: int, version: int) -> Reply:
    saved = saving.revert(call.ctx, memory_id, version)
    if saved.outcome == "proposed":
        return save.report(call, saved)
    return Reply(call.say("history.reverted", id=memory_id, version=version))


SPEC = Spec(
    "history",
    lambda call, text: show(call, arguments.memory_id(text, "history")),
    params=(Param("id", required=True, suggest=arguments.suggest_memories),),
    aliases=("historico", "versoes"),
    parses=arguments.is_id,
)
