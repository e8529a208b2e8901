"""Ways to look at what the Hebbian core has learned."""

from datetime import UTC, datetime, timedelta

from memory_core.hebbian.graph import event_log, rebuild, visible
from memory_core.hebbian.recall import reports
from memory_core.store.chat import directory
from memory_core.store.graph import rows as stored_rows

NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)


def later(**span):
    return NOW + timedelta(**span)


def names(found):
    return [one.name for one in found]


def node(ctx, path, at=NOW, project=""):
    (found,) = reports.around(ctx, project, at, path, depth=1)
    return found


def weights(ctx, path, at=NOW, project=""):
    return {other.name: other.weight for other in node(ctx, path, at, project).links}


def rows(ctx):
    """All that the viewer's graphs hold, but for who did it."""
    shapes = (stored_rows.Neuron, stored_rows.Synapse, stored_rows.Trigger, stored_rows.Link)
    with visible.looking(ctx) as seen:
        return {
            (graph.audience, graph.project): [
                (graph.tick, graph.files, graph.suggested, graph.taken),
                *(
                    sorted(map(repr, stored_rows.every(seen.connection, s, graph.id)))
                    for s in shapes
                ),
            ]
            for graph in seen.graphs
            if any(stored_rows.every(seen.connection, stored_rows.Neuron, graph.id))
        }


def rebuilt(ctx):
    with ctx.write() as connection:
        event_log.reconsider_all(ctx, connection)
    rebuild.settle(ctx)
    return ctx


def set_public(ctx, ref, public):
    with ctx.write() as connection:
        channel = directory.ensure_channel(connection, ctx.workspace_id, ref)
        directory.update_channel(connection, channel.id, public=public)
