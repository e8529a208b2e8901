from datetime import UTC, datetime

import pytest

from memory_core import locations
from memory_core.hebbian import bootstrap
from memory_core.hebbian.graph import visible
from memory_core.hebbian.recall import reports
from tests.support.graphs import names, node, rows, weights
from tests.support.repositories import Repository, write
from tests.support.traces import traces


@pytest.fixture
def shop(tmp_path):
    shop = Repository.create(tmp_path / "shop", remote="git@example.com:acme/shop.git")
    shop.commit("Add the login form", "src/auth.py", "web/form.js")
    shop.commit("Round invoice totals", "billing/invoice.py", "billing/tax.py")
    shop.commit("Expire the login", "src/auth.py", "web/form.js")
    return shop


def seed(ctx, repository, **options):
    options = {"commits": 100, "with_imports": False, "channel": None} | options
    return bootstrap.from_repository(ctx, repository.root, progress=lambda *_: None, **options)


def test_history_is_learned_once_however_often_it_is_read(ctx, brain, shop, tmp_path):
    assert seed(ctx, shop).commits == 3
    learned = rows(ctx)

    assert seed(ctx, shop.clone(tmp_path / "clone")).commits == 0
    assert rows(ctx) == learned
    assert names(brain.related("src/auth.py", project=shop.root)) == ["web/form.js"]
    assert names(brain.recall("invoice", project=shop.root))[0] == "billing/invoice.py"
    shop.commit("Use password=quokka123 in CI", "ci.yml")
    assert (seed(ctx, shop).commits, traces(ctx, "quokka")) == (1, [])


def test_seeding_lowers_nothing_that_was_learned(ctx, brain, shop):
    shop.write({"src/auth.py": "import tokens\n", "src/tokens.py": ""}).commit("Import tokens")
    now = datetime.now(UTC)
    brain.record(["src/auth.py", "src/tokens.py"] * 20, context="zebra", project=shop.root, at=now)
    before = node(ctx, "src/auth.py", now)

    seed(ctx, shop, with_imports=True)

    after = node(ctx, "src/auth.py", now)
    assert (after.myelin >= before.myelin, after.accesses) == (True, before.accesses + 3)
    assert names(after.links)[0] == "src/tokens.py"
    assert set(names(brain.recall("zebra"))[:2]) == {"src/auth.py", "src/tokens.py"}


def test_an_import_is_strong_enough_to_be_suggested_and_goes_with_its_line(ctx, brain, tmp_path):
    app = Repository.create(tmp_path / "app")
    app.write({"web/cart.ts": "import { tax } from '../lib/money'", "lib/money.ts": ""})

    assert seed(ctx, app, with_imports=True).links == 1
    assert names(brain.related("web/cart.ts", project=app.root)) == ["lib/money.ts"]
    seed(ctx, app.write({"web/cart.ts": ""}), with_imports=True)
    assert reports.figures(ctx)["synapses"] == 0


def test_renames_and_deletions_in_the_history_are_followed(ctx, brain, shop):
    shop.move("src/auth.py", "src/signin.py")
    shop.commit("Rename")
    shop.move("src/signin.py", "core/entry.py")
    shop.delete("billing/tax.py")
    shop.commit("Tidy")

    assert seed(ctx, shop).renames == 2

    assert names(brain.related("web/form.js", project=shop.root)) == ["core/entry.py"]
    known = set(names(brain.recall("login invoice", min_confidence=0)))
    assert known == {"core/entry.py", "web/form.js", "billing/invoice.py"}
    assert seed(ctx, shop).renames == 0


def test_a_path_that_is_used_again_starts_a_new_life(ctx, shop):
    shop.move("src/auth.py", "src/signin.py")
    shop.commit("Rename")
    shop.commit("Add another", "src/auth.py")

    seed(ctx, shop)

    assert (list(weights(ctx, "src/signin.py")), weights(ctx, "src/auth.py")) == (
        ["web/form.js"],
        {},
    )


def test_a_rename_takes_along_what_was_recorded_in_private_too_and_its_fixes(ctx, brain, shop):
    brain.record(["src/auth.py", "hr/pay.py"], project=shop.root, channel="slack:CBOARD")
    brain.resolve("KeyError: 'token'", files=["src/auth.py"], project=shop.root)
    shop.move("src/auth.py", "src/signin.py")
    shop.commit("Rename")

    bootstrap.follow(ctx, locations.project_at(shop.root))

    assert names(brain.related("hr/pay.py", project=shop.root)) == ["src/signin.py"]
    assert brain.fixes("KeyError: 'token'")[0].files == ("src/signin.py",)


def test_notes_are_linked_and_found_by_their_headings(ctx, brain, tmp_path):
    notes = {
        "Deploy.md": "# Canary releases\nSee [[rollback]].",
        "ops/Rollback.md": "",
        "Lunch.md": "",
    }
    vault = write(tmp_path / "vault", notes)
    stages = []

    for _ in range(2):
        done = bootstrap.from_notes(
            ctx, vault, channel=None, progress=lambda *step: stages.append(step)
        )

    assert (done.notes, done.links, ("Reading notes", 3, 3) in stages) == (3, 1, True)
    assert names(brain.related("Deploy.md")) == ["ops/Rollback.md"]
    assert names(brain.recall("canary"))[0] == "Deploy.md"


def follow(ctx, repository):
    bootstrap.follow(ctx, locations.project_at(repository.root))


def test_a_side_branch_renames_nothing_until_it_is_merged(ctx, brain, shop):
    seed(ctx, shop)
    shop.git("switch", "--create", "attempt")
    shop.move("src/auth.py", "src/signin.py")
    shop.delete("billing/tax.py")
    shop.commit("Try")

    follow(ctx, shop)
    assert names(brain.related("web/form.js")) == ["src/auth.py"]
    assert names(brain.related("billing/invoice.py")) == ["billing/tax.py"]

    shop.git("branch", "--force", "main")
    follow(ctx, shop)
    assert names(brain.related("web/form.js")) == ["src/signin.py"]


def test_a_revert_brings_back_what_was_renamed_or_deleted(ctx, brain, shop):
    seed(ctx, shop)
    shop.move("src/auth.py", "src/signin.py")
    shop.delete("billing/tax.py")
    shop.commit("Tidy")
    follow(ctx, shop)
    assert brain.related("billing/invoice.py") == []
    shop.git("revert", "--no-edit", "HEAD")

    follow(ctx, shop)

    assert names(brain.related("web/form.js")) == ["src/auth.py"]
    assert names(brain.related("billing/invoice.py")) == ["billing/tax.py"]
    settled = [graph.expired for graph in graphs_of(ctx)]
    follow(ctx, shop)
    assert [graph.expired for graph in graphs_of(ctx)] == settled


def graphs_of(ctx):
    with visible.looking(ctx) as seen:
        return seen.graphs


def test_a_repository_keeps_its_graph_as_it_gains_a_commit_and_a_remote(ctx, brain, tmp_path):
    app = Repository.create(tmp_path / "app")
    brain.resolve("KeyError: 'token'", files=["a.py", "b.py"], project=app.root)
    app.commit("Start", "a.py")
    follow(ctx, app)
    sibling = app.clone(tmp_path / "blog")
    sibling.git("remote", "set-url", "origin", "git@example.com:acme/blog.git")
    follow(ctx, sibling)
    app.git("remote", "add", "origin", "git@example.com:acme/shop.git")

    follow(ctx, app)

    assert names(brain.related("a.py", project=app.root)) == ["b.py"]
    assert brain.fixes("KeyError: 'token'")[0].project == "example.com/acme/shop"
    assert [(one.key, one.name) for one in reports.projects(ctx)] == [
        ("example.com/acme/shop", "shop")
    ]


@pytest.mark.parametrize("said", ["signin.py", "/home/rui/shop/src/signin.py", "src/auth.py"])
def test_a_path_from_the_chat_is_the_projects_file(ctx, brain, shop, said):
    shop.move("src/auth.py", "src/signin.py")
    shop.commit("Rename")
    seed(ctx, shop)
    brain.record([said], context="quokka outage")

    found = brain.recall("quokka outage")

    assert [(one.name, one.project) for one in found] == [
        ("src/signin.py", "example.com/acme/shop")
    ]
