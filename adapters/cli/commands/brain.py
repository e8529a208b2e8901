"""The commands that teach the Hebbian core and ask it."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from adapters.cli import options as o
from adapters.cli import output
from adapters.cli.projects import Here, here
from memory_core.hebbian.results import Fix, Suggestion

app = typer.Typer()

_PANEL = "Files, errors and tools"
# Commands typed within an hour of each other are one work session.
_SHELL = "shell"
_WARNINGS = 10

Teaching = Annotated[str, typer.Option("--session", help="The work session that this is part of.")]
Asking = Annotated[
    str | None, typer.Option("--session", help="Learn from what this work session opens next.")
]
Sureness = Annotated[
    float | None, typer.Option("--min-confidence", min=0, max=1, help="0 shows mere guesses too.")
]
Budget = Annotated[
    int, typer.Option("--budget", min=0, help="The most tokens that the answer takes.")
]
ErrorText = Annotated[str, typer.Argument(help="The error or its trace; - reads standard input.")]


@app.command(rich_help_panel=_PANEL)
def record(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="In the order of their use.")
    ],
    context: Annotated[str | None, typer.Option(help="What they were used for.")] = None,
    kind: Annotated[Literal["file", "tool"], typer.Option(help="What they are.")] = "file",
    session: Teaching = _SHELL,
    project: o.ProjectName = None,
    channel: o.ChannelRef = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Note that files, or tools, were used."""
    with here(workspace, project) as at:
        names = [at.file(path) for path in paths] if kind == "file" else paths
        at.brain.record(
            names, kind=kind, context=context, session=session, project=at.project, channel=channel
        )
    if json:
        output.as_json({"recorded": len(names)})
    else:
        output.say(f"Recorded {len(names)} {kind}{'s' * (len(names) > 1)}.")


@app.command(rich_help_panel=_PANEL)
def recall(
    query: str,
    limit: o.Limit = 10,
    min_confidence: Sureness = None,
    budget: Budget = 10_000,
    session: Asking = None,
    project: o.ProjectName = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List the files for a task."""
    with here(workspace, project) as at:
        found = at.brain.recall(
            query,
            limit=limit,
            min_confidence=min_confidence,
            token_budget=budget,
            session=session,
            project=at.project,
        )
    _list(
        found,
        at,
        "No file is likely enough for that. --min-confidence 0 shows guesses.",
        json=json,
    )


@app.command(rich_help_panel=_PANEL)
def related(
    path: str,
    limit: o.Limit = 10,
    min_confidence: Sureness = None,
    budget: Budget = 10_000,
    session: Asking = None,
    project: o.ProjectName = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List the files that go with one."""
    with here(workspace, project) as at:
        found = at.brain.related(
            at.file(path),
            limit=limit,
            min_confidence=min_confidence,
            token_budget=budget,
            session=session,
            project=at.project,
        )
    _list(
        found,
        at,
        "No file is likely enough to go with it. --min-confidence 0 shows guesses.",
        json=json,
    )


@app.command(rich_help_panel=_PANEL)
def error(
    text: ErrorText,
    session: Teaching = _SHELL,
    project: o.ProjectName = None,
    channel: o.ChannelRef = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Report an error, and show what fixed it before."""
    from memory_core.extraction.signatures import signature
    from memory_core.hebbian import inputs
    from memory_core.hebbian.recall import suggest
    from memory_core.memories import error_search

    text = _read(text)
    with here(workspace, project) as at:
        found = at.brain.fixes(text, project=at.project)
        held = [] if found else error_search.holding(at.ctx, inputs.error(text))
        headline = signature(inputs.error(text)).headline
        near = suggest.with_error(at.ctx, at.key, headline, datetime.now(UTC))
        at.brain.record([text], kind="error", session=session, project=at.project, channel=channel)
    if json:
        output.as_json(found)
        return
    output.say(
        "\n".join(map(_fix, found)) or "No fix is known for that. `relembra resolve` teaches one."
    )
    for stored in held:
        output.say(f"Memory {stored.memory.id} mentions it: {stored.memory.title}")
    if near and not found:
        output.say(f"It has come up with: {', '.join(one.name for one in near)}")


@app.command(rich_help_panel=_PANEL)
def resolve(
    text: ErrorText,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="What was changed.")
    ] = None,
    note: Annotated[str | None, typer.Option(help="How it was fixed.")] = None,
    session: Teaching = _SHELL,
    project: o.ProjectName = None,
    channel: o.ChannelRef = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Teach what fixed an error."""
    if not (files or note):
        raise typer.BadParameter("Give the files that fixed it, or --note.")
    text = _read(text)
    with here(workspace, project) as at:
        paths = [at.file(path) for path in files or ()]
        at.brain.resolve(
            text, files=paths, note=note, session=session, project=at.project, channel=channel
        )
        known = at.brain.fixes(text, project=at.project)
    if json:
        output.as_json(known)
    else:
        output.say(f"Learned the fix for: {known[0].error}\n{o.readers(channel)}")


@app.command(rich_help_panel=_PANEL)
def predict(
    tool: Annotated[
        str | None, typer.Argument(help="By default, the session's last tools.")
    ] = None,
    session: Teaching = _SHELL,
    project: o.ProjectName = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List the tools, and the files, likely to come next."""
    with here(workspace, project) as at:
        found = at.brain.predict(tool, session=session, project=at.project)
    _list(
        found,
        at,
        "No tool has been recorded yet: `relembra record --kind tool NAME`.",
        json=json,
    )


@app.command(rich_help_panel=_PANEL)
def bootstrap(
    repo: Annotated[
        Path | None, typer.Option(help="By default, the repository you are in.")
    ] = None,
    imports: Annotated[
        bool, typer.Option("--imports", help="Also link files that import each other.")
    ] = False,
    notes: Annotated[
        Path | None, typer.Option("--notes", "--vault", help="A folder of wiki-linked notes.")
    ] = None,
    commits: Annotated[
        int, typer.Option(min=1, help="How many of the latest commits to read.")
    ] = 2000,
    channel: o.ChannelRef = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Learn from a repository's history and imports, or from a folder of notes."""
    from memory_core import validation
    from memory_core.hebbian.bootstrap import from_notes, from_repository

    done, channel = [], channel and validation.channel(channel)
    with o.opened(workspace) as ctx, output.progress() as bar:
        if repo or imports or not notes:
            done.append(
                from_repository(
                    ctx,
                    repo or Path.cwd(),
                    commits=commits,
                    with_imports=imports,
                    channel=channel,
                    progress=bar,
                )
            )
        if notes:
            done.append(from_notes(ctx, notes, channel=channel, progress=bar))
    skipped = [file for one in done for file in one.skipped]
    for path, reason in skipped[:_WARNINGS]:
        output.warn(f"Skipped {path}: {reason}")
    if skipped[_WARNINGS:]:
        output.warn(f"Skipped {len(skipped) - _WARNINGS} more. --json lists them all.")
    if json:
        output.as_json(done)
        return
    for one in done:
        counts = {
            "New commits": one.commits,
            "renames": one.renames,
            "notes": one.notes,
            "links": one.links,
        }
        output.say(
            f"Learned from {one.name}. " + ", ".join(f"{k}: {n}" for k, n in counts.items()) + "."
        )


def _list(found: Sequence[Suggestion], at: Here, nothing: str, *, json: bool) -> None:
    if json:
        output.as_json(found)
        return
    for one in found:
        home = one.project or at.key
        elsewhere = f"  [{at.names.get(home, home)}]" if home != at.key else ""
        output.say(f"{one.confidence:4.0%}  {one.name}{elsewhere}\n      {one.why}")
    if not found:
        output.say(nothing)


def _fix(fix: Fix) -> str:
    from bot.render import cures

    facts = (
        fix.author,
        output.when(fix.created_at),
        *cures.tally(fix),
        fix.inferred and "inferred from the thread",
        fix.memory_id and f"memory {fix.memory_id}",
        fix.permalink,
    )
    lines = (
        *fix.note.splitlines(),
        cures.next_step(fix),
        ", ".join(fix.files),
        " · ".join(str(fact) for fact in facts if fact),
    )
    return f"{fix.confidence:4.0%}  " + "\n      ".join(filter(None, lines))


def _read(text: str) -> str:
    from memory_core.hebbian.inputs import MAX_ERROR

    return sys.stdin.read(MAX_ERROR + 1) if text == "-" else text
