import random
import re

import pytest

from tests.support.chat import Chat

CHANNELS = ["geral", "backend", "diretoria", "rh"]
PEOPLE = {"ana": "admin", "bia": "member", "caio": "member", "gus": "guest", "hal": "guest"}
WORDS = ["deploy", "salary", "merger", "postgres", "friday", "budget", "atlas", "vpn"]


def test_a_private_decision_does_not_cross_channels(chat):
    chat.says(":private diretoria ana", ":as ana", ":in diretoria")
    assert "Only people in #diretoria" in chat.says(
        "/memory-save Decision: close the Recife office"
    )
    chat.says(":in backend", "/memory-save Decision: the office API uses Postgres", ":in geral")

    outsider = chat.says(
        ":as bia", "/memory-search office decision", "/memory-get office", "/memory-stats"
    )
    aloud = chat.says(":as ana", "@relembra what is the office decision?", "@relembra get 1")

    for said in (outsider, aloud):
        assert "Postgres" in said
        assert not re.search("Recife|diretoria|2 (results|memories)", said)
    assert "Recife" in chat.says("/memory-search office decision")


def test_a_guest_among_the_readers_narrows_a_public_answer(chat):
    chat.says(":in backend", "/memory-save The staging host is db-c", ":in geral")
    assert "db-c" in chat.says("@relembra staging host?")

    assert "db-c" not in chat.says(
        ":as gus guest", "/memory-search staging", ":as ana", "@relembra staging host?"
    )


def test_leaving_a_private_channel_ends_access_at_once(chat):
    chat.says(
        ":private rh ana bia", ":as bia", ":in rh", "/memory-save Raises land in March", ":in geral"
    )

    said = chat.says(
        ":private rh ana", "/memory-get 1", ":in rh", "/memory-search raises", "/memory-save x"
    )

    assert "March" not in said
    assert "only save to a channel that you can read" in said


def test_listing_a_guest_as_an_agent_opens_nothing_to_them(chat):
    chat.says(":in backend", "/memory-save The staging host is db-c", "/memory-config agents *")

    assert "db-c" not in chat.says(":in geral", ":as gus guest", "/memory-search staging")


def sentence(dice):
    return " ".join(dice.sample(WORDS, 3))


def commands(dice, hidden_text, hidden_channel):
    """Memory 1 is the one that may be hidden; 2 to 7 are the same in both worlds."""
    ids = [1, 1, *dice.sample(range(2, 8), 2)]
    asked = [f"/memory-{verb} {n}" for verb in ("get", "history", "update", "forget") for n in ids]
    asked += [f"/memory-update {n} {sentence(dice)}" for n in ids]
    asked += [f"/memory-{verb} {hidden_text}" for verb in ("search", "get", "save")]
    asked += [
        f"/memory-search {dice.choice(WORDS)} {extra}"
        for extra in ("", "page:2", f"in:{hidden_channel}")
    ]
    asked += [
        f"/memory-{rest}"
        for rest in ("stats", "stats here", "help", "save", "search category:fact")
    ]
    asked += [f"/memory-config language en #{hidden_channel}", "/memory-config"]
    asked += [
        f"@relembra {rest}" for rest in (f"{hidden_text}?", "get 1", "stats", f"save {hidden_text}")
    ]
    asked += [":press Open", ":press Undo", ":press Next", ":press Confirm", ":press Review"]
    dice.shuffle(asked)
    return asked


def play(url, seed, *, with_hidden):
    dice = random.Random(seed)
    private = {name: dice.sample(sorted(PEOPLE), 2) for name in dice.sample(CHANNELS, 2)}
    asker = dice.choice(
        [name for name in PEOPLE if any(name not in who for who in private.values())]
    )
    readable = [name for name in CHANNELS if asker in private.get(name, [asker])]
    here = dice.choice(readable)
    barred = [name for name in CHANNELS if name not in readable]
    barred += [
        name for name in CHANNELS if PEOPLE[asker] == "guest" and name not in (*private, here)
    ]
    hidden_channel, hidden_text = dice.choice(barred), sentence(dice)

    with Chat(url, workspace=f"{seed} {with_hidden}") as chat:
        chat.says(
            *(f":in {name}" for name in CHANNELS),
            *(f":as {p} {role}" for p, role in PEOPLE.items()),
        )
        chat.says(*(f":private {name} {' '.join(who)}" for name, who in private.items()))
        hidden = chat.ws.save(hidden_text, channel=f"terminal:{hidden_channel}", key="shared")
        if not with_hidden:
            chat.ws.forget(hidden.id, purge=True)
        for number in range(6):
            channel = dice.choice([None, *(f"terminal:{name}" for name in CHANNELS)])
            chat.ws.save(f"{sentence(dice)} {number}", channel=channel, key=f"k{number}")
        chat.says(f":as {asker} {PEOPLE[asker]}", f":in {here}")
        return [(line, chat.says(line)) for line in commands(dice, hidden_text, hidden_channel)]


@pytest.mark.parametrize("seed", range(8))
def test_no_command_changes_its_output_for_a_memory_that_the_asker_may_not_read(database_url, seed):
    without = play(database_url, seed, with_hidden=False)

    assert play(database_url, seed, with_hidden=True) == without
    assert sum(bool(said) for _, said in without) > 30
