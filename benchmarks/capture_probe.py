"""The bot of one checkout, which `capture.py` feeds with messages. Older checkouts run it too."""

import json
import sys
from datetime import UTC, datetime, timedelta
from time import process_time
from typing import Any

from sqlalchemy import Pool, event

from bot.bot import Bot
from bot.events import Author, Message, Place
from bot.platform import ChannelInfo
from memory_core import Workspace
from memory_core.config import Config
from memory_core.runtime import Runtime

try:
    from bot.capture import capture
    from bot.worker.pool import Worker
except ImportError:
    # Where the first release has them.
    from bot import capture
    from bot.worker import Worker


class QuietPlatform:
    """It knows its channels without asking, as the adapters do, and has nothing else to tell."""

    name, ready, greets, page_pause = "slack", True, False, timedelta()

    def channel(self, server: str, channel: str) -> ChannelInfo:
        return ChannelInfo(id=channel, name=channel, public=True)

    def can_prompt(self, place: Place) -> bool:
        return False

    def history(self, place: Place, **_limits: object) -> list[Message]:
        return []


def message(number: str, author: str, kind: Any, channel: str, text: str) -> Message:
    place, now = Place("T1", channel), datetime.now(UTC)
    return Message(
        place=place, id=number, author=Author(author, author, kind), text=text, sent_at=now
    )


def serve(url: str, model: str) -> None:
    """Answer each line of orders with the processor time and the statements so far."""
    statements, tracing, last = 0, False, ""

    def count(statement: str) -> None:
        """SQLite reports an insert once for each of its rows."""
        nonlocal statements, last
        head = statement.partition(" VALUES ")[0]
        statements += not (head == last and head.startswith("INSERT"))
        last = head

    event.listen(
        Pool, "checkout", lambda driver, *_: driver.set_trace_callback(count if tracing else None)
    )
    runtime = Runtime(Config(database_url=url, language="en", embedding_model=model))
    workspace = Workspace(runtime.context("default"))
    workspace.configure("flood_limit", 100_000)
    # Or what waits for one round's talk to pause would be charged to a later round.
    workspace.configure("proactive_pause_seconds", 86_400)
    workspace.search("Is the model loaded yet?")
    bot = Bot(runtime, QuietPlatform(), workspace="default")
    Worker(bot).start()
    for orders in map(json.loads, sys.stdin):
        tracing = orders.get("tracing", tracing)
        if "settle" in orders:
            capture.SETTLE = timedelta(seconds=orders["settle"])
        for stored in [bot.hear(message(*one)) for one in orders.get("messages", ())]:
            stored.result()
        print(json.dumps([process_time(), statements]), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
