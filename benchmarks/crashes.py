"""Kills `relembra serve` at random moments under mixed traffic, and checks what it kept."""

import argparse
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.audit import NOT_OFFERED, UNANSWERED, Audit, audit, unstored
from benchmarks.faults.stage import staged
from benchmarks.faults.traffic import Traffic

_UP_SECONDS = 6


def run(folder: Path, url: str | None, kills: int, seed: int, rate: float = 4) -> Audit:
    dice, lost = random.Random(seed), []
    with staged(folder, url) as stage:
        for limit in ("rate_limit", "flood_limit"):
            stage.ws.configure(limit, None)
        server = stage.serve()
        with Traffic(stage, seed, rate) as traffic:
            starting = 0.0
            for done in range(kills):
                # One kill in ten comes while it is still starting.
                if starting and dice.random() < 0.1:
                    server.launch()
                    time.sleep(dice.uniform(starting / 2, starting))
                else:
                    if done:
                        began = time.monotonic()
                        server.start()
                        starting = time.monotonic() - began
                    time.sleep(dice.uniform(0, _UP_SECONDS))
                server.kill()
                lost += unstored(stage)
                stage.lapse_leases()
                print(f"\r{done + 1} of {kills} kills", end="", file=sys.stderr)
        print(file=sys.stderr)
        server.start()
        # What Slack sends again may have been deleted meanwhile. Only the next catch-up, within
        # the hour, finds that out, and a new connection brings it forward.
        stage.slack.platform.redeliver()
        stage.settle(900)
        stage.slack.platform.reconnect()
        found = audit(stage, traffic, UNANSWERED, NOT_OFFERED)
        return Audit(found.counts, found.faults + lost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", help="The URL of an empty database. By default, SQLite.")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="A new folder for the database and the log.")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(parents=True, exist_ok=not options.keep)
        found = run(folder.absolute(), options.database, options.kills, options.seed)
    found.show()
    sys.exit(bool(found.faults))


if __name__ == "__main__":
    main()
