"""Search feedback: an opened memory learns the question, and those opened together are linked."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from memory_core import access
from memory_core.admin import opt_out
from memory_core.context import Context
from memory_core.embeddings.embedder import quantise
from memory_core.errors import EmbeddingError
from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import event_log, keys, sessions, visible
from memory_core.model import Stored
from memory_core.redaction import redact
from memory_core.search.recent_queries import Search
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.graph import graphs, neighbours, rows
from memory_core.store.graph.events import Event
from memory_core.store.graph.rows import Neuron, Session
from memory_core.store.memory import learned_queries
from memory_core.store.memory.learned_queries import Lesson
from memory_core.text import terms

# Results this near the top are read whichever is opened; the rest only on the way down to it.
_ALWAYS_READ = 3
_MAX_PASSED = 10
_MAX_QUESTION = 1000
_BATCH = 32
_RELATED_FROM = 0.15


def shown(
    ctx: Context, session: str, question: str, ids: Sequence[int], channel_id: int = 0
) -> None:
    """Note the results that a search showed. `channel_id` is where it was typed."""
    if ids and access.teaches(ctx.viewer):
        search = Search(redact(question)[:_MAX_QUESTION], channel_id, tuple(ids))
        ctx.engine.trail.add(_whose(ctx, session), search)


def opened(ctx: Context, stored: Stored, session: str, channel_id: int = 0) -> None:
    """Before any write, since the question may be sent to a model."""
    if opt_out.is_out(ctx):
        return
    memory_id = stored.memory.id
    search = ctx.engine.trail.leading_to(_whose(ctx, session), memory_id)
    lesson = search and _lesson(ctx, search, memory_id)
    with ctx.write() as connection:
        # It may have been purged since it was read.
        ctx.find(connection, memory_id)
        actor_id = ctx.actor(connection)
        if search and lesson:
            learned_queries.add(connection, ctx.workspace_id, actor_id, lesson)
            ctx.db.after_commit(lambda: search.opened.append(memory_id))
        public = directory.audience_of(connection, stored.channel_id) == 0
        place = (
            channel_id
            if public and directory.audience_of(connection, channel_id)
            else stored.channel_id
        )
        event = Event("fire", (), datetime.now(UTC), place, actor_id, session=session)
        for one, where in _firings(ctx, connection, event, memory_id):
            items = [("memory", str(one))]
            event_log.log(
                ctx, connection, event._replace(items=items, channel_id=where, memory_id=one)
            )


def companions(ctx: Context, memory_id: int, limit: int) -> list[int]:
    """The memories most strongly wired to one. The caller checks that each may be seen."""
    now, weights = datetime.now(UTC).timestamp(), dict[int, float]()
    with visible.looking(ctx) as seen:
        for graph in (graph for graph in seen.graphs if not graph.project):
            source = keys.neuron("memory", str(memory_id))
            found = neighbours.strongest(seen.connection, graph.id, source, keys.MEMORY, 4 * limit)
            others = rows.by_id(seen.connection, Neuron, graph.id, [one.target for one in found])
            for synapse in found:
                weight = plasticity.faded_weight(synapse.weight, now - synapse.fired_at)
                other = int(others[synapse.target].name)
                weights[other] = max(weights.get(other, 0), weight)
    return sorted((n for n in weights if weights[n] >= _RELATED_FROM), key=lambda n: -weights[n])


def embed_cues(ctx: Context, model: str, *, insist: bool) -> None:
    """Give vectors of `model` to the questions that lack them."""
    name = ctx.engine.embedders[model].exact_name
    while True:
        with ctx.read() as connection:
            waiting = learned_queries.lacking(connection, ctx.workspace_id, name, _BATCH)
        if not waiting:
            return
        made = quantise(ctx.engine.embedders.embed(model, list(waiting.values()), insist=insist))
        with ctx.write() as connection:
            for lesson_id, vector, scale in zip(waiting, *made, strict=True):
                learned_queries.replace_vector(
                    connection, lesson_id, name, float(scale), vector.tobytes()
                )


def _lesson(ctx: Context, search: Search, memory_id: int) -> Lesson:
    read = max(search.shown.index(memory_id), _ALWAYS_READ)
    # What was passed over for an earlier opening is not passed over again.
    passed = [] if search.opened else [n for n in search.shown[:read] if n != memory_id]
    made = cue(ctx, search.question, memory_id, search.channel_id)
    return made._replace(passed=passed[:_MAX_PASSED])


def cue(ctx: Context, question: str, memory_id: int, channel_id: int) -> Lesson:
    """Before any write, since the question may be sent to a model."""
    lesson = Lesson(memory_id, channel_id, question, terms.count_terms("", question), [])
    model = ctx.settings().embedding_model
    with suppress(EmbeddingError):
        vectors, scales = quantise(ctx.engine.embedders.embed(model, [question]))
        name = ctx.engine.embedders[model].exact_name
        return lesson._replace(model=name, scale=float(scales[0]), vector=vectors[0].tobytes())
    return lesson


def _firings(
    ctx: Context, connection: Connection, event: Event, memory_id: int
) -> list[tuple[int, int]]:
    """Which memories fire, and in which channels.

    A public and a private memory that are opened together wire in the private one's graph alone.
    """
    windows = {}
    session_id = keys.session(event.session, event.actor_id)
    for graph in (g for g in graphs.every(connection, ctx.workspace_id) if not g.project):
        session = rows.by_id(connection, Session, graph.id, [session_id]).get(session_id)
        window = sessions.state_of(session, event.at.timestamp()).window
        if members := rows.by_id(connection, Neuron, graph.id, window):
            in_order = (members[n] for n in window if n in members)
            windows[graph.audience] = [int(one.name) for one in in_order if one.kind == "memory"]
    audience = directory.audience_of(connection, event.channel_id)
    if audience == 0:
        others = [private for private, opened in windows.items() if private and opened]
        return [(memory_id, where) for where in (event.channel_id, *others)]
    earlier = [n for n in windows.get(0, ()) if n not in windows.get(audience, ())]
    return [(one, event.channel_id) for one in (*earlier[-_ALWAYS_READ:], memory_id)]


def _whose(ctx: Context, session: str) -> Hashable:
    return ctx.workspace_id, ctx.viewer and ctx.viewer.identity, session
