"""A workspace's graphs, one for each audience and project, and what is counted for each."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import bindparam, insert, select, update

from memory_core.store.database import Connection
from memory_core.store.graph.events import Event
from memory_core.store.prepared import Prepared, given
from memory_core.store.tables import graphs


@dataclass(slots=True)
class Graph:
    id: int
    audience: int
    project: str
    label: str = ""
    channels: list[int] = field(default_factory=list)
    expired: int = 0
    rebuilt: int = 0
    # Work sessions in which a file was used: the clock of everything that fades by count.
    tick: int = 0
    files: int = 0
    # The length of all files' descriptions together.
    words: float = 0.0
    suggested: int = 0
    taken: int = 0
    # Raised whenever its files' vectors change.
    embeddings: int = 0
    pruned_at: float = 0.0
    # The last event that a rebuild under way has come to.
    replayed_at: datetime | None = None
    replayed_id: int = 0

    @property
    def stale(self) -> bool:
        return self.expired != self.rebuilt

    @property
    def is_clearing(self) -> bool:
        """Whether its rows are about to go, or going."""
        return self.stale and self.replayed_at is None

    def holds(self, event: Event) -> bool:
        return event.project == self.project and event.channel_id in self.channels

    def has_learned(self, moment: tuple[datetime, int]) -> bool:
        """Whether its rows stand for the log up to the event of that time and id."""
        if self.replayed_at is None:
            return not self.stale
        return moment <= (self.replayed_at, self.replayed_id)

    def expire(self) -> None:
        self.expired += 1
        self.replayed_at, self.replayed_id = None, 0


_OWN = (
    select(*(graphs.c[name] for name in Graph.__slots__))
    .filter_by(workspace_id=bindparam("workspace"))
    .order_by(graphs.c.id)
)
_ALL, _ONE = Prepared(_OWN), Prepared(_OWN.filter_by(**given("audience", "project")))
_SAVE = Prepared(update(graphs).filter_by(id=bindparam("graph")))


def every(connection: Connection, workspace_id: int) -> list[Graph]:
    return [Graph(*row) for row in _ALL.rows(connection, workspace=workspace_id)]


def by_id(connection: Connection, workspace_id: int, graph_id: int) -> Graph | None:
    return next((one for one in every(connection, workspace_id) if one.id == graph_id), None)


def ensure(connection: Connection, workspace_id: int, audience: int, project: str) -> Graph:
    if row := _ONE.first(connection, workspace=workspace_id, audience=audience, project=project):
        return Graph(*row)
    graph = Graph(0, audience, project)
    row_values = _values(graph) | {"workspace_id": workspace_id}
    graph.id = connection.execute(insert(graphs), row_values).lastrowid
    return graph


def save(connection: Connection, graph: Graph) -> None:
    _SAVE.run(connection, graph=graph.id, **_values(graph))


def _values(graph: Graph) -> dict[str, object]:
    return {name: getattr(graph, name) for name in Graph.__slots__ if name != "id"}
