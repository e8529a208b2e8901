"""What a fixture database holds. `scripts/fixture` runs this with the code of an earlier commit.

Beside the database it records what that same code read back, which today's code must read too.
A new format adds a chapter, which fills what that format added.
"""

import json
import lzma
import re
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path

import memory_core
from memory_core import Hub, Viewer
from memory_core.config import Config
from memory_core.runtime import Runtime
from memory_core.store.schema import HEAD

NOW = datetime.now(UTC)
CHAT = """\
/memory-config proactive_min_chars 200
/memory-config proactive_min_comments 2
:in backend checkout
:as ana
Checkout has been timing out since last night with `QueuePool limit of size 5 overflow 10 reached`.
:as kiro agent
The cause is a transaction that stays open during the gateway call in `checkout/payment.py`.
:as bruno
Decided: we commit before calling the gateway. I shipped it in version 3.8.1 and that worked.
1
:in backend invoices
:as ana
The invoices for December were printed twice, and the customers have begun to complain about it.
:as bruno
The nightly job ran on both replicas, since the lock was dropped when we moved the scheduler.
:as ana
Decided: only the primary replica prints invoices from now on, and we apologise by e-mail.
:private board ana
:in board
/memory-save The warehouse lease expires in March and we will renegotiate the rent
:as visitor guest
:in general
/memory-save Parking is free on Sundays
"""


def relembra(*arguments, typed=""):
    program = [sys.executable, "-c", "from adapters.cli.main import main; main()"]
    return subprocess.check_output([*program, *arguments], input=typed, encoding="utf-8").strip()


def memories_and_chat(hub, _record):
    ws = hub.workspace()
    ws.configure("language", "en")
    staging = ws.save("Staging runs on db-a", key="staging", category="fact", tags=["infra"])
    ws.update(staging.id, content="Staging runs on db-b")
    ws.update(staging.id, content="Staging runs on db-c", title="Where staging runs")
    ws.get(staging.id)
    ws.save("A sessão expira após 15 minutos 🔑", source_agent="joão", relevance_score=2)
    ws.save("Upload fails with ERR_CONN_RESET in src/files/uploadChunk.ts, see ticket OPS-1432")
    ws.forget(ws.save("The VPN gateway is in Dublin").id)
    ws.forget(ws.save("A note that was purged").id, purge=True)
    hub.workspace("discord:42").save("Raids start at nine on Fridays")
    relembra("chat", typed=CHAT)


def graph(hub, record):
    brain, files = hub.workspace().brain, ["src/auth.py", "src/session.py"]
    for session in ("s1", "s2", "s3"):
        brain.record(files, session=session, context="fix the login", project="shop", at=NOW)
    brain.resolve("KeyError: 'token'", files=files[:1], note="Read the header", project="shop")
    record["related"] = [one.name for one in brain.related(files[0], project="shop", at=NOW)]


def tokens(hub, record):
    record["token"] = relembra("token", "create", "ci", "--channel", "terminal:board")
    ws = hub.workspace()
    older = ws.save("Deploys go out on Tuesdays")
    ws.replace(older.id, by=ws.save("Deploys go out on Thursdays").id)


def governing(_hub, _record):
    Path("holidays.md").write_text("# Holidays\n\nThe office closes for Carnival.\n")
    relembra("import", "holidays.md")
    relembra("block", "terminal:visitor")


def console(_hub, _record):
    relembra("console")


def model_calls(_hub, _record):
    quota = import_module("memory_core.rationing" if HEAD == "0006" else "memory_core.admin.quota")

    with closing(Runtime(Config.load())) as runtime:
        quota.spend(runtime.context("default"))


def authorship(_hub, _record):
    typed = ":as ana\n:in board\n/memory-save The audit starts in June\n"
    memory_id = re.search(r"memory (\d+)", relembra("chat", typed=typed))[1]
    relembra("chat", typed=f":as ana\n:in board\n/memory-share {memory_id}\n:press Share\n")


def endings(hub, _record):
    hub.workspace().save("Ask Ana for a badge", question="How do I get into the lab?")
    typed = ":in backend cache\n:as ana\nWhich cache do we take?\n:as bruno\nMaybe Redis?\n"
    said = relembra("chat", typed=f"{typed}/memory-save\n:press In my own\nWe took Valkey\n")
    assert "A member has vouched" in said


def answers(_hub, _record):
    told = import_module("memory_core.answering.told")
    with closing(Runtime(Config.load())) as runtime:
        sealed = import_module("memory_core.admin.sealed")
        sealed.put(runtime, "a browser's secret", {"location": "/"}, timedelta(hours=1))
        told.claim(runtime.context("default"), "s1", [("file", "shop", "src/auth.py")])
        cures = import_module("memory_core.hebbian.learn.cures")
        trial = cures.Trial(error="python: command not found", steps=[("use", "python3")])
        with (ctx := runtime.context("default")).write() as connection:
            cures.learn(ctx, connection, cures.Occasion(at=NOW, project="shop"), trial)
    typed = (
        ":in backend vpn\n:as ana\nHow do I reach the staging database?\n"
        ":as bruno\nConnect to the VPN first, then use port 6543.\n:as ana\nThanks, that worked!\n"
    )
    assert "📌" in relembra("chat", typed=typed)
    assert "nothing" in relembra("chat", typed="@relembra Where do astronauts sleep?\n")
    stale = import_module("memory_core.memories.stale")
    with closing(Runtime(Config.load())) as runtime:
        stale.set_stopped(runtime.context("default", Viewer("terminal:bruno")), stopped=True)
    typed = ":as carla\nhow to reach the staging database\n:press That's it\n"
    assert "next person" in relembra("chat", typed=typed)
    with Hub.open() as hub:
        ws = hub.workspace()
        left = ws.save("**Decision**\n- ana: Use Postgres.\n\n**Open**\n- bia: Write the runbook.")
        ws.tick(left.id, ws.open_items()[0].item)
    short = {"type": "message", "user": "U1", "text": "At six", "ts": "1709294400.000100"}
    listed = {"users": [{"id": "U1", "name": "ana"}], "channels": [{"id": "C9", "name": "hours"}]}
    Path("short/hours").mkdir(parents=True)
    for name, rows in (listed | {"hours/2024-03-01": [short]}).items():
        Path(f"short/{name}.json").write_text(json.dumps(rows))
    relembra("import", "short")


def upkeep(hub, _record):
    hub.workspace().brain.record(["docs/old.md"], context="an old task", project="shop")


CHAPTERS = {
    "0001": memories_and_chat,
    "0002": graph,
    "0003": tokens,
    "0004": governing,
    "0005": console,
    "0006": model_calls,
    "0007": authorship,
    "0008": endings,
    "0009": answers,
    "0010": upkeep,
}


def read_back(ws):
    memories = ws.list(limit=100)
    return {
        "memories": [asdict(memory) for memory in memories],
        "versions": [[asdict(one) for one in ws.history(memory.id)] for memory in memories],
    }


def as_json(value):
    return json.dumps(value, default=datetime.isoformat, ensure_ascii=False, indent=1) + "\n"


def main(commit, folder):
    assert Path(memory_core.__file__).is_relative_to(Path.cwd()), "Run scripts/fixture."
    assert HEAD in CHAPTERS, f"Add a chapter for format {HEAD} to {__file__}."
    record = {"commit": commit, "made_at": NOW}
    with Hub.open() as hub:
        for since, chapter in CHAPTERS.items():
            if since <= HEAD:
                chapter(hub, record)
        names = ("default", "discord:42")
        record["workspaces"] = {name: read_back(hub.workspace(name)) for name in names}
    assert not Path("team.db-wal").exists(), "The database is still open."
    Path(folder, f"{HEAD}.db.xz").write_bytes(lzma.compress(Path("team.db").read_bytes()))
    Path(folder, f"{HEAD}.json").write_text(as_json(record), encoding="utf-8")
    print(f"Wrote format {HEAD} to {folder}")


if __name__ == "__main__":
    main(*sys.argv[1:])
