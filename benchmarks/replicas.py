"""Runs three servers on a Galera cluster, and kills a database node and a server under load."""

import argparse
import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.audit import NOT_OFFERED, REFUSED, UNANSWERED, Audit, Figures, audit, show
from benchmarks.faults.databases import Cluster, galera
from benchmarks.faults.stage import Stage, staged
from benchmarks.faults.traffic import Traffic, finding
from tests.support.loopback import eventually
from tests.support.process import Server

_UP = ("connected", "standby")


def run(folder: Path, rounds: int, seed: int, calm: float = 8) -> tuple[Audit, Figures]:
    """Each round kills the node that is written to, and then the server that has Slack."""
    dice, failovers, takeovers = random.Random(seed), [], []
    with galera() as cluster, staged(folder, cluster.url, RELEMBRA_WRITE_BURST="100000") as stage:
        for limit in ("rate_limit", "flood_limit"):
            stage.ws.configure(limit, None)
        servers = [stage.serve(), *(stage.server().start(*_UP) for _ in range(2))]
        with Traffic(stage, seed, rate=4) as traffic:
            for _ in range(rounds):
                time.sleep(dice.uniform(calm / 2, calm))
                node = cluster.writer
                failovers.append(_timed(node.kill, lambda: _saves(stage, servers[0], dice)))
                time.sleep(dice.uniform(calm / 2, calm))
                holder = eventually(lambda: _holder(servers), "a server with Slack")
                others = [server for server in servers if server is not holder]
                takeovers.append(_timed(holder.kill, lambda: _have_both(others)))  # noqa: B023
                time.sleep(calm / 2)
                holder.start(*_UP)
                node.start()
        found = audit(stage, traffic, REFUSED, UNANSWERED, NOT_OFFERED)
        found.faults += _unseen(stage, cluster, servers, dice)
        figures = {
            "until a save worked again after a node's death, slowest, s": max(failovers),
            "until both chats were back after a server's death, slowest, s": max(takeovers),
        }
        return found, figures | (_capacity(stage, servers, dice) if rounds > 1 else {})


def _timed(blow: Callable[[], None], recovered: Callable[[], object]) -> float:
    began = time.monotonic()
    blow()
    eventually(recovered, "the recovery", 120)
    return time.monotonic() - began


def _saves(stage: Stage, server: Server, dice: random.Random) -> bool:
    return stage.rest(server, "POST", "/memories", json={"content": finding(dice)}).is_success


def _states(server: Server) -> dict[str, str]:
    return server.health().json()["platforms"]


def _holder(servers: list[Server]) -> Server | None:
    return next((one for one in servers if _states(one)["slack"] == "connected"), None)


def _have_both(servers: list[Server]) -> bool:
    states = {pair for server in servers for pair in _states(server).items()}
    return states >= {("slack", "connected"), ("discord", "connected")}


def _unseen(
    stage: Stage, cluster: Cluster, servers: list[Server], dice: random.Random
) -> list[str]:
    """What one server saves, the very next search on each must find."""
    faults = []
    for writer in servers:
        text = finding(dice)
        stage.rest(writer, "POST", "/memories", json={"content": text}).raise_for_status()
        found = (stage.rest(one, "GET", "/search", params={"q": text}).text for one in servers)
        faults += [f"a server did not find: {text}" for answer in found if text not in answer]
    return faults + ([] if len(cluster.checksums()) == 1 else ["the nodes hold different memories"])


def _capacity(stage: Stage, servers: list[Server], dice: random.Random) -> Figures:
    """Six clients, spread over the servers, each asking again as soon as it is answered."""

    def rate(ask: Callable[[Server], bool], count: int = 600) -> float:
        began = time.monotonic()
        with ThreadPoolExecutor(6) as pool:
            assert all(pool.map(ask, (servers[n % len(servers)] for n in range(count))))
        return count / (time.monotonic() - began)

    def finds(server: Server) -> bool:
        return stage.rest(server, "GET", "/search", params={"q": finding(dice)}).is_success

    return {
        "saves a second": rate(lambda server: _saves(stage, server, dice)),
        "searches a second": rate(finds),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        found, figures = run(Path(scratch), options.rounds, options.seed)
    show(figures)
    found.show()
    sys.exit(bool(found.faults))


if __name__ == "__main__":
    main()
