"""Keeps a request's body within its limit, whether or not it says its length."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope

MAX_BODY = 4_000_000


class TooLargeError(HTTPException):
    def __init__(self, limit: int, refusal: str | None) -> None:
        self.limit = limit
        super().__init__(413, refusal)


def limited(scope: Scope, receive: Receive, limit: int, refusal: str | None = None) -> Receive:
    """Raises a 413 at once if the stated length is too great, and else when the body proves so."""
    received = 0

    def require_small(size: int) -> None:
        if size > limit:
            raise TooLargeError(limit, refusal)

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        require_small(received)
        return message

    require_small(int(Headers(scope=scope).get("content-length", 0)))
    return counting
