"""`relembra backup`."""

import signal
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output
from memory_core.errors import InvalidInputError

if TYPE_CHECKING:
    from memory_core.transfer.restore import Restored

app = typer.Typer()
backup = typer.Typer(help="Back up the whole database, or put a backup back.", no_args_is_help=True)
app.add_typer(backup, name="backup", rich_help_panel="Run")

_IDS_SHOWN = 20


@backup.command()
def create(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A file or a folder. By default, `backup_dir`."),
    ] = None,
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Write every workspace to one file. The server may be running."""
    from memory_core.config import Config
    from memory_core.runtime import Runtime
    from memory_core.transfer import backup as backups

    if file == Path("-"):
        raise typer.BadParameter("A backup can't go to standard output. Name a file.")
    _prepare()
    with closing(Runtime(Config.load())) as runtime:
        made = backups.manual(runtime, file)
    if json:
        output.as_json({"path": str(made), "bytes": made.stat().st_size})
    else:
        output.say(
            f"Backed up {runtime.database_label} to {made}. "
            "It holds private channels too, so only you can read it."
        )


@backup.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The backup.", readable=False)],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Replace every workspace with a backup's. Stop the server first."""
    from memory_core.config import Config
    from memory_core.transfer import restore as restores

    def confirm(what: str) -> None:
        if yes:
            return
        told = f"This replaces {what}. A copy of it is kept."
        if not sys.stdin.isatty():
            message = f"{told} Nothing was changed. Add --yes to go on."
            raise InvalidInputError("yes", "empty", message)
        typer.confirm(f"{told} Go on?", abort=True, err=True)

    _prepare()
    done = restores.restore(Config.load(), file, confirm)
    if json:
        output.as_json(asdict(done) | {"replaced": done.replaced and str(done.replaced)})
    else:
        output.say("\n".join(_told(file, done)))


def _prepare() -> None:
    o.warn_if_local()
    # Else the half-written draft would stay behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def _told(file: Path, done: "Restored") -> list[str]:
    lines = [
        f"Restored {done.memories:,} {'memory' if done.memories == 1 else 'memories'} from {file}."
    ]
    if done.replaced:
        lines.append(f"What it replaced is in {done.replaced}, until you delete it.")
    if done.revoked_tokens:
        lines.append(f"Tokens that stay revoked: {done.revoked_tokens:,}.")
    if done.erased_people:
        lines.append(f"People who were erased again: {done.erased_people:,}.")
    for workspace, ids in done.purged.items():
        shown = ", ".join(f"#{number}" for number in ids[:_IDS_SHOWN])
        more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
        where = "" if workspace == "default" else f" in {workspace}"
        lines.append(f"Erased since the backup, and still gone{where}: {shown}{more}.")
    if done.replaced is None or done.replaced.name.startswith("damaged"):
        lines.append(
            "What was erased or revoked since the backup is known only from the erased-….jsonl "
            "files beside it. If you copied the backup without them, put them there and restore "
            "again."
        )
    return lines
