"""`relembra erase`."""

import typer

app = typer.Typer()
