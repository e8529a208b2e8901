import subprocess
import sys
from datetime import datetime

import pytest

from memory_core import Hub, InvalidInputError, LimitError
from memory_core.hebbian.graph import visible
from memory_core.hebbian.recall import reports
from memory_core.store.graph import events
from tests.support.graphs import NOW, names, node
from tests.support.repositories import Repository
from tests.support.traces import traces

RECORDER = """
import sys
from memory_core import Hub
with Hub.open(sys.argv[1]) as hub:
    for n in range(10):
        hub.workspace().brain.record(["a.py", "b.py"], session=f"{sys.argv[2]}-{n}", context="race")
"""


@pytest.fixture
def shop(brain):
    for subject, *files in (
        ("fix login redirect", "src/auth.py", "src/session.py"),
        ("round invoice totals", "billing/invoice.py", "billing/tax.py"),
        ("describe the install", "README.md"),
    ):
        brain.record(files, context=subject, session=subject)
    return brain


def test_one_use_is_enough_to_be_recalled_with_a_reason(shop):
    found = shop.recall("the login is broken")

    assert set(names(found)) == {"src/auth.py", "src/session.py"}
    assert all(one.kind == "file" and "used for “login”" in one.why for one in found)
    (partner,) = shop.related("src/auth.py")
    assert (partner.name, "used with src/auth.py" in partner.why) == ("src/session.py", True)


@pytest.mark.parametrize("query", ["where is the pricing page", "xyzzy plugh", "the", "?!", "項目"])
def test_a_busy_file_does_not_answer_an_unrelated_question(shop, query):
    for number in range(8):
        shop.record(["src/hub.py"] * 50, session=str(number))

    assert shop.recall(query) == []
    assert max(one.confidence for one in shop.recall(query, min_confidence=0)) <= 0.1
    assert shop.related("elsewhere/unknown.rs") == []


def test_a_hub_does_not_outrank_the_file_that_was_asked_for(shop):
    for number in range(30):
        shop.record(["CHANGELOG.md", f"src/part{number}.py"], context=f"change part{number}")

    assert names(shop.recall("invoice totals"))[0] == "billing/invoice.py"
    assert "CHANGELOG.md" not in names(shop.recall("invoice totals"))


def test_reading_alone_makes_a_file_findable(shop):
    shop.record(["web/userProfile.ts"] * 50)
    shop.record(["lib/authorization.go"])

    assert names(shop.recall("profile")) == ["web/userProfile.ts"]
    assert "lib/authorization.go" in names(shop.recall("author", min_confidence=0, limit=2))


def test_a_sessions_question_is_what_its_files_were_used_for(ctx, shop):
    shop.recall("why do webhooks time out", session="s")
    shop.record(["jobs/deliver.py"], session="s")

    assert names(shop.recall("webhook timeouts")) == ["jobs/deliver.py"]
    assert reports.sessions(ctx, "", 1)[0].intent == "why do webhooks time out"


@pytest.mark.parametrize("query", ["autenticacao", "autenticação?", "AUTENTICAÇÕES"])
def test_accents_punctuation_and_endings_make_no_difference(shop, query):
    shop.record(["src/entrada.py"], context="corrige a autenticação")

    assert names(shop.recall(query)) == ["src/entrada.py"]


def test_spreading_reaches_files_through_a_well_connected_one(shop):
    shop.record([f"misc/f{number}.py" for number in range(20)] + ["core/cache.py"])
    for _ in range(6):
        shop.record(["core/cache.py", "deploy/redis.conf"])
        shop.record(["deploy/redis.conf", "ops/alerts.yml"])
    shop.record(["core/cache.py"], context="eviction storm")

    found = shop.recall("eviction storm")
    assert names(found)[:2] == ["core/cache.py", "deploy/redis.conf"]
    assert found[1].why == "used with core/cache.py"
    second = shop.related("core/cache.py", min_confidence=0, limit=30)
    assert {one.name: one.why for one in second}[
        "ops/alerts.yml"
    ] == "reached through deploy/redis.conf"


def test_an_answer_keeps_to_its_token_budget(brain):
    brain.record([f"docs/page{number}.md" for number in range(20)], context="manual")

    found = brain.recall("manual", min_confidence=0, limit=20, token_budget=60)

    assert 0 < len(found) < 20
    assert sum(len(one.name + one.why) for one in found) <= 60 * 4


def test_the_current_project_comes_first_and_namesakes_stay_apart(brain):
    for _ in range(10):
        brain.record(["src/auth.py", "src/ldap.py"], context="login", project="intranet")
    brain.record(["src/auth.py", "src/cart.py"], context="login", project="shop")

    found = brain.recall("login", project="shop", min_confidence=0)

    assert [one.project for one in found] == ["shop", "shop", "intranet", "intranet"]
    assert names(brain.related("src/auth.py", project="shop", min_confidence=0)) == ["src/cart.py"]
    assert {one.project for one in brain.recall("login")} == {"shop", "intranet"}


def test_every_spelling_of_a_file_in_any_checkout_is_one_neuron(ctx, brain, tmp_path):
    shop = Repository.create(tmp_path / "app")
    shop.commit("Start", "src/auth.py")
    namesake = Repository.create(tmp_path / "other" / "app")
    namesake.commit("Start", "src/auth.py")
    copies = (shop.clone(tmp_path / "clone"), shop.worktree(tmp_path / "tree"), namesake)

    brain.record(
        ["src/auth.py", "./src/auth.py", "lib/../src/auth.py", "src\\auth.py"], project=shop.root
    )
    brain.record([copy.root / "src/auth.py" for copy in (shop, *copies)])

    found = reports.around(ctx, "", NOW, "src/auth.py", depth=0)
    assert ([one.accesses for one in found], reports.figures(ctx)["neurons"]) == ([7, 1], 2)


def test_secrets_are_masked_wherever_they_are_given(ctx, brain):
    command = "PGPASSWORD=quokka123 psql -h db"
    brain.record([command], kind="tool", context=command, session="s")
    brain.record([f"Error: {command} failed"], kind="error")
    brain.resolve(f"Error: {command} failed", note=f"run {command} again")
    brain.recall(command, session="t")

    assert traces(ctx, "quokka") == []


@pytest.mark.parametrize(
    ("names", "options", "cause"),
    [
        (["a.py", ""], {}, "path is empty"),
        (["a.py", "./"], {}, "names no file"),
        (["a.py", 3], {}, "must be text"),
        (["a\0.py"], {}, "NUL"),
        ("a.py", {}, "as a list"),
        ([], {}, "at least one"),
        (["a.py"], {"kind": "folder"}, "file, tool or error"),
        (["a.py"], {"at": "today"}, "must be a datetime"),
        (["a.py"], {"channel": "general"}, "slack:C123"),
        (["a" * 1001], {}, "1,000 characters"),
        (["a.py"] * 10_001, {}, "10,000 names"),
    ],
)
def test_bad_input_is_refused_whole_with_its_cause(sqlite_url, names, options, cause):
    with Hub.open(sqlite_url) as hub:
        with pytest.raises(InvalidInputError, match=cause):
            hub.workspace().brain.record(names, **options)
        assert hub.workspace().stats().neurons == 0


def test_odd_names_and_times_are_stored_as_they_are(brain):
    odd = ["docs/Ação 🧠.md", "DOCS/ação 🧠.md", "it's; DROP TABLE--.sql", ".env", "x" * 1000]
    brain.record(odd, context="🧠 %_", at=datetime.fromisoformat("1960-01-01T00:00Z"))

    assert set(names(brain.related(odd[0], min_confidence=0))) == set(odd[1:])
    with pytest.raises(LimitError):
        brain.recall("x" * 10_001)


def test_files_can_be_recalled_by_meaning_once_embedded(sqlite_url, local_model):
    with Hub.open(sqlite_url) as hub:
        ws = hub.workspace()
        ws.configure("embedding_model", "local")
        ws.brain.record(["src/auth/login.py"], context="check the user's password")
        ws.brain.record(["billing/invoice.py"], context="round the totals")
        assert ws.brain.recall("senha do usuário") == []

        ws.embed()

        (found,) = ws.brain.recall("senha do usuário")
        assert (found.name, found.why) == ("src/auth/login.py", "close in meaning")
        assert ws.brain.recall("receita de bolo de cenoura") == []


def test_the_work_of_a_record_and_a_recall_does_not_grow_with_the_graph(sqlite_url):
    """Counted in steps of SQLite's virtual machine, which no clock or load can move."""
    from sqlalchemy import event
    from sqlalchemy.pool import Pool

    steps, costs = [0], []

    def count(connection, _record):
        connection.set_progress_handler(lambda: steps.__setitem__(0, steps[0] + 1), 100)

    event.listen(Pool, "connect", count)
    try:
        with Hub.open(sqlite_url) as hub:
            for size in (100, 1000):
                brain = hub.workspace(str(size)).brain
                for start in range(0, size, 10):
                    brain.record(["Read"], kind="tool", session="s")
                    brain.record([f"d{start}/f{start + n}" for n in range(10)], session="s")
                steps[0] = 0
                brain.record(["Read"], kind="tool", session="s")
                brain.record(["d50/f55"], session="s", context="login")
                brain.recall("login")
                brain.predict(session="s")
                costs.append(steps[0])
    finally:
        event.remove(Pool, "connect", count)

    assert 0 < costs[1] < 1.5 * costs[0]


@pytest.mark.slow
def test_eight_processes_recording_at_once_lose_no_event(ctx, database_url):
    recorders = [
        subprocess.Popen([sys.executable, "-c", RECORDER, database_url, str(n)]) for n in range(8)
    ]

    assert [recorder.wait(300) for recorder in recorders] == [0] * 8
    assert (node(ctx, "a.py").accesses, node(ctx, "b.py").accesses) == (80, 80)
    with visible.looking(ctx) as seen:
        assert [graph.tick for graph in seen.graphs] == [80]
        assert len(list(events.in_order(seen.connection, ctx.workspace_id, "", [0]))) == 80


def test_a_word_that_any_task_may_have_points_to_no_file(shop):
    assert shop.recall("fix the pricing page") == []
    assert "src/auth.py" in names(shop.recall("fix the login"))


def test_any_limit_will_do(shop):
    assert names(shop.related("src/auth.py", limit=10**30)) == ["src/session.py"]
    assert len(shop.recall("login", limit=10**30)) == 2
