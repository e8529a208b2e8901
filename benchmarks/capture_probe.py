"""The bot of one checkout, which `capture.py` feeds with messages. Older checkouts run it too."""

import gc
import json
import sqlite3
import sys
from contextlib import suppress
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
    from bot.worker.maintenance import Upkeep
    from bot.worker.pool import Worker
except ImportError:
    # Where the first release has them.
    from bot.upkeep import Upkeep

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


def message(
    number: str, author: str, kind: Any, channel: str, thread: str | None, text: str
) -> Message:
    place, now = Place("T1", channel, thread), datetime.now(UTC)
    return Message(
        place=place, id=number, author=Author(author, author, kind), text=text, sent_at=now
    )


def serve(url: str, model: str) -> None:
    """Answer each line of orders with the processor time and the statements so far."""
    statements, tracing, last = 0, False, ""
    drivers: list[sqlite3.Connection] = []

    def count(statement: str) -> None:
        """SQLite reports an insert once for each of its rows."""
        nonlocal statements, last
        head = statement.partition(" VALUES ")[0]
        statements += not (head == last and head.startswith("INSERT"))
        last = head

    def trace(driver: sqlite3.Connection) -> None:
        # It may have been closed.
        with suppress(sqlite3.ProgrammingError):
            driver.set_trace_callback(count)

    @event.listens_for(Pool, "connect")
    def note(driver: sqlite3.Connection, _record: object) -> None:
        drivers.append(driver)
        if tracing:
            trace(driver)

    runtime = Runtime(Config(database_url=url, language="en", embedding_model=model))
    workspace = Workspace(runtime.context("default"))
    workspace.configure("flood_limit", 100_000)
    # `capture.py` ends the pause when a round is over.
    workspace.configure("proactive_pause_seconds", 86_400)
    workspace.search("Is the model loaded yet?")
    bot = Bot(runtime, QuietPlatform(), workspace="default")
    Worker(bot).start()
    Upkeep(runtime, [bot]).start()
    # As both servers do.
    gc.freeze()
    for orders in map(json.loads, sys.stdin):
        # It is never turned off, which could deadlock with a thread that is being traced.
        if orders.get("tracing") and not tracing:
            tracing = True
            for driver in drivers:
                trace(driver)
        if "settle" in orders:
            capture.SETTLE = timedelta(seconds=orders["settle"])
        for stored in [bot.hear(message(*one)) for one in orders.get("messages", ())]:
            stored.result()
        print(json.dumps([process_time(), statements]), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
