"""Writes seeded files of any size, in each format that can be imported."""

import csv
import gzip
import json
import os
import random
import subprocess
import sys
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

_WORDS = (
    "staging database deploy rollback billing invoice cache queue timeout migration replica "
    "certificate backup login session token review release incident alert dashboard index query "
    "runs fails needs moved after before because with from into the our new slow nightly"
).split()
_START = datetime(2024, 1, 1, tzinfo=UTC)
_PEOPLE = 20


class Said(NamedTuple):
    number: int
    author: int
    at: datetime
    text: str


def said(rows: int) -> Iterator[Said]:
    """Some 200 a day, of 40 words each."""
    chance = random.Random(1)
    for number in range(rows):
        text = f"Ticket {number}: {' '.join(chance.choices(_WORDS, k=38))}."
        yield Said(number, chance.randrange(_PEOPLE), _START + timedelta(minutes=7 * number), text)


def markdown(folder: Path, rows: int) -> Path:
    for one in said(rows):
        note = folder / "notes" / f"{one.at:%Y-%m}" / f"Ticket {one.number}.md"
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"---\nauthor: user{one.author}\ndate: {one.at}\n---\n{one.text}\n")
    return folder / "notes"


def nexus_csv(folder: Path, rows: int) -> Path:
    with (folder / "nexus.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(next(_nexus(1))))
        writer.writeheader()
        writer.writerows(_nexus(rows))
    return folder / "nexus.csv"


def nexus_json(folder: Path, rows: int) -> Path:
    return _listed(folder / "nexus.json", "[", _nexus(rows), "]")


def mem0(folder: Path, rows: int) -> Path:
    results = (_remembered(one) | {"memory": one.text, "user_id": "ana"} for one in said(rows))
    return _listed(folder / "mem0.json", '{"results": [', results, "]}")


def openmemory(folder: Path, rows: int) -> Path:
    with (
        zipfile.ZipFile(folder / "backup.zip", "w") as archive,
        archive.open("memories.jsonl.gz", "w") as entry,
        gzip.open(entry, "wt") as file,
    ):
        for one in said(rows):
            row = _remembered(one) | {"content": one.text, "app": "cursor", "state": "active"}
            print(json.dumps(row), file=file)
    return folder / "backup.zip"


def mcp(folder: Path, rows: int) -> Path:
    with (folder / "memory.jsonl").open("w") as file:
        for one in said(rows):
            entity = {"type": "entity", "name": f"T{one.number}", "entityType": "ticket"}
            print(json.dumps(entity | {"observations": [one.text]}), file=file)
    return folder / "memory.jsonl"


def slack(folder: Path, rows: int) -> Path:
    people = [{"id": f"U{n}", "name": f"user{n}"} for n in range(_PEOPLE)]
    with zipfile.ZipFile(folder / "slack.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("users.json", json.dumps(people))
        archive.writestr("channels.json", json.dumps([{"id": "C1", "name": "general"}]))
        for day, talk in groupby(said(rows), key=lambda one: one.at.date()):
            messages = [
                {"type": "message", "user": f"U{who}", "ts": f"{at.timestamp():.6f}", "text": text}
                for _, who, at, text in talk
            ]
            archive.writestr(f"general/{day}.json", json.dumps(messages))
    return folder / "slack.zip"


def discord(folder: Path, rows: int) -> Path:
    channel = {"id": "2", "type": "GuildTextChat", "name": "general"}
    head = json.dumps({"guild": {"id": "1", "name": "Shop"}, "channel": channel})
    messages = (
        {
            "id": str(10**17 + one.number),
            "type": "Default",
            "timestamp": one.at.isoformat(),
            "content": one.text,
            "author": {"id": str(100 + one.author), "name": f"user{one.author}", "isBot": False},
        }
        for one in said(rows)
    )
    return _listed(folder / "general.json", f'{head[:-1]}, "messages": [', messages, "]}")


def relembra(folder: Path, rows: int) -> Path:
    """The program's own export of a workspace that took in so many of NEXUS's rows."""
    program = Path(sys.executable).with_name("relembra")
    there = {"RELEMBRA_DATABASE_URL": f"sqlite:///{folder}/source.db"}
    for words in (("import", nexus_json(folder, rows)), ("export", folder / "export.json")):
        subprocess.run([program, *words], env=os.environ | there, check=True, capture_output=True)
    return folder / "export.json"


WRITERS = {
    writer.__name__: writer
    for writer in (markdown, nexus_csv, nexus_json, mem0, openmemory, mcp, slack, discord, relembra)
}


def _nexus(rows: int) -> Iterator[dict[str, object]]:
    vector = json.dumps([0.088388] * 128)
    for one in said(rows):
        yield {
            "id": one.number,
            "workspace_id": 1,
            "memory_key": f"task_{one.number}",
            "source_agent": f"agent{one.author}",
            "title": f"Ticket {one.number}",
            "content": one.text,
            "embedding_json": vector,
            "tags": "ops,db",
            "created_at": f"{one.at:%Y-%m-%d %H:%M:%S}",
        }


def _remembered(one: Said) -> dict[str, object]:
    return {"id": str(uuid.UUID(int=one.number)), "created_at": one.at.isoformat()}


def _listed(path: Path, opening: str, rows: Iterable[object], closing: str) -> Path:
    with path.open("w") as file:
        file.write(opening)
        file.writelines(f"{',' if n else ''}\n{json.dumps(row)}" for n, row in enumerate(rows))
        file.write(closing)
    return path
