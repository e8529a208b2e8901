"""Scheduled recaps."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.worker import digests
from memory_core import schedules
from memory_core.store.memory import memories
from memory_core.timezones import Zone
from tests.support.chat import Chat
from tests.support.endings import SETTLED

WEEK = timedelta(weeks=1)


def schedule(chat, more=""):
    """Its time comes tomorrow, which is returned."""
    chat.ws.configure("timezone", "UTC")
    at = (datetime.now(UTC) + timedelta(1)).replace(second=0, microsecond=0)
    said = chat.says(f"/memory-admin digest {at:%A %H:%M} {more}")
    assert f"next at {at:%Y-%m-%d %H:%M}" in said
    assert "Recap" not in said
    return at


def comes(chat, now):
    digests.queue_due(chat.bot, chat.ctx, now)
    return chat.pause()


def test_it_is_off_until_an_admin_schedules_it(chat):
    chat.says("/memory-save Lunch is at noon")

    assert "admin" in chat.says(":as bia", "/memory-admin digest monday 9:00")
    assert "no scheduled recap" in chat.says(":as you admin", "/memory-admin digest")
    assert "weekdays and a time" in chat.says("/memory-admin digest someday")
    assert comes(chat, datetime.now(UTC) + WEEK) == ""


def test_it_is_posted_once_skips_an_empty_week_and_makes_up_for_downtime(chat, database_url):
    chat.says(
        "/memory-save Lunch is at noon", ":in ops", "/memory-save Pager is 555", ":in general"
    )
    at = schedule(chat)

    with Chat(database_url) as other:
        for server in (chat, other, chat):
            digests.queue_due(server.bot, server.ctx, at)
        said = chat.pause() + other.pause() + comes(other, at + timedelta(hours=1))
    assert said.count("Lunch is at noon") == 1
    assert "Pager" not in said
    assert chat.screen.sent[-1][1].silent

    assert comes(chat, at + WEEK) == ""

    for weeks in (1, 2):
        when = at + weeks * WEEK + timedelta(1)
        chat.ws.save(f"Week {weeks} went well", channel="terminal:general", created_at=when)
    late = comes(chat, at + 4 * WEEK + timedelta(2))
    assert late.count("Recap") == 1
    assert "Notes (2)" in late

    chat.ws.save("Too late", channel="terminal:general", created_at=at + 4 * WEEK + timedelta(3))
    chat.says("/memory-admin digest off")
    assert comes(chat, at + 5 * WEEK) == ""


def test_one_of_all_channels_shows_only_what_all_its_readers_may_see(chat):
    chat.says(":in board", ":private board you", "/memory-save We buy Initech")
    chat.says(":in ops", "/memory-save Pager is 555", ":in general")

    said = comes(chat, schedule(chat, "all"))

    assert "Notes (1)\n• #2 Pager is 555" in said
    assert "Initech" not in said


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("every Friday at 5pm", "fri 17:00"),
        ("toda segunda-feira às 9h30", "mon 09:30"),
        ("terça e quinta 14h tudo", "tue,thu 14:00 all"),
        ("todo dia 0:05", "daily 00:05"),
        ("dias úteis 9", "mon,tue,wed,thu,fri 09:00"),
    ],
)
def test_a_schedule_is_read_in_both_languages(typed, meant):
    assert str(schedules.parse(typed)) == str(schedules.parse(meant)) == meant


@pytest.mark.parametrize(
    "typed", ["monday", "9:00", "mon 25", "mon 9:75", "mon 13pm", "mon-fri 9", "seg a sex 9h"]
)
def test_what_is_no_schedule_is_refused(typed):
    with pytest.raises(ValueError, match=r"."):
        schedules.parse(typed)


def test_its_hour_follows_daylight_saving():
    monday, zone = schedules.parse("mon 9"), Zone("America/New_York")
    between = datetime(2026, 3, 6, tzinfo=UTC)

    assert (monday.latest(between, zone).hour, monday.following(between, zone).hour) == (14, 13)


def test_a_thread_summed_up_after_its_periods_recap_is_in_the_next_one_only(chat):
    at = schedule(chat)
    talk = [line for name, text in SETTLED for line in (f":as {name}", text)]
    chat.says(":in general orders", *talk)
    comes(chat, at)

    chat.says("@relembra save")
    summary = next(one for one in chat.ws.list() if one.origin == "summary")
    with chat.ctx.write() as connection:
        memories.change(connection, chat.ctx.workspace_id, summary.id, created_at=at + WEEK / 2)

    assert "Decisions (1)" in comes(chat, at + WEEK)
    assert comes(chat, at + 2 * WEEK) == ""
