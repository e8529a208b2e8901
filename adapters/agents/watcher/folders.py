"""The watched folders: which checkouts they hold, and what changes in them."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from threading import Event

import watchfiles
from watchfiles._rust_notify import WatchfilesRustInternalError

from adapters.agents import private_files
from memory_core.errors import ConfigError

log = logging.getLogger(__name__)

# How deep to look for checkouts at the start. A deeper one is found by its first change.
_DEPTH = 3
_STEP_MS, _BATCH_MS, _IDLE_MS = 50, 200, 500
_TRIES = 4

Batch = set[tuple[watchfiles.Change, str]]


def checkouts(folders: Iterable[Path]) -> list[Path]:
    roots = set()
    for folder in folders:
        roots.add(_root(folder))
        for place, inner, _ in os.walk(folder):
            if os.path.lexists(Path(place, ".git")):
                roots.add(Path(place))
            deep = len(Path(place).relative_to(folder).parts) >= _DEPTH
            inner[:] = [] if deep else set(inner) - {".git", "node_modules"}
    return sorted(filter(None, roots))


def changes(folders: Sequence[Path], stop: Event) -> Iterator[Batch]:
    """Batches of changes until `stop`, with an empty one whenever nothing happens."""
    lenient, failures = False, 0
    while not stop.is_set():
        try:
            for batch in _until_one_comes_or_goes(folders, stop, lenient=lenient):
                failures = 0
                yield batch
        except PermissionError as error:
            # Not lenient from the start, because that also hides the system's limit on watches.
            log.warning("Folders that can't be read are left out: %s", error)
            lenient = True
        except FileNotFoundError:  # A folder went while it was being added.
            stop.wait(1)
        except WatchfilesRustInternalError as error:
            # Any use of a name that is not UTF-8 ends the watch. A folder's ends each new one too.
            if (failures := failures + 1) == _TRIES:
                raise ConfigError(
                    f"Can't watch these folders: {error}. If a name is not UTF-8, rename it, or "
                    "give folders that don't hold it."
                ) from None
            log.warning("Watching afresh after: %s", error)
            stop.wait((failures - 1) / 2)
        except OSError as error:
            raise ConfigError(
                f"Can't watch these folders: {error}. Give fewer or smaller ones or, on Linux, "
                "raise fs.inotify.max_user_watches."
            ) from None


def _until_one_comes_or_goes(
    folders: Sequence[Path], stop: Event, *, lenient: bool
) -> Iterator[Batch]:
    """A watch ends with its folder, and misses one that is cloned or mounted in its place."""
    present = list(filter(os.path.isdir, folders))
    gone = {(watchfiles.Change.deleted, str(folder)) for folder in present}
    batches = watchfiles.watch(
        *present,
        *(_beside_obstacles(present) if lenient else ()),
        watch_filter=None,
        debounce=_BATCH_MS,
        step=_STEP_MS,
        rust_timeout=_IDLE_MS,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=lenient,
    )
    for number, batch in enumerate(batches):
        if not number:
            log.info("Watching %s", ", ".join(map(str, present)) or "for a folder to come back")
        yield batch
        if gone & batch or present != list(filter(os.path.isdir, folders)):
            return


def _beside_obstacles(folders: Iterable[Path]) -> list[Path]:
    """Folders to name one by one, since a watch gives up its descent at one that it can't read."""
    clear: dict[Path, list[Path]] = {}
    blocked: set[Path] = set()
    for folder in folders:
        for place, inner, _ in os.walk(folder):
            here = Path(place)
            clear[here] = [here / name for name in inner if _is_clear(here / name)]
            if len(clear[here]) < len(inner):
                blocked.update((here, *here.parents))
    return [folder for above in blocked for folder in clear.get(above, ())]


def _is_clear(folder: Path) -> bool:
    # A link may lead to what can't be read.
    return (
        os.access(folder, os.R_OK | os.X_OK)
        and not folder.is_symlink()
        and str(folder).isprintable()
    )


def by_checkout(batch: Batch, folders: Sequence[Path]) -> dict[Path, dict[str, bool]]:
    """For each checkout, the names that changed in it, and whether each was added."""
    ours = Path(os.path.realpath(private_files.home().parent))

    @cache
    def place(parent: str) -> tuple[Path, Path] | None:
        # The watch follows links to folders, which may lead out of what it was given.
        real = Path(os.path.realpath(parent))
        given = any(map(real.is_relative_to, folders)) and not real.is_relative_to(ours)
        root = _root(real) if given and ".git" not in real.parts else None
        return (root, real.relative_to(root)) if root else None

    found: dict[Path, dict[str, bool]] = defaultdict(dict)
    for change, path in batch:
        parent, name = os.path.split(path)
        if name != ".git" and (where := place(parent)):
            names, inside = found[where[0]], (where[1] / name).as_posix()
            names[inside] = names.get(inside, False) or change == watchfiles.Change.added
    return found


def _root(folder: Path) -> Path | None:
    return next((one for one in (folder, *folder.parents) if os.path.lexists(one / ".git")), None)
