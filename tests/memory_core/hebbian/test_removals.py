"""What is taken back leaves the graph at once, and leaves it as a rebuild would."""

import random
from dataclasses import asdict

import pytest

from memory_core import Brain, Viewer, Workspace
from memory_core.authorship import messages
from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import event_log, rebuild, sessions, visible
from memory_core.hebbian.learn import record
from memory_core.memories import forget, review, save
from memory_core.model import Draft, Turn
from memory_core.store.chat import directory, threads
from memory_core.store.graph import graphs, rows
from memory_core.store.graph.rows import Link, Neuron, Session, Synapse, Trigger
from memory_core.store.memory import provenance
from tests.support.graphs import NOW, later, names, node, rebuilt, set_public, weights
from tests.support.statements import recorded_statements
from tests.support.traces import traces

BACKEND = "slack:CBACK"
WORDS = ["login", "cache", "invoice", "deploy", "queue", "token", "backup", "locale"]
FILES = [f"{folder}/{word}.py" for folder in ("src", "lib") for word in WORDS[:6]]
# What does not add up, or tells when and in what order.
ESTIMATED = {"weight", "myelin", "fired_at", "ticks", "contexts", "level", "recent", "state"}


class Channel:
    def __init__(self, ctx):
        set_public(ctx, BACKEND, True)
        self.ctx, self.id = ctx, ctx.channel_by_ref(BACKEND).id
        self.agent = ctx.seen_by(Viewer("slack:kiro", "agent", [BACKEND]))

    def say(self, text, thread="t", minute=0):
        at, here = later(minutes=minute), self.ctx.workspace_id
        draft = Draft(text, channel=BACKEND, thread=thread, created_at=at)
        with self.ctx.write() as connection:
            kind = "run" if thread.startswith("run") else "thread"
            threads.ensure(connection, here, self.id, thread, at, kind)
            (saved,) = save.save_all(self.agent, [draft], origin="captured")
            source = {str(saved.memory.id): saved.stored.actor_id}
            provenance.add_sources(connection, here, saved.memory.id, self.id, source)
        return saved.memory.id

    def delete(self, number):
        messages.delete(self.ctx, self.id, [str(number)])

    def edit(self, number, text):
        messages.edit(self.ctx, self.id, str(number), Turn("kiro", text))


@pytest.fixture
def channel(ctx):
    return Channel(ctx)


def stored(ctx):
    with ctx.read() as connection:
        return graphs.every(connection, ctx.workspace_id)


def counts(ctx):
    found = {}
    with visible.looking(ctx) as seen:
        for graph in seen.graphs:
            found[graph.id, "files"], found[graph.id, "words"] = graph.files, graph.words
            for shape in (Neuron, Synapse, Trigger, Link, Session):
                for row in map(asdict, rows.every(seen.connection, shape, graph.id)):
                    key = (graph.id, shape.__name__, *map(row.get, ("id", "source", "target")))
                    key += tuple(row.pop(name, "") for name in ("kind", "name", "intent"))
                    found |= {(*key, name): float(row[name]) for name in row.keys() - ESTIMATED}
                    if "level" in row:
                        found[*key, "count"] = plasticity.counted(row["level"], graph.tick)
    return found


def assert_as_rebuilt(ctx, rebuilds=0):
    """A rebuild's clock skips the sessions that are gone, so counts fade a little otherwise."""
    assert {graph.expired for graph in stored(ctx)} == {rebuilds}
    revised, exact = counts(ctx), counts(rebuilt(ctx))
    pairs = {key: (revised.get(key), exact.get(key)) for key in revised | exact}
    assert {k: (a, b) for k, (a, b) in pairs.items() if a != pytest.approx(b, 0.02, 1e-6)} == {}


@pytest.mark.parametrize("seed", range(4))
def test_any_removals_leave_the_counts_of_a_rebuild(ctx, channel, seed):
    chance, standing, forgotten = random.Random(seed), [], []

    def text():
        said, files = chance.sample(WORDS, 3), chance.sample(FILES, chance.randint(1, 3))
        return f"The {' '.join(said)} number {chance.randrange(10**6)} is in {' and '.join(files)}"

    for step in range(40):
        # Some arrive late, and a thread grows far longer than a window.
        minute = step - chance.choice([0, 0, 0, 7.5])
        standing.append(channel.say(text(), chance.choice(["t", "t", "t", "u", "run:1"]), minute))
    for _ in range(20):
        number = standing.pop(chance.choice([0, -1, chance.randrange(len(standing))]))
        match chance.choice(["delete", "edit", "forget", "purge", "restore"]):
            case "delete":
                channel.delete(number)
            case "edit":
                channel.edit(number, text())
                standing.append(number)
            case "forget":
                forget.forget(ctx, number)
                forgotten.append(number)
            case "purge":
                messages.purge(ctx, forgotten.pop() if forgotten else number)
            case "restore" if forgotten:
                standing.append(forget.restore(ctx, forgotten.pop()).memory.id)

    assert_as_rebuilt(ctx)


def test_an_opening_takes_its_words_from_the_whole_thread(ctx, brain, channel):
    opening = channel.say("The quokka merger breaks hr/quokka.py and src/auth.py")
    for n in range(1, 15):
        channel.say(f"Checked part {n} in src/auth.py and src/part{n}.py", minute=n)
    assert "src/part14.py" in names(brain.recall("merger", min_confidence=0, limit=50, at=NOW))

    channel.delete(opening)

    assert traces(ctx, "quokka") == traces(ctx, "merger") == []
    assert not any(
        "merger" in one.why for one in brain.recall("merger", min_confidence=0, limit=50)
    )
    assert_as_rebuilt(ctx)


@pytest.mark.parametrize("other", ["message", "edit", "agent"])
def test_an_error_loses_the_spelling_of_a_message_that_is_gone(ctx, brain, channel, other):
    error = "FileNotFoundError: No such file or directory: '/home/{}/notes'".format
    first = channel.say(error("quokka"))
    if other == "message":
        channel.say(error("ana"), "u", 1)
    elif other == "agent":
        brain.record([error("ana")], kind="error", at=later(minutes=1))

    if other == "edit":
        channel.edit(first, error("ana"))
    else:
        channel.delete(first)

    assert traces(ctx, "quokka") == []
    assert_as_rebuilt(ctx, rebuilds=int(other == "agent"))


def test_a_thread_that_was_learned_out_of_order_is_rebuilt(ctx, brain, channel, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(sessions, "has_gone_on", lambda *_: False)
        reply = channel.say("The quokka is in src/a.py", minute=1)
        channel.say("The opening is in src/b.py")

    channel.delete(reply)

    assert traces(ctx, "quokka") == [] == brain.recall("quokka", at=NOW)
    assert_as_rebuilt(ctx, rebuilds=1)


def test_a_deletion_weakens_what_the_message_strengthened(ctx, channel):
    said = [channel.say(f"Try {n}: src/a.py needs src/b.py", f"t{n}", n) for n in range(4)]
    before, strong = node(ctx, "src/a.py"), weights(ctx, "src/a.py")["src/b.py"]

    channel.delete(said[1])

    revised = node(ctx, "src/a.py").myelin, weights(ctx, "src/a.py")["src/b.py"]
    assert revised[0] < before.myelin and revised[1] < strong
    exact = node(rebuilt(ctx), "src/a.py").myelin, weights(ctx, "src/a.py")["src/b.py"]
    assert revised == pytest.approx(exact, rel=0.05)


def test_a_purge_takes_the_openings_of_a_memory_along(ctx, channel):
    first, second = (channel.say(f"Note {n} on src/a.py", f"t{n}") for n in range(2))
    for number in (first, second):
        Workspace(ctx).get(number, session="s")
    forget.forget(ctx, first)

    messages.purge(ctx, first)

    assert {key[2] for key in counts(ctx) if key[1] == "Neuron"} == {
        key[2] for key in counts(rebuilt(ctx)) if key[1] == "Neuron"
    }


def test_a_rejected_capture_teaches_nothing(ctx, channel):
    number = channel.say("The login is in src/auth.py")
    with ctx.write() as connection:
        save.touch(ctx, connection, number, proposed=True)

    review.reject(ctx, number)

    assert Brain(ctx).recall("login", min_confidence=0) == []
    assert_as_rebuilt(ctx)


def test_a_deletion_reads_nothing_of_other_threads(ctx, channel):
    def statements(thread):
        said = [channel.say(f"See {thread}/a.py, part {n}", thread, n) for n in range(3)]
        with recorded_statements() as sent:
            channel.delete(said[1])
        return len(sent)

    statements("warm")
    alone = statements("first")
    for n in range(30):
        channel.say(f"See src/f{n}.py and src/g.py", f"other{n}")

    assert statements("last") <= alone + 2


def test_a_rename_moves_a_file_with_all_that_it_has_learned(ctx, brain):
    for session in "abc":
        brain.record(
            ["src/a.py", "src/b.py", "src/c.py"], session=session, context=session * 5, at=NOW
        )
    brain.record(["src/a.py"], context="quokka", at=NOW)
    with ctx.write() as connection:
        base = record.event(ctx, connection, None, later(minutes=1), project="")
        swap = [("src/a.py", "src/b.py"), ("src/b.py", "src/a.py"), ("src/c.py", "src/d.py")]
        event_log.log_moves(ctx, connection, [base._replace(verb="move", items=swap)])

    assert names(brain.recall("quokka", at=NOW))[0] == "src/b.py"
    assert_as_rebuilt(ctx)


class TestALongRebuild:
    @pytest.fixture(autouse=True)
    def in_small_steps(self, ctx, channel, monkeypatch):
        self.said = [channel.say(f"Part {n} is in src/f{n}.py", f"t{n % 2}", n) for n in range(6)]
        for name, value in {"_SHORT": 1, "_STEP_SECONDS": -1, "_ROWS_A_STEP": 100}.items():
            monkeypatch.setattr(rebuild, name, value)
        rebuild.in_background.add(ctx.db)
        with ctx.write() as connection:
            event_log.reconsider_all(ctx, connection)

    def test_no_reader_waits_for_it_or_sees_its_graph(self, ctx, brain):
        assert brain.recall("part", min_confidence=0) == []
        assert stored(ctx)[0].is_clearing

        rebuild.settle(ctx)
        assert len(brain.recall("part", min_confidence=0, limit=10)) == 6

    def test_what_happens_meanwhile_is_neither_lost_nor_brought_back(self, ctx, brain, channel):
        rebuild.settle(ctx, lambda: (stored(ctx)[0].replayed_at or NOW) >= later(minutes=2))
        for number in (self.said[0], self.said[5]):
            channel.delete(number)
        channel.say("An early one is in src/early.py", "t1", 1.5)
        channel.say("A late one is in src/late.py", "t0", 9)
        rebuild.settle(ctx)

        found = set(names(brain.recall("any", min_confidence=0, limit=10)))
        assert found == {f"src/{name}.py" for name in ("f1", "f2", "f3", "f4", "early", "late")}
        assert_as_rebuilt(ctx, rebuilds=1)

    def test_a_channel_that_turns_private_meanwhile_starts_it_again(self, ctx):
        rebuild.settle(ctx, lambda: (stored(ctx)[0].replayed_at or NOW) >= later(minutes=2))
        with ctx.write() as connection:
            directory.update_channel(connection, ctx.channel_by_ref(BACKEND).id, public=False)
        rebuild.settle(ctx)

        assert Brain(ctx.seen_by(Viewer("slack:ana"))).recall("part", min_confidence=0) == []
        assert len(Brain(ctx).recall("part", min_confidence=0, limit=10)) == 6
