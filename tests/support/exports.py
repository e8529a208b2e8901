"""A workspace with something in every section of an export, and ways to move it."""

import io
import json
import re
from contextlib import closing, contextmanager
from datetime import UTC, datetime

from memory_core.config import Config
from memory_core.runtime import Runtime
from memory_core.store.admin import restrictions
from memory_core.store.chat import directory, gaps
from memory_core.store.memory import recaps, servings
from memory_core.transfer import export_json
from tests.support.chat_exports import entry, imported, slack_export, ts
from tests.support.erasing import DECISION, FINDING
from tests.support.importer import Importer

ERROR = "KeyError: 'currency' in billing/export.py"
ODD = 'Avó ≠ avô 🚀 "quoted" back\\slash\ttab\u2028line\nnext  '


def exported(ctx):
    file = io.BytesIO()
    export_json.write_json(ctx, file)
    return without_transfers(file.getvalue())


def without_transfers(export):
    """A copy differs from its original by the audit log's lines for imports and exports."""
    line = rb'\n{"at": .*"action": "(?:import|export)".*}'
    return re.sub(b"," + line + b"|" + line + b",?", b"", export)


def parsed(ctx):
    return json.loads(exported(ctx))


@contextmanager
def destination(url, folder, workspace="default"):
    with closing(Runtime(Config(database_url=url, embedding_model="native"))) as runtime:
        yield Importer(runtime.context(workspace), folder)


def sizes(ctx):
    return {name: len(rows) for name, rows in parsed(ctx).items() if isinstance(rows, list)}


def saved(said):
    return int(re.search(r"memory (\d+)", said)[1])


def live_a_while(team, folder):
    """Whatever only #hr may read has the word `quince` in it."""
    _saves(team.ws)
    _talks(team)
    _ticks(team)
    _works(team)
    _keeps_secrets(team)
    said = [
        entry(0, "Who knows when the warehouse closes on Fridays?", thread_ts=ts(0)),
        entry(1, "The warehouse closes at six on Fridays.", "UBRUNO", thread_ts=ts(0)),
    ]
    imported(team.ctx, slack_export(folder / "slack", {"general": said}))
    Importer(team.ctx, folder).file("rows.csv", "title,content\nVPN,The VPN needs a badge\n")
    with team.ctx.write() as connection:
        for identity, kind in (("slack:USPAM", "blocked"), ("slack:USHY", "opted_out")):
            actor_id = directory.ensure_actor(connection, team.ctx.workspace_id, identity)
            restrictions.impose(connection, actor_id, kind)
        servings.set_reminder(connection, actor_id, servings.Reminder(stopped=True))
        here = team.ctx.workspace_id
        asked = {"actor_id": directory.find_actor(connection, here, "terminal:quincey")}
        hr = directory.find_channel(connection, here, "terminal:quince-hr")
        gaps.put(connection, here, hr.id, "q", **asked, at=datetime.now(UTC), question="Quince?")


def _saves(ws):
    """Memories 1 to 7."""
    ws.save("Staging runs on db-a", key="staging", tags=["infra", "ação"], relevance_score=1.1)
    ws.update(1, "Staging runs on db-c")
    ws.save(ODD, category="code_pattern")
    ws.replace(ws.save("Deploys are on Mondays").id, ws.save("Deploys are on Tuesdays").id)
    ws.forget(ws.save("The old printer is on floor two").id)
    ws.forget(ws.save("Nobody should have saved this").id, purge=True)
    ws.outdate(ws.save("The office is in Recife").id)
    ws.configure("capture_retention_days", 400)


def _talks(team):
    team.ws.configure("proactive_min_comments", 2)
    team.ws.configure("proactive_min_chars", 200)
    team.says(":in general bug", ":as ana", f"Invoices fail with {ERROR}, can someone look?")
    team.says(":as bia", DECISION, ":as kiro agent", FINDING)
    team.says(":as ana", "That worked, thanks! The report is right now.", "1")
    team.says(":in general again", ":as bia", f"Refunds fail too: {ERROR}")
    team.says(":press Helped", ":as ana", ":in general")
    team.says("/memory-search staging database", ":press Open")
    team.says(":as gil guest", "/memory-save The lobby has a guest network", ":as ana")


def _ticks(team):
    with team.ctx.write() as connection:
        summary = next(one for one in team.ws.list() if one.origin == "summary")
        recaps.set_tick(connection, team.ctx.workspace_id, summary.id, 7, done=True)


def _works(team):
    for session in ("s1", "s2", "s3"):
        work = {"session": session, "project": "shop"}
        team.ws.brain.record(["cart.py", "tax.py"], context="fix the cart total", **work)
        team.ws.brain.record(["Read", "Edit"], kind="tool", **work)
    team.ws.brain.resolve("OSError: disk is full", files=["logs.py"], note="Rotate the logs")
    team.ws.brain.recall("cart total", session="s4", project="shop")


def _keeps_secrets(team):
    team.says(":private quince-hr ana quincey", ":in quince-hr", ":as quincey")
    raises = saved(team.says("/memory-save Raises of quince percent land in March"))
    team.says(f"/memory-update {raises} Raises of quince percent land in April", ":as ana")
    review = saved(team.says("/memory-save Reviews are in June"))
    team.says(f"/memory-share {review}", ":press Share", ":in general")
    team.ws.brain.record(["quince.py", "pay.py"], channel="terminal:quince-hr", project="shop")
    team.ws.configure("capture_retention_days", 300, channel="terminal:quince-hr")
    team.says(":as you")
