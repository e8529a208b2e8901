"""Reads a Slack export: lists of people and channels, and a folder of days for each channel."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from adapters.slack.export_entries import ID, EntryReader, Person
from bot.events import Place
from bot.history import imports
from bot.history.imports.exported import Passed, Room, Said, fault
from memory_core.phrases import phrase
from memory_core.transfer import json_stream
from memory_core.transfer.formats import BrokenFileError, Format, Run

Model = TypeVar("Model", bound=BaseModel)

_PUBLIC = "channels.json"
# The public list comes first, so that a channel which is in two lists ends up private.
_LISTS = (_PUBLIC, "groups.json", "mpims.json", "dms.json")
_PEOPLE = ("org_users.json", "users.json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d.*\.json", re.IGNORECASE)
_DIRECT_ID = re.compile(r"D[A-Z0-9]{8,12}")


class _Listed(BaseModel):
    id: str = Field(pattern=ID)
    name: str = ""
    is_private: bool | None = None
    members: list[str] | None = None


@dataclass(frozen=True, slots=True)
class _Channel:
    id: str
    name: str
    public: bool = False
    members: tuple[str, ...] = ()
    listed: bool = True


def recognises(path: Path) -> bool:
    if path.is_file():
        return _is_day(path)
    tops = _tops(path)
    if any(_file(top, _PUBLIC) and _file(path, *_PEOPLE) for top in tops):
        return True
    folders = chain([path], *map(_folders, tops))
    return any(_is_day(day) for folder in folders for day in _days(folder)[:1])


def load(run: Run) -> None:
    if run.path.is_file() or (_days(run.path) and not _file(run.path, *_LISTS)):
        cause = (
            "this is only a part of a Slack export. Give its ZIP, or the folder with channels.json"
        )
        raise BrokenFileError(run.path.name, cause)
    imports.load(run, _rooms(run))


def _rooms(run: Run) -> Iterator[Room]:
    root, tops = run.path, _tops(run.path)
    people = {
        person.id: person
        for top in tops
        for name in _PEOPLE
        for person in _listed(root, _file(top, name), Person)
    }
    if not people:
        run.tally.warn("The export has no users.json, so some authors are known only by their ids.")
    teams = Counter(person.team_id for person in people.values() if person.team_id)
    team = max(teams, key=teams.__getitem__, default="")
    # Without `teams`, an export is of one workspace, and those of another are its guests.
    ours = (one for one in people.values() if len(tops) > 1 or one.team_id in (team, None))
    members = {one.id for one in ours if not one.is_guest} if people else None
    channels, folders = _channels(root, tops)
    reader = EntryReader(people, {one.id: one.name for one in channels.values() if one.public})
    for channel in channels.values():
        if not channel.listed:
            run.tally.warn("A folder that is in none of the export's lists was taken for private.")
        place = Place(team, channel.id)
        yield Room(
            platform="slack",
            server=team,
            id=channel.id,
            name=channel.name,
            privacy="public" if channel.public else "private",
            readers=channel.members,
            members=members,
            names_guests=True,
            entries=_entries(root, folders.get(channel.id, []), reader, place, channel.listed),
        )


def _channels(root: Path, tops: list[Path]) -> tuple[dict[str, _Channel], dict[str, list[Path]]]:
    """By id: each channel, and the folders that hold its days."""
    channels: dict[str, _Channel] = {}
    folders: dict[str, list[Path]] = {}
    for top in tops:
        named: dict[str, str] = {}
        for listing in _LISTS:
            for one in _listed(root, _file(top, listing), _Listed):
                was_public = one.id not in channels or channels[one.id].public
                channels[one.id] = _Channel(
                    one.id,
                    one.name if listing in _LISTS[:2] else "",
                    listing == _PUBLIC and not one.is_private and was_public,
                    tuple(member for member in one.members or () if re.match(ID, member)),
                )
                named |= {_folded(one.name): one.id, _folded(one.id): one.id}
        for folder in filter(_days, _folders(top)):
            if (channel_id := named.get(_folded(folder.name))) is None:
                unlisted = _unlisted(folder.name)
                channel_id = channels.setdefault(unlisted.id, unlisted).id
            folders.setdefault(channel_id, []).append(folder)
    return channels, folders


def _unlisted(folder: str) -> _Channel:
    """A direct message's folder bears its id. Any other gets one that Slack would never give."""
    if _DIRECT_ID.fullmatch(folder):
        return _Channel(folder, "", listed=False)
    name = folder.encode(errors="replace").decode()
    return _Channel(f"export~{quote(_folded(name))}"[:150], name, listed=False)


def _entries(
    root: Path, folders: list[Path], reader: EntryReader, place: Place, linkable: bool
) -> Iterator[Said | Passed]:
    for file in (file for folder in folders for file in _json_files(folder)):
        name = file.relative_to(root).as_posix()
        if not _DAY.fullmatch(file.name):
            yield Passed(name, "not a day's messages")
            continue
        for number, raw in enumerate(_list_in(file, name), 1):
            yield reader.read(
                raw,
                phrase("{name}, entry {number}", name=name, number=number),
                place,
                linkable=linkable,
            )


def _listed(root: Path, file: Path | None, model: type[Model]) -> Iterator[Model]:
    if file is None:
        return
    name = file.relative_to(root).as_posix()
    for number, raw in enumerate(_list_in(file, name), 1):
        try:
            yield model.model_validate(raw)
        except ValidationError as error:
            raise BrokenFileError(
                phrase("{name}, entry {number}", name=name, number=number), fault(error)
            ) from None


def _list_in(file: Path, name: str) -> Iterator[Any]:
    empty = True
    for raw in json_stream.items(file, "item", place=name):
        empty = False
        yield raw
    if empty and next(json_stream.items(file, "", place=name), None) != []:
        raise BrokenFileError(name, "Slack writes a JSON list here, and this is none")


def _is_day(file: Path) -> bool:
    if not _DAY.fullmatch(file.name):
        return False
    first = next(json_stream.items(file, "item"), None)
    return isinstance(first, dict) and "ts" in first


def _tops(root: Path) -> list[Path]:
    """An Enterprise Grid export has a folder for each workspace, with lists of its own."""
    teams = _folders(root / "teams") if (root / "teams").is_dir() else []
    return [root, *(team for team in teams if _file(team, *_LISTS))]


def _folders(top: Path) -> list[Path]:
    return sorted(one for one in top.iterdir() if one.is_dir() and not one.name.startswith("."))


def _json_files(folder: Path) -> list[Path]:
    files = (one for one in folder.iterdir() if one.suffix.lower() == ".json" and one.is_file())
    return sorted(one for one in files if not one.name.startswith("."))


def _days(folder: Path) -> list[Path]:
    return [file for file in _json_files(folder) if _DAY.fullmatch(file.name)]


def _file(folder: Path, *names: str) -> Path | None:
    return next((file for file in _json_files(folder) if file.name.lower() in names), None)


def _folded(name: str) -> str:
    """A Mac stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()


FORMAT = Format("slack", recognises, load)
