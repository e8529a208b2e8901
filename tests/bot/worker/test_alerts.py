from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import get_args

import pytest

from bot.locales import texts
from bot.platform import PlatformError
from bot.worker import alerts
from memory_core.embeddings import registry
from memory_core.errors import Cause, EmbeddingError
from memory_core.memories import vectors
from tests.support.chat import Chat
from tests.support.spells import let_pass


def watched(chat):
    chat.says(":in ops", ":in general", "/memory-config admin_channel #ops")
    return chat


def after(chat, minutes, *lines, **states):
    """What is posted in #ops once time has passed, and `lines` were typed."""
    before = len(chat.screen.sent)
    let_pass(chat.ctx, minutes)
    chat.says(*lines)
    chat.pause()
    alerts.watch(chat.ctx, states)
    chat.pause()
    return [r.text for r, to in chat.screen.sent[before:] if to.place.channel == "ops"]


@pytest.fixture
def team(chat):
    return watched(chat)


@pytest.fixture
def with_model(sqlite_url, openai, monkeypatch):
    monkeypatch.setattr(registry, "REST_SECONDS", 0)
    with Chat(sqlite_url, openai_api_key="sk-test", openai_base_url=openai.base_url) as chat:
        chat.ws.save("Staging runs on db-c")
        yield watched(chat)


@pytest.fixture
def unsendable(team, monkeypatch):
    """The error with which the platform answers a post, by channel."""
    errors, send = {}, team.session.platform.send

    def refusing(reply, target):
        if error := errors.get(target.place.channel):
            raise error
        return send(reply, target)

    monkeypatch.setattr(team.session.platform, "send", refusing)
    return errors


def test_a_platform_that_stays_down_is_told_of_once_and_so_is_its_return(team):
    assert after(team, 0, slack="connecting") == []
    assert after(team, 1, slack="connecting") == []
    (alert,) = after(team, 2, slack="connecting")
    assert alert.startswith("I can't connect to Slack")
    assert after(team, 30, slack="connecting") == []

    assert after(team, 0, slack="connected") == []
    (relief,) = after(team, 5, slack="connected")
    assert ("connected again" in relief, "lasted 33 minutes" in relief) == (True, True)
    assert after(team, 60, slack="connected") == []


def test_blips_are_not_told_of_however_many(team):
    for _ in range(3):
        assert after(team, 3, slack="connecting") + after(team, 1, slack="connected") == []


def test_a_part_that_comes_and_goes_is_one_spell(team):
    said = after(team, 0, slack="connecting")
    for _ in range(3):
        said += after(team, 3, slack="connecting") + after(team, 1, slack="connected")

    assert len(said) == 1
    assert len(after(team, 5, slack="connected")) == 1


def test_a_restart_or_a_second_replica_repeats_nothing(team, database_url):
    after(team, 0, discord="failed")
    let_pass(team.ctx, 3)
    with Chat(database_url) as other, ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda one: alerts.watch(one.ctx, {"discord": "failed"}), [team, other]))
        assert team.pause().count("refused my token") == 1

        assert after(other, 10, discord="standby") == []
        assert after(other, 10, discord="connecting") == []


def test_a_discord_server_hears_nothing_of_the_operators_slack(database_url):
    with Chat(database_url, workspace="discord:1") as chat:
        watched(chat)
        assert after(chat, 0, slack="failed") + after(chat, 3, slack="failed") == []


def test_the_platform_of_the_channel_itself_is_told_of_once_it_is_back(team):
    said = after(team, 0, terminal="connecting") + after(team, 9, terminal="connecting")
    said += after(team, 0, terminal="connected") + after(team, 5, terminal="connected")

    assert ["lasted 9 minutes" in text for text in said] == [True]


@pytest.mark.parametrize(
    ("mode", "cause"), [("401", "API key"), ("429", "quota"), ("503", "out of reach")]
)
def test_a_model_for_answers_must_fail_again_and_its_cause_is_named(
    with_model, openai, mode, cause
):
    question = "@relembra where does staging run?"
    openai.mode, openai.prose = mode, "It is on db-c [1]."
    assert after(with_model, 0, question) + after(with_model, 60) == []

    (alert,) = after(with_model, 0, question)
    assert ("model for answers" in alert, cause in alert) == (True, True)
    assert [secret for secret in ("staging", "sk-test", "127.0") if secret in alert] == []

    openai.mode = "ok"
    (relief,) = after(with_model, 0, question) + after(with_model, 5)
    assert "answers works again" in relief


def test_a_summary_that_is_retried_is_one_alert_about_its_model(with_model, openai):
    openai.mode = "429"
    talk = ("Which queue do we take for webhooks?", "Decided: we use RabbitMQ", "/memory-save")
    said = after(with_model, 0, ":in general t1", *talk)
    for _ in range(4):
        said += after(with_model, 2)
    openai.mode = "ok"
    said += after(with_model, 1) + after(with_model, 5)

    assert [text.split(".")[0] for text in said] == [
        "The language model for summaries keeps failing",
        "The language model for summaries works again",
    ]


@pytest.mark.parametrize("line", ["/memory-search staging", "/memory-save Lunch is at noon"])
def test_the_search_model_is_told_of_whether_a_search_or_a_save_found_it_down(
    with_model, openai, line
):
    def later(minutes):
        let_pass(with_model.ctx, minutes)
        with suppress(EmbeddingError):
            if vectors.backlog(with_model.ctx):
                vectors.catch_up(with_model.ctx)
        return after(with_model, 0)

    with_model.ws.configure("embedding_model", "text-embedding-3-small")
    later(0)
    openai.mode = "401"
    (alert,) = after(with_model, 0, line) + later(3) + later(3)
    openai.mode = "ok"
    (relief,) = later(1) + later(5)

    assert ("search model keeps failing" in alert, "works again" in relief) == (True, True)


def test_a_job_that_keeps_failing_is_told_of_though_others_of_its_kind_succeed(team, unsendable):
    unsendable["payroll"] = PlatformError("No answer from https://bot:hunter2@chat.example")
    team.says(":private payroll you", ":in payroll", "@relembra save Raises land in March")
    team.says(":in general")

    (alert,) = [text for _ in range(4) for text in after(team, 2, "@relembra help")]
    assert "sending replies" in alert
    assert [word for word in ("payroll", "Raises", "hunter2") if word in alert] == []

    unsendable.clear()
    (relief,) = after(team, 1) + after(team, 5)
    assert "works again: sending replies" in relief


def test_jobs_that_fail_because_their_platform_is_down_are_no_more_news(team, unsendable):
    unsendable["general"] = PlatformError("No answer.")
    said = after(team, 0, "@relembra help", slack="connecting")
    said += after(team, 3, slack="connecting") + after(team, 3, slack="connecting")

    assert ["Slack" in text for text in said] == [True]


def test_an_alert_that_cannot_be_posted_waits_and_raises_no_other(team, unsendable):
    unsendable["ops"] = PlatformError("No answer.")
    for _ in range(15):
        after(team, 3, slack="connecting")
    assert list(team.ctx.health.spells()) == ["platform:slack"]

    unsendable.clear()
    assert len(after(team, 3, slack="connecting")) == 1


def test_every_cause_has_its_words():
    causes = {cause for some in get_args(Cause) for cause in get_args(some)}

    assert {key[6:] for key in texts("en") if key.startswith("cause.")} == causes
