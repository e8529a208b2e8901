"""Connections to MySQL and MariaDB."""

from ssl import SSLContext
from threading import Lock
from typing import Any

import pymysql
from sqlalchemy import URL, Engine, create_engine, event


def engine_for(url: URL, isolation: str) -> Engine:
    engine = create_engine(
        url,
        isolation_level=isolation,
        pool_pre_ping=True,
        pool_size=10,
        max_overflow=20,
        hide_parameters=True,
        connect_args={"connect_timeout": 5, "read_timeout": 120, "write_timeout": 120},
    )
    contexts: list[SSLContext] = []
    making = Lock()

    class Connection(pymysql.Connection):  # type: ignore[misc]
        def _create_ssl_ctx(self, options: Any) -> SSLContext:
            """The driver would load the TLS roots for each try to connect, which takes 50 ms.

            At a start or in an outage every thread tries, and that would use up the processor.
            """
            with making:
                if not contexts:
                    contexts.append(super()._create_ssl_ctx(options))
            return contexts[0]

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: Any, _record: Any, args: Any, options: Any) -> Connection:
        return Connection(*args, **options)

    return engine
