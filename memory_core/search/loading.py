"""Reads memories from the database into segments, a batch at a time."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from memory_core.embeddings.embedder import Embedder
from memory_core.search import chunks, identifiers
from memory_core.search.matrix import Matrix
from memory_core.search.postings import Terms
from memory_core.search.ragged import Ragged, all_of
from memory_core.search.segment import FACTS, ORIGINS, Labels, Layer, Segment, microseconds
from memory_core.store.database import Connection
from memory_core.store.memory import index
from memory_core.store.memory.index import Row
from memory_core.text import stopwords

_BATCH = 500
# Batches are joined as they come, so that the memory of small arrays is used again.
_BATCHES_A_JOIN = 16


def load(
    connection: Connection, workspace_id: int, ids: Iterable[int], models: Iterable[Embedder]
) -> Segment:
    """Those of these memories that stand, with a layer for each model."""
    joined: list[Segment] = []
    loose: list[Segment] = []
    for batch in _batches(sorted(ids)):
        rows = index.rows(connection, workspace_id, batch)
        standing = [row.id for row in rows]
        layers = {
            model.exact_name: _layer(connection, workspace_id, standing, rows, model)
            for model in models
        }
        loose.append(_segment(rows, layers))
        if len(loose) == _BATCHES_A_JOIN:
            joined, loose = [*joined, _whole(loose)], []
    return _whole([*joined, *loose])


def with_layer(
    connection: Connection, workspace_id: int, segment: Segment, model: Embedder
) -> Segment:
    """Add a model's layer, in which a memory that has gone since gets an empty row."""
    parts = []
    for batch in _batches(segment.facts["id"].tolist()):
        rows = index.rows(connection, workspace_id, batch) if model.lexicon else []
        parts.append(_layer(connection, workspace_id, batch, rows, model))
    layer = Layer.join(parts, [all_of(part.matrix) for part in parts])
    return replace(segment, layers={**segment.layers, model.exact_name: layer})


def _batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """There is always one, if only an empty one."""
    return (ids[start : start + _BATCH] for start in range(0, max(len(ids), 1), _BATCH))


def _whole(parts: Sequence[Segment]) -> Segment:
    if len(parts) == 1:
        return parts[0]
    return Segment.join(parts, [all_of(part) for part in parts])


def _segment(rows: Sequence[Row], layers: Mapping[str, Layer]) -> Segment:
    facts = [_facts(row) for row in rows]
    searched = (" ".join([row.title, *row.tags, row.question or "", row.content]) for row in rows)
    counts = [
        row.counts + identifiers.count(text) for row, text in zip(rows, searched, strict=True)
    ]
    return Segment(
        {name: np.array([one[name] for one in facts], kind) for name, kind in FACTS.items()},
        Terms.of(counts),
        Labels.of(row.source_agent for row in rows),
        Labels.of(json.dumps([row.category, row.tags]) for row in rows),
        layers,
    )


def _facts(row: Row) -> dict[str, float]:
    return {
        "id": row.id,
        "channel": row.channel_id,
        "proposer": row.actor_id if row.proposed else 0,
        "thread": row.thread_id or 0,
        "created": microseconds(row.created_at),
        "relevance": row.relevance_score,
        "confirmed": row.confirmed,
        "inferred": row.inferred,
        "origin": ORIGINS.index(row.origin),
        "asks": "? " in row.content or "?\n" in row.content or row.content.endswith("?"),
        "ends_asking": row.content.rstrip().endswith("?"),
        "language": stopwords.language(row.content),
    }


def _layer(
    connection: Connection,
    workspace_id: int,
    ids: Sequence[int],
    rows: Sequence[Row],
    model: Embedder,
) -> Layer:
    matrix = Matrix.of(ids, index.vectors_of(connection, workspace_id, model.exact_name, ids))
    pieces = {}
    if lexicon := model.lexicon:
        for row in rows:
            about = chunks.heading(row.title, row.content, row.question)
            pieces[row.id] = lexicon.pieces(f"{about} {row.content}" if about else row.content)
    nothing = np.empty(0, dtype=np.int32)
    by_row = Ragged.of([pieces.get(memory_id, nothing) for memory_id in ids])
    return Layer(matrix.projected(model.search.project), by_row)
