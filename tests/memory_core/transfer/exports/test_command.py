import json

import pytest

from tests.support.exports import without_transfers
from tests.support.process import relembra


@pytest.fixture(autouse=True)
def one_memory(sqlite_url, scratch_environment, monkeypatch):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    relembra("save", "Staging runs on db-c, não db-a")


def test_a_workspace_goes_to_a_private_file_or_to_standard_output(tmp_path):
    path = tmp_path / "team.json"
    path.write_text("An earlier export")

    assert relembra("export", path).stdout.startswith(f"Exported 1 memory to {path}.")
    assert path.stat().st_mode & 0o777 == 0o600
    again = relembra("export").stdout.encode()
    assert json.loads(again)["audit"][-1]["detail"] == {"format": "json", "counts": {"memories": 1}}
    assert without_transfers(again) == path.read_bytes()
    assert "as relembra: 1 added" in relembra("import", path, "--workspace", "copy").stdout
    copy = relembra("export", "-", "--workspace", "copy").stdout.encode()
    assert without_transfers(copy) == path.read_bytes()


def test_memories_go_to_a_folder_of_notes(tmp_path):
    done = relembra("export", "--markdown", tmp_path / "notes", "--json")

    assert json.loads(done.stdout) == {"path": str(tmp_path / "notes"), "memories": 1}
    (note,) = (tmp_path / "notes").rglob("*.md")
    assert note.read_text(encoding="utf-8").endswith("Staging runs on db-c, não db-a\n")


def test_a_mistake_is_named_and_leaves_no_file(tmp_path):
    before = sorted(tmp_path.iterdir())
    for arguments, cause in (
        ([tmp_path / "a.json", "--workspace", "defualt"], "no workspace 'defualt'"),
        ([tmp_path / "missing" / "a.json"], "No such file or directory"),
        ([tmp_path], "--markdown"),
        ([tmp_path / "team.db"], "is the database"),
        (["--markdown"], "Name the folder"),
        (["--markdown", tmp_path], "not an empty folder"),
    ):
        done = relembra("export", *arguments)
        assert done.returncode and cause in done.stderr, done.stderr
    assert sorted(tmp_path.iterdir()) == before
