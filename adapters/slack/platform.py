"""What the bot asks of Slack."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from itertools import islice
from threading import Event
from typing import Any

from slack_sdk.http_retry import RateLimitErrorRetryHandler
from slack_sdk.webhook import WebhookClient

from adapters.cache import Cache
from adapters.proxies import proxy_for
from adapters.slack import backfill, emoji_names, render
from adapters.slack.api import Api, Json, SlackError
from adapters.slack.connection import Connection
from adapters.slack.directory import Directory
from adapters.slack.events import EventConverter, Responder
from adapters.slack.messages import Reader, moment, timestamp
from bot.commands import home
from bot.events import Message, Place
from bot.platform import Access, ChannelInfo, Listener, Page, Readers, unless_refused
from bot.replies import DISMISS, Reply, Target
from memory_core.config import Config

log = logging.getLogger(__name__)

_PERMALINK = re.compile(r"https?://[^/\s]+/archives/([A-Z0-9]+)/p(\d{7,11})(\d{6})(?:\?(\S*))?")
_THREAD = re.compile(r"thread_ts=(\d{1,11}\.\d{6})")
# Slack can't list threads, so they are found by their opening messages, this far back.
_THREAD_AGE = timedelta(days=14)
# Slack can't be told not to post twice, so a reply that may have got through is looked for.
_RESENT_WITHIN, _RESENT_AMONG = timedelta(days=1), 200
# A response URL takes five posts.
_PRIVATE_MESSAGES, _PUBLIC_MESSAGES = 5, 2
# A gateway passed the post on, and got no answer to it in time, or none that it could read.
_RECEIPT_LOST = (504, 520, 524)
_NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}


class _Patience(RateLimitErrorRetryHandler):
    """Waits out a rate limit, and then asks whether the reply is still to go."""

    def __init__(self, target: Target, waits: int) -> None:
        super().__init__(max_retry_count=waits)
        self._after_wait = target.after_wait

    def prepare_for_next_attempt(self, **attempt: Any) -> None:
        super().prepare_for_next_attempt(**attempt)
        self._after_wait()


class SlackPlatform:
    name = "slack"
    names_guests = True
    tracks_access = True
    posts_privately = True
    greets = True
    user_id_pattern: str | None = r"[UWB](?=[A-Z]*[0-9])[A-Z0-9]{2,20}"
    form_limit = render.FORM_LIMIT
    # Slack allows an internal app some 50 requests a minute for each method.
    page_pause = timedelta(seconds=2)

    def __init__(self, config: Config) -> None:
        self._config, self._api = config, Api(config)
        self._directory = Directory(self._api)
        self._reader = Reader(self._api, self._directory)
        self.converter = EventConverter(self._api, self._directory, self._reader, config)
        # The pages of private replies that are out, so that a second try goes on from there.
        self._whispered: Cache[bool] = Cache(1800)
        self.ready = False

    def run(self, listener: Listener, stop: Event, on_state: Callable[[str], None]) -> None:
        def note(state: str) -> None:
            if state == "connected":
                self._directory.start_over(told_of_changes=True)
                self.ready = True
            on_state(state)

        Connection(self._config, self._api, self.converter, listener, self.send).run(stop, note)

    def stand_by(self, stop: Event) -> None:
        """The Web API needs no socket."""
        self._directory.start_over(told_of_changes=False)
        self.ready = bool(self._api.me)
        stop.wait()

    def send(self, reply: Reply, target: Target) -> str | None:
        place = target.place
        if target.responder and Responder.unpack(target.responder).home:
            controls = home.controls(self.converter.translator(target.user or ""))
            view = render.home(reply, *controls, place.channel)
            self._say(target, "views.publish", user_id=target.user, view=view)
            return None
        if reply == DISMISS:
            if _takes_original(target):
                self._respond({"delete_original": True}, target, is_repeatable=True)
            return None
        if target.responder or target.private:
            for number, message in enumerate(render.messages(reply, most=_PRIVATE_MESSAGES)):
                if not (target.again and self._whispered.peek((target.key, number))):
                    self._whisper(message, target, replace=number == 0 and _takes_original(target))
                    self._whispered.put((target.key, number), True)
            return None
        if target.direct and not place.channel:
            opened = self._api.call("conversations.open", users=target.user)
            place = Place(place.server, opened["channel"]["id"])
        if target.replace:
            message = render.messages(reply, most=1)[0]
            self._say(target, "chat.update", channel=place.channel, ts=target.message_id, **message)
            return target.message_id
        thread = place.thread or target.beneath
        where: Json = {"channel": place.channel, "thread_ts": thread, **_NO_PREVIEWS}
        earlier, posted = self._lately_posted(place.channel, thread) if target.again else {}, []
        for number, message in enumerate(render.messages(reply, most=_PUBLIC_MESSAGES)):
            mark = message["blocks"][0]["block_id"] = _mark(target, number)
            ts = (
                earlier.get(mark) or self._say(target, "chat.postMessage", **where, **message)["ts"]
            )
            posted.append(str(ts))
        return posted[0]

    def delete(self, place: Place, message_id: str) -> None:
        self._api.call("chat.delete", channel=place.channel, ts=message_id)

    def react(self, place: Place, message_id: str, emoji: str, *, remove: bool = False) -> None:
        method, name = "reactions.remove" if remove else "reactions.add", emoji_names.name_of(emoji)
        try:
            self._api.call(method, channel=place.channel, timestamp=message_id, name=name)
        except SlackError as error:
            if error.code not in ("already_reacted", "no_reaction"):
                raise

    def can_overwrite(self, target: Target) -> bool:
        return not (target.responder or target.private) or _takes_original(target)

    def posted(self, reply: Reply, target: Target) -> str | None:
        thread = target.place.thread or target.beneath
        return self._lately_posted(target.place.channel, thread).get(_mark(target, 0))

    def channels(self, server: str) -> Sequence[ChannelInfo]:
        return self._directory.channels()

    def channel(self, server: str, channel: str) -> ChannelInfo | None:
        return self._directory.channel(channel)

    def access(self, user: str, place: Place, *, among: frozenset[str]) -> Access:
        return self._directory.access(user, place)

    def readers(self, place: Place) -> Readers:
        return self._directory.readers(place.channel)

    def history(
        self,
        place: Place,
        *,
        after: datetime | None = None,
        before: datetime | None = None,
        limit: int | None = None,
    ) -> Sequence[Message]:
        if place.thread:
            found = self._read(place.channel, self._replies(place.channel, place.thread))
            found = [message for message in found if not after or message.sent_at > after]
            return [one for one in found if not before or one.sent_at < before][-(limit or 0) :]
        bounds = {"oldest": after and timestamp(after), "latest": before and timestamp(before)}
        raw = self._history(place.channel, **bounds)
        unthreaded = (one for one in raw if one.get("thread_ts") in (None, one.get("ts")))
        return self._read(place.channel, islice(unthreaded, limit))

    def past(self, place: Place, *, since: datetime, until: datetime, cursor: str | None) -> Page:
        if place.thread:
            raw, following = backfill.of_thread(self._api, place.channel, place.thread, cursor)
            said = [one for one in self._read(place.channel, raw) if one.sent_at < until]
            return Page(messages=said, cursor=following)
        raw, following = backfill.of_channel(self._api, place.channel, since, until, cursor)
        unthreaded = [one for one in raw if one.get("thread_ts") in (None, one["ts"])]
        return Page(
            messages=self._read(place.channel, unthreaded),
            # A thread outlives its opening message, and may hang from one of ours.
            threads=sorted({one["ts"] for one in unthreaded if one.get("thread_ts")}, key=moment),
            cursor=following,
        )

    def threads(self, place: Place, *, since: datetime) -> Sequence[str]:
        raw = self._history(place.channel, oldest=timestamp(since - _THREAD_AGE))
        return [one["ts"] for one in raw if moment(one.get("latest_reply") or "0") >= since]

    def message(self, place: Place, message_id: str) -> Message | None:
        only: Json = {"oldest": message_id, "latest": message_id, "inclusive": True}
        raw = [] if place.thread else list(self._history(place.channel, **only))
        raw = [one for one in raw if one.get("ts") == message_id] or [
            one
            for one in self._replies(place.channel, place.thread or message_id, **only)
            if one.get("ts") == message_id
        ]
        return self._reader.message(place.channel, raw[0]) if raw else None

    def can_prompt(self, place: Place) -> bool:
        info = self._directory.channel(place.channel)
        return info is not None and not info.archived and not info.direct

    def parse_link(self, server: str, text: str) -> tuple[Place, str | None] | None:
        if (link := _PERMALINK.fullmatch(text)) is None:
            return None
        thread = _THREAD.search(link[4] or "")
        return Place(server, link[1], thread[1] if thread else None), f"{link[2]}.{link[3]}"

    def _say(self, target: Target, method: str, **arguments: Any) -> Json:
        api = Api(self._config)
        api.client.retry_handlers = [_Patience(target, 3)]
        return api.call(method, **arguments)

    def _lately_posted(self, channel: str, thread: str | None) -> dict[str, str]:
        """Our own recent messages there, by the id of their first block."""
        oldest = timestamp(datetime.now(UTC) - _RESENT_WITHIN)
        raw: list[Json] = []
        with unless_refused():
            raw = self._replies(channel, thread, oldest=oldest) if thread else []
            raw = raw or list(islice(self._history(channel, oldest=oldest), _RESENT_AMONG))
        ours = (one for one in raw if one.get("bot_id") == self._api.me.bot and one.get("blocks"))
        return {one["blocks"][0].get("block_id"): one["ts"] for one in ours}

    def _history(self, channel: str, **bounds: object) -> Iterable[Json]:
        return self._api.pages("conversations.history", "messages", channel=channel, **bounds)

    def _replies(self, channel: str, ts: str, **bounds: object) -> list[Json]:
        try:
            return list(
                self._api.pages(
                    "conversations.replies", "messages", channel=channel, ts=ts, **bounds
                )
            )
        except SlackError as error:
            if error.code in backfill.MISSING:
                return []
            raise

    def _read(self, channel: str, raw: Iterable[Json]) -> list[Message]:
        # Every page of a thread starts with its opening message again.
        once = {one.get("ts"): one for one in raw}.values()
        found = filter(None, (self._reader.message(channel, one) for one in once))
        return sorted(found, key=lambda message: message.sent_at)

    def _whisper(self, message: Json, target: Target, *, replace: bool) -> None:
        """Through the response URL, which also works where we are no member; else directly."""
        place = target.place
        body = {"response_type": "ephemeral", "replace_original": replace}
        body |= {"thread_ts": place.thread} if place.thread else {}
        if not self._respond(body | message | _NO_PREVIEWS, target, is_repeatable=replace):
            where: Json = {"channel": place.channel, "thread_ts": place.thread, "user": target.user}
            self._say(target, "chat.postEphemeral", **where, **message)

    @staticmethod
    def _respond(body: Json, target: Target, *, is_repeatable: bool) -> bool:
        """False if there is no response URL, or it has expired."""
        if not (url := target.responder and Responder.unpack(target.responder).url):
            return False
        hook = WebhookClient(
            url, timeout=15, proxy=proxy_for(url), retry_handlers=[_Patience(target, 1)]
        )
        try:
            status = hook.send_dict(body).status_code
        except TimeoutError:
            # Only once the post is out. A failure to connect or to send is a URLError.
            status = _RECEIPT_LOST[0]
        except (OSError, HTTPException) as error:
            raise SlackError("response URL", type(error).__name__, permanent=False) from None
        # It can be neither looked up nor overwritten, so another try would show it twice.
        if status in _RECEIPT_LOST and not is_repeatable:
            log.warning("Slack took a private reply, but did not confirm that it was shown.")
            return True
        if status == 429 or status >= 500:
            raise SlackError("response URL", f"status {status}", permanent=False)
        return status == 200


def _takes_original(target: Target) -> bool:
    """A response URL replaces only the message whose button was pressed, never its own posts."""
    return bool(target.replace and target.responder and Responder.unpack(target.responder).own)


def _mark(target: Target, number: int) -> str:
    return f"relembra-{target.key}-{number}"
