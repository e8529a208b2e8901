"""The log, with secrets masked."""

import logging

from adapters.printing import printable
from memory_core.redaction import redact


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(redact(super().format(record)))


def _without_reconnect_trace(record: logging.LogRecord) -> bool:
    """While Discord is down, its library would print a page of traceback for every try."""
    if str(record.msg).startswith("Attempting a reconnect") and record.exc_info:
        record.msg = f"Discord is out of reach ({type(record.exc_info[1]).__name__}). {record.msg}"
        record.exc_info = None
    return True


def to_stderr(*, chatty: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Masking("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    # It prints a traceback for a dead connection that it then replaces. We log the outage itself.
    logging.getLogger("sqlalchemy.pool").setLevel(logging.CRITICAL)
    logging.getLogger("discord.client").addFilter(_without_reconnect_trace)
    for package in ("adapters", "bot"):
        logging.getLogger(package).setLevel(logging.INFO if chatty else logging.WARNING)
