import math
import subprocess
import sys

import pytest

from benchmarks.searching import chatter, metrics, trials, typos
from benchmarks.searching.beir import Document, Labelled, Query
from tests.support.paths import ROOT

COMMAND = ROOT / "benchmarks" / "retrieval.py"


def numbered(name, *, written, asked, answer=lambda n: n):
    documents = [Document(str(n), "", f"{written} {n}") for n in range(10)]
    queries = [Query(str(n), f"{asked} {n}", {str(answer(n)): 1}) for n in range(10)]
    return Labelled(name, documents, queries)


def test_only_the_first_ten_results_count():
    ranked, gains = list("xaxxxxxxxxb"), {"a": 1, "b": 1}

    assert metrics.recall(ranked, gains) == 0.5
    assert metrics.ndcg(ranked, gains) == pytest.approx(0.6309 / 1.6309, abs=1e-4)
    assert metrics.recall([], gains) == metrics.ndcg([], gains) == 0


def test_a_higher_grade_belongs_first():
    gains = {"a": 1, "b": 3}

    assert metrics.ndcg(["b", "a"], gains) == 1
    assert metrics.ndcg(["a", "b"], gains) == pytest.approx(2.8928 / 3.6309, abs=1e-4)


def test_the_threshold_lets_nine_in_ten_answerable_queries_through():
    threshold = metrics.passing_threshold([None, *range(1, 10)])

    assert threshold == 1
    assert metrics.share_passing([None, 0.5, 1, 2], threshold) == 0.5
    assert metrics.passing_threshold([None, 0.9]) == -math.inf


def test_typos_are_the_same_each_time_and_spare_short_words():
    text = "who moved the staging database to db-b?"
    changed = set(typos.mistyped(text).split()) ^ set(text.split())

    assert typos.mistyped(text) == typos.mistyped(text)
    assert len(changed) == 2 and changed & {"moved", "staging", "database"}
    assert typos.mistyped("ok 123456") == "ok 123456"


def test_translations_are_mixed_and_never_off_topic_for_each_other():
    portuguese = numbered("pt", written="texto", asked="pergunta")
    across = numbered("across", written="texto", asked="question")
    back = numbered("back", written="text", asked="pergunta")
    bugs = numbered("bugs", written="bug", asked="crash", answer=lambda n: 9 - n)

    stores = list(trials.mixed([bugs, portuguese, across, back]))

    assert [store.queries for store in stores] == [portuguese.queries, across.queries]
    assert sorted(d.text.split()[0] for d in stores[0].documents) == ["text"] * 5 + ["texto"] * 5
    subjects = [trials.same_subject(stores[0], one) for one in (portuguese, across, back, bugs)]
    assert subjects == [True, True, True, False]


def test_a_grouped_set_asks_each_question_of_another_group():
    queries = [Query(str(n), f"q{n}", {"d": 1}, group) for n, group in enumerate("aabbcc")]

    moved, _ = trials.off_topic(Labelled("chat", [], queries), [])

    assert all(a.text == b.text and a.group != b.group for a, b in zip(queries, moved, strict=True))


def test_a_small_scale_store_is_the_start_of_a_large_one():
    assert [*chatter.messages(0, 5), *chatter.messages(5, 20)] == list(chatter.messages(0, 20))


def test_the_command_scores_relembra_and_explains_a_bad_folder(write_set):
    folder = write_set()
    corpus = [{"_id": name, "text": "Mangroves shelter crabs"} for name in ("copy", "original")]
    queries, labels = [{"_id": "q", "text": "mangroves"}], [("q", "copy", 1), ("q", "original", 1)]
    write_set("sea", corpus, queries, labels)
    command = [sys.executable, COMMAND, folder.parent, "--systems", "native"]

    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "| notes | 3 | 2 | 100.0 / 100.0 |" in printed
    assert "| sea | 2 | 1 | 100.0 / 100.0 |" in printed
    assert "- notes: 1 from sea" in printed

    (folder / "qrels.tsv").unlink()
    failed = subprocess.run(command, capture_output=True, text=True)
    assert failed.returncode == 1
    assert failed.stderr.startswith(f"{folder / 'qrels.tsv'} is missing.")
