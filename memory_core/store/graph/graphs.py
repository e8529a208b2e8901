"""A workspace's graphs, one for each audience and project, and what is counted for each."""

from dataclasses import dataclass, field

from sqlalchemy import bindparam, insert, select, update

from memory_core.store.database import Connection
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

    @property
    def stale(self) -> bool:
        return self.expired != self.rebuilt


_ALL = (
    select(*(graphs.c[name] for name in Graph.__slots__))
    .filter_by(workspace_id=bindparam("workspace"))
    .order_by(graphs.c.id)
)
_ONE = _ALL.where(graphs.c.audience == bindparam("audience"), graphs.c.project == bindparam("key"))
_SAVE = update(graphs).filter_by(id=bindparam("graph"))


def every(connection: Connection, workspace_id: int) -> list[Graph]:
    return [Graph(*row) for row in connection.execute(_ALL, {"workspace": workspace_id})]


def ensure(connection: Connection, workspace_id: int, audience: int, project: str) -> Graph:
    this = {"workspace": workspace_id, "audience": audience, "key": project}
    if row := connection.execute(_ONE, this).first():
        return Graph(*row)
    graph = Graph(0, audience, project)
    row_values = _values(graph) | {"workspace_id": workspace_id}
    graph.id = connection.execute(insert(graphs), row_values).lastrowid
    return graph


def save(connection: Connection, graph: Graph) -> None:
    connection.execute(_SAVE, _values(graph) | {"graph": graph.id})


def _values(graph: Graph) -> dict[str, object]:
    return {name: getattr(graph, name) for name in Graph.__slots__ if name != "id"}
