"""`/memory-forget`, its undo, and the purge behind it."""

from bot.calls import Call
from bot.capture import retractions
from bot.commands import arguments
from bot.commands.spec import Param, Spec
from bot.replies import Button, Reply
from memory_core.memories import forget as memory_forget
from memory_core.memories import history, read, share


def forget(call: Call, memory_id: int) -> Reply:
    replaced = history.replaced(call.ctx, memory_id)
    memory_forget.forget(call.ctx, memory_id)
    back = [stored.memory.id for stored in read.load(call.ctx, replaced)]
    more = [*_naming(call, "forget.uncovered", back), *_copy_stays(call, memory_id)]
    return _undoable(call, "forget.done", memory_id, *more)


def _copy_stays(call: Call, memory_id: int) -> list[str]:
    copy_id = share.copy_of(call.ctx, memory_id)
    return [call.say("share.copy_stays", copy=copy_id)] if copy_id else []


def _naming(call: Call, key: str, ids: list[int]) -> list[str]:
    return [call.say(key, count=len(ids), ids=", ".join(map(str, ids)))] if ids else []


def _undoable(call: Call, key: str, memory_id: int, *more: str) -> Reply:
    buttons = (
        Button(call.say("button.undo"), f"restore:{memory_id}"),
        Button(call.say("button.purge"), f"ask-purge:{memory_id}", "danger"),
    )
    return Reply(" ".join([call.say(key, id=memory_id), *more]), buttons=buttons)


def restore(call: Call, memory_id: int) -> Reply:
    memory_forget.restore(call.ctx, memory_id)
    covered = _naming(call, "forget.covered", history.replaced(call.ctx, memory_id))
    return Reply(" ".join([call.say("forget.undone", id=memory_id), *covered]))


def ask_purge(call: Call, memory_id: int) -> Reply:
    version = memory_forget.require_own(call.ctx, memory_id).memory.version
    buttons = (
        Button(call.say("button.purge_id", id=memory_id), f"purge:{memory_id}:{version}", "danger"),
        Button(call.say("form.cancel"), "cancel"),
    )
    return Reply(call.say("forget.sure", id=memory_id), buttons=buttons)


def purge(call: Call, memory_id: int, version: int = 1) -> Reply:
    """What was written after the question was put is not erased unseen."""
    copy_id = share.copy_of(call.ctx, memory_id)
    more = [call.say("words.copy_purged", copy=copy_id)] if copy_id else []
    if not retractions.purge_as_shown(call.ctx, memory_id, version, call.installation):
        return Reply(call.say("outdated.edited", id=memory_id), in_place=True)
    return Reply(" ".join([call.say("forget.purged", id=memory_id), *more]), in_place=True)


def cancel(call: Call) -> Reply:
    return Reply(call.say("forget.cancelled"), in_place=True)


def _run(call: Call, text: str) -> Reply:
    """Forgetting twice brings the Undo button back, since a private message does not last."""
    memory_id = arguments.memory_id(text, "forget")
    if memory_forget.require_own(call.ctx, memory_id).forgotten_at is None:
        return forget(call, memory_id)
    return _undoable(call, "forget.already", memory_id)


SPEC = Spec(
    "forget",
    _run,
    group="memories",
    params=(Param("id", required=True, suggest=arguments.suggest_memories),),
    aliases=("esquece", "esquecer", "esqueca", "apaga", "apagar", "apague"),
    writes=True,
    parses=arguments.is_id,
)
