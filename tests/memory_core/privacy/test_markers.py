"""Ana writes words that begin with `MARK` in every way there is, and then has them erased."""

import re
import time

import pytest

from bot.queue import outbox
from bot.replies import Card, Reply, Target
from bot.threads import summary as threads_summary
from memory_core.privacy import subjects
from memory_core.search import index
from tests.support.api import Agent, Api
from tests.support.audit import audit_log
from tests.support.chat_exports import entry, imported, slack_export, ts
from tests.support.erasing import DECISION, FINDING
from tests.support.exports import destination, exported
from tests.support.importer import Importer
from tests.support.traces import traces

MARK = "zqxv"
IMPORTED = "The warehouse closes at six on Fridays, so ship before that."
ANSWERED = "Delete the lock file and restart the daemon."
OTHERS = [
    "Staging runs on db-a",
    "Backups run at midnight\nThey are kept for a month",
    FINDING,
    IMPORTED,
    "Raises land in March",
    "The printer is on the second floor",
    ANSWERED,
]


@pytest.fixture
def team(database_url, monkeypatch):
    monkeypatch.setattr(index, "SNAPSHOT_FROM", 1)
    monkeypatch.setattr(index, "MAX_TAIL", 0)
    with Api(database_url) as opened:
        yield opened


def saves_and_corrects(team):
    team.says(
        ":as bia", "/memory-save Staging runs on db-a", "/memory-save Backups run at midnight"
    )
    team.says(":as ana", "/memory-update 1 Staging runs on zqxvedit")
    team.says("/memory-update 2 Backups run at midnight\nAsk zqxvline to restore one")
    team.says(
        ":as bia",
        "/memory-update 2 Backups run at midnight\nAsk zqxvline to restore one\n"
        "They are kept for a month",
    )
    team.says(":as ana", "/memory-save The VPN needs zqxvold", "/memory-update 3 Use zqxvsave")
    team.says("/memory-save Nobody needs zqxvgone", "/memory-forget 4")
    team.answers += ["zqxvtitle", "A note on zqxvform", "zqxvtag"]
    team.says("/memory-save", ":press Write")


def talks(team):
    team.says(":in general bug", ":as ana")
    team.says("Invoices fail with KeyError: 'zqxverr' in billing/zqxvpath.py, can someone look?")
    team.says(":as kiro agent", FINDING, ":as bia", DECISION)
    team.says(":as ana", "That worked, thanks! The zqxvtalk report is right now.")
    summary = re.search(r"memory (\d+)", team.says("/memory-save Mind zqxvnotes"))[1]
    content = team.ws.get(int(summary)).content
    team.says(f"/memory-update {summary} {content}\nAlso tell zqxvfix about it")
    team.says(":in general")
    team.says(
        ":as you", "/memory-config agents @ana", ":as ana", "The zqxvcapt queue is stuck again"
    )
    team.says(":as you", "/memory-config agents none", ":as ana")


def asks_and_answers(team):
    for asker, question, answerer, answer in (
        ("ana", "How do I get past OSError: zqxvask is locked?", "bia", ANSWERED),
        ("bia", "How do I renew the certificate?", "ana", "Run certbot renew on zqxvanswer."),
    ):
        team.says(f":in general by-{asker}", f":as {asker}", question, f":as {answerer}", answer)
        team.says(f":as {asker}", "Thanks, that worked!")
        assert team.ws.list()[0].question == question
    team.says(":in general", ":as ana")


def shares(team):
    team.says(":private hr ana bia", ":in hr")
    for author, sharer, text in (("ana", "bia", "Hire zqxvcopy"), ("bia", "ana", OTHERS[4])):
        saved = re.search(r"memory (\d+)", team.says(f":as {author}", f"/memory-save {text}"))[1]
        assert "Shared memory" in team.says(
            f":as {sharer}", f"/memory-share {saved}", ":press Share"
        )
    team.says(":in general")


def proposes(team):
    team.says(":as bia", f"/memory-save {OTHERS[5]}")
    printer = team.ws.list()[0].id
    team.says(":as ana guest", f"/memory-update {printer} The printer is in zqxvconf")
    team.says(":as bia", "/memory-review", ":press Confirm")
    assert "zqxvconf" in team.ws.get(printer).content
    team.says(":as ana guest", "/memory-save Try zqxvprop", f"/memory-update {printer} zqxvamend")
    team.says(":as ana member")


def searches_and_works(team):
    team.says("@relembra Where do visitors of zqxvgap park?")
    team.says("/memory-search backups midnight zqxvcue", ":press Open")
    agent = Agent(team.http, re.search(r"rlb_\w+", team.says("/memory-connect"))[0])
    agent.save("The agent learned zqxvagent", key="zqxvkey", category="zqxvkind")
    work = {"session": "zqxvsess", "project": "zqxvproj"}
    agent.post("record", 204, names=["zqxvfile.py", "b.py"], context="mend zqxvctx", **work)
    agent.post("resolve", 204, error="OSError: zqxvdisk is full", note="empty zqxvnote")
    failed = {"id": "1", "at": time.time(), "check": "c", "error": "ValueError: zqxvhook"}
    assert agent.post("activity", events=[failed | work])["accepted"] == 1
    task = {"task_id": "T-1", "title": "zqxvtask", "text": "Please look into the zqxvrest outage"}
    agent.post("events", type="task.created", author="ana", **task)
    return agent


def judges_hints(team):
    asked = "Where do the nightly database backups of the billing service in the main region go"
    team.ws.save("To the vault", question=f"{asked}?")
    for press, word in (("That's it", "zqxvsame"), ("Not the same", "zqxvother")):
        team.says(f"My laptop is {word}.\n{asked}?", f":press {press}")
        assert "lessons" in traces(team.ctx, word)


def is_queued(team):
    """A message that has yet to be worked on, and a reply that has yet to be sent."""
    installation = team.bot.installation("local")
    reply = Reply("Here is your text:", cards=(Card(body="zqxvreply"),))
    target = Target(team.session.place, "screen", "ana")
    outbox.post(installation, "stuck", reply, target)
    team.session.feed("Still waiting with zqxvqueue")
    team.session.feed("/memory-save Still to be saved: zqxvwait")


def slack_history(root):
    said = [
        entry(0, "Who knows when the zqxvslack warehouse closes on Fridays?", thread_ts=ts(0)),
        entry(1, IMPORTED, "UBRUNO", thread_ts=ts(0)),
        entry(2, "zqxvshort", thread_ts=ts(0)),
    ]
    return slack_export(root, {"general": said})


def in_snapshots(team):
    team.ctx.engine.warm(team.ctx.workspace_id, "native")
    return snapshots_hold(team)


def snapshots_hold(team):
    folder = team.ctx.db.sidecar("index", team.ctx.config.data_dir)
    return any(MARK.encode() in file.read_bytes() for file in folder.iterdir())


def test_no_word_of_an_erased_person_is_left_and_none_comes_back(team, tmp_path):
    saves_and_corrects(team)
    talks(team)
    asks_and_answers(team)
    shares(team)
    proposes(team)
    agent = searches_and_works(team)
    judges_hints(team)
    history = slack_history(tmp_path / "slack")
    imported(team.ctx, history)
    is_queued(team)
    assert in_snapshots(team)
    earlier = exported(team.ctx)
    assert MARK.encode() in earlier
    assert set(traces(team.ctx, MARK)) >= {
        *("memories", "versions", "summaries", "transcripts", "jobs", "lessons"),
        *("fixes", "events", "graphs", "neurons", "sessions", "attempts", "gaps"),
    }

    for identity in ("terminal:ana", "slack:UANA"):
        threads_summary.erase_and_refresh(
            team.ctx, subjects.person(team.ctx, identity), anonymise=False
        )

    assert traces(team.ctx, MARK) == []
    assert traces(team.ctx, "Ana Lima") == []
    assert not snapshots_hold(team)
    fresh = exported(team.ctx)
    assert MARK.encode() not in fresh and b"Ana Lima" not in fresh
    assert OTHERS[0].encode() in fresh
    remade = next(one for one in team.ws.list() if one.origin == "summary")
    assert len(team.ws.history(remade.id)) == 1
    assert MARK not in team.pause()
    assert [text for text in OTHERS if text not in team.contents()] == []
    assert team.contents().count("Raises land in March") == 2
    summary = next(one for one in team.ws.list() if one.origin == "summary")
    assert DECISION in summary.content and "missing column" in summary.content
    agent.get("memories", 401)

    assert imported(team.ctx, history).counts == {"unchanged": 1, "skipped": 2}
    for message in list(team.posted.values()):
        team.happens(message)
    team.says(":as you", "/memory-admin backfill")
    assert "added" not in Importer(team.ctx, tmp_path).file("earlier.json", earlier).counts
    assert b"Ana Lima" not in exported(team.ctx)
    assert traces(team.ctx, MARK) == []
    assert not in_snapshots(team)
    with team.ctx.read() as connection:
        lines = audit_log(connection, team.ctx.workspace_id)
    assert [one.setting for one in lines if one.action == "erase"] == ["terminal:ana", "slack:UANA"]

    # The erasure moves with the workspace.
    with destination(f"sqlite:///{tmp_path / 'moved.db'}", tmp_path) as moved:
        moved.file("fresh.json", fresh)
        assert exported(moved.ctx) == fresh
        assert "added" not in moved.run("earlier.json").counts
        assert traces(moved.ctx, MARK) == []
