"""Turns Slack's messages, live or fetched, into the bot's."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from urllib.parse import urlsplit

import httpx

from adapters.slack import mrkdwn
from adapters.slack.api import Api, Json
from adapters.slack.content import words_of
from adapters.slack.directory import Directory
from bot.events import Author, Message, Place

_SPOKEN = (None, "bot_message", "thread_broadcast", "file_share", "me_message")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MAX_FILE_BYTES = 200_000
_MAX_FILES = 3


def moment(ts: str) -> datetime:
    return _EPOCH + timedelta(microseconds=int(Decimal(ts) * 1_000_000))


def timestamp(at: datetime) -> str:
    return f"{int(at.replace(microsecond=0).timestamp())}.{at.microsecond:06}"


class Reader:
    def __init__(self, api: Api, directory: Directory) -> None:
        self._api, self._directory = api, directory

    def message(self, channel: str, raw: Json, *, edited: str | None = None) -> Message | None:
        """None for our own posts, and for joins, tombstones and the like."""
        me, user, bot = self._api.me, raw.get("user"), raw.get("bot_id")
        if raw.get("subtype") not in _SPOKEN or not (user or bot) or not raw.get("ts"):
            return None
        if user == me.user or (bot and bot == me.bot):
            return None
        words, ts, thread = words_of(raw), raw["ts"], raw.get("thread_ts")
        mention = re.compile(rf"<@{re.escape(me.user)}(?:\|[^>]*)?>")
        edited = edited or (raw.get("edited") or {}).get("ts")
        link = f"{me.url}/archives/{channel}/p{ts.replace('.', '')}"
        files = map(self._file, (raw.get("files") or [])[:_MAX_FILES] if bot else ())
        return Message(
            place=Place(me.team, channel, thread),
            id=ts,
            author=self._author(raw),
            text="\n\n".join(filter(None, [self.decode(words), *files])),
            sent_at=moment(ts),
            edited_at=moment(edited) if edited else None,
            permalink=f"{link}?thread_ts={thread}&cid={channel}"
            if thread not in (None, ts)
            else link,
            to_bot=self.decode(mention.sub("", words), keep_ids=True).strip()
            if mention.search(words)
            else None,
            streaming=raw.get("streaming_state") == "in_progress",
        )

    def decode(self, text: str, *, keep_ids: bool = False) -> str:
        return mrkdwn.to_markdown(text, self._directory.user_name, keep_ids=keep_ids)

    def _author(self, raw: Json) -> Author:
        user, bot = raw.get("user"), raw.get("bot_id")
        if not bot:
            return Author(raw["user"], self._directory.user_name(raw["user"]))
        name = (raw.get("bot_profile") or {}).get("name") or raw.get("username")
        name = name or (self._directory.user_name(user) if user else bot)
        return Author(user or bot, name, "agent" if user else "plugin", alias=bot)

    def _file(self, file: Json) -> str:
        """An agent's long answer often comes as a text file. Our token goes only to Slack."""
        kind, url = str(file.get("mimetype")), str(file.get("url_private"))
        if not kind.startswith("text/") or "html" in kind:
            return ""
        where, api = urlsplit(url), urlsplit(self._api.client.base_url)
        slacks = where.scheme == "https" and (where.hostname or "").endswith(".slack.com")
        if (slacks or where[:2] == api[:2]) and (file.get("size") or 0) <= _MAX_FILE_BYTES:
            headers = {"Authorization": f"Bearer {self._api.client.token}"}
            with suppress(httpx.HTTPError):
                answer = httpx.get(url, headers=headers, timeout=2)
                # Without the files:read scope, Slack answers with its sign-in page.
                if answer.is_success and "html" not in answer.headers.get("content-type", ""):
                    return answer.text[:_MAX_FILE_BYTES]
        return str(file.get("preview") or "")
