"""The console as an app of its own, beside the API and its tokens."""

from collections.abc import Sequence
from pathlib import Path

from fastapi import FastAPI
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from adapters.web.console import (
    audit,
    brain,
    decisions,
    edit,
    errors,
    gaps,
    memory,
    memory_list,
    once,
    review,
    settings,
    sign_in,
    statistics,
    tokens,
    transfer,
)
from bot.outside.console_auth import ConsoleAuth
from memory_core.memories.duplicate_scans import Scans
from memory_core.transfer.formats import Format

_PARTS = (
    *(sign_in, memory_list, edit, memory, decisions, review, gaps, statistics, brain),
    *(settings, tokens, audit, transfer),
)
# The first step of each of its paths.
ROOTS = {"static"} | {
    route.path.split("/")[1]
    for part in _PARTS
    for route in part.router.routes
    if isinstance(route, APIRoute)
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    # An address may hold a sign-in link or a query. With `no-referrer`, a form's Origin is null.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def create(console_auth: ConsoleAuth, formats: Sequence[Format]) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.console_auth, app.state.formats = console_auth, formats
    app.state.duplicate_scans = Scans()
    for kind in errors.HANDLED:
        app.add_exception_handler(kind, errors.respond)
    app.add_exception_handler(once.AnsweredError, once.repeat)
    app.add_middleware(once.Recorder)
    for part in _PARTS:
        app.include_router(part.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return app


def root_of(path: str) -> str:
    return path.removeprefix("/").partition("/")[0]


def _is_lost_browser(scope: Scope) -> bool:
    if scope["method"] != "GET" or "text/html" not in Headers(scope=scope).get("accept", ""):
        return False
    return all(route.matches(scope)[0] is Match.NONE for route in scope["app"].routes)


class Fork:
    """Sends the console its paths, and a browser's mistyped ones. Any other takes a token."""

    def __init__(self, app: ASGIApp, console: ASGIApp) -> None:
        self._app, self._console = app, console

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        root = root_of(scope["path"]) if scope["type"] == "http" else None
        if root is None or not (root in ROOTS or _is_lost_browser(scope)):
            await self._app(scope, receive, send)
            return

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-cache" if root == "static" else "no-store"
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": caching})
            await send(message)

        await self._console(scope, receive, hardened)
