"""A short thread gets an offer if it settled something."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import text, update

from bot.events import MessagesDeleted
from bot.platform import PlatformError
from memory_core.store.tables import offers
from tests.bot.threads.test_offers import summaries, talk
from tests.support.story import SETTLED, THREAD

QUESTION = (
    "Relembra here. It looks like something was settled in this thread. "
    "Shall I save a summary? 1=yes 2=no"
)
OPEN = [
    ("ana", "Does anyone know why the staging deploy is so slow today?"),
    ("bruno", "No idea, sorry. Since when?"),
    ("ana", "Not sure. Anyone else seeing it?"),
]


@pytest.fixture(autouse=True)
def no_answers(chat):
    """Those have fetches and memories of their own."""
    chat.ws.configure("auto_capture_answers", "off")


@pytest.fixture
def fetches(chat, monkeypatch):
    """The threads that the platform was asked for."""
    asked, history = [], chat.session.platform.history

    def noting(place, **bounds):
        asked.append(place.thread)
        return history(place, **bounds)

    monkeypatch.setattr(chat.session.platform, "history", noting)
    return asked


def offered(chat, *places):
    return [QUESTION in talk(chat, SETTLED, place) for place in places]


def age_offers(chat, **by):
    with chat.ctx.write() as connection:
        connection.execute(update(offers).values(created_at=datetime.now(UTC) - timedelta(**by)))


def test_a_short_thread_that_decided_gets_one_offer_and_a_1_saves_it(chat, fetches):
    assert talk(chat, SETTLED).splitlines() == [QUESTION, "[Yes, save it] [No]"]
    assert chat.says("Thanks, all") == ""
    assert fetches == ["bug"]

    assert "Saved the summary" in chat.says("1")
    (summary,) = summaries(chat)
    assert "Postgres" in summary.content


def test_it_asks_in_portuguese_and_a_no_is_final(chat):
    chat.says("/memory-config language pt-BR")
    script = [
        ("ana", "Qual banco a gente usa no serviço de pedidos, Postgres ou Mongo?"),
        ("bruno", "Vamos de Postgres, que a gente já tem em produção."),
        ("carla", "Concordo."),
        ("ana", "Perfeito, valeu!"),
    ]

    assert "uma conclusão nesta thread. Quer que eu salve um resumo? 1=sim 2=não" in talk(
        chat, script
    )
    assert chat.says("2") == "ana disse que não, então não vou salvar o resumo."
    assert (talk(chat, THREAD), summaries(chat)) == ("", [])


def test_an_open_thread_is_read_again_only_once_it_has_changed(chat, fetches):
    assert talk(chat, OPEN) == ""
    # A link's preview delivers the message again.
    assert chat.happens(chat.message("Not sure")) == ""
    assert fetches == ["bug"]

    script = [
        ("bruno", "Try clearing the build cache with `make clean`, it is probably full."),
        ("ana", "That fixed it, thanks! The deploy works now."),
    ]
    assert QUESTION in talk(chat, script)


@pytest.mark.parametrize(
    ("setting", "script", "place"),
    [
        ("proactive_settled", SETTLED, "general bug"),
        ("proactive_enabled", SETTLED, "general bug"),
        (None, [("ana", said) for _, said in SETTLED], "general bug"),
        (None, [*SETTLED, ("kiro", "Shall I create the tables?")], "general bug"),
        (None, [*SETTLED, ("kiro", "Understood.")], "general"),
    ],
    ids=["off", "all offers off", "one person", "an agent awaits its answer", "no thread"],
)
def test_what_the_rows_rule_out_is_never_fetched(chat, fetches, setting, script, place):
    if setting:
        chat.ws.configure(setting, "off")

    assert (talk(chat, script, place), fetches) == ("", [])


def test_agents_among_themselves_get_no_offer(chat):
    chat.ws.configure("agents", "terminal:ana terminal:bruno terminal:carla")

    assert offered(chat, "general bug") == [False]


@pytest.mark.parametrize("how", ["opted out", "ignored"])
def test_those_who_are_left_out_settle_nothing(chat, how):
    if how == "opted out":
        for name in ("bruno", "carla"):
            chat.says(f":as {name}", "/memory-privacy opt-out")
    else:
        chat.ws.configure("ignored_agents", "terminal:bruno terminal:carla")

    assert offered(chat, "general bug") == [False]


def test_a_thread_that_ended_days_ago_is_left_alone(chat, fetches):
    chat.ws.configure("proactive_settled", "off")
    talk(chat, SETTLED)
    chat.ws.configure("proactive_settled", "on")
    with chat.ctx.write() as connection:
        connection.execute(text("UPDATE threads SET last_at = '2020-01-01 00:00:00'"))

    said = chat.edits("Agreed", "Agreed!", sent_at=datetime(2020, 1, 1, tzinfo=UTC))

    assert (said, fetches) == ("", [])


def test_each_channel_has_a_daily_budget_that_long_threads_do_not_need(chat, fetches):
    chat.ws.configure("proactive_settled_per_day", 2)

    assert offered(chat, "general a", "general b", "general c", "ops d") == [1, 1, 0, 1]
    assert fetches == ["a", "b", "d"]
    assert "This thread has 9 messages" in talk(chat)
    assert "at most 2 times a day" in chat.says("/memory-stats here")
    age_offers(chat, hours=25)
    assert offered(chat, "general e") == [True]


def test_an_offer_that_is_accepted_leaves_the_budget_whole(chat):
    chat.ws.configure("proactive_settled_per_day", 1)
    assert offered(chat, "general a") == [True]
    chat.says(":in general a", "1")

    assert offered(chat, "general b", "general c") == [True, False]


@pytest.mark.parametrize(
    ("answers", "days", "budget"), [("22", 2, 0), ("2", 2, 1), ("21", 2, 2), ("22", 8, 2)]
)
def test_a_no_lowers_the_budget_for_a_week_unless_a_yes_makes_up_for_it(
    chat, answers, days, budget
):
    chat.ws.configure("proactive_settled_per_day", 2)
    places = [f"general asked{number}" for number in range(len(answers))]
    assert all(offered(chat, *places))
    for place, answer in zip(places, answers, strict=True):
        chat.says(f":in {place}", answer)
    age_offers(chat, days=days)

    assert sum(offered(chat, "general a", "general b", "general c")) == budget


def test_fetches_are_rationed_where_the_platform_limits_them(chat, fetches, monkeypatch):
    monkeypatch.setattr(chat.session.platform, "page_pause", timedelta(seconds=2))
    monkeypatch.setattr("bot.threads.settled._FETCHES", 1)

    assert offered(chat, "general a", "ops b") == [True, False]
    assert fetches == ["a"]


def test_a_history_that_the_bot_may_not_read_is_no_failure(chat, monkeypatch):
    def refuse(place):
        raise PlatformError("no permission", permanent=True)

    monkeypatch.setattr(chat.session.platform, "history", refuse)

    assert offered(chat, "general bug") == [False]
    assert chat.ws.stats().parked_jobs == 0


@pytest.mark.parametrize(
    ("change", "is_sent", "fetched"),
    [(None, True, 1), ("thanks", True, 2), ("deleted", False, 2), ("off", False, 1)],
)
def test_an_offer_that_waits_is_sent_only_if_it_still_holds(
    chat, fetches, monkeypatch, change, is_sent, fetched
):
    with monkeypatch.context() as patch:
        # The outbox's jobs are left for later.
        job = type(chat.bot.installation("local")).job

        def delayed(self, kind, *more, **terms):
            made = job(self, kind, *more, **terms)
            return replace(made, delay=timedelta(hours=1)) if kind == "reply" else made

        patch.setattr("bot.installation.Installation.job", delayed)
        assert talk(chat, SETTLED) == ""
    if change == "thanks":
        chat.says("Thanks, all")
    elif change == "deleted":
        ids = tuple(chat.message(said).id for _, said in SETTLED[1:])
        chat.happens(MessagesDeleted(place=chat.session.place, ids=ids))
    elif change == "off":
        chat.ws.configure("proactive_settled", "off")
    with chat.ctx.write() as connection:
        connection.execute(
            text("UPDATE jobs SET due_at = '2020-01-01 00:00:00' WHERE kind = 'reply'")
        )

    assert (QUESTION in chat.pause(), len(fetches)) == (is_sent, fetched)


@pytest.mark.parametrize("still_settled", [True, False])
def test_an_unanswered_offer_is_summed_up_only_if_its_outcome_is_sure(chat, still_settled):
    chat.ws.configure("auto_summarize", True)
    talk(chat, SETTLED)
    if not still_settled:
        chat.edits("already run", "No idea, sorry.")
        chat.edits("Agreed", "Me neither.")
        chat.edits("Perfect", "Anyone else?")
    with chat.ctx.write() as connection:
        connection.execute(
            text("UPDATE jobs SET due_at = '2020-01-01 00:00:00' WHERE kind = 'unanswered'")
        )

    assert ("Nobody answered for a day" in chat.pause()) == still_settled
    assert [summary.confirmed for summary in summaries(chat)] == [False] * still_settled
