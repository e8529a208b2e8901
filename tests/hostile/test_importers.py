"""A damaged file is imported, or refused with its cause; and then it has changed nothing."""

import copy
import csv
import gzip
import io
import json
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.errors import InvalidInputError
from memory_core.transfer.formats import BrokenFileError
from tests.hostile.strategies import texts
from tests.support import chat_exports as chats
from tests.support.exports import parsed
from tests.support.importer import Importer
from tests.support.paths import ROOT

WHEN = "2024-03-01T10:00:00Z"
ROW = {
    "id": 1,
    "workspace_id": 1,
    "memory_key": "db",
    "category": "fact",
    "source_agent": "kiro",
    "title": "Staging",
    "content": "Staging runs on db-c",
    "tags": "a,b",
    "access_count": 2,
    "relevance_score": 1.5,
    "created_at": WHEN,
    "updated_at": WHEN,
    "channel": "slack:C1",
}
NOTE = {
    "title": "Staging",
    "author": "ana",
    "date": WHEN,
    "updated": WHEN,
    "tags": ["a"],
    "id": 1,
    "category": "fact",
    "channel": "slack:C1",
    "channel_name": "ops",
    "private": False,
    "key": "db",
    "thread": "1",
    "permalink": "https://a.example",
    "confirmed": True,
    "version": 1,
    "checksum": "a",
    "origin": "manual",
    "relevance_score": 1,
    "access_count": 1,
}
MEM0 = {
    "id": "a",
    "user_id": "ana",
    "created_at": WHEN,
    "updated_at": WHEN,
    "categories": ["a"],
    "metadata": {"tags": ["b"], "category": "fact"},
    "expiration_date": "2999-01-01",
}
TALK = "We decided that staging runs on db-c from now on, because db-a is out of disk."
SECTION = {"type": "rich_text_section", "elements": [{"type": "text", "text": TALK}]}
SLACK = [
    chats.entry(0, TALK, thread_ts=chats.ts(0), edited={"ts": chats.ts(2)}),
    chats.entry(
        1,
        "",
        "UKIRO",
        bot_id="B1",
        bot_profile={"name": "kiro"},
        thread_ts=chats.ts(0),
        blocks=[{"type": "rich_text", "elements": [SECTION]}],
        attachments=[{"title": "a", "fields": [{"title": "b", "value": "c"}]}],
        files=[{"name": "a.txt", "mimetype": "text/plain", "preview": "b"}],
    ),
]
DISCORD = {
    "guild": {"id": "1", "name": "Acme"},
    "channel": {"id": "10", "type": "GuildTextChat", "categoryId": "5", "name": "general"},
    "messages": [
        chats.post(11, 0, TALK, mentions=[chats.BRUNO]),
        chats.post(12, 1, TALK, chats.user(3, "kiro", isBot=True), embeds=[{"title": "a"}]),
        chats.post(13, 2, f"Agreed. {TALK}", type="Reply", reference={"messageId": "11"}),
    ],
}
EXPORT = ROOT / "tests/memory_core/transfer/exports/version-1.json"
# By format: each file's name, and what it holds before it is written in its own syntax.
VALID = {
    "relembra": {"export.json": json.loads(EXPORT.read_text(encoding="utf-8"))},
    "slack": {
        "users.json": chats.PEOPLE,
        "channels.json": [chats.GENERAL],
        "general/2024-03-01.json": SLACK,
    },
    "discord": {"general.json": DISCORD},
    "markdown": {"note.md": NOTE},
    "nexus": {"rows.json": [ROW, ROW | {"id": 2, "memory_key": None}]},
    "nexus, CSV": {"rows.csv": [ROW, ROW | {"id": 2, "memory_key": None}]},
    "mem0": {"mem0.json": {"results": [MEM0 | {"memory": TALK, "hash": "a"}]}},
    "openmemory": {
        "memories.jsonl.gz": [MEM0 | {"content": TALK, "app": "cursor", "state": "active"}],
        "memories.json": {"user": {"user_id": "ana"}},
    },
    "mcp": {
        "memory.jsonl": [
            {"type": "entity", "name": "Ana", "entityType": "person", "observations": [TALK]},
            {"type": "relation", "from": "Ana", "to": "Shop", "relationType": "works_on"},
        ]
    },
}

GONE = object()
EDGES = (
    *(GONE, None, True, 0, -1, 2, 2**31, 2**63, 10**30, 1e308, 0.5, "", " ", [], {}, [[]], [None]),
    *([{}], {"a": {}}, "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0001-01-01"),
    *("9998-12-31T23:59:59Z", "1001-01-01T00:00:00Z", "9999999999.9", "0", "99999", "1/2/2024"),
    *("\ud800", "a\0b", "a" * 301, "٣", "²", "../a", "slack:", "9" * 5000, "1 may 2024 9:99+99"),
)
values = st.sampled_from(EDGES) | texts(most=3)
SYNTAX = [one.encode() for one in (*'"\\,\n\r\0{}[]:&*!', "---\n", "+++\n", "\\ud800", "1e999")]
junk = st.sampled_from(SYNTAX) | st.binary(max_size=4)
formats = pytest.mark.parametrize("name", VALID)


def places(value, path=()):
    inside = value.items() if isinstance(value, dict) else enumerate(value)
    for step, held in inside:
        yield (*path, step)
        if isinstance(held, dict | list):
            yield from places(held, (*path, step))


def with_value(files, place, value):
    holder = files = copy.deepcopy(files)
    for step in place[:-1]:
        holder = holder[step]
    if value is GONE:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    return files


def written(name, held):
    rows = held if isinstance(held, list) else [held]
    text = json.dumps(held)
    if name.endswith(".md"):
        text = f"---\n{text}\n---\n{TALK}"
    elif ".jsonl" in name:
        text = "\n".join(map(json.dumps, rows))
    elif name.endswith(".csv"):
        file = io.StringIO()
        cells = (row.values() if isinstance(row, dict) else [row] for row in rows)
        csv.writer(file).writerows([ROW, *cells])
        text = file.getvalue()
    data = text.encode(errors="surrogatepass")
    return gzip.compress(data, mtime=0) if name.endswith(".gz") else data


def packed(files):
    """One file as it is, and several as a ZIP."""
    if len(files) == 1:
        return next((name, written(name, held)) for name, held in files.items())
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, held in files.items():
            archive.writestr(zipfile.ZipInfo(name), written(name, held))
    return "export.zip", file.getvalue()


def contents(ctx):
    return {section: rows for section, rows in parsed(ctx).items() if isinstance(rows, list)}


def attempt(chat, name, data, **options):
    """The report or the refusal, from a workspace of its own."""
    ctx = chat.runtime.context(uuid4().hex)
    with TemporaryDirectory() as folder:
        into = Importer(ctx, Path(folder))
        try:
            return into.once(into.write(name, data), **options)
        except InvalidInputError as error:
            assert isinstance(error, BrokenFileError) and error.place and error.cause
            assert not any(contents(ctx).values())
            return error


@formats
def test_the_undamaged_file_is_imported(chat, name):
    done = attempt(chat, *packed(VALID[name]))
    assert (done.format, done.skipped) == (name.split(",")[0], {})
    assert done.counts["added"]


@formats
@settings(max_examples=20)
@given(st.data())
def test_any_value_in_any_place(chat, name, data):
    place = data.draw(st.sampled_from([*places(VALID[name])]))
    attempt(chat, *packed(with_value(VALID[name], place, data.draw(values))))


@formats
@settings(max_examples=12)
@given(st.data())
def test_any_bytes_in_any_place(chat, name, data):
    file, held = packed(VALID[name])
    start = data.draw(st.integers(0, len(held)))
    put = data.draw(junk)
    end = start + data.draw(st.sampled_from([0, len(put), 20, len(held)]))
    attempt(chat, file, held[:start] + put + held[end:])


@given(
    st.sampled_from(["a", "a.json", "a.jsonl", "a.csv", "a.md", "a.zip", "a.gz"]),
    st.sampled_from([b"", b"PK\x03\x04", b"\x1f\x8b", b"content\n", b"---\na: ", b"+++\na = "]),
    st.lists(junk, max_size=10).map(b"".join),
    st.none() | st.sampled_from([name for name in VALID if "," not in name]),
)
def test_junk_under_any_name_and_format(chat, file, opening, rest, format_name):
    attempt(chat, file, opening + rest, format_name=format_name)


def test_a_slack_message_of_mentions_that_never_close_is_imported(chat):
    shared = chats.entry(3, "<@a|" * 50_000, subtype="file_share", file={"name": "a"})
    files = VALID["slack"] | {"general/2024-03-01.json": [*SLACK, shared]}

    with TemporaryDirectory() as folder:
        into = Importer(chat.ctx, Path(folder))
        for name, held in files.items():
            into.write(f"export/{name}", written(name, held))
        done = into.once(Path(folder, "export"))

    assert (done.skipped, bool(done.counts["added"])) == ({}, True)


def test_a_secret_that_opens_a_huge_unreadable_value_is_not_shown(chat):
    key = f"-----BEGIN RSA PRIVATE KEY-----{'quince ' * 2800}-----END RSA PRIVATE KEY-----"
    rows = [ROW, ROW | {"id": 2, "memory_key": None, "created_at": key + "a" * 100_000}]

    told = str(attempt(chat, *packed({"rows.json": rows})))

    assert ("[redacted]" in told, "quince" in told) == (True, False)
