"""The few rows of a graph that matter to one question, and the listings of its reports."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Literal

from sqlalchemy import Executable, Select, bindparam, func, select

from memory_core.store.database import Connection
from memory_core.store.graph.rows import Link, Neuron, Session, Synapse, rows_of
from memory_core.store.tables import links, neurons, sessions, synapses

Measure = Literal["degree", "myelin", "streak"]

_STRONGEST = (
    rows_of(Synapse)
    .where(synapses.c.source == bindparam("source"), synapses.c.kind == bindparam("kind"))
    .order_by(synapses.c.level.desc())
    .limit(bindparam("limit"))
)
_BUSIEST = (
    select(neurons.c.id)
    .filter_by(graph_id=bindparam("graph"), kind="file")
    .order_by(neurons.c.level.desc())
    .limit(bindparam("limit"))
)
_FROM = (
    rows_of(Link)
    .where(links.c.source.in_(bindparam("sources", expanding=True)))
    .limit(bindparam("limit"))
)


def strongest(
    connection: Connection, graph_id: int, source: int, kind: int, limit: int
) -> list[Synapse]:
    """A neuron's synapses to one kind of neuron, those that fired most of late first."""
    values = {"graph": graph_id, "source": source, "kind": kind, "limit": limit}
    return [Synapse(*row) for row in connection.execute(_STRONGEST, values).all()]


def busiest_files(connection: Connection, graph_id: int, limit: int) -> list[int]:
    return list(connection.scalars(_BUSIEST, {"graph": graph_id, "limit": limit}))


def file_names(connection: Connection, graph_id: int, limit: int) -> list[str]:
    """The busiest of those that are not gone."""
    query = select(neurons.c.name).filter_by(graph_id=graph_id, kind="file", gone=False)
    return list(connection.scalars(query.order_by(neurons.c.level.desc()).limit(limit)))


def linked_from(
    connection: Connection, graph_id: int, triggers: Collection[int], limit: int
) -> list[Link]:
    values = {"graph": graph_id, "sources": list(triggers), "limit": limit}
    return [Link(*row) for row in connection.execute(_FROM, values).all()] if triggers else []


def idle_synapses(connection: Connection, graph_id: int, since: float) -> Iterator[Synapse]:
    """One direction of each."""
    query = rows_of(Synapse).where(
        synapses.c.fired_at < since, synapses.c.source < synapses.c.target
    )
    return (Synapse(*row) for row in connection.execute(query, {"graph": graph_id}))


def unconnected(connection: Connection, graph_id: int) -> list[Neuron]:
    query = rows_of(Neuron).where(neurons.c.degree == 0)
    return [Neuron(*row) for row in connection.execute(query, {"graph": graph_id})]


def neurons_over(
    connection: Connection,
    graph_id: int,
    measure: Measure,
    least: float,
) -> list[Neuron]:
    return [
        Neuron(*row)
        for row in connection.execute(_over(measure), {"graph": graph_id, "least": least})
    ]


def leading(
    connection: Connection,
    graph_ids: Collection[int],
    measure: Measure,
    least: float,
    limit: int,
    idle_since: float | None = None,
) -> list[int]:
    """The neurons that have most of something, but for tools."""
    query = _live(graph_ids).where(neurons.c.kind != "tool", neurons.c[measure] > least)
    query = query if idle_since is None else query.where(neurons.c.fired_at < idle_since)
    order = (neurons.c[measure].desc(), neurons.c.accesses.desc(), neurons.c.id)
    return list(connection.scalars(query.order_by(*order).limit(limit)))


def named(connection: Connection, graph_ids: Collection[int], text: str, limit: int) -> list[int]:
    """Those whose names hold `text`: files of that very name first, and then the most used.

    A memory's name is only its number.
    """
    holds = neurons.c.name.icontains(text, autoescape=True)
    query = _live(graph_ids).where(neurons.c.kind != "memory", holds)
    exact = ("/" + neurons.c.name).iendswith(f"/{text}", autoescape=True)
    order = (exact.desc(), neurons.c.accesses.desc(), neurons.c.id)
    return list(connection.scalars(query.order_by(*order).limit(limit)))


def latest_sessions(
    connection: Connection, graph_id: int, actor_id: int | None, limit: int
) -> list[Session]:
    """One actor's or, with None, everyone's."""
    query = rows_of(Session).order_by(sessions.c.last_at.desc()).limit(limit)
    query = query if actor_id is None else query.where(sessions.c.actor_id == actor_id)
    return [Session(*row) for row in connection.execute(query, {"graph": graph_id})]


def idle_sessions(connection: Connection, graph_id: int, since: float) -> list[Session]:
    query = rows_of(Session).where(sessions.c.last_at < since)
    return [Session(*row) for row in connection.execute(query, {"graph": graph_id})]


def size(connection: Connection, graph_id: int) -> tuple[int, int, float]:
    """Its neurons, its synapses, and when it last fired."""
    measures = (func.count(), func.sum(neurons.c.degree), func.max(neurons.c.fired_at))
    count, ends, last = connection.execute(
        select(*measures).where(neurons.c.graph_id == graph_id)
    ).one()
    return count, int(ends or 0) // 2, last or 0.0


def _live(graph_ids: Collection[int]) -> Select[int]:
    return select(neurons.c.id).where(neurons.c.graph_id.in_(graph_ids), ~neurons.c.gone)


@cache
def _over(measure: str) -> Executable:
    return rows_of(Neuron).where(neurons.c[measure] > bindparam("least"), ~neurons.c.gone)
