import pytest

from tests.memory_core.extraction.pasted_errors import CASES
from tests.support.traces import traces

HINT = "This error seems to have been fixed before."


def solve(chat, error):
    chat.says(":in backend incident", ":as ana", f"anyone seen this?\n```\n{error}\n```")
    chat.says(":as bruno", "Try running `make quokka`", ":as ana", "That worked, thanks!")
    chat.says("@relembra save", ":as carla", ":in general")


@pytest.mark.parametrize("name", ["an event", "no telltale", "a report", "a port"])
def test_a_pasted_block_gets_its_fix_and_its_look_alike_does_not(chat, name):
    error, again, other = CASES[name]
    solve(chat, error)

    assert chat.says(other) == ""
    assert "I know no fix" in chat.says(f"/memory-fix {other}")
    hint = chat.says(again)
    assert (HINT in hint, "make quokka" in hint) == (True, True)
    assert "make quokka" in chat.says(f"/memory-fix {again}")


def test_a_secret_in_the_block_is_not_kept_with_its_fix(chat):
    solve(chat, f"DB_PASSWORD=Xk29pLq77zR4\n{CASES['no telltale'].error}")

    assert HINT in chat.says(CASES["no telltale"].error)
    assert traces(chat.ctx, "Xk29pLq77zR4") == []


@pytest.mark.parametrize("name", ["an event", "a report", "a port"])
def test_with_no_fix_the_memories_that_hold_the_error_are_shown(chat, name):
    error, again, other = CASES[name]
    chat.ws.save(f"Still open, ask Bruno.\n```\n{error}\n```", title="Wombat outage")

    reply = chat.says(f"/memory-fix {again}")

    assert ("No fix is recorded" in reply, "Wombat outage" in reply) == (True, True)
    assert "I know no fix" in chat.says(f"/memory-fix {other}")
    assert chat.says(again) == ""


def test_only_to_those_who_may_read_them_and_in_their_language(chat):
    chat.says(":private board ana", ":as ana", ":in board")
    chat.says("/memory-save Wombat says ledger out of balance on Mondays")
    asks = "fix ledger out of balance"

    assert "Wombat" not in chat.says(":in general", f"@relembra {asks}")
    assert "I know no fix" in chat.says(":as carla", f"/memory-{asks}")
    chat.ws.configure("language", "pt-BR")
    assert "esse erro aparece nesta memória" in chat.says(":as ana", f"/memory-{asks}")
