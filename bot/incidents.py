"""Logs a failure without a word of what anyone wrote."""

import logging

from memory_core.errors import RelembraError


def reason(error: BaseException) -> str:
    """Our own errors quote no message. Another library's might, so only its type is given."""
    return str(error) if isinstance(error, RelembraError) else type(error).__name__


def record(
    log: logging.Logger,
    what: str,
    error: BaseException,
    level: int = logging.ERROR,
    **fields: object,
) -> None:
    trace = None if isinstance(error, RelembraError) else error
    log.log(level, "%s failed: %s", what, reason(error), exc_info=trace, extra={"fields": fields})
