"""Erasing and anonymising one person, in the chat."""

import pytest

from bot.events import Author, Click
from memory_core.store.admin import restrictions
from memory_core.store.chat import directory, transcripts
from tests.support.chat import Chat
from tests.support.erasing import DECISION, reacts, thread
from tests.support.traces import traces


def erases(chat, name="ana", button="Erase"):
    return chat.says(f":as {name}", "/memory-privacy erase", f":press {button}")


def presses(chat, name, action):
    author = Author(name, name)
    click = Click(id=action, place=chat.session.place, author=author, action=action, responder="r")
    return chat.happens(click)


def test_anyone_lists_their_own_words_in_private_and_in_pages(lite):
    lite.says(":as bia", "/memory-save Not by the guest", ":as gus guest")
    lite.says(*(f"/memory-save Idea number {n}" for n in range(6)))

    first = lite.says("/memory-privacy")
    second = lite.says(":press Next")

    assert "items 1–5 of 6" in first and "Idea number 5" in first
    assert "Idea number 0" in second and "Not by" not in first + second
    assert all(target.responder for _, target in lite.screen.sent[-2:])
    assert "only you can see" in lite.says("@relembra privacy")
    assert "add `erase`, `opt-out` or `opt-in`" in lite.says("/memory-privacy everything")
    assert "Erased." in erases(lite, "gus")
    assert traces(lite.ctx, "Idea number") == []


def test_the_counts_come_first_and_cancel_erases_nothing(lite):
    thread(lite)

    asked = lite.says(":as ana", "/memory-privacy erase")

    assert "• 1 memory\n• 1 summary\n• 1 message in a transcript" in asked
    assert "[Erase 3] [Anonymise instead] [Cancel]" in asked
    assert "Nothing was erased" in lite.says(":press Cancel")
    assert len(lite.contents()) == 3


@pytest.mark.parametrize("platform_has_it", [True, False])
def test_a_summary_is_redone_without_them_and_loses_its_history(chat, platform_has_it):
    thread(chat)
    chat.says(":as bia", f"/memory-update 3 {chat.ws.get(3).content}\nFinance answers on Monday.")
    if not platform_has_it:
        with chat.ctx.write() as connection:
            transcripts.erase(
                connection, chat.bot.installation("local").known_channel("general").id, chat.posted
            )

    erases(chat)

    summary = chat.ws.get(3).content
    assert all(
        part in summary for part in (DECISION, "missing column", "Finance answers on Monday")
    )
    assert len(chat.ws.history(3)) == 1
    assert traces(chat.ctx, "quokka") == []


def test_a_models_summary_is_written_again_from_what_is_left(sqlite_url, openai):
    with Chat(sqlite_url, openai_api_key="k", openai_base_url=openai.base_url) as chat:
        thread(chat)
        openai.requests.clear()

        erases(chat)

        (asked,) = openai.bodies("chat/completions")
        assert DECISION in str(asked) and "quokka" not in str(asked)
        assert "Postgres" in chat.ws.get(3).content


def test_a_summary_of_their_words_alone_goes(lite):
    lite.says(":in general solo", ":as ana", "I decided that quokka ships on Monday.")
    lite.says(":as bia", "/memory-save")

    erases(lite)

    assert lite.contents() == []


@pytest.mark.parametrize(
    ("edits", "left"),
    [
        ([("ana", "Staging runs on quokka")], "Staging runs on alpha"),
        (
            [("ana", "Staging runs on quokka"), ("bia", "Staging runs on beta")],
            "Staging runs on beta",
        ),
        (
            [
                ("ana", "Staging runs on alpha behind quokka"),
                ("bia", "Prod and staging: alpha behind quokka"),
            ],
            "Prod and staging: alpha …",
        ),
        (
            [
                ("ana", "Staging runs on alpha\nquokka deploys"),
                ("bia", "Staging runs on alpha\nquokka deploys\nNo deploys on Friday"),
            ],
            "Staging runs on alpha\nNo deploys on Friday",
        ),
    ],
)
def test_their_corrections_are_undone_and_later_ones_stand(lite, edits, left):
    lite.says(":as bia", "/memory-save Staging runs on alpha")
    for name, text in edits:
        lite.says(f":as {name}", f"/memory-update 1 {text}")

    erases(lite)

    assert lite.contents() == [left]
    assert traces(lite.ctx, "quokka") == []
    assert lite.ws.search("staging")[0].memory.content == left


def test_others_keep_their_words_but_not_their_quotations_of_them(lite):
    lite.says(":as ana", "The quokka cluster is being retired next week")
    lite.says(
        ":as kiro agent", "> The quokka cluster is being retired\nNoted, @ana: I moved the jobs."
    )

    erases(lite)

    assert lite.contents() == ["Noted, @ana: I moved the jobs."]
    assert traces(lite.ctx, "quokka") == []


def test_what_they_only_saved_of_anothers_message_stays(lite):
    lite.says(":as bia", DECISION, ":as ana")
    reacts(lite, "ana", DECISION)

    erases(lite)

    assert [(one.content, one.source_agent) for one in lite.ws.list()] == [(DECISION, "bia")]
    erases(lite, "bia")
    assert lite.contents() == []


def test_anonymising_keeps_the_text_and_drops_the_author(chat):
    thread(chat)
    chat.says(":as ana", "/memory-save The VPN needs the wombat profile")
    before = chat.contents()

    assert "Anonymised" in erases(chat, button="Anonymise")
    chat.says(":as bia", "/memory-update 3")

    assert chat.contents() == [text.replace("- ana:", "- anonymous:") for text in before]
    assert {one.source_agent for one in chat.ws.list()} == {"anonymous", "kiro", "bia"}
    assert "ana" not in {one.author for n in (1, 3, 4) for one in chat.ws.history(n)}
    assert "found nothing" in chat.says("/memory-search agent:ana")
    assert "I keep none" in chat.says(":as ana", "/memory-privacy")


def test_a_blocked_person_may_erase_but_not_anonymise(lite):
    lite.says(":as ana", "/memory-save Buy cheap watches")
    with lite.ctx.write() as connection:
        ana = directory.find_actor(connection, lite.ctx.workspace_id, "terminal:ana")
        restrictions.impose(connection, ana, "blocked")

    assert "not anonymise" in erases(lite, button="Anonymise")
    assert "Erased." in erases(lite)
    assert lite.contents() == []


def test_an_admin_is_told_only_of_what_they_can_read_yet_erases_everywhere(chat):
    chat.says(":as ana", "/memory-save The quokka deploy is on Friday", ":as you")
    without = chat.says("/memory-admin erase @ana")
    chat.says(
        ":private hr ana", ":as ana", ":in hr", "/memory-save quokka raises", "quokka chatter"
    )
    chat.says("/memory-search raises quokka", ":press Open", ":as you", ":in general")

    assert chat.says("/memory-admin erase @ana") == without
    assert "That applied to:\n• 1 memory\nThe" in chat.says(":press Erase")
    assert traces(chat.ctx, "quokka") == []


def test_only_an_admin_erases_another_and_only_in_private(lite):
    lite.says(":as ana", "/memory-save Deploys are on Friday", ":as you", "/memory-admin erase ana")
    action = lite.screen.sent[-1][0].buttons[0].action

    assert "only you can see" in lite.says("@relembra admin erase @ana")
    assert "Say whose words" in lite.says("/memory-admin erase")
    assert "nobody called zed" in lite.says("/memory-admin erase @zed")
    assert "Only an admin" in lite.says(":as bia", "/memory-admin erase @ana")
    assert "Only an admin" in presses(lite, "bia", action)
    assert "Only an admin" in presses(lite, "bia", "erase-channel:1:0")
    assert len(lite.contents()) == 1


def test_what_they_say_afterwards_is_kept_again(lite):
    erases(lite)

    thread(lite)

    assert "quokka" in lite.contents()[0]


def test_it_speaks_portuguese(sqlite_url):
    with Chat(sqlite_url, language="pt-BR") as chat:
        chat.says(":as ana", "/memory-save O deploy é na sexta")

        assert "[Apagar 1] [Só anonimizar] [Cancelar]" in chat.says("/memory-privacy apagar")
        assert "Anonimizei" in chat.says(":press Só anonimizar")
        assert chat.ws.get(1).source_agent == "anônimo"
        assert "você está de fora" in chat.says("/memory-privacy sair")
