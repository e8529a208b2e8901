from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.slack import backfill as slack_backfill
from adapters.slack.messages import moment
from adapters.terminal.platform import TerminalPlatform
from bot.events import Author, Message, MessagesDeleted, Place
from bot.history import backfill, replay
from bot.platform import PlatformError
from memory_core.store.admin import restrictions
from memory_core.store.chat import directory
from tests.support.chat import Chat
from tests.support.story import THREAD

THEN = datetime.now(UTC) - timedelta(days=20)
FINDING = "The invoice job drops rows when the warehouse export is late."
DONE = "is done. Messages read: {} · Newly kept: {} · Threads summed up: {}"
_seconds = count()


def once_said(chat, script, *, thread=None, at=THEN, channel="general"):
    """Put messages in the terminal's history that the bot never heard."""
    said = []
    for name, text in script:
        number = next(_seconds)
        message = Message(
            place=Place("local", channel, thread),
            id=thread if thread and not said else f"m{number}",
            author=Author(name, name, "agent" if name == "kiro" else "person"),
            text=text,
            sent_at=at + timedelta(seconds=number),
        )
        chat.session.platform.post(message)
        said.append(message)
    return said


@pytest.fixture
def unheard(monkeypatch):
    """Threads that no row knows of, as on a real platform."""
    names, read = [], TerminalPlatform.past

    def with_threads(self, place, **bounds):
        page = read(self, place, **bounds)
        return page if place.thread else replace(page, threads=names)

    monkeypatch.setattr(TerminalPlatform, "past", with_threads)
    return names


def test_what_was_skipped_while_capture_was_off_is_kept_once(chat):
    chat.says("/memory-config auto_capture_comments off", "/memory-config proactive_enabled off")
    chat.says(":in general orders")
    for name, text in THREAD:
        chat.says(f":as {name}{' agent' * (name == 'kiro')}", text)
    chat.says(":as you", ":in general", "/memory-config auto_capture_comments on")
    chat.says("/memory-config proactive_enabled on")

    said = chat.says("/memory-admin backfill")

    assert said.startswith("I've started reading the whole history of #general.")
    assert DONE.format(9, 3, 1) in said
    assert DONE.format(9, 0, 0) in chat.says("/memory-admin backfill #general")
    assert [m.origin for m in chat.ws.list()] == ["summary", *["captured"] * 3]
    assert chat.says(":in general orders", "One more thing about the orders.") == ""


def test_a_run_goes_through_the_same_filter_and_leaves_the_cursor_alone(chat):
    chat.says("Good morning, everyone")
    channel = chat.bot.installation("local").known_channel("general")
    with chat.ctx.read() as connection:
        cursor = directory.cursor_of(connection, channel.id)
    once_said(chat, [("kiro", "ok"), ("kiro", "Analysing the logs, one moment…")])
    once_said(chat, [("kiro", f"Nightly backup of the cluster took {n} minutes") for n in range(5)])
    once_said(chat, THREAD, at=THEN + timedelta(days=1))
    once_said(
        chat, [(name, text) for name, text in THREAD if name != "kiro"] * 2, at=THEN + timedelta(2)
    )

    said = chat.says("/memory-admin backfill")

    assert "Threads summed up: 1" in said
    kept = chat.contents()
    assert sum("Nightly" in text for text in kept) in (1, 2)
    assert not any(text == "ok" or "Analysing" in text for text in kept)
    assert all(target.responder for _, target in chat.screen.sent)
    assert "found nothing" in chat.says("/memory-search Postgres since:7d")
    assert "summary" in chat.says("/memory-search Postgres since:30d")
    with chat.ctx.read() as connection:
        assert directory.cursor_of(connection, channel.id) == cursor
    offered = [chat.says(f":as {n}{' agent' * (n == 'kiro')}", text) for n, text in THREAD]
    assert "Shall I save a summary?" in "".join(offered)


def test_purged_deleted_expired_and_opted_out_words_do_not_return(chat, unheard):
    unheard.append("orders")
    said = once_said(chat, THREAD, thread="orders")
    chat.says("/memory-admin backfill")
    for memory in chat.ws.list():
        chat.ws.forget(memory.id, purge=True)
    for message in said:
        chat.session.platform.post(message)
    deleted, _ = once_said(chat, [("kiro", FINDING), ("kiro", "ok")])
    chat.happens(MessagesDeleted(place=deleted.place, ids=(deleted.id,)))
    chat.session.platform.post(deleted)

    assert "Threads summed up: 0" in chat.says(
        "/memory-config capture_retention_days 7", "/memory-admin backfill"
    )
    assert chat.contents() == []

    with chat.ctx.write() as connection:
        kiro = directory.ensure_actor(connection, chat.ctx.workspace_id, "terminal:kiro")
        restrictions.impose(connection, kiro, "opted_out")
    chat.says("/memory-config capture_retention_days none", "/memory-admin backfill")
    assert chat.contents() == []


def test_old_speakers_do_not_become_readers_of_a_private_channel(chat):
    chat.says(":private board you")
    once_said(chat, [("bruno", "I am leaving this channel."), ("kiro", FINDING)], channel="board")

    assert DONE.format(2, 1, 0) in chat.says("/memory-admin backfill #board")
    assert "invoice job" not in chat.says(":as bruno", "/memory-search warehouse export")


def test_only_an_admin_who_can_read_the_channel_may_start_or_stop_one(chat):
    chat.says(":private board ana")

    assert "no channel #board" in chat.says("/memory-admin backfill #board")
    assert "admin who can read" in chat.says(":in board", "/memory-admin backfill")
    assert "Only an admin" in chat.says(":as ana", "/memory-admin backfill")


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("since 2024-03-31", "from 2024-03-31 on"),
        ("31/03/2024 #general", "from 2024-03-31 on"),
        ("#general desde:2024-03", "from 2024-03-01 on"),
        ("03/04/2024", "can't tell which date `03/04/2024`"),
        ("2999-01-01", "is still to come"),
        ("0001-01-01", "is done"),
    ],
)
def test_the_date_is_read_as_people_type_it(sqlite_url, typed, told):
    with Chat(sqlite_url) as chat:
        assert told in chat.says(f"/memory-admin backfill {typed}")


def test_one_that_waits_on_a_rate_limit_shows_progress_and_holds_nothing_up(chat, monkeypatch):
    def limited(*_, **__):
        raise PlatformError("429", retry_after=timedelta(minutes=5))

    monkeypatch.setattr(chat.session.platform, "past", limited)
    chat.says("/memory-admin backfill")

    assert "is under way" in chat.says("/memory-admin backfill")
    assert "is under way" in chat.says("/memory-stats here")
    assert "Everything is working" in chat.says("/memory-stats")
    assert "Saved as memory 1" in chat.says("/memory-save Staging runs on db-c")
    assert "Stopped the backfill" in chat.says(":press Stop")
    assert "No backfill" in chat.says(":press Stop")
    assert "I've started" in chat.says("/memory-admin backfill")


def test_one_that_is_cut_short_goes_on_after_a_restart(sqlite_url, monkeypatch):
    keep, calls = replay._keep, count()

    def failing_once(*arguments):
        if next(calls) == 1:
            raise OSError
        return keep(*arguments)

    monkeypatch.setattr(replay, "_keep", failing_once)
    with Chat(sqlite_url) as chat:
        once_said(chat, [("kiro", FINDING), THREAD[1]])
        assert "is done" not in chat.says("/memory-admin backfill")
    with Chat(sqlite_url) as chat:
        assert "is done" in chat.pause()
        assert chat.contents() == [FINDING, THREAD[1][1]]


def test_one_that_keeps_failing_says_why(chat, monkeypatch):
    def down(*_, **__):
        raise PlatformError("no answer")

    monkeypatch.setattr(backfill, "_ATTEMPTS", 1)
    monkeypatch.setattr(chat.session.platform, "past", down)

    assert "failed: the chat service stopped answering" in chat.says("/memory-admin backfill")
    assert "failed" in chat.says("/memory-stats here")


def test_a_model_betters_the_summary_in_silence(sqlite_url, openai):
    with Chat(sqlite_url, openai_api_key="sk-test", openai_base_url=openai.base_url) as chat:
        once_said(chat, THREAD)

        said = chat.says("/memory-admin backfill")

        assert "will be sent to OpenAI" in said
        assert len(chat.screen.sent) == 2
        assert chat.ws.list()[0].version == 2


@given(st.sets(st.integers(0, 60)), st.lists(st.integers(0, 7), min_size=1).filter(any))
def test_slack_is_read_oldest_first_however_short_its_pages(monkeypatch, offsets, sizes):
    monkeypatch.setattr(slack_backfill, "_MAX_BOUNDS", 4)
    stamps, asked = [f"1700000000.{n:06}" for n in sorted(offsets)], count()

    class Api:
        def page(self, method, field, *, channel, oldest, latest, cursor):
            found = [{"ts": ts} for ts in reversed(stamps) if oldest < ts < latest]
            start = int(cursor or 0)
            end = start + sizes[next(asked) % len(sizes)]
            return found[start:end], str(end) if end <= len(found) else None

    read, cursor = [], None
    while True:
        bounds = moment("1700000000"), moment("1700000001")
        page, cursor = slack_backfill.of_channel(Api(), "C1", *bounds, cursor)
        read += [one["ts"] for one in reversed(page)]
        if cursor is None:
            break

    assert read == stamps
