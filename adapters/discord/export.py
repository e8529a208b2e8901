"""Reads DiscordChatExporter's JSON: a file for each channel, thread or part of one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from adapters.discord import export_entries
from adapters.discord.export_entries import Exported, Id, OptionalId
from bot.events import Place
from bot.history import imports
from bot.history.imports.exported import Passed, Room, Said, fault
from memory_core.phrases import phrase
from memory_core.transfer import json_stream
from memory_core.transfer.formats import BrokenFileError, Format, Run

Model = TypeVar("Model", bound=Exported)

_KEYS = {"guild", "channel", "dateRange", "exportedAt", "messages", "messageCount"}
_OPEN_THREADS = ("guildpublicthread", "guildnewsthread", "10", "11")
_PRIVATE_THREADS = ("guildprivatethread", "12")
_PAIRS = ("directtextchat", "1")
_GROUPS = ("directgrouptextchat", "3")
# The exporter's id for the place of direct messages.
_NO_SERVER = "0"
# With --media, attachments are saved in a folder that ends so. Some are JSON.
_MEDIA = "_files"


class _Guild(Exported):
    id: Id


class _Channel(Exported):
    id: Id
    type: str
    name: str | None = None
    # For a thread, these are its parent channel's.
    category_id: OptionalId = None
    category: str | None = None


@dataclass(frozen=True, slots=True)
class _File:
    path: Path
    name: str
    place: Place
    channel: _Channel

    @property
    def kind(self) -> str:
        return self.channel.type.casefold()


def recognises(path: Path) -> bool:
    return any(map(_is_export, _candidates(path)))


def load(run: Run) -> None:
    by_channel: dict[str, list[_File]] = {}
    for path in _candidates(run.path):
        name = path.relative_to(run.path).as_posix() if run.path.is_dir() else path.name
        if path == run.path or _is_export(path):
            file = _described(path, name)
            by_channel.setdefault(file.place.channel, []).append(file)
        else:
            run.tally.skip(name, "not a file of DiscordChatExporter's")
    imports.load(run, map(_room, by_channel.values()))


def _room(files: list[_File]) -> Room:
    own = [file for file in files if file.channel.id == file.place.channel]
    name = own[-1].channel.name if own else files[0].channel.category
    kinds, place = {file.kind for file in own}, files[0].place
    direct = not place.server or not kinds.isdisjoint(_PAIRS + _GROUPS)
    # Having written somewhere proves nothing about today, except where readers never change.
    authors = _entries(files) if kinds.intersection(_PAIRS) else ()
    return Room(
        platform="discord",
        server=place.server,
        id=place.channel,
        name="" if direct else name or "",
        privacy="private" if direct or kinds.intersection(_PRIVATE_THREADS) else "untold",
        readers={one.message.author.id for one in authors if isinstance(one, Said)},
        entries=_entries(files),
    )


def _entries(files: list[_File]) -> Iterator[Said | Passed]:
    for file in files:
        number, channel = 0, file.channel
        for number, raw in enumerate(
            json_stream.items(file.path, "messages.item", place=file.name), 1
        ):
            where = phrase("{name}, message {number}", name=file.name, number=number)
            yield export_entries.read(raw, where, file.place, channel.id, channel.name or "")
        if (
            not number
            and next(json_stream.items(file.path, "messages", place=file.name), None) != []
        ):
            raise BrokenFileError(file.name, 'it has no list of "messages"')


def _described(path: Path, name: str) -> _File:
    guild, channel = _part(path, name, "guild", _Guild), _part(path, name, "channel", _Channel)
    server, kind = "" if guild.id == _NO_SERVER else guild.id, channel.type.casefold()
    if kind in _OPEN_THREADS and channel.category_id:
        return _File(path, name, Place(server, channel.category_id, channel.id), channel)
    thread = channel.id if kind in _OPEN_THREADS + _PRIVATE_THREADS else None
    return _File(path, name, Place(server, channel.id, thread), channel)


def _part(path: Path, name: str, key: str, model: type[Model]) -> Model:
    if (raw := next(json_stream.items(path, key, place=name), None)) is None:
        raise BrokenFileError(name, phrase('it has no "{key}"', key=key))
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        raise BrokenFileError(f'{name}, "{key}"', fault(error)) from None


def _candidates(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    found = (one for one in path.rglob("*") if one.suffix.lower() == ".json" and one.is_file())
    return sorted(one for one in found if not _is_aside(one.relative_to(path)))


def _is_aside(relative: Path) -> bool:
    hidden = any(part.startswith(".") for part in relative.parts)
    return hidden or any(part.lower().endswith(_MEDIA) for part in relative.parts[:-1])


def _is_export(path: Path) -> bool:
    """Decided by how the file begins, so that a large one is not read twice."""
    with path.open("rb") as file:
        if file.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"[":
            return False
    for key in islice(json_stream.keys(path), len(_KEYS)):
        if key == "guild" or key not in _KEYS:
            return key == "guild"
    return False


FORMAT = Format("discord", recognises, load)
