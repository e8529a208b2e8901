"""A folder of Markdown notes, or one note: a memory for each."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import Any

from memory_core import validation
from memory_core.memories.insert import Past
from memory_core.model import Draft
from memory_core.phrases import phrase
from memory_core.text import titles
from memory_core.text.excerpts import shorten
from memory_core.text.terms import fold
from memory_core.timezones import Zone
from memory_core.transfer import json_stream, temp_folder
from memory_core.transfer.formats import BrokenFileError, Format, Run
from memory_core.transfer.importers import (
    decision_records,
    front_matter,
    obsidian,
    outline,
    values,
    write,
)
from memory_core.transfer.importers.channels import Whence
from memory_core.transfer.importers.dates import Dates
from memory_core.transfer.importers.decision_records import Header
from memory_core.transfer.importers.decision_status import OUT_OF_FORCE, Status
from memory_core.transfer.importers.decision_successors import MAY_SUPERSEDE, Successors
from memory_core.transfer.importers.front_matter import SUFFIXES, Note
from memory_core.transfer.importers.rows import Exported, Row

_AUTHOR = ("source_agent", "author", "authors", "autor")
_CREATED = ("created_at", "created", "date", "date_created", "data")
_UPDATED = ("updated_at", "updated", "modified", "date_modified", "lastmod")
_TITLE, _TAGS = ("title", "título", "titulo"), ("tags", "tag")
_CATEGORY = ("category", "categories", "categoria")
_RELEVANCE = ("relevance_score", "relevance")
_KNOWN = {*_RELEVANCE, *_AUTHOR, *_CREATED, *_UPDATED, *_TITLE, *_TAGS, *_CATEGORY} | set(
    "key access_count channel channel_name public private thread permalink confirmed".split()
)
# Other programs' notes have fields of these names too.
_OF_EXPORTS = {"id", "uid", "origin", "version", "checksum", "question"}
_MARKDOWN = re.compile(r"\s*(?:---\s*\n[\w -]+:|#{1,6} )")
_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")
# As log4brains, a Zettelkasten and Logseq name their files, and daily notes filed by month.
_DATED_PATH = re.compile(
    r"(?:^|/)((?:19|20)\d\d)([._/]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)[^/]*$"
)
_TEMPLATES = re.compile(r"(?<![^\W_])(?:templates?|modelos?)(?![^\W_])")
_BLANK_RECORD = re.compile(r"(?:(?:adr|madr|rfc|decision|x+|n+|yyyymmdd) )*(?:template|modelo)\b")
_OUT_OF_FORCE = (
    "Decision records that are rejected, deprecated or superseded are kept out of force: they "
    "open by id, and a search leaves them out."
)
_MOST_NAMED = 10
# Its front matter does not count towards the limit on content.
_LARGEST_FILE = validation.MAX_CONTENT_BYTES + 100_000


def recognises(path: Path) -> bool:
    if path.is_dir():
        return any(map(_is_note, _walk(path)))
    if path.suffix.lower() not in ("", ".txt"):
        return _is_note(path)
    with json_stream.text(path, path.name) as file:
        return bool(_MARKDOWN.match(file.read(1000)))


def load(run: Run) -> None:
    reader, others = _Reader(run), 0
    with write.opened(run, "markdown") as taking:
        if not run.path.is_dir():
            try:
                _read(run.path)
            except values.RowError as error:
                raise BrokenFileError(run.path.name, str(error)) from None
            taking.take(run.path.name, partial(reader.row, run.path, run.path.name))
        for path in _walk(run.path):
            place = values.clean(path.relative_to(run.path).as_posix())
            if path.is_symlink():
                run.tally.skip(place, "it is a link, and links are not followed")
            elif _is_note(path):
                taking.take(place, partial(reader.row, path, place))
            else:
                others += 1
    if others:
        run.tally.warn(
            phrase("Files that are not Markdown notes were left out: {others:,}.", others=others)
        )


class _Reader:
    def __init__(self, run: Run) -> None:
        self._run, self._dates = run, Dates(run, self._all_dates)
        self._root, self._complaints = _root(run.path), 0
        self._folder = run.path if run.path.is_dir() else run.path.parent
        self._templates = obsidian.templates(run.path)

    def row(self, path: Path, place: str) -> Row:
        note = _read(path)
        fields, exported = note.fields, _exported(note.fields)
        header = None if exported else self._header(note, path)
        if header and self._is_template(header, path):
            raise values.RowError("it is a template")
        if note.fault:
            self._complain(
                place, phrase("its front matter {fault}, so it was kept as text", fault=note.fault)
            )
        draft = self._literal(note, path, place, exported=bool(exported))
        past = Past(
            confirmed=values.flag("confirmed", fields.get("confirmed")) is not False,
            access_count=values.access_count(fields.get("access_count"), self._run.tally),
            updated_at=self._date(values.first(fields, *_UPDATED), place),
        )
        row = Row(
            draft,
            # An export names its files for their titles, which change.
            name=(str(exported.memory_id), str(draft.created_at)) if exported else self._name(path),
            whence=Whence.of(fields),
            past=past,
            found_at=datetime.fromtimestamp(path.stat().st_mtime, UTC),
            exported=exported,
            literal=draft,
        )
        if header is None:
            return row
        row = replace(row, draft=self._as_shown(draft, note, path))
        return (
            self._as_record(row, header, path, place) if header.is_record else _noted(row, header)
        )

    def _literal(self, note: Note, path: Path, place: str, *, exported: bool) -> Draft:
        fields, text, _ = note
        title = values.text("title", values.first(fields, *_TITLE))
        known = _KNOWN | _OF_EXPORTS if exported else _KNOWN
        others = front_matter.as_lines({name: fields[name] for name in fields if name not in known})
        if not (text.strip() or title or others):
            raise values.RowError("it is empty")
        link = values.text("permalink", fields.get("permalink")) or ""
        category = values.first(fields, *_CATEGORY)
        author = values.first(fields, *_AUTHOR)
        # An export has one of each, whatever commas or brackets are in it.
        categories = values.names("category", [category] if exported else _listed(category))
        named = values.clean(path.stem) if path.suffix else None
        return Draft(
            "\n\n".join(filter(None, (_trimmed(text) or title, others))),
            title=title or outline.opening_heading(text) or named,
            key=values.text("key", fields.get("key")),
            category=next(iter(categories), None),
            tags=_tags(_listed(values.first(fields, *_TAGS))) + categories[1:],
            source_agent=values.text("author", author) if exported else _author(author),
            relevance_score=values.relevance(values.first(fields, *_RELEVANCE), self._run.tally),
            thread=values.text("thread", fields.get("thread")),
            question=values.text("question", fields.get("question")) if exported else None,
            # A site's notes have a permalink like /about/.
            permalink=link if link.startswith(("http://", "https://")) else None,
            created_at=self._date(values.first(fields, *_CREATED), place)
            or _named_date(path, self._dates.zone),
        )

    def _as_shown(self, draft: Draft, note: Note, path: Path) -> Draft:
        """The note as its reader sees it in Obsidian, or on a repository's page."""
        fields = note.fields
        text = obsidian.shown(note.text, fields)
        text = _trimmed(text if text == note.text else re.sub(r"\n{3,}", "\n\n", text))
        stated = values.text("title", values.first(fields, *_TITLE))
        title = obsidian.unlinked(stated) if stated else outline.title(text, path)
        kept = {n: one for n, one in fields.items() if not (n in _KNOWN or obsidian.is_setting(n))}
        others = obsidian.unlinked(front_matter.as_lines(kept))
        name = outline.unsaid_name(path, f"{title}\n{text}\n{others}")
        others = "\n".join(filter(None, (others, name and f"file: {name}")))
        # Notes that are still as their template made them differ only by name.
        is_blank = (
            title != outline.opening_heading(text) and not outline.HEADING.sub("", text).strip()
        )
        tags = [obsidian.unlinked(tag).removeprefix("#") for tag in draft.tags or ()]
        filed = _filed_date(path.relative_to(self._folder), self._dates.zone)
        return replace(
            draft,
            content="\n\n".join(filter(None, (title if is_blank else "", text, others))),
            title=title,
            category=draft.category and obsidian.unlinked(draft.category),
            tags=_with_tags(tags, obsidian.tags(text)),
            source_agent=_people(values.first(fields, *_AUTHOR)),
            created_at=draft.created_at or filed,
        )

    def _as_record(self, row: Row, header: Header, path: Path, place: str) -> Row:
        draft, status, fields = row.draft, header.status, header.fields
        successor = self._successors.of(path, header)
        if successor and not (status and status.state in OUT_OF_FORCE):
            status = Status("superseded", "Superseded")
        if status is None:
            return _marked(row, header.other_status)
        if status.state in OUT_OF_FORCE:
            self._run.tally.warn(_OUT_OF_FORCE)
        # Unlike a date in front matter, this one is in the text, so doubt about it loses nothing.
        with suppress(values.RowError, BrokenFileError):
            stated = self._dates.read("date", fields.get("date"), place)
            draft = replace(draft, created_at=stated or draft.created_at)
        tags = _tags(fields["tags"]) if isinstance(fields.get("tags"), str) else []
        is_accepted = status.state == "accepted"
        category = draft.category or "decision"
        draft = replace(
            draft,
            category="context" if category.lower() == "decision" and not is_accepted else category,
            tags=_with_tags([status.tag], [*(draft.tags or ()), *tags]),
            source_agent=draft.source_agent or _people(values.first(fields, "author", "deciders")),
        )
        return replace(
            _marked(replace(row, draft=draft), "" if is_accepted else status.word),
            past=row.past._replace(confirmed=row.past.confirmed and status.state != "proposed"),
            state=status.state,
            successor=self._name(successor) if successor else (),
        )

    def _header(self, note: Note, path: Path) -> Header:
        file = PurePath(self._folder.name, path.relative_to(self._folder))
        return decision_records.read(note.fields, obsidian.visible(note.text), file)

    @cached_property
    def _successors(self) -> Successors:
        """A single note's successor may have come in before, from beside it."""
        root, headers = self._run.path, {}
        notes = list(filter(_is_note, _walk(root) if root.is_dir() else self._folder.iterdir()))
        for path in notes if root.is_dir() else ():
            with suppress(values.RowError):
                if MAY_SUPERSEDE.search(written := _text(path)):
                    headers[path] = self._header(front_matter.split(written), path)
        return Successors(notes, headers)

    def _is_template(self, header: Header, path: Path) -> bool:
        if any(path.with_suffix("").is_relative_to(one) for one in self._templates):
            return True
        if not _TEMPLATES.search(fold(str(path.relative_to(self._folder)))):
            return False
        name = " ".join(outline.words(path.stem))
        if header.is_record and _BLANK_RECORD.match(name):
            return header.status is None or bool(_BLANK_RECORD.fullmatch(name))
        return bool(obsidian.PLACEHOLDER.search(obsidian.prose(_text(path))))

    def _name(self, path: Path) -> tuple[str, ...]:
        return (values.clean(f"{self._root}/{path.relative_to(self._folder).as_posix()}"),)

    def _date(self, value: object, place: str) -> datetime | None:
        """A template's `{{date}}` is no reason to leave the note out."""
        try:
            links = values.flattened(value)
            linked = len(links) == 1 and obsidian.WIKI_LINK.fullmatch(links[0])
            return self._dates.read("date", obsidian.unlinked(links[0]) if linked else value, place)
        except values.RowError as error:
            self._complain(place, phrase("{error}, so it was left out", error=str(error)))
            return None

    def _all_dates(self) -> Iterator[object]:
        root = self._run.path
        for path in filter(_is_note, _walk(root)) if root.is_dir() else [root]:
            with suppress(values.RowError):
                note = _read(path)
                yield from (note.fields.get(name) for name in (*_CREATED, *_UPDATED))
                if (header := self._header(note, path)).status:
                    yield header.fields.get("date")

    def _complain(self, place: str, fault: str) -> None:
        self._complaints += 1
        if self._complaints <= _MOST_NAMED:
            self._run.tally.warn(phrase("{place}: {fault}.", place=place, fault=fault))
        else:
            self._run.tally.warn("More notes have such faults in their front matter.")


def _walk(folder: Path) -> Iterator[Path]:
    """Its files and links in order, but for what is hidden, like `.obsidian` and `.trash`."""
    names = sorted(os.listdir(folder)) if folder.is_dir() else []  # noqa: PTH208
    for name in names:
        if name.startswith(".") or name in ("node_modules", "__MACOSX"):
            continue
        path = folder / name
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path)
        else:
            yield path


def _is_note(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.is_file() and not path.is_symlink()


def _read(path: Path) -> Note:
    return front_matter.split(_text(path))


def _text(path: Path) -> str:
    if (size := path.stat().st_size) > _LARGEST_FILE:
        limit = validation.MAX_CONTENT_BYTES
        raise values.RowError(
            phrase(
                "it has {size:,} bytes, and the limit for a memory is {limit:,}",
                size=size,
                limit=limit,
            )
        )
    try:
        with json_stream.text(path, path.name) as file:
            return values.clean(file.read())
    except BrokenFileError as error:
        raise values.RowError(error.cause) from None


def _root(path: Path) -> str:
    """The whole path, since many a folder has a README.md. A scratch folder's is never the same."""
    if any(part.startswith(temp_folder.PREFIX) for part in path.parts):
        return path.name if path.is_dir() else ""
    return str(path if path.is_dir() else path.parent)


def _trimmed(text: str) -> str:
    return re.sub(r"\A\s*\n", "", text).rstrip()


def _noted(row: Row, header: Header) -> Row:
    """That a candidate was rejected, or a service deprecated, holds. Its title says so."""
    status = header.status
    if status and status.is_formal and status.state in OUT_OF_FORCE:
        return _marked(row, status.word)
    return row


def _marked(row: Row, status: str) -> Row:
    """In the title, since every reader is shown that."""
    if not status:
        return row
    title = row.draft.title or titles.title_from(row.draft.content)
    if not title.casefold().startswith(f"[{status}]".casefold()):
        title = f"[{status}] {title}"
    return replace(row, draft=replace(row.draft, title=shorten(title, validation.MAX_TITLE)))


def _named_date(path: Path, zone: Zone) -> datetime | None:
    """A daily note, or a blog's post, is named for its day."""
    with suppress(ValueError, OverflowError):
        if found := _DATED_NAME.match(path.name):
            return zone.moment(datetime.fromisoformat(found[0]))
    return None


def _filed_date(place: PurePath, zone: Zone) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if found := _DATED_PATH.search(place.as_posix()):
            return zone.moment(datetime.fromisoformat("-".join(found.group(1, 3, 4))))
    return None


def _listed(value: object) -> object:
    is_nested = isinstance(value, list) and any(isinstance(one, list) for one in value)
    return values.flattened(value) if is_nested else value


def _with_tags(tags: list[str], more: list[str]) -> list[str]:
    """However many the text has, they are no reason to leave the note out."""
    fitting = (tag for tag in more if len(tag) <= 100)
    return list(dict.fromkeys([*tags, *fitting]))[: max(validation.MAX_TAGS, len(tags))]


def _people(value: object) -> str | None:
    names = (obsidian.unlinked(name) for name in _names(value))
    return shorten(", ".join(names), 200) or None


def _tags(value: object) -> list[str]:
    """Obsidian and Jekyll also part tags with spaces."""
    spaced = isinstance(value, str) and not re.search(r"[,;\[]", value)
    listed = values.names("tags", str(value).split() if spaced else value)
    return [tag.removeprefix("#") if isinstance(value, str) else tag for tag in listed]


def _author(value: object) -> str | None:
    return re.sub(r"^\[\[(.*)\]\]$", r"\1", ", ".join(_names(value))) or None


def _names(value: object) -> list[str]:
    people = listed if isinstance(listed := _listed(value), list) else [value]
    names = [one.get("name") if isinstance(one, dict) else one for one in people]
    return values.names("author", names)


def _exported(fields: dict[str, Any]) -> Exported | None:
    marks = " ".join(values.word(fields.get(name)) for name in ("id", "version", "checksum"))
    found = re.fullmatch(r"(\d{1,18}) (\d{1,9}) (\w+)", marks)
    uid = values.word(fields.get("uid"))[:32] or None
    return Exported(int(found[1]), int(found[2]), found[3], uid) if found else None


FORMAT = Format("markdown", recognises, load, for_agents=True, last_resort=True)
