"""Makes a form act once, however often it is sent and whichever server gets it.

Each page gives its forms a random `once` field. The first request with that field and the same
other fields claims them, and any later one waits for it and gets the same redirect. So a form that
changes something must answer with a redirect. Any other answer is a refusal, and may be sent again.
"""

import asyncio
import json
import time
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from adapters.web.console import site
from memory_core.admin import sealed, sign_in
from memory_core.errors import DatabaseError, RelembraError
from memory_core.runtime import Runtime

_PATIENCE_SECONDS, _POLL_SECONDS = 30, 0.05
_REDIRECTS = ("location", "hx-redirect")
_UNDER_WAY = "under way"


class AnsweredError(Exception):
    """The form was sent before, and this was the answer."""

    def __init__(self, status: int, headers: list[list[str]]) -> None:
        self.response = Response(status_code=status)
        for name, value in headers:
            self.response.headers.append(name, value)


class UnansweredError(RelembraError):
    """The form was sent before, and its server is still at work or has stopped."""


class _Claim(NamedTuple):
    runtime: Runtime
    secret: str
    life: timedelta


def repeat(_request: Request, error: Exception) -> Response:
    assert isinstance(error, AnsweredError)
    return error.response


async def require_new(request: Request, form: FormData, *, upload: str = "") -> None:
    """Writes nothing, so it may come before the session's check, which signing out would fail."""
    secret, runtime = _secret(request, form, upload), site.runtime(request)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while secret and (found := await run_in_threadpool(sealed.find, runtime, secret)):
        if found != _UNDER_WAY:
            raise AnsweredError(*found)
        if time.monotonic() > deadline:
            raise UnansweredError
        await asyncio.sleep(_POLL_SECONDS)


async def claim(
    request: Request, form: FormData, *, upload: str = "", life: timedelta = sign_in.SESSION_LIFE
) -> None:
    """`upload` tells the form's file from another. `life` is how long the answer is kept."""
    if secret := _secret(request, form, upload):
        runtime = site.runtime(request)
        while not await run_in_threadpool(sealed.add, runtime, secret, _UNDER_WAY, life):
            await require_new(request, form, upload=upload)
        request.state.claim = _Claim(runtime, secret, life)


class Recorder:
    """Keeps the answer to a claimed form before it is sent, or else gives the claim up."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state = scope.setdefault("state", {})

        async def recording(message: Message) -> None:
            if claimed := state.pop("claim", None):
                await run_in_threadpool(_settle, claimed, message)
            await send(message)

        try:
            await self._app(scope, receive, recording)
        finally:
            if claimed := state.pop("claim", None):
                await run_in_threadpool(_settle, claimed, {"headers": []})


def _settle(claimed: _Claim, start: Message) -> None:
    headers = Headers(raw=start["headers"])
    kept = [pair for pair in headers.items() if pair[0] in (*_REDIRECTS, "set-cookie")]
    # The work is done, and whoever asked for it must hear so.
    with suppress(DatabaseError):
        if any(name in headers for name in _REDIRECTS):
            sealed.put(claimed.runtime, claimed.secret, [start["status"], kept], claimed.life)
        else:
            sealed.remove(claimed.runtime, claimed.secret)


def _secret(request: Request, form: FormData, upload: str) -> str:
    """The fields hold the session's CSRF token or a sign-in link, so nobody else can form it."""
    fields = [pair for pair in form.multi_items() if isinstance(pair[1], str)]
    sent = [request.url.path, request.url.query, fields, upload]
    return json.dumps(sent) if form.get("once") else ""
