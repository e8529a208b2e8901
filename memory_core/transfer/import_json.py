"""Imports what `relembra export` wrote. Nothing here is deleted, or shown to more people."""

from contextlib import suppress
from functools import partial

from memory_core import access
from memory_core.errors import EmbeddingError, TokenScopeError
from memory_core.hebbian.graph import file_vectors, rebuild
from memory_core.store.database import Connection
from memory_core.store.memory import index
from memory_core.store.transfer import imports
from memory_core.transfer.exports import as_rows, graphs, memories, parse, sections, validate
from memory_core.transfer.exports.history import History
from memory_core.transfer.exports.session import Session
from memory_core.transfer.formats import Format, Run

_MASKED = "The file holds secrets, which come in masked."


def load(run: Run) -> None:
    with parse.staged(run.path) as export:
        validate.check(export)
        if export.masked:
            run.tally.warn(_MASKED)
        # A limited export that was given other sections could do all that a whole one does.
        if run.ctx.viewer and (export.whole or export.sizes.keys() - set(sections.LIMITED)):
            raise TokenScopeError(
                "A whole workspace's export sets who is an admin and who reads each channel, so "
                "only the operator imports it, with `relembra import` on the server."
            )
        if access.is_admin(run.ctx.viewer):
            run.options.require_unset(
                "channel", "public", because="An export names each memory's channel and its privacy"
            )
            _restore(Session(run, export))
        else:
            as_rows.load(run, export)


def _restore(session: Session) -> None:
    for warning in session.joining.warnings():
        session.run.tally.warn(warning)
    if session.run.dry:
        memories.keep_memories(session)
        return
    history = History(session)
    history.write_threads()
    memories.keep_tombstones(session)
    memories.keep_memories(session)
    history.write()
    session.write(partial(_finish, session, history))
    session.ctx.engine.sweep(session.here)
    rebuild.settle(session.ctx)
    # The import goes on to embed its memories, and says so if the model is out of reach.
    with suppress(EmbeddingError):
        file_vectors.embed(session.ctx, insist=True)


def _finish(session: Session, history: History, connection: Connection) -> None:
    graphs.rewire(session, history, connection)
    if session.restore.into_empty and session.export.sizes["memories"]:
        # A snapshot that the exported database left here would know these audit lines as its own.
        index.void(connection, session.here)
    imports.finish_restore(connection, session.here, session.export.digest)


FORMAT = Format(sections.NAME, parse.recognises, load, for_agents=True)
