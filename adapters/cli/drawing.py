"""Draws neurons and their synapses: as a tree for the terminal, or for Graphviz."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memory_core.hebbian.plasticity import SUPERHIGHWAY

if TYPE_CHECKING:
    from memory_core.hebbian.recall.reports import Node

_BAR = 10
_COLOURS = {"file": "#e0e7ff", "tool": "#dcfce7", "error": "#fee2e2", "memory": "#fef9c3"}


def label(node: "Node") -> str:
    marks = [node.kind] * (node.kind != "file") + ["superhighway"] * (node.myelin > SUPERHIGHWAY)
    return " ".join(node.name.split()) + (f"  ({', '.join(marks)})" if marks else "")


def tree(root: "Node") -> str:
    return "\n".join(
        [
            f"● {label(root)}  · uses: {root.accesses}, synapses: {root.synapses}",
            *_branches(root, ""),
        ]
    )


def dot(roots: Sequence["Node"]) -> str:
    lines = {
        "graph [rankdir=LR, nodesep=0.12, ranksep=0.7]": None,
        'node [shape=box, style="rounded,filled", color="#6366f1"]': None,
        "node [fontname=Helvetica, fontsize=11]": None,
        'edge [color="#94a3b8"]': None,
    }
    nodes = list(roots)
    for node in nodes:
        nodes += node.links
    strongest = max((node.weight or 0 for node in nodes), default=0) or 1
    for node in nodes:
        lines[f'{_quoted(node)} [fillcolor="{_COLOURS[node.kind]}"]'] = None
        for other in node.links:
            width = 0.3 + 2.7 * (other.weight or 0) / strongest
            lines[f"{_quoted(node)} -- {_quoted(other)} [penwidth={width:.1f}]"] = None
    return "strict graph relembra {\n" + "".join(f"  {line}\n" for line in lines) + "}"


def _branches(node: "Node", indent: str) -> Iterator[str]:
    for other in node.links:
        last, weight = other is node.links[-1], other.weight or 0
        bar = ("━" * round(weight * _BAR)).ljust(_BAR, "┄")
        yield f"{indent}{'└' if last else '├'}{bar} {weight:.2f}  {label(other)}"
        yield from _branches(other, indent + ("    " if last else "│   "))


def _quoted(node: "Node") -> str:
    return '"' + label(node).replace("\\", "\\\\").replace('"', '\\"') + '"'
