"""The log. It holds no secret, and nothing that anyone wrote."""

import json
import logging
import sys
import threading
import traceback
from datetime import UTC, datetime
from typing import Any

from adapters.printing import printable
from memory_core.redaction import redact

log = logging.getLogger(__name__)


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {record.levelname} "
        return printable(line + "\n".join(filter(None, [_message(record), _trace(record)])))


class _Json(logging.Formatter):
    """A record's `extra={"fields": {...}}` become keys of its own."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            **getattr(record, "fields", {}),
        }
        trace = _trace(record)
        return json.dumps(entry | ({"trace": trace} if trace else {}))


def _message(record: logging.LogRecord) -> str:
    """A library may add a payload, or an error that quotes one. Only its wording is kept."""
    if record.name.partition(".")[0] in ("adapters", "bot", "memory_core"):
        return redact(record.getMessage())
    wording = str(record.msg)
    if record.args and isinstance(record.args, tuple):
        wording %= tuple(arg if isinstance(arg, int | float) else "…" for arg in record.args)
    if record.exc_info and (words := str(record.exc_info[1])):
        wording = wording.replace(words, "…")
    return redact(wording.strip().partition("\n")[0])


def _trace(record: logging.LogRecord) -> str:
    """Where each error of the chain arose, and its type. Its words might quote a message."""
    error, parts, seen = record.exc_info[1] if record.exc_info else None, [], set()
    while error and id(error) not in seen:
        seen.add(id(error))
        frames = "".join(traceback.format_tb(error.__traceback__))
        parts.append(f"Traceback (most recent call last):\n{frames}{type(error).__name__}")
        inner = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else None
        error = inner or error.__cause__ or error.__context__
    return "\nCaused by:\n".join(parts)


def _without_reconnect_trace(record: logging.LogRecord) -> bool:
    """While Discord is down, its library would print a page of traceback for every try."""
    if str(record.msg).startswith("Attempting a reconnect") and record.exc_info:
        record.msg = f"Discord is out of reach ({type(record.exc_info[1]).__name__}). {record.msg}"
        record.exc_info = None
    return True


def _thread_failed(failure: Any) -> None:
    log.error("The thread %s failed", failure.thread.name, exc_info=failure.exc_value)


def to_stderr(*, chatty: bool, as_json: bool = False) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Json() if as_json else _Text())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    threading.excepthook = _thread_failed
    # It prints a traceback for a dead connection that it then replaces. We log the outage itself.
    logging.getLogger("sqlalchemy.pool").setLevel(logging.CRITICAL)
    # It quotes an answer that it can't read. We log the failed call.
    logging.getLogger("slack_sdk.web").setLevel(logging.CRITICAL)
    logging.getLogger("discord.client").addFilter(_without_reconnect_trace)
    for package in ("adapters", "bot"):
        logging.getLogger(package).setLevel(logging.INFO if chatty else logging.WARNING)
