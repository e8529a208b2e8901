"""The commands that list channels, and open or close one."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from adapters.cli import options as o
from adapters.cli import output
from memory_core.errors import InvalidInputError

if TYPE_CHECKING:
    from memory_core.access import Channel
    from memory_core.context import Context

app = typer.Typer()
channels = typer.Typer(invoke_without_command=True)
app.add_typer(channels, name="channels", rich_help_panel="Memories")

Named = Annotated[str, typer.Argument(metavar="CHANNEL", help="Like slack:C123, or its name.")]
_STATES = {"closed": "archived or deleted", "lost": "out of the bot's sight"}


@channels.callback()
def list_channels(
    context: typer.Context,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List the channels with their privacy, or open or close one."""
    if context.invoked_subcommand:
        if workspace != "default" or json:
            raise typer.BadParameter(f"Put the options after `{context.invoked_subcommand}`.")
        return
    with o.opened(workspace) as ctx:
        found = [_described(ctx, channel) for channel in ctx.visible_channels().values()]
    if json:
        output.as_json(found)
        return
    for one in found:
        facts = (one["privacy"], _memories(one["memories"]), _STATES.get(one["state"]))
        name = f"  #{one['name']}" if one["name"] else ""
        output.say(f"{one['channel']}{name}\n    {' · '.join(filter(None, facts))}")
    if not found:
        output.say("There is no channel yet.")


@channels.command("open")
def open_channel(
    name: Named,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Let every member and agent see a private channel's memories, now and in future."""
    from memory_core.admin import open_channels

    with o.opened(workspace) as ctx:
        channel = _named(ctx, name)
        if channel.audience and channel.state != "fixed" and not yes:
            count = open_channels.count(ctx, channel)
            output.warn(
                f"Every member and agent would see {_memories(count)} of "
                f"{channel.ref}, with earlier versions, and all that is saved there in future."
            )
            if not sys.stdin.isatty():
                raise InvalidInputError("yes", "empty", "Nothing was opened. Add --yes to go on.")
            typer.confirm("Open it?", abort=True, err=True)
        if open_channels.set_opened(ctx, channel, opened=True):
            undo = o.command(f"channels close {channel.ref}", workspace)
            told = f"Opened {channel.ref}. Nobody in it was told. {undo} undoes this."
        else:
            told = f"Every member already sees the memories of {channel.ref}."
        _report(ctx, channel, told, json=json)


@channels.command()
def close(
    name: Named,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Keep an opened channel's memories to its own readers again."""
    from memory_core.admin import open_channels

    with o.opened(workspace) as ctx:
        channel = _named(ctx, name)
        changed = open_channels.set_opened(ctx, channel, opened=False)
        told = f"Closed {channel.ref}." if changed else f"{channel.ref} was not opened."
        readers = "Only its readers see" if channel.is_private else "It is public, so all see"
        _report(ctx, channel, f"{told} {readers} its memories.", json=json)


def _report(ctx: "Context", channel: "Channel", told: str, *, json: bool) -> None:
    if json:
        output.as_json(_described(ctx, _named(ctx, channel.ref)))
    else:
        output.say(told)


def _named(ctx: "Context", typed: str) -> "Channel":
    known, name = ctx.visible_channels().values(), typed.strip().removeprefix("#").casefold()
    found = [one for one in known if one.ref == typed.strip()] or [
        one for one in known if name and name in (one.name.casefold(), one.ref.casefold())
    ]
    if len(found) == 1:
        return found[0]
    cause = (
        f"Several channels have that name. Give one of {', '.join(one.ref for one in found)}."
        if found
        else f"There is no channel {typed[:100]!r}. `relembra channels` lists them."
    )
    raise InvalidInputError("channel", "range", cause)


def _described(ctx: "Context", channel: "Channel") -> dict[str, Any]:
    from memory_core.admin import open_channels

    private = "direct" if channel.state == "fixed" else "opened" if channel.opened else "private"
    return {
        "channel": channel.ref,
        "name": channel.name,
        "privacy": private if channel.is_private else "public",
        "state": channel.state,
        "memories": open_channels.count(ctx, channel),
    }


def _memories(count: int) -> str:
    return "1 memory" if count == 1 else f"{count} memories"
