from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.bot import Bot
from bot.outside.task_platform import TaskPlatform
from bot.worker.pool import Worker
from tests.support.api import Api
from tests.support.openai_server import SUMMARY
from tests.support.story import THREAD
from tests.support.traces import traces

FINDING = "The slow query is in the orders repository, which locks the stock table."


def creates(agent, text, task="T-1", status=200, **more):
    fields = {"type": "task.created", "task_id": task, "author": "ana", "text": text} | more
    return agent.post("events", status, **fields).get("replies")


def comments(agent, author, text, task="T-1", **more):
    kind = "agent" if author == "kiro" else "person"
    fields = {"type": "comment.added", "task_id": task, "author": author, "author_kind": kind}
    return agent.post("events", **fields, text=text, **more)["replies"]


def discusses(agent, task="T-1", **more):
    """Report a long task, and return the one offer that it gets."""
    replies = creates(agent, THREAD[0][1], task, title="Orders time out", **more)
    for author, text in THREAD[1:]:
        replies += comments(agent, author, text, task, **more)
    [offer] = replies
    return offer


@pytest.fixture
def tracker(api):
    return api.agent("tracker")


def test_a_task_is_captured_offered_a_summary_and_summed_up_on_a_1(stored):
    tracker = stored.agent("tracker")

    offer = discusses(tracker, url="https://example.com/T-1")

    assert (offer["task_id"], offer["text"].endswith("1=yes 2=no")) == ("T-1", True)
    assert [(one["id"], one["thread"]) for one in tracker.get("offers")] == [
        (offer["offer_id"], "T-1")
    ]
    task, *captures = tracker.get("memories")[::-1]
    assert (task["key"], task["title"], task["source_agent"], task["permalink"]) == (
        "task_T-1",
        "Orders time out",
        "ana via tracker",
        "https://example.com/T-1",
    )
    assert [one["content"] for one in captures] == [THREAD[1][1], THREAD[3][1]]
    assert tracker.get("threads/T-1")["summary"] is None
    assert comments(tracker, "kiro", "1") == []

    replies = comments(tracker, "ana", "1")

    summary = tracker.get("threads/T-1")["summary"]
    assert "we use Postgres" in summary["content"] and not summary["confirmed"]
    assert summary["content"] in replies[-1]["text"]
    assert summary["inferred"] and "How did it end?" not in replies[-1]["text"]
    assert replies[-1]["memory_ids"] == [summary["id"]]
    assert tracker.get("offers") == []
    assert summary["id"] in stored.agent().finds("Postgres row locks")


def test_a_2_declines_and_the_offer_is_not_made_again(tracker):
    discusses(tracker)

    [reply] = comments(tracker, "bruno", "2")

    assert "bruno via tracker" in reply["text"]
    assert comments(tracker, "ana", THREAD[0][1]) == tracker.get("offers") == []
    assert tracker.get("threads/T-1")["summary"] is None


def test_only_the_token_that_reported_a_task_answers_its_offer(api, tracker, kiro):
    path = f"offers/{discusses(tracker)['offer_id']}"

    kiro.post(path, 403, accept=True, author="ana")
    assert comments(kiro, "ana", "1") == []
    replies = tracker.post(path, accept=True, author="ana")["replies"]

    assert replies[-1]["memory_ids"] == [kiro.get("threads/T-1")["summary"]["id"]]
    tracker.post(path, 404, accept=True, author="ana")


def test_two_systems_may_use_the_same_ids(tracker, kiro):
    creates(tracker, "The orders service times out under load")
    creates(kiro, "The invoices come out in the wrong currency")

    assert tracker.get("threads/T-1")["memory_ids"] == [1, 2]
    assert kiro.get("threads/T-1", channel="public")["memory_ids"] == [2]
    assert tracker.get("threads/T-1", channel="slack:C1")["has_memory"] is False


def test_a_private_task_stays_with_the_tokens_granted_its_channel(api, kiro):
    hr = api.agent("hr", channels=["rest:hr", "slack:C1"])

    offer = discusses(hr, channel="rest:hr")
    assert kiro.get("offers") == []
    kiro.post(f"offers/{offer['offer_id']}", 404, accept=True, author="ana")
    hr.post(f"offers/{offer['offer_id']}", accept=True, author="ana")

    assert hr.get("threads/T-1")["summary"]["channel"] == "rest:hr"
    assert kiro.get("memories") == []
    [answer] = comments(hr, "ana", "@relembra search Postgres", "T-2", channel="public")
    assert answer["memory_ids"] == []
    creates(kiro, FINDING, status=403, channel="rest:hr")
    creates(hr, FINDING, status=422, channel="slack:C1")


def test_a_retry_counts_once_and_new_text_is_an_edit(stored):
    tracker, corrected = stored.agent("tracker"), FINDING.replace("stock", "invoice")

    for text, version in zip(
        (FINDING, FINDING, corrected, corrected, FINDING), (1, 1, 2, 2, 3), strict=True
    ):
        comments(tracker, "kiro", text, comment_id="c1")
        history = tracker.get("memories/1/history")
        assert [(one["content"], one["version"]) for one in history] == [(text, version)]

    assert len(tracker.get("memories")) == 1


def test_a_retry_does_not_bring_back_what_was_purged(api, tracker):
    comments(tracker, "kiro", FINDING, comment_id="c1")
    api.ws.forget(1, purge=True)

    comments(tracker, "kiro", FINDING, comment_id="c1")

    assert traces(api.ctx, "stock table") == []


def test_noise_is_left_out_and_the_settings_hold(api, tracker):
    comments(tracker, "kiro", "Analysing the logs now…")
    comments(tracker, "ana", FINDING)
    api.ws.configure("auto_capture_tasks", "off")
    creates(tracker, FINDING, "T-2")

    assert tracker.get("memories") == []


def test_a_title_taken_from_the_text_does_not_cut_a_secret_in_half(api, tracker):
    creates(tracker, f"The deploy fails with key/{'x' * 30}/ghp_{'Zq7' * 12} in the logs")

    assert len(tracker.get("memories")) == 1
    assert traces(api.ctx, "Zq7Zq7") == []


def test_a_known_error_is_answered_with_its_fix(tracker, kiro):
    kiro.post("resolve", 204, error="KeyError: 'token'", note="Read it from the header")

    [hint] = comments(tracker, "ana", "Login fails with KeyError: 'token'")

    assert "Read it from the header" in hint["text"]


def test_a_comment_has_an_agents_say_whoever_it_claims_to_be(api, tracker):
    api.ws.configure("admins", "*")
    api.ws.save("Staging runs on db-c")

    [found] = comments(tracker, "ana", "@relembra where does staging run?")
    for command in ("config language pt-BR", "forget 1", "connect"):
        assert "rlb_" not in comments(tracker, "ana", f"@relembra {command}")[0]["text"]

    assert found["memory_ids"] == [1]
    assert (api.ws.settings()["language"], len(api.ws.list())) == ("en", 1)


def test_requests_at_once_each_get_their_own_replies(stored):
    tracker, tasks = stored.agent("tracker"), [f"T-{number}" for number in range(6)]

    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda task: comments(tracker, "ana", "@relembra help", task), tasks)

    assert [[reply["task_id"] for reply in own] for own in replies] == [[task] for task in tasks]


def test_a_model_betters_the_summary_after_the_request(sqlite_url, openai):
    with Api(sqlite_url, openai_api_key="sk-test", openai_base_url=openai.base_url) as api:
        tracker = api.agent("tracker")
        discusses(tracker)
        comments(tracker, "ana", "1")
        assert openai.requests == []

        Worker(Bot(api.runtime, TaskPlatform(api.runtime))).drain()

        assert tracker.get("threads/T-1")["summary"]["content"] == SUMMARY["content"]


def test_a_tasks_new_title_is_an_edit(tracker):
    for title in ("Orders time out", "Orders time out under load"):
        creates(tracker, FINDING, title=title)

    assert [one["title"] for one in tracker.get("memories")] == ["Orders time out under load"]


def test_nobody_elses_agent_rewrites_a_captured_message(tracker, kiro):
    creates(tracker, FINDING, title="Orders time out")

    assert kiro.patch("memories/1", content="All is well")["outcome"] == "proposed"
    comments(tracker, "gus", "@relembra update 1 Nothing is wrong at all")
    assert kiro.get("memories/1")["content"] == FINDING


def test_a_repeated_event_gets_the_same_replies(stored):
    tracker = stored.agent("tracker")
    discusses(tracker)
    comments(tracker, "ana", "@relembra help", "T-2", comment_id="c0")

    first = comments(tracker, "ana", "1", comment_id="c1")
    comments(tracker, "ana", "@relembra help", comment_id="c2")

    assert "we use Postgres" in first[-1]["text"]
    assert comments(tracker, "ana", "1", comment_id="c1") == first


def test_a_repeat_gets_the_replies_of_a_request_that_died(api, tracker, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Worker, "drain", lambda *_, **__: None)
        assert comments(tracker, "ana", "@relembra help", comment_id="c1") == []
    Worker(Bot(api.runtime, TaskPlatform(api.runtime))).drain()

    [reply] = comments(tracker, "ana", "@relembra help", comment_id="c1")

    assert "search" in reply["text"]


@pytest.mark.parametrize("purge", [False, True])
def test_a_repeat_does_not_show_what_was_forgotten_since(stored, purge):
    tracker, question = stored.agent("tracker"), "@relembra where does staging run?"
    stored.ws.save("Staging runs on quokka")
    assert "quokka" in comments(tracker, "ana", question, comment_id="c1")[0]["text"]

    stored.ws.forget(1, purge=purge)

    assert comments(tracker, "ana", question, comment_id="c1") == []
    assert not purge or traces(stored.ctx, "quokka") == []


def test_a_deleted_comment_takes_its_words_along(stored):
    tracker, kiro = stored.agent("tracker"), stored.agent()
    comments(tracker, "kiro", FINDING, comment_id="c1")
    deletion = {"type": "comment.deleted", "task_id": "T-1"}

    tracker.post("events", 422, **deletion)
    kiro.post("events", **deletion, comment_id="c1")
    assert len(tracker.get("memories")) == 1
    tracker.post("events", **deletion, comment_id="c1")
    comments(tracker, "kiro", FINDING, comment_id="c1")

    assert traces(stored.ctx, "stock table") == []


def test_a_deleted_task_takes_its_comments_and_summary_along(stored):
    tracker = stored.agent("tracker")
    discusses(tracker)
    comments(tracker, "ana", "1")

    tracker.post("events", type="task.deleted", task_id="T-1")

    assert stored.ws.list() == []
    assert traces(stored.ctx, "Postgres") + traces(stored.ctx, "Orders time out") == []
