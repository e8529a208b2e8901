"""The HTTP side of `relembra serve`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from starlette.applications import Starlette

from adapters.web import problems
from adapters.web.api import (
    brain,
    duplicates,
    experts,
    hooks,
    integrations,
    memories,
    recaps,
    threads,
    transfer,
    workspace,
)
from adapters.web.console import app as console
from adapters.web.guard import METRICS, Guard
from adapters.web.health import Health, check
from adapters.web.metrics import Metrics, Stopwatch
from bot.outside.console_auth import ConsoleAuth
from bot.outside.token_auth import Gate, Platforms
from bot.rate_limit import RateLimiter
from bot.worker.tasks import Tasks
from memory_core.runtime import Runtime
from memory_core.transfer.formats import Format


def create_app(
    runtime: Runtime,
    states: Mapping[str, str],
    *,
    troubles: Callable[[], set[str]] = set,
    platforms: Platforms = lambda *_: None,
    mcp: Starlette | None = None,
    formats: Sequence[Format] = (),
) -> FastAPI:
    """`states` is a live view of each platform's connection. `formats` may be imported.

    `troubles` names this process's own failing parts.
    """
    app = FastAPI(
        title="Relembra",
        version=version("relembra"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=mcp.router.lifespan_context if mcp else None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.tasks = Tasks(runtime)
    app.state.formats = formats
    app.add_middleware(Guard, gate=Gate(runtime, platforms))
    console_auth = ConsoleAuth(runtime, platforms, RateLimiter.for_people())
    app.add_middleware(console.Fork, console=console.create(console_auth, formats))
    checked = partial(check, runtime, states, troubles)
    metrics = Metrics(runtime, checked)
    runtime.engine.stopwatch = metrics.searches.time
    app.add_middleware(Stopwatch, requests=metrics.requests)
    for kind in problems.HANDLED:
        app.add_exception_handler(kind, problems.respond)
    parts = (
        memories,
        duplicates,
        experts,
        workspace,
        brain,
        integrations,
        recaps,
        threads,
        hooks,
        transfer,
    )
    for part in parts:
        app.include_router(part.router, prefix="/api/v1", responses=problems.DOCUMENTED)
    if mcp:
        app.router.routes += mcp.routes

    @app.get("/healthz", responses={503: {"model": Health}})
    def health(response: Response) -> Health:
        """503 without a database to write to. Open to all, so it says what fails but not why."""
        found = checked()
        if found.status == "down":
            response.status_code = 503
        return found

    @app.get(METRICS, include_in_schema=False)
    def scrape(request: Request) -> Response:
        return metrics.response(request.headers.get("accept", ""))

    return app
