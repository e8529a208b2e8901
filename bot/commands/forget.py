"""`/memory-forget`, its undo, and the purge behind it."""

from bot.calls import Call
from bot.commands import arguments
from bot.commands.spec import Param, Spec
from bot.replies import Button, Reply
from memory_core import forgetting


def forget(call: Call, memory_id: int) -> Reply:
    forgetting.forget(call.ctx, memory_id)
    return _undoable(call, "forget.done", memory_id)


def _undoable(call: Call, key: str, memory_id: int) -> Reply:
    buttons = (
        Button(call.say("button.undo"), f"restore:{memory_id}"),
        Button(call.say("button.purge"), f"ask-purge:{memory_id}", "danger"),
    )
    return Reply(call.say(key, id=memory_id), buttons=buttons)


def restore(call: Call, memory_id: int) -> Reply:
    forgetting.restore(call.ctx, memory_id)
    return Reply(call.say("forget.undone", id=memory_id))


def ask_purge(call: Call, memory_id: int) -> Reply:
    forgetting.require_own(call.ctx, memory_id)
    buttons = (
        Button(call.say("button.purge_id", id=memory_id), f"purge:{memory_id}", "danger"),
        Button(call.say("form.cancel"), "cancel"),
    )
    return Reply(call.say("forget.sure", id=memory_id), buttons=buttons)


def purge(call: Call, memory_id: int) -> Reply:
    forgetting.purge(call.ctx, memory_id)
    return Reply(call.say("forget.purged", id=memory_id), in_place=True)


def cancel(call: Call) -> Reply:
    return Reply(call.say("forget.cancelled"), in_place=True)


def _run(call: Call, text: str) -> Reply:
    """Forgetting twice brings the Undo button back, since a private message does not last."""
    memory_id = arguments.memory_id(text, "forget")
    if forgetting.require_own(call.ctx, memory_id).forgotten_at is None:
        return forget(call, memory_id)
    return _undoable(call, "forget.already", memory_id)


SPEC = Spec(
    "forget",
    _run,
    params=(Param("id", required=True, suggest=arguments.suggest_memories),),
    aliases=("esquece", "esquecer", "esqueca", "apaga", "apagar", "apague"),
    writes=True,
    parses=arguments.is_id,
)
