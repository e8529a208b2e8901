"""The bot, as an adapter sees it."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from threading import Condition

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from bot import calls, catch_up, codec, failures, intake, requests
from bot.allowances import Allowances
from bot.commands import actions, catalogue
from bot.desk import Desk, Routes
from bot.events import AccessChanged, AnyRequest, Click, Command, Connected, Event, Request
from bot.locales import Voice
from bot.platform import Platform, PlatformError
from bot.replies import Form, Reply, Target
from memory_core import drafts
from memory_core.context import Context
from memory_core.errors import DatabaseError, RelembraError
from memory_core.runtime import Runtime
from memory_core.store.jobs import Job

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
        self.new_work = Condition()
        self.wakes = 0
        self._workspace, self._allowances = workspace, Allowances.for_people()
        self._servers: set[str] = set()
        self._missed: set[str] = set()

    def handle(self, event: Event) -> None:
        if isinstance(event, Request):
            self._take_request(event)
            return
        server = (
            event.server if isinstance(event, Connected | AccessChanged) else event.place.server
        )
        try:
            if (desk := self.desk(server)) is None:
                return
            if isinstance(event, Connected):
                self._servers.add(server)
                self.runtime.db.retrying(catch_up.schedule, desk)
            else:
                self.runtime.db.retrying(intake.queue, desk, codec.redacted(event))
        except DatabaseError:
            self._servers.add(server)
            self._missed.add(server)
            raise

    def form(self, click: Click) -> Form | Reply:
        desk = None
        try:
            desk = self._served(click)
            return actions.form(calls.for_request(desk, click), click.action)
        except Exception as error:
            return failures.explain(error, self._voice(desk, click))

    def suggest(self, command: Command) -> Sequence[tuple[str, str]]:
        with suppress(RelembraError):
            call = calls.for_request(self._served(command), command)
            return catalogue.suggest(call, command.name, codec.redacted(command).text)
        return []

    def catch_up(self, *, only_missed: bool) -> None:
        """Look for what was lost: everywhere, or only where an event could not be written down."""
        for server in list(self._missed if only_missed else self._servers):
            if desk := self.desk(server):
                catch_up.schedule(desk)
            self._missed.discard(server)

    def desk(self, server: str) -> Desk | None:
        name = self._workspace or self.runtime.config.workspace_for(self.platform.name, server)
        if name is None:
            return None
        return self._desk(self.runtime.context(name), server)

    def desk_for(self, job: Job) -> Desk:
        ctx = replace(self.runtime.context_by_id(job.workspace_id), job_id=job.id)
        return self._desk(ctx, job.payload["server"])

    def wake(self) -> None:
        with self.new_work:
            self.wakes += 1
            self.new_work.notify_all()

    def _desk(self, ctx: Context, server: str) -> Desk:
        return Desk(ctx, self.platform, server, self.routes, self.wake, self._allowances)

    def _take_request(self, request: AnyRequest) -> None:
        desk, target = None, Target(request.place, request.responder, request.author.id)
        try:
            desk = self._served(request)
            if text := requests.typed(request):
                drafts.content(text.encode(errors="replace").decode())
            if wait := requests.must_wait(desk, request.author):
                if request.responder is None:
                    requests.say_slow_down(desk, request.author, request.place, wait)
                    return
                raise failures.UsageError("limit.wait", count=wait)
            event = codec.redacted(request)
            if requests.writes(event):
                self.runtime.db.retrying(intake.queue, desk, event)
                return
            call = calls.for_request(desk, event)
            reply = requests.respond(call, event)
            target = requests.target_for(call, reply) if reply else target
        except Exception as error:
            typed = requests.typed(request)[: drafts.MAX_CONTENT_BYTES]
            reply = failures.explain(error, self._voice(desk, request), typed=typed)
        if reply:
            self._send_now(reply, target)

    def _served(self, request: Request) -> Desk:
        if desk := self.desk(request.place.server):
            return desk
        raise failures.UsageError("error.not_served")

    def _voice(self, desk: Desk | None, request: Request) -> Voice:
        config = self.runtime.config
        fallback = Voice(request.language or config.language, config.command_prefix)
        return requests.voice_for(desk, request) if desk else fallback

    def _send_now(self, reply: Reply, target: Target) -> None:
        retrying = Retrying(
            retry=retry_if_exception(lambda e: isinstance(e, PlatformError) and not e.permanent),
            wait=wait_exponential(multiplier=0.5),
            stop=stop_after_attempt(4),
            reraise=True,
        )
        try:
            retrying(self.platform.send, reply, target)
        except PlatformError as error:
            log.warning("A reply could not be sent: %s", error)
