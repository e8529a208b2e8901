"""A server's heartbeat: it proves that the database can be written, and shows that one runs."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from threading import Event, Thread
from uuid import uuid4

from memory_core.errors import DatabaseError, NewerFormatError
from memory_core.store.database import Database
from memory_core.store.queue import leases

log = logging.getLogger(__name__)

_BEAT_SECONDS = 2
_TERM = timedelta(minutes=1)


class Pulse:
    def __init__(self, db: Database, on_newer_format: Callable[[], None] = lambda: None) -> None:
        self._on_newer_format = on_newer_format
        self._db, self._holder, self._stop = db, uuid4().hex, Event()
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
