"""Reads labelled sets in the BEIR format."""

import csv
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

NO_GROUP = "all"
_LABELS = "qrels.tsv"
_SPLITS = ("qrels/test.tsv", "qrels/dev.tsv")


class BenchmarkError(Exception):
    """Something that whoever runs the benchmark can put right."""


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    title: str
    text: str
    group: str = NO_GROUP
    author: str | None = None
    time: datetime | None = None
    thread: str | None = None


@dataclass(frozen=True, slots=True)
class Query:
    """`gains` holds the relevant documents' scores, by id."""

    id: str
    text: str
    gains: Mapping[str, float]
    group: str = NO_GROUP
    category: str | None = None


@dataclass(frozen=True, slots=True)
class Labelled:
    """`notes` tell of whatever in the files could not be used."""

    name: str
    documents: Sequence[Document]
    queries: Sequence[Query]
    notes: Sequence[str] = ()


def folders_in(path: Path) -> list[Path]:
    """The folder itself if it is a set, else the sets inside it."""
    if not path.is_dir():
        raise BenchmarkError(f"{path} is not a folder. Give the folder that holds corpus.jsonl.")
    inside = sorted(file.parent for file in path.glob("*/corpus.jsonl"))
    return [path] if (path / "corpus.jsonl").exists() or not inside else inside


def read(folder: Path) -> Labelled:
    corpus, asked = folder / "corpus.jsonl", folder / "queries.jsonl"
    documents = [_document(place, row) for place, row in _rows(corpus)]
    labels_file = next(
        (folder / name for name in (_LABELS, *_SPLITS) if (folder / name).exists()),
        folder / _LABELS,
    )
    rows = {row["_id"]: (place, row) for place, row in _rows(asked)}
    labels = _labels(labels_file)
    if unknown := [query_id for query_id in labels if query_id not in rows]:
        raise BenchmarkError(f"{labels_file} labels the query {unknown[0]}, which {asked} lacks.")
    unlabelled = [query_id for query_id in rows if query_id not in labels]
    # Where the labels come in splits, one file holds the queries of them all.
    if unlabelled and labels_file.name == _LABELS:
        raise BenchmarkError(
            f"{rows[unlabelled[0]][0]}: the query {unlabelled[0]} has no labels in {labels_file}. "
            "Label it, or take it out."
        )
    kept = [document for document in documents if document.text]
    if not kept:
        raise BenchmarkError(f"{corpus} has no document with any text.")
    groups = {document.group for document in kept}
    queries = [_query(*rows[n], labels[n], groups) for n in rows if labels.get(n)]
    relevant = {document_id for query in queries for document_id in query.gains}
    absent = relevant - {document.id for document in kept}
    if absent == relevant:
        raise BenchmarkError(f"{labels_file} marks no document of {corpus} as relevant.")
    faults = {
        f"{corpus}: documents without text, left out": len(documents) - len(kept),
        f"{asked}: queries without labels in {labels_file.name}, left out": len(unlabelled),
        f"{labels_file}: queries with no score above 0, left out": len(labels) - len(queries),
        f"{labels_file}: relevant documents not in the corpus, counted as missed": len(absent),
    }
    notes = [f"{fault}: {count:,}." for fault, count in faults.items() if count]
    return Labelled(folder.resolve().name, kept, queries, notes)


def _document(place: str, row: dict[str, Any]) -> Document:
    if "text" not in row and "title" not in row:
        raise BenchmarkError(f"{place}: a document needs a text or a title.")
    title, about = _field(place, row, "title") or "", _metadata(place, row)
    return Document(
        row["_id"],
        title,
        _field(place, row, "text") or title,
        group=_field(place, about, "group") or NO_GROUP,
        author=_field(place, about, "author"),
        time=_time(place, about.get("time")),
        thread=_field(place, about, "thread") or _field(place, about, "channel"),
    )


def _query(place: str, row: dict[str, Any], gains: dict[str, float], groups: set[str]) -> Query:
    about, text = _metadata(place, row), _field(place, row, "text")
    if not text:
        raise BenchmarkError(f"{place}: the query {row['_id']} has no text.")
    group = _field(place, about, "group") or NO_GROUP
    if group not in groups:
        whose = "no group, but every document has one"
        whose = whose if group == NO_GROUP else f"the group {group}, which no document has"
        raise BenchmarkError(f"{place}: the query {row['_id']} has {whose}.")
    return Query(row["_id"], text, gains, group, _field(place, about, "category"))


def _labels(file: Path) -> dict[str, dict[str, float]]:
    """By query, the scores above zero. The header may be left out."""
    labels: dict[str, dict[str, float]] = {}
    for number, (place, line) in enumerate(_lines(file)):
        cells = [cell.strip() for cell in next(csv.reader([line.strip()], delimiter="\t"))]
        if len(cells) != 3:
            raise BenchmarkError(
                f"{place}: expected a query id, a document id and a score, parted by tabs, "
                f"not {line.strip()!r:.80}."
            )
        query_id, document_id, score = cells
        try:
            gain = float(score)
        except ValueError:
            if number == 0 and not any(map(str.isdigit, score)):
                continue
            gain = math.nan
        if not math.isfinite(gain):
            raise BenchmarkError(
                f"{place}: the score {score!r} is not a number. It goes in the third column."
            )
        gains = labels.setdefault(query_id, {})
        if gain > 0:
            gains[document_id] = gain
    return labels


def _rows(file: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    seen = set()
    for place, line in _lines(file):
        try:
            row = json.loads(line)
        except json.JSONDecodeError as error:
            raise BenchmarkError(f"{place}: not one line of JSON ({error.msg}).") from None
        if not isinstance(row, dict) or not (row_id := _field(place, row, "_id")):
            raise BenchmarkError(f"{place}: expected an object with an _id.")
        if row_id in seen:
            raise BenchmarkError(f"{place}: the _id {row_id} is used twice.")
        seen.add(row_id)
        yield place, row | {"_id": row_id}


def _lines(file: Path) -> Iterator[tuple[str, str]]:
    """The lines that hold something, each with its place as a message would name it."""
    try:
        with file.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield f"{file}, line {number}", line
    except FileNotFoundError:
        raise BenchmarkError(
            f"{file} is missing. A set needs corpus.jsonl, queries.jsonl, "
            f"and {_LABELS} or {_SPLITS[0]}."
        ) from None
    except OSError as error:
        raise BenchmarkError(f"Can't read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BenchmarkError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None


def _metadata(place: str, row: dict[str, Any]) -> dict[str, Any]:
    about = row.get("metadata") or {}
    if not isinstance(about, dict):
        raise BenchmarkError(f"{place}: metadata must be an object, not {about!r:.40}.")
    return about


def _field(place: str, row: dict[str, Any], name: str) -> str | None:
    value = row.get(name)
    if isinstance(value, dict | list):
        raise BenchmarkError(f"{place}: {name} must be text, not {value!r:.40}.")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(value).strip() or None


def _time(place: str, value: object) -> datetime | None:
    """A time without a zone is taken as UTC, so that every machine stores the same."""
    if value in (None, ""):
        return None
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value, UTC)
        time = datetime.fromisoformat(str(value).strip())
    except (ValueError, OverflowError, OSError):
        raise BenchmarkError(
            f"{place}: write the time {value!r:.40} like 2026-05-08T13:56:00, "
            "or as a number of seconds since 1970."
        ) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
