"""The commands that look after a workspace."""

from typing import Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output

app = typer.Typer()


@app.command(rich_help_panel="Workspace")
def embed(
    workspace: o.WorkspaceName = "default", json: o.AsJson = False, config: o.ConfigFile = None
) -> None:
    """Make the vectors that memories and files lack, as `serve` does in the background."""
    from functools import partial

    from memory_core.embeddings import local, registry
    from memory_core.hebbian.graph import file_vectors
    from memory_core.memories import vectors

    with o.opened(workspace) as ctx, output.progress() as bar:
        chosen = ctx.settings().embedding_model
        model = registry.in_use(chosen)
        if chosen == "local" and (why := local.why_unavailable()):
            output.warn(why)
        ctx.engine.embedders[model].prepare()
        count = vectors.catch_up(ctx, insist=True, progress=partial(bar, "Embedding memories"))
        files = file_vectors.embed(ctx, insist=True, progress=partial(bar, "Embedding files"))
    if json:
        output.as_json({"embedded": count, "files": files, "embedding_model": model})
    else:
        output.say(f"Memories embedded with {model}: {count}. Files: {files}. None is waiting.")


@app.command(rich_help_panel="Workspace")
def stats(
    workspace: o.WorkspaceName = "default", json: o.AsJson = False, config: o.ConfigFile = None
) -> None:
    """Show figures and health."""
    from dataclasses import asdict

    from memory_core import Workspace

    with o.opened(workspace) as ctx:
        figures = Workspace(ctx).stats()
    if json:
        output.as_json(figures)
        return
    for name, value in asdict(figures).items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} ({item})" for key, item in value.items()) or "none"
        output.say(f"{name.replace('_', ' ').capitalize():24}{value}")


@app.command(rich_help_panel="Workspace")
def settings(
    name: Annotated[str | None, typer.Argument(help="With none, all are listed.")] = None,
    value: Annotated[str | None, typer.Argument(help="Its new value, or `reset`.")] = None,
    channel: o.ChannelRef = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List, read, set or reset the settings."""
    from memory_core import Workspace
    from memory_core.memories import vectors
    from memory_core.settings import known_name, spell

    name = name and known_name(name)
    with o.opened(workspace) as ctx:
        ws = Workspace(ctx)
        if name and value is not None:
            if value.lower() == "reset":
                ws.reset(name, channel=channel)
            else:
                ws.configure(name, value, channel=channel)
            if name == "embedding_model" and vectors.backlog(ctx):
                output.warn("A running server re-embeds by itself; otherwise run `relembra embed`.")
        values = {
            key: one for key, one in ws.settings(channel=channel).items() if name in (None, key)
        }
    if json:
        output.as_json(values)
    else:
        output.say("\n".join(f"{key} = {spell(one)}" for key, one in values.items()))
