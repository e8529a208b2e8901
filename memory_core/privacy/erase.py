"""Erasing and anonymising. Each is one transaction: cut short, it has changed nothing."""

import logging
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from memory_core import access, identities
from memory_core.access import EVERYTHING
from memory_core.admin import retraction_log, sign_in, tokens
from memory_core.context import Context
from memory_core.errors import DatabaseError, NotAllowedError
from memory_core.hebbian.graph import rebuild
from memory_core.model import Language, Stored, Viewer
from memory_core.privacy import delete, inventory, subjects
from memory_core.privacy.anonymise import Names, any_of, unlink, unname
from memory_core.privacy.inventory import Counts
from memory_core.store.admin import restrictions, settings
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.memory import index, memories
from memory_core.store.privacy import anonymise, find
from memory_core.store.privacy.anonymise import unname_in_audit
from memory_core.store.privacy.delete import Waiting, empty_workspace, forget_messages, waiting_jobs
from memory_core.store.privacy.delete import cancel_jobs as delete_jobs
from memory_core.store.privacy.find import Holding, Subject
from memory_core.store.privacy.retractions import Kind

log = logging.getLogger(__name__)

_STAND_INS: dict[Language, str] = {"en": "anonymous", "pt-BR": "anônimo"}


@dataclass(frozen=True, slots=True)
class Erased:
    """`counts` are of what the viewer could read. `redone` is everywhere, so not to be shown.

    Those summaries were made anew from their quotes, and gain by a refresh from their threads.
    """

    counts: Counts
    redone: tuple[Stored, ...] = ()


def erase(
    ctx: Context, subject: Subject, *, anonymise: bool = False, at: datetime | None = None
) -> Erased:
    """Erase a subject's words, wherever they are, or keep them without their author.

    Nothing that the subject has said up to `at`, by default now, is kept again.
    `subjects` decides who may ask.
    """
    with ctx.write() as connection:
        counts = inventory.count(ctx, subject)
        whose = subject.identities[:1] or ("",)
        kind: Kind = "anonymise" if anonymise else "erase"
        retraction_log.record(ctx, connection, kind, whose, channel_id=subject.channel_id)
        if anonymise:
            _require_unblocked(ctx, connection)
        elif not (subject.identities or subject.channel_id):
            _empty_workspace(ctx, connection)
            _log(ctx, connection, subject, "erase")
            _finish(ctx, connection, changed=True)
            return Erased(counts)
        subject = subjects.settled(ctx, connection, subject)
        # Before their name goes, which the log would put back.
        _log(ctx, connection, subject, kind)
        unbound = ctx.seen_by(None)
        changed = inventory.count(unbound, subject) != Counts()
        redone = _take_out(unbound, connection, subject, anonymise=anonymise)
        changed |= forget_messages(connection, subject) > 0
        _close(ctx, connection, subject, at or datetime.now(UTC))
        _finish(ctx, connection, changed=changed or ctx.viewer is None)
    return Erased(counts, redone)


def _log(ctx: Context, connection: Connection, subject: Subject, action: str) -> None:
    """The line names a person by their id, like `slack:U123`, where a setting's name would be."""
    where, whose = (
        subject.channel_id or 0,
        subject.identities[0][:50] if subject.identities else None,
    )
    actor_id = ctx.actor(connection)
    settings.log(connection, ctx.workspace_id, actor_id, action, channel_id=where, setting=whose)


def _empty_workspace(ctx: Context, connection: Connection) -> None:
    """Whoever opted out or was erased stays so, since the bot may still be listening."""
    in_force = restrictions.in_force(connection, ctx.workspace_id)
    erased = restrictions.horizons(connection, ctx.workspace_id).people
    empty_workspace(connection, ctx.workspace_id)
    actor = partial(directory.ensure_actor, connection, ctx.workspace_id)
    for identity, at in erased.items():
        restrictions.mark_people(connection, [actor(identity)], at)
    for identity, kinds in in_force.items():
        if "opted_out" in kinds:
            restrictions.impose(connection, actor(identity), "opted_out")


def _take_out(
    ctx: Context, connection: Connection, subject: Subject, *, anonymise: bool
) -> tuple[Stored, ...]:
    settings = ctx.settings()
    # Whoever asked, the changes are Relembra's own: a redone summary must not name them.
    itself = ctx.seen_by(Viewer("relembra:bot", "agent", name=settings.proactive_persona_name))
    names = Names.of(connection, subject, _STAND_INS[settings.language])
    held = find.holding(connection, subject, EVERYTHING)
    told = [] if anonymise else find.fix_texts(connection, subject)
    cancel_jobs(ctx, connection, subject, [*names.known, *told])
    if subject.channel_id is None:
        unname_in_audit(connection, ctx.workspace_id, names.known, names.stand_in)
    redone = [n for n, kind in held.items() if kind == "summaries" and not anonymise]
    if anonymise:
        unname(itself, connection, subject, held, names)
    else:
        delete.remove(itself, connection, subject, held)
        # What is left of their memories is other people's now.
        rest: dict[int, Holding] = dict.fromkeys(held, "corrections")
        held = rest | find.holding(connection, subject, EVERYTHING)
    unlink(itself, connection, subject, held, names)
    return tuple(memories.unchecked(connection, ctx.workspace_id, redone).values())


def _require_unblocked(ctx: Context, connection: Connection) -> None:
    """What a blocked person did must stay theirs, so that an admin can revert it."""
    if ctx.viewer and not access.is_admin(ctx.viewer):
        in_force = restrictions.in_force(connection, ctx.workspace_id)
        if "blocked" in in_force.get(ctx.viewer.identity, ()):
            raise NotAllowedError("anonymise")


def _close(ctx: Context, connection: Connection, subject: Subject, now: datetime) -> None:
    """Remember the moment, and let go of a person's name and tokens, which are named after them."""
    if subject.identities:
        tokens.revoke(ctx, tokens.personal(ctx, subject.identities[0]))
        sign_in.end_all(ctx, subject.identities[0])
        tasks = identities.task_channel(subject.identities[1])
        if own := directory.find_channel(connection, ctx.workspace_id, tasks):
            directory.update_channel(connection, own.id, name="")
        restrictions.mark_people(connection, subject.actor_ids, now)
    else:
        every = directory.all_channels(connection, ctx.workspace_id)
        ids = [one.id for one in every if subject.channel_id in (None, one.id)]
        restrictions.mark_channels(connection, ids, now)
    if subject.channel_id is None:
        anonymise.unname(connection, subject)


def _finish(ctx: Context, connection: Connection, *, changed: bool) -> None:
    """The operator's erasure always counts as a change, so it completes one that was cut short."""
    if changed:
        index.void(connection, ctx.workspace_id)
    ctx.db.after_commit(partial(_scrub, ctx, thoroughly=changed))


def _scrub(ctx: Context, *, thoroughly: bool) -> None:
    try:
        ctx.engine.sweep(ctx.workspace_id)
        rebuild.clear(ctx)
        rebuild.attend(ctx)
        if thoroughly:
            ctx.db.compact()
        if not ctx.db.scrub(patient=True):
            raise DatabaseError("Another program is in the middle of reading the database.")
    except DatabaseError as error:
        told = (
            "The erasure is done, but the database's files may still hold traces of it. "
            f"Run the same `relembra erase` again to clear them. {error}"
        )
        if ctx.viewer is None:
            raise DatabaseError(told) from error
        log.warning("%s", told)


def cancel_jobs(
    ctx: Context, connection: Connection, subject: Subject, shown: Collection[str]
) -> None:
    """`shown` is text, such as a name, that no waiting reply may go on to show."""
    ids = {identities.id_of(identity) for identity in subject.identities}
    telling = re.compile(rf"(?<!\w){any_of(shown)}(?!\w)")

    def is_theirs(job: Waiting) -> bool:
        if not subject.identities:
            return True
        texts = list(_strings(job.payload))
        replies = job.kind == "reply" and any(map(telling.search, texts))
        return replies or not ids.isdisjoint(texts)

    # What was asked for after this erasure, such as to opt out, is still done.
    later = ctx.job_id or float("inf")
    doomed = [
        job.id
        for job in waiting_jobs(connection, subject)
        if job.channel_id and job.id != ctx.job_id
        if not (job.kind == "request" and job.id > later) and is_theirs(job)
    ]
    delete_jobs(connection, doomed)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
