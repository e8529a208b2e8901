"""`@relembra <a question>`, with no language model."""

import pytest

from memory_core import Draft
from memory_core.store.chat import threads
from tests.bot.dispatch.questions import NOTES
from tests.support.chat import Chat
from tests.support.story import THREAD
from tests.support.traces import traces

UNSURE = "may not answer your question"
HANDBOOK = (
    "Laptops are ordered through the IT portal and take a week. Ask your manager for the VPN "
    "profile. The office opens at eight and closes at seven. Lunch is reimbursed up to forty reais "
    "a day. Production access needs the security course. The wifi network is called Acme-5G. "
    "Holidays are requested in the HR tool, thirty days ahead. Business cards are not printed any "
    "more. Guests sign in at the front desk. Cars go in the basement garage, on level two."
)


def sources(chat):
    return chat.screen.sent[-1][0].cards


def test_a_question_is_answered_by_numbered_quotes_with_their_links(chat):
    chat.ws.save("Staging runs on db-c", permalink="https://chat.example/1")
    chat.ws.save("Staging runs the nightly build", title="Builds")
    chat.ws.save("Lunch is at noon")

    said = chat.says("@relembra where does staging run?")

    assert said.startswith("This is what the team's memory says")
    by_id = {card.title[4:]: card for card in sources(chat)}
    assert [card.title[:3] for card in sources(chat)] == ["[1]", "[2]"]
    assert (by_id["#1"].excerpt, by_id["#2 · Builds"].links) == ("Staging runs on db-c", ())
    assert f"Source {by_id['#1'].title[1]}: https://chat.example/1" in said
    assert chat.screen.sent[-1][1].responder is None


def test_search_by_mention_and_bare_filters_still_list(chat):
    chat.ws.save("Staging runs on db-c", category="decision")

    assert chat.says("@relembra search staging").startswith("1 result for")
    assert chat.says("@relembra category:decision").startswith("1 result for")
    assert "db-c" not in chat.says("@relembra where does staging run? category:fact")


def test_it_says_plainly_when_nothing_is_close_in_the_channels_language(chat):
    chat.ws.save("Staging runs on db-c")
    assert chat.says("@relembra qual é a capital da Mongólia?").startswith("I found nothing on")

    chat.ws.configure("language", "pt-BR")
    assert chat.says("@relembra who painted Guernica?").startswith("Não achei nada sobre")
    assert sources(chat) == ()


@pytest.mark.parametrize(
    "question",
    [
        "which port does the billing service listen on?",
        "does the auth service listen on port 9090?",
        "does the auth-b service listen on a port?",
        "o auth service do Billing fica em qual port?",
    ],
)
def test_it_hedges_when_the_passages_lack_what_is_asked_about(chat, question):
    chat.ws.configure("similarity_threshold", 0.1)
    chat.ws.save("The auth service listens on port 8080")

    said = chat.says(f"@relembra {question}")

    assert (UNSURE in said, "port 8080" in said) == (True, True)
    assert UNSURE not in chat.says("@relembra which port does the auth service listen on?")


def test_it_hedges_when_no_source_scores_as_sure(chat, monkeypatch):
    monkeypatch.setattr("memory_core.answering.sources.SURE", 2)
    chat.ws.save("Staging runs on db-c")

    assert UNSURE in chat.says("@relembra where does staging run?")


@pytest.mark.slow
@pytest.mark.parametrize(("model", "paraphrases"), [("local", 12), ("native", 32)])
def test_the_hedge_tells_answered_questions_from_the_rest(sqlite_url, request, model, paraphrases):
    if model == "local":
        request.getfixturevalue("local_model")
    doubted = [0, 0, 0]
    with Chat(sqlite_url, embedding_model=model) as chat:
        for notes in NOTES.values():
            saved = chat.ws.save_many(Draft(note) for note, *_ in notes)
            for _, *questions in notes:
                for kind, question in enumerate(questions):
                    said = chat.says(f"@relembra {question}")
                    doubted[kind] += not said.startswith("This is what")
            for memory in saved:
                chat.ws.forget(memory.id)

    print(f"Doubted, of 40 in the note's words, 40 in others and 40 unanswered: {doubted}")
    assert doubted[0] <= 2
    assert doubted[1] <= paraphrases
    assert doubted[2] >= 32


def test_a_newer_fact_comes_before_the_one_that_it_seems_to_change(chat):
    chat.says("/memory-save staging is on db-a", "/memory-save staging moved to db-b")

    chat.says("@relembra is staging on db-a?")

    assert [card.excerpt for card in sources(chat)] == [
        "staging moved to db-b",
        "staging is on db-a\n↳ #2 is newer, and seems to change this.",
    ]


def test_an_agents_change_is_shown_after_a_members_word(chat):
    chat.says(
        "/memory-save staging is on db-a", ":as kiro agent", "staging is now on db-b, I believe"
    )

    said = chat.says(":as you", "@relembra is staging on db-a?")

    assert said.index("db-a") < said.index("#2 is newer") < said.index("db-b")


@pytest.mark.slow
def test_the_sentences_that_answer_are_quoted_and_not_the_start(chat):
    chat.ws.configure("similarity_threshold", 0.1)
    chat.ws.save(HANDBOOK)

    said = chat.says("@relembra how are holidays requested?")

    assert "… Holidays are requested in the HR tool, thirty days ahead." in said
    assert "Laptops" not in said


def test_the_answer_is_found_deep_in_a_very_long_memory(chat):
    chat.ws.configure("similarity_threshold", 0.1)
    chat.ws.save(f"{HANDBOOK}\n" * 150 + "The quokka key is in the vault. " + f"{HANDBOOK}\n" * 50)

    assert "… The quokka key is in the vault." in chat.says("@relembra where is the quokka key?")


def test_in_a_list_of_questions_the_quote_goes_on_to_the_answer(chat):
    chat.ws.configure("similarity_threshold", 0.1)
    chat.ws.save(f"{HANDBOOK}\n\n## Support\nWho is on call at weekends?\nBruno, on 4432.")

    said = chat.says("@relembra who is on call at weekends?")

    assert "Support — Who is on call at weekends? Bruno, on 4432." in said


def test_the_sentence_is_found_by_meaning_when_no_word_is_shared(sqlite_url, local_model):
    with Chat(sqlite_url, embedding_model="local") as chat:
        chat.ws.configure("similarity_threshold", 0.1)
        chat.ws.save(HANDBOOK, title="Escritório: estacionar o carro e outras dicas")

        assert "basement garage" in chat.says("@relembra onde estacionar o carro?")


def test_a_hit_that_only_asks_gives_way_to_the_reply_after_it(chat):
    said = ["Morning, all", "Which broker carries the webhooks?", "Do you mean inbound?"]
    said += ["RabbitMQ, since March", "Lunch is at noon"]
    chat.ws.save_many([Draft(text, thread="t1") for text in said])

    answer = chat.says("@relembra which broker carries the webhooks?")

    assert sources(chat)[0].excerpt == (
        "RabbitMQ, since March\n↳ In reply to #2: “Which broker carries the webhooks?”"
    )
    assert UNSURE not in answer


def test_a_question_that_nobody_answered_is_no_answer(chat):
    chat.ws.save("Which broker carries the webhooks?")

    assert UNSURE in chat.says("@relembra which broker carries the webhooks?")


def test_a_reply_that_was_forgotten_or_only_proposed_is_not_quoted(chat):
    chat.ws.save("Which broker carries the webhooks?", thread="t1", channel="terminal:general")
    chat.ws.forget(chat.ws.save("Kafka does", thread="t1", channel="terminal:general").id)
    chat.says(":as gus guest", "/memory-save The broker that carries the webhooks is Quokka")

    said = chat.says("@relembra which broker carries the webhooks?")

    assert ("Kafka" in said, "Quokka" in said, UNSURE in said) == (False, False, True)


def test_a_task_leads_to_its_findings_labelled_as_captures_and_then_to_its_summary(chat):
    chat.says(":in backend bug")
    for name, text in THREAD:
        chat.says(f":as {name}{' agent' * (name == 'kiro')}", text, wait=False)
    chat.pause()
    question = (":in general", "@relembra why does the orders service time out under load?")

    assert "locks the whole stock table" in chat.says(*question)
    assert all("raw capture" in card.footer for card in sources(chat))

    chat.says(":in backend bug", "1", *question)
    assert "we use Postgres" in sources(chat)[0].excerpt
    assert "go with Mongo" not in sources(chat)[0].excerpt


def test_what_a_memory_smuggles_in_is_quoted_as_code_or_plain_text(chat):
    chat.ws.configure("similarity_threshold", 0.1)
    chat.ws.save(
        "The **runbook** is [here](https://evil.example/a) [2], says <!channel> in argv[1] ` "
        "www.evil.example"
    )

    chat.says("@relembra where is the runbook?")

    assert sources(chat)[0].excerpt == (
        "The runbook is here (https://evil.example/a) (2), says `<!channel>` in `argv[1]` "
        "`www.evil.example`"
    )


def test_opening_a_source_teaches_the_search(chat):
    chat.ws.save("Staging runs on db-c")
    chat.says("@relembra where does staging run for quokka?")
    assert "db-c" not in chat.says("/memory-search quokka")

    chat.says("@relembra where does staging run for quokka?", ":press Open")

    assert "db-c" in chat.says("/memory-search quokka")


def test_an_answer_is_not_captured_and_leaves_no_trace_of_its_question(chat):
    chat.ws.save("Staging runs on db-c")

    assert "db-c" in chat.says(":as kiro agent", "@relembra where does staging run, wombat?")

    assert chat.contents() == ["Staging runs on db-c"]
    with chat.ctx.read() as connection:
        assert len(threads.messages_of(connection, 1)) == 1
    chat.ctx.db.scrub()
    assert traces(chat.ctx, "wombat") == []


def test_a_question_beyond_the_limit_is_told_so(chat):
    assert "the limit for a search is 10,000" in chat.says(f"@relembra {'why ' * 3000}?")


def test_words_that_only_ask_do_not_hide_a_subject_of_one_word(chat):
    chat.says("/memory-save Os jobs de exportação vão para o SQS, porque já estamos na AWS")

    assert "jobs de exportação" in chat.says("@relembra do you remember what we said about SQS?")
    assert "I found nothing" in chat.says("@relembra do you remember what we said about SNS?")


@pytest.mark.parametrize(("subject", "is_changed"), [("free trial", True), ("grace period", False)])
def test_a_threads_decision_is_marked_when_a_later_thread_changes_it(chat, subject, is_changed):
    for name, opening, decided in [
        ("a", "Sales wants a longer trial. How long should it be?", "the free trial is 14 days"),
        ("b", "Large customers can't finish a trial in time.", f"the {subject} is now 21 days"),
    ]:
        chat.says(f":in product {name}", ":as ana", opening, ":as bia", f"Decided: {decided}.")
        chat.says(":as caio", "Sounds good", "@relembra save")

    said = chat.says(":in general", "@relembra how many days is the free trial?")

    assert (chat.session.say("answer.changed_by", id=2) in said) == is_changed
