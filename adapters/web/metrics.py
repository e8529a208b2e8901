"""What Prometheus scrapes. Every label is a word of our own, never one that a user chose."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import product

from prometheus_client import CollectorRegistry, Histogram, Info, Metric, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import choose_encoder
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from adapters.web.console import app as console
from adapters.web.health import Health
from bot.installation import Routes
from bot.worker import handlers
from memory_core import identities
from memory_core.errors import DatabaseError
from memory_core.model import JOB_STATES
from memory_core.runtime import Runtime
from memory_core.transfer import backup

_STATES = ("connecting", "connected", "standby", "failed")
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 3, 10, 30)


class Metrics:
    """Only the durations are kept. The rest is read at each scrape, so it cannot drift."""

    def __init__(self, runtime: Runtime, health: Callable[[], Health]) -> None:
        self._runtime, self._health = runtime, health
        self._registry = registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)
        Info("relembra", "The release.", registry=registry).info({"version": version("relembra")})
        self.requests = Histogram(
            "relembra_http_request_seconds",
            "The time until an HTTP answer began.",
            ["part", "status"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.searches = Histogram(
            "relembra_search_seconds",
            "The time to rank the memories for a query, wherever it was asked.",
            buckets=_SECONDS,
            registry=registry,
        )

    def response(self, accept: str) -> Response:
        encode, media_type = choose_encoder(accept)
        return Response(encode(self._registry), media_type=media_type)

    def collect(self) -> Iterator[Metric]:
        health = self._health()
        yield _gauge("database_up", "1 if it can be read and written.", health.status != "down")
        yield _labelled(
            "platform_state",
            "1 for the state that a platform's connection is in.",
            ("platform", "state"),
            {
                (platform, state): state == now
                for (platform, now), state in product(health.platforms.items(), _STATES)
            },
        )
        failing: dict[tuple[str, ...], float] = {(part,): 1 for part in health.failing}
        yield _labelled("failing", "1 for each part that /healthz lists.", ("part",), failing)
        if made := backup.latest(self._runtime.config):
            age = (datetime.now(UTC) - made).total_seconds()
            yield _gauge("backup_age_seconds", "Of the newest backup in backup_dir.", age)
        # An outage is when the scrape matters most.
        with suppress(DatabaseError):
            yield from self._stored(health)

    def _stored(self, health: Health) -> Iterator[Metric]:
        served = [Routes(name) for name in (*health.platforms, identities.TASKS)]
        found = self._runtime.census([r for one in served for r in (one.main, one.slow)])
        yield _gauge("workspaces", "In the database.", found.workspaces)
        yield _gauge("memories", "In force, in every workspace.", found.memories)
        yield _gauge(
            "model_calls_today", "Since each workspace's midnight.", found.model_calls_today
        )
        yield _labelled(
            "jobs",
            "Unfinished jobs.",
            ("kind", "state"),
            {key: found.jobs[key] for key in product(handlers.HANDLERS, JOB_STATES)},
        )
        waited = found.longest_wait.total_seconds()
        yield _gauge("oldest_due_job_seconds", "How long it has been due; 0 with none.", waited)


class Stopwatch:
    """Times each request until its answer begins, since a download lasts as its client pleases."""

    def __init__(self, app: ASGIApp, requests: Histogram) -> None:
        self._app, self._requests = app, requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        part, began, answered = _part(scope["path"]), time.perf_counter(), False

        def note(status: int) -> None:
            self._requests.labels(part, f"{status // 100}xx").observe(time.perf_counter() - began)

        async def noting(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                note(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except Exception:
            # Starlette sends its 500 from further out.
            if not answered:
                note(500)
            raise


def _part(path: str) -> str:
    root = console.root_of(path)
    if root in console.ROOTS:
        return "console"
    return root if root in ("api", "mcp") else "other"


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"relembra_{name}", meaning, value)


def _labelled(
    name: str, meaning: str, labels: tuple[str, ...], values: Mapping[tuple[str, ...], float]
) -> Metric:
    family = GaugeMetricFamily(f"relembra_{name}", meaning, labels=labels)
    for key, value in values.items():
        family.add_metric(key, value)
    return family
