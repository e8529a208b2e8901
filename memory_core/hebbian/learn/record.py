"""Records what a viewer did as events. Names and texts arrive here already checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from memory_core import access
from memory_core.admin import opt_out
from memory_core.context import Context, retried
from memory_core.errors import NotAllowedError
from memory_core.extraction.signatures import signature
from memory_core.hebbian.graph import event_log, keys
from memory_core.hebbian.learn import fixes
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.graph import graphs, rows
from memory_core.store.graph.events import Event, Use
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Session


@dataclass(frozen=True, slots=True, kw_only=True)
class Occasion:
    """When and where a verb was called. Empty text stands for no session and no project."""

    at: datetime
    session: str = ""
    project: str = ""
    label: str = ""
    channel: str | None = None


def event(
    ctx: Context,
    connection: Connection,
    channel: str | None,
    at: datetime,
    *,
    project: str,
    session: str = "",
) -> Event:
    """An empty firing by the viewer, if they may teach in that channel."""
    access.require_unblocked(ctx.viewer)
    if not access.teaches(ctx.viewer):
        raise NotAllowedError("teach")
    channel_id = (
        directory.ensure_channel(connection, ctx.workspace_id, channel).id if channel else 0
    )
    if not ctx.scope(connection).admits(channel_id):
        raise NotAllowedError("write_there")
    return Event("fire", (), at, channel_id, ctx.actor(connection), project, session)


@retried
def record(
    ctx: Context,
    kind: str,
    names: Mapping[Occasion, Sequence[str]],
    context: str,
    use: Use = "fire",
) -> None:
    """One call may name the files of several projects."""
    with ctx.write() as connection:
        context = "" if context and opt_out.is_out(ctx) else context
        for occasion, used in names.items():
            items = [(kind, name) for name in used]
            fired = _event(ctx, connection, occasion)._replace(
                verb=use, items=items, context=context
            )
            event_log.log(ctx, connection, fired, label=occasion.label)
            _take(ctx, connection, fired)


@retried
def resolve(ctx: Context, occasion: Occasion, error: str, files: Sequence[str], note: str) -> None:
    with ctx.write() as connection:
        base = link_fix(ctx, connection, occasion, error, files)
        fix = fixes.recorded(
            error,
            files,
            note,
            project=base.project,
            channel_id=base.channel_id,
            actor_id=base.actor_id,
            at=base.at,
        )
        fixes.learn(ctx, connection, fix)


def link_fix(
    ctx: Context, connection: Connection, occasion: Occasion, error: str, files: Sequence[str]
) -> Event:
    items = [("error", signature(error).headline), *(("file", name) for name in files)]
    base = _event(ctx, connection, occasion)._replace(verb="resolve", items=items)
    event_log.log(ctx, connection, base, label=occasion.label)
    _take(ctx, connection, base)
    return base


@retried
def asked(
    ctx: Context, occasion: Occasion, query: str, offered: Sequence[tuple[Graph, str]]
) -> None:
    """Note a session's question, and the files that each graph suggested.

    Only the graphs of the question's own audience hear of it; only its project's gets its words.
    """
    with ctx.write() as connection:
        query = "" if query and opt_out.is_out(ctx) else query
        base = _event(ctx, connection, occasion)._replace(verb="ask")
        audience = directory.audience_of(connection, base.channel_id)
        by_graph: dict[tuple[int, str], list[tuple[str, str]]] = {}
        if query:
            by_graph[audience, base.project] = []
        for graph, name in offered:
            if audience in (0, graph.audience):
                by_graph.setdefault((graph.audience, graph.project), []).append(("file", name))
        for (where, project), items in by_graph.items():
            home = (where, project) == (audience, base.project)
            channel_id = base.channel_id if where == audience else where
            there = base._replace(
                items=items, project=project, channel_id=channel_id, context=query * home
            )
            event_log.log(ctx, connection, there, label=occasion.label * home)


def _event(ctx: Context, connection: Connection, on: Occasion) -> Event:
    return event(ctx, connection, on.channel, on.at, project=on.project, session=on.session)


def _take(ctx: Context, connection: Connection, fired: Event) -> None:
    """A suggestion is taken even if another graph made it: a private one, or that of no project."""
    files = {keys.neuron(*item): item for item in fired.items if item[0] == "file"}
    if not (files and fired.session):
        return
    session_id = keys.session(fired.session, fired.actor_id)
    for graph in graphs.every(connection, ctx.workspace_id):
        if graph.suggested > graph.taken and (
            graph.project in (fired.project, "") or not fired.project
        ):
            for session in rows.by_id(connection, Session, graph.id, [session_id]).values():
                if taken := [files[n] for n in session.state["offered"] if n in files]:
                    take = Event(
                        "take",
                        taken,
                        fired.at,
                        graph.audience,
                        fired.actor_id,
                        graph.project,
                        fired.session,
                    )
                    event_log.log(ctx, connection, take)
