"""The project that a command is run in."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from adapters.cli import options
from memory_core import locations
from memory_core.errors import InvalidInputError

if TYPE_CHECKING:
    from memory_core.brain import Brain
    from memory_core.context import Context


@dataclass(frozen=True, slots=True)
class Here:
    """`project` is as the Python API takes it, and `key` as it is stored."""

    ctx: "Context"
    brain: "Brain"
    project: str | Path | None
    key: str
    root: Path | None
    # Every project's name for people, by its key.
    names: dict[str, str]

    def file(self, typed: str) -> str:
        """A path as typed here. In a repository, the core finds its place from the whole path."""
        from memory_core.hebbian.bootstrap import notes_key

        project, path = locations.locate(typed, Path.cwd())
        if not path:
            return "."
        whole = (project.root if project else Path.cwd()) / path
        if os.path.isdir(whole):  # noqa: PTH112 (Path.is_dir can raise)
            raise InvalidInputError("path", "malformed", f"{typed} is a folder. Give a file.")
        for folder in () if project else whole.parents:
            if notes_key(folder) in self.names:
                return str(whole.relative_to(folder))
        if self.root and not Path.cwd().is_relative_to(self.root):
            return typed
        return str(project.root / path) if project else path


@contextmanager
def here(workspace: str, named: str | None) -> Iterator[Here]:
    """Open the workspace, having taken in what the repository's latest commits renamed."""
    from memory_core.brain import Brain
    from memory_core.hebbian import bootstrap, inputs
    from memory_core.hebbian.recall import reports

    is_folder = named is None or named.startswith((".", "/", "~")) or Path(named).is_absolute()
    folder = Path(os.path.expanduser(named or ".")).absolute()  # noqa: PTH111 (Path's can raise)
    found = locations.project_at(folder) if is_folder else None
    if named and is_folder and not (found and folder.is_dir()):
        message = f"{named} is not in a git repository. Give a repository's folder, or a name."
        raise InvalidInputError("project", "malformed", message)
    project = found.root if found else named
    with options.opened(workspace) as ctx:
        if found:
            # Without git there are no renames to follow, and all the rest still works.
            with suppress(InvalidInputError):
                bootstrap.follow(ctx, found)
        names = reports.names(ctx)
        if isinstance(project, str) and project not in names:
            project = _key_of(project, names)
        key = found.key if found else inputs.Place(ctx, None, project, None, None).occasion.project
        yield Here(ctx, Brain(ctx), project, key, found.root if found else None, names)


def _key_of(name: str, names: dict[str, str]) -> str:
    """A name that no project has yet is a new project's key."""
    keys = [key for key in names if names[key] == name] or [name]
    if len(keys) > 1:
        message = f"Several projects are called {name}. Give one of: {', '.join(keys)}."
        raise InvalidInputError("project", "range", message)
    return keys[0]
