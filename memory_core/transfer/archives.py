"""Unpacks a ZIP or gzip file into a scratch folder, and nowhere else."""

import gzip
import lzma
import os
import re
import stat
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from memory_core.phrases import phrase
from memory_core.transfer import temp_folder
from memory_core.transfer.formats import BrokenFileError, Tally

MAX_RATIO = 200

_ZIP, _GZIP = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b"
_CHUNK = 2**20
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800
_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)


class _Room:
    """What an archive may still write. One inside it draws on the same allowance."""

    def __init__(self, archive: Path) -> None:
        self._name, self._left = archive.name, archive.stat().st_size * MAX_RATIO

    def require(self, size: int) -> None:
        if size > self._left:
            raise BrokenFileError(
                self._name,
                phrase(
                    "it unpacks to over {limit} times its size, which is the limit. If you trust "
                    "it, unpack it yourself and import what it holds",
                    limit=MAX_RATIO,
                ),
            )

    def copy(self, source: IO[bytes] | gzip.GzipFile, target: Path) -> None:
        """Counts the bytes themselves, since an archive may misstate their number."""
        with target.open("xb") as file:
            while chunk := source.read(_CHUNK):
                self.require(len(chunk))
                self._left -= len(chunk)
                file.write(chunk)


@contextmanager
def unpacked(path: Path, tally: Tally) -> Iterator[Path]:
    """What `path` holds if it is an archive, until the block ends; else `path` itself."""
    start = _start(path) if path.is_file() else b""
    if not start.startswith((*_ZIP, _GZIP)):
        yield path
        return
    with temp_folder.folder() as folder:
        target = folder / (path.stem.lstrip(".") or "archive")
        with _naming_faults(path.name):
            if start.startswith(_GZIP):
                _gunzip(path, target, _Room(path))
            else:
                _unzip(path, target, _Room(path), tally)
                target = _unwrapped(target, path.name)
        yield target


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


@contextmanager
def _naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenFileError:
        raise
    except _DAMAGE as error:
        cause: str = phrase(
            "the archive is damaged or cut short ({detail}). Download or make it again",
            detail=str(error),
        )
        raise BrokenFileError(name, cause) from None
    except NotImplementedError:
        cause = "it is packed in a way that can't be read here. Unpack it, and import the folder"
        raise BrokenFileError(name, cause) from None
    except (FileExistsError, NotADirectoryError):
        raise BrokenFileError(name, "two entries of the archive have the same name") from None
    except OSError as error:
        raise BrokenFileError(
            name, phrase("it can't be unpacked: {cause}", cause=error.strerror or str(error))
        ) from None


def _gunzip(path: Path, target: Path, room: _Room) -> None:
    with gzip.open(path) as source:
        room.copy(source, target)


def _unzip(path: Path, folder: Path, room: _Room, tally: Tally) -> None:
    with zipfile.ZipFile(path) as archive:
        entries = [(entry, _parts(entry, path.name)) for entry in archive.infolist()]
        room.require(sum(entry.file_size for entry, _ in entries))
        folder.mkdir()
        for entry, parts in entries:
            if not parts or _LITTER & set(parts) or entry.filename.endswith(("/", "\\")):
                continue
            if stat.S_ISLNK(entry.external_attr >> 16):
                tally.warn("The archive holds links, which were not followed.")
                continue
            target = folder.joinpath(*parts)
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(entry) as source:
                room.copy(source, target)
            with suppress(OverflowError, ValueError):
                os.utime(target, (time.time(), time.mktime((*entry.date_time, 0, 0, -1))))
    # OpenMemory packs its rows twice.
    for packed in list(folder.rglob("*.jsonl.gz")):
        if packed.is_file() and not packed.with_suffix("").exists():
            _gunzip(packed, packed.with_suffix(""), room)
            packed.unlink()


def _parts(entry: zipfile.ZipInfo, archive: str) -> list[str]:
    if entry.flag_bits & _ENCRYPTED:
        raise BrokenFileError(archive, "it has a password. Unpack it, and import the folder")
    name = entry.filename
    if not entry.flag_bits & _NAMED_IN_UTF8:
        # macOS and Info-ZIP write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    # Windows' own tools have written backslashes between folders.
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    drive = re.match(r"[A-Za-z]:[/\\]", name) or (os.name == "nt" and ":" in name)
    if name.startswith(("/", "\\")) or drive or ".." in parts:
        raise BrokenFileError(
            archive, phrase("its entry {name!r:.120} leads out of the archive's folder", name=name)
        )
    return parts


def _unwrapped(folder: Path, archive: str) -> Path:
    """People pack the folder, or the one file, that they mean."""
    inside = list(folder.iterdir())
    if not inside:
        raise BrokenFileError(archive, "the archive holds no files")
    return inside[0] if len(inside) == 1 else folder
