"""Writes what a viewer can see as a folder of Markdown notes, which the notes importer reads."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from memory_core.access import Channel
from memory_core.context import Context
from memory_core.errors import InvalidInputError
from memory_core.memories import read
from memory_core.model import Memory
from memory_core.store.chat import directory
from memory_core.store.transfer import imports, load
from memory_core.transfer.importers.rows import checksum

_BATCH = 100
# A letter takes up to four bytes, and a file's name may have 255.
_LONGEST_SLUG = 50


def write_folder(ctx: Context, path: Path) -> int:
    """A note for each memory in force, under its channel. Return how many there are."""
    written = 0
    try:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            message = f"{path} is not an empty folder. Name a new one, so that nothing is replaced."
            raise InvalidInputError("path", "range", message)
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, note in notes(ctx):
            (path / name).parent.mkdir(mode=0o700, exist_ok=True)
            with (path / name).open("x", encoding="utf-8", newline="") as file:
                file.write(note)
            written += 1
    except OSError as error:
        message = f"Can't write to {path}: {error.strerror}. Notes written by then: {written:,}."
        raise InvalidInputError("path", "range", message) from None
    return written


def notes(ctx: Context) -> Iterator[tuple[str, str]]:
    """Each note's path within the folder, and its text."""
    with ctx.read() as connection:
        last = imports.last_memory_id(connection, ctx.workspace_id)
        channels = {one.id: one for one in directory.all_channels(connection, ctx.workspace_id)}
    for start in range(1, last + 1, _BATCH):
        ids = list(range(start, min(start + _BATCH, last + 1)))
        with ctx.read() as connection:
            uids = {one.id: one.uid for one in load.held(connection, ctx.workspace_id, "id", ids)}
        for stored in read.load(ctx, [*uids]):
            memory, channel = (
                stored.memory,
                channels[stored.channel_id] if stored.channel_id else None,
            )
            if not memory.proposed:
                name = f"{_folder_name(channel)}/{_slug(f'{memory.id:06} {memory.title}')}.md"
                yield name, _note(memory, uids[memory.id], channel)


def _folder_name(channel: Channel | None) -> str:
    """With its platform first, a channel called `aux` is no device to Windows."""
    if channel is None:
        return "no-channel"
    return _slug(f"{channel.ref.partition(':')[0]} {channel.name or channel.external_id}")


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:_LONGEST_SLUG].rstrip("-")


def _note(memory: Memory, uid: str, channel: Channel | None) -> str:
    fields = {
        "title": memory.title,
        "question": memory.question,
        "author": memory.source_agent,
        "created_at": memory.created_at.isoformat(),
        "updated_at": memory.updated_at.isoformat(),
        "category": memory.category,
        "tags": list(memory.tags),
        "key": memory.key,
        "channel": memory.channel,
        "channel_name": channel and (channel.name or None),
        "private": channel and channel.is_private,
        "thread": memory.thread,
        "permalink": memory.permalink,
        "confirmed": memory.confirmed,
        "origin": memory.origin,
        "relevance_score": memory.relevance_score,
        "access_count": memory.access_count,
        "id": memory.id,
        "uid": uid,
        "version": memory.version,
        "checksum": checksum(memory),
    }
    given = {name: value for name, value in fields.items() if value is not None}
    head = yaml.safe_dump(
        given, allow_unicode=True, sort_keys=False, default_flow_style=None, width=10_000
    )
    return f"---\n{head}---\n\n{memory.content}\n"
