"""The commands that let agents in."""

from typing import Annotated, Literal

import typer

from adapters.cli import options as o
from adapters.cli import output

app = typer.Typer()
token = typer.Typer(help="Create, list and revoke agents' tokens.", no_args_is_help=True)
app.add_typer(token, name="token", rich_help_panel="Agents")


@token.command()
def create(
    name: Annotated[str, typer.Argument(help="The agent's name, which signs its writes.")],
    scope: Annotated[
        Literal["read", "write", "admin"], typer.Option(help="Each includes the last.")
    ] = "write",
    channel: Annotated[
        list[str] | None, typer.Option(help="A private channel that it may read, like slack:C123.")
    ] = None,
    owner: Annotated[str, typer.Option(help="Who answers for it.")] = "operator",
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Print a new token. It is not shown again."""
    from memory_core.admin import tokens

    with o.opened(workspace, quiet=True) as ctx:
        secret = tokens.issue(ctx, name, scope=scope, channels=channel or (), owner=owner)
    if json:
        output.as_json({"name": name, "token": secret})
    else:
        output.say(secret)


@token.command("list")
def list_tokens(
    workspace: o.WorkspaceName = "default", json: o.AsJson = False, config: o.ConfigFile = None
) -> None:
    """List the tokens, with their owners and last use."""
    from memory_core.admin import tokens

    with o.opened(workspace, quiet=True) as ctx:
        found = tokens.listed(ctx)
    if json:
        output.as_json(found)
        return
    for one in found:
        used = f"last used {output.when(one.used_at)}" if one.used_at else "never used"
        facts = (one.scope, *one.channels, f"owner {one.owner}", used)
        output.say(f"{one.id}  {one.name}\n    {' · '.join(facts)}")
    if not found:
        output.say("There is no token. `relembra token create NAME` makes one.")


@token.command()
def revoke(
    name: Annotated[str, typer.Argument(help="Its name or id.")],
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """End a token at once. What it saved stays."""
    from memory_core.admin import tokens

    with o.opened(workspace, quiet=True) as ctx:
        found = tokens.named(ctx, name)
        tokens.revoke(ctx, [found.id])
    if json:
        output.as_json(found)
    else:
        output.say(f"Revoked {found.name}.")
