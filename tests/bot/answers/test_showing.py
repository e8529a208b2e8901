"""Who is shown a kept answer, and how."""

import pytest

from tests.support.answers import ANSWER, QUESTION, THANKS, exchange, kept
from tests.support.api import Api
from tests.support.chat import Chat
from tests.support.traces import traces


@pytest.fixture
def team(sqlite_url):
    with Api(sqlite_url) as opened:
        yield opened


def test_an_outsider_is_told_the_same_with_or_without_a_private_answer(tmp_path):
    asking = (
        *(f"/memory-search {QUESTION}", "/memory-get 1", "/memory-history 1", "/memory-stats"),
        *(f"@relembra {QUESTION}", ":in general again", QUESTION),
    )
    told = []
    for then in (THANKS, None):
        with Chat(f"sqlite:///{tmp_path / f'{bool(then)}.db'}") as chat:
            chat.says(":private hr ana bruno")
            exchange(chat, where="hr vpn", then=then)
            assert len(kept(chat)) == bool(then)
            told.append(chat.says(":in general", ":as caio", *asking, wait=False))
    assert told[0] == told[1]


def test_an_undone_answer_leaves_no_trace(lite):
    exchange(lite)
    lite.react("❌", "VPN")
    assert traces(lite.ctx, "6543") == traces(lite.ctx, "staging database") == []


def test_people_and_agents_see_the_question_and_who_answered(team):
    exchange(team)
    agent = team.agent("coder")
    for shown in (
        team.says("/memory-search staging database"),
        team.says("/memory-get 1"),
        str(agent.get("memories/1")),
        agent.get("context", q=QUESTION)["text"],
    ):
        assert all(part in shown for part in (QUESTION, "port 6543", "bruno")), shown


def test_a_tasks_thanked_comment_is_kept_unconfirmed(team):
    agent, task = team.agent("tracker"), {"task_id": "T-1"}
    agent.post("events", type="task.created", author="ana", text=QUESTION, **task)
    for author, text in (("bruno", ANSWER), ("ana", THANKS)):
        comment = {"author": author, "author_kind": "person", "text": text}
        agent.post("events", type="comment.added", **comment, **task)
    assert [(one.content, one.confirmed) for one in kept(team)] == [(ANSWER, False)]


def test_the_edit_form_changes_the_question(lite):
    exchange(lite)
    lite.answers += ["Where is the staging database?", "", "", "", ""]
    lite.says("/memory-get 1", ":press Edit")
    assert kept(lite)[0].question == "Where is the staging database?"
