"""Each mechanism, as the stored graph shows it. The check values are BrainBox's own."""

import pytest

from memory_core.hebbian.recall import reports
from tests.support.graphs import NOW, later, names, node, rows, weights


def test_myelin_follows_the_bcm_curve_up_to_a_superhighway(ctx, brain):
    myelin, done = [], 0
    for accesses in (1, 2, 3, 10, 100, 269):
        brain.record(["a.py"] * (accesses - done), at=NOW)
        myelin.append(node(ctx, "a.py").myelin)
        done = accesses

    assert myelin[:5] == [0, 0.02, 0.033844, 0.090130, 0.307059]
    assert reports.highways(ctx, "", NOW, 0.5) == []
    brain.record(["a.py"], at=NOW)
    assert names(reports.highways(ctx, "", NOW, 0.5)) == ["a.py"]
    assert "used all the time" in brain.recall("a.py", at=NOW, min_confidence=0)[0].why


def test_a_strong_synapse_resists_growing(ctx, brain):
    seen = []
    for number in range(40):
        brain.record(["ab"[number % 2] + ".py"], session="s", at=NOW)
        seen += weights(ctx, "a.py").values()

    assert [seen[n - 2] for n in (2, 3, 4, 10, 40)] == [0.3, 0.358241, 0.406796, 0.570327, 0.758223]


def test_an_error_is_learned_twice_as_fast(ctx, brain):
    for name, kind in (("KeyError: 'x'", "error"), ("a.py", "file"), ("KeyError: 'x'", "error")):
        brain.record([name], kind=kind, session="s", at=NOW)

    assert weights(ctx, "a.py") == {"KeyError: 'x'": 0.416483}


def test_being_ignored_weakens_a_file_ever_faster_until_it_is_opened(ctx, brain):
    brain.record(["a.py", "b.py"], context="login", at=NOW)
    first, sure = weights(ctx, "a.py")["b.py"], brain.recall("login", at=NOW)[0].confidence
    kept = []
    for session in "123":
        assert "b.py" in names(brain.recall("login", session=session, at=NOW))
        kept.append(0.8 * weights(ctx, "a.py")["b.py"] / first)

    assert kept == pytest.approx([0.72, 0.5832, 0.425153], abs=2e-6)
    assert brain.recall("login", at=NOW)[0].confidence == pytest.approx(sure * 0.9**6, abs=1e-3)
    brain.record(["b.py"], session="3", at=NOW)
    assert [(one.name, one.streak) for one in reports.streaks(ctx, "", NOW)] == [("a.py", 3)]
    assert names(brain.recall("login", at=NOW))[0] == "b.py"


def test_a_file_that_is_suggested_and_opened_gains_no_streak(ctx, brain):
    brain.record(["a.py"], context="login", at=NOW)
    for session in "123":
        once = brain.recall("login", session=session, at=NOW)
        assert brain.recall("login", session=session, at=NOW) == once
        brain.record(["a.py"], session=session, at=NOW)
    brain.recall("login", at=NOW)

    assert reports.streaks(ctx, "", NOW) == []
    figures = reports.figures(ctx)
    assert (figures["suggestions_made"], figures["suggestions_taken"]) == (3, 3)


def test_a_suggestion_is_not_taken_by_earlier_use(ctx, brain):
    brain.record(["a.py"] * 100, context="login")
    brain.recall("login", session="s")

    assert reports.figures(ctx)["suggestions_taken"] == 0


def test_the_window_holds_25_and_favours_the_latest(ctx, brain):
    files = [f"f{number}.py" for number in range(27)]
    brain.record(files, session="s", at=NOW)
    assert (node(ctx, "f0.py").synapses, node(ctx, "f26.py").synapses) == (25, 25)

    brain.record(["old.py", "new.py", "x.py", "x.py"], session="t", at=NOW)
    assert weights(ctx, "x.py")["new.py"] > weights(ctx, "x.py")["old.py"] > 0.3


def test_sessions_do_not_share_a_window_and_a_pause_empties_it(ctx, brain):
    brain.record(["a.py"], session="one", at=NOW)
    brain.record(["b.py"], session="two", at=NOW)
    brain.record(["c.py"], at=NOW)
    brain.record(["d.py"], at=NOW)
    brain.record(["e.py"], session="one", at=later(hours=20))

    assert reports.figures(ctx)["synapses"] == 0


def test_weights_follow_the_clock_and_not_the_calls_to_decay(ctx, brain):
    brain.record(["a.py", "b.py"] * 20, context="login", at=NOW)
    fresh, before = weights(ctx, "a.py")["b.py"], rows(ctx)
    for _ in range(98):
        brain.decay(at=NOW)

    assert rows(ctx) == before
    assert weights(ctx, "a.py", later(weeks=52))["b.py"] == pytest.approx(
        fresh * 0.98**52, abs=1e-5
    )
    now, then = (brain.related("a.py", at=at)[0].confidence for at in (NOW, later(weeks=52)))
    assert then < now
    assert names(reports.stale(ctx, "", later(days=8), 7)) == ["a.py", "b.py"]
    assert reports.stale(ctx, "", later(days=6), 7) == []


def test_decay_prunes_what_has_faded_once(ctx, brain):
    brain.record(["a.py", "b.py"] * 20, at=NOW)
    brain.record(["once.py", "only.py"], context="quokka", at=NOW)

    assert brain.decay(at=later(weeks=30)).synapses == 0
    early = brain.decay(at=later(weeks=52))
    assert (early.synapses, early.neurons, len(brain.recall("quokka"))) == (1, 0, 2)
    pruned = brain.decay(at=later(weeks=104))
    after = rows(ctx)

    assert (pruned.synapses, pruned.neurons) == (0, 2)
    assert brain.decay(at=later(weeks=104)).neurons == 0
    assert rows(ctx) == after
    assert brain.recall("quokka") == []
    assert names(brain.related("a.py", at=later(weeks=104), min_confidence=0)) == ["b.py"]
    assert brain.decay(at=later(weeks=500)).synapses == 1
