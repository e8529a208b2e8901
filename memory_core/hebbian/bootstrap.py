"""Seeds a graph from a repository or a folder of notes, and follows a repository's renames.

Commits enter the log at their own times and the graph is then rebuilt, so they come before
whatever was learned since, and age none of it.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from pathlib import Path

from memory_core import locations
from memory_core.context import Context, retried
from memory_core.hebbian.graph import event_log, keys, sessions, visible
from memory_core.hebbian.learn import record
from memory_core.hebbian.seeds import git, imports, notes
from memory_core.hebbian.seeds.git import Commit
from memory_core.locations import Project
from memory_core.redaction import redact
from memory_core.store.batches import batches
from memory_core.store.graph import events, graphs, rows
from memory_core.store.graph.events import COMMIT, Event
from memory_core.store.graph.rows import Neuron

# The stage, how much of it is done, and its size if that is known.
Progress = Callable[[str, int, int | None], object]

_RECENT_COMMITS = 200
_ITEMS_AN_EVENT = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Seeded:
    """`commits` counts the new ones; `skipped` holds files that could not be read, and why."""

    project: str
    name: str
    commits: int = 0
    renames: int = 0
    links: int = 0
    notes: int = 0
    skipped: tuple[tuple[str, str], ...] = ()


def from_repository(
    ctx: Context,
    folder: Path,
    *,
    commits: int,
    with_imports: bool,
    channel: str | None,
    progress: Progress,
) -> Seeded:
    progress("Reading the history", 0, None)
    project = locations.project_at(git.checkout(folder))
    assert project is not None
    _adopt(ctx, project)
    history = git.commits(project.root, commits)
    found = (
        imports.links(project.root, partial(progress, "Reading imports")) if with_imports else None
    )
    live = _live(ctx, project, history)
    progress("Learning", 0, None)
    with ctx.write() as connection:
        base = record.event(ctx, connection, channel, datetime.now(UTC), project=project.key)
        known = events.sessions_like(
            connection, ctx.workspace_id, project.key, base.channel_id, COMMIT
        )
        new = [commit for commit in history if COMMIT + commit.id not in known]
        firings = [_firing(base, commit) for commit in new if commit.files]
        moves = list(_moves(base, project, history, live, {commit.id for commit in new}))
        event_log.log_past(ctx, connection, [*moves, *firings], label=project.name)
        if found:
            _replace(ctx, base._replace(session="imports"), project, found.pairs, ())
    return Seeded(
        project=project.key,
        name=project.name,
        commits=len(firings),
        renames=sum(new not in ("", old) for move in moves for old, new in move.items),
        links=len(found.pairs) if found else 0,
        skipped=found.skipped if found else (),
    )


def from_notes(ctx: Context, folder: Path, *, channel: str | None, progress: Progress) -> Seeded:
    """Notes in a repository are files of its project; any other folder is a project of its own."""
    found = notes.read(folder, partial(progress, "Reading notes"))
    project, inside = locations.locate(".", folder)
    if project is None:
        top = folder.resolve()
        project, inside = Project(notes_key(top), top.name[:100], top), ""
    placed = {name: locations.tidy_path(f"{inside or '.'}/{name}") for name in found.topics}
    pairs = [(placed[one], placed[other]) for one, other in found.pairs]
    topics = [(placed[name], redact(topic)) for name, topic in found.topics.items()]
    progress("Learning", 0, None)
    with ctx.write() as connection:
        base = record.event(ctx, connection, channel, datetime.now(UTC), project=project.key)
        session = f"notes:{inside}"[: sessions.MAX_SESSION]
        _replace(ctx, base._replace(session=session), project, pairs, topics)
    return Seeded(
        project=project.key,
        name=project.name,
        links=len(pairs),
        notes=len(topics),
        skipped=found.skipped,
    )


@retried
def follow(ctx: Context, project: Project) -> None:
    """Take in a checkout's new key, and what its latest commits did to known files."""
    _adopt(ctx, project)
    history = git.moves(project.root, _RECENT_COMMITS)
    live = _live(ctx, project, history)
    if any((project.root / name).exists() != lives for name, lives in live.items()):
        with ctx.write() as connection:
            base = record.event(ctx, connection, None, datetime.now(UTC), project=project.key)
            event_log.log_moves(ctx, connection, list(_moves(base, project, history, live, ())))


def notes_key(folder: Path) -> str:
    return f"notes:{sha256(bytes(folder)).hexdigest()[:12]}"


def _adopt(ctx: Context, project: Project) -> None:
    """Its name must be the same too, since repositories made from one template share a commit."""
    with ctx.read() as connection:
        namesakes = {
            graph.project
            for graph in graphs.every(connection, ctx.workspace_id)
            if graph.label in (project.name, project.root.name) and graph.project != project.key
        }
    for key in namesakes.intersection(locations.former_keys(project)) if namesakes else ():
        with ctx.write() as connection:
            event_log.hand_over(ctx, connection, key, project.key, project.name)


def _firing(base: Event, commit: Commit) -> Event:
    return base._replace(
        items=[("file", name) for name in commit.files],
        at=min(commit.at, base.at),
        session=COMMIT + commit.id,
        context=redact(commit.subject)[: sessions.MAX_CONTEXT],
    )


def _steps(commit: Commit) -> list[tuple[str, str]]:
    return [*commit.renamed, *((name, "") for name in commit.deleted)]


def _live(ctx: Context, project: Project, history: Sequence[Commit]) -> dict[str, bool]:
    """The renamed or deleted paths that the project's graphs know; false for those held gone."""
    ids = [keys.neuron("file", old) for commit in history for old, _ in _steps(commit)]
    with visible.looking(ctx) as seen:
        files = [
            file
            for graph in seen.graphs
            if graph.project == project.key
            for file in rows.by_id(seen.connection, Neuron, graph.id, ids).values()
        ]
    return {file.name: False for file in files} | {f.name: True for f in files if not f.gone}


def _moves(
    base: Event,
    project: Project,
    history: Sequence[Commit],
    live: dict[str, bool],
    new: Collection[str],
) -> Iterator[Event]:
    """A path that is gone for good moves now, which takes along whatever was recorded of it after
    its commit. One that was used again moves at its commit, since its later life is another file's.
    """
    known = {name for name, lives in live.items() if lives}
    if back := [
        (name, name) for name in live if name not in known and (project.root / name).exists()
    ]:
        yield base._replace(verb="move", items=back)
    for commit in history:
        steps = [(old, to) for old, to in _steps(commit) if old in known]
        reused = [step for step in steps if (project.root / step[0]).exists()]
        if renamed := [(old, to) for old, to in reused if to and commit.id in new]:
            at = min(commit.at, base.at)
            yield base._replace(verb="move", items=renamed, at=at, session=COMMIT + commit.id)
        if gone := [step for step in steps if step not in reused]:
            yield base._replace(verb="move", items=gone)
        known |= {to for _, to in gone} | set(commit.files if commit.id in new else ())


def _replace(
    ctx: Context,
    base: Event,
    project: Project,
    pairs: Sequence[tuple[str, str]],
    topics: Sequence[tuple[str, str]],
) -> None:
    """Seeds tell how files stand now, so they take the place of their source's earlier ones."""
    with ctx.write() as connection:
        place = (ctx.workspace_id, project.key, [base.channel_id])
        earlier = events.in_order(connection, *place, verbs=["seed", "topic"])
        event_log.erase(ctx, connection, [one for one in earlier if one.session == base.session])
        undirected = sorted({(min(pair), max(pair)) for pair in pairs})
        seeds = [base._replace(verb="seed", items=b) for b in batches(undirected, _ITEMS_AN_EVENT)]
        seeds += [base._replace(verb="topic", items=b) for b in batches(topics, _ITEMS_AN_EVENT)]
        event_log.log_past(ctx, connection, seeds, label=project.name)
