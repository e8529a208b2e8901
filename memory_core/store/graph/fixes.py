"""What fixed which error, whether it helped, and where it was last offered."""

import operator
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import cache, reduce
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Integer,
    Select,
    and_,
    bindparam,
    case,
    delete,
    func,
    insert,
    or_,
    select,
    true,
    type_coerce,
    update,
)

from memory_core.access import EVERYTHING, Scope
from memory_core.store.database import Connection
from memory_core.store.prepared import Prepared
from memory_core.store.tables import actors, fixes, hints, memories, verdicts


class Recorded(NamedTuple):
    error: str
    guard: str
    signature: dict[str, Any]
    files: list[str]
    note: str
    project: str
    channel_id: int
    actor_id: int
    at: datetime
    memory_id: int | None = None
    steps: Sequence[Sequence[str]] = ()
    worked: int = 0
    failed: int = 0
    id: int = 0

    @property
    def is_cure(self) -> bool:
        """Whether hooks saw it tried, rather than someone reporting it."""
        return bool(self.worked or self.failed)


class Known(NamedTuple):
    """A fix, with who reported it and where its thread is."""

    fix: Recorded
    author: str
    permalink: str | None
    thread_id: int | None
    inferred: bool


_COLUMNS = [fixes.c[name] for name in Recorded._fields]
_FIRST_GUARD = Prepared(
    select(func.min(fixes.c.guard)).where(fixes.c.workspace_id == bindparam("workspace"))
)


def add(connection: Connection, workspace_id: int, fix: Recorded) -> int:
    row = dict(zip(Recorded._fields[:-1], fix, strict=False), workspace_id=workspace_id)
    return connection.execute(insert(fixes), row | {"steps": fix.steps or None}).lastrowid


def renew(connection: Connection, fix_id: int, at: datetime, worked: int, failed: int) -> None:
    counts = {"worked": fixes.c.worked + worked, "failed": fixes.c.failed + failed}
    connection.execute(update(fixes).filter_by(id=fix_id).values(at=at, **counts))


def change_project(connection: Connection, workspace_id: int, old: str, new: str) -> None:
    query = update(fixes).filter_by(workspace_id=workspace_id, project=old)
    connection.execute(query.values(project=new))


def remove(connection: Connection, ids: Collection[int]) -> None:
    if ids:
        connection.execute(delete(fixes).where(fixes.c.id.in_(ids)))


def of_memory(connection: Connection, workspace_id: int, memory_id: int) -> list[Recorded]:
    query = select(*_COLUMNS).filter_by(workspace_id=workspace_id, memory_id=memory_id)
    return [*map(_recorded, connection.execute(query))]


def with_keys(
    connection: Connection,
    workspace_id: int,
    scope: Scope,
    keys: Collection[str],
    places: range,
    version: str,
    limit: int,
) -> list[Known]:
    """Those whose guard, of this version, has the most of these keys at these places."""
    query = _with_keys(places, scope.everything)
    values = {"workspace": workspace_id, "keys": " ".join(keys), "version": version, "limit": limit}
    return _read(connection, query, values | {"places": [*scope.places]})


def first_guard(connection: Connection, workspace_id: int) -> str | None:
    """Its version is the oldest in use. None if the workspace has no fix at all."""
    found: str | None = _FIRST_GUARD.scalar(connection, workspace=workspace_id)
    return found


def stored_before(
    connection: Connection, workspace_id: int, scope: Scope, version: str
) -> list[Known]:
    return _read(connection, _known(workspace_id, scope).where(fixes.c.guard < version))


def outdated(connection: Connection, workspace_id: int, version: str, limit: int) -> list[Recorded]:
    query = select(*_COLUMNS).filter_by(workspace_id=workspace_id).where(fixes.c.guard < version)
    return [*map(_recorded, connection.execute(query.limit(limit)))]


def set_signature(connection: Connection, fix: Recorded) -> None:
    query = update(fixes).filter_by(id=fix.id, error=fix.error)
    connection.execute(query.values(guard=fix.guard, signature=fix.signature))


def by_id(connection: Connection, workspace_id: int, scope: Scope, fix_id: int) -> Known | None:
    found = _read(connection, _known(workspace_id, scope).where(fixes.c.id == fix_id))
    return next(iter(found), None)


def judge(
    connection: Connection, fix_id: int, actor_id: int, channel_id: int, helped: bool
) -> None:
    this = {"fix_id": fix_id, "actor_id": actor_id, "channel_id": channel_id}
    connection.execute(delete(verdicts).filter_by(**this))
    connection.execute(insert(verdicts), this | {"helped": helped})


def verdicts_on(
    connection: Connection, scope: Scope, ids: Collection[int]
) -> dict[int, list[bool]]:
    found: dict[int, list[bool]] = {fix_id: [] for fix_id in ids}
    query = select(verdicts).where(verdicts.c.fix_id.in_(ids), _seen(verdicts.c.channel_id, scope))
    for row in connection.execute(query):
        found[row.fix_id].append(row.helped)
    return found


def note_hint(connection: Connection, fix_id: int, channel_id: int, at: datetime) -> None:
    connection.execute(insert(hints).values(fix_id=fix_id, channel_id=channel_id, at=at))


def drop_last_hint(connection: Connection, fix_id: int, channel_id: int) -> None:
    these = {"fix_id": fix_id, "channel_id": channel_id}
    last = connection.scalar(select(func.max(hints.c.at)).filter_by(**these))
    connection.execute(delete(hints).filter_by(**these, at=last))


def hinted_since(
    connection: Connection, ids: Collection[int], channel_id: int, since: datetime
) -> bool:
    query = select(hints.c.fix_id).where(hints.c.fix_id.in_(ids), hints.c.at > since)
    return connection.execute(query.filter_by(channel_id=channel_id).limit(1)).first() is not None


def tally(connection: Connection, workspace_id: int, scope: Scope) -> tuple[int, int, int]:
    """Count the fixes, the hints that were posted, and the times that someone was helped."""
    standing = _standing(workspace_id, scope)
    joined = fixes.outerjoin(memories, _OWN_MEMORY)
    count = select(func.count()).where(standing)
    queries = (
        count.select_from(joined).where(or_(fixes.c.worked > 0, fixes.c.failed == 0)),
        count.select_from(joined.join(hints)).where(_seen(hints.c.channel_id, scope)),
        count.select_from(joined.join(verdicts, verdicts.c.fix_id == fixes.c.id)).where(
            verdicts.c.helped, _seen(verdicts.c.channel_id, scope)
        ),
    )
    known, hinted, helped = (connection.execute(query).scalar_one() for query in queries)
    return known, hinted, helped


_OWN_MEMORY = and_(
    memories.c.workspace_id == fixes.c.workspace_id, memories.c.id == fixes.c.memory_id
)


@cache
def _with_keys(places: range, everywhere: bool) -> Select[Any]:
    """Every message asks this, and building it costs more than running it."""
    keys = (func.substr(fixes.c.guard, at + 1, places.step) for at in places)
    found = [func.instr(bindparam("keys"), key) > 0 for key in keys]
    shared = reduce(operator.add, (type_coerce(one, Integer) for one in found))
    # The range lets the guards' index answer, so that no other row is read.
    query = _known(bindparam("workspace"), EVERYTHING).where(
        fixes.c.guard > bindparam("version"),
        or_(*found),
        true() if everywhere else fixes.c.channel_id.in_(bindparam("places", expanding=True)),
    )
    return query.order_by(shared.desc(), fixes.c.id.desc()).limit(bindparam("limit"))


def _known(workspace_id: int | ColumnElement[int], scope: Scope) -> Select[Any]:
    # Whoever asked for a summary did not write its fix. Whoever corrected it did.
    author = case(
        (fixes.c.actor_id == memories.c.actor_id, memories.c.source_agent), else_=actors.c.name
    )
    return (
        select(*_COLUMNS, author, *memories.c["permalink", "thread_id", "inferred"])
        .join(actors, actors.c.id == fixes.c.actor_id)
        .outerjoin(memories, _OWN_MEMORY)
        .where(_standing(workspace_id, scope))
    )


def _read(
    connection: Connection, query: Select[Any], values: Mapping[str, object] | None = None
) -> list[Known]:
    rows: Sequence[Any] = connection.execute(query, values).all()
    return [Known(_recorded(row[:-4]), row[-4], row[-3], row[-2], bool(row[-1])) for row in rows]


def _recorded(row: Sequence[Any]) -> Recorded:
    fix = Recorded._make(row)
    return fix._replace(steps=fix.steps or ())


def _standing(workspace_id: int | ColumnElement[int], scope: Scope) -> ColumnElement[bool]:
    """A summary's fix is hidden while that summary is forgotten, out of force or a proposal."""
    return and_(
        fixes.c.workspace_id == workspace_id,
        _seen(fixes.c.channel_id, scope),
        memories.c.forgotten_at.is_(None),
        memories.c.replaced_by.is_(None),
        memories.c.proposed.is_not(True),
    )


def _seen(channel: ColumnElement[int], scope: Scope) -> ColumnElement[bool]:
    return true() if scope.everything else channel.in_(scope.places)
