"""A channel's past, oldest first and one request at a time, though Slack pages from the newest."""

import json
from datetime import datetime, timedelta

from adapters.slack.api import Api, Json, SlackError
from adapters.slack.messages import moment, timestamp

MISSING = ("thread_not_found", "message_not_found")

_TICK = timedelta(microseconds=1)
_MAX_BOUNDS = 512


def of_channel(
    api: Api, channel: str, since: datetime, until: datetime, cursor: str | None
) -> tuple[list[Json], str | None]:
    """Go back, noting only where each page ends, and then read forward between those bounds.

    The cursor holds the point that has been read up to, the bounds ahead of it with the nearest
    last, and Slack's own cursor if its last page was empty.
    """
    start = (timestamp(since - _TICK), [timestamp(until)], None)
    position: tuple[str, list[str], str | None] = json.loads(cursor) if cursor else start
    after, bounds, slacks = position
    window = {"oldest": after, "latest": bounds[-1], "cursor": slacks}
    raw, more = api.page("conversations.history", "messages", channel=channel, **window)
    if more and not raw:
        return [], json.dumps([after, bounds, more])
    oldest = min((moment(one["ts"]) for one in raw), default=None)
    if more and oldest and oldest - _TICK > moment(after):
        # A stretch that has lost a bound takes more than a page, and so is divided again.
        kept = bounds[::2] if len(bounds) >= _MAX_BOUNDS else bounds
        return [], json.dumps([after, [*kept, timestamp(oldest)], None])
    after = timestamp(moment(bounds.pop()) - _TICK)
    return raw, json.dumps([after, bounds, None]) if bounds else None


def of_thread(
    api: Api, channel: str, thread: str, cursor: str | None
) -> tuple[list[Json], str | None]:
    """Replies do come oldest first."""
    try:
        return api.page(
            "conversations.replies", "messages", channel=channel, ts=thread, cursor=cursor
        )
    except SlackError as error:
        if error.code in MISSING:
            return [], None
        raise
