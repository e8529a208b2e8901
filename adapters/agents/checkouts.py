"""The repository that a folder is in, and which of its files are worth learning."""

import os
from collections.abc import Iterable
from pathlib import Path

from adapters.agents import private_files
from memory_core import locations
from memory_core.locations import Project

_MAX_REMEMBERED = 100
_SKIPPED_FOLDERS = frozenset(
    ".git .hg .svn .jj node_modules bower_components vendor site-packages .venv venv .tox .nox "
    "__pycache__ .mypy_cache .pytest_cache .ruff_cache .cache .gradle .next .nuxt .terraform "
    ".yarn .pnpm-store".split()
)
_SKIPPED_ENDINGS = tuple(
    ".lock .lockb -lock.json -lock.yaml .lock.hcl npm-shrinkwrap.json go.sum .pyc .log .tmp .temp "
    ".swp .swo .swx .bak .orig .rej ~ .DS_Store".split()
)


def project_at(folder: Path, *, fresh: bool = False) -> Project:
    """Outside any repository, the project's key is empty."""

    def root_commit(store: Path) -> str | None:
        return _root_commit(store, fresh=fresh)

    return locations.project_at(folder, ask=root_commit) or Project("", "", folder)


def paths_in(project: Project, files: Iterable[str | Path]) -> list[str]:
    """Each of these absolute paths as its project spells it, less those that are not its own."""
    inside = (_inside(project, os.fspath(file)) for file in files) if project.key else ()
    return list(dict.fromkeys(filter(None, inside)))


def is_worth_learning(path: str) -> bool:
    """Dependencies, lock files and temporary files are not."""
    *_, name = parts = path.split("/")
    if not _SKIPPED_FOLDERS.isdisjoint(parts) or not path.isprintable() or len(path) > 500:
        return False
    return not (name.endswith(_SKIPPED_ENDINGS) or name.startswith((".#", "~$")))


def _inside(project: Project, file: str) -> str:
    if "\0" in file or os.path.isdir(file):  # noqa: PTH112 (Path.is_dir can raise)
        return ""
    folder, name = os.path.split(file)
    whole, top = os.path.realpath(folder) + os.sep + name, f"{project.root}{os.sep}"
    if not os.path.normcase(whole).startswith(os.path.normcase(top)):
        return ""
    path = locations.tidy_path(whole[len(top) :])
    if not is_worth_learning(path):
        return ""
    for part in path.split("/")[:-1]:
        top += part + os.sep
        # A repository within this one is another project, which may not be enabled.
        if os.path.lexists(f"{top}.git"):
            return ""
    return path


def _root_commit(store: Path, *, fresh: bool) -> str | None:
    """Only git can name a repository that has no remote, and a hook has no time to ask it."""
    file = private_files.home() / "repositories.json"
    known = private_files.read(file)
    stamp, commit = known.get(str(store), (None, None))
    if fresh or stamp != _stamp(store, commit):
        commit = locations.root_commit(store)
        known = dict(list(known.items())[-_MAX_REMEMBERED:])
        try:  # noqa: SIM105 (contextlib is slow to import)
            private_files.write(file, known | {str(store): (_stamp(store, commit), commit)})
        except OSError:
            pass
    return str(commit) if commit else None


def _stamp(store: Path, commit: str | None) -> list[int]:
    """Changes when another repository takes this one's place, or an empty one gets a commit."""
    watched = [store / "config", *([] if commit else [store / "refs" / "heads", store / "logs"])]
    return [path.stat().st_mtime_ns for path in watched if path.exists()]
