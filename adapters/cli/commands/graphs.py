"""The commands that show, draw and prune what the Hebbian core has learned."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output
from adapters.cli.projects import here
from memory_core.hebbian.plasticity import SUPERHIGHWAY

if TYPE_CHECKING:
    from memory_core.hebbian.recall.reports import Node

app = typer.Typer()

_PANEL = "The graph"
_EMPTY = "Nothing is wired yet. `relembra bootstrap` learns from a repository's history."

projects_app = typer.Typer()
app.add_typer(projects_app, name="projects", rich_help_panel=_PANEL)
if TYPE_CHECKING:
    from memory_core.hebbian.recall.reports import Node

_BAR = 10
_COLOURS = {"file": "#e0e7ff", "tool": "#dcfce7", "error": "#fee2e2", "memory": "#fef9c3"}


@app.command(rich_help_panel=_PANEL)
def graph(
    path: Annotated[
        str | None, typer.Argument(help="The file in the middle; by default, the hubs.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many hubs.")] = 3,
    depth: Annotated[int, typer.Option(min=1, max=3, help="How many hops.")] = 2,
    dot: Annotated[bool, typer.Option("--dot", help="Print it for Graphviz.")] = False,
    project: o.ProjectName = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Draw the strongest synapses around a file, or around the hubs."""
    from memory_core.hebbian import inputs
    from memory_core.hebbian.recall import reports

    with here(workspace, project) as at:
        if path is None:
            found = reports.hubs(at.ctx, at.key, datetime.now(UTC), limit=limit, depth=depth)
        else:
            on, name = inputs.Place(at.ctx, None, at.project, None, None).file(at.file(path))
            found = reports.around(at.ctx, on.project, on.at, name, depth=depth)
    if json:
        output.as_json(found)
    elif dot:
        output.say(as_dot(found))
    else:
        output.say(
            "\n\n".join(map(as_tree, found)) or (f"{path} is not in the graph." if path else _EMPTY)
        )


@app.command(rich_help_panel=_PANEL)
def hubs(
    limit: o.Limit = 10,
    project: o.ProjectName = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List the most connected neurons."""
    from memory_core.hebbian.recall import reports

    with here(workspace, project) as at:
        found = reports.hubs(at.ctx, at.key, datetime.now(UTC), limit=limit)

    def facts(hub: "Node") -> str:
        strongest = ", ".join(other.name for other in hub.links[:3]) or "none"
        return f"synapses: {hub.synapses}; strongest: {strongest}"

    _list(found, facts, _EMPTY, json=json)


@app.command(rich_help_panel=_PANEL)
def highways(
    least: Annotated[float, typer.Option("--min", min=0, max=1, help="The myelin to pass.")] = 0.5,
    project: o.ProjectName = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List the superhighways: what is used all the time."""
    from memory_core.hebbian.recall import reports

    with here(workspace, project) as at:
        found = reports.highways(at.ctx, at.key, datetime.now(UTC), least)
    _list(
        found,
        _wear,
        f"Nothing has myelin above {least} yet. A lower --min shows what is on the way.",
        json=json,
    )


@app.command(rich_help_panel=_PANEL)
def stale(
    days: Annotated[float, typer.Option(min=0, help="How long they have gone unused.")] = 7,
    project: o.ProjectName = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List well-worn files that are fading."""
    from memory_core.hebbian.recall import reports

    with here(workspace, project) as at:
        found = reports.stale(at.ctx, at.key, datetime.now(UTC), days)
    _list(found, _wear, "No well-worn file is fading.", json=json)


@app.command(rich_help_panel=_PANEL)
def streaks(
    project: o.ProjectName = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List files that were suggested and not opened."""
    from memory_core.hebbian.recall import reports

    with here(workspace, project) as at:
        found = reports.streaks(at.ctx, at.key, datetime.now(UTC))
    _list(
        found,
        lambda file: f"sessions in a row that ignored it: {file.streak}",
        "No suggestion stands ignored.",
        json=json,
    )


@projects_app.callback(invoke_without_command=True)
def projects(
    call: typer.Context,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List the projects, the last used first, or say which ones report."""
    if call.invoked_subcommand:
        return
    from adapters.agents import destination
    from adapters.agents.installers.connection import WITHOUT_STEPS, WITHOUT_STEPS_CURE
    from memory_core.hebbian.recall import reports

    for root in destination.without_steps(destination.team()):
        output.warn(f"Warning: {root} {WITHOUT_STEPS}. {WITHOUT_STEPS_CURE}")
    with here(workspace, None) as at:
        found = reports.projects(at.ctx)
    if json:
        output.as_json(found)
        return
    for one in found:
        mark = "  (this one)" if one.key == at.key else ""
        last = output.when(one.last_used)
        facts = f"files: {one.files} · sessions: {one.sessions} · last used {last}"
        output.say(
            f"{one.name or 'No project'}{mark}\n    " + " · ".join(filter(None, (one.key, facts)))
        )
    if not found:
        output.say(_EMPTY)


@app.command(rich_help_panel=_PANEL)
def sessions(
    limit: o.Limit = 20,
    project: o.ProjectName = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List the latest work sessions, each with its intent."""
    from memory_core.hebbian.recall import reports

    with here(workspace, project) as at:
        found = reports.sessions(at.ctx, at.key, limit)
    if json:
        output.as_json(found)
        return
    for one in found:
        output.say(f"{output.when(one.last_at)}  {one.intent or '(no intent given)'}")
        output.say(f"    {one.session} · events: {one.events}")
    if not found:
        output.say("There has been no work session yet.")


@app.command(rich_help_panel=_PANEL)
def decay(
    workspace: o.WorkspaceName = "default", json: o.AsJson = False, config: o.ConfigFile = None
) -> None:
    """Remove what has faded, as `serve` does every hour."""
    from memory_core import Brain

    with o.opened(workspace) as ctx:
        pruned = Brain(ctx).decay()
    if json:
        output.as_json(pruned)
    else:
        output.say(f"Synapses removed: {pruned.synapses}. Neurons removed: {pruned.neurons}.")


def _wear(node: "Node") -> str:
    last = output.when(node.last_used)
    return f"myelin {node.myelin:.2f} · uses: {node.accesses} · last used {last}"


def _list(
    found: Sequence["Node"], facts: Callable[["Node"], str], nothing: str, *, json: bool
) -> None:
    if json:
        output.as_json(found)
    else:
        output.say("\n".join(f"{label(node)}\n    {facts(node)}" for node in found) or nothing)


def label(node: "Node") -> str:
    marks = [node.kind] * (node.kind != "file") + ["superhighway"] * (node.myelin > SUPERHIGHWAY)
    return " ".join(node.name.split()) + (f"  ({', '.join(marks)})" if marks else "")


def as_tree(root: "Node") -> str:
    return "\n".join(
        [
            f"● {label(root)}  · uses: {root.accesses}, synapses: {root.synapses}",
            *_branches(root, ""),
        ]
    )


def as_dot(roots: Sequence["Node"]) -> str:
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
