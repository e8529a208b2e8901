"""The names of a checkout's files, indexed once for each state of git's index."""

import marshal
import os
import time
from pathlib import Path
from zlib import crc32

from adapters.agents import checkouts, launching, private_files
from memory_core import locations
from memory_core.likely_files import names
from memory_core.likely_files.names import Names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Raise it when `names.index` changes.
_FORMAT = 1
_SECONDS, _PATIENT_SECONDS = 0.5, 60
_AT_ONCE, _MAX_FILES = 15_000, 200_000
_MAX_WATCHED = 1000
# With fewer files and no code, a checkout is taken to lack the project's files.
_FEWEST = 10


class Listing:
    """`tracked` says that git vouches for these files. If not, they only lie in the folder."""

    def __init__(self, root: Path, found: Names, *, tracked: bool) -> None:
        self.root, self.names, self.tracked = root, found, tracked

    def exists(self, path: str) -> bool:
        return os.path.isfile(self.root / path)  # noqa: PTH113 (Path.is_file can raise)


def of(root: Path) -> Listing | None:
    """None if the folder holds nothing to go by. A large one is as it was, until it is indexed."""
    kept = _kept(root)
    if not kept or kept["stamp"] != _stamp(kept["watched"]):
        try:
            kept = _renewed(root, kept, _SECONDS, _AT_ONCE)
        except TimeoutError:
            launching.start_quickly([launching.program("relembra-hook"), "--index", str(root)])
    if not (kept and kept["names"]):
        return None
    return Listing(root, Names(kept["names"]), tracked=kept["tracked"])


def index(root: Path) -> None:
    """In a process that nobody waits for."""
    with private_files.Lock(_file(root).with_suffix(".lock")) as held:
        if held:
            _renewed(root, _kept(root), _PATIENT_SECONDS, _MAX_FILES)


def _file(root: Path) -> Path:
    return private_files.home() / "names" / f"{crc32(os.fsencode(root)):08x}"


def _kept(root: Path) -> "dict[str, Any]":
    try:
        kept = marshal.loads(_file(root).read_bytes())
        return dict(kept) if kept["of"] == (_FORMAT, str(root)) else {}
    except (OSError, ValueError, EOFError, TypeError, KeyError):
        return {}


def _renewed(root: Path, old: "dict[str, Any]", seconds: float, most: int) -> "dict[str, Any]":
    watched = [_git_index(root)]
    stamp, listed = _stamp(watched), _listed(root, seconds, "--cached") if watched[0] else ""
    # Git writes its index far more often than the names in it change.
    digest = crc32(listed.encode(errors="replace"))
    if old and old["tracked"] and old["digest"] == digest:
        return _keep(root, old | {"stamp": stamp})
    if not (tracked := _is_a_project(paths := _paths(listed, most))):
        found = _listed(root, seconds, "--cached", "--others") if watched[0] else _walked(root)
        # At the top of a folder that git doesn't track lie an agent's scratch files.
        paths = _paths(found, most)
        paths = paths if _is_a_project([path for path in paths if "/" in path]) else []
        folders = sorted({path.rpartition("/")[0] for path in paths} | {""}, key=len)
        watched += [f"{root}/{folder}" for folder in folders[:_MAX_WATCHED]]
        stamp = _stamp(watched)
    new = {"of": (_FORMAT, str(root)), "watched": watched, "stamp": stamp, "digest": digest}
    return _keep(root, new | {"tracked": tracked, "names": paths and names.index(paths).state})


def _keep(root: Path, kept: "dict[str, Any]") -> "dict[str, Any]":
    try:
        private_files.replace(_file(root), marshal.dumps(kept))
        private_files.drop_old(_file(root).parent)
    except OSError:
        pass
    return kept


def _paths(listed: str, most: int) -> list[str]:
    paths = listed.split("\0", _MAX_FILES)[:-1]
    if len(paths) > most:
        raise TimeoutError
    return [path for path in paths if checkouts.is_worth_learning(path)]


def _is_a_project(paths: list[str]) -> bool:
    return len(paths) >= _FEWEST or any(map(names.is_code, paths))


def _git_index(root: Path) -> str:
    """Empty outside a repository. Each worktree has its own."""
    git = locations.git_folder(root / ".git")
    return str(git / "index") if git.is_dir() else ""


def _stamp(watched: list[str]) -> list[tuple[int, int]]:
    stamp = []
    for path in watched:
        try:
            found = os.stat(path)  # noqa: PTH116 (a Path for each folder is slow)
            stamp.append((found.st_mtime_ns, found.st_ino))
        except OSError:
            stamp.append((0, 0))
    return stamp


def _listed(root: Path, seconds: float, *which: str) -> str:
    """Each path, ended by a NUL. Empty if git is missing, or refuses."""
    import subprocess

    # A repository's own settings can name a program for git to run.
    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z", "--exclude-standard", *which]
    try:
        done = subprocess.run(
            command,
            cwd=root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=locations.git_environment(),
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    except OSError:
        return ""
    return done.stdout.decode(errors="surrogateescape")


def _walked(root: Path) -> str:
    """Likewise. A home, a folder of repositories, or one too large to walk is no project."""
    paths: list[str] = []
    deadline = time.monotonic() + _SECONDS
    if Path.home().is_relative_to(root):
        return ""
    for folder, inner, files in os.walk(root):
        if time.monotonic() > deadline or len(paths) > _AT_ONCE or ".git" in (*inner, *files):
            return ""
        inner[:] = [name for name in inner if name[0] != "." and checkouts.is_worth_learning(name)]
        inside = Path(folder).relative_to(root)
        paths += (f"{(inside / name).as_posix()}\0" for name in files)
    return "".join(paths)
