"""Errors: worded for the reader by their type, and logged without anyone's words."""

import logging
import re
import secrets

from bot.locales import Translator
from bot.platform import PlatformError
from bot.replies import Card, Reply
from memory_core import errors
from memory_core.errors import RelembraError
from memory_core.settings import RULES

log = logging.getLogger(__name__)


class UsageError(errors.RelembraError):
    """A command was put wrongly. `key` names the text that says how to put it."""

    def __init__(self, key: str, **values: object) -> None:
        self.key, self.values = key, values
        super().__init__(key)


# Trying again would give the same answer.
REFUSALS = (
    UsageError,
    errors.InvalidInputError,
    errors.MemoryNotFoundError,
    errors.VersionNotFoundError,
    errors.NotAllowedError,
    errors.StaleEditError,
    errors.KeyTakenError,
)


def explain(error: Exception, say: Translator, *, typed: str = "") -> Reply:
    """`typed` is text that the asker wanted stored; it is handed back, so that it is not lost."""
    text = _refusal(error, say) if isinstance(error, REFUSALS) else _breakdown(error, say)
    return _handing_back(text, say, typed)


def not_yet(say: Translator, typed: str) -> Reply:
    """For a request that must be acknowledged before it is stored, and that a crash would lose."""
    return _handing_back(say("error.not_yet"), say, typed)


def _handing_back(text: str, say: Translator, typed: str) -> Reply:
    if not typed:
        return Reply(text)
    return Reply(f"{text} {say('error.your_text')}", cards=(verbatim(typed),))


def verbatim(text: str, title: str = "") -> Card:
    """A block of code, so that the text can be copied with all of its markup."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return Card(title=title, body=f"{fence}\n{text}\n{fence}")


def _refusal(error: Exception, say: Translator) -> str:
    match error:
        case UsageError():
            return say(error.key, **error.values)
        case errors.LimitError():
            unit = say(f"unit.{error.unit}")
            size, limit = say.number(error.size), say.number(error.limit)
            return say("error.limit", field=_field(error, say), size=size, limit=limit, unit=unit)
        case errors.SettingError():
            return _bad_setting(error, say)
        case errors.ReplacedError():
            key = "outdated.is_replaced" if error.successor else "outdated.is_outdated"
            told = say(key, id=error.memory_id, new=error.successor)
            return f"{told} {say('outdated.see', id=error.successor or error.memory_id)}"
        case errors.PairError():
            return say(f"pair.{error.reason}", id=error.memory_id)
        case errors.InvalidInputError():
            key = "error.empty" if error.problem == "empty" else "error.invalid"
            return say(key, field=_field(error, say))
        case errors.MemoryNotFoundError():
            return say("error.not_found", id=error.memory_id)
        case errors.VersionNotFoundError():
            return say("error.no_version", id=error.memory_id, version=error.version)
        case errors.OvertakenError():
            return say("words.proposal_clash", id=error.memory_id)
        case errors.StaleEditError():
            return say("error.stale", id=error.memory_id)
        case errors.KeyTakenError():
            return say("error.key_taken", id=error.holder, name=error.key)
    assert isinstance(error, errors.NotAllowedError)
    return say(f"denied.{error.deed}")


def _field(error: errors.InvalidInputError, say: Translator) -> str:
    return say(f"field.{error.field}") if say.knows(f"field.{error.field}") else error.field


def _bad_setting(error: errors.SettingError, say: Translator) -> str:
    if error.reason == "value":
        return say("config.bad_value", name=error.field, takes=takes(error.field, say))
    if error.reason == "workspace_only":
        return say("config.workspace_only", name=error.field)
    key = "config.typo" if error.suggestion else "config.unknown"
    return say(key, name=error.field, near=error.suggestion)


def takes(name: str, say: Translator) -> str:
    rule = RULES[name]
    key = f"takes.{rule.kind}_or_none" if rule.optional else f"takes.{rule.kind}"
    return say(key, low=rule.low, high=rule.high, choices=", ".join(rule.choices))


def _breakdown(error: Exception, say: Translator) -> str:
    """The reference ties what the user saw to the operator's log."""
    ref = secrets.token_hex(2)
    if isinstance(error, errors.RelembraError):
        log.error("ref. %s: %s", ref, error)
    else:
        log.error("ref. %s: unexpected failure", ref, exc_info=error)
    if isinstance(error, errors.DatabaseError):
        return say("error.database", ref=ref)
    if isinstance(error, PlatformError):
        return say("error.refused" if error.permanent else "error.platform", ref=ref)
    return say("error.unexpected", ref=ref)


def safe_reason(error: BaseException) -> str:
    """Our own errors quote no message. Another library's might, so only its type is given."""
    return str(error) if isinstance(error, RelembraError) else type(error).__name__


def log_failure(
    log: logging.Logger,
    what: str,
    error: BaseException,
    level: int = logging.ERROR,
    **fields: object,
) -> None:
    trace = None if isinstance(error, RelembraError) else error
    log.log(
        level, "%s failed: %s", what, safe_reason(error), exc_info=trace, extra={"fields": fields}
    )
