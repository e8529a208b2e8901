"""Rows with the column names of NEXUS's `nx_ai_memories`, as JSON or CSV."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from memory_core.memories.insert import Past
from memory_core.model import Draft
from memory_core.phrases import phrase
from memory_core.transfer import json_stream
from memory_core.transfer.formats import BrokenFileError, Format, Run
from memory_core.transfer.importers import csv_tables, front_matter, json_rows, values, write
from memory_core.transfer.importers.channels import Whence
from memory_core.transfer.importers.dates import Dates
from memory_core.transfer.importers.json_rows import Record
from memory_core.transfer.importers.rows import Row

_COLUMNS = frozenset(
    "workspace_id memory_key category source_agent title embedding_json tags relevance_score "
    "access_count".split()
)
_DATES = ("created_at", "updated_at")
_KNOWN = _COLUMNS | {
    "id",
    "content",
    "key",
    "channel",
    "channel_name",
    "private",
    "public",
    "",
    *_DATES,
}
_NO_HEADER = (
    "no row names the columns. A table needs one with `content` and others of NEXUS's, such as "
    "`memory_key` or `title`. In phpMyAdmin, tick “Put columns names in the first row”"
)
_MOST_NAMED = 10


def recognises(path: Path) -> bool:
    file = _file_in(path)
    if file is None or file.suffix.lower() in front_matter.SUFFIXES:
        return False
    if json_stream.is_json(file):
        # Another program's numbered channels could not be kept private.
        return any(_fits(row) and "channel_id" not in row for row in json_rows.glance(file))
    if (sheet := csv_tables.find(file, _is_header)) is None and file.suffix.lower() in (
        ".csv",
        ".tsv",
    ):
        raise BrokenFileError(file.name, _NO_HEADER)
    return sheet is not None


def load(run: Run) -> None:
    rows = _rows_of(run)
    dates = Dates(run, lambda: (one.fields.get(name) for one in rows() for name in _DATES))
    workspaces: Counter[str] = Counter()
    unread: set[str] = set()
    with write.opened(run, "nexus") as taking:
        for record in rows():
            workspace = values.identifier(values.word(record.fields.get("workspace_id")))
            if record.fields.get("content") and (
                workspace in (*workspaces, run.options.only) or len(workspaces) < _MOST_NAMED
            ):
                workspaces[workspace] += 1
            if len(unread) < _MOST_NAMED:
                unread |= record.fields.keys() - _KNOWN
            taking.take(record.place, partial(_row, record, workspace, run, dates))
        _require_one(run, workspaces)
    if unread:
        run.tally.warn(
            phrase("These columns were not kept: {names}.", names=", ".join(sorted(unread))[:300])
        )


def _row(record: Record, workspace: str, run: Run, dates: Dates) -> Row:
    if record.fault:
        raise values.RowError(record.fault)
    fields = record.fields
    content = values.required("content", fields.get("content"))
    if run.options.only is not None and (workspace or "none") != run.options.only.lower():
        raise values.RowError("it belongs to another workspace_id")
    created_at, updated_at = (dates.read(name, fields.get(name), record.place) for name in _DATES)
    draft = Draft(
        content,
        title=values.text("title", fields.get("title")),
        key=values.text("memory_key", values.first(fields, "memory_key", "key")),
        category=values.text("category", fields.get("category")),
        tags=values.names("tags", fields["tags"]) if "tags" in fields else None,
        source_agent=values.text("source_agent", fields.get("source_agent")),
        relevance_score=values.relevance(fields.get("relevance_score"), run.tally),
        created_at=created_at,
    )
    accesses = values.access_count(fields.get("access_count"), run.tally)
    return Row(
        draft,
        name=_name(fields, draft, workspace),
        whence=Whence.of(fields),
        past=Past(access_count=accesses, updated_at=updated_at),
    )


def _name(fields: dict[str, Any], draft: Draft, workspace: str) -> tuple[str, ...]:
    """Every table has a row 1, so an id alone would let one file overwrite another's rows."""
    if draft.key:
        return workspace, draft.key
    number, mark = values.identifier(fields.get("id")), draft.created_at or draft.title
    return (workspace, number, str(mark)) if number and mark else ()


def _require_one(run: Run, workspaces: Counter[str]) -> None:
    held = ", ".join(f"{name[:40] or 'none'} (rows: {n:,})" for name, n in workspaces.items())
    if (only := run.options.only) is None and len(workspaces) > 1:
        raise BrokenFileError(
            run.path.name,
            phrase(
                "it holds rows of several workspace_ids: {held}. Import each with --only ID, "
                "and with --workspace NAME to keep them apart",
                held=held,
            ),
        )
    if (
        only is not None
        and workspaces
        and only.lower() not in (name or "none" for name in workspaces)
    ):
        raise BrokenFileError(
            run.path.name,
            phrase("no row has workspace_id {only}. It holds: {held}", only=only, held=held),
        )


def _rows_of(run: Run) -> Callable[[], Iterator[Record]]:
    if (file := _file_in(run.path)) is None:
        raise BrokenFileError(run.path.name, "name the one JSON or CSV file that holds the rows")
    if json_stream.is_json(file):
        return partial(json_rows.read, file)
    if (sheet := csv_tables.find(file, _is_header)) is None:
        raise BrokenFileError(file.name, _NO_HEADER)
    return partial(csv_tables.read, csv_tables.settled(sheet, run.tally))


def _file_in(path: Path) -> Path | None:
    """A dump of several tables is a folder, with a file for each."""
    found = list(path.glob("*nx_ai_memories.*")) if path.is_dir() else [path]
    return found[0] if len(found) == 1 and found[0].is_file() else None


def _fits(names: Collection[str]) -> bool:
    return "content" in names and not _COLUMNS.isdisjoint(names)


def _is_header(names: set[str]) -> bool:
    return _fits(names) or ("content" in names and not names.isdisjoint({"id", *_DATES}))


FORMAT = Format("nexus", recognises, load, for_agents=True, last_resort=True, has_owners=True)
