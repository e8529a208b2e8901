"""`relembra block` and `unblock`."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output, people

app = typer.Typer()

_WHO = "Like slack:U123 or token:ci, or their name."
_COUNTS = {
    "forgotten": "Added or restored by them, now forgotten",
    "corrected": "Edited, now back to the earlier text",
    "restored": "Forgotten or rejected, now restored",
    "reinstated": "Replaced or retired, now back in force",
    "unconfirmed": "Confirmed, now unconfirmed",
    "taught": "Events, fixes and cues unlearned",
    "lost": "Purged by them, which can't come back",
}


@app.command(rich_help_panel="Memories")
def block(
    person: Annotated[str | None, typer.Argument(help=_WHO)] = None,
    revert_since: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d", "%Y-%m-%dT%H:%M"], help="Undo their changes since then."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the counts.")] = False,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Stop someone from changing the memory. With no name, list who is blocked or paused."""
    from memory_core.admin import blocks
    from memory_core.privacy import rollback

    if person is None and revert_since:
        raise typer.BadParameter("Say whose changes to revert.")
    with o.opened(workspace) as ctx:
        if person is None:
            found = blocks.listed(ctx)
            data: object = [
                {"id": one.actor.identity, "name": one.actor.name, "state": one.kind}
                | {"since": one.since}
                for one in found
            ]
            lines = [
                f"{one.actor.identity}  {one.actor.name}  {one.kind} {output.when(one.since)}"
                for one in found
            ] or ["Nobody is blocked or paused."]
        else:
            identity, done = people.identity(ctx, person), rollback.Reversal()
            if not dry_run:
                blocks.block(ctx, identity)
            if revert_since:
                undo = rollback.preview if dry_run else rollback.revert
                done = undo(ctx, identity, ctx.zone().moment(revert_since))
            data = counts = asdict(done)
            lines = [f"{'Nothing was changed. Would block' if dry_run else 'Blocked'} {identity}."]
            lines += [
                f"  {told}: {counts[kind]:,}" for kind, told in _COUNTS.items() if counts[kind]
            ]
            if done.left:
                lines.append(f"  Left for you to check: {', '.join(map(str, done.left))}")
    if json:
        output.as_json(data)
    else:
        output.say("\n".join(lines))


@app.command(rich_help_panel="Memories")
def unblock(
    person: Annotated[str, typer.Argument(help=_WHO)],
    workspace: o.WorkspaceName = "default",
    config: o.ConfigFile = None,
) -> None:
    """End a block, or resume a bot that was paused for flooding."""
    from memory_core.admin import blocks

    with o.opened(workspace) as ctx:
        identity = people.identity(ctx, person)
        ended = blocks.unblock(ctx, identity)
    told = {"blocked": "Unblocked {}.", "paused": "Resumed {}."}
    output.say(told.get(ended or "", "{} is neither blocked nor paused.").format(identity))
