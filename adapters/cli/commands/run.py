"""The commands that run the bot."""

from contextlib import ExitStack, closing
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output

app = typer.Typer()


@app.command(rich_help_panel="Run")
def serve(
    host: Annotated[str, typer.Option(help="The address for HTTP.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port for HTTP.")] = 8420,
    config: o.ConfigFile = None,
) -> None:
    """Run the bot on whichever platforms have tokens, with the console, REST and MCP over HTTP."""
    from adapters.cli.server import logs
    from adapters.cli.server import serve as server
    from memory_core.config import Config

    loaded = Config.load()
    logs.to_stderr(chatty=True, as_json=loaded.log_format == "json")
    if not server.serve(loaded, host, port):
        raise typer.Exit(1)


@app.command(rich_help_panel="Run")
def console(
    sign_out: Annotated[
        bool, typer.Option("--sign-out", help="End all of the operator's sessions.")
    ] = False,
    workspace: o.WorkspaceName = "default",
    config: o.ConfigFile = None,
) -> None:
    """Print a link that signs the operator in to the web console of `relembra serve`."""
    from memory_core.admin import sign_in

    with o.opened(workspace, quiet=True, existing=True) as ctx:
        if sign_out:
            sign_in.end_all(ctx, None)
            output.say("The operator is signed out everywhere.")
        else:
            output.say(sign_in.link(ctx))


@app.command(rich_help_panel="Run")
def chat(
    demo: Annotated[
        bool, typer.Option("--demo", help="First play a short story, on a scratch database.")
    ] = False,
    workspace: o.WorkspaceName = "default",
    config: o.ConfigFile = None,
) -> None:
    """Talk to the bot in this terminal."""
    from adapters.cli.server import demo_console, logs
    from adapters.terminal.chat import chat, demo_language
    from memory_core.config import Config
    from memory_core.runtime import Runtime

    logs.to_stderr(chatty=False)
    loaded = Config.load()
    with ExitStack() as stack:
        if demo:
            scratch = stack.enter_context(TemporaryDirectory())
            database, language = f"sqlite:///{scratch}/demo.db", demo_language(loaded)
            loaded = loaded.model_copy(update={"database_url": database, "language": language})
            runtime = stack.enter_context(demo_console.running(loaded))
        else:
            o.warn_if_local()
            runtime = stack.enter_context(closing(Runtime(loaded)))
        chat(runtime, workspace, demo=demo)
