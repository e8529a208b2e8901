"""The watcher's loop, from changes on disk to the spool."""

import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from threading import Event, Thread

from adapters.agents import destination, flushing, private_files, spool, status
from adapters.agents.watcher import folders as watched
from adapters.agents.watcher import presence
from adapters.agents.watcher.checkout import Checkout, Work
from memory_core.errors import ConfigError, RelembraError

log = logging.getLogger(__name__)

_RETRY_SECONDS = 60
# What is not sent by then stays in the spool.
_PARTING_SECONDS = 10


def run(folders: Sequence[Path], stop: Event) -> None:
    """Watch these real, absolute folders until `stop` is set."""
    with private_files.Lock(presence.lock(), 1) as held:
        if not held:
            raise ConfigError(
                "A watcher is already running, and `relembra daemon status` shows it. Stop it "
                "first: one watcher takes any number of folders."
            )
        private_files.write(
            presence.file(), {"pid": os.getpid(), "folders": list(map(str, folders))}
        )
        with _sender() as due:
            _Watcher(folders, due).run(stop)


class _Watcher:
    def __init__(self, folders: Sequence[Path], due: Event) -> None:
        self._folders, self._due = folders, due
        self._checkouts: dict[Path, Checkout] = {}
        self._announced: set[Path] = set()

    def run(self, stop: Event) -> None:
        for root in watched.checkouts(self._folders):
            self._announce(root)
        if not self._announced:
            log.warning("No git repository is here yet. Only saves within one are learned.")
        try:
            for batch in watched.changes(self._folders, stop):
                # Read first: a slow answer from git must not pass for a pause in a sweep.
                now = time.time()
                for root, names in watched.by_checkout(batch, self._folders).items():
                    with _surviving():
                        added = [name for name, is_new in names.items() if is_new]
                        self._checkout(root).notice(names, added)
                self._report(now)
        finally:
            self._report(time.time(), stopping=True)

    def _checkout(self, root: Path) -> Checkout:
        if root not in self._checkouts:
            self._checkouts[root] = Checkout(root)
            self._announce(root)
        return self._checkouts[root]

    def _announce(self, root: Path) -> None:
        if root not in self._announced:
            self._announced.add(root)
            log.info("%s", presence.reporting(root))

    def _report(self, now: float, *, stopping: bool = False) -> None:
        for root, checkout in list(self._checkouts.items()):
            if not os.path.lexists(root / ".git"):
                del self._checkouts[root]
            elif work := checkout.take(now, stopping=stopping):
                with _surviving():
                    _spool(root, work)
                self._due.set()


def _spool(root: Path, work: Work) -> None:
    moves = [(root / old, root / new) for old, new in work.renamed]
    for start in range(0, len(moves), spool.MAX_FILES):
        spool.report(root, session=work.session, renamed=moves[start : start + spool.MAX_FILES])
    spool.report(root, session=work.session, files=[root / n for n in work.saved], edited=True)


@contextmanager
def _sender() -> Iterator[Event]:
    """Flushes whenever the event is set, on a thread, so that a slow server delays no judging."""
    due, parting = Event(), Event()

    def send() -> None:
        while True:
            due.clear()
            last = parting.is_set()
            with _surviving():
                flushing.flush(destination.team())
                if outage := status.outage(destination.folder(destination.team())):
                    _warn_once(f"Events wait, since the server takes none: {outage['problem']}.")
            if last:
                return
            due.wait(_RETRY_SECONDS)

    thread = Thread(target=send, daemon=True)
    thread.start()
    try:
        yield due
    finally:
        parting.set()
        due.set()
        thread.join(_PARTING_SECONDS)


@contextmanager
def _surviving() -> Iterator[None]:
    """One broken repository, or a full disk, must not end the watch."""
    try:
        yield
    except (RelembraError, OSError) as error:
        _warn_once(str(error))


@lru_cache(100)
def _warn_once(text: str) -> None:
    log.warning("%s", text)
