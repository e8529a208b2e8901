"""Takes what comes by Socket Mode: converts it, hands it over and acknowledges it."""

import asyncio
import logging
import os
import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from threading import Event, Lock
from typing import Any

from slack_bolt import App, BoltContext, BoltRequest, BoltResponse
from slack_sdk.socket_mode.request import SocketModeRequest

from adapters.slack import render
from adapters.slack.api import ORG_WIDE, Api, Json, SlackError
from adapters.slack.events import EventConverter, access_kind
from adapters.slack.mrkdwn import unescape
from adapters.slack.socket_mode import Ack, Links
from bot import errors
from bot.events import AccessChanged, AnyRequest, Click, Connected
from bot.events import Event as Heard
from bot.platform import ACK_SECONDS, CLOSING_SECONDS, Listener, PlatformError
from bot.replies import Form, Reply, Target, opens_form
from memory_core.config import Config

log = logging.getLogger(__name__)

_ANYTHING = re.compile(".*")
# A trigger lasts three seconds; after this long a placeholder takes it, to be filled in later.
_FORM_SECONDS = 1.2


class Connection:
    def __init__(
        self,
        config: Config,
        api: Api,
        converter: EventConverter,
        listener: Listener,
        send: Callable[[Reply, Target], object],
    ) -> None:
        self._config, self._api, self._translate = config, api, converter
        self._listener, self._send = listener, send
        # Events keep their order in one thread. Commands must not wait behind them, nor a form
        # behind commands.
        self._events, self._requests = ThreadPoolExecutor(1), ThreadPoolExecutor(64)
        self._forms, self._downloads = ThreadPoolExecutor(8), ThreadPoolExecutor(32)
        self._in_hand: set[Future[Any]] = set()
        self._connected_before = False

    def run(self, stop: Event, on_state: Callable[[str], None]) -> None:
        team, app = self._identify(), self._app()

        def on_hello(hello: Json) -> None:
            self._note_connections(hello.get("num_connections", 1))
            on_state("connected")
            self._track(self._listener.hear(Connected(server=team)))

        def on_request(request: SocketModeRequest, ack: Ack) -> None:
            if request.type != "events_api":
                self._take(app, request, ack)
            elif event := request.payload.get("event"):
                self._queue(event, ack)
            else:
                log.warning("Slack is dropping events (%s).", request.payload.get("type"))
                ack()

        def on_missed(user: str | None) -> None:
            self._track(self._listener.hear(AccessChanged(server=team, user=user)))

        async def stay_connected(links: Links) -> None:
            try:
                await links.keep(stop, lambda: on_state("connecting"))
                for _ in range(CLOSING_SECONDS * 20):
                    finished = not self._in_hand
                    await asyncio.sleep(0.05)
                    if finished:
                        break
            finally:
                await links.close()

        assert self._config.slack_app_token is not None
        token = self._config.slack_app_token.get_secret_value()
        try:
            with self._translate.directory.kept_fresh(on_missed):
                asyncio.run(
                    stay_connected(Links(self._api.client.base_url, token, on_hello, on_request))
                )
        finally:
            for pool in (self._events, self._requests, self._downloads):
                pool.shutdown(wait=False)

    def _identify(self) -> str:
        try:
            me = self._api.me
        except SlackError as error:
            cure = " Check SLACK_BOT_TOKEN: `relembra doctor` says how." if error.permanent else ""
            raise PlatformError(f"{error}{cure}", permanent=error.permanent) from None
        if me.org_wide:
            raise PlatformError(ORG_WIDE, permanent=True)
        return me.team

    def _app(self) -> App:
        # Bolt reads these by itself: it would expect OAuth, or warn of a second token.
        for name in ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET", "SLACK_BOT_TOKEN"):
            os.environ.pop(name, None)
        app = App(
            client=self._api.client,
            # Listeners run in the caller's thread, and acknowledge through their context.
            process_before_response=True,
            request_verification_enabled=False,
        )

        def taking(convert: Callable[[Json], AnyRequest]) -> Callable[[Json, BoltContext], None]:
            def take(body: Json, context: BoltContext) -> None:
                context.ack()
                self._listener.handle(convert(body), context["taken"])

            return take

        def on_click(body: Json, context: BoltContext) -> None:
            if not opens_form(body["actions"][0]["action_id"]):
                return taking(self._translate.action)(body, context)
            context.ack()
            context["taken"]()
            return self._open_form(body)

        def on_error(error: Exception) -> BoltResponse:
            """Bolt would log the payload, text and all."""
            _log(error)
            return BoltResponse(status=500, body="")

        app.command(_ANYTHING)(taking(self._translate.command))
        app.message_shortcut(_ANYTHING)(taking(self._translate.shortcut))
        app.view(render.FORM_ID)(taking(self._translate.submission))
        app.action(_ANYTHING)(on_click)
        app.error(on_error)
        return app

    def _take(self, app: App, request: SocketModeRequest, ack: Ack) -> None:
        """Only a command's ack can carry words. With no ack, Slack warns, and a form stays open."""
        first, body = Lock(), request.payload

        def taken() -> None:
            if first.acquire(blocking=False):
                ack()

        def overdue() -> None:
            if first.acquire(blocking=False):
                say, typed = (
                    self._translate.translator(body["user_id"]),
                    unescape(body.get("text") or ""),
                )
                notice = errors.not_yet(say, typed)
                ack(render.messages(notice, most=1)[0])

        if request.type == "slash_commands":
            asyncio.get_running_loop().call_later(ACK_SECONDS, overdue)
        asked = BoltRequest(mode="socket_mode", body=body, context={"taken": taken})
        self._track(self._requests.submit(app.dispatch, asked))

    def _queue(self, event: Json, ack: Ack) -> None:
        """Files are downloaded side by side, or their times would add up for every later event."""
        if event.get("type") == "app_uninstalled":
            log.error("The Slack app was uninstalled. Its memories stay until you delete them.")
        translate: Callable[[], Heard | None] = partial(self._translate.event, event)
        if access_kind(event):
            # It asks Slack nothing, and must count before the events that are waiting their turn.
            if (heard := translate()) is None:
                ack()
                return
            translate = lambda: heard  # noqa: E731
        elif (event.get("message") or event).get("files"):
            translate = self._downloads.submit(translate).result
        self._track(self._events.submit(self._hear, translate, ack))

    def _hear(self, translate: Callable[[], Heard | None], ack: Ack) -> None:
        """Slack sends again what is not acknowledged."""
        if translated := translate():
            stored = self._listener.hear(translated)
            stored.add_done_callback(lambda _: stored.exception() or ack())
            self._track(stored)
        else:
            ack()

    def _track(self, work: Future[Any]) -> None:
        def done(_: object) -> None:
            self._in_hand.discard(work)
            if error := work.exception():
                _log(error)

        self._in_hand.add(work)
        work.add_done_callback(done)

    def _open_form(self, body: Json) -> None:
        def prepare() -> tuple[Click, Form | Reply]:
            click = self._translate.click(body)
            return click, self._listener.form(click)

        pending, placeholder = self._forms.submit(prepare), None
        if not wait([pending], _FORM_SECONDS).done:
            view = render.notice(
                "Relembra", self._translate.translator(body["user"]["id"])("form.loading")
            )
            placeholder = self._api.call("views.open", trigger_id=body["trigger_id"], view=view)
        click, form = pending.result()
        view = (
            render.modal(form, click)
            if isinstance(form, Form)
            else render.notice("Relembra", form.text)
        )
        if placeholder:
            self._api.call("views.update", view_id=placeholder["view"]["id"], view=view)
        elif isinstance(form, Form):
            self._api.call("views.open", trigger_id=body["trigger_id"], view=view)
        else:
            self._send(form, Target(click.place, click.responder, click.author.id))

    def _note_connections(self, count: int) -> None:
        """Two are normal for a moment, while Slack renews a link."""
        if count > 2 or (count > 1 and not self._connected_before):
            log.warning(
                "Slack has %s connections for this app. If another copy of Relembra is running, "
                "it is taking some of the events.",
                count,
            )
        self._connected_before = True


def _log(error: BaseException) -> None:
    errors.log_failure(log, "A Slack event", error)
