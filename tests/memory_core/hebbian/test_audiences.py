"""A viewer gets what they would get if nothing that is hidden from them had ever happened."""

import random
from dataclasses import replace

import pytest

from memory_core import Brain, NotAllowedError, Viewer, Workspace
from memory_core.hebbian.graph import event_log, rebuild
from memory_core.hebbian.recall import reports
from memory_core.memories import read
from memory_core.store.chat import directory
from memory_core.store.graph import events
from tests.support.graphs import NOW, later, names, rows, set_public
from tests.support.traces import traces

BOARD, BACKEND = "slack:CBOARD", "slack:CBACK"
WORDS = ["login", "raises", "cache", "invoice", "deploy"]
FILES = [f"{folder}/{word}.py" for folder in ("src", "hr") for word in WORDS]


def seen_by(ctx, name, role="member", channels=()):
    return ctx.seen_by(Viewer(f"slack:{name}", role, channels))


def another(ctx, name):
    with ctx.db.write(None) as connection:
        return replace(ctx, workspace_id=directory.ensure_workspace(connection, name))


def story(seed, channels):
    chance = random.Random(seed)
    for step in range(40):
        on = {
            "session": chance.choice("abc"),
            "channel": chance.choice(channels),
            "at": later(minutes=step),
        }
        words, files = " ".join(chance.sample(WORDS, 2)), chance.sample(FILES, chance.randint(1, 3))
        yield chance.choice(
            [
                ("record", files, on | {"context": words}),
                ("record", files, on | {"context": words}),
                ("record", [chance.choice(["Read", "Edit", "Grep"])], on | {"kind": "tool"}),
                ("resolve", f"KeyError: '{chance.choice(WORDS)}'", on | {"files": files}),
            ]
        )


def play(ctx, steps):
    for verb, given, options in steps:
        getattr(Brain(ctx), verb)(given, **options)


def answers(ctx):
    brain, at = Brain(ctx), later(hours=1)
    return [
        *(brain.recall(word, min_confidence=0, at=at) for word in WORDS),
        *(brain.related(path, min_confidence=0, at=at) for path in FILES[::3]),
        *(brain.fixes(f"KeyError: '{word}'") for word in WORDS),
        brain.predict("Read", at=at),
        reports.hubs(ctx, "", at, limit=20),
        reports.projects(ctx),
        reports.figures(ctx),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_private_work_moves_nothing_that_an_outsider_sees(ctx, seed):
    steps, clean = list(story(seed, [None, BACKEND, BOARD])), another(ctx, "clean")
    for where in (ctx, clean):
        set_public(where, BACKEND, True)
    play(ctx, steps)
    play(clean, [step for step in steps if step[2]["channel"] != BOARD])
    Brain(ctx).recall("login", session="z", channel=BOARD, at=NOW)

    assert answers(seen_by(ctx, "ana", "admin")) == answers(seen_by(clean, "ana", "admin"))
    assert answers(seen_by(ctx, "bia", channels=[BOARD])) == answers(ctx) != answers(clean)


def test_a_channel_that_turns_private_takes_its_lessons_along_and_brings_them_back(ctx):
    steps, clean = list(story(7, [None, BACKEND])), another(ctx, "clean")
    set_public(ctx, BACKEND, True)
    play(ctx, steps)
    play(clean, [step for step in steps if step[2]["channel"] is None])
    learned = rows(ctx)

    set_public(ctx, BACKEND, False)
    assert answers(seen_by(ctx, "ana")) == answers(seen_by(clean, "ana"))
    set_public(ctx, BACKEND, True)
    assert rows(ctx) == learned


def test_a_graph_that_cannot_be_rebuilt_just_now_is_not_read(ctx):
    set_public(ctx, BACKEND, True)
    Brain(ctx).record(["hr/raises.py"], context="raises", channel=BACKEND)

    with ctx.write():
        set_public(ctx, BACKEND, False)
        assert Brain(seen_by(ctx, "ana")).recall("raises", min_confidence=0) == []


def test_an_erasure_during_a_rebuild_starts_it_again(ctx, brain, monkeypatch):
    for name in ("quokka.py", "kept.py", "first.py"):
        brain.record([name], at=NOW)
    with ctx.read() as connection:
        second, _, first = events.in_order(connection, ctx.workspace_id, "", [0])

    def erase(event):
        with ctx.write() as connection:
            event_log.erase(ctx, connection, [event])

    meanwhile = [lambda: brain.record(["late.py"], at=NOW), lambda: erase(second)]
    monkeypatch.setattr(rebuild, "_STEP_SECONDS", -1)
    monkeypatch.setattr(ctx.db, "give_way", lambda: meanwhile and meanwhile.pop()())
    erase(first)

    assert set(names(brain.recall("any", min_confidence=0))) == {"kept.py", "late.py"}


def test_a_guest_reads_only_their_channels_and_teaches_nothing(ctx, brain):
    set_public(ctx, BACKEND, True)
    brain.record(["src/auth.py"], context="login")
    brain.record(["src/sso.py"], context="login", channel=BOARD)
    for channel in (None, BACKEND, "slack:COTHER"):
        brain.resolve("KeyError: 'token'", note=str(channel), channel=channel)
    guest, before = Brain(seen_by(ctx, "gus", "guest", [BACKEND, BOARD])), rows(ctx)

    assert names(guest.recall("login", session="s")) == ["src/sso.py"]
    assert [fix.note for fix in guest.fixes("KeyError: 'token'")] == [BACKEND]
    with pytest.raises(NotAllowedError, match="guest"):
        guest.record(["src/x.py"], channel=BOARD)
    with pytest.raises(NotAllowedError, match="channel that you can read"):
        Brain(seen_by(ctx, "ana")).resolve("KeyError: 'x'", note="y", channel=BOARD)
    assert rows(ctx) == before


def test_a_session_and_its_prompt_belong_to_whoever_typed_it(ctx):
    ana, bia = seen_by(ctx, "ana"), seen_by(ctx, "bia")
    Brain(ana).record(["a.py"], session="s1", context="draft my resignation")
    Brain(bia).record(["b.py"], session="s1")

    assert [one.intent for one in reports.sessions(bia, "", 10)] == [""]
    assert [one.intent for one in reports.sessions(ana, "", 10)] == ["draft my resignation"]
    assert reports.figures(ctx)["synapses"] == 0


def test_a_suggestion_opened_in_private_is_not_counted_as_ignored(ctx, brain):
    brain.record(["src/auth.py"], context="login")
    brain.recall("login", session="s")
    brain.record(["src/auth.py"], session="s", channel=BOARD)

    assert reports.streaks(ctx, "", NOW) == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_public_and_a_private_memory_are_related_only_for_insiders(ctx, order):
    ws, insider = Workspace(ctx), seen_by(ctx, "bia", channels=[BOARD])
    public, secret = ws.save("Lunch is at noon"), ws.save("Quokka merger", channel=BOARD)
    for memory in (public, secret)[::order]:
        Workspace(insider).get(memory.id, session="s")

    assert [one.memory.id for one in read.related(insider, public, limit=3)] == [secret.id]
    assert read.related(seen_by(ctx, "ana"), public, limit=3) == []
    assert reports.figures(seen_by(ctx, "ana"))["synapses"] == 0
    ws.forget(secret.id, purge=True)
    assert (reports.figures(ctx)["synapses"], traces(ctx, "Quokka")) == (0, [])
