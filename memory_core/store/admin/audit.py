"""Reads the audit log within a scope, and what it tells of proposals and duplicates."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, or_, select

from memory_core.access import Scope
from memory_core.store.database import Connection
from memory_core.store.privacy.find import inside
from memory_core.store.tables import actors, audit, memories

APART, NOT_APART = "tell_apart", "untell_apart"

_Query = Select[*tuple[Any, ...]]
_IDENTITY = actors.c.platform + ":" + actors.c.external_id
_DECISIVE = ("propose", "confirm", "reject", "forget", "restore", "purge")
_WHAT = ("action", "channel_id", "memory_id", "setting", "imported", "detail")
_LINES = select(audit.c.at, _IDENTITY, actors.c.name, *(audit.c[name] for name in _WHAT))


class Line(NamedTuple):
    """`subject` is a setting's name, or the id of the person whom it was done to."""

    at: datetime
    identity: str
    name: str
    action: str
    channel_id: int
    memory_id: int | None
    subject: str | None
    imported: bool
    detail: dict[str, Any]


class Filter(NamedTuple):
    identity: str = ""
    action: str = ""
    since: datetime | None = None
    before: datetime | None = None


def latest(
    connection: Connection, workspace_id: int, scope: Scope, wanted: Filter, limit: int, offset: int
) -> list[Line]:
    """What imports did to each memory shows only when its action is asked for."""
    query = _visible(_LINES, workspace_id, scope)
    query = query.where(audit.c.action == wanted.action if wanted.action else ~audit.c.imported)
    if wanted.identity:
        query = query.where(_IDENTITY.in_([wanted.identity]))
    if wanted.since:
        query = query.where(audit.c.at >= wanted.since)
    if wanted.before:
        query = query.where(audit.c.at < wanted.before)
    # An imported export brings lines that are older than their ids.
    newest = query.order_by(audit.c.at.desc(), audit.c.id.desc())
    return _lines(connection, newest.limit(limit).offset(offset))


def doers(connection: Connection, workspace_id: int, scope: Scope) -> list[tuple[str, str, str]]:
    """Each identity and name, with each action that the log shows of them."""
    pairs = _visible(select(audit.c.actor_id, audit.c.action), workspace_id, scope)
    done = pairs.distinct().subquery()
    query = select(_IDENTITY, actors.c.name, done.c.action).where(actors.c.id == done.c.actor_id)
    return [(identity, name, action) for identity, name, action in connection.execute(query)]


def decisive(connection: Connection, workspace_id: int, scope: Scope, memory_id: int) -> list[Line]:
    """What was done to a proposal, in order."""
    query = _visible(_LINES, workspace_id, scope).where(audit.c.memory_id == memory_id)
    return _lines(connection, query.where(audit.c.action.in_(_DECISIVE)).order_by(audit.c.id))


def told_apart(connection: Connection, workspace_id: int) -> set[frozenset[int]]:
    """The pairs of memories of which a member's last word is that they are no duplicates."""
    query = select(audit.c.memory_id, audit.c.detail, audit.c.action)
    query = query.filter_by(workspace_id=workspace_id).where(audit.c.action.in_((APART, NOT_APART)))
    last = {
        frozenset((memory_id, detail["other"])): action
        for memory_id, detail, action in connection.execute(query.order_by(audit.c.id))
        if detail and "other" in detail
    }
    return {pair for pair, action in last.items() if action == APART}


def _visible(query: _Query, workspace_id: int, scope: Scope) -> _Query:
    query = query.join_from(audit, actors, actors.c.id == audit.c.actor_id)
    query = query.where(audit.c.workspace_id == workspace_id)
    if scope.everything:
        return query
    return query.where(
        inside(audit, scope),
        # Who opted out, or erased their own words, is their own business.
        audit.c.action.not_in(["opt_in", "opt_out"]),
        or_(audit.c.setting.is_(None), audit.c.setting != _IDENTITY),
    )


def _lines(connection: Connection, query: _Query) -> list[Line]:
    return [Line._make((*row, detail or {})) for *row, detail in connection.execute(query)]


def memories_of(
    connection: Connection,
    workspace_id: int,
    channel_id: int,
    action: str,
    *,
    since: datetime | None = None,
) -> set[int]:
    """Those of a channel that this was done to."""
    query = select(audit.c.memory_id).filter_by(
        workspace_id=workspace_id, channel_id=channel_id, action=action
    )
    return set(connection.scalars(query.where(audit.c.at >= since) if since else query))


def proposals_by(
    connection: Connection, workspace_id: int, scope: Scope, actor_id: int, *, limit: int
) -> dict[int, list[str]]:
    """Their latest proposals, newest first, each with what was done to it since, in order."""
    query = select(audit.c.memory_id).filter_by(
        workspace_id=workspace_id, actor_id=actor_id, action="propose"
    )
    if not scope.everything:
        query = query.where(audit.c.channel_id.in_(scope.places))
    ids = connection.scalars(query.order_by(audit.c.id.desc()).limit(limit))
    deeds: dict[int, list[str]] = {memory_id: [] for memory_id in ids}
    lines = select(audit.c.memory_id, audit.c.action).filter_by(workspace_id=workspace_id)
    lines = lines.where(audit.c.memory_id.in_(deeds), audit.c.action.in_(_DECISIVE))
    for memory_id, action in connection.execute(lines.order_by(audit.c.id)) if deeds else ():
        deeds[memory_id].append(action)
    return deeds


def proposed_new_memories(connection: Connection, workspace_id: int, scope: Scope) -> set[int]:
    """Those that correct nothing, in the channels that are seen only from outside."""
    query = select(memories.c.id).filter_by(workspace_id=workspace_id, proposed=True, amends=None)
    return set(connection.scalars(query.where(memories.c.channel_id.in_(scope.from_outside))))
