"""The `openai` client as Relembra sets it up, and its failures in words that hold no secret."""

from typing import TYPE_CHECKING

from memory_core.errors import Cause

if TYPE_CHECKING:
    from openai import OpenAI

_REFUSALS: dict[int, tuple[str, Cause]] = {
    401: ("it refused the API key", "key"),
    403: ("the API key may not use this model", "key"),
    404: ("it does not know this model or address", "unknown_model"),
    429: ("its rate limit or quota was reached", "quota"),
}


def connect(base_url: str, key: str, *, timeout: float) -> "OpenAI":
    """Retrying is the caller's job: the client's own waits would outlast any deadline."""
    from openai import OpenAI

    return OpenAI(base_url=base_url, api_key=key, timeout=timeout, max_retries=0)


def explain(error: Exception) -> tuple[str, Cause]:
    """A server's own message may quote the key or the text sent, so it is never passed on."""
    from openai import APIConnectionError, APIStatusError, APITimeoutError

    if isinstance(error, APITimeoutError):
        return "it did not answer in time", "unreachable"
    if isinstance(error, APIConnectionError):
        return "it could not be reached", "unreachable"
    if isinstance(error, APIStatusError):
        otherwise: Cause = "unreachable" if error.status_code >= 500 else "other"
        reason, cause = _REFUSALS.get(error.status_code, ("it refused the request", otherwise))
        return f"{reason} (HTTP {error.status_code})", cause
    return "its answer was malformed", "other"
