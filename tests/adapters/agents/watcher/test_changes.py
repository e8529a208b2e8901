"""Which changes are a person's work. The tests hand over the changed names, and the time."""

import os
import time
from contextlib import suppress

import pytest

from adapters.agents.watcher import sweeps
from adapters.agents.watcher.checkout import PAUSE, Checkout
from adapters.agents.watcher.sweeps import Save
from tests.support.loopback import eventually
from tests.support.repositories import Repository

LINES = "".join(f"line {n}\n" for n in range(20))


class Desk:
    """A repository, and a watcher that is told of every path that is or was in it."""

    def __init__(self, repository):
        self.repository, self.checkout, self.names = repository, Checkout(repository.root), set()
        self.work()

    def work(self, later=0):
        root = self.repository.root
        paths = (path.relative_to(root) for path in root.rglob("*"))
        self.names |= {str(path) for path in paths if ".git" not in path.parts}
        self.checkout.notice(self.names)
        return self.checkout.take(time.time() + later, stopping=True)

    def saved(self):
        return set(work.saved) if (work := self.work()) else set()


@pytest.fixture
def shop(tmp_path):
    """Its branches have each changed one end of cart.py, and clash in tax.py."""
    shop = Repository.create(tmp_path / "shop")
    shop.write({"cart.py": LINES, ".gitignore": "build/\n"}).commit("Start", "tax.py", "pay.py")
    shop.git("switch", "-c", "clash")
    shop.commit("Tax otherwise", "tax.py")
    shop.git("switch", "-c", "other", "main")
    shop.write({"cart.py": "first\n" + LINES}).commit("Begin the cart")
    shop.git("switch", "main")
    shop.commit("End the cart", "cart.py", "tax.py")
    return shop


@pytest.mark.parametrize(
    "command",
    [
        "switch other",
        "checkout other -- cart.py",
        "restore --source other cart.py",
        "reset --hard HEAD~",
        "merge other",
        "merge clash",
        "pull --no-rebase . other",
        "rebase other",
        "cherry-pick --no-commit other",
        "revert --no-edit HEAD",
    ],
)
def test_what_git_writes_is_no_save_but_the_saves_around_it_are(shop, command):
    desk = Desk(shop)
    before = (shop.root / "cart.py").read_text(), (shop.root / "tax.py").read_text()
    shop.write({"before.py": "mine"})
    with suppress(AssertionError):  # A conflict.
        shop.git(*command.split())
    shop.write({"after.py": "mine too"})

    assert ((shop.root / "cart.py").read_text(), (shop.root / "tax.py").read_text()) != before
    assert desk.saved() == {"before.py", "after.py"}


def test_a_stash_and_its_return_are_no_saves_even_merged(shop):
    desk = Desk(shop)
    shop.write({"cart.py": (shop.root / "cart.py").read_text().replace("line 9", "9"), "n.py": "n"})
    assert desk.saved() == {"cart.py", "n.py"}
    for command in ("stash --include-untracked", "switch other", "stash pop"):
        shop.git(*command.split())
        assert desk.saved() == set(), command


def test_a_save_counts_though_committed_at_once_or_made_over_what_git_wrote(shop, tmp_path):
    for repository in (shop, shop.worktree(tmp_path / "tree")):
        desk = Desk(repository)
        repository.commit(f"Pay in {repository.root.name}", f"{repository.root.name}.py")
        assert desk.saved() == {f"{repository.root.name}.py"}
        repository.git("switch", "--detach", "other")
        repository.write({"cart.py": f"by hand in {repository.root}"})
        assert desk.saved() == {"cart.py"}


def test_git_says_what_is_ignored_and_editors_leavings_are_too(shop, tmp_path):
    (tmp_path / "home" / ".gitconfig").write_text(f"[core]\nexcludesFile = {tmp_path}/global\n")
    (tmp_path / "global").write_text("*.mine\n")
    shop.write({".git/info/exclude": "notes.md\n", "web/.gitignore": "*.js\n!app.js\n"})
    desk = Desk(shop)
    kept = {"web/app.js", ":odd [1] ação.py", "-dash.py", "swap.swift"}
    ignored = "build/a.py web/min.js notes.md a.mine .a.py.swp a.py~ 4913 .#a.py #a.py# a.py.tmp"
    shop.write({name: name for name in (*kept, *ignored.split(), "a.py___jb_tmp___")})
    assert desk.saved() == kept


def test_a_temporary_file_of_any_name_is_dropped_once_gone(shop):
    desk = Desk(shop)
    shop.write({"sedX81aZ": "new"})
    desk.checkout.notice(["sedX81aZ"])
    shop.move("sedX81aZ", "pay.py")
    assert desk.work()[1:] == (["pay.py"], [])


def test_moves_are_renames_and_a_change_of_mode_is_nothing(shop):
    shop.commit("More", "web/a.js", "web/b.js")
    shop.write({"draft.py": "never committed", "stranger.py": "unrelated"})
    for file in shop.root.glob("*.py"):
        os.utime(file, (1e9, 1e9))
    # Moving a folder leaves its files' times alone, so these can't be aged by setting them.
    eventually(lambda: time.time() > (shop.root / "web" / "b.js").stat().st_mtime + 0.2)
    shop.move("stranger.py", "../stranger.py")
    checkout = Checkout(shop.root)
    checkout.notice(["draft.py"])

    shop.git("mv", "cart.py", "basket.py")
    shop.move("draft.py", "final.py")
    shop.move("web", "site")
    shop.delete("pay.py")
    shop.move("../stranger.py", "stranger.py")
    (shop.root / "tax.py").chmod(0o755)
    changed = "cart.py basket.py draft.py final.py web site pay.py stranger.py tax.py".split()
    checkout.notice(changed, added=["site"])

    work = checkout.take(time.time(), stopping=True)
    assert not work.saved
    assert dict(work.renamed) == {
        "cart.py": "basket.py",
        "draft.py": "final.py",
        "web/a.js": "site/a.js",
        "web/b.js": "site/b.js",
    }


def test_a_branch_that_has_moved_a_folder_renames_nothing(shop):
    shop.commit("More", "web/a.js")
    shop.git("switch", "-c", "moved")
    shop.move("web", "site")
    shop.commit("Move")
    shop.git("switch", "main")
    desk = Desk(shop)
    shop.git("switch", "moved")
    desk.checkout.notice(["web", "web/a.js", "site"], added=["site"])
    assert desk.work() is None


def test_a_repositorys_filter_is_not_run_and_what_git_wrote_through_it_is_no_save(shop, tmp_path):
    ran = tmp_path / "ran"
    shop.write({".git/info/attributes": "cart.py filter=loud\n"})
    shop.git("config", "filter.loud.smudge", "tr a-z A-Z")
    shop.git("config", "filter.loud.clean", f"touch '{ran}'; tr A-Z a-z")
    desk = Desk(shop)
    shop.git("switch", "other")
    ran.unlink(missing_ok=True)

    assert (shop.root / "cart.py").read_text().startswith("FIRST")
    assert desk.saved() == set()
    assert not ran.exists()
    os.utime(shop.root / ".git", (1e9, 1e9))
    shop.write({"cart.py": "BY HAND, LATER"})
    assert desk.saved() == {"cart.py"}


def test_a_session_lasts_until_a_pause(shop):
    desk, sessions = Desk(shop), []
    for n, later in enumerate((0, PAUSE - 60, 2 * PAUSE - 120, 4 * PAUSE)):
        shop.write({f"{n}.py": f"save {n}"})
        sessions.append(desk.work(later).session)
    assert sessions[0] == sessions[1] == sessions[2] != sessions[3]


def sweep(start, *gaps):
    return [Save(start + sum(gaps[:n]), f"{n}.py") for n in range(len(gaps) + 1)]


@pytest.mark.parametrize(
    ("gaps", "apart"),
    [
        ([0.001] * 5, 0.4),
        ([0.01] * 500, 0.4),
        ([0.2, 0.3, 0.25] * 8, 0.7),
        ([1.5] * 10, 2.1),
        ([0, 0, 1.0] * 5, 2.1),
    ],
)
def test_a_sweep_at_any_pace_leaves_the_saves_beside_it(gaps, apart):
    swept = sweep(10, *gaps)
    before = [Save(9.9 - apart, "mine.py"), Save(10 - apart, "0.py")]
    after = [Save(swept[-1].at + apart, "1.py")]
    assert sweeps.by_hand(swept) == []
    assert sweeps.by_hand(before + swept + after) == before + after


def test_saving_a_few_files_at_once_or_many_slowly_is_no_sweep():
    for saves in (sweep(0, 0, 0, 0, 0), sweep(0, *[3] * 20), [Save(n, "a.py") for n in range(20)]):
        assert sweeps.by_hand(saves) == saves


def test_judgement_waits_for_a_sweep_to_end_but_not_for_a_busy_log():
    assert not sweeps.is_over(sweep(0, 1), 2)
    assert sweeps.is_over(sweep(0, 1), 4)
    assert not sweeps.is_over(sweep(0, *[1] * 60), 61)
    assert sweeps.is_over([Save(n, "out.txt") for n in range(20)], 19.5)
