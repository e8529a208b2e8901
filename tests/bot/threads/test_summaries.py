from datetime import UTC, datetime, timedelta

import pytest

from bot.threads import drafts
from memory_core.memories import forget
from tests.support.chat import Chat
from tests.support.openai_server import SUMMARY, refusal
from tests.support.traces import traces

TALK = (
    ":in general cache",
    ":as ana",
    "Sessions overflow the memory of the pods, which cache do we take?",
    ":as bia",
    "The quokka benchmark shows that latency doubles under load",
    "Let's go with Memcached",
)


def test_saving_in_a_thread_sums_it_up_and_a_second_try_offers_to_update(chat):
    said = chat.says(*TALK, "/memory-save mention the latency")
    assert "- bia: Let's go with Memcached" in said
    assert "**Notes**\nmention the latency" in said
    assert "Extractive summary" in said

    chat.says("Scratch that, we'll use Redis", wait=False)
    assert "Shall I update it?" in chat.says("@relembra salva isso", wait=False)
    changed = chat.says(":press Update", wait=False)

    assert "- bia: Scratch that, we'll use Redis" in changed.partition("Added\n")[2]
    assert "**Decision**\n- bia: Let's go with Memcached" not in chat.contents()[0]
    assert "already covers every message" in chat.says("@relembra atualiza")
    assert "salva isso" not in chat.contents()[0]


def test_a_grown_thread_is_refreshed_at_its_pause_and_corrections_stay(chat):
    chat.says(*TALK, "/memory-save")
    corrected = chat.contents()[0].replace("latency doubles", "latency triples")
    chat.ws.update(1, corrected, title="Session cache")

    assert chat.says("We still need to size the cluster") == ""

    memory = chat.ws.get(1)
    assert ("size the cluster" in memory.content, memory.title) == (True, "Session cache")
    assert ("triples" in memory.content, "doubles" in memory.content) == (True, False)


def test_no_writer_waits_while_a_thread_is_summed_up(chat, monkeypatch):
    extract, writing = drafts.extract, []

    def watched(*arguments, **options):
        writing.append(chat.ctx.db.writing)
        return extract(*arguments, **options)

    monkeypatch.setattr(drafts, "extract", watched)

    chat.says(*TALK, "/memory-save mention the latency", "We still need to size the cluster")
    chat.says("/memory-update 1")

    assert writing == [False] * 3


def test_messages_too_old_to_fetch_are_not_dropped(chat):
    chat.says(*TALK, "/memory-save")
    forget.expire(chat.ctx, datetime.now(UTC) + timedelta(days=31))
    assert chat.session.platform.history(chat.session.place) == []

    chat.says("We still need to size the cluster")

    assert all(
        part in chat.contents()[0] for part in ("Sessions overflow", "Memcached", "size the")
    )


def test_a_deleted_message_leaves_the_summary_and_its_history(chat):
    chat.says(*TALK, "/memory-save", "We still need to size the cluster")
    assert len(chat.ws.history(1)) == 2

    chat.deletes("quokka")

    assert "Memcached" in chat.contents()[0]
    assert traces(chat.ctx, "quokka") == []
    for rest in ("Sessions", "Memcached", "cluster"):
        chat.deletes(rest)
    assert chat.contents() == []


def test_a_deleted_message_goes_even_from_a_line_that_someone_edited(chat):
    chat.says(*TALK, "/memory-save")
    chat.ws.update(1, chat.contents()[0].replace("under load", "under load (measured twice)"))

    chat.deletes("quokka")

    assert traces(chat.ctx, "quokka") == []


def test_the_latest_talk_in_a_channel_can_be_summed_up(chat):
    assert "no messages to sum up" in chat.says("/memory-save", ":press Sum up")

    assert "go with Memcached" in chat.says(*TALK[1:], "/memory-save", ":press Sum up")


@pytest.fixture
def with_openai(openai, database_url):
    return lambda: Chat(database_url, openai_api_key="k", openai_base_url=openai.base_url)


def test_a_model_betters_the_summary_and_the_reply_names_it(with_openai, openai):
    with with_openai() as chat:
        first, second = chat.says(*TALK, "the password is hunter22x", "@relembra save").split(
            "Saved the"
        )[1:]

        assert "go with Memcached" in first
        assert "Written by OpenAI (gpt-6-luna)" in second
        assert chat.screen.sent[-1][1].replace
        assert chat.contents() == [SUMMARY["content"]]
        assert "hunter22x" not in str(openai.requests)


def test_the_reply_is_still_edited_if_the_thread_grows_before_the_model_answers(with_openai):
    with with_openai() as chat:
        chat.says(*TALK)
        for line in ("@relembra save", "We still need to size the cluster"):
            chat.session.feed(line)
            chat.session.settle(skip_pauses=True, slow=False)

        assert chat.pause().count("Written by OpenAI") == 1
        assert "Written by" not in chat.says("We also need to pick a region")


def test_a_thread_that_the_filter_refuses_keeps_its_quotes_and_is_not_retried(with_openai, openai):
    openai.answer = lambda _: refusal("Filtered: go with Memcached", code="content_filter")
    with with_openai() as chat:
        chat.says(*TALK, "@relembra save")
        stats = chat.ws.stats()

        assert "go with Memcached" in chat.contents()[0]
        assert (len(openai.requests), stats.retrying_jobs, stats.parked_jobs) == (1, 0, 0)
        assert stats.failures["summaries"].endswith("content filter refused the text (HTTP 400)")


def test_threads_saved_while_the_provider_refuses_are_found_and_retried(with_openai, openai):
    openai.mode = "401"
    with with_openai() as chat:
        for number in range(5):
            said = chat.says(
                f":in general t{number}", f"Let's go with engine{number}", "/memory-save"
            )
            assert f"Saved the summary as memory {number + 1}" in said
        assert "refused the API key" in chat.says("/memory-stats")
        assert chat.ws.stats().retrying_jobs == 5

    with with_openai() as restarted:
        assert [len(restarted.ws.search(f"engine{number}")) for number in range(5)] == [1] * 5
        openai.mode = "ok"
        restarted.pause()

        assert restarted.contents() == [SUMMARY["content"]] * 5
        assert "Everything is working" in restarted.says("/memory-stats")


@pytest.mark.parametrize("speaker", ["gus guest", "kiro agent"])
def test_a_summary_that_a_non_member_changed_awaits_a_members_word(chat, speaker):
    chat.says(*TALK, "/memory-save", f":as {speaker}", "Change of plans, we go with DynamoDB")

    assert "DynamoDB" in chat.ws.get(1).content
    assert "unconfirmed summary" in chat.says(":as ana", "/memory-get 1")
    chat.says("@relembra salva isso")
    assert chat.ws.get(1).confirmed


def test_a_note_for_a_thread_that_has_its_summary_is_not_lost(chat):
    said = chat.says(*TALK, "/memory-save", "/memory-save o plantão é no ramal 4432")

    assert ("Saved as memory 2" in said, "Shall I update it?" in said) == (True, True)
    assert chat.ws.get(2).content == "o plantão é no ramal 4432"
