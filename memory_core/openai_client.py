"""The `openai` client as Relembra sets it up, and its failures in words that hold no secret."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openai import OpenAI


def connect(base_url: str, key: str, *, timeout: float) -> "OpenAI":
    """Retrying is the caller's job: the client's own waits would outlast any deadline."""
    from openai import OpenAI

    return OpenAI(base_url=base_url, api_key=key, timeout=timeout, max_retries=0)


def explain(error: Exception) -> str:
    """A server's own message may quote the key or the text sent, so it is never passed on."""
    from openai import APIConnectionError, APIStatusError, APITimeoutError

    if isinstance(error, APITimeoutError):
        return "it did not answer in time"
    if isinstance(error, APIConnectionError):
        return "it could not be reached"
    if isinstance(error, APIStatusError):
        reason = {
            401: "it refused the API key",
            403: "the API key may not use this model",
            404: "it does not know this model or address",
            429: "its rate limit or quota was reached",
        }.get(error.status_code, "it refused the request")
        return f"{reason} (HTTP {error.status_code})"
    return "its answer was malformed"
