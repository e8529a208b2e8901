from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot import rate_limit
from bot.events import Author, Message
from memory_core.admin import blocks
from memory_core.memories import forget
from tests.support.traces import traces

POSTS = [
    "The cause is a missing column in the billing export.",
    "Redis drops connections when the nightly backup runs.",
    "The mail queue was stuck behind one oversized attachment.",
    "Certificates for the gateway expire in early March.",
    "The importer skips every row that has a quokka in it.",
    "Search is slow because the replica lacks an index.",
]


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(rate_limit, "time", Clock())
    return rate_limit.time


def test_a_person_past_the_limit_waits_and_nobody_else_does(chat, clock):
    chat.says("/memory-config rate_limit 10", ":as mal", *["/memory-help"] * 10)

    assert "Try again in 30 seconds" in chat.says("/memory-save One too many")
    assert "Saved" in chat.says(":as bia", "/memory-save Someone else")
    assert "too many" not in chat.says(":as you", *["/memory-help"] * 12)
    clock.now += 30
    assert "Saved" in chat.says(":as mal", "/memory-save Now it fits")
    assert chat.contents() == ["Someone else", "Now it fits"]
    chat.says(":as you", "/memory-config rate_limit off", ":as mal")
    assert "too many" not in chat.says("/memory-help")


def test_mentions_past_the_limit_are_answered_once(chat, clock):
    chat.says("/memory-config rate_limit 10", ":as mal", *["/memory-help"] * 10)

    said = chat.says(*(f"@relembra save Spam {n}" for n in range(4)))

    assert 1 <= said.count("too many requests") <= 2
    assert chat.contents() == []


def flood(chat):
    """The fourth post pauses the bot, and the last two are held back."""
    chat.ws.configure("flood_limit", 3)
    said = chat.says(":as kiro agent", *POSTS, ":as you")
    assert chat.contents() == POSTS[:4]
    return said


def test_a_flooding_bot_is_paused_and_resuming_loses_nothing(chat):
    chat.says(":in ops", ":in general", "/memory-config admin_channel #ops")

    assert flood(chat).count("I've paused kiro") == 1
    assert chat.screen.sent[-1][1].place.channel == "ops"
    assert "Only an admin" in chat.says(":as bia", ":press Resume")
    chat.says(":as other agent", "The printer on the second floor needs toner.", ":as you")
    assert "paused for flooding" in chat.says("/memory-admin block")

    assert "Resumed kiro" in chat.says(":press Resume")

    assert [text for text in chat.contents() if "toner" not in text] == POSTS
    assert blocks.listed(chat.ctx) == []


def test_what_is_held_follows_edits_and_deletions(chat):
    flood(chat)

    chat.deletes("quokka")
    chat.edits("replica", "Search is slow because the cache is cold after each deploy.")
    assert traces(chat.ctx, "quokka") == []
    chat.says("/memory-admin unblock kiro")

    assert chat.contents()[4:] == ["Search is slow because the cache is cold after each deploy."]


def test_blocking_it_drops_what_was_held_and_reverts_the_flood(chat):
    flood(chat)

    assert "4 memories that they added" in chat.says(":press Block")
    chat.says(":press Revert", "/memory-admin unblock kiro")

    assert chat.contents() == []


def test_what_is_held_expires_and_a_backfill_still_finds_it(chat):
    flood(chat)

    forget.expire(chat.ctx, datetime.now(UTC) + timedelta(days=8))
    assert "jobs" not in traces(chat.ctx, "quokka")
    chat.says("/memory-admin unblock kiro")
    assert chat.contents() == POSTS[:4]

    chat.says("/memory-admin backfill")
    assert sorted(chat.contents()) == sorted(POSTS)


def test_catching_up_on_a_day_is_no_flood(chat):
    chat.ws.configure("flood_limit", 3)
    post = Message(
        place=chat.session.place,
        id="",
        author=Author("kiro", "kiro", "agent"),
        text="",
        sent_at=datetime.now(UTC) - timedelta(hours=10),
    )
    for n, text in enumerate(POSTS):
        chat.happens(
            replace(post, id=f"m{n}", text=text, sent_at=post.sent_at + timedelta(hours=n))
        )

    assert chat.contents() == POSTS
    assert blocks.listed(chat.ctx) == []


def test_a_name_from_a_private_channel_stays_out_of_the_admins_channel(chat):
    chat.says(":in ops", "/memory-config admin_channel #ops", ":private board you", ":in board")
    chat.ws.configure("flood_limit", 3)
    hook = Author("B1", "merger-with-acme", "plugin")

    said = ""
    for n, text in enumerate(POSTS):
        now = datetime.now(UTC)
        said += chat.happens(
            Message(place=chat.session.place, id=f"m{n}", author=hook, text=text, sent_at=now)
        )

    assert "I've paused terminal:B1" in said
    assert "acme" not in said and "board" not in said
