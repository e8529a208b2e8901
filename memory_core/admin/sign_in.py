"""The links that sign someone in to the console, and the sessions that they are spent on."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memory_core.admin import tokens
from memory_core.context import Context
from memory_core.store.admin import sign_in
from memory_core.store.admin.sign_in import Holder, Kind
from memory_core.store.database import Database

LINK_LIFE = timedelta(minutes=5)
SESSION_LIFE = timedelta(hours=12)


def link(ctx: Context, server: str = "") -> str:
    """A sign-in link for the viewer, whose access is to be asked at `server`."""
    secret, now = tokens.new_secret(), datetime.now(UTC)
    holder = Holder(ctx.workspace_id, ctx.viewer.identity if ctx.viewer else None, server)
    with ctx.write() as connection:
        # The session will take their name from here.
        ctx.actor(connection)
        sign_in.remove_expired(connection, ctx.workspace_id, now)
        sign_in.add(connection, tokens.digest(secret), "link", holder, now + LINK_LIFE)
    return f"{address(ctx)}/sign-in?link={secret}"


def holder(db: Database, secret: str, kind: Kind) -> Holder | None:
    with db.read() as connection:
        return sign_in.holder(connection, tokens.digest(secret), kind, datetime.now(UTC))


def spend(db: Database, link_secret: str) -> str | None:
    """Trade a link for a session's secret. Of two who race for it, one gets None."""
    if (whose := holder(db, link_secret, "link")) is None:
        return None
    secret, until = tokens.new_secret(), datetime.now(UTC) + SESSION_LIFE
    with db.write(whose.workspace_id) as connection:
        if not sign_in.remove(connection, tokens.digest(link_secret)):
            return None
        sign_in.add(connection, tokens.digest(secret), "session", whose, until)
    return secret


def end(db: Database, secret: str) -> None:
    with db.write(None) as connection:
        sign_in.remove(connection, tokens.digest(secret))


def end_all(ctx: Context, identity: str | None) -> None:
    """Every link and session of a person or, with None, of the operator."""
    with ctx.write() as connection:
        sign_in.remove_of(connection, ctx.workspace_id, identity)


def address(ctx: Context) -> str:
    """`public_url`, or else where the server of this database is listening on this machine."""
    with suppress(OSError):
        return ctx.config.public_url or _note(ctx).read_text(encoding="utf-8")
    return ctx.config.address


@contextmanager
def served_at(ctx: Context, url: str) -> Iterator[None]:
    """Let other processes know the address. If they can't be told, they guess the default."""
    note = _note(ctx)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(url, encoding="utf-8")
    try:
        yield
    finally:
        with suppress(OSError):
            if note.read_text(encoding="utf-8") == url:
                note.unlink()


def _note(ctx: Context) -> Path:
    return ctx.db.sidecar("address", ctx.config.data_dir)
