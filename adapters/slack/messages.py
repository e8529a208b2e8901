"""Turns Slack's messages, live or fetched, into the bot's."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache
from urllib.parse import urlsplit

import httpx

from adapters.proxies import proxy_for
from adapters.slack import content, emoji_names, mrkdwn
from adapters.slack.api import Api, Json
from adapters.slack.directory import Account, Directory, is_direct
from bot.events import Author, Message, Place, Share, Unread, reaction_kinds

_SPOKEN = (None, "bot_message", "thread_broadcast", "file_share", "me_message")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MAX_FILE_BYTES = 200_000
_MAX_FILES = 3
_MENTIONED = re.compile(r"<@(\w+)[|>]")
_TS = re.compile(r"\d{1,11}\.\d{6}")
_PERMALINK = re.compile(r"https?://[^/\s]+/archives/(\w+)/p\d+(?:\?\S*)?")


def moment(ts: str) -> datetime:
    return _EPOCH + timedelta(microseconds=int(Decimal(ts) * 1_000_000))


def timestamp(at: datetime) -> str:
    return f"{int(at.replace(microsecond=0).timestamp())}.{at.microsecond:06}"


def is_notice(raw: Json) -> bool:
    """A join, a tombstone or the like."""
    return raw.get("subtype") not in _SPOKEN


def is_spoken(raw: Json) -> bool:
    return bool(not is_notice(raw) and (raw.get("user") or raw.get("bot_id")) and raw.get("ts"))


def author_of(raw: Json, account_of: Callable[[str], Account | None]) -> Author:
    """Whatever is posted through an app has its `bot_id`, even a person's own message."""
    user, bot = raw.get("user"), raw.get("bot_id")
    app = (raw.get("bot_profile") or {}).get("name")
    if not user:
        return Author(raw["bot_id"], app or raw.get("username") or raw["bot_id"], "plugin", bot)
    account = account_of(user) or Account(app or user)
    return Author(user, account.name, "agent" if bot and not account.is_person else "person", bot)


def _edit_time(edited: str, ts: str) -> datetime:
    """Slack gives it in whole seconds, which would put a quick edit before its message."""
    return max(moment(edited), moment(ts) + timedelta(microseconds=1))


def convert(raw: Json, place: Place, author: Author, text: str, url: str) -> Message:
    """`place` names no thread; `url` is the team's."""
    ts, thread, edited = raw["ts"], raw.get("thread_ts"), (raw.get("edited") or {}).get("ts")
    link = f"{url}/archives/{place.channel}/p{ts.replace('.', '')}"
    in_thread = "" if thread in (None, ts) else f"?thread_ts={thread}&cid={place.channel}"
    return Message(
        place=replace(place, thread=thread),
        id=ts,
        author=author,
        text=text,
        sent_at=moment(ts),
        edited_at=_edit_time(edited, ts) if edited else None,
        permalink=link + in_thread,
        streaming=raw.get("streaming_state") == "in_progress",
    )


def is_text(file: Json) -> bool:
    kind = str(file.get("mimetype"))
    return kind.startswith("text/") and "html" not in kind


def _shares(raw: Json, team: str, read: Callable[[str, Json], Message | None]) -> tuple[Share, ...]:
    """`read` converts a message of a channel."""

    def share(attachment: Json) -> Share:
        link = _PERMALINK.fullmatch(mrkdwn.unescape(attachment.get("from_url") or ""))
        # On Enterprise Grid, another workspace's public channel is not public to ours.
        is_ours = (attachment.get("channel_team") or team) == team
        if not (link and is_ours and (attachment.get("channel_id") or link[1]) == link[1]):
            return Share("")
        # An app writes its own attachments, and could put any words under anyone's name.
        if raw.get("bot_id") or not _TS.fullmatch(str(attachment.get("ts"))):
            return Share(link[0])
        return Share(link[0], read(link[1], content.shared(attachment)))

    return tuple(map(share, filter(content.is_share, raw.get("attachments") or ())))


# Loading the TLS roots takes longer than a download.
_tls = cache(httpx.create_ssl_context)


class Reader:
    def __init__(self, api: Api, directory: Directory) -> None:
        self._api, self._directory = api, directory

    def message(self, channel: str, raw: Json, *, edited: str | None = None) -> Message | None:
        """None for our own posts, and for joins, tombstones and the like."""
        me, bot = self._api.me, raw.get("bot_id")
        if not is_spoken(raw) or raw.get("user") == me.user or (bot and bot == me.bot):
            return None
        words, unread = content.read(raw)
        mention = re.compile(rf"<@{re.escape(me.user)}(?:\|[^<>]*)?>")
        author = author_of(raw, self._directory.account)
        direct = is_direct(channel)
        if direct and author.kind != "person":
            return None
        files = [file for file in raw.get("files") or () if file.get("mode") != "tombstone"]
        texts = [n for n, file in enumerate(files) if is_text(file) and author.kind != "person"]
        whole = {n: self._download(files[n]) for n in texts[:_MAX_FILES]}
        read = [whole.get(n) or _preview(files[n]) for n in texts]
        unread += tuple(_unread(file) for n, file in enumerate(files) if not whole.get(n))
        text = "\n\n".join(filter(None, [self.decode(words), *read]))
        message = convert(raw, Place(me.team, channel), author, text, me.url)
        reactions, reacted_by = reactions_on(raw, me.user)
        return replace(
            message,
            edited_at=_edit_time(edited, message.id) if edited else message.edited_at,
            to_bot=self.decode(mention.sub("", words, count=1), keep_ids=True).strip()
            if direct or mention.search(words)
            else None,
            direct=direct,
            mentions_others=any(user != me.user for user in _MENTIONED.findall(words)),
            shares=_shares(raw, me.team, self._copy),
            unread=unread,
            reactions=reactions,
            reacted_by=reacted_by,
        )

    def decode(self, text: str, *, keep_ids: bool = False) -> str:
        return mrkdwn.to_markdown(text, self._directory.user_name, keep_ids=keep_ids)

    def _copy(self, channel: str, raw: Json) -> Message | None:
        """A copy may lack the `bot_id` by which settings know an app."""
        account = self._directory.account(raw["user"]) if raw["user"] else None
        is_known = raw["bot_id"] or (account and account.is_person)
        copy = self.message(channel, raw) if is_known else None
        # It may be from a conversation between any two people.
        return replace(copy, direct=False, to_bot=None) if copy and copy.direct else copy

    def _download(self, file: Json) -> str | None:
        """An agent's long answer often comes as a text file. Our token goes only to Slack."""
        url = str(file.get("url_private"))
        where, api = urlsplit(url), urlsplit(self._api.client.base_url)
        slacks = where.scheme == "https" and (where.hostname or "").endswith(".slack.com")
        if (slacks or where[:2] == api[:2]) and (file.get("size") or 0) <= _MAX_FILE_BYTES:
            headers = {"Authorization": f"Bearer {self._api.client.token}"}
            with suppress(httpx.HTTPError):
                answer = httpx.get(
                    url,
                    headers=headers,
                    timeout=2,
                    verify=_tls(),
                    proxy=proxy_for(url),
                    trust_env=False,
                )
                # Without the files:read scope, Slack answers with its sign-in page.
                if answer.is_success and "html" not in answer.headers.get("content-type", ""):
                    return answer.text[:_MAX_FILE_BYTES]
        return None


def reactions_on(raw: Json, me: str) -> tuple[tuple[str, ...], tuple[tuple[str, str], ...]]:
    """Others' reactions, and who put them. `users` may list only some."""
    others = [
        (emoji_names.of_reaction(one["name"]), one.get("users", ()))
        for one in raw.get("reactions") or ()
        if one.get("count", 1) > (me in one.get("users", ()))
    ]
    kinds = reaction_kinds(emoji for emoji, _ in others)
    pairs = ((emoji, user) for emoji, users in others for user in users if emoji in kinds)
    return kinds, tuple(dict.fromkeys(pair for pair in pairs if pair[1] != me))


def _unread(file: Json) -> Unread:
    name = mrkdwn.unescape(file.get("name") or file.get("title") or "")
    return Unread.file(name, str(file.get("mimetype")))


def _preview(file: Json) -> str:
    """With the file's name and a mark, so that a part is not taken for the whole."""
    name = mrkdwn.unescape(file.get("title") or file.get("name") or "")
    return "\n".join(filter(None, [name, file.get("preview"), "[…]"]))
