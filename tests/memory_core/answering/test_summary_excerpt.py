"""What is shown of a summary, whoever wrote it."""

import pytest

from memory_core.answering.summary_excerpt import summary_excerpt
from tests.support.summaries import QUEUE, SARCASM, UNDECIDED, VETO

DECISION = "[Decision] ana: We go with a jobs table in Postgres."
FILLER = "The team went over the history of the service and its many owners at some length. "


def test_the_outcome_alone_answers_a_question_about_the_subject():
    assert summary_excerpt(QUEUE) == DECISION
    assert summary_excerpt(QUEUE, "which table in Postgres?") == DECISION


@pytest.mark.parametrize("question", ["why not Kafka?", "who can operate it?"])
def test_a_rejected_option_follows_the_outcome_and_comes_with_its_objection(question):
    outcome, earlier, *_ = summary_excerpt(QUEUE, question).split("\n")

    assert outcome == DECISION
    assert earlier == (
        "[Earlier (may no longer hold)] bruno: Let's use Kafka, we will want replay. · "
        "dora: No, nobody here can operate it, and it costs too much."
    )


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    ("content", "question", "option", "objection"),
    [
        (VETO, "posso fazer pg_dump de prod?", "pg_dump", "não. isso tem CPF"),
        (VETO, "can I pg_dump prod?", "pg_dump", "não. isso tem CPF"),
        (QUEUE, "do we use Kafka?", "Kafka", "No, nobody here"),
        (SARCASM, "are we rewriting billing?", "absolutely", "stays in Python"),
        (UNDECIDED, "are flags in a YAML file?", "YAML", "so no"),
    ],
)
def test_at_no_length_is_an_option_shown_without_its_objection(
    content, question, option, objection, whole
):
    for length in range(0, 900, 20):
        shown = summary_excerpt(content, question, length=length, whole=whole)

        assert len(shown) <= length
        assert objection in shown or option not in shown
        assert option in shown or length < 400


def test_small_talk_is_left_out_from_around_a_veto():
    shown = summary_excerpt(VETO, "posso fazer pg_dump de prod?", length=1000)

    assert "lucas: faz um pg_dump da réplica de prod · marina: não. isso tem CPF" in shown
    assert len(shown) < len(summary_excerpt(VETO, length=1000, whole=True))


def test_with_no_outcome_it_says_so_first_in_the_summarys_language():
    assert summary_excerpt(UNDECIDED, "flags") == (
        "[No outcome recorded]\n"
        "[Problem] tom: we could go with a YAML file for flags\n"
        "[Discussion] sam: product wants to flip them without a deploy so no\n"
        "[Open] priya: Nothing decided yet."
    )
    assert summary_excerpt(VETO).startswith("[Sem desfecho registrado]\n")


def test_an_earlier_releases_last_word_is_no_outcome_and_its_mark_survives_a_cut():
    content = (
        f"**Problem**\n- ana: Deploys move to Friday. {FILLER * 9}(revised later)\n\n"
        "**Last word**\n- bia: Fridays are out, sorry."
    )

    shown = summary_excerpt(content, "do deploys move to Friday?")

    assert shown.startswith("[No outcome recorded]\n[Problem] ana: Deploys move to Friday.")
    assert shown.endswith("(revised later)\n[Last word] bia: Fridays are out, sorry.")


def test_a_long_line_keeps_both_its_ends_and_the_words_that_were_asked_for():
    content = f"**Fix**\n- ana: No restart. {FILLER * 6}Set `pool_size = 20`. {FILLER * 6}Done now."

    shown = summary_excerpt(content, "what is the pool_size?", length=300)

    assert shown.startswith("[Fix] ana: No restart.")
    assert ("`pool_size = 20`" in shown, shown.endswith("Done now.")) == (True, True)


def test_asked_for_whole_it_gives_all_that_fits_with_its_code_and_the_outcome_first():
    content = (
        "**Problem**\n- ana: It won't start\n\n"
        "**Fix**\n- bia: Run this:\n```sh\nmake clean\n\n**Open**\nmake\n```\nthen log in again"
    )

    assert summary_excerpt(content, markdown=True, whole=True) == (
        "[Fix] bia: Run this:\n```sh\nmake clean\n\n**Open**\nmake\n```\nthen log in again\n"
        "[Problem] ana: It won't start"
    )


def test_what_a_person_wrote_in_is_shown_unasked():
    above = summary_excerpt(f"We moved to SQS in May.\n\n{QUEUE}")
    below = summary_excerpt(f"{QUEUE}\n\n**Update**\nWe moved to SQS in May.")
    settled = summary_excerpt(f"{UNDECIDED}\n\nIn the end we took Unleash.")

    assert above == f"We moved to SQS in May.\n{DECISION}"
    assert below == f"{DECISION}\n[Update] We moved to SQS in May."
    assert ("Unleash" in settled, "No outcome" in settled) == (True, False)


@pytest.mark.parametrize(
    "decision", ["## Decision\n", "**Decision:** ", "- **Decision**: ", "Decision: "]
)
def test_a_models_own_headings_lead_too(decision):
    content = f"Exports need a queue. {FILLER}\n\n{decision}Use a jobs table."

    assert summary_excerpt(content) == "[Decision] Use a jobs table."


def test_prose_keeps_its_order_the_reply_to_what_was_asked_and_its_end():
    content = (
        f"{FILLER * 5}Bruno proposed Kafka. That was rejected, since nobody can operate it. "
        f"{FILLER * 5}The team decided to use a jobs table."
    )

    shown = summary_excerpt(content, "do we use Kafka?")

    assert "Bruno proposed Kafka. That was rejected, since nobody can operate it." in shown
    assert shown.endswith("The team decided to use a jobs table.")
    assert "No outcome" not in shown


@pytest.mark.parametrize(
    "content", ["…", "**Decision**", "> quoted", "```", "x" * 5000, "- a: b\n" * 3000, FILLER * 900]
)
def test_any_text_stays_within_the_length(content):
    assert len(summary_excerpt(content, "history of b")) <= 600
    assert (
        len(summary_excerpt(f"{QUEUE}\n{content}", "history of b", markdown=True, whole=True))
        <= 600
    )
