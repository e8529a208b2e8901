"""A repository's choice outlasts the changes of its key."""

import shutil

import pytest

from adapters.agents import checkouts, destination, flushing, spool
from tests.support.repositories import Repository

REMOTE = "git@example.com:me/diary.git"


@pytest.fixture
def diary(tmp_path):
    return Repository.create(tmp_path / "diary")


def project(repository):
    return checkouts.project_at(repository.root)


def channel(repository):
    return destination.channel_for(project(repository))


@pytest.mark.parametrize("chosen", [None, "slack:C9"])
@pytest.mark.parametrize("url", ["", "http://127.0.0.1:1"])
def test_it_outlasts_a_first_commit_and_a_remote(diary, tmp_path, monkeypatch, url, chosen):
    monkeypatch.setenv("RELEMBRA_URL", url)
    destination.enable(project(diary), "slack:C9")
    if not chosen:
        destination.disable(project(diary))
    diary.commit("Start", "a.md")
    assert channel(diary) == chosen
    diary.git("remote", "add", "origin", REMOTE)
    clone = Repository.create(tmp_path / "clone", remote=REMOTE)
    assert {channel(one) for one in (diary, clone, diary.worktree(tmp_path / "tree"))} == {chosen}
    assert channel(Repository.create(tmp_path / "other")) == (None if url else "public")


def test_a_later_choice_holds_for_what_waited_under_the_earlier_key(stand_in, diary):
    destination.enable(project(diary), "public")
    spool.report(diary.root, session="s", tool="Read")
    diary.git("remote", "add", "origin", REMOTE)
    spool.report(diary.root, session="s", tool="Edit")
    destination.enable(project(diary), "slack:C9")
    flushing.flush(destination.team())
    assert [event["channel"] for event in stand_in.events] == ["slack:C9", "slack:C9"]


@pytest.mark.parametrize("remote", [None, REMOTE])
def test_another_repository_at_the_same_path_is_not_enabled(stand_in, diary, remote):
    destination.enable(project(diary), "public")
    shutil.rmtree(diary.root)
    assert channel(Repository.create(diary.root, remote=remote)) is None


def test_enabling_another_at_the_same_path_leaves_the_first_disabled(diary, tmp_path):
    diary.commit("Start", "a.md")
    destination.disable(project(diary))
    moved = Repository(diary.root.rename(tmp_path / "moved"))
    other = Repository.create(diary.root, remote=REMOTE)
    destination.enable(project(other), "public")
    assert (channel(moved), channel(other)) == (None, "public")
