"""A server's leases: the heartbeat that shows that it runs and can write, and its platforms'."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from threading import Event, Thread
from uuid import uuid4

from memory_core.errors import DatabaseError, NewerFormatError
from memory_core.runtime import Runtime
from memory_core.store.queue import leases

log = logging.getLogger(__name__)

_BEAT_SECONDS = 2
_TERM = timedelta(minutes=1)


class Pulse:
    def __init__(
        self, runtime: Runtime, on_newer_format: Callable[[], None] = lambda: None
    ) -> None:
        self._on_newer_format = on_newer_format
        self._db, self._holder, self._stop = runtime.db, uuid4().hex, Event()
        self._name = leases.SERVER + self._holder
        self._thread = Thread(target=self._keep, name="pulse", daemon=True)
        self.writable = True

    def start(self) -> None:
        with self._db.write(None) as connection:
            leases.drop_lapsed_servers(connection)
        self._beat()
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join(2)
        with suppress(DatabaseError):
            leases.release(self._db, self._name, self._holder)

    def _keep(self) -> None:
        while not self._stop.wait(_BEAT_SECONDS):
            self._beat()

    def _beat(self) -> None:
        try:
            leases.hold(self._db, self._name, self._holder, _TERM)
        except NewerFormatError as error:
            log.error("Stopping, since a later release has upgraded the database. %s", error)
            self.writable = False
            self._stop.set()
            self._on_newer_format()
        except DatabaseError as error:
            if self.writable:
                log.error("%s", error)
            self.writable = False
        else:
            if not self.writable:
                log.info("The database can be written again")
            self.writable = True


class PlatformLease:
    """Of all the servers, only the one that holds it connects to the platform."""

    TERM = timedelta(seconds=10)

    def __init__(self, runtime: Runtime, platform: str) -> None:
        self._db, self._name, self._holder = runtime.db, platform, uuid4().hex

    def hold(self) -> bool:
        """Take or renew it. False if another server has it."""
        return leases.hold(self._db, self._name, self._holder, self.TERM)

    def has_successor(self) -> bool:
        """Whether another server is running, which would take it if it lapsed."""
        with self._db.read() as connection:
            return leases.servers(connection) > 1

    def release(self) -> None:
        leases.release(self._db, self._name, self._holder)
