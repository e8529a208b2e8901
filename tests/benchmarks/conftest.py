import json

import pytest

CORPUS = [
    {"_id": "d1", "title": "", "text": "The staging database moved to db-b", "metadata": {}},
    {"_id": "d2", "title": "Lunch is at noon", "text": ""},
    {"_id": "d3", "title": "", "text": "Refunds need a manager's approval"},
]
QUERIES = [
    {"_id": "q1", "text": "where is the staging database?", "metadata": {"category": 1}},
    {"_id": "q2", "text": "who approves refunds?", "metadata": {"category": 2}},
]
LABELS = [("q1", "d1", 1), ("q2", "d3", 1)]


@pytest.fixture
def write_set(tmp_path):
    def write(name="notes", corpus=CORPUS, queries=QUERIES, labels=LABELS, qrels="qrels.tsv"):
        folder = tmp_path / "sets" / name
        (folder / qrels).parent.mkdir(parents=True)
        for file, rows in (("corpus.jsonl", corpus), ("queries.jsonl", queries)):
            (folder / file).write_text("".join(json.dumps(row) + "\n" for row in rows))
        rows = [("query-id", "corpus-id", "score"), *labels]
        (folder / qrels).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
        return folder

    return write
