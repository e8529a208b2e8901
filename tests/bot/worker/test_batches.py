"""Messages that arrive together are stored together, and come out as if they had come singly."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from sqlalchemy import select

from bot.capture import capture, message_rows
from bot.events import Author, Message, MessagesDeleted
from bot.worker import batches, runner
from bot.worker.maintenance import Upkeep
from bot.worker.pool import Worker
from memory_core.embeddings.local import LocalEmbedder
from memory_core.embeddings.registry import NATIVE
from memory_core.priority import Priority
from memory_core.store import tables
from memory_core.store.admin import restrictions
from memory_core.store.chat import directory
from memory_core.store.database import Database
from memory_core.store.queue import jobs
from tests.support.chat import Chat

POSTS = [
    "The cause is a missing column in src/billing.py, which `pytest` caught.",
    "Redis drops connections when the nightly backup runs.",
    "The mail queue was stuck behind one oversized attachment.",
    "Certificates for the gateway expire in early March.",
    "src/importer.py and src/billing.py skip every row that has a quokka in it.",
    "Search is slow because the replica lacks an index.",
]
START = datetime.now(UTC)
_numbers = count()


class Killed(BaseException):
    pass


def post(chat, text, author="kiro", **more):
    """It is queued, and no more."""
    number = next(_numbers)
    message = Message(
        place=chat.session.place,
        id=f"m{number}",
        author=Author(author, author, "agent"),
        text=text,
        sent_at=START + timedelta(milliseconds=number),
    )
    chat.session.platform.post(message := replace(message, **more))
    chat.bot.handle(message)
    return message


def unfinished(chat):
    query = select(tables.jobs.c.kind, tables.jobs.c.attempts).filter_by(state="pending")
    with chat.ctx.read() as connection:
        return [tuple(row) for row in connection.execute(query.order_by(tables.jobs.c.id))]


def fail_on(monkeypatch, module, name, text, error):
    """That function fails for the message with this text, once it has done its work."""
    real = getattr(module, name)

    def failing(*given, **more):
        result = real(*given, **more)
        if any(isinstance(one, Message) and one.text == text for one in given):
            raise error
        return result

    monkeypatch.setattr(module, name, failing)


@pytest.fixture
def transactions(monkeypatch):
    begun, begin = [], Database._begin
    monkeypatch.setattr(Database, "_begin", lambda *given: begun.append(1) or begin(*given))
    return begun


def test_more_messages_take_no_more_transactions(chat, transactions):
    def taken(texts):
        for text in texts:
            post(chat, text)
        transactions.clear()
        chat.pause()
        return len(transactions)

    assert taken(POSTS[:2]) == taken(POSTS[2:])
    assert chat.contents() == POSTS


def test_a_batch_leaves_what_single_messages_do(tmp_path, monkeypatch):
    def outcome(most):
        monkeypatch.setattr(batches, "MOST", most)
        with Chat(f"sqlite:///{tmp_path}/{most}.db") as chat:
            traffic = [
                *((text, "kiro") for text in POSTS[:3]),
                (f"Remember, {POSTS[1]}", "cody"),
                (POSTS[2], "cody"),
                ("Working on it, please wait a moment...", "kiro"),
                *((f"The nightly export wrote {n} rows to the bucket.", "cron") for n in range(5)),
                *((text, "kiro") for text in POSTS[3:]),
            ]
            for text, author in traffic:
                post(chat, text, author)
            chat.pause()
            outcomes = select(tables.messages.c.outcome).order_by(tables.messages.c.sent_at)
            with chat.ctx.read() as connection:
                said = connection.scalars(outcomes).all()
            related = [one.name for one in chat.ws.brain.related("src/billing.py")]
            return said, chat.contents(), related

    together = outcome(batches.MOST)

    assert together == outcome(0)
    assert {*together[0]} == {"captured", "echo", "status", "routine"}
    assert "src/importer.py" in together[2]


def test_a_flood_is_paused_in_the_middle_of_a_batch(chat):
    chat.ws.configure("flood_limit", 3)
    for text in POSTS:
        post(chat, text)

    assert "kiro" in chat.pause()
    assert chat.contents() == POSTS[:4]


def test_an_edit_and_a_deletion_keep_their_place_in_the_lane(chat):
    first, second, third = (post(chat, text) for text in POSTS[:3])
    post(chat, POSTS[3], id=second.id, sent_at=second.sent_at, edited_at=datetime.now(UTC))
    chat.bot.handle(MessagesDeleted(place=third.place, ids=(third.id,)))
    post(chat, POSTS[4])
    chat.pause()

    assert chat.contents() == [first.text, POSTS[3], POSTS[4]]


@pytest.mark.parametrize("step", ["verdict_on", "keep"])
def test_a_capture_that_fails_takes_no_other_with_it(chat, monkeypatch, step):
    fail_on(monkeypatch, capture, step, POSTS[3], ValueError())
    for text in POSTS:
        post(chat, text)
    chat.pause()

    assert chat.contents() == POSTS[:3] + POSTS[4:]
    assert unfinished(chat) == [("capture", 1)]


def test_no_event_overtakes_one_that_failed(chat, monkeypatch):
    fail_on(monkeypatch, message_rows, "note", POSTS[3], ValueError())
    for text in POSTS:
        post(chat, text)
    chat.pause()

    assert chat.contents() == POSTS[:3]
    assert unfinished(chat) == [("event", 1), ("event", 0), ("event", 0)]


def test_a_crash_leaves_a_batch_untried(chat, monkeypatch):
    for text in POSTS:
        post(chat, text)
    with monkeypatch.context() as patched, pytest.raises(Killed):
        fail_on(patched, capture, "keep", POSTS[3], Killed())
        chat.pause()
    assert (chat.contents(), unfinished(chat)) == (POSTS[:1], [("capture", 0)] * 5)

    chat.pause()

    assert chat.contents() == POSTS


@pytest.mark.parametrize("meanwhile", ["taken", "deleted", "opted out"])
def test_what_happens_while_a_batch_is_prepared_is_heeded(chat, monkeypatch, meanwhile):
    posted = [post(chat, text, "cody" if text == POSTS[1] else "kiro") for text in POSTS]
    chat.session.settle()
    prepare, routes = batches._prepared, [chat.bot.routes.main]

    def prepared(*given, **more):
        steps = prepare(*given, **more)
        monkeypatch.setattr(batches, "_prepared", prepare)
        if meanwhile == "taken":
            assert jobs.claim(chat.ctx.db, routes, skip_pauses=True).id == steps[0].job.id
        elif meanwhile == "deleted":
            chat.bot.handle(MessagesDeleted(place=posted[1].place, ids=(posted[1].id,)))
            runner.run(chat.bot, jobs.claim(chat.ctx.db, routes))
        else:
            with chat.ctx.write() as connection:
                cody = directory.find_actor(connection, chat.ctx.workspace_id, "terminal:cody")
                restrictions.impose(connection, cody, "opted_out")
        return steps

    monkeypatch.setattr(batches, "_prepared", prepared)
    chat.pause()

    assert chat.contents() == POSTS[:1] + POSTS[2:]


def take_next(worker):
    """As one of its threads would."""
    worker._bulk.wake()
    worker._take(worker._bulk, worker._bulk.next())


def test_a_message_alone_takes_one_transaction_for_each_job(lite, monkeypatch, transactions):
    monkeypatch.setattr(capture, "SETTLE", timedelta())
    post(lite, POSTS[0])
    lite.pause()
    worker = Worker(lite.bot)
    post(lite, POSTS[1])
    transactions.clear()

    take_next(worker)
    take_next(worker)

    assert (lite.contents(), len(transactions)) == (POSTS[:2], 2)


def test_a_job_that_ends_the_process_is_counted_after_a_restart(lite, monkeypatch):
    fail_on(monkeypatch, message_rows, "note", POSTS[0], Killed())
    worker = Worker(lite.bot)
    post(lite, POSTS[0])

    with pytest.raises(Killed):
        take_next(worker)
    assert unfinished(lite) == [("event", 0)]
    with pytest.raises(Killed):
        take_next(Worker(lite.bot))
    assert unfinished(lite) == [("event", 1)]


def test_a_new_job_that_fails_is_tried_under_a_lease_at_once(lite, monkeypatch):
    fail_on(monkeypatch, message_rows, "note", POSTS[0], ValueError())
    worker = Worker(lite.bot)
    post(lite, POSTS[0])
    post(lite, POSTS[1])

    take_next(worker)

    assert unfinished(lite) == [("event", 1), ("event", 0)]


def test_a_batch_is_of_one_channel_and_of_small_untried_jobs(chat):
    for text in [*POSTS[:3], POSTS[3] * 200, POSTS[4]]:
        post(chat, text)
    chat.says(":in other", wait=False)
    post(chat, POSTS[5])
    chat.session.settle()
    first = jobs.claim(chat.ctx.db, [chat.bot.routes.main], skip_pauses=True)
    jobs.claim(chat.ctx.db, [chat.bot.routes.main], skip_pauses=True)

    with chat.ctx.read() as connection:
        behind = jobs.untried_like(connection, first, batches.MOST, skip_pauses=True)
        assert jobs.untried_like(connection, first, batches.MOST, skip_pauses=False) == []

    assert [job.payload["event"]["text"] for job in behind] == [POSTS[2], POSTS[4]]


def test_a_batch_lets_go_of_the_lock_for_a_request(lite, monkeypatch, transactions):
    for text in POSTS:
        post(lite, text)
    lite.session.settle()
    monkeypatch.setattr(Priority, "is_in_the_way", True)
    transactions.clear()
    lite.pause()

    assert len(transactions) > len(POSTS)
    assert lite.contents() == POSTS


def test_the_local_model_waits_for_a_request_before_each_text(sqlite_url, monkeypatch):
    steps = []
    with Chat(sqlite_url, embedding_model="local") as chat:
        for text in POSTS:
            post(chat, text)
        chat.session.settle()
        monkeypatch.setattr(Priority, "stand_aside", lambda _: steps.append("aside"))
        monkeypatch.setattr(LocalEmbedder, "embed", lambda _, t: steps.append(t) or NATIVE.embed(t))
        with chat.runtime.engine.priority.behind(alone=True):
            chat.pause()

    assert [steps[steps.index([text]) - 1] for text in POSTS] == ["aside"] * len(POSTS)


def test_a_batch_is_embedded_in_one_call_and_not_by_upkeep_too(sqlite_url, monkeypatch):
    calls = []

    def embed(_embedder, texts):
        if texts[0] in POSTS:
            assert not chat.ctx.db.writing
            calls.append(sorted(texts))
            Upkeep(chat.runtime, [])._embed(chat.ctx)
        return NATIVE.embed(texts)

    monkeypatch.setattr(LocalEmbedder, "embed", embed)
    with Chat(sqlite_url, embedding_model="local") as chat:
        for text in POSTS:
            post(chat, text)
        chat.pause()

    assert calls == [sorted(POSTS)]
