"""Writes a workspace out as JSON: all of it for the operator, and for others what they can see."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import IO

from memory_core.context import Context
from memory_core.hebbian.graph import rebuild
from memory_core.store.graph import graphs
from memory_core.store.transfer import imports
from memory_core.transfer.exports import sections
from memory_core.transfer.exports.checksum import Seal
from memory_core.transfer.exports.dump import LimitedListing, Listing

_encode = json.JSONEncoder(ensure_ascii=False, default=datetime.isoformat).encode


def write_json(ctx: Context, file: IO[bytes]) -> int:
    """Write one row a line, from one consistent read, and return the number of memories."""
    whole, here = ctx.viewer is None, ctx.workspace_id
    if whole:
        rebuild.settle(ctx)
    head = {"format": sections.NAME, "version": sections.VERSION, "whole": whole}
    seal, memories = Seal(), 0
    with ctx.read() as connection:
        if whole:
            listing = Listing(connection, here)
            head["last_memory_id"] = imports.last_memory_id(connection, here)
        else:
            listing = LimitedListing(connection, here, ctx.scope(connection))
        # A graph that awaits a rebuild may hold what has just been erased.
        sound = whole and not rebuild.unsound(ctx, connection, graphs.every(connection, here))
        file.write(_encode(head)[:-1].encode())
        for section in listing.sections:
            rows: Iterator[dict[str, object]] = iter(())
            if sound or section not in sections.WIRING:
                rows = listing.rows(section)
            file.write(f',\n"{section}": ['.encode())
            for number, row in enumerate(rows):
                file.write(f"{',' if number else ''}\n{_encode(row)}".encode())
                seal.add(section, row)
                memories += section == "memories"
            file.write(b"]")
    file.write(f',\n"seal": "{seal.value()}"}}\n'.encode() if sound else b"}\n")
    return memories
