"""The commands for recaps and open items."""

from typing import Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output

app = typer.Typer()

_Period = Annotated[str | None, typer.Argument(help='Like 14d, "last week" or "since 2026-03-01".')]
_About = Annotated[str | None, typer.Option(help="Only what is on this subject.")]


@app.command(rich_help_panel="Memories")
def digest(
    period: _Period = None,
    channel: o.ChannelRef = None,
    about: _About = None,
    kind: Annotated[str | None, typer.Option(help="decision, fix, answer or note.")] = None,
    limit: o.Limit = 50,
    page: Annotated[int, typer.Option(min=1)] = 1,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Show what was decided, fixed, answered and left open, by default in the last 7 days."""
    from memory_core import Workspace
    from memory_core.recaps.plain import recap_lines

    with o.opened(workspace) as ctx:
        found = Workspace(ctx).recap(
            period, channel=channel, about=about, kind=kind, limit=limit, page=page
        )
        lines = [*recap_lines(found, ctx.zone())]
    if json:
        output.as_json(found)
    else:
        output.say("\n".join(lines) or "There is nothing to tell of that period.")


@app.command(rich_help_panel="Memories")
def open_items(
    period: _Period = None,
    channel: o.ChannelRef = None,
    about: _About = None,
    done: Annotated[bool, typer.Option("--done", help="Those that were ticked off.")] = False,
    limit: o.Limit = 50,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List next steps and threads with no outcome, by default of the last 90 days."""
    from memory_core import Workspace
    from memory_core.recaps.plain import item_line

    with o.opened(workspace) as ctx:
        found = Workspace(ctx).open_items(
            period, channel=channel, about=about, done=done, limit=limit
        )
        lines = [item_line(one, ctx.zone()) for one in found]
    if json:
        output.as_json(found)
    else:
        output.say("\n".join(lines) or "There are none in that period.")


@app.command(rich_help_panel="Memories")
def tick(
    memory_id: o.MemoryId,
    item: Annotated[int, typer.Argument(help="A next step's number; 0 is the thread itself.")] = 0,
    undo: Annotated[bool, typer.Option("--undo", help="Reopen it.")] = False,
    workspace: o.WorkspaceName = "default",
    config: o.ConfigFile = None,
) -> None:
    """Tick an open item off."""
    from memory_core import Workspace

    with o.opened(workspace) as ctx:
        found = Workspace(ctx).tick(memory_id, item, done=not undo)
    output.say(f"{'Open' if undo else 'Ticked off'}: {found.text}")
