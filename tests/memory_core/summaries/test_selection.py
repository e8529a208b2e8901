"""Which sentences a summary quotes, and how it spends a limit of words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core.model import Turn
from memory_core.summaries.cleaning import worth_quoting
from memory_core.summaries.extractive import extract
from memory_core.summaries.quotations import without_quotations
from memory_core.summaries.salience import rank
from memory_core.text import terms
from memory_core.text.sentences import split
from tests.support.story import THREAD

QUESTION = "Should the nightly backup move to another region?"
UNSETTLED = [
    ("ana", f"{QUESTION} The audit asks for a second copy far from the first."),
    ("bruno", "Another region doubles what the backup costs in transfer every month."),
    ("carla", "The audit only needs a weekly backup in another region, which is far cheaper."),
]


def turns(pairs):
    return [Turn(*pair) for pair in pairs]


def content(pairs, **options):
    return extract(turns(pairs), **options).summary.content


def texts(*messages):
    return [one.text for one in split(without_quotations(turns(("a", m) for m in messages)))]


def ranked(*messages, title=""):
    return [one.text for one in rank(split(turns(("a", m) for m in messages)), title, "")]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Falei com o Sr. Lima e a Dra. Reis.", "eles topam"],
        ["It ships on Feb. 7 at noon.", "Tell support."],
        ["We run version 3.", "It has the fix."],
        ["1. Stop the worker.", "2. Drain the queue."],
        ["It failed (twice, in fact.)", "Then it passed...", "Nobody knows why."],
        ["hmm... maybe the cache"],
        ["Did it work? :)", "Tell me."],
        ["Run find . -name core first.", "Then `rm a. b` too."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert texts(" ".join(sentences)) == sentences


def test_a_question_is_still_one_with_a_smile_after_it():
    assert extract(turns([("a", "qual banco?"), ("b", "vamos de Mongo? :)")])).summary.category == (
        "context"
    )


@pytest.mark.parametrize("joint", ["\n", " "])
def test_a_reply_keeps_its_own_words_and_loses_those_it_quotes(joint):
    reply = [f"> {QUESTION}", "Not this year.", "> > Some older mail.", "It costs too much."]

    assert texts(QUESTION, joint.join(reply)) == [QUESTION, "Not this year.", "It costs too much."]


def test_a_quotation_with_no_full_stop_ends_where_it_stops_repeating():
    said = "bora trocar a fila de eventos"

    assert texts(said, f"> {said} Agora não dá.") == [said, "Agora não dá."]


def test_a_line_quoted_from_elsewhere_is_not_its_posters_decision():
    assert texts("Hello.", "> We looked at both. We decided on Oracle.") == ["Hello."]


@pytest.mark.parametrize(
    "text",
    ["Open Settings > Network > Proxy.", "It fails when count(rows) > 3.", "Try `echo ok. > log`."],
)
def test_an_arrow_a_comparison_or_a_redirect_is_no_quotation(text):
    assert texts(QUESTION, text) == [QUESTION, text]


def test_a_command_said_twice_keeps_its_redirect():
    said = ["Run dump > out.sql on the replica.", "I ran dump > out.sql on the primary."]

    assert texts(*said) == said


@pytest.mark.parametrize("joint", ["\n", " "])
@pytest.mark.parametrize("sign_off", ["--", "Best regards,", "Abraços,"])
def test_a_signature_is_not_quoted(sign_off, joint):
    lines = [QUESTION, sign_off, "Ana Lima", "This message is meant for its addressee alone."]

    assert content([("ana", joint.join(lines))]) == f"**Problem**\n- ana: {QUESTION}"


@pytest.mark.parametrize(
    "text",
    ["Got it. Cheers, the proxy was blocking port 443.", "Vi aqui. Abs o erro vem do proxy novo."],
)
def test_thanks_in_passing_do_not_end_a_message(text):
    assert [one.text for one in worth_quoting(split([Turn("a", text)]))] == [text.split(". ")[1]]


def test_what_other_messages_take_up_outranks_what_one_repeats():
    taken_up, repeated = "The invoice export drops rows.", "The office plants want water."
    order = ranked(
        "Morning.",
        f"{repeated} Office plants wilt. Water the office plants.",
        taken_up,
        "Which invoice export?",
    )

    assert order.index(taken_up) < order.index(repeated)


def test_the_title_breaks_a_tie():
    one, other = "The printer jams daily.", "The scanner hums loudly."

    order = ranked("Morning.", one, other, title="Scanner")

    assert order.index(other) < order.index(one)


def test_a_tight_budget_goes_on_whole_sentences_alone_when_nothing_was_settled():
    said = [text for _, text in UNSETTLED]

    assert content(UNSETTLED, max_words=len(" ".join(said).split())) == "\n".join(said)


def test_a_tight_budget_still_sets_a_decision_apart():
    summary = content(THREAD, max_words=50)

    assert [line for line in summary.splitlines() if "**" in line] == [
        "**Problem**",
        "**Decision**",
    ]
    assert "ana:" not in summary
    assert "…" not in summary


@pytest.mark.parametrize("max_words", [None, 100])
def test_headings_and_names_are_shown_when_there_is_room(max_words):
    summary = content(UNSETTLED, max_words=max_words)

    assert summary.startswith(f"**Problem**\n- ana: {QUESTION}")
    assert f"- bruno: {UNSETTLED[1][1]}" in summary


def test_a_list_stays_a_list_under_a_limit():
    items = "- The worker leaks memory overnight\n- The queue loses its order"

    assert content([("ana", items)], max_words=12) == items


def test_the_least_room_goes_to_the_decision_itself():
    lines = ["qual bundler usar?", "vamos de Vite", "deixa quieto, fica no webpack mesmo"]
    lines += ["ok, só ligo o cache então"]

    assert (
        content(zip("abab", lines, strict=True), max_words=8, outcome=[2])
        == f"**Decisão**\n{lines[2]}"
    )


def test_a_tight_budget_never_gives_an_option_without_its_objection():
    lines = ["onde hospedar o site novo da loja?", "fechou, Vercel então", "financeiro vetou"]

    for budget in range(1, 20):
        summary = content(zip("abc", lines, strict=True), max_words=budget)

        assert "Vercel" not in summary or "financeiro vetou" in summary


PIECES = ["the disk is full.", "We decided on tape.", ">", "\n", "- ", "--", "-----", ":)", "Abs,"]


@given(
    st.lists(st.lists(st.sampled_from(PIECES)).map(" ".join), max_size=6),
    st.integers(1, 60),
)
def test_quotes_lists_and_signatures_never_break_the_budget(messages, budget):
    summary = content([("a", "hello there"), *(("b c", m) for m in messages)], max_words=budget)

    assert 0 < len(summary.split()) <= budget
    assert all(texts(*messages))


def test_a_thread_that_keeps_changing_its_mind_is_read_a_fixed_number_of_times(monkeypatch):
    read, words = [], terms.words
    monkeypatch.setattr(terms, "words", lambda text: read.append(text) or words(text))
    lines = [line for n in range(200) for line in (f"vamos de banco{n}", f"esquece o banco{n}")]

    assert "banco199" in content(zip("ab" * 200, lines, strict=True))
    assert len(read) < 10 * len(lines)
