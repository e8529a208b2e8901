"""Does again, in a backup that is being restored, what people have taken back since it was made."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from memory_core.admin import retraction_log
from memory_core.authorship import messages
from memory_core.context import Context
from memory_core.memories import forget
from memory_core.model import Turn
from memory_core.privacy import erase, subjects
from memory_core.store.admin import restrictions, tokens
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.privacy import retractions
from memory_core.store.privacy.retractions import Retraction
from memory_core.store.transfer import restore


class Honoured(NamedTuple):
    """How many people were erased again, and the ids of the memories that went."""

    people: int
    purged: list[int]


def honour(past: Context, present: Context | None, folders: Collection[Path]) -> Honoured:
    """`present` is the workspace of that name in the database that is replaced, if there is one."""
    past = replace(past, restoring=True)
    missed = _missed(past, present, folders)
    if not missed:
        return Honoured(0, [])
    with past.write() as connection:
        ids = restore.ids_by_uid(connection, past.workspace_id)
        for (kind, channel), alike in groupby(missed, lambda one: (one.kind, one.channel)):
            some = [*alike]
            if kind in ("purge", "expire"):
                _purge(past, connection, kind, [ids[o.target] for o in some if o.target in ids])
            elif channel:
                _in_channel(past, present, connection, some)
            else:
                for one in some:
                    _everywhere(past, connection, one)
        retractions.add(connection, past.workspace_id, missed)
        left = restore.ids_by_uid(connection, past.workspace_id)
    people = {one.target for one in missed if one.kind in ("erase", "anonymise")} - {""}
    return Honoured(len(people), sorted(ids[uid] for uid in ids.keys() - left.keys()))


def _missed(past: Context, present: Context | None, folders: Collection[Path]) -> list[Retraction]:
    with past.read() as then:
        known = set(retractions.of(then, past.workspace_id))
        lineage = retractions.lineage(then, past.workspace_id)
        made = retractions.last_change(then, past.workspace_id)
    found = retraction_log.beside(past, folders)
    if present:
        with present.read() as now:
            own = retractions.of(now, present.workspace_id)
            if retractions.lineage(now, present.workspace_id) != lineage:
                # A workspace that was set up anew: to empty it was no word on the backup's.
                own = [o for o in own if (o.channel or o.target) and (not made or o.at > made)]
        found += own
    return sorted((one for one in dict.fromkeys(found) if one not in known), key=lambda o: o.at)


def _purge(ctx: Context, connection: Connection, kind: str, ids: list[int]) -> None:
    if kind == "expire":
        forget.erase(ctx, connection, ids)
        return
    for memory_id in ids:
        messages.erase_with_copies(ctx, connection, memory_id)


def _in_channel(
    ctx: Context, present: Context | None, connection: Connection, some: Sequence[Retraction]
) -> None:
    kind, ref, targets = some[0].kind, some[0].channel, dict.fromkeys(o.target for o in some)
    channel_id = directory.ensure_channel(connection, ctx.workspace_id, ref).id
    if kind == "delete":
        messages.delete(ctx, channel_id, targets)
    elif kind == "edit":
        messages.drop_unkept(ctx, connection, channel_id, targets)
        for message_id in targets:
            messages.edit(
                ctx, channel_id, message_id, Turn("", _says_now(present, ref, message_id))
            )
    else:
        subject = subjects.channel(ctx, channel_id)
        erase.erase(ctx, subject, anonymise=kind == "anonymise", at=some[-1].at)


def _says_now(present: Context | None, ref: str, message_id: str) -> str:
    """Empty if that is not known, so that none of what the message used to say comes back."""
    if present is None:
        return ""
    with present.read() as now:
        channel = directory.find_channel(now, present.workspace_id, ref)
        return (messages.text_of(present, now, channel.id, message_id) if channel else None) or ""


def _everywhere(ctx: Context, connection: Connection, one: Retraction) -> None:
    if one.kind == "revoke":
        if token := tokens.by_digest(connection, one.target):
            tokens.remove(connection, token.id)
    elif one.kind in ("erase", "anonymise"):
        subject = subjects.person(ctx, one.target) if one.target else subjects.workspace(ctx)
        erase.erase(ctx, subject, anonymise=one.kind == "anonymise", at=one.at)
    else:
        actor_id = directory.ensure_actor(connection, ctx.workspace_id, one.target)
        match one.kind:
            case "opted_out" | "blocked":
                restrictions.impose(connection, actor_id, one.kind)
            case "unblocked":
                restrictions.lift(connection, actor_id, "blocked")
            case "opted_in":
                restrictions.lift(connection, actor_id, "opted_out")
                restrictions.mark_people(connection, [actor_id], one.at)
