"""What mem0's library and platform return, and OpenMemory's backup."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from memory_core.memories.insert import Past
from memory_core.model import Draft
from memory_core.phrases import phrase
from memory_core.transfer.formats import BrokenFileError, Format, Run
from memory_core.transfer.importers import front_matter, json_rows, values, write
from memory_core.transfer.importers.dates import Dates
from memory_core.transfer.importers.json_rows import Record
from memory_core.transfer.importers.rows import Row

_DEFAULT_TOP_K = 20
_DATES = ("created_at", "updated_at", "expiration_date")
_BACKUP = ("memories.jsonl", "memories.json")
_STATES = ("active", "paused", "archived", "deleted")


@dataclass(slots=True)
class _Census:
    rows: int = 0
    # How many the platform said that there are.
    promised: int | None = None
    # Two are enough to know that there are several.
    users: set[str] = field(default_factory=set)

    def note_page(self, page: dict[str, Any]) -> None:
        if (count := values.identifier(values.word(page.get("count")))).isdecimal():
            self.promised = max(self.promised or 0, int(count[:18]))


def _is_mem0s(path: Path) -> bool:
    rows = (row for file in _files(path)[:1] for row in json_rows.glance(file))
    return any(isinstance(row.get("memory"), str) for row in rows)


def _is_openmemorys(path: Path) -> bool:
    rows = (row for file in _backup(path) for row in json_rows.glance(file))
    return any({"content", "state"} <= row.keys() and "memory_key" not in row for row in rows)


def _files(path: Path) -> list[Path]:
    """The platform's pages may be saved a file each."""
    if not path.is_dir():
        return [path]
    found = (one for one in path.iterdir() if one.suffix.lower() in (".json", ".jsonl"))
    return sorted(one for one in found if _is_plain(one))


def _backup(path: Path) -> list[Path]:
    """Its two files hold the same rows, and the first names their apps and categories."""
    if not path.is_dir():
        return [path]
    return [path / name for name in _BACKUP if _is_plain(path / name)][:1]


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and not path.name.startswith(".")


def _load_mem0(run: Run) -> None:
    files = _files(run.path)
    census = _load(run, "mem0", files, "memory")
    if run.path.is_dir() and set(run.path.glob("[!.]*")) - set(files):
        run.tally.warn("Only the folder's JSON files were read. --format markdown reads its notes.")
    if census.promised is None and census.rows == _DEFAULT_TOP_K:
        run.tally.warn(
            "There are exactly 20 rows, which is where mem0's get_all stops unless told otherwise, "
            "so some may be missing. Save them again with a larger top_k, and import that."
        )
    if census.promised and census.promised > census.rows:
        run.tally.warn(
            phrase(
                "mem0 has {promised:,} memories, and these pages hold {rows:,}. Save the other "
                "pages, and import them too.",
                promised=census.promised,
                rows=census.rows,
            )
        )


def _load_openmemory(run: Run) -> None:
    _load(run, "openmemory", _backup(run.path), "content")


def _load(run: Run, source: str, files: list[Path], text_field: str) -> _Census:
    if not files:
        raise BrokenFileError(
            run.path.name, phrase("the folder holds no JSON file of {source}'s", source=source)
        )

    def rows(on_page: Callable[[dict[str, Any]], object] = bool) -> Iterator[Record]:
        return (record for file in files for record in json_rows.read(file, on_page))

    census = _Census()
    dates = Dates(run, lambda: (one.fields.get(name) for one in rows() for name in _DATES))
    with write.opened(run, source) as taking:
        for record in rows(census.note_page):
            census.rows += text_field in record.fields
            taking.take(record.place, partial(_row, record, text_field, run, dates, census))
        if run.options.only is not None and census.rows and not census.users:
            raise BrokenFileError(
                run.path.name, phrase("no row has the user_id {only}", only=run.options.only)
            )
        if len(census.users) > 1 and not (run.options.channel or run.options.public):
            raise BrokenFileError(
                run.path.name,
                phrase(
                    "it holds the memories of several users, which {source} kept apart. Import "
                    "each with --only USER_ID and a private --channel, or add --public if every "
                    "member may read them all",
                    source=source,
                ),
            )
    return census


def _row(record: Record, text_field: str, run: Run, dates: Dates, census: _Census) -> Row:
    if record.fault:
        raise values.RowError(record.fault)
    fields = record.fields
    user = values.text("user_id", fields.get("user_id"))
    if run.options.only not in (None, user):
        raise values.RowError("it belongs to another user")
    if user and len(census.users) < 2:
        census.users.add(user)
    state = _state(fields, run)
    created_at, updated_at, expiry = (dates.read(n, fields.get(n), record.place) for n in _DATES)
    if expiry and expiry < datetime.now(UTC):
        raise values.RowError("it has expired")
    extra = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    app = fields["app"].get("name") if isinstance(fields.get("app"), dict) else fields.get("app")
    author = app or values.first(fields, "actor_id", "user_id", "agent_id")
    tags = [*values.names("categories", fields.get("categories")), *_own(extra, "tags"), *state]
    literal = Draft(
        values.required(text_field, fields.get(text_field)),
        category=next((one for one in _own(extra, "category") if len(one) <= 50), None),
        tags=tags,
        source_agent=values.text("author", author),
        created_at=created_at,
    )
    others = dict(extra) or {"metadata": fields.get("metadata")}
    if _own(extra, "tags"):
        del others["tags"]
    if _own(extra, "category") == [literal.category]:
        del others["category"]
    lines = values.clean(front_matter.as_lines(others))
    draft = replace(literal, content="\n\n".join(filter(None, [literal.content, lines])))
    number = values.identifier(fields.get("id"))
    # Its own ids are UUIDs. A short one was made by hand, and another file may well have it too.
    name = (number,) if len(number) >= 32 else (number, str(user), str(created_at))
    return Row(
        draft, name=name if number else (), past=Past(updated_at=updated_at), literal=literal
    )


def _state(fields: dict[str, Any], run: Run) -> list[str]:
    """The tag for a row that OpenMemory had set aside."""
    state = values.word(fields.get("state")).strip(".").rpartition(".")[2] or "active"
    if state not in _STATES:
        raise values.unreadable(
            "state", fields["state"], phrase("one of {names}", names=", ".join(_STATES))
        )
    if state == "deleted":
        raise values.RowError("it was deleted")
    if state == "active":
        return []
    run.tally.warn(
        phrase(
            "Memories that were {state} can be found here, and have the tag {state}.", state=state
        )
    )
    return [state]


def _own(metadata: dict[str, Any], name: str) -> list[str]:
    """Metadata is the user's to shape, so what does not fit is no fault."""
    try:
        return values.names(name, metadata.get(name))
    except values.RowError:
        return []


FORMAT = Format("mem0", _is_mem0s, _load_mem0, for_agents=True, has_owners=True)
OPENMEMORY = Format(
    "openmemory", _is_openmemorys, _load_openmemory, for_agents=True, has_owners=True
)
