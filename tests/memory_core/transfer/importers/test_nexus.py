import csv
import io
import json
from datetime import UTC, datetime

import pytest

from memory_core.transfer.formats import BrokenFileError

TEXT = 'Staging runs on db-c; "João" said so,\nin C:\\new\\temp.'
ROWS = [
    {
        "id": 1,
        "workspace_id": 7,
        "memory_key": "task_12",
        "category": "decision",
        "source_agent": "claude",
        "title": "Staging",
        "content": TEXT,
        "embedding_json": "[0.12,0.5]",
        "tags": '["infra","db"]',
        "relevance_score": 1.5,
        "access_count": 1234,
        "created_at": "2025-03-04 10:15:00",
        "updated_at": "2025-03-20 11:00:00",
    },
    dict.fromkeys(["memory_key", "title"]) | {"id": 2, "workspace_id": 7, "content": "Bare"},
]
COLUMNS = list(ROWS[0])


def table(header=COLUMNS, null="NULL", *, changed=(), **dialect):
    out = io.StringIO()
    rows = [ROWS[0] | dict(changed), ROWS[1]]
    cells = ([null if row.get(name) is None else row[name] for name in COLUMNS] for row in rows)
    csv.writer(out, **dialect).writerows([header, *cells])
    return out.getvalue()


def mysql(separator, quote, null, line_break):
    def cell(value):
        text = str(value).replace("\\", "\\\\").replace("\n", line_break)
        escaped = text.replace('"', '\\"') if quote else text
        return null if value is None else f"{quote}{escaped}{quote}"

    rows = [COLUMNS, *([row.get(name) for name in COLUMNS] for row in ROWS)]
    return "".join(separator.join(map(cell, row)) + "\n" for row in rows)


AS_SAVED = {
    "csv": table(),
    "phpmyadmin": table(quoting=csv.QUOTE_ALL),
    "backslash-n": table(null="\\N"),
    "excel-brazil": "\ufeffsep=;\r\n"
    + table(
        null="",
        delimiter=";",
        changed={
            "relevance_score": "1,5",
            "access_count": "1.234",
            "created_at": "04/03/2025 10:15",
            "updated_at": "20/03/2025 11:00",
        },
    ),
    "excel-us": table(
        changed={
            "access_count": "1,234",
            "created_at": "3/4/25 10:15 AM",
            "updated_at": "3/20/25 11:00",
        }
    ),
    "serial-dates": table(changed={"created_at": "45720.42708333", "workspace_id": "7.0"}),
    "tabs": table(delimiter="\t", changed={"tags": "infra, db"}),
    "titled": "Memories\n\n" + table([f"{n.replace('_', ' ').title()} " for n in COLUMNS]) + ",,\n",
    "spaced": table(changed={"category": " Decision ", "access_count": "1 234"}).replace("\r", ""),
    "full-width": table(changed={"relevance_score": "\uff11.\uff15", "access_count": "1.234E+03"}),
    "huge-vector": table(changed={"embedding_json": json.dumps([0.123456789] * 50_000)}),
    "into-outfile": mysql(",", '"', "\\N", "\\\n"),
    "into-outfile-tabs": mysql("\t", "", "\\N", "\\\n"),
    "mysql-batch": mysql("\t", "", "NULL", "\\n"),
    "json": json.dumps(ROWS),
    "json-bom": "\ufeff" + json.dumps({"version": 1, "memories": ROWS}, indent=2),
    "json-lines": "\n".join(map(json.dumps, ROWS)),
    "json-lists": json.dumps([ROWS[0] | {"tags": ["infra", "db"], "embedding_json": [1]}, ROWS[1]]),
    "json-phpmyadmin": json.dumps(
        [
            {"type": "header", "version": "5.2.1", "comment": "Export to JSON plugin"},
            {"type": "database", "name": "nexus"},
            {"type": "table", "name": "nx_comments", "data": [{"title": "No", "content": "No"}]},
            {
                "type": "table",
                "name": "nx_ai_memories",
                "data": [{k: v and str(v) for k, v in row.items()} for row in ROWS],
            },
        ]
    ),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_the_same_rows_however_they_were_saved(into, way):
    done = into.file("dump", AS_SAVED[way])

    assert (done.format, done.counts) == ("nexus", {"added": 2})
    full, bare = into.memories()
    assert (full.key, full.title, full.content) == ("task_12", "Staging", TEXT)
    assert (full.category, full.source_agent, full.tags) == ("decision", "claude", ("infra", "db"))
    assert (full.relevance_score, full.access_count) == (1.5, 1234)
    assert full.created_at == datetime(2025, 3, 4, 13, 15, tzinfo=UTC)
    assert full.updated_at == datetime(2025, 3, 20, 14, tzinfo=UTC)
    assert (bare.key, bare.title, bare.tags, bare.relevance_score) == (None, "Bare", (), 1)
    assert into.once(into.write("again.json", ROWS)).counts == {"unchanged": 2}


def test_a_backslash_in_an_ordinary_table_is_a_backslash(into):
    into.file("a.csv", "title,content\nSplit,Split on \\n and \\t\n")
    assert into.texts() == ["Split on \\n and \\t"]


def test_dates_as_programs_and_people_write_them(into):
    written = [
        "2025-03-04T13:15:00Z",
        "2025-03-04 10:15:00-0300",
        "2025/3/4 10:15",
        "4 Mar 2025 10:15",
        "Tue, 04 Mar 2025 13:15:00 GMT",
        "4 March 2025 15:15 GMT+2",
        "4 de março de 2025 às 10:15",
        1741094100,
        1741094100000,
    ]
    into.file("a.json", [{"title": "T", "content": str(at), "created_at": at} for at in written])
    assert [m.created_at for m in into.memories()] == [datetime(2025, 3, 4, 13, 15, tzinfo=UTC)] * 9


def test_a_value_that_can_not_be_read_skips_its_row_by_name(into):
    faults = [
        *(("created_at", at) for at in ("March 2025", "2025/13/04", "4 Mar 2025 10:15 CST", "12")),
        *(("relevance_score", score) for score in ("high", "inf")),
        *(("access_count", count) for count in ("1.5", "-2")),
        ("content", ["a"]),
        ("content", None),
    ]
    done = into.file("a.json", [{"title": "T", "content": "C", name: bad} for name, bad in faults])

    assert done.counts == {"skipped": len(faults)}
    assert all(name in why for (name, _), why in zip(faults, done.skipped.values(), strict=True))


def test_a_date_in_doubt_stops_the_import_until_told(into):
    with pytest.raises(BrokenFileError, match=r"line 2.*01/02/2024.*--dates"):
        into.file("a.csv", "title,content,created_at\nT,C,01/02/2024\n")
    into.run("a.csv", dates="month-first")
    assert into.memories()[0].created_at == datetime(2024, 1, 2, 3, tzinfo=UTC)


def test_what_was_bent_to_fit_is_told(into):
    done = into.file("a.csv", "content,relevance_score,access_count,owner\nC,0,1.000,ana\n")
    assert (into.memories()[0].relevance_score, into.memories()[0].access_count) == (0.1, 1000)
    assert all(word in done.warnings for word in ("relevance_score", "a thousand", "kept: owner"))


def test_several_workspaces_never_come_in_together(into):
    with pytest.raises(BrokenFileError, match=r"7 \(rows: 1\), 8 \(rows: 1\).*--only"):
        into.once(into.write("a.json", [ROWS[0], ROWS[1] | {"workspace_id": 8}]))
    with pytest.raises(BrokenFileError, match="no row has workspace_id 9"):
        into.once("a.json", only="9")
    assert into.texts() == []

    assert into.run("a.json", only="8").counts == {"added": 1, "skipped": 1}
    assert into.texts() == ["Bare"]


def test_a_row_of_the_wrong_width_is_skipped_at_its_line(into):
    done = into.file("a.csv", 'title,content\nA,"Two\nlines"\nB,one, two\n\nC\nD,Fine')
    assert sorted(done.skipped) == ["a.csv, line 4", "a.csv, line 6"]
    assert into.texts() == ["Two\nlines", "Fine"]


@pytest.mark.parametrize("end", ['B,"Never closed\n', "B"])
def test_a_table_that_is_cut_short_changes_nothing(into, end):
    with pytest.raises(BrokenFileError, match="line 3"):
        into.once(into.write("a.csv", f"title,content\nA,Fine\n{end}"))
    assert into.texts() == []


def test_a_row_of_totals_is_no_memory(into):
    done = into.file("a.csv", "id,content,access_count\n1,Fine,2\nTotal,,2\n")
    assert (into.texts(), done.skipped) == (["Fine"], {"a.csv, line 3": "it has no content"})


def test_a_listed_memory_keeps_its_channel(into):
    into.file("a.json", [{"title": "T", "content": "Raises in March", "channel": "slack:C9"}])
    assert into.memories()[0].channel == "slack:C9"
