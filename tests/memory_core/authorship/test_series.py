"""An agent's posts that differ only in their numbers."""

import pytest

from memory_core.memories import series
from tests.support.chat_exports import entry, imported, slack_export
from tests.support.traces import traces

POST = "The primary database has failed over to db-{:02}"


def posts(chat, *numbers):
    chat.says(":as kiro agent", *map(POST.format, numbers), ":as ana")


def test_a_series_is_one_memory_with_its_newest_post(chat):
    posts(chat, 1, 2, 3)

    assert chat.contents() == [POST.format(3)]
    answer = chat.says("@relembra where is the primary database?")
    assert "db-03" in answer and "db-01" not in answer and "db-02" not in answer
    posts(chat, 1)
    assert [one.content for one in chat.ws.history(2)] == [*map(POST.format, (1, 2, 3, 1))]
    assert chat.ws.search("db-01")[0].memory.id == 2


def test_a_value_that_comes_back_is_the_newest_again(chat):
    hosts = [f"The primary database now runs on {name}" for name in ("amber", "birch", "amber")]
    chat.says(":as kiro agent", *hosts)

    assert max(chat.ws.list(), key=lambda one: one.updated_at).content == hosts[0]


def test_deleting_or_editing_a_post_changes_only_its_own_version(chat):
    posts(chat, 1, 2, 3, 4)

    chat.edits("db-02", POST.format(22))
    assert chat.contents() == [POST.format(4)]
    chat.deletes("db-04")

    assert chat.contents() == [POST.format(3)]
    assert [one.content for one in chat.ws.history(2)] == [*map(POST.format, (1, 22, 3))]
    assert traces(chat.ctx, "db-04") == traces(chat.ctx, "db-02") == []


def test_a_post_that_a_member_confirmed_is_not_overwritten(lite):
    posts(lite, 1, 2, 3)
    lite.ws.confirm(2)

    posts(lite, 4, 5)

    assert lite.contents() == [POST.format(3), POST.format(5)]


def test_its_history_is_bounded(lite, monkeypatch):
    monkeypatch.setattr(series, "EARLIER_POSTS_KEPT", 2)

    posts(lite, *range(1, 8))

    assert [one.content for one in lite.ws.history(2)] == [*map(POST.format, (1, 5, 6, 7))]


def test_an_import_keeps_the_newest_too(chat, tmp_path):
    said = [entry(n, POST.format(n), "UKIRO", bot_id="B1") for n in range(1, 7)]
    export = slack_export(tmp_path, {"general": said})

    imported(chat.ctx, export)
    again = imported(chat.ctx, export)

    assert chat.contents() == [POST.format(6)]
    assert set(again.counts) == {"unchanged", "skipped"}


@pytest.mark.parametrize(
    "post",
    [
        "Approved a 1{}% discount for customer 104{}",
        "O pedido 77{} foi estornado em {} parcelas",
        "Host web-0{} runs nginx 1.2{} behind the proxy",
        "OPS-14{} was caused by migration {}",
    ],
)
def test_posts_on_different_subjects_are_no_series(lite, post):
    said = [post.format(n, n) for n in range(4)]

    lite.says(":as kiro agent", *said)

    assert lite.contents() == said


def test_a_post_that_was_edited_into_something_else_is_not_overwritten(lite):
    posts(lite, 1, 2, 3)
    lite.edits("db-03", "Do not restart the primary, it is resyncing")

    posts(lite, 4)

    assert lite.contents() == ["Do not restart the primary, it is resyncing", POST.format(4)]
