"""`daily_model_calls`: past it, summaries and answers go on without the model."""

from datetime import date

import pytest

from memory_core import Viewer
from memory_core.admin import quota
from memory_core.timezones import Zone
from tests.support.chat import Chat
from tests.support.openai_server import SUMMARY

TURNS = [("ana", "Which cache do we take for sessions?"), ("bia", "Let's go with Memcached")]


@pytest.fixture
def chat(database_url, openai):
    with Chat(database_url, openai_api_key="k", openai_base_url=openai.base_url) as opened:
        opened.ws.configure("daily_model_calls", 1)
        yield opened


def sums_up(chat, thread, **options):
    lines = [f":in general {thread}", *(f"{text} ({thread})" for _, text in TURNS)]
    return chat.says(*lines, "/memory-save", **options)


def test_past_the_cap_summaries_are_extractive_and_answers_quoted(chat, openai):
    sums_up(chat, "first")
    second = sums_up(chat, "second")
    answer = chat.says(":in general", "@relembra which cache do we take for sessions?")

    assert len(openai.bodies("chat/completions")) == 1
    assert chat.ws.get(1).content == SUMMARY["content"]
    assert "Memcached" in chat.ws.get(2).content
    assert "today's limit for the language model is used up" in second
    assert "used up, so I quoted" in answer and "Memcached" in answer
    stats = chat.says("/memory-stats")
    assert "calls today: 1 of 1" in stats and "Everything is working" in stats


def test_a_summary_that_was_promised_says_that_the_cap_came_first(chat, openai, monkeypatch):
    # Another process takes the last call between the promise and the job.
    monkeypatch.setattr(quota, "may_ask", lambda _: True)
    chat.ws.summarize(TURNS)

    said = sums_up(chat, "late")

    assert "as soon as one answers" in said and "is used up" in said
    assert (len(openai.bodies("chat/completions")), chat.ws.stats().retrying_jobs) == (1, 0)


def test_a_failed_call_counts_and_the_next_day_starts_anew(chat, openai, monkeypatch):
    openai.mode = "401"
    chat.ws.summarize(TURNS)
    openai.mode = "ok"
    assert chat.ws.summarize(TURNS).content != SUMMARY["content"]

    monkeypatch.setattr(Zone, "today", lambda _: date.max)
    assert chat.ws.summarize(TURNS).content == SUMMARY["content"]


def test_without_a_cap_calls_are_counted_and_only_admins_see_it(chat):
    chat.ws.configure("daily_model_calls", "off")
    for _ in range(3):
        chat.ws.summarize(TURNS)

    assert chat.ws.stats().model_calls_today == 3
    member = type(chat.ws)(chat.ctx.seen_by(Viewer("terminal:bia", "member")))
    assert member.stats().model_calls_today == 0
    assert "calls today" not in chat.says(":as bia", "/memory-stats")
