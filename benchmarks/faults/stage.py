"""One team on the stand-ins for Slack and Discord, with real `relembra serve` processes."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import httpx
from sqlalchemy import func, select, update

from benchmarks.searching.scratch import shipped_defaults
from memory_core import Workspace
from memory_core.admin import tokens
from memory_core.config import Config
from memory_core.runtime import Runtime
from memory_core.store import tables
from memory_core.store.queue.jobs import HELD
from tests.support import traces
from tests.support.discord_server import GUILD, DiscordServer
from tests.support.forking import ForkedServer
from tests.support.loopback import eventually
from tests.support.process import Server
from tests.support.slack_server import SlackServer
from tests.support.team import post_thread

PEOPLE = ("ana", "bruno", "carla")


@dataclass
class Chat:
    """A platform's stand-in, and the team's ids there."""

    platform: Any
    users: dict[str, str]
    channels: list[str]

    @classmethod
    def on(cls, platform: Any) -> "Chat":
        users = {name: platform.add_user(name) for name in PEOPLE}
        users["kiro"] = platform.add_user("kiro", "agent")
        channels = [platform.add_channel(name, users.values()) for name in ("backend", "general")]
        platform.expects_acks = False
        return cls(platform, users, channels)

    def answers(self, request: str) -> list[Any]:
        return [said for said in self.platform.said if said.request == request]

    def has_taken(self, request: str | None) -> bool:
        """Whether it was acknowledged, and not with a notice that it is yet to be stored."""
        return request in self.platform.acks and request not in self.platform.notices

    def has_said(self, words: str) -> bool:
        return any(words in said.text for said in self.platform.said)

    def talk(self, channel: str, script: list[tuple[str, str]]) -> str:
        return post_thread(self.platform, self.users, channel, script)

    def ask(self, name: str, text: str = "") -> Any:
        """Give a command, and wait for its answer."""
        request = self.platform.command(self.users["ana"], self.channels[1], name, text)
        return eventually(lambda: self.answers(request), f"an answer to {name}", 120)[0]


class Stage:
    def __init__(
        self, stack: ExitStack, folder: Path, url: str, environment: dict[str, str]
    ) -> None:
        self._stack, self._folder, self.url = stack, folder, url
        self.slack = Chat.on(stack.enter_context(SlackServer()))
        # An hour's traffic and restarts come in a minute here, so Slack's tiers are hurried too.
        self.slack.platform.minute = 1
        self.discord = Chat.on(stack.enter_context(DiscordServer()))
        self.chats, self.servers = [self.slack, self.discord], list[Server]()
        config = folder / "config.toml"
        config.write_text(f'[workspaces]\n"discord:{GUILD}" = "default"\n')
        self._environment = {
            "RELEMBRA_CONFIG": str(config),
            "RELEMBRA_DATABASE_URL": url,
            "RELEMBRA_EMBEDDING_MODEL": "native",
            "RELEMBRA_LANGUAGE": "en",
            **self.slack.platform.environment,
            **self.discord.platform.environment,
            **environment,
        }
        runtime = Runtime(Config(database_url=url, data_dir=folder, embedding_model="native"))
        self.db = stack.enter_context(closing(runtime)).db
        self._ctx = ctx = runtime.context("default")
        self.ws, self.workspace_id = Workspace(ctx), ctx.workspace_id
        self.ws.configure("proactive_pause_seconds", 1)
        # After so short a pause, such an offer could come in the middle of any thread.
        self.ws.configure("proactive_settled", "off")
        token = tokens.issue(ctx, "rig")
        self._http = stack.enter_context(
            httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False)
        )

    def server(self, **environment: str) -> Server:
        """Not started yet. Each has a data folder of its own, as if on another machine."""
        folder = self._folder / f"server-{len(self.servers)}"
        folder.mkdir()
        own = {"RELEMBRA_DATA_DIR": str(folder)}
        self.servers.append(server := ForkedServer(folder, **self._environment | own | environment))
        self._stack.callback(lambda: server.process and server.kill())
        return server

    def serve(self, **environment: str) -> Server:
        """Start one, and wait until it has begun to listen in every channel."""
        server = self.server(**environment).start()
        self.settle()
        return server

    def rest(self, server: Server, verb: str, path: str, **options: Any) -> httpx.Response:
        return self._http.request(verb, server.url.replace("/healthz", f"/api/v1{path}"), **options)

    def backlog(self) -> int:
        """Count the jobs to be done. Not those for tomorrow, nor those that await an admin."""
        jobs = tables.jobs
        soon = (jobs.c.due_at < datetime.now(UTC) + timedelta(hours=1)) & ~jobs.c.route.startswith(
            HELD
        )
        with self.db.read() as connection:
            return connection.scalar(select(func.count()).where(jobs.c.state == "pending", soon))

    def settle(self, seconds: float = 120) -> None:
        calm: list[bool] = []
        eventually(
            lambda: calm.append(not self.backlog()) or (len(calm) > 10 and all(calm[-10:])),
            "the jobs to end",
            seconds,
        )

    def lapse_leases(self) -> None:
        """What 15 seconds of waiting would do, once every server is dead."""
        past = datetime.now(UTC) - timedelta(seconds=1)
        with self.db.write(None) as connection:
            connection.execute(update(tables.leases).values(held_until=past))
            held = update(tables.jobs).where(tables.jobs.c.holder.is_not(None))
            connection.execute(held.values(held_until=past))

    def contents(self) -> list[str]:
        """Of every memory but the summaries."""
        said = select(tables.memories.c.content).where(tables.memories.c.origin != "summary")
        with self.db.read() as connection:
            return list(connection.scalars(said))

    def readable(self) -> str:
        """Every table's rows and, on SQLite, the database's files."""
        return traces.readable(self._ctx)

    def has_lately(self, text: str) -> bool:
        latest = select(tables.memories.c.content).order_by(tables.memories.c.id.desc()).limit(200)
        with self.db.read() as connection:
            return text in connection.scalars(latest).all()

    def summaries(self) -> list[str]:
        """The platform's id for the thread of each."""
        named = select(tables.threads.c.external_id).join_from(tables.memories, tables.threads)
        with self.db.read() as connection:
            return list(connection.scalars(named.where(tables.memories.c.origin == "summary")))


@contextmanager
def staged(folder: Path, url: str | None = None, **environment: str) -> Iterator[Stage]:
    """Without a `url`, on a new SQLite file."""
    with shipped_defaults(folder), ExitStack() as stack:
        yield Stage(stack, folder, url or f"sqlite:///{folder / 'team.db'}", environment)
