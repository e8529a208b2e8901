"""Vectors of files, made from their paths and what they were last used for."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from zlib import crc32

import numpy as np

from memory_core.context import Context
from memory_core.embeddings.embedder import quantise
from memory_core.embeddings.registry import in_use
from memory_core.errors import EmbeddingError
from memory_core.search.engine import Progress
from memory_core.search.matrix import Matrix
from memory_core.store.batches import batches
from memory_core.store.database import Connection
from memory_core.store.graph import graphs
from memory_core.store.graph import rows as stored_rows
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Meaning, Neuron
from memory_core.store.memory.index import Vector

_BATCH = 32
_CLOSEST = 10


def embed(ctx: Context, *, insist: bool = False, progress: Progress | None = None) -> int:
    """Give the workspace's files the vectors that they lack, and return how many got one."""
    model = ctx.settings().embedding_model
    if in_use(model) == "native":
        # It knows only spelling, which recall's own words already cover.
        return 0
    name, done = ctx.engine.embedders[model].exact_name, 0
    with ctx.read() as connection:
        every = graphs.every(connection, ctx.workspace_id)
        waiting = [(graph, _lacking(connection, graph, name)) for graph in every if not graph.stale]
    for graph, files in waiting:
        for batch in batches(files, _BATCH):
            made = quantise(ctx.engine.embedders.embed(model, [*map(_text, batch)], insist=insist))
            meanings = [
                Meaning(file.id, name, _checksum(file), float(scale), vector.tobytes())
                for file, vector, scale in zip(batch, *made, strict=True)
            ]
            ctx.db.retry_conflicts(_attach, ctx, graph, meanings)
            done += len(batch)
            if progress:
                progress(done, sum(len(files) for _, files in waiting))
    return done


def closest(
    ctx: Context, connection: Connection, among: Sequence[Graph], query: str
) -> dict[int, dict[int, float]]:
    """For each graph that has vectors, how close in meaning its nearest files are, from 0 to 1."""
    embedded = [graph for graph in among if graph.embeddings]
    if not embedded or ctx.db.writing:
        return {}
    model, found = ctx.settings().embedding_model, {}
    embedder = ctx.engine.embedders[model]
    with suppress(EmbeddingError):
        vector = ctx.engine.embedders.embed(model, [query])[0]
        for graph in embedded:
            ids, matrix = _matrix(ctx, connection, graph, embedder.exact_name)
            closeness = np.nan_to_num(embedder.calibration.closeness(matrix.cosines(vector)))
            best = np.argsort(-closeness)[:_CLOSEST].tolist()
            found[graph.id] = {
                ids[n]: min(float(closeness[n]), 1) for n in best if closeness[n] > 0
            }
    return found


def drop_outdated(connection: Connection, graph: Graph, among: Iterable[int] | None = None) -> bool:
    """A vector goes with the words that it was made from. If one does, the graph is to be saved."""
    if not graph.embeddings:
        return False
    meanings = (
        stored_rows.every(connection, Meaning, graph.id)
        if among is None
        else stored_rows.by_id(connection, Meaning, graph.id, among).values()
    )
    outdated = _outdated(connection, graph, [*meanings])
    stored_rows.remove(connection, Meaning, graph.id, outdated)
    graph.embeddings += bool(outdated)
    return bool(outdated)


def _matrix(
    ctx: Context, connection: Connection, graph: Graph, model: str
) -> tuple[list[int], Matrix]:
    stamp, held = (model, graph.embeddings), ctx.engine.file_vectors.get(graph.id)
    if held is None or held[0] != stamp:
        rows = [
            one for one in stored_rows.every(connection, Meaning, graph.id) if one.model == model
        ]
        ids = [row.id for row in rows]
        vectors = (Vector(row.id, 0, row.scale, row.vector) for row in rows)
        held = (stamp, ids, Matrix.of(ids, vectors))
        ctx.engine.file_vectors[graph.id] = held
    return held[1], held[2]


def _lacking(connection: Connection, graph: Graph, model: str) -> list[Neuron]:
    have = {(m.id, m.model, m.checksum) for m in stored_rows.every(connection, Meaning, graph.id)}
    files = (
        n
        for n in stored_rows.every(connection, Neuron, graph.id)
        if n.kind == "file" and not n.gone
    )
    return [file for file in files if (file.id, model, _checksum(file)) not in have]


def _attach(ctx: Context, seen: Graph, meanings: list[Meaning]) -> None:
    with ctx.write() as connection:
        graph = graphs.ensure(connection, ctx.workspace_id, seen.audience, seen.project)
        outdated = _outdated(connection, graph, meanings)
        stored_rows.save(connection, Meaning, graph.id, [m for m in meanings if m not in outdated])
        graph.embeddings += 1
        graphs.save(connection, graph)


def _outdated(connection: Connection, graph: Graph, meanings: list[Meaning]) -> list[Meaning]:
    files = stored_rows.by_id(connection, Neuron, graph.id, [meaning.id for meaning in meanings])
    return [m for m in meanings if m.id not in files or m.checksum != _checksum(files[m.id])]


def _text(file: Neuron) -> str:
    return f"{file.name}\n{file.contexts}"


def _checksum(file: Neuron) -> int:
    return crc32(_text(file).encode())
