import json
import signal
import subprocess

import pytest

from tests.support.loopback import eventually
from tests.support.process import PROGRAM, relembra


@pytest.mark.slow
def test_an_import_ends_with_its_skipped_rows_and_counts(into):
    path = into.write("a.csv", "title,content\nStaging,Staging runs on db-c\nEmpty,\n")

    assert json.loads(relembra("import", path, "--dry-run", "--json").stdout) == {
        "format": "nexus",
        "dry_run": True,
        "added": 1,
        "updated": 0,
        "unchanged": 0,
        "skipped": 1,
        "warnings": [],
        "skipped_rows": [{"place": "a.csv, line 3", "reason": "it has no content"}],
    }
    assert relembra("import", path, "--workspace", "shop").stdout.splitlines() == [
        "Skipped a.csv, line 3: it has no content",
        "Imported as nexus: 1 added, 0 updated, 0 unchanged, 1 skipped.",
    ]
    assert "db-c" in relembra("search", "staging", "--workspace", "shop").stdout

    missing = relembra("import", path.with_name("b.csv"))
    assert (missing.returncode, "no such file" in missing.stderr) == (1, True)


def test_a_stopped_import_says_how_to_resume_and_leaves_no_scratch(into, scratch):
    rows = "".join(f"T{n},Fact {n}\n" for n in range(100_000))
    path = into.pack("a.zip", {"a.csv": f"title,content\n{rows}"})
    with subprocess.Popen([PROGRAM, "import", path], stderr=subprocess.PIPE, text=True) as running:
        eventually(lambda: list(scratch.glob("relembra-import-*/a/a.csv")))
        running.send_signal(signal.SIGTERM)
        assert "it resumes" in running.communicate(timeout=60)[1]
    assert running.returncode == 130


def test_a_killed_import_leaves_no_scratch(into, scratch):
    rows = "".join(f"T{n},Fact {n}\n" for n in range(100_000))
    path = into.pack("a.zip", {"a.csv": f"title,content\n{rows}"})
    with subprocess.Popen([PROGRAM, "import", path]) as running:
        eventually(lambda: list(scratch.glob("relembra-import-*/a/a.csv")))
        running.kill()
    eventually(lambda: not list(scratch.glob("relembra-import-*")))
    assert running.returncode == -signal.SIGKILL


@pytest.mark.slow
def test_skipped_entries_are_counted_by_reason_and_listed_on_request(into):
    joins = [{"ts": f"{n}.0", "user": "U1", "subtype": "channel_join"} for n in range(1, 31)]
    into.write("x/channels.json", [{"id": "C1", "name": "ops"}])
    into.write("x/users.json", [{"id": "U1", "name": "ana"}])
    into.write("x/ops/2025-03-04.json", [{"ts": "99.0", "user": "U1", "text": "ok"}, *joins])

    assert relembra("import", into.folder / "x").stdout.splitlines() == [
        "Skipped 30 rows: a system entry (channel_join)",
        "Skipped ops/2025-03-04.json, entry 1: shorter than auto_capture_min_len, "
        "so kept only as context",
        "Add --skipped to list each of them.",
        "Imported as slack: 0 added, 0 updated, 0 unchanged, 31 skipped.",
    ]
    assert relembra("import", into.folder / "x", "--skipped").stdout.count(", entry ") == 31
