"""What this machine knows of each session's context.

A mark says that the agent may lack what the server believes it has been told. The files that the
hook named are kept here too, since the server must not hear of them.
"""

from pathlib import Path
from zlib import crc32

from adapters.agents import private_files


def mark(session: str) -> None:
    private_files.write(file := _file(session), {})
    file.with_suffix(".files").unlink(missing_ok=True)
    private_files.drop_old(file.parent)


def untold(session: str, paths: list[str]) -> list[str]:
    """Count these files as named to the session, and return the new ones."""
    file = _file(session).with_suffix(".files")
    told = private_files.read(file).get("told", []) if paths else []
    if new := [path for path in paths if path not in told]:
        try:
            private_files.write(file, {"told": [*told, *new]})
            private_files.drop_old(file.parent)
        except OSError:
            pass
    return new


def is_marked(session: str) -> bool:
    return _file(session).exists()


def unmark(session: str) -> None:
    _file(session).unlink(missing_ok=True)


def _file(session: str) -> Path:
    return private_files.home() / "lost-context" / f"{crc32(session.encode(errors='replace')):08x}"
