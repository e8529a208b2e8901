"""`/memory-share`: a private preview, and the button that publishes it."""

from dataclasses import replace

from bot.calls import Call
from bot.commands import arguments
from bot.commands.spec import Buttons, Param, Spec
from bot.errors import UsageError
from bot.replies import Button, Card, Reply
from memory_core.memories import share
from memory_core.memories.share import Preview


def _run(call: Call, text: str) -> Reply:
    memory_id = arguments.memory_id(text, "share")
    if call.is_public:
        raise UsageError("share.private_only", id=memory_id)
    return _show(call, share.preview(call.ctx, memory_id))


def _publish(call: Call, memory_id: int, seal: int) -> Reply:
    if (copy := share.publish(call.ctx, memory_id, seal)) is None:
        return replace(_show(call, share.preview(call.ctx, memory_id), again=True), in_place=True)
    copy_id, is_new = copy.memory.id, copy.memory.version == 1
    return Reply(
        call.say("share.done" if is_new else "share.updated", id=memory_id, copy=copy_id),
        in_place=True,
        announces=call.announcing(copy_id) if is_new else None,
    )


def _cancel(call: Call) -> Reply:
    return Reply(call.say("share.cancelled"), in_place=True)


def _show(call: Call, preview: Preview, *, again: bool = False) -> Reply:
    say, draft, memory_id = call.say, preview.draft, preview.original.memory.id
    copy_id = preview.copy and preview.copy.memory.id
    text = say(f"share.{preview.standing}", id=memory_id, copy=copy_id)
    if not preview.is_due:
        return Reply(text)
    # Apart from the card, whose footer a platform may shorten.
    facts = [say("share.facts", author=draft.source_agent, category=draft.category)]
    facts += [say("share.tags", tags=", ".join(draft.tags))] if draft.tags else []
    facts += [say("card.question", question=draft.question)] if draft.question else []
    return Reply(
        f"{say('share.changed')} {text}" if again else text,
        cards=(Card(title=draft.title or "", body=draft.content), Card(excerpt="\n".join(facts))),
        note=say("share.what_stays"),
        buttons=(
            Button(say("button.share"), f"share:{memory_id}:{preview.seal}", "danger"),
            Button(say("form.cancel"), "share-cancel"),
        ),
        cut_mark=say("share.cut"),
        cites=(memory_id,),
    )


READS: Buttons = {"share-cancel": _cancel}
WRITES: Buttons = {"share": _publish}
SPEC = Spec(
    "share",
    _run,
    group="memories",
    params=(Param("id", required=True, suggest=arguments.suggest_memories),),
    aliases=("publish", "compartilha", "compartilhar", "compartilhe", "publica", "publicar"),
    parses=arguments.is_id,
)
