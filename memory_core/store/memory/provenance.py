"""Which messages a memory came from, and how a summary read when it was generated."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import Row, and_, delete, insert, select

from memory_core.model import Summary, Turn, signatories
from memory_core.store.batches import batches, rows_among
from memory_core.store.database import Connection
from memory_core.store.prepared import Prepared, among, given
from memory_core.store.tables import channels, messages, sources, spans, summaries

# Who says so. `denied`: a member said that the inferred outcome was wrong, and gave no other.
Basis = Literal["inferred", "denied", "agreed", "picked"]
_ADD = Prepared(insert(sources))
_SOURCES = Prepared(select(sources).filter_by(**given("workspace_id", "memory_id")))
_DRAWING = Prepared(
    select(sources.c.memory_id).filter_by(**given("channel_id")).where(among(sources.c.message_id))
)


@dataclass(frozen=True, slots=True)
class Ending:
    """The ids of the messages that are claimed to say how a thread ended, and of those that may.

    It takes in the thread up to the message `as_of`, and the edits up to `heard_at`.
    """

    outcome: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    basis: Basis = "inferred"
    as_of: str = ""
    heard_at: datetime | None = None
    # The quotes that members told the bot and not the thread, and the message that each follows.
    told: Mapping[str, str] = field(default_factory=dict)
    # The messages that a member said are not the outcome. They are never inferred again.
    denied: tuple[str, ...] = ()

    @property
    def is_vouched(self) -> bool:
        return self.basis in ("agreed", "picked")


@dataclass(frozen=True, slots=True)
class Generated:
    """`quotes` maps message ids, in the thread's order, to what the summary took from each."""

    summary: Summary
    notes: str
    quotes: Mapping[str, Turn]
    # Empty in a summary from before endings were kept.
    ending: Ending = field(default_factory=Ending)

    @property
    def credit(self) -> str:
        """The signature of those who wrote its outcome. Empty if it claims none."""
        said = (self.quotes[name] for name in self.ending.outcome if name in self.quotes)
        return ", ".join(dict.fromkeys(turn.author for turn in said))[:200]

    def is_credit(self, signature: str) -> bool:
        """Two of its names may have become one, when both were anonymised."""
        return bool(self.credit) and {*signatories(signature)} == {*signatories(self.credit)}


class Source(NamedTuple):
    """A message that a memory came from. Its length is known only if the bot heard it."""

    actor_id: int
    length: int | None
    is_edited: bool


def add_sources(
    connection: Connection,
    workspace_id: int,
    memory_id: int,
    channel_id: int,
    authors: Mapping[str, int],
) -> None:
    """`authors` maps each message's id to its actor."""
    known = sources_of(connection, workspace_id, memory_id)
    this = {"workspace_id": workspace_id, "memory_id": memory_id, "channel_id": channel_id}
    rows = [
        this | {"message_id": message_id, "actor_id": actor_id}
        for message_id, actor_id in authors.items()
        if message_id not in known
    ]
    _ADD.run_many(connection, rows)


def sources_of(connection: Connection, workspace_id: int, memory_id: int) -> dict[str, int]:
    rows = _SOURCES.rows(connection, workspace_id=workspace_id, memory_id=memory_id)
    return {row.message_id: row.actor_id for row in rows}


def sources_among(
    connection: Connection, workspace_id: int, ids: Sequence[int]
) -> dict[int, dict[str, Source]]:
    heard = and_(
        messages.c.channel_id == sources.c.channel_id,
        messages.c.external_id == sources.c.message_id,
    )
    query = select(sources, *messages.c["length", "edited_at"])
    query = query.outerjoin(messages, heard).where(sources.c.workspace_id == workspace_id)
    found: dict[int, dict[str, Source]] = {}
    for row in rows_among(connection, query, sources.c.memory_id, ids):
        source = Source(row.actor_id, row.length, row.edited_at is not None)
        found.setdefault(row.memory_id, {})[row.message_id] = source
    return found


def drawing_on(connection: Connection, channel_id: int, message_ids: Sequence[str]) -> list[int]:
    found = _DRAWING.rows_among(connection, message_ids, channel_id=channel_id)
    return sorted({row.memory_id for row in found})


def sources_under(connection: Connection, workspace_id: int, prefix: str) -> list[tuple[int, str]]:
    """The channel and id of each source whose id has this prefix, which ends in a slash."""
    ours = select(channels.c.id).filter_by(workspace_id=workspace_id)
    name = sources.c.message_id
    # A range, since SQLite uses no index for LIKE.
    query = select(sources.c.channel_id, name).where(name > prefix, name < f"{prefix[:-1]}0")
    rows = connection.execute(query.where(sources.c.channel_id.in_(ours)).distinct())
    return [(row[0], row[1]) for row in rows]


def drop_sources(connection: Connection, channel_id: int, message_ids: Collection[str]) -> None:
    here = delete(sources).filter_by(channel_id=channel_id)
    for some in batches(message_ids):
        connection.execute(here.where(sources.c.message_id.in_(some)))


def drop_unquoted(connection: Connection, workspace_id: int, memory_id: int) -> None:
    """The sources that no version holds any longer. Each version must have its spans."""
    this = {"workspace_id": workspace_id, "memory_id": memory_id}
    quoted = select(spans.c.message_id).filter_by(**this)
    connection.execute(delete(sources).filter_by(**this).where(sources.c.message_id.not_in(quoted)))


def generated(connection: Connection, workspace_id: int, memory_id: int) -> Generated | None:
    return generated_among(connection, workspace_id, [memory_id]).get(memory_id)


def generated_among(
    connection: Connection, workspace_id: int, ids: Sequence[int]
) -> dict[int, Generated]:
    query = select(summaries).filter_by(workspace_id=workspace_id)
    rows = rows_among(connection, query, summaries.c.memory_id, ids)
    return {row.memory_id: _generated(row) for row in rows}


def _generated(row: Row[*tuple[Any, ...]]) -> Generated:
    summary = Summary(
        title=row.title,
        content=row.content,
        category=row.category,
        tags=tuple(row.tags),
        writer=row.writer,
    )
    quotes = {message_id: Turn(author, text) for message_id, author, text in row.quotes}
    return Generated(
        summary, row.notes, quotes, _ending(row.ending, quotes) if row.ending else Ending()
    )


def _ending(kept: Mapping[str, Any], quoted: Collection[str]) -> Ending:
    """Each message that it may show is quoted, whatever an imported file said."""
    return Ending(
        outcome=tuple(name for name in kept["outcome"] if name in quoted),
        candidates=tuple(name for name in kept["candidates"] if name in quoted),
        basis=kept["basis"],
        as_of=kept["as_of"],
        heard_at=kept["heard_at"] and datetime.fromisoformat(kept["heard_at"]),
        told=dict(kept["told"]),
        denied=tuple(kept["denied"]),
    )


def _as_json(ending: Ending) -> dict[str, Any]:
    heard_at = ending.heard_at and ending.heard_at.isoformat().replace("+00:00", "Z")
    return asdict(ending) | {"heard_at": heard_at, "told": [*ending.told.items()]}


def set_generated(
    connection: Connection, workspace_id: int, memory_id: int, made: Generated
) -> None:
    this = {"workspace_id": workspace_id, "memory_id": memory_id}
    quotes = [(message_id, turn.author, turn.text) for message_id, turn in made.quotes.items()]
    connection.execute(delete(summaries).filter_by(**this))
    said = {name: value for name, value in asdict(made.summary).items() if name in summaries.c}
    said |= {"notes": made.notes, "quotes": quotes, "ending": _as_json(made.ending)}
    connection.execute(insert(summaries).values(**this, **said))


def drop_generated(connection: Connection, workspace_id: int, memory_id: int) -> None:
    connection.execute(delete(summaries).filter_by(workspace_id=workspace_id, memory_id=memory_id))
