"""MariaDB servers to kill: one alone, or three as a Galera cluster behind HAProxy."""

import getpass
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pymysql

from tests.support.loopback import eventually

DEPLOY = Path(__file__).parents[2] / "deploy"
_PATH = f"{os.environ['PATH']}:/usr/sbin"
_NEEDED = ("mariadbd", "mariadb-install-db", "mariadb", "wsrep_sst_rsync", "rsync", "haproxy")
# As root, the rsync that copies data to a new node would give up its right to write there.
_USER = getpass.getuser() if os.getuid() else "nobody"
_SMALL = ("--innodb-log-file-size=16M", "--skip-name-resolve", f"--user={_USER}")
_FILES = {"datadir": "data", "socket": "socket", "log-error": "log.err", "pid-file": "pid"}


def lacking() -> list[str]:
    return [name for name in _NEEDED if not shutil.which(name, path=_PATH)]


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in held]


def _ask(port: int, *statements: str) -> Any:
    """The last value of the last answer, or None if the server can't give one."""
    with suppress(pymysql.Error), pymysql.connect(host="127.0.0.1", port=port, user="root") as link:
        cursor = link.cursor()
        for statement in statements:
            cursor.execute(statement)
        return (cursor.fetchone() or [True])[-1]
    return None


class Node:
    def __init__(self, folder: Path, port: int, *options: str) -> None:
        """If an option names a file of defaults, it comes first."""
        self.port, self._folder, self._options = port, folder, options or ("--no-defaults",)
        self._process: subprocess.Popen[bytes] | None = None
        folder.mkdir()
        for one in (folder.parent, folder):
            shutil.chown(one, _USER)
        install = [
            "mariadb-install-db",
            "--no-defaults",
            "--auth-root-authentication-method=normal",
        ]
        arguments = [f"--datadir={folder}/data", "--skip-test-db", *_SMALL]
        subprocess.run([*install, *arguments], check=True, capture_output=True)

    def start(self, *more: str) -> None:
        own = [f"--{name}={self._folder}/{file}" for name, file in _FILES.items()]
        where = ["--bind-address=127.0.0.1", f"--port={self.port}"]
        self._process = subprocess.Popen(
            ["mariadbd", *self._options, *_SMALL, *own, *where, *more],
            env=os.environ | {"PATH": _PATH},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

        def answers() -> bool:
            assert self._process.poll() is None, (self._folder / "log.err").read_text()[-3000:]
            return _ask(self.port, "SELECT COUNT(*) FROM mysql.db") is not None

        eventually(answers, "MariaDB", 180)

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


@dataclass
class Cluster:
    nodes: list[Node]
    port: int

    @property
    def url(self) -> str:
        return f"mysql://root@127.0.0.1:{self.port}/relembra"

    @property
    def writer(self) -> Node:
        port = eventually(lambda: _ask(self.port, "SELECT @@port"), "a writer")
        return next(node for node in self.nodes if node.port == port)

    def checksums(self) -> set[tuple[Any, ...]]:
        """One, if every node holds the same memories."""
        query = "SELECT CONCAT(COUNT(*), '/', SUM(CRC32(content))) FROM relembra.memories"
        return {_ask(node.port, query) for node in self.nodes}


@contextmanager
def single() -> Iterator[Cluster]:
    with ExitStack() as stack:
        node = Node(Path(stack.enter_context(TemporaryDirectory())) / "node", *_free_ports(1))
        stack.callback(node.kill)
        node.start()
        _ask(node.port, "CREATE DATABASE relembra")
        yield Cluster([node], node.port)


@contextmanager
def galera() -> Iterator[Cluster]:
    """With the files in `deploy/`. Only the addresses, and the size of the cache, are changed."""
    front, *ports = _free_ports(13)
    peers = ",".join(f"127.0.0.1:{port}" for port in ports[1::4])
    with ExitStack() as stack:
        folder, nodes = Path(stack.enter_context(TemporaryDirectory())), []
        shared = shutil.copy(DEPLOY / "galera.cnf", folder)
        for number in range(3):
            own, group, increments, snapshots = ports[4 * number : 4 * number + 4]
            provider = (
                f"gmcast.listen_addr=tcp://127.0.0.1:{group};"
                f"ist.recv_addr=127.0.0.1:{increments};gcache.size=32M"
            )
            node = Node(
                folder / f"node-{number}",
                own,
                f"--defaults-file={shared}",
                f"--wsrep-cluster-address=gcomm://{peers}",
                f"--wsrep-node-address=127.0.0.1:{group}",
                f"--wsrep-sst-receive-address=127.0.0.1:{snapshots}",
                f"--wsrep-provider-options={provider}",
            )
            stack.callback(node.kill)
            node.start(*([] if nodes else ["--wsrep-new-cluster"]))
            nodes.append(node)
        _ask(nodes[0].port, "CREATE DATABASE relembra", "CREATE USER haproxy@'127.0.0.1'")
        names = ("GALERA_FRONT", "GALERA_ONE", "GALERA_TWO", "GALERA_THREE")
        addresses = (f"127.0.0.1:{port}" for port in (front, *ports[::4]))
        settings = dict(zip(names, addresses, strict=True))
        proxy = subprocess.Popen(
            ["haproxy", "-q", "-f", DEPLOY / "haproxy.cfg"],
            env=settings | {"PATH": _PATH, "GALERA_CHECK": str(DEPLOY / "galera-ready")},
        )
        stack.callback(proxy.wait)
        stack.callback(proxy.kill)
        cluster = Cluster(nodes, front)
        assert cluster.writer
        yield cluster
