"""The Socket Mode connection: acknowledges, converts and hands over."""

import logging
import os
import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from http.client import HTTPException
from threading import Event

from slack_bolt import Ack, App, BoltResponse
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.socket_mode.builtin import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from adapters.slack import render
from adapters.slack.api import Api, Json, SlackError
from adapters.slack.events import Translator
from bot.events import AnyRequest, Click, Connected
from bot.locales import Voice
from bot.platform import Listener, PlatformError
from bot.replies import Form, Reply, Target, opens_form
from memory_core.config import Config
from memory_core.errors import RelembraError

log = logging.getLogger(__name__)

_ANYTHING = re.compile(".*")
# A trigger lasts three seconds; after this long a placeholder takes it, to be filled in later.
_FORM_SECONDS = 1.2
_BAD_TOKEN = (
    "invalid_auth",
    "not_authed",
    "not_allowed_token_type",
    "token_revoked",
    "missing_scope",
)


class _Handler(SocketModeHandler):
    """Events keep their order in one thread; commands must not wait behind them for their ack."""

    def __init__(self, app: App, app_token: str) -> None:
        self.events, self.requests = ThreadPoolExecutor(1), ThreadPoolExecutor(4)
        super().__init__(app, app_token, concurrency=1)

    def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        pool = self.events if req.type == "events_api" else self.requests
        pool.submit(super().handle, client, req).add_done_callback(_log_failure)


class Connection:
    def __init__(
        self,
        config: Config,
        api: Api,
        translator: Translator,
        listener: Listener,
        send: Callable[[Reply, Target], object],
    ) -> None:
        self._config, self._api, self._translate = config, api, translator
        self._listener, self._send = listener, send
        self._work, self._forms = ThreadPoolExecutor(16), ThreadPoolExecutor(8)
        self._connected_before = False

    def run(self, stop: Event, on_state: Callable[[str], None]) -> None:
        team = self._identify()
        assert self._config.slack_app_token is not None
        handler = _Handler(self._app(), self._config.slack_app_token.get_secret_value())

        def on_hello(_client: object, message: Json, _raw: str | None) -> None:
            if message.get("type") == "hello":
                self._note_connections(message.get("num_connections", 1))
                on_state("connected")
                greeted = handler.events.submit(self._listener.handle, Connected(server=team))
                greeted.add_done_callback(_log_failure)

        handler.client.message_listeners.append(on_hello)
        try:
            _connect(handler)
            while not stop.wait(1):
                if not handler.client.is_connected():
                    on_state("connecting")
        finally:
            handler.close()  # type: ignore[no-untyped-call]
            for pool in (handler.events, handler.requests, self._work, self._forms):
                pool.shutdown(wait=False)

    def _identify(self) -> str:
        try:
            return self._api.me.team
        except SlackError as error:
            cure = " Check SLACK_BOT_TOKEN: `relembra doctor` says how." if error.permanent else ""
            raise PlatformError(f"{error}{cure}", permanent=error.permanent) from None

    def _app(self) -> App:
        # Bolt reads these by itself: it would expect OAuth, or warn of a second token.
        for name in ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET", "SLACK_BOT_TOKEN"):
            os.environ.pop(name, None)
        app = App(
            client=self._api.client,
            # An event is acknowledged only once its listener has written it down.
            process_before_response=True,
            request_verification_enabled=False,
            # Our own joining of a channel is an event that we need.
            ignoring_self_events_enabled=False,
        )

        def on_event(event: Json) -> None:
            if event.get("type") == "app_uninstalled":
                log.error("The Slack app was uninstalled. Its memories stay until you delete them.")
            if translated := self._translate.event(event):
                self._listener.handle(translated)

        def later(convert: Callable[[Json], AnyRequest]) -> Callable[[Ack, Json], None]:
            def acknowledge(ack: Ack, body: Json) -> None:
                ack()
                self._work.submit(self._hand_over, convert, body).add_done_callback(_log_failure)

            return acknowledge

        def on_click(ack: Ack, body: Json) -> None:
            if not opens_form(body["actions"][0]["action_id"]):
                return later(self._translate.click)(ack, body)
            ack()
            return self._forms.submit(self._open_form, body).add_done_callback(_log_failure)

        def on_error(error: Exception) -> BoltResponse:
            """Bolt would log the payload, text and all. No ack makes Slack send the event again."""
            _log(error)
            return BoltResponse(status=500, body="")

        app.event(_ANYTHING)(on_event)
        app.command(_ANYTHING)(later(self._translate.command))
        app.message_shortcut(_ANYTHING)(later(self._translate.shortcut))
        app.view(render.FORM_ID)(later(self._translate.submission))
        app.action(_ANYTHING)(on_click)
        app.error(on_error)
        return app

    def _hand_over(self, convert: Callable[[Json], AnyRequest], body: Json) -> None:
        self._listener.handle(convert(body))

    def _open_form(self, body: Json) -> None:
        def prepare() -> tuple[Click, Form | Reply]:
            click = self._translate.click(body)
            return click, self._listener.form(click)

        say = Voice(self._config.language, self._config.command_prefix)
        pending, placeholder = self._work.submit(prepare), None
        if not wait([pending], _FORM_SECONDS).done:
            view = render.notice("Relembra", say("form.loading"))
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


def _connect(handler: _Handler) -> None:
    try:
        handler.connect()  # type: ignore[no-untyped-call]
    except SlackApiError as error:
        code = error.response.get("error")
        message = (
            f"Slack opened no socket ({code}). Check SLACK_APP_TOKEN: `relembra doctor` says how."
        )
        raise PlatformError(message, permanent=code in _BAD_TOKEN) from None
    except (SlackClientError, OSError, HTTPException) as error:
        raise PlatformError(f"Slack could not be reached ({type(error).__name__}).") from None


def _log(error: BaseException) -> None:
    ours = isinstance(error, RelembraError)
    log.error(
        "A Slack event failed: %s",
        error if ours else type(error).__name__,
        exc_info=None if ours else error,
    )


def _log_failure(done: Future[None]) -> None:
    if error := done.exception():
        _log(error)
