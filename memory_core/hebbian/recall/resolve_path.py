"""Resolves a path from the chat to a project's file: people shorten paths, logs lengthen them."""

from collections.abc import Iterator
from datetime import UTC, datetime

from memory_core.context import Context
from memory_core.hebbian.graph import keys, renames, words
from memory_core.hebbian.graph.read_cache import Field
from memory_core.hebbian.graph.visible import VisibleGraphs
from memory_core.store.graph import rows
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Neuron

_EVER = (datetime.min.replace(tzinfo=UTC), 0)
_MAX_FOLDERS = 12


class Homes:
    def __init__(self, ctx: Context, seen: VisibleGraphs, project: str) -> None:
        self._ctx, self._seen = ctx, seen
        self._graphs = [graph for graph in seen.of(project) if graph.project and graph.files]
        self._renamed: dict[str, renames.Namer] = {}

    def find(self, path: str) -> tuple[str, str]:
        """Its project and its present path there. In doubt, it stays as it is, with no project."""
        for search in (self._ending, self._renamed_from, self._completing):
            found = {(g.project, name) for g in self._graphs for name in search(g, path)}
            if found:
                return found.pop() if len(found) == 1 else ("", path)
        return "", path

    def _ending(self, graph: Graph, path: str) -> list[str]:
        return self._live(graph, _tails(path))[:1]

    def _renamed_from(self, graph: Graph, path: str) -> list[str]:
        if graph.project not in self._renamed:
            final = renames.known_to(self._ctx, self._seen.connection, graph.project)
            self._renamed[graph.project] = final
        return self._live(graph, [self._renamed[graph.project](p, _EVER) for p in _tails(path)])[:1]

    def _completing(self, graph: Graph, path: str) -> Iterator[str]:
        field = Field(self._seen.connection, graph, 0)
        parts = [*map(words.word, words.shape(path).stems)]
        field.listen(parts)
        if parts and len(field.triggers) == len(parts):
            rarest = min(field.triggers.values(), key=lambda trigger: trigger.targets)
            files = field.admit(n for n, link in field.links[rarest.id].items() if link.in_path)
            yield from (file.name for file in files if file.name.endswith(f"/{path}"))

    def _live(self, graph: Graph, paths: list[str]) -> list[str]:
        ids = [keys.neuron("file", path) for path in paths]
        known = rows.by_id(self._seen.connection, Neuron, graph.id, ids)
        return [known[n].name for n in ids if n in known and not known[n].gone]


def _tails(path: str) -> list[str]:
    """An absolute path may begin with any checkout's folder. Its bare name alone proves nothing."""
    parts = path.split("/")[-_MAX_FOLDERS:]
    is_absolute = path.startswith(("/", "~")) or path[1:3] == ":/"
    return [path, *("/".join(parts[at:]) for at in range(len(parts) - 1) if is_absolute)]
