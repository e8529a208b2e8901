"""The bot, as an adapter sees it."""

import logging
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from bot import calls, errors
from bot.commands import actions, catalogue
from bot.dispatch import requests
from bot.events import AccessChanged, AnyRequest, Click, Command, Connected, Event, Request
from bot.installation import Installation, Routes
from bot.locales import Translator
from bot.platform import Platform, PlatformError
from bot.queue import Job, NewJob, codec, inbox
from bot.queue.inbox import Inbox
from bot.rate_limit import RateLimiter
from bot.replies import Form, Reply, Target
from memory_core import validation
from memory_core.context import Context
from memory_core.errors import DatabaseError, RelembraError
from memory_core.runtime import Runtime

log = logging.getLogger(__name__)


class Bot:
    def __init__(
        self,
        runtime: Runtime,
        platform: Platform,
        *,
        route: str | None = None,
        workspace: str | None = None,
    ) -> None:
        """`workspace` overrides the config's choice; `route` keeps this bot's jobs to itself."""
        self.runtime, self.platform = runtime, platform
        self.routes = Routes(route or platform.name)
        # A running worker puts its own here.
        self.on_new_work: Callable[[Sequence[NewJob]], None] = lambda _: None
        self._workspace, self._rate_limiter = workspace, RateLimiter.for_people()
        self._inbox = Inbox(self._write_down, runtime.engine.priority)
        self._reactions = ThreadPoolExecutor(4, "reactions")
        self._servers: set[str] = set()
        self._missed: set[str] = set()

    def handle(self, event: Event, taken: Callable[[], object] = lambda: None) -> None:
        if isinstance(event, Request):
            with self.runtime.engine.priority.on():
                self._take_request(event, taken)
        else:
            self._write_down([event])

    def hear(self, event: Event) -> Future[None]:
        # A reaction comes as an event, but is a request, which may have to wait on the platform.
        if isinstance(event, Request):
            return self._reactions.submit(self.handle, event)
        return self._inbox.put(event)

    def form(self, click: Click) -> Form | Reply:
        installation = None
        try:
            installation = self._served(click)
            return actions.form(calls.for_request(installation, click), click.action)
        except Exception as error:
            return errors.explain(error, self._translator(installation, click))

    def suggest(self, command: Command) -> Sequence[tuple[str, str]]:
        with suppress(RelembraError):
            call = calls.for_request(self._served(command), command)
            return catalogue.suggest(call, command.name, codec.redacted(command).text)
        return []

    def catch_up(self, *, only_missed: bool) -> None:
        """Look for what was lost: everywhere, or only where an event could not be written down."""
        for server in list(self._missed if only_missed else self._servers):
            if installation := self.installation(server):
                inbox.schedule_catch_up(installation)
            self._missed.discard(server)

    def installation(self, server: str) -> Installation | None:
        name = self._workspace or self.runtime.config.workspace_for(self.platform.name, server)
        if name is None:
            return None
        return self._installation(self.runtime.context(name), server)

    def installation_for(self, job: Job) -> Installation:
        ctx = replace(self.runtime.context_by_id(job.workspace_id), job_id=job.id)
        return replace(self._installation(ctx, job.payload["server"]), doing=job)

    def wake(self, new: Sequence[NewJob]) -> None:
        self.on_new_work(new)

    def _installation(self, ctx: Context, server: str) -> Installation:
        return Installation(ctx, self.platform, server, self.routes, self.wake, self._rate_limiter)

    def _write_down(self, events: Sequence[Event]) -> None:
        by_server: dict[str, list[Event]] = {}
        for event in events:
            where = event if isinstance(event, Connected | AccessChanged) else event.place
            by_server.setdefault(where.server, []).append(event)
        self._servers.update(by_server)
        try:
            for server, some in by_server.items():
                self.runtime.retry_outages(self._queue, server, [*map(codec.redacted, some)])
        except DatabaseError:
            self._missed.update(by_server)
            raise

    def _queue(self, server: str, events: Sequence[Event]) -> None:
        if installation := self.installation(server):
            inbox.queue(installation, *events)

    def _take_request(self, request: AnyRequest, taken: Callable[[], object]) -> None:
        installation, target = None, Target(request.place, request.responder, request.author.id)
        patiently, writes = self.runtime.retry_outages, requests.writes(request)
        if not writes:
            taken()
        try:
            installation = patiently(self._served, request)
            if text := requests.typed(request):
                validation.content(text.encode(errors="replace").decode())
            if wait := patiently(requests.must_wait, installation, request.author):
                if request.responder is None:
                    requests.say_slow_down(installation, request.author, request.place, wait)
                    return
                raise errors.UsageError("limit.wait", count=wait)
            if writes:
                patiently(inbox.queue, installation, codec.redacted(request))
                return
            reply, target = patiently(requests.answer_now, installation, codec.redacted(request))
        except Exception as error:
            typed = requests.typed(request)[: validation.MAX_CONTENT_BYTES]
            reply = errors.explain(error, self._translator(installation, request), typed=typed)
        finally:
            taken()
        if reply:
            self._send_now(reply, target)

    def _served(self, request: Request) -> Installation:
        if installation := self.installation(request.place.server):
            return installation
        raise errors.UsageError("error.not_served")

    def _translator(self, installation: Installation | None, request: Request) -> Translator:
        config = self.runtime.config
        fallback = Translator(request.language or config.language, config.command_prefix)
        return requests.translator_for(installation, request) if installation else fallback

    def _send_now(self, reply: Reply, target: Target) -> None:
        key = secrets.token_hex(10)
        retrying = Retrying(
            retry=retry_if_exception(lambda e: isinstance(e, PlatformError) and not e.permanent),
            wait=wait_exponential(multiplier=0.5),
            stop=stop_after_attempt(6),
            reraise=True,
        )
        try:
            for attempt in retrying:
                with attempt:
                    again = attempt.retry_state.attempt_number > 1
                    self.platform.send(reply, replace(target, key=key, again=again))
        except PlatformError as error:
            log.warning("A reply could not be sent: %s", error)
