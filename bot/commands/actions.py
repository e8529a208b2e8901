"""What each button and form does. An action is a name and numbers, so it outlives a restart.

Anyone who can see a button can press it, and its action can be forged: each handler works with
the presser's own access.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import TypeVar

from bot.answers import hint_buttons
from bot.calls import Call
from bot.commands import (
    digest,
    fix,
    forget,
    get,
    history,
    home,
    offered,
    outdated,
    privacy,
    review,
    save,
    search,
    share,
    still_holds,
    update,
)
from bot.commands.admin import backfill, block, erase, open_channel
from bot.commands.spec import Buttons
from bot.errors import UsageError
from bot.replies import Form, Reply
from bot.threads import endings, offers

T = TypeVar("T")

_ACTION = re.compile(r"([a-z:-]*[a-z])((?::[0-9]{1,18})*)")
_GOVERNING = (review, share, privacy, backfill, open_channel, erase, block, still_holds)
_READS: Buttons = {
    **{name: press for part in _GOVERNING for name, press in part.READS.items()},
    **digest.READS,
    "open": get.show,
    home.ACTION: home.show,
    "ending-ask": endings.ask,
    "page": search.turn_page,
    "history": history.show,
    "ask-purge": forget.ask_purge,
    "cancel": forget.cancel,
    "outdated": outdated.offer,
    "keep": outdated.keep,
}
_WRITES: Buttons = {
    **{name: press for part in _GOVERNING for name, press in part.WRITES.items()},
    **offered.WRITES,
    **digest.WRITES,
    "offer": offers.answer,
    "ending-agree": endings.agree,
    "ending-deny": endings.deny,
    "ending-pick": endings.pick,
    "latest": save.save_latest,
    "refresh": update.refresh,
    "revert": history.revert,
    "undo-edit": history.undo_edit,
    "replace": outdated.replace_older,
    "retire": outdated.retire,
    "reinstate": outdated.reinstate,
    "both": outdated.keep_both,
    "forget": forget.forget,
    "restore": forget.restore,
    "purge": forget.purge,
    "verdict": fix.take_verdict,
    "hint-show": hint_buttons.show,
    "hint-decline": hint_buttons.decline,
    "hint-post": hint_buttons.post,
    "hint-same": hint_buttons.accept,
    "hint-other": hint_buttons.refuse,
}
_FORMS: dict[str, Callable[..., Form]] = {
    "form:edit": update.edit_form,
    "form:note": save.note_form,
    "form:ending": endings.form,
}
_SUBMITS: dict[str, Callable[..., Reply]] = {
    "edit": update.submit_edit,
    "note": save.save_note,
    "ending": endings.submit,
}


def writes(action: str) -> bool:
    return action.partition(":")[0] in _WRITES


def press(call: Call, action: str) -> Reply | None:
    return _dispatch(_READS | _WRITES, action, call)


def form(call: Call, action: str) -> Form:
    return _dispatch(_FORMS, action, call)


def submit(call: Call, action: str, values: dict[str, str]) -> Reply:
    return _dispatch(_SUBMITS, action, call, values)


def _dispatch(handlers: Mapping[str, Callable[..., T]], action: str, *given: object) -> T:
    match = _ACTION.fullmatch(action)
    if match is None or match[1] not in handlers:
        raise UsageError("error.unknown_button")
    handler, numbers = handlers[match[1]], [int(number) for number in match[2].split(":")[1:]]
    try:
        inspect.signature(handler).bind(*given, *numbers)
    except TypeError:
        raise UsageError("error.unknown_button") from None
    return handler(*given, *numbers)
