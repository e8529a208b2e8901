"""The order in which jobs are done, and what becomes of those that fail."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event, Thread

import pytest
from sqlalchemy import make_url, select, update

from bot import channels
from bot.bot import Bot
from bot.dispatch import requests
from bot.events import Author, Connected, Message, Place, SaveRequested
from bot.installation import Installation, Routes
from bot.outside.task_platform import TaskPlatform
from bot.platform import ChannelInfo, PlatformError
from bot.queue.inbox import Inbox
from bot.worker import handlers, runner
from bot.worker.maintenance import Upkeep
from bot.worker.scheduler import Scheduler
from bot.worker.tasks import rescue
from memory_core import Workspace, priority
from memory_core.config import Config
from memory_core.memories import forget
from memory_core.runtime import Runtime
from memory_core.search import engine
from memory_core.store import tables
from memory_core.store.database import OutageError
from memory_core.store.queue import jobs, leases
from tests.support.loopback import eventually


@pytest.fixture
def runtime(database_url):
    with closing(Runtime(Config(database_url=database_url, embedding_model="native"))) as opened:
        yield opened


def add(runtime, cause, kind="chore", route="rest", payload=None, **more):
    ctx = runtime.context("default")
    payload = {"server": "1"} if payload is None else payload
    with ctx.write() as connection:
        job = jobs.NewJob(cause=cause, kind=kind, route=route, payload=payload, **more)
        jobs.enqueue(connection, ctx.workspace_id, job)


def row(runtime, cause):
    with runtime.db.read() as connection:
        return connection.execute(select(tables.jobs).filter_by(cause=cause)).one()


def try_next(runtime):
    """Try the next job, as if every wait and lease had run out, and return its cause."""
    past = datetime.now(UTC) - timedelta(seconds=1)
    with runtime.db.write(None) as connection:
        connection.execute(update(tables.jobs).values(due_at=past, held_until=past))
    job = jobs.claim(runtime.db, ["rest"])
    runner.run(Bot(runtime, TaskPlatform(runtime)), job)
    return job.cause


def failing_with(error, monkeypatch):
    def fail(_installation, _job):
        raise error

    monkeypatch.setitem(handlers.HANDLERS, "bad", fail)
    monkeypatch.setitem(handlers.HANDLERS, "chore", lambda *_: None)


def test_the_channels_take_turns(runtime):
    for number in range(3):
        add(runtime, f"flood {number}", channel_id=1)
    add(runtime, "quiet", channel_id=2)
    scheduler, taken = Scheduler(runtime.db, "rest", handlers.URGENT, but=True), []

    while len(taken) < 4:
        if job := jobs.take(runtime.db, scheduler.next().id, ["rest"]):
            taken.append(job.cause)

    assert taken == ["flood 0", "quiet", "flood 1", "flood 2"]


def test_a_reply_waits_behind_no_other_kind_of_job(runtime):
    add(runtime, "chore")
    add(runtime, "reply", "reply")

    assert Scheduler(runtime.db, "rest", handlers.URGENT, but=False).next().kind == "reply"


def test_a_bug_is_parked_after_three_tries_and_frees_its_lane(runtime, monkeypatch):
    failing_with(KeyError("a secret"), monkeypatch)
    add(runtime, "poison", "bad", lane="one")
    add(runtime, "next", lane="one")

    assert [try_next(runtime) for _ in range(4)] == ["poison"] * 3 + ["next"]
    assert (row(runtime, "poison").state, row(runtime, "poison").error) == ("parked", "KeyError")


def test_what_the_platform_keeps_refusing_is_retried_out_of_the_way(runtime, monkeypatch):
    failing_with(PlatformError("Slow down.", retry_after=timedelta(minutes=2)), monkeypatch)
    add(runtime, "stubborn", "bad", lane="one")
    add(runtime, "next", lane="one")

    try_next(runtime)
    assert row(runtime, "stubborn").due_at > datetime.now(UTC) + timedelta(minutes=1)
    assert jobs.claim(runtime.db, ["rest"]) is None
    try_next(runtime)
    try_next(runtime)

    assert jobs.claim(runtime.db, ["rest"]).cause == "next"
    assert row(runtime, "stubborn").state == "pending"


def test_a_request_keeps_its_place_to_its_last_try(runtime, monkeypatch):
    failing_with(PlatformError("No answer."), monkeypatch)
    add(runtime, "first edit", "bad", lane="one", max_attempts=4)
    add(runtime, "second edit", lane="one")

    for _ in range(3):
        try_next(runtime)

    assert jobs.claim(runtime.db, ["rest"]) is None


def test_a_job_that_cannot_even_be_opened_is_parked(runtime):
    add(runtime, "headless", payload={})

    try_next(runtime)

    assert row(runtime, "headless").state == "parked"


def die(runtime, times):
    for _ in range(times):
        with pytest.raises(SystemExit):
            try_next(runtime)


def test_a_job_that_the_process_keeps_dying_under_waits_and_is_not_lost(runtime, monkeypatch):
    failing_with(SystemExit(), monkeypatch)
    add(runtime, "bystander", "bad", max_attempts=4)
    die(runtime, 6)

    try_next(runtime)
    with runtime.db.write(None) as connection:
        jobs.revive(connection, ["rest"])
    assert jobs.claim(runtime.db, ["rest"]) is None

    monkeypatch.setitem(handlers.HANDLERS, "bad", lambda *_: None)
    try_next(runtime)
    assert row(runtime, "bystander").state == "done"


def test_a_job_that_always_ends_the_process_is_parked_for_good(runtime, monkeypatch):
    failing_with(SystemExit(), monkeypatch)
    add(runtime, "fatal", "bad", max_attempts=4)
    die(runtime, 6)
    for _ in range(12):
        try_next(runtime)
        die(runtime, 1)

    try_next(runtime)
    with runtime.db.write(None) as connection:
        jobs.revive(connection, ["rest"])

    assert (row(runtime, "fatal").state, row(runtime, "fatal").error) == ("parked", jobs.DIED)


def test_the_jobs_of_a_dead_request_go_to_the_workers_and_a_live_ones_do_not(runtime):
    routes = ("rest/1", "rest/1/slow", "rest/2", "rest/slow")
    for route in routes:
        add(runtime, route, route=route)

    with leases.turn(runtime.db, "rest/2", timedelta(minutes=1)):
        rescue(runtime)

    assert [row(runtime, one).route for one in routes] == [
        "rest",
        "rest/slow",
        "rest/2",
        "rest/slow",
    ]


@pytest.mark.parametrize(("error", "lost"), [(ValueError(), [3]), (OutageError("x"), [1, 2, 3, 4])])
def test_events_share_a_commit_and_a_bad_one_fails_alone(error, lost):
    entered, go, written = Event(), Event(), []

    def write_down(events):
        entered.set()
        go.wait()
        if 3 in events:
            raise error
        written.extend(events)

    inbox = Inbox(write_down, priority.Priority())
    futures = [inbox.put(0)]
    entered.wait()
    futures += [inbox.put(number) for number in range(1, 5)]
    go.set()

    assert [number for number, one in enumerate(futures) if one.exception()] == lost
    assert written == [number for number in range(5) if number not in lost]


def test_background_work_waits_for_a_search_but_not_for_its_own(monkeypatch):
    monkeypatch.setattr(priority, "_ASIDE_SECONDS", 600)
    shared, order = priority.Priority(), []

    def background():
        with shared.behind(alone=True), shared.on():
            shared.stand_aside()
            order.append("background")

    with shared.on():
        Thread(target=background, daemon=True).start()
        Event().wait(0.2)
        order.append("search")

    eventually(lambda: order == ["search", "background"])


def test_the_next_job_begins_once_the_last_is_only_embedding(monkeypatch):
    monkeypatch.setattr(priority, "_PYTHON_SECONDS", 600)
    shared, begun = priority.Priority(), Event()

    def following():
        with shared.behind(alone=True):
            begun.set()

    with shared.behind(alone=True):
        Thread(target=following, daemon=True).start()
        assert not begun.wait(0.2)
        shared.turn_to_model()
        assert begun.wait(60)


def test_an_idle_workspaces_index_is_let_go_and_loads_again(runtime, monkeypatch):
    monkeypatch.setattr(engine, "ALWAYS_KEPT", 1)
    spaces = [Workspace(runtime.context(name)) for name in ("idle", "busy")]
    for space in spaces:
        space.save("Staging runs on db-c")
        space.search("staging")
    runtime.engine.drop_idle()
    assert len(runtime.engine._indexes) == 2

    monkeypatch.setattr(engine, "IDLE_SECONDS", -1)
    runtime.engine.drop_idle()

    assert [*runtime.engine._indexes] == [runtime.context("busy").workspace_id]
    assert len(spaces[0].search("staging")) == 1


def test_what_is_asked_from_outside_the_chat_never_opens_a_channel(runtime):
    ctx = runtime.context("default")
    installation = Installation(ctx, TaskPlatform(runtime), "1", Routes("rest"), lambda _: None)

    def record(installation, public):
        info = ChannelInfo(id="hr", name="hr", public=public)
        return channels.record(installation, "hr", info, installation.known_channel("hr")).public

    outside = replace(installation, hears=False)

    told = [(installation, True), (outside, False), (outside, True), (installation, True)]
    assert [record(*one) for one in told] == [True, False, False, True]


def test_a_job_that_no_server_has_tried_outlasts_one_that_failed(runtime, monkeypatch):
    failing_with(ValueError(), monkeypatch)
    add(runtime, "failed", kind="bad")
    try_next(runtime)
    add(runtime, "owed")
    add(runtime, "held", route=jobs.held_route(1))

    def left_after(days):
        forget.expire(runtime.context("default"), datetime.now(UTC) + timedelta(days))
        with runtime.db.read() as connection:
            return set(connection.scalars(select(tables.jobs.c.cause)))

    assert left_after(6) == {"failed", "owed", "held"}
    assert left_after(8) == {"owed"}
    assert left_after(91) == set()


def test_a_reaction_that_waits_holds_up_no_message(runtime, monkeypatch):
    bot, go = Bot(runtime, TaskPlatform(runtime), workspace="default"), Event()
    monkeypatch.setattr(requests, "must_wait", lambda *_: go.wait(30) and 0)
    said = {"place": Place("1", "general"), "author": Author("ana", "Ana")}

    reaction = bot.hear(SaveRequested(id="r", message_id="m", **said))
    bot.hear(Message(id="m", text="Hello", sent_at=datetime.now(UTC), **said)).result(20)

    assert not reaction.done()
    go.set()
    reaction.result(20)


def test_a_purge_waits_for_no_long_reader_and_is_made_up_for(sqlite_url):
    with closing(Runtime(Config(database_url=sqlite_url, embedding_model="native"))) as runtime:
        ws = Workspace(runtime.context("default"))
        log = Path(f"{make_url(sqlite_url).database}-wal")
        ws.save("The quokka password")
        with runtime.db.read() as long_reader:
            long_reader.execute(select(tables.memories)).all()
            ws.forget(1, purge=True)
            assert b"quokka" in log.read_bytes()
            assert runtime.db.owes_scrub

        upkeep = Upkeep(runtime, [])
        upkeep.start()
        eventually(lambda: b"quokka" not in log.read_bytes(), "the log to be emptied")
        upkeep.stop()


def test_a_connection_that_keeps_dropping_is_caught_up_with_once(runtime):
    bot = Bot(runtime, TaskPlatform(runtime), workspace="default")

    def surveys_after(connections):
        for _ in range(connections):
            bot.handle(Connected(server="1"))
        with runtime.db.read() as connection:
            return len(connection.execute(select(tables.jobs).filter_by(kind="survey")).all())

    assert surveys_after(5) == 1
    try_next(runtime)
    assert surveys_after(5) == 2
