"""The bot's reaction, which is on an answer for as long as that answer is kept."""

from dataclasses import replace
from uuid import uuid4

from bot.events import KEPT_REACTION, Place
from bot.installation import Installation
from bot.queue import outbox
from memory_core.store.chat import answers, directory, threads
from memory_core.store.chat.threads import Seen
from memory_core.store.database import Connection


def sync(installation: Installation) -> None:
    ctx = installation.ctx
    where = (ctx.workspace_id, installation.platform.name, installation.server)
    with ctx.read() as connection:
        if not answers.wrongly_pinned(connection, *where):
            return
    with ctx.write() as connection:
        for row in answers.wrongly_pinned(connection, *where):
            threads.amend(connection, row.channel_id, row.external_id, pinned=not row.pinned)
            outbox.react(
                installation,
                uuid4().hex,
                _place(installation, connection, row),
                row.external_id,
                KEPT_REACTION,
                remove=bool(row.pinned),
            )


def _place(installation: Installation, connection: Connection, row: Seen) -> Place:
    channel = directory.channel_by_id(connection, row.channel_id)
    assert channel is not None
    place = Place(installation.server, channel.external_id)
    thread = threads.by_id(connection, row.thread_id) if row.thread_id else None
    is_reply = thread and thread.kind == "thread" and thread.external_id != row.external_id
    return replace(place, thread=thread.external_id) if thread and is_reply else place
