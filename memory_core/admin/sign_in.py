"""The links that sign someone in to the console, and the sessions that they are spent on."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memory_core.admin import tokens
from memory_core.context import Context, retried
from memory_core.model import Holder
from memory_core.runtime import Runtime
from memory_core.store.admin import sign_in
from memory_core.store.admin.sign_in import Kind

LINK_LIFE = timedelta(minutes=5)
SESSION_LIFE = timedelta(hours=12)


@retried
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


def holder(runtime: Runtime, secret: str, kind: Kind) -> Holder | None:
    with runtime.db.read() as connection:
        return sign_in.holder(connection, tokens.digest(secret), kind, datetime.now(UTC))


def spend(runtime: Runtime, link_secret: str) -> str | None:
    """Trade a link for a session's secret. Of two who race for it, one gets None."""
    if (whose := holder(runtime, link_secret, "link")) is None:
        return None
    return _trade(runtime.context_by_id(whose.workspace_id), link_secret, whose)


@retried
def _trade(ctx: Context, link_secret: str, whose: Holder) -> str | None:
    secret, until = tokens.new_secret(), datetime.now(UTC) + SESSION_LIFE
    with ctx.write() as connection:
        if not sign_in.remove(connection, tokens.digest(link_secret)):
            return None
        sign_in.add(connection, tokens.digest(secret), "session", whose, until)
    return secret


def end(runtime: Runtime, secret: str) -> None:
    def remove() -> None:
        with runtime.db.write(None) as connection:
            sign_in.remove(connection, tokens.digest(secret))

    runtime.db.retry_conflicts(remove)


@retried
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
