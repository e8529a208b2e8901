"""Breaks one thing at a time around `relembra serve`, and checks how it recovers."""

import argparse
import random
import resource
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults import databases
from benchmarks.faults.audit import NOT_OFFERED, REFUSED, UNANSWERED, Figures, audit, show
from benchmarks.faults.stage import Chat, Stage, staged
from benchmarks.faults.traffic import Traffic, finding
from memory_core.store.queue import jobs
from tests.support.loopback import eventually
from tests.support.openai_server import SUMMARY, OpenAIServer
from tests.support.process import Server
from tests.support.story import THREAD

_DICE = random.Random(0)


def database_restarts(folder: Path) -> Figures:
    """It is killed, and stays down for longer than a server's leases last."""
    with databases.single() as database, staged(folder, database.url) as stage:
        with _under_traffic(stage, REFUSED, NOT_OFFERED) as (server, figures):
            database.nodes[0].kill()
            figures["until /healthz said down, s"] = _until(lambda: _status(server) == "down")
            _refuses_plainly(stage.slack)
            time.sleep(10)
            database.nodes[0].start()
            figures["until a save worked again, s"] = _until(lambda: _saves(stage.slack))
        return figures


def disk_fills(folder: Path) -> Figures:
    """A limit on the size of its files makes the server's writes fail, as a full disk does."""
    with staged(folder) as stage, _under_traffic(stage, REFUSED, NOT_OFFERED) as (server, figures):
        # The log stays below it. SQLite's write-ahead log is already beyond.
        limit = (resource.RLIMIT_FSIZE, (200_000, resource.RLIM_INFINITY))
        before = resource.prlimit(server.process.pid, *limit)
        figures["until /healthz said down, s"] = _until(lambda: _status(server) == "down")
        _refuses_plainly(stage.discord)
        assert "its disk has room" in server.log
        assert stage.rest(server, "GET", "/search", params={"q": "service"}).is_success
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)
        figures["until a save worked again, s"] = _until(lambda: _saves(stage.slack))
    return figures


def sockets_drop(folder: Path) -> Figures:
    """Each socket is cut with no goodbye, and then asked to reconnect."""
    with staged(folder) as stage, _under_traffic(stage) as (_, figures):
        for chat in stage.chats:
            platform = chat.platform
            figures[f"until {platform.name} was back, s"] = _until(partial(_drops, chat))
            assert _saves(chat)
            platform.reconnect()
            assert _saves(chat)
    return figures


def platforms_fail(folder: Path) -> Figures:
    """One call in four gets a 429, a 500, or a 504 after it was carried out. Then all get a 500."""
    dice = random.Random(0)

    def fail_with(*statuses: int | None) -> None:
        # A first response can't be made up for: Discord then tells the user that it failed.
        for chat in stage.chats:
            chat.platform.trouble = lambda path: (
                None if "callback" in path else dice.choice(statuses)
            )

    excused = (REFUSED, UNANSWERED, NOT_OFFERED)
    with staged(folder) as stage, _under_traffic(stage, *excused) as (_, figures):
        fail_with(429, 500, 504, *[None] * 9)
        time.sleep(12)
        fail_with(500)
        time.sleep(5)
        fail_with(None)
        figures["until a save worked again, s"] = _until(lambda: all(map(_saves, stage.chats)))
    return figures


def model_hangs(folder: Path) -> Figures:
    """The provider of both embeddings and summaries takes requests, and never answers."""
    with OpenAIServer() as openai, staged(folder) as stage:
        openai.mode, chat = "hang", stage.slack
        server = stage.serve(
            RELEMBRA_OPENAI_API_KEY="test",
            RELEMBRA_OPENAI_BASE_URL=openai.base_url,
            RELEMBRA_OPENAI_TIMEOUT="10",
            RELEMBRA_EMBEDDING_MODEL="text-embedding-3-small",
        )
        figures = {"a save's answer, s": _until(lambda: "Saved" in chat.ask("save", "Ibex").text)}
        figures["a search's answer, s"] = _until(lambda: "Ibex" in chat.ask("search", "ibex").text)
        thread = chat.talk(chat.channels[0], THREAD)
        chat.platform.post(
            chat.users["ana"], chat.channels[0], f"{chat.platform.mention} save", thread
        )
        figures["a summary's answer, s"] = _until(lambda: chat.has_said("Saved the summary"))
        eventually(lambda: server.health().json()["failing"] == ["embeddings", "summaries"])
        openai.mode = "ok"
        figures["until /healthz said ok again, s"] = _until(lambda: _status(server) == "ok")
        eventually(lambda: chat.has_said(SUMMARY["content"]), "the model's summary")
        return figures


def job_always_fails(folder: Path) -> Figures:
    """An event that can't be read stands first in its channel's line."""
    with staged(folder) as stage:
        server, chat = stage.serve(), stage.slack
        channel, poison = chat.channels[0], {"server": "T1", "type": "Message", "event": {}}
        with stage.db.write(None) as connection:
            lane = f"slack:events:{channel}"
            job = jobs.NewJob(
                cause="poison", kind="event", route="slack", lane=lane, payload=poison
            )
            jobs.enqueue(connection, stage.workspace_id, job)
        chat.platform.post(chat.users["ana"], channel, f"{chat.platform.mention} help")
        held = _until(lambda: chat.has_said("/memory-search"))
        eventually(lambda: server.health().json()["failing"] == ["jobs"], "/healthz to tell")
        assert server.log.count("(event) failed: ValidationError") == jobs.PATIENCE
        assert not stage.backlog()
        return {"until the next message in its channel was answered, s": held}


def sigterm(folder: Path) -> Figures:
    """The signal comes as soon as 40 commands have been acknowledged."""
    with staged(folder) as stage:
        server = stage.serve()
        asked = [
            (chat, chat.platform.command(chat.users["ana"], chat.channels[0], name, finding(_DICE)))
            for _ in range(10)
            for chat in stage.chats
            for name in ("save", "search")
        ]
        eventually(lambda: all(request in chat.platform.acks for chat, request in asked))
        took = _until(lambda: server.stop() or True)
        answered = sum(len(chat.answers(request)) for chat, request in asked)
        # The next server takes over at once, and answers what this one had no time for.
        stage.serve()
        assert [len(chat.answers(request)) for chat, request in asked] == [1] * len(asked)
        assert len(stage.contents()) == len(asked) // 2
        return {"until it had exited, s": took, "commands answered by then": answered}


def token_is_bad(folder: Path) -> Figures:
    with staged(folder) as stage:
        for variable in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "DISCORD_TOKEN"):
            bad, good = stage.chats if "SLACK" in variable else stage.chats[::-1]
            wrong = bad.platform.environment[variable] + "-wrong"
            server = stage.server(**{variable: wrong}).start("connected", "failed")
            health = server.health().json()
            assert (health["status"], health["platforms"][bad.platform.name]) == (
                "degraded",
                "failed",
            )
            assert variable in server.log
            assert _saves(good)
            server.stop()
        return {"tokens tried": len(stage.servers)}


OUTAGES = (
    database_restarts,
    disk_fills,
    sockets_drop,
    platforms_fail,
    model_hangs,
    job_always_fails,
    sigterm,
    token_is_bad,
)


@contextmanager
def _under_traffic(stage: Stage, *excused: str) -> Iterator[tuple[Server, Figures]]:
    """Afterwards, the same process must have kept every promise."""
    server, figures = stage.serve(), Figures()
    with Traffic(stage, seed=1, rate=4) as traffic:
        time.sleep(3)
        yield server, figures
        time.sleep(2)
    found = audit(stage, traffic, *excused)
    assert not found.faults, found.faults
    eventually(lambda: _status(server) == "ok", "/healthz to say ok")
    figures["messages and requests checked"] = len(traffic.sent)
    figures |= {name: found.counts[name] for name in excused}


def _until(probe: Callable[[], object]) -> float:
    began = time.monotonic()
    eventually(probe, seconds=120)
    return time.monotonic() - began


def _status(server: Server) -> str:
    return server.health().json()["status"]


def _saves(chat: Chat) -> bool:
    return chat.platform.connected and "Saved as" in chat.ask("save", finding(_DICE)).text


def _drops(chat: Chat) -> bool:
    chat.platform.drop()
    return chat.platform.connected


def _refuses_plainly(chat: Chat) -> None:
    said = chat.ask("save", text := finding(_DICE)).text
    assert "couldn't reach the database" in said and text in said, said


def main() -> None:
    named = {outage.__name__: outage for outage in OUTAGES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=named, nargs="+", default=named)
    for name in parser.parse_args().only:
        with TemporaryDirectory() as scratch:
            print(name)
            show(named[name](Path(scratch)))


if __name__ == "__main__":
    main()
