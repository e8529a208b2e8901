"""One file has one name, and one repository one key, however they are spelled."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core.locations import MAX_KEY, Project, locate, project_at, tidy_path
from tests.support.repositories import Repository


@pytest.fixture
def shop(tmp_path):
    repository = Repository.create(tmp_path / "shop")
    repository.commit("Add the cart", "src/cart.py")
    return repository


def key(repository):
    return project_at(repository.root).key


@pytest.mark.parametrize(
    "remote",
    [
        "https://git.example/acme/shop",
        "https://Git.EXAMPLE:8443/acme/shop.git/",
        "https://ana:hunter2@git.example/acme/shop.git",
        "https://ana:hu/nt@er#2@git.example/acme/shop.git",
        "https://git.example/acme/shop.git?token=hunter2",
        "ssh://git@git.example:2222/acme/shop.git",
        "git@git.example:acme/shop.git",
        "git.example:/acme/shop",
        "git://git.example/acme/shop",
    ],
)
def test_every_spelling_of_a_remote_gives_one_key(tmp_path, remote):
    root = Repository.create(tmp_path / "checkout", remote=remote).root
    assert project_at(root) == Project("git.example/acme/shop", "shop", root)


def test_origin_comes_before_the_first_remote(shop):
    shop.git("remote", "add", "upstream", "git@git.example:acme/shop")
    shop.git("remote", "add", "fork", "git@git.example:bia/shop")
    assert key(shop) == "git.example/acme/shop"
    shop.git("remote", "add", "origin", "git@git.example:ana/shop")
    assert key(shop) == "git.example/ana/shop"


def test_long_addresses_give_short_keys_that_still_differ(tmp_path):
    keys = {
        key(Repository.create(tmp_path / end, remote=f"https://git.example/{'x' * 300}/{end}"))
        for end in "ab"
    }
    assert [len(each) for each in keys] == [MAX_KEY, MAX_KEY]


@pytest.mark.parametrize("remote", [None, "git@git.example:acme/shop.git"])
def test_clones_and_worktrees_share_the_key_and_the_name(shop, tmp_path, remote):
    if remote:
        shop.git("remote", "add", "origin", remote)
    bare = shop.clone(tmp_path / "a #1; b.git", "--bare")
    by_url = Repository.create(tmp_path / "by-url", remote=bare.root.as_uri())
    relative = Repository.create(tmp_path / "relative", remote="../shop")
    for copy in (bare.clone(tmp_path / "copy"), shop.worktree(tmp_path / "fix"), by_url, relative):
        assert project_at(copy.root) == Project(key(shop), "shop", copy.root)


def test_a_clone_keeps_its_key_when_its_source_is_gone(shop, tmp_path):
    copy = shop.clone(tmp_path / "copy")
    first = shop.git("rev-parse", "HEAD")
    shutil.rmtree(shop.root)
    assert key(copy) == f"git:{first}"


def test_repositories_that_name_each_other_share_a_key(shop, tmp_path):
    copy = shop.clone(tmp_path / "copy")
    before = key(shop)
    shop.git("remote", "add", "origin", copy.root)
    assert key(shop) == key(copy) == before


def test_an_orphan_branch_does_not_change_the_key(shop):
    before = key(shop)
    shop.git("checkout", "--orphan", "pages")
    assert key(shop) == before
    shop.commit("Publish", "index.html")
    assert key(shop) == before


@pytest.mark.parametrize("committed", [False, True])
def test_unrelated_repositories_differ_whatever_their_names(tmp_path, committed):
    repositories = [Repository.create(tmp_path / at) for at in ("r/app", "r/app-old", "s/app")]
    for repository in repositories if committed else ():
        repository.commit("Start", "main.py")
    assert len(set(map(key, repositories))) == 3


def test_the_repository_of_a_running_git_hook_does_not_interfere(shop, tmp_path, monkeypatch):
    before = key(shop)
    other = Repository.create(tmp_path / "other")
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(other.root / ".git/objects"))
    assert key(shop) == before


def test_a_project_is_found_without_git(shop, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert key(shop).startswith("path:")


def test_the_innermost_repository_holds_a_file_even_a_deleted_one(shop):
    inner = Repository.create(shop.root / "plugins/pay")
    (shop.root / "src/.git").mkdir()
    assert project_at(inner.root / "gone/gone.py").root == inner.root
    assert project_at(shop.root / "src/cart.py").root == shop.root


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        (" ./src//a/../cart.py\n", "src/cart.py"),
        ("src\\cart.py", "src/cart.py"),
        ("//srv/docs/", "/srv/docs"),
        ("../cart.py", "../cart.py"),
        ("ac\u0327a\u0303o.md", "ação.md"),
        *[(nothing, "") for nothing in ("", " ", ".", "./", "/", "//", "a/..", "a\0b")],
    ],
)
def test_a_path_has_one_tidy_spelling(text, tidy):
    assert tidy_path(text) == tidy


@given(st.text("./\\ a"))
def test_tidying_twice_changes_nothing(text):
    assert tidy_path(tidy_path(text)) == tidy_path(text)


def test_every_spelling_of_a_file_gives_one_answer(shop, tmp_path):
    worktree = shop.worktree(tmp_path / "fix")
    (Path.home() / "code").symlink_to(shop.root / "src")
    for path in (
        "cart.py",
        "./cart.py",
        "..\\src\\cart.py",
        "gone/../cart.py",
        "~/code/cart.py",
        "~/code/../src/cart.py",
        f"{shop.root}/src/cart.py",
        f"{worktree.root}/src/cart.py",
    ):
        project, within = locate(path, shop.root / "src")
        assert (project.key, within) == (key(shop), "src/cart.py"), path


def test_a_link_to_a_file_keeps_its_own_name(shop, tmp_path):
    (shop.root / "settings.toml").symlink_to(tmp_path / "elsewhere.toml")
    assert locate("settings.toml", shop.root)[1] == "settings.toml"


def test_outside_a_repository_a_path_is_relative_only_under_the_base(tmp_path):
    base = tmp_path / "notes"
    assert locate(f"{base}/a/b.md", base) == (None, "a/b.md")
    assert locate("../notes-old/b.md", base) == (None, f"{tmp_path}/notes-old/b.md")
    assert locate("", base) == (None, "")


@pytest.mark.parametrize("name", ["~$report.docx", "x" * 5000, "loop/a.py", "src/cart.py/a"])
def test_odd_paths_are_located_like_any_other(shop, name):
    (shop.root / "loop").symlink_to("loop")
    assert locate(name, shop.root)[1] == name


def test_a_checkout_with_a_remote_is_located_without_starting_a_program(shop):
    shop.git("remote", "add", "origin", "git@git.example:acme/shop")
    check = (
        "import sys; from memory_core.locations import Path, locate;"
        "assert locate('a.py', Path(sys.argv[1]))[0] and 'subprocess' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", check, shop.root], check=True)
