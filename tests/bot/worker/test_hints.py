from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.events import Author, Click, MessagesDeleted
from bot.worker import hints
from memory_core.hebbian.learn import cures
from tests.support.graphs import names
from tests.support.traces import traces

ERROR = "KeyError: 'token'"
ASKS = f"login is down again, I get `{ERROR}`. Anyone?"
HINT = "been fixed before."


def solve(chat, channel="backend"):
    chat.says(f":in {channel} incident", ":as ana", f"Login fails with {ERROR} since the deploy")
    chat.says(
        ":as bruno",
        "Try reading the quokka header in src/auth.py",
        ":as ana",
        "That worked, thanks!",
    )
    assert HINT not in chat.says("@relembra save", f"For the record, it was {ERROR}")
    chat.says(":as carla", ":in general later")


def test_a_solved_threads_error_gets_its_fix_files_and_memory(chat):
    solve(chat)

    hint = chat.says(ASKS)

    assert all(part in hint for part in (HINT, "reading the quokka header", "File: ", "auth.py"))
    assert chat.screen.sent[-1][1].place.thread == "later"
    assert "Login fails" in chat.says(":press Open")
    assert chat.says("KeyError: 'currency'") == ""


def test_a_cure_from_an_agents_hooks_is_told_as_the_next_step(chat):
    steps = [("install", "pip install pyyaml"), ("set", "PYTHONPATH")]
    trial = cures.Trial(error="python3: No module named yaml", steps=steps)
    with chat.ctx.write() as connection:
        cures.learn(chat.ctx, connection, cures.Occasion(at=datetime.now(UTC)), trial)
    error = "ModuleNotFoundError: No module named 'yaml'"

    hint = chat.says(f"I get {error}")

    assert all(part in hint for part in (HINT, "pip install pyyaml", ", then set", "worked once"))
    chat.ws.configure("language", "pt-BR")
    assert "Próximo passo: rode" in chat.says(f"/memory-fix {error}")


def test_a_hint_comes_once_a_day_for_each_error_and_channel(chat, monkeypatch):
    solve(chat)
    chat.ws.brain.resolve("Error: Cannot find module 'express'", note="npm ci")

    assert HINT in chat.says(ASKS)
    assert chat.says(":in general other", ERROR) == ""
    assert "npm ci" in chat.says("Error: Cannot find module 'express'")
    assert HINT in chat.says(":in random", ERROR)
    monkeypatch.setattr(hints, "_REST", timedelta())
    assert HINT in chat.says(ERROR)


def test_no_hint_for_an_old_message_or_where_hints_are_off(chat):
    solve(chat)
    chat.says("hello there")
    old = replace(
        chat.message("hello"),
        id="old",
        text=ASKS,
        sent_at=datetime.now(UTC) - timedelta(minutes=16),
    )

    assert chat.happens(old) == ""
    chat.ws.configure("error_hints", "off", channel="terminal:general")
    assert chat.says(ASKS) == ""
    assert "quokka" in chat.says(f"/memory-fix {ERROR}")


def test_a_private_fix_is_told_only_in_private(chat):
    chat.says(":private board ana bruno")
    solve(chat, "board")

    assert chat.says(":as ana", ASKS) == ""
    assert "quokka" not in chat.says(f"@relembra fix {ERROR}")
    assert "quokka" in chat.says(f"/memory-fix {ERROR}")
    assert "I know no fix" in chat.says(":as carla", f"/memory-fix {ERROR}")
    carla = Author("carla", "carla")
    forged = Click(
        id="1", place=chat.session.place, author=carla, responder="carla", action="verdict:1:0"
    )
    assert "withdrawn" in chat.happens(forged)
    assert HINT in chat.says(":as bruno", ":in board other", ASKS)


def test_the_buttons_teach_once_a_person_and_not_for_a_guest(chat):
    solve(chat)

    def sure():
        return chat.ws.brain.fixes(ERROR)[0].confidence

    first = sure()
    chat.says(ASKS, ":press Helped", ":press Helped")
    helped = sure()
    assert (helped, chat.ws.stats().suggestions_taken) == (pytest.approx(0.9), 1)
    chat.says(":as gus guest", ":in backend", f"/memory-fix {ERROR}", ":press Didn't help")
    assert sure() == helped > first
    for name in ("carla", "dani"):
        chat.says(f":as {name}", ":in general", f"/memory-fix {ERROR}", ":press Didn't help")
    assert chat.says(":in random", ASKS) == ""


@pytest.mark.parametrize("change", ["corrected", "relapsed", "forgotten", "deleted", "purged"])
def test_a_fix_is_withdrawn_when_its_summary_changes(chat, change):
    chat.ws.configure("auto_capture_answers", "off")
    solve(chat)
    chat.says(":as ana", ":in backend incident")
    assert "quokka" in chat.ws.brain.fixes(ERROR)[0].note

    if change == "corrected":
        chat.says("/memory-update 1 We never found the cause", "One more word on this thread")
    elif change == "relapsed":
        chat.says("Spoke too soon, it still fails")
    elif change == "deleted":
        chat.deletes("quokka")
    else:
        chat.ws.forget(1, purge=change == "purged")

    assert [fix for fix in chat.ws.brain.fixes(ERROR) if "quokka" in fix.note] == []
    assert change not in ("deleted", "purged") or traces(chat.ctx, "quokka") == []


def test_a_guests_summary_teaches_once_a_member_confirms_it(chat):
    chat.says(
        ":in help t",
        ":as gus guest",
        f"I had {ERROR}",
        "Fixed it by clearing the cookies",
        "@relembra save",
    )
    assert chat.ws.brain.fixes(ERROR) == []

    chat.ws.confirm(1)

    assert "cookies" in chat.ws.brain.fixes(ERROR)[0].note


def test_what_a_threads_captures_name_fires_together(chat):
    chat.says(":in backend t1", ":as ana", "Coupons are applied twice at the checkout")
    chat.says(":as kiro agent", f"I ran `pytest -x` on shop/quokka.py and got `{ERROR}`")
    chat.says("The discount is computed again in shop/cart.py, so I changed that")
    chat.says(
        ":in backend t2", "Updated the install steps in docs/setup.md for everyone", ":as ana"
    )

    topic = chat.says("/memory-files coupons")
    assert ("shop/cart.py" in topic, "shop/quokka.py" in topic, "setup" in topic) == (
        True,
        True,
        False,
    )
    path = chat.says("/memory-files cart.py")
    assert ("go with" in path, "shop/quokka.py" in path, "setup" in path) == (True, True, False)
    assert "shop/quokka.py" in chat.says(f"/memory-fix {ERROR}")
    assert names(chat.ws.brain.predict())[0] == "pytest"
    assert "don't know yet" in chat.says(":as gus guest", ":in general", "/memory-files coupons")


def test_the_graph_follows_a_captures_edit_forgetting_and_deletion(chat):
    def related():
        return names(chat.ws.brain.related("shop/cart.py"))

    chat.says(
        ":in backend t1", ":as kiro agent", "I changed both shop/cart.py and shop/wombat.py today"
    )
    chat.edits("wombat", "I changed both shop/cart.py and shop/quokka.py today")
    assert related() == ["shop/quokka.py"]
    chat.ws.forget(1)
    assert related() == []
    chat.ws.restore(1)
    assert related() == ["shop/quokka.py"]

    chat.deletes("quokka")

    assert traces(chat.ctx, "quokka") + traces(chat.ctx, "wombat") == []


def test_the_commands_ask_for_what_they_lack_and_speak_portuguese(chat):
    chat.ws.brain.record(["src/auth.py"], context="corrige a autenticação")
    assert "Which error?" in chat.says("/memory-fix")
    assert "Files for what?" in chat.says("/memory-files")
    chat.ws.configure("language", "pt-BR")

    assert "usado para “autenticacao”" in chat.says("@relembra arquivos de autenticação")


def test_a_solved_threads_files_are_found_by_its_subject_while_its_summary_stands(chat):
    solve(chat)
    chat.ws.brain.recall("login", session="ignores it")

    assert "src/auth.py" in chat.says("/memory-files login")
    assert "suggested lately and not opened" in chat.says("/memory-files login")
    chat.ws.forget(chat.ws.list()[0].id)
    assert "src/auth.py" not in chat.says("/memory-files login")


@pytest.mark.parametrize("change", ["deleted", "edited"])
def test_a_queued_hint_is_dropped_with_its_error_and_the_next_one_gets_it(chat, change):
    solve(chat)
    chat.session.feed(ASKS)
    message = chat.message("login is down")
    if change == "deleted":
        chat.bot.handle(MessagesDeleted(place=message.place, ids=(message.id,)))
    else:
        edited = replace(message, text="never mind", edited_at=datetime.now(UTC))
        chat.session.platform.post(edited)
        chat.bot.handle(edited)

    assert chat.pause() == ""
    assert HINT in chat.says(":in general other", ERROR)
