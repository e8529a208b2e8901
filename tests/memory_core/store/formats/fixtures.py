"""The databases that earlier releases wrote, and what those releases read in them."""

import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

FOLDER = Path(__file__).with_name("databases")
FORMATS = sorted(file.stem for file in FOLDER.glob("*.json"))


def record_of(version):
    return json.loads((FOLDER / f"{version}.json").read_text(encoding="utf-8"))


def unpack(version, file):
    file.write_bytes(lzma.decompress((FOLDER / f"{version}.db.xz").read_bytes()))
    return file


def rows_of(file):
    """Each table's rows, as dictionaries."""
    with closing(sqlite3.connect(file)) as connection:
        connection.row_factory = sqlite3.Row
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        return {
            name: [dict(row) for row in connection.execute(f"SELECT * FROM `{name}`")]
            for (name,) in connection.execute(listed).fetchall()
        }
