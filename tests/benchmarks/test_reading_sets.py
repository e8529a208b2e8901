from datetime import UTC, datetime

import pytest

from benchmarks.searching import beir
from benchmarks.searching.beir import BenchmarkError, Document


def test_a_document_comes_with_its_author_time_and_thread(write_set):
    said = {"group": "g", "author": "Ana", "time": "2026-05-08T13:56:00", "channel": "ops"}
    corpus = [
        {"_id": 1, "text": "olá", "metadata": said},
        {"_id": "2", "title": "Only a title", "text": " ", "metadata": said | {"thread": "t"}},
    ]
    queries = [{"_id": 7, "text": "quem?", "metadata": {"group": "g", "category": 0}}]

    found = beir.read(write_set(corpus=corpus, queries=queries, labels=[(7, 1, 1)]))

    when = datetime(2026, 5, 8, 13, 56, tzinfo=UTC)
    assert found.documents == [
        Document("1", "", "olá", "g", "Ana", when, "ops"),
        Document("2", "Only a title", "Only a title", "g", "Ana", when, "t"),
    ]
    assert found.queries == [beir.Query("7", "quem?", {"1": 1}, "g", "0")]


def test_the_standard_layout_keeps_grades_and_says_what_it_leaves_out(write_set):
    queries = [{"_id": name, "text": "staging"} for name in ("graded", "zero", "training")]
    labels = [("graded", "d1", 2), ("graded", "d2", 0), ("graded", "gone", 1), ("zero", "d1", 0)]

    found = beir.read(write_set(queries=queries, labels=labels, qrels="qrels/test.tsv"))

    assert [(query.id, query.gains) for query in found.queries] == [
        ("graded", {"d1": 2, "gone": 1})
    ]
    assert [note.split(": ", 1)[1] for note in found.notes] == [
        "queries without labels in test.tsv, left out: 1.",
        "queries with no score above 0, left out: 1.",
        "relevant documents not in the corpus, counted as missed: 1.",
    ]


def test_labels_saved_on_windows_and_without_a_header_read_the_same(write_set):
    folder = write_set()
    before = beir.read(folder)
    (folder / "qrels.tsv").write_bytes(b'\xef\xbb\xbfq1\td1\t1\r\n\r\n"q2"\t"d3"\t1.0\t\r\n')

    assert beir.read(folder) == before


@pytest.mark.parametrize(
    ("file", "content", "complaint"),
    [
        ("queries.jsonl", None, "queries.jsonl is missing"),
        ("qrels.tsv", None, "qrels.tsv is missing"),
        ("corpus.jsonl", '\n{"_id": "d1"', "corpus.jsonl, line 2: not one line of JSON"),
        ("corpus.jsonl", '{"id": "d1"}', "corpus.jsonl, line 1: expected an object with an _id"),
        ("corpus.jsonl", '{"_id": "d1", "body": "x"}', "line 1: a document needs a text"),
        ("corpus.jsonl", '{"_id": 1, "text": "x"}\n' * 2, "line 2: the _id 1 is used twice"),
        ("corpus.jsonl", '{"_id": 1, "text": "x", "metadata": {"time": "1/2/24"}}', "'1/2/24'"),
        ("corpus.jsonl", '{"_id": 1, "text": "x", "metadata": {"group": "g"}}', "has no group"),
        ("corpus.jsonl", '{"_id": 1, "text": "x"}', "qrels.tsv marks no document"),
        ("corpus.jsonl", '{"_id": 1, "text": "avó"}', "corpus.jsonl is not UTF-8"),
        ("qrels.tsv", "q1\td1\t1", "queries.jsonl, line 2: the query q2 has no labels in .*qrels"),
        ("qrels.tsv", "q9\td1\t1", "qrels.tsv labels the query q9"),
        ("qrels.tsv", "q1,d1,1", "qrels.tsv, line 1: expected a query id"),
        ("qrels.tsv", "q1\td1\t1\nq2\td3\tyes", "line 2: the score 'yes' is not a number"),
        ("qrels.tsv", "q1\td1\t1\nq2\td3\tinf", "line 2: the score 'inf' is not a number"),
    ],
)
def test_bad_input_is_named_with_its_file_and_cause(write_set, file, content, complaint):
    path = write_set() / file
    if content is None:
        path.unlink()
    else:
        path.write_text(content, encoding="latin-1")

    with pytest.raises(BenchmarkError, match=complaint):
        beir.read(path.parent)
