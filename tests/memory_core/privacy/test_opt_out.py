from tests.support.chat import Chat
from tests.support.erasing import DECISION, reacts, thread
from tests.support.traces import traces


def test_nothing_that_an_opted_out_person_says_is_kept_or_sent_to_a_model(database_url, openai):
    with Chat(database_url, openai_api_key="k", openai_base_url=openai.base_url) as chat:
        assert "You have opted out" in chat.says(":as ana", "/memory-privacy opt-out")

        thread(chat)
        chat.says(":as ana", "/memory-search missing column export quokka", ":press Open")
        answer = chat.says("@relembra is the missing column in the export a quokka?")

        assert "billing/export.py" in answer
        assert DECISION in str(openai.requests) and "quokka" not in str(openai.requests)
        # Their messages passed through the queue, and so through SQLite's write-ahead log.
        chat.ctx.db.scrub()
        assert traces(chat.ctx, "quokka") == []


def test_a_summary_drops_their_earlier_words_when_it_is_next_written(sqlite_url, openai):
    with Chat(sqlite_url, openai_api_key="k", openai_base_url=openai.base_url) as chat:
        thread(chat)
        chat.says(":as ana", "/memory-privacy", ":press Opt out")
        openai.requests.clear()

        chat.says(":as bia", ":in general bug", "Finance has answered: zero is right.")

        assert "zero is right" in str(openai.requests) and "quokka" not in str(openai.requests)


def test_only_they_can_save_what_they_said(lite):
    lite.says(":as ana", "The quokka cluster is being retired", "/memory-privacy OPT OUT")

    assert "its author opted out" in reacts(lite, "bia", "quokka")
    assert "Saved as memory 1" in reacts(lite, "ana", "quokka")
    assert "Saved as memory 2" in lite.says("/memory-save Deploys are on Friday")


def test_opting_back_in_covers_only_what_is_said_from_then_on(lite):
    assert "nothing changed" in lite.says(":as ana", "/memory-privacy opt-in")
    lite.says(":in general bug", "We decided that the wombat goes.", "/memory-privacy opt-out")
    assert "[Opt back in]" in lite.says("/memory-privacy")

    assert "You are back in" in lite.says(":press Opt back in")

    summary = lite.says("We decided that the quokka stays.", "/memory-save")
    assert "quokka" in summary and "wombat" not in summary


def test_an_erasure_does_not_opt_them_back_in(lite):
    lite.says(":as ana", "/memory-privacy opt-out", ":press Erase my", ":press Erase anyway")

    assert "You have opted out" in lite.says("/memory-privacy")
