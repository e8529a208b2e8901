"""Records the SQL that is sent, prepared or not."""

from contextlib import contextmanager
from unittest.mock import patch

from sqlalchemy import Engine, event

from memory_core.store import prepared


@contextmanager
def recorded_statements():
    """One for each call of the driver, however many rows that writes."""
    sent, send = [], prepared._send

    def note(_connection, _cursor, statement, *_):
        sent.append(statement)

    def note_and_send(connection, sql, rows, result):
        sent.append(sql)
        return send(connection, sql, rows, result)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        with patch.object(prepared, "_send", note_and_send):
            yield sent
    finally:
        event.remove(Engine, "before_cursor_execute", note)
