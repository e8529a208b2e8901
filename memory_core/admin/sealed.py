"""Short-lived JSON values that every server can find, but only with the secret that names them.

The secret gives both the row's key and its encryption key, and is stored nowhere.
"""

import hmac
import json
from base64 import urlsafe_b64encode
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from cryptography.fernet import Fernet

from memory_core.runtime import Runtime
from memory_core.store.admin import sealed
from memory_core.store.database import Connection

T = TypeVar("T")


def add(runtime: Runtime, secret: str, value: object, life: timedelta) -> bool:
    """Of several who race with one secret, one gets True."""
    row, now = _row(secret, value, life), datetime.now(UTC)

    def first(connection: Connection) -> bool:
        sealed.remove_expired(connection, now)
        return sealed.add(connection, *row)

    return _write(runtime, first)


def put(runtime: Runtime, secret: str, value: object, life: timedelta) -> None:
    row = _row(secret, value, life)
    _write(
        runtime, lambda connection: sealed.change(connection, *row) or sealed.add(connection, *row)
    )


def find(runtime: Runtime, secret: str) -> Any:
    """None if there is none, or it has expired."""
    with runtime.db.read() as connection:
        found = sealed.find(connection, _digest(secret), datetime.now(UTC))
    return json.loads(_cipher(secret).decrypt(found)) if found else None


def remove(runtime: Runtime, secret: str) -> None:
    _write(runtime, lambda connection: sealed.remove(connection, _digest(secret)))


def _write(runtime: Runtime, work: Callable[[Connection], T]) -> T:
    def attempt() -> T:
        with runtime.db.write(None) as connection:
            return work(connection)

    return runtime.db.retry_conflicts(attempt)


def _row(secret: str, value: object, life: timedelta) -> tuple[str, bytes, datetime]:
    encrypted = _cipher(secret).encrypt(json.dumps(value).encode())
    return _digest(secret), encrypted, datetime.now(UTC) + life


def _digest(secret: str) -> str:
    return _derived(secret, b"name").hex()


def _cipher(secret: str) -> Fernet:
    return Fernet(urlsafe_b64encode(_derived(secret, b"key")))


def _derived(secret: str, purpose: bytes) -> bytes:
    return hmac.digest(secret.encode(errors="replace"), purpose, "sha256")
