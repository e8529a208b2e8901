"""Old events become sums, which teach a rebuild the same and are still their author's."""

import random

import pytest

from memory_core import Brain, Viewer, Workspace
from memory_core.hebbian import decay
from memory_core.hebbian.graph import event_log, fold, sums
from memory_core.hebbian.learn import record
from memory_core.privacy import erase, rollback, subjects
from memory_core.store.graph import events
from tests.support.exports import destination, parsed
from tests.support.graphs import NOW, later, names, node, rebuilt, rows
from tests.support.importer import Importer
from tests.support.traces import traces

TASKS = {
    "repair the login": ["src/auth.py", "src/session.py"],
    "print the invoices": ["billing/paper.py", "billing/totals.py", "src/session.py"],
    "translate the menu": ["ui/texts.py"],
}
END = later(days=2)


@pytest.fixture(autouse=True)
def short_log(monkeypatch):
    monkeypatch.setattr(fold, "EVENTS_KEPT", 3)


def work(ctx, name, sessions, start=0, tasks=TASKS):
    brain, chance = Brain(ctx.seen_by(Viewer(f"slack:{name}"))), random.Random(start)
    for n in range(start, start + sessions):
        task, on = [*tasks][n % len(tasks)], {"session": f"s{n}", "at": later(minutes=n)}
        brain.record(["Grep"], kind="tool", **on)
        brain.record(chance.sample(tasks[task], len(tasks[task])), context=task, **on)
        brain.record(["Edit"], kind="tool", **on)


def move(ctx, old, new, at):
    with ctx.write() as connection:
        base = record.event(ctx, connection, None, at, project="")
        event_log.log_moves(ctx, connection, [base._replace(verb="move", items=[[old, new]])])


def log(ctx):
    with ctx.read() as connection:
        return events.in_order(connection, ctx.workspace_id, "", [0])


def answers(ctx):
    brain = Brain(ctx)
    found = [
        *(brain.recall(task.split()[-1], at=END) for task in TASKS),
        brain.related("billing/paper.py", at=END),
        brain.predict("Grep", at=END)[:1],
    ]
    return {(n, one.name): one.confidence for n, some in enumerate(found) for one in some}


def test_the_log_stops_growing_and_the_graph_stays_as_it_is(ctx):
    sizes = []
    for start in (0, 12, 24):
        work(ctx, "ana", 12, start)
        learned = rows(ctx)
        decay.decay(ctx, END)
        assert rows(ctx) == learned
        sizes.append(len(log(ctx)))

    # Five files and two tools, and the latest three events.
    assert sizes == [10, 10, 10]


def test_a_young_event_is_not_folded(ctx, brain):
    for n in range(6):
        brain.record([f"src/f{n}.py"])

    decay.decay(ctx, END)

    assert {event.verb for event in log(ctx)} == {"fire"}


def test_a_rebuild_learns_nearly_the_same_from_the_sums(ctx):
    work(ctx, "ana", 9)
    work(ctx, "bia", 9, 9)
    before, file = answers(ctx), node(ctx, "src/session.py")

    decay.decay(ctx, END)

    assert answers(rebuilt(ctx)) == pytest.approx(before, abs=0.12)
    after = node(ctx, "src/session.py")
    assert (after.accesses, after.synapses) == (file.accesses, file.synapses)


def test_a_file_that_was_deleted_in_a_folded_session_stays_deleted(ctx, brain):
    brain.record(["src/old.py", "src/kept.py"], context="drop the quokka", session="s", at=NOW)
    move(ctx, "src/old.py", "", later(minutes=1))
    brain.record(["Bash"], kind="tool", session="s", at=later(minutes=2))
    work(ctx, "ana", 1, 3)

    decay.decay(ctx, END)

    assert names(Brain(rebuilt(ctx)).recall("quokka", min_confidence=0, at=END))[0] == "src/kept.py"
    assert "src/old.py" not in names(brain.recall("quokka", min_confidence=0, at=END))


@pytest.mark.parametrize("undo", ["erase", "revert"])
def test_what_one_person_taught_long_ago_can_still_be_undone(ctx, undo):
    work(ctx, "bia", 3, tasks={"plan the merger": ["hr/quokka.py", "src/auth.py"]})
    work(ctx, "ana", 9, 3)
    decay.decay(ctx, END)
    assert "hr/quokka.py" in names(Brain(ctx).recall("merger", at=END))

    if undo == "erase":
        erase.erase(ctx, subjects.person(ctx, "slack:bia"))
    else:
        rollback.revert(ctx, "slack:bia", NOW)

    assert traces(ctx, "quokka") == [] == Brain(ctx).recall("merger", at=END)
    assert node(ctx, "src/auth.py").accesses == 3
    assert "src/auth.py" in names(Brain(ctx).recall("login", at=END))


@pytest.mark.parametrize("undo", ["erase", "revert"])
def test_a_folded_question_that_led_to_no_use_can_still_be_undone(ctx, undo):
    bia = Brain(ctx.seen_by(Viewer("slack:bia")))
    for n in range(2):
        bia.recall("plan the quokka merger", session=f"q{n}", at=NOW)
    work(ctx, "ana", 3, 1)
    decay.decay(ctx, END)
    bare = [one.verb for one in log(ctx) if not one.items]

    if undo == "erase":
        erase.erase(ctx, subjects.person(ctx, "slack:bia"))
    else:
        rollback.revert(ctx, "slack:bia", NOW)

    assert traces(ctx, "quokka") == []
    assert bare == ["sum"]


def test_a_purge_takes_a_memorys_sum_along(ctx):
    ws = Workspace(ctx)
    first, second = ws.save("Lunch is at noon"), ws.save("Tea is at five")
    for memory in (first, second, *[ws.save(f"Note {n}") for n in range(3)]):
        ws.get(memory.id, session="s")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fold, "PERIOD", -fold.PERIOD)
        decay.decay(ctx, END)
    assert {one.memory_id for one in log(ctx) if one.verb == "sum"} == {first.id, second.id}

    ws.forget(first.id, purge=True)

    assert first.id not in {one.memory_id for one in log(ctx)}


def test_sums_are_exported_and_imported(ctx, tmp_path):
    work(ctx, "ana", 9)
    decay.decay(ctx, END)

    with destination(f"sqlite:///{tmp_path / 'there.db'}", tmp_path) as there:
        there.file("team.json", parsed(ctx))

        assert [one.items for one in log(there.ctx)] == [one.items for one in log(ctx)]
        assert rows(rebuilt(there.ctx)) == rows(rebuilt(ctx))


@pytest.mark.parametrize("renamed", [False, True])
def test_an_export_from_before_a_fold_is_not_counted_again(ctx, tmp_path, renamed):
    exports = []
    for start in (0, 6):
        work(ctx, "ana", 3, start)
        Brain(ctx.seen_by(Viewer("slack:ana"))).recall("login", session="q", at=later(minutes=2))
        exports.append(parsed(ctx))
        if renamed and not start:
            move(ctx, "src/auth.py", "src/login.py", later(minutes=3))
        work(ctx, "ana", 3, start + 3)
        decay.decay(ctx, END)
        exports.append(parsed(ctx))
    before = log(ctx)

    for export in exports:
        Importer(ctx, tmp_path).file("team.json", export)

    assert log(ctx) == before


def test_sums_are_not_added_to_the_events_that_they_stand_for(ctx, tmp_path):
    work(ctx, "ana", 9)
    with destination(f"sqlite:///{tmp_path / 'there.db'}", tmp_path) as there:
        there.file("whole.json", parsed(ctx))
        work(ctx, "bia", 3, 9)
        decay.decay(ctx, END)

        there.file("folded.json", parsed(ctx))

        assert node(there.ctx, "src/auth.py").accesses == node(ctx, "src/auth.py").accesses == 4


def test_another_workspaces_old_events_are_added_beside_sums(ctx, tmp_path):
    work(ctx, "ana", 3, tasks={"plan the move": ["hr/desks.py"]})
    with destination(f"sqlite:///{tmp_path / 'there.db'}", tmp_path) as there:
        work(there.ctx, "ana", 9, 3)
        decay.decay(there.ctx, END)

        there.file("team.json", parsed(ctx))

        assert node(there.ctx, "hr/desks.py").accesses == 3


@pytest.mark.parametrize(
    "item",
    [
        ["counts", "1;1"],
        ["counts", "1;nan;0;0"],
        ["counts", "1;0.3;0;9999"],
        ["counts", "-1;0.3;0;0"],
        ["links", "kzz;1;0"],
        ["links", f"k{2**63:x};1;0"],
    ],
)
def test_a_malformed_sum_is_refused(item):
    whole = [["file", "a.py"], ["counts", "1;1;1;0;0;0;0;0"], ["file", "b.py"]]
    assert sums.read(whole).neuron.accesses == 1

    with pytest.raises(ValueError, match=r"sum's|literal"):
        sums.read([*whole, item])
