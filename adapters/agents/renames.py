"""Holds a rename back until the default branch has it.

The team shares one graph for a repository, and a branch's new name exists for nobody else.
"""

import subprocess
import time
from pathlib import Path

from adapters.agents import private_files
from memory_core import locations
from memory_core.locations import Project

_MAX_AGE = 90 * 86400
_MAX_HELD = 200
_SECONDS = 2
_HELD, _LOCK = "renames.json", "renames.lock"
_USUAL = ("main", "master", "trunk")


def hold(folder: Path, project: Project, moves: list[list[str]]) -> bool:
    """False if the checkout is on the default branch, where they count at once."""
    root = str(project.root)
    default = _default_branch(root)
    if default in (None, _git(root, "branch", "--show-current")):
        return False
    # A worktree is often removed once its branch is merged.
    main = _git(root, "worktree", "list", "--porcelain").partition("\n")[0].partition(" ")[2]
    with private_files.Lock(folder / _LOCK, 1):
        held = private_files.read(folder / _HELD).get("held", [])
        held.append({"root": main or root, "moves": moves, "at": time.time()})
        private_files.write(folder / _HELD, {"held": held[-_MAX_HELD:]})
    return True


def landed(folder: Path) -> list[tuple[Path, list[tuple[Path, Path]]]]:
    """Take out those that the default branch now has, here or at the remote as last fetched."""
    roots = {one["root"] for one in private_files.read(folder / _HELD).get("held", [])}
    if not roots:
        return []
    trees = {root: _trees(root) for root in roots}
    found, left = [], []
    with private_files.Lock(folder / _LOCK, 1):
        # Newest first, so that a file that was moved twice is followed to where it ended.
        final: dict[tuple[str, str], str] = {}
        for one in reversed(private_files.read(folder / _HELD).get("held", [])):
            root, done, waiting = one["root"], [], []
            for old, new in one["moves"]:
                last = final[root, old] = final.get((root, new), new)
                if any(last in tree and old not in tree for tree in trees.get(root, ())):
                    done.append((Path(root, old), Path(root, new)))
                else:
                    waiting.append([old, new])
            found += [(Path(root), done)] if done else []
            if waiting and time.time() - one["at"] < _MAX_AGE:
                left.append(one | {"moves": waiting})
        private_files.write(folder / _HELD, {"held": left[::-1]})
    return found[::-1]


def _default_branch(root: str) -> str | None:
    """None if nothing tells the branches apart."""
    if named := _git(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        return named.removeprefix("refs/remotes/origin/")
    refs = _git(root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes/origin")
    known = set(refs.split())
    return next((name for name in _USUAL if not known.isdisjoint(_refs(name))), None)


def _refs(branch: str) -> tuple[str, str]:
    return f"refs/heads/{branch}", f"refs/remotes/origin/{branch}"


def _trees(root: str) -> list[set[str]]:
    refs = _refs(default) if (default := _default_branch(root)) else ()
    listings = (_git(root, "ls-tree", "-r", "-z", "--name-only", ref) for ref in refs)
    return [{*map(locations.tidy_path, names.split("\0"))} for names in listings]


def _git(root: str, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["git", "-C", root, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=locations.git_environment(),
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip()
