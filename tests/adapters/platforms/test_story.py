"""The real server and the unmodified platform libraries, against the stand-ins."""

import pytest
from sqlalchemy import func, select

from bot.commands.catalogue import COMMANDS
from memory_core.store import tables
from tests.support.loopback import eventually
from tests.support.openai_server import SUMMARY, OpenAIServer
from tests.support.story import SETTLED, THREAD
from tests.support.team import Team


def test_a_thread_is_captured_summed_up_and_found_by_those_who_may_see_it(
    platform, tmp_path, database_url, local_model
):
    with Team(platform, tmp_path, database_url) as team:
        team.ws.configure("embedding_model", "local")
        thread = team.talks(THREAD)
        offer = team.hears("1=yes 2=no")
        assert (offer.thread, offer.to) == (thread, None)

        platform.post(team.bruno, team.backend, "1", thread)
        summary = team.hears("Saved the summary")
        assert "we use Postgres" in summary.text
        assert "go with Mongo" not in summary.text.partition("Earlier (may no longer hold)")[0]
        assert offer.text == "bruno asked me to save a summary."
        assert not offer.buttons
        assert sorted(m.origin for m in team.memories(4)) == ["captured"] * 3 + ["summary"]

        secret = team.asks(team.ana, "save", "Raises land in March", team.board)
        assert "Only people in #board" in secret.text
        eventually(lambda: team.ws.stats().awaiting_vectors == 0, "the vectors")
        for question in (
            "which database did we pick?",
            "qual banco de dados escolhemos para os pedidos?",
        ):
            assert "Postgres" in team.asks(team.carla, "search", question).text
        assert "I found nothing" in team.asks(team.carla, "search", "raises in March").text
        assert "Raises land" in team.asks(team.ana, "search", "raises in March").text


def test_buttons_and_forms_open_edit_and_page(team, platform):
    for number in range(7):
        team.ws.save(f"Deploy rule number {number} is about queue {number}")
    results = team.asks(team.bruno, "search", "deploy rule")
    assert "Results 1–5 of 7" in results.text
    platform.press(team.bruno, results, "Next")
    eventually(lambda: "Results 6–7 of 7" in results.text, "the same message to turn its page")

    opened = team.answer(platform.press, team.bruno, results, "Open")
    assert opened.to == team.bruno
    platform.press(team.bruno, opened, "Edit")
    form = eventually(lambda: platform.forms)[0]
    done = team.answer(platform.submit, team.bruno, form, content="Deploys need two approvals")
    assert ("Updated memory" in done.text, done.to) == (True, team.bruno)
    assert team.ws.search("approvals")[0].memory.version == 2

    stale = team.answer(platform.submit, team.bruno, form, content="A second, stale edit")
    assert "while you were editing" in stale.text
    assert "A second, stale edit" in stale.text


def messages_heard(ws):
    with ws._ctx.read() as connection:
        return connection.scalar(select(func.count()).select_from(tables.messages))


def test_a_shortcut_a_reaction_and_a_link_each_save(team, platform):
    lone = platform.post(team.bruno, team.backend, "The VPN certificate expires in March")
    said = team.answer(platform.shortcut, team.ana, team.backend, lone)
    assert (said.text, said.to) == ("Saved as memory 1. Everyone on the team can see it.", team.ana)

    script = [("ana", "Which queue do we take for webhooks?"), ("bruno", "Let's go with RabbitMQ")]
    thread = team.talks(script)
    # Within milliseconds of a reply, a reaction can overtake it.
    eventually(lambda: messages_heard(team.ws) == 3, "the thread to be heard")
    said = team.answer(platform.react, team.ana, team.backend, thread)
    assert ("RabbitMQ" in said.text, said.thread, said.to) == (True, thread, None)
    assert (
        "already summed this up"
        in team.asks(team.carla, "save", platform.link(team.backend, thread)).text
    )

    hidden = team.talks([("ana", "Who gets the bonus?"), ("ana", "Decided: everyone")], team.board)
    assert (
        "can't read that" in team.asks(team.carla, "save", platform.link(team.board, hidden)).text
    )
    assert len(team.memories()) == 2


def test_a_mention_shows_only_what_all_of_its_readers_may_see(team, platform):
    team.asks(team.ana, "save", "The merger closes in June", team.board)
    team.asks(team.ana, "save", "The merger FAQ is on the wiki", team.general)

    said = team.answer(
        platform.post, team.ana, team.general, f"{platform.mention} what about the merger?"
    )

    assert said.to is None
    assert "FAQ" in said.text
    assert "June" not in said.text


def test_a_channel_that_turns_private_takes_its_memories_along(team, platform):
    team.asks(team.bruno, "save", "The cache lives in Redis", team.backend)
    assert "Redis" in team.asks(team.carla, "get", "1").text

    platform.make_private(team.backend, [team.bruno])

    assert "can't find memory 1" in team.asks(team.carla, "get", "1").text
    assert "Redis" in team.asks(team.bruno, "get", "1").text


def test_a_guest_proposes_and_a_member_confirms(team, platform):
    platform.command(team.gus, team.general, "save", "The office wifi is called Acme-5G")
    notice = team.hears("is waiting for a member")
    assert (notice.to, team.hears("Saved as proposal 1").to) == (None, team.gus)
    assert "Only a member" in team.answer(platform.press, team.gus, notice, "Confirm").text
    assert "I found nothing" in team.asks(team.bruno, "search", "wifi").text

    assert "Confirmed memory 1" in team.answer(platform.press, team.bruno, notice, "Confirm").text
    assert "Acme-5G" in team.asks(team.bruno, "search", "wifi").text


def test_only_an_admin_tunes_and_answers_come_in_the_askers_language(team, platform):
    dora = platform.add_user("dora", language="pt-BR")
    assert "Só um admin" in team.asks(dora, "config", "language en").text
    said = team.asks(team.ana, "config", f"ignored_agents <@{team.kiro}> <#{team.backend}>")
    assert f"In #backend, `ignored_agents` is now `{platform.name}:{team.kiro}`" in said.text


def test_what_happened_while_it_was_down_is_caught_up(team, platform):
    thread = team.talks([("bruno", "Why?"), ("kiro", "The first finding is about the stock table")])
    doomed = platform.post(team.kiro, team.backend, "This finding about invoices will be deleted")
    edited = platform.post(team.kiro, team.backend, "Refunds are paid within nine days")
    team.memories(3)
    team.server.stop()
    eventually(lambda: not platform.connected)

    platform.post(team.kiro, team.backend, "A later finding concerns the warehouse feed", thread)
    platform.delete(team.backend, doomed)
    platform.edit(team.backend, edited, "Refunds are paid within four days")
    team.server.start()

    expected = {
        "The first finding is about the stock table",
        "A later finding concerns the warehouse feed",
        "Refunds are paid within four days",
    }
    eventually(lambda: {memory.content for memory in team.memories()} == expected, "the catch-up")


@pytest.mark.parametrize("language", ["en", "pt-BR"])
def test_an_admins_help_fits_in_one_message(team, language):
    team.ws.configure("language", language)

    shown = team.asks(team.ana, "help").text

    assert [spec.name for spec in COMMANDS if f"/memory-{spec.name}" not in shown] == []


def test_it_rides_out_a_reconnection_and_a_rate_limit(team, platform):
    platform.reconnect()
    platform.limited |= {"chat.postMessage", "POST /channels/{channel_id}/messages"}

    said = team.answer(platform.post, team.ana, team.general, f"{platform.mention} help")

    assert "/memory-search" in said.text
    assert len(platform.limited) == 1


def test_a_hanging_model_delays_no_acknowledgement_and_loses_no_summary(
    platform, tmp_path, sqlite_url
):
    with OpenAIServer() as openai:
        openai.mode = "hang"
        keys = {"RELEMBRA_OPENAI_API_KEY": "test", "RELEMBRA_OPENAI_BASE_URL": openai.base_url}
        with Team(platform, tmp_path, sqlite_url, **keys) as team:
            thread = team.talks([("ana", "Which database?"), ("bruno", "Let's go with Postgres")])
            said = team.answer(
                platform.post, team.ana, team.backend, f"{platform.mention} save", thread
            )
            assert "Extractive summary" in said.text
            eventually(lambda: openai.requests, "the call that hangs")
            assert "Postgres" in team.asks(team.carla, "search", "postgres").text

            team.server.stop()
            openai.mode = "ok"
            team.server.start()

            eventually(lambda: "Written by OpenAI (gpt-6-luna)" in said.text, "the reply's edit")
            assert team.memories(1)[0].content == SUMMARY["content"]


def test_a_pasted_error_gets_a_colleagues_fix_with_its_files_and_link(team, platform):
    script = [
        ("ana", "Login fails with `KeyError: 'token'`"),
        ("kiro", "Fixed it by reading the header in src/auth.py, @everyone"),
        ("ana", "That worked, thanks!"),
    ]
    thread = team.talks(script)
    team.answer(platform.react, team.ana, team.backend, thread)

    pasted = platform.post(team.bruno, team.backend, "anyone seen this? KeyError: 'token'")

    hint = team.hears("This error seems to have been fixed before")
    assert ("src/auth.py" in hint.text, thread.replace(".", "") in hint.text) == (True, True)
    assert (hint.to, hint.thread) == (None, pasted if platform.name == "slack" else None)
    thanks = team.answer(platform.press, team.bruno, hint, "Helped")
    assert (thanks.to, team.ws.stats().suggestions_taken) == (team.bruno, 1)
    assert "reading the header" in team.asks(team.carla, "fix", "KeyError: 'token'").text
    eventually(lambda: team.ws.brain.recall("login"), "the capture")
    assert "src/auth.py" in team.asks(team.carla, "files", "login").text


def test_a_short_thread_that_settled_something_is_offered_and_saved(team, platform):
    team.ws.configure("proactive_settled", "on")
    thread = team.talks(SETTLED, team.general)
    offer = team.hears("something was settled in this thread")

    platform.press(team.bruno, offer, "Yes, save it")

    assert (offer.thread, team.hears("Saved the summary").thread) == (thread, thread)
