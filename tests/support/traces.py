import subprocess
from pathlib import Path

from sqlalchemy import select

from memory_core.store.tables import metadata


def traces(ctx, word):
    """The tables, and on SQLite the files, in which a word can still be read."""
    with ctx.read() as connection:
        rows = {
            name: connection.execute(select(table)).all() for name, table in metadata.tables.items()
        }
    found = [
        name for name in rows if any(word in str(value) for row in rows[name] for value in row)
    ]
    if ctx.db.is_sqlite:
        file = Path(ctx.db.label.removeprefix("sqlite:///"))
        found += [
            one.name for one in file.parent.glob(f"{file.name}*") if word.encode() in _read(one)
        ]
    return found


def _read(file):
    # In a process of its own: closing a handle here would drop this process's locks on the file.
    return subprocess.run(["cat", file], capture_output=True).stdout
