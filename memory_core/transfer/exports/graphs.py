"""Puts an export's graphs in place, or has those that its events belong to made anew."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from memory_core.hebbian.graph import event_log, keys
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.graph import graphs
from memory_core.store.transfer import load
from memory_core.store.transfer.scratch import Fields
from memory_core.transfer.exports import sections as s
from memory_core.transfer.exports.history import History
from memory_core.transfer.exports.matching import batches
from memory_core.transfer.exports.session import Session


def rewire(session: Session, history: History, connection: Connection) -> None:
    """A replay knows nothing of when a graph was pruned, so the file's own rows are preferred."""
    as_exported = session.restore.into_empty and session.export.sealed and history.intact
    if as_exported and not graphs.every(connection, session.here):
        _copy(session, connection)
    elif history.events_added or session.resumed:
        _expire(session, connection, history.places)


def _copy(session: Session, connection: Connection) -> None:
    ids = []
    for row in map(session.joining.columns, session.export.rows("graphs")):
        graph = graphs.ensure(connection, session.here, row["audience"], row["project"])
        row["channels"] = sorted(session.joining.channel_ids[ref] for ref in row["channels"])
        graphs.save(connection, replace(graph, **row))
        ids.append(graph.id)
    for section in s.WIRING:
        for batch in batches(_wiring(session, section, ids)):
            load.add(connection, session.here, section, batch)


def _wiring(session: Session, section: str, graph_ids: list[int]) -> Iterator[Fields]:
    for row in map(session.joining.columns, session.export.rows(section)):
        row |= {name: int(row[name], 16) for name in s.KEYS if name in row}
        row["graph_id"] = graph_ids[row["graph"] - 1]
        if section == "sessions":
            row["id"] = keys.session(row["name"], 0 if row["shared"] else row["actor_id"])
            lists = row["state"].keys() & s.KEY_LISTS
            row["state"] |= {one: [int(n, 16) for n in row["state"][one]] for one in lists}
        if section != "synapses":
            yield row
            continue
        for source, target in ((row["source"], row["target"]), (row["target"], row["source"])):
            yield row | {"source": source, "target": target, "kind": keys.kind_of(target)}


def _expire(session: Session, connection: Connection, places: Collection[tuple[str, int]]) -> None:
    labels = {row["project"]: row["label"] for row in session.export.rows("graphs") if row["label"]}
    for project, channel_id in sorted(places):
        audience = directory.audience_of(connection, channel_id)
        graph = graphs.ensure(connection, session.here, audience, project)
        graph.channels = sorted({*graph.channels, channel_id})
        graph.label = graph.label or labels.get(project, "")
        graphs.save(connection, graph)
    # A rename among the events bears on its project's private graphs too.
    projects = {project for project, _ in places}
    touched = [one for one in graphs.every(connection, session.here) if one.project in projects]
    every = {(graph.project, channel_id) for graph in touched for channel_id in graph.channels}
    event_log.reconsider_places(session.ctx, connection, every)
