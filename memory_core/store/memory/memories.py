"""Memories and their versions."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    and_,
    bindparam,
    case,
    false,
    func,
    insert,
    or_,
    select,
    union_all,
    update,
)

from memory_core.access import Scope
from memory_core.model import MESSAGE, Filters, Memory, Stored, Version, signatories
from memory_core.store.batches import BATCH, rows_among
from memory_core.store.database import Connection
from memory_core.store.memory.word_authors import ALSO
from memory_core.store.prepared import Prepared, among
from memory_core.store.tables import (
    actors,
    channels,
    lessons,
    memories,
    messages,
    spans,
    threads,
    versions,
    workspaces,
)

_LARGEST_ID = 2**63 - 1
_VERSIONED = [column.name for column in versions.c if column.name != "memory_id"]
_SELECT = select(
    memories,
    channels.c.platform,
    channels.c.external_id.label("channel"),
    threads.c.external_id.label("thread"),
    # The operator, and Relembra itself, only relay what they save.
    select(actors.c.name)
    .where(actors.c.id == memories.c.actor_id, actors.c.platform != "relembra")
    .scalar_subquery()
    .label("account"),
).select_from(
    memories.outerjoin(channels, channels.c.id == memories.c.channel_id).outerjoin(
        threads, threads.c.id == memories.c.thread_id
    )
)
_SELECTED = _SELECT.selected_columns.keys()
_PAGE = 2000
_HERE = memories.c.workspace_id == bindparam("workspace")
_AMONG = Prepared(_SELECT.where(_HERE, among(memories.c.id)))
_NUMBERED = Prepared(
    _SELECT.where(_HERE, memories.c.id.between(bindparam("first"), bindparam("last"))).order_by(
        memories.c.id
    )
)
_OF_THREAD = Prepared(
    _SELECT.where(
        memories.c.thread_id == bindparam("thread_id"), memories.c.origin == bindparam("origin")
    ).order_by(memories.c.id)
)
_KEYS = Prepared(
    select(memories.c.channel_id, memories.c.live_key).where(
        _HERE, among(memories.c.channel_id, "channel_ids"), among(memories.c.live_key)
    )
)
_DIGESTS = Prepared(select(memories.c.digest).where(_HERE, among(memories.c.digest)))
_WORKSPACE = workspaces.c.id == bindparam("workspace")
_TAKE_IDS = Prepared(
    update(workspaces)
    .where(_WORKSPACE)
    .values(last_memory_id=workspaces.c.last_memory_id + bindparam("count"))
)
_LAST_ID = Prepared(select(workspaces.c.last_memory_id).where(_WORKSPACE))
# One seek for each thread, where GROUP BY would read all its messages.
_LAST_POSITIONS = Prepared(
    select(
        threads.c.id,
        select(func.max(memories.c.position))
        .where(memories.c.thread_id == threads.c.id)
        .scalar_subquery(),
    ).where(among(threads.c.id))
)
_ADD = Prepared(insert(memories))


class Brief(NamedTuple):
    id: int
    channel_id: int
    confirmed: bool
    key: str | None
    origin: str
    content: str


def visible(workspace_id: int, scope: Scope) -> ColumnElement[bool]:
    """The condition that `scope` puts on a row, forgotten or not."""
    here = memories.c.workspace_id == workspace_id
    if scope.everything:
        return here
    own = false() if scope.proposer is None else memories.c.actor_id == scope.proposer
    proposals = memories.c.proposed if scope.reviewing else own
    in_scope = memories.c.channel_id.in_(scope.places)
    return and_(here, in_scope, or_(~memories.c.proposed, proposals))


def in_force(workspace_id: int, scope: Scope) -> ColumnElement[bool]:
    """What a search or a listing may show."""
    own = false() if scope.proposer is None else memories.c.actor_id == scope.proposer
    return and_(
        visible(workspace_id, scope),
        memories.c.forgotten_at.is_(None),
        memories.c.replaced_by.is_(None),
        or_(~memories.c.proposed, own),
    )


def standing(workspace_id: int, scope: Scope) -> ColumnElement[bool]:
    """What figures count: in force, and no proposal."""
    return and_(in_force(workspace_id, scope), ~memories.c.proposed)


def fetch(connection: Connection, workspace_id: int, scope: Scope, memory_id: int) -> Stored | None:
    if not 0 < memory_id <= _LARGEST_ID:
        return None
    if scope.everything:
        return unchecked(connection, workspace_id, [memory_id]).get(memory_id)
    return _first(connection, visible(workspace_id, scope), memories.c.id == memory_id)


def fetch_many(
    connection: Connection, workspace_id: int, scope: Scope, ids: list[int]
) -> dict[int, Stored]:
    rows = _shown(workspace_id, scope).rows_among(connection, ids, workspace=workspace_id)
    return {stored.memory.id: stored for stored in _loaded(connection, rows)}


@lru_cache(maxsize=200)
def _shown(workspace_id: int, scope: Scope) -> Prepared:
    shown = unindexed(in_force(workspace_id, scope))
    return Prepared(_SELECT.where(_HERE, among(memories.c.id), shown))


def unindexed(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """Given the bare condition, SQLite walks the whole workspace by the index on `forgotten_at`."""
    return case((condition, 1), else_=0) == 1


def numbered(connection: Connection, workspace_id: int, ids: range) -> list[Stored]:
    """A run of memories in order, whoever is viewing: for bookkeeping, not to show."""
    rows = _NUMBERED.rows(connection, workspace=workspace_id, first=ids.start, last=ids.stop - 1)
    return _loaded(connection, rows)


def unchecked(connection: Connection, workspace_id: int, ids: Sequence[int]) -> dict[int, Stored]:
    """Those that exist, in any state and whoever is viewing: for bookkeeping, not to show."""
    found = _loaded(connection, _AMONG.rows_among(connection, ids, workspace=workspace_id))
    return {stored.memory.id: stored for stored in found}


def uids(connection: Connection, workspace_id: int, ids: Sequence[int]) -> list[str]:
    query = select(memories.c.uid).filter_by(workspace_id=workspace_id)
    return [row.uid for row in rows_among(connection, query, memories.c.id, ids)]


def keys_in_use(
    connection: Connection, workspace_id: int, channel_ids: Collection[int], keys: Sequence[str]
) -> set[tuple[int, str]]:
    """Which of `keys` are in force in which of the channels."""
    rows = _KEYS.rows_among(connection, keys, workspace=workspace_id, channel_ids=channel_ids)
    return {(row.channel_id, row.live_key) for row in rows}


def digests_in_use(connection: Connection, workspace_id: int, digests: Sequence[str]) -> set[str]:
    """Those of `digests` that any memory has, in whatever channel or state."""
    return {row.digest for row in _DIGESTS.rows_among(connection, digests, workspace=workspace_id)}


def by_key(connection: Connection, workspace_id: int, channel_id: int, key: str) -> Stored | None:
    return _first(connection, _in(workspace_id, channel_id), memories.c.live_key == key)


def by_digest(
    connection: Connection, workspace_id: int, scope: Scope, channel_id: int, digest: str
) -> Stored | None:
    # Ids first, and unordered: asked for an order, SQLite walks the primary key instead.
    same = select(memories.c.id).filter_by(workspace_id=workspace_id, digest=digest)
    found = fetch_many(connection, workspace_id, scope, list(connection.scalars(same)))
    return next((found[n] for n in sorted(found) if found[n].channel_id == channel_id), None)


def of_thread(connection: Connection, thread_id: int, origin: str) -> list[Stored]:
    """A thread's memories of one origin, forgotten and proposed ones too, oldest first."""
    return _loaded(connection, _OF_THREAD.rows(connection, thread_id=thread_id, origin=origin))


def in_thread(
    connection: Connection,
    workspace_id: int,
    scope: Scope,
    thread_id: int,
    *,
    replaced: bool = False,
) -> list[Stored]:
    """Those of a thread's standing memories that are in scope, oldest first.

    With `replaced`, those that gave way or are outdated too.
    """
    query = _shown_in_thread(workspace_id, scope, replaced=replaced)
    return _loaded(connection, query.rows(connection, thread=thread_id))


@lru_cache(maxsize=200)
def _shown_in_thread(workspace_id: int, scope: Scope, *, replaced: bool) -> Prepared:
    kept = and_(visible(workspace_id, scope), memories.c.forgotten_at.is_(None))
    shown = unindexed(kept if replaced else in_force(workspace_id, scope))
    query = _SELECT.where(memories.c.thread_id == bindparam("thread"), shown)
    return Prepared(query.order_by(memories.c.id))


def replaced_summaries(
    connection: Connection, workspace_id: int, scope: Scope, limit: int
) -> list[Stored]:
    query = _SELECT.where(
        visible(workspace_id, scope),
        memories.c.replaced_by > 0,
        memories.c.replaced_by != memories.c.id,
        memories.c.origin == "summary",
        unindexed(memories.c.forgotten_at.is_(None)),
    )
    newest = query.order_by(memories.c.replaced_by.desc()).limit(limit)
    return _loaded(connection, connection.execute(newest))


def latest(
    connection: Connection,
    workspace_id: int,
    scope: Scope,
    filters: Filters,
    *,
    limit: int,
    offset: int,
) -> list[Stored]:
    """Filters are applied here, since the databases fold letter case each in its own way."""
    brief = ("id", "category", "source_agent", "tags", "channel_id", "created_at")
    query = select(*(memories.c[name] for name in brief)).where(in_force(workspace_id, scope))
    if filters == Filters():
        query, offset = query.limit(limit).offset(offset), 0
    with connection.execute(query.order_by(memories.c.id.desc())) as rows:
        admitted = (row.id for row in rows if filters.admit(*row[1:]))
        ids = list(islice(admitted, offset, offset + limit))
    found = fetch_many(connection, workspace_id, scope, ids)
    return [found[memory_id] for memory_id in ids]


def proposals(connection: Connection, workspace_id: int, scope: Scope) -> list[int]:
    query = select(memories.c.id).where(
        visible(workspace_id, scope), memories.c.proposed, memories.c.forgotten_at.is_(None)
    )
    return list(connection.scalars(query.order_by(memories.c.id)))


def inferred_for(
    connection: Connection,
    workspace_id: int,
    scope: Scope,
    actor_id: int,
    channel_ids: Collection[int],
    since: datetime,
) -> list[int]:
    """The inferred summaries of threads in which the actor has written `since`, newest first."""
    theirs = select(messages.c.thread_id).where(
        messages.c.actor_id == actor_id, messages.c.sent_at >= since
    )
    query = select(memories.c.id).where(
        standing(workspace_id, scope),
        memories.c.inferred,
        memories.c.channel_id.in_(channel_ids),
        memories.c.thread_id.in_(theirs),
    )
    return list(connection.scalars(query.order_by(memories.c.id.desc())))


def amendments(connection: Connection, workspace_id: int, memory_id: int) -> list[int]:
    query = select(memories.c.id).filter_by(workspace_id=workspace_id, amends=memory_id)
    return list(connection.scalars(query))


def tally(
    connection: Connection, workspace_id: int, scope: Scope
) -> list[tuple[str, str, bool, int, int]]:
    """Rows of category, author, whether confirmed, memories and accesses."""
    groups = (memories.c.category, memories.c.source_agent, memories.c.confirmed)
    query = (
        select(*groups, func.count(), func.sum(memories.c.access_count))
        .where(standing(workspace_id, scope))
        .group_by(*groups)
    )
    return [(*row[:4], int(row[4])) for row in connection.execute(query)]


def any_in_channel(connection: Connection, workspace_id: int, channel_id: int) -> bool:
    query = select(memories.c.channel_id).filter_by(
        workspace_id=workspace_id, channel_id=channel_id
    )
    return connection.scalar(query.limit(1)) is not None


def forgotten_before(connection: Connection, workspace_id: int, moment: datetime) -> list[int]:
    query = select(memories.c.id).filter_by(workspace_id=workspace_id)
    return list(connection.scalars(query.where(memories.c.forgotten_at < moment)))


def captured_before(
    connection: Connection, workspace_id: int, channel_id: int, moment: datetime
) -> list[int]:
    """What was kept unasked, bar captures that a member confirmed and all that was corrected."""
    corrected = select(versions.c.version).where(
        versions.c.workspace_id == workspace_id, versions.c.memory_id == memories.c.id
    )
    query = select(memories.c.id).where(
        _in(workspace_id, channel_id),
        or_(
            and_(memories.c.origin == "captured", ~memories.c.confirmed),
            and_(memories.c.origin == "answer", ~corrected.exists()),
        ),
        memories.c.created_at < moment,
    )
    return list(connection.scalars(query))


def next_ids(connection: Connection, workspace_id: int, count: int) -> range:
    _TAKE_IDS.run(connection, workspace=workspace_id, count=count)
    end = int(_LAST_ID.scalar(connection, workspace=workspace_id)) + 1
    return range(end - count, end)


def last_positions(connection: Connection, thread_ids: Sequence[int]) -> dict[int, int]:
    """By thread; one without memories is left out."""
    rows = _LAST_POSITIONS.rows_among(connection, thread_ids)
    return {thread_id: position for thread_id, position in rows if position is not None}


def add(connection: Connection, rows: Sequence[Mapping[str, object]]) -> None:
    _ADD.run_many(connection, rows)


def change(connection: Connection, workspace_id: int, memory_id: int, **values: object) -> None:
    connection.execute(update(memories).where(_one(workspace_id, memory_id)).values(**values))


def count_access(connection: Connection, workspace_id: int, memory_id: int) -> None:
    change(connection, workspace_id, memory_id, access_count=memories.c.access_count + 1)


def keep_version(connection: Connection, workspace_id: int, memory_id: int) -> None:
    """Copy a memory, as it stands, into its history."""
    row = select(memories.c.id, *(memories.c[name] for name in _VERSIONED))
    copy = insert(versions).from_select(
        ["memory_id", *_VERSIONED], row.where(_one(workspace_id, memory_id))
    )
    connection.execute(copy)
    connection.execute(
        update(versions)
        .filter_by(workspace_id=workspace_id, memory_id=memory_id, replaced_by=None)
        .values(replaced_by=memory_id)
    )


def history(connection: Connection, workspace_id: int, memory_id: int) -> list[Version]:
    """The first is by whom it is signed, and each later one by its editor."""
    found: list[Version] = []
    for table, number in ((versions, versions.c.memory_id), (memories, memories.c.id)):
        query = (
            select(table, actors.c.name, actors.c.platform)
            .join(actors, actors.c.id == table.c.editor_id)
            .where(table.c.workspace_id == workspace_id, number == memory_id)
        )
        for row in connection.execute(query.order_by(table.c.version)):
            account = None if found or row.platform == "relembra" else row.name
            version = Version(
                version=row.version,
                title=row.title,
                content=row.content,
                category=row.category,
                tags=tuple(row.tags),
                author=row.name if found else row.source_agent,
                created_at=row.updated_at,
                replaced=table is versions or row.replaced_by is not None,
                memory_id=memory_id,
                saved_by=_saver(row.origin, row.category, row.source_agent, account),
                question=row.question,
            )
            found.append(version)
    return found


def _one(workspace_id: int, memory_id: int) -> ColumnElement[bool]:
    return and_(memories.c.workspace_id == workspace_id, memories.c.id == memory_id)


def _in(workspace_id: int, channel_id: int) -> ColumnElement[bool]:
    return and_(memories.c.workspace_id == workspace_id, memories.c.channel_id == channel_id)


def _first(connection: Connection, *conditions: ColumnElement[bool]) -> Stored | None:
    return next(iter(_loaded(connection, connection.execute(_SELECT.where(*conditions)))), None)


def _loaded(connection: Connection, rows: Iterable[Sequence[Any]]) -> list[Stored]:
    """The rows are of one workspace."""
    found = [dict(zip(_SELECTED, row, strict=True)) for row in rows]
    edited = [values["id"] for values in found if values["version"] > 1]
    editors = _editors(connection, found[0]["workspace_id"], edited) if edited else {}
    return [_stored(values, editors.get(values["id"], {})) for values in found]


def _editors(
    connection: Connection, workspace_id: int, ids: list[int]
) -> dict[int, dict[int, str]]:
    """By memory, the ids and names of those who wrote a version, or words that outlasted theirs."""
    past = and_(versions.c.workspace_id == workspace_id, versions.c.memory_id == memories.c.id)
    typed = and_(
        spans.c.workspace_id == workspace_id,
        spans.c.memory_id == memories.c.id,
        spans.c.channel_id == memories.c.channel_id,
        spans.c.message_id == "",
        spans.c.field != ALSO,
    )
    found: dict[int, dict[int, str]] = {}
    for start in range(0, len(ids), BATCH):
        some = (
            memories.c.workspace_id == workspace_id,
            memories.c.id.in_(ids[start : start + BATCH]),
        )
        wrote = union_all(
            select(memories.c.id, memories.c.editor_id, memories.c.version).where(*some),
            select(memories.c.id, versions.c.editor_id, versions.c.version).where(*some, past),
            select(memories.c.id, spans.c.actor_id, spans.c.version).where(*some, typed),
        ).subquery()
        query = select(wrote.c.id, actors.c.id, actors.c.name).join(
            actors, actors.c.id == wrote.c.editor_id
        )
        query = query.where(or_(actors.c.platform != "relembra", actors.c.external_id != "bot"))
        for memory_id, actor_id, name in connection.execute(query.order_by(wrote.c.version)):
            found.setdefault(memory_id, {})[actor_id] = name
    return found


def _stored(values: dict[str, Any], editors: Mapping[int, str]) -> Stored:
    signature, account = values["source_agent"], values["account"]
    values["tags"] = tuple(values["tags"])
    values["channel"] = values["channel"] and f"{values['platform']}:{values['channel']}"
    values["saved_by"] = _saver(values["origin"], values["category"], signature, account)
    others = (name for actor_id, name in editors.items() if actor_id != values["actor_id"])
    # An agent signs what it rewrites, so it is named already.
    values["edited_by"] = tuple(name for name in others if name != signature or name == account)
    memory = Memory(**{name: values[name] for name in Memory.__slots__})
    return Stored(memory, *(values[name] for name in Stored.__slots__[1:]))


def _saver(origin: str, category: str, signature: str, account: str | None) -> str | None:
    """A message is signed as its platform named its author, who may be called otherwise now."""
    is_message = origin in ("captured", "answer") or (origin, category) == ("imported", MESSAGE)
    return None if is_message or account in (signature, *signatories(signature)) else account


def briefs(
    connection: Connection, workspace_id: int, scope: Scope, channel_ids: Collection[int] | None
) -> Iterator[Brief]:
    """The memories in force, without proposals, by id. They are streamed, not held."""
    query = select(*(memories.c[name] for name in Brief._fields)).where(
        in_force(workspace_id, scope), ~memories.c.proposed
    )
    if channel_ids is not None:
        query = query.where(memories.c.channel_id.in_(channel_ids))
    query = query.order_by(memories.c.id).execution_options(yield_per=_PAGE)
    with connection.execute(query) as rows:
        yield from map(Brief._make, rows)


def copy_cues(connection: Connection, workspace_id: int, source: int, target: int) -> None:
    """Let the questions that led to one memory lead to another too."""
    query = select(lessons).filter_by(workspace_id=workspace_id).order_by(lessons.c.id)
    known = {
        (row.question, row.channel_id)
        for row in connection.execute(query.filter_by(memory_id=target))
    }
    rows = [
        {name: value for name, value in row._mapping.items() if name != "id"}
        | {"memory_id": target, "passed": []}
        for row in connection.execute(query.filter_by(memory_id=source))
        if (row.question, row.channel_id) not in known
    ]
    if rows:
        connection.execute(insert(lessons), rows)
