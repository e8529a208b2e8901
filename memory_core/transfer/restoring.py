"""Imports what `relembra export` wrote. Nothing here is deleted, or shown to more people."""

from contextlib import suppress
from functools import partial

from memory_core.errors import EmbeddingError, InvalidInputError, TokenScopeError
from memory_core.hebbian import rebuilding, semantics
from memory_core.store import index, restores
from memory_core.store.database import Connection
from memory_core.transfer.exports import as_rows, checking, keeping, reading, rewiring, sections
from memory_core.transfer.exports.history import History
from memory_core.transfer.exports.session import Session
from memory_core.transfer.formats import Format, Run

_MASKED = "The file holds secrets, which come in masked."


def load(run: Run) -> None:
    with reading.staged(run.path) as export:
        checking.check(export)
        if export.masked:
            run.tally.warn(_MASKED)
        if run.ctx.viewer is None:
            _require_no_options(run)
            _restore(Session(run, export))
        elif export.whole:
            raise TokenScopeError(
                "A whole workspace's export sets who is an admin and who reads each channel, so "
                "only the operator imports it, with `relembra import` on the server."
            )
        else:
            as_rows.load(run, export)


def _require_no_options(run: Run) -> None:
    if run.options.channel or run.options.public or run.options.only:
        raise InvalidInputError(
            "options",
            "range",
            "An export names each memory's channel and who reads it, and comes in whole. "
            "Import it without --channel, --public and --only.",
        )


def _restore(session: Session) -> None:
    for warning in session.joining.warnings():
        session.run.tally.warn(warning)
    if session.run.dry:
        keeping.keep_memories(session)
        return
    history = History(session)
    history.write_threads()
    keeping.keep_tombstones(session)
    keeping.keep_memories(session)
    history.write()
    session.write(partial(_finish, session, history))
    session.ctx.engine.sweep(session.here)
    rebuilding.settle(session.ctx)
    # The import goes on to embed its memories, and says so if the model is out of reach.
    with suppress(EmbeddingError):
        semantics.embed(session.ctx, insist=True)


def _finish(session: Session, history: History, connection: Connection) -> None:
    rewiring.rewire(session, history, connection)
    if session.restore.into_empty and session.export.sizes["memories"]:
        # A snapshot that the exported database left here would know these audit lines as its own.
        index.void(connection, session.here)
    restores.finish(connection, session.here, session.export.digest)


FORMAT = Format(sections.NAME, reading.recognises, load, for_agents=True)
