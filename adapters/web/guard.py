"""Lets a request in by its token, before its body is read, and keeps that body within the limit."""

from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from adapters.web import bodies, problems
from bot.outside.token_auth import Gate, require_operator
from memory_core.errors import RelembraError
from memory_core.locations import is_loopback
from memory_core.token_access import TokenCaller

METRICS = "/metrics"

_OPEN = ("/healthz", "/openapi.json")
# Its body goes to disk, so it has a limit of its own.
_UPLOAD = "/api/v1/import"
_FORWARDING = ("forwarded", "via", "x-forwarded-", "x-real-ip")


class Guard:
    """What it admits has its `TokenCaller` in `request.state.caller`."""

    def __init__(self, app: ASGIApp, gate: Gate) -> None:
        self._app, self._gate = app, gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _is_open(scope):
            await self._app(scope, receive, send)
            return
        scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
        try:
            presented = secret.strip() if scheme.lower() == "bearer" else ""
            caller = await run_in_threadpool(self._admit, scope["path"], presented)
            counting = bodies.limited(scope, receive, *_limit(scope, caller))
        except (RelembraError, HTTPException) as error:
            await problems.respond(None, error)(scope, receive, send)
            return
        scope["state"] = {**scope.get("state", {}), "caller": caller}
        await self._app(scope, counting, send)

    def _admit(self, path: str, secret: str) -> TokenCaller:
        caller = self._gate.admit(secret)
        if path == METRICS:
            require_operator(caller)
        return caller


def _is_open(scope: Scope) -> bool:
    return scope["path"] in _OPEN or (scope["path"] == METRICS and _is_from_here(scope))


def _is_from_here(scope: Scope) -> bool:
    """A proxy connects from here too, and so does a browser on a page whose name points here."""
    headers, (peer, _) = Headers(scope=scope), scope.get("client") or (None, None)
    if is_loopback(peer) and not any(name.startswith(_FORWARDING) for name in headers):
        with suppress(ValueError):
            return is_loopback(urlsplit(f"//{headers.get('host', '')}").hostname)
    return False


def _limit(scope: Scope, caller: TokenCaller) -> tuple[int, str]:
    if scope["path"] != _UPLOAD:
        limit = bodies.MAX_BODY
        return limit, f"Too long: the limit for a request body is {limit:,} bytes."
    limit = caller.ctx.config.import_max_bytes
    return limit, (
        f"Too long: the limit for an import is {limit:,} bytes. Send it as a ZIP, or ask "
        "the operator to raise import_max_bytes or to run `relembra import`."
    )


async def _admitted(
    request: Request, _described: Annotated[object, Depends(HTTPBearer(auto_error=False))]
) -> TokenCaller:
    caller: TokenCaller = request.state.caller
    return caller


Caller = Annotated[TokenCaller, Depends(_admitted)]
