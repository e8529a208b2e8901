import json
import os
import re
import subprocess
from datetime import datetime

import pytest

from memory_core import Draft, Hub
from tests.support.process import PROGRAM, relembra


def data(*arguments, **options):
    done = relembra(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_memorys_whole_life():
    options = (
        "--title",
        "Staging",
        "--key",
        "staging",
        "--tag",
        "infra",
        "--tag",
        "db",
        "--agent",
        "ana",
    )
    saved = data(
        "save", "Staging runs on db-a", *options, "--category", "decision", "--relevance", "2"
    )
    assert (saved["id"], saved["tags"], saved["source_agent"]) == (1, ["infra", "db"], "ana")
    assert datetime.fromisoformat(saved["created_at"]).tzinfo

    assert data("update", 1, "-", typed="Staging runs on db-c")["version"] == 2
    (hit,) = data("search", "where does staging run?", "--limit", 3)
    assert (hit["content"], 0 < hit["score"] <= 1) == ("Staging runs on db-c", True)
    assert [version["replaced"] for version in data("history", 1)] == [True, False]
    assert data("revert", 1, 1)["content"] == "Staging runs on db-a"
    assert "relembra restore 1" in relembra("forget", 1).stdout
    assert data("list") == []
    assert data("restore", 1)["key"] == "staging"
    assert data("list", "--workspace", "other") == []
    assert (data("stats")["memories"], data("embed")["embedded"]) == (1, 0)


def test_text_for_people_says_what_happened_and_holds_no_escape_sequence():
    assert relembra("save", "Red \x1b[31m alert").stdout.startswith("Saved as memory 1.")
    assert relembra("save", "Red \x1b[31m alert").stdout.startswith("That is already saved")

    for command in (("get", 1), ("search", "alert"), ("list",), ("history", 1)):
        assert "Red \ufffd[31m alert" in relembra(*command).stdout


@pytest.mark.slow
def test_settings_are_set_read_and_reset():
    assert data("settings", "proactive_min_chars", "300") == {"proactive_min_chars": 300}
    assert data("settings")["proactive_min_chars"] == 300
    assert (
        relembra("settings", "proactive_min_chars", "reset").stdout
        == "proactive_min_chars = 1500\n"
    )


def test_a_failure_exits_1_and_wrong_use_2_each_with_its_cause(tmp_path):
    cases = [
        (("get", 7), "", 1, "no memory 7"),
        (("save", " "), "", 1, "content is empty"),
        (("save", "-"), "x" * 3_000_000, 1, "1,000,000 bytes"),
        (("save", "-"), "caf\udce9", 1, "not UTF-8"),
        (("settings", "language", "fr"), "", 1, "one of pt-BR, en"),
        (("list", "--config", tmp_path / "none.toml"), "", 1, "Can't read the config file"),
        (("get", "seven"), "", 2, "valid integer"),
        (("update", 1), "", 2, "Give the new text"),
    ]
    for arguments, typed, status, cause in cases:
        done = relembra(*arguments, typed=typed)
        assert (done.returncode, cause in done.stderr, done.stdout) == (status, True, ""), (
            done.stderr
        )


def test_a_dead_database_hands_the_text_back(closed_port):
    url = f"mysql://app@127.0.0.1:{closed_port}/team"

    done = relembra("save", "-", typed="Words that exist nowhere else", RELEMBRA_DATABASE_URL=url)

    assert done.returncode == 1
    assert "Words that exist nowhere else" in done.stderr
    assert "Check that it is running" in done.stderr


def test_a_save_that_looks_like_a_change_says_how_to_replace_and_does_not():
    there = ("--workspace", "ops")
    assert data("save", "staging is on db-a", *there)["outcome"] == "created"

    said = relembra("save", "staging moved to db-b", *there).stdout
    assert "a change to #1  staging is on db-a" in said
    assert "`relembra replace 1 2 --workspace ops`" in said
    assert data("save", "staging is on db-c", *there)["may_replace"] == [2, 1]
    assert data("replace", 1, 2, *there)["id"] == 2
    again = data("save", "staging is on db-c", "--replaces", 2, *there)
    assert (again["id"], again["outcome"]) == (3, "matched")

    assert [hit["id"] for hit in data("search", "staging is on db-a", *there)] == [3]
    assert "It is replaced by #2, so search leaves it out" in relembra("get", 1, *there).stdout
    headings = re.findall(r"^\w.*?\)", relembra("history", 3, *there).stdout, re.M)
    assert headings == ["Memory 1 (replaced)", "Memory 2 (replaced)", "Version 1 (current)"]
    assert "Memory 2, which it had replaced, stands" in relembra("forget", 3, *there).stdout
    assert "It replaces memory 2" in relembra("restore", 3, *there).stdout
    relembra("forget", 3, *there)
    assert relembra("outdate", 2, *there).stdout.startswith("Memory 2 is outdated.")
    assert data("restore", 2, *there)["replaced_by"] is None


@pytest.fixture
def repeating(sqlite_url, monkeypatch):
    """Memories 2 and 4 repeat 1 and 3; 5 and 6 only look alike."""
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    texts = ["Deploys go out on Tuesdays", "deploys go out on tuesdays."]
    texts += ["O almoço é às 12h", "o almoco é as 12h"]
    texts += ["checkout p95 was 180 ms on build 41", "checkout p95 was 810 ms on build 42"]
    with Hub.open() as hub:
        ws = hub.workspace()
        ws.save_many(map(Draft, texts))
        yield lambda: sorted(memory.id for memory in ws.list())


@pytest.mark.slow
def test_dedupe_lists_and_applies_only_what_it_is_told_to(repeating):
    listed = relembra("dedupe", "--limit", 1, typed="y\n")
    assert "`relembra dedupe --merge 2:1`" in listed.stdout
    assert "There are more" in listed.stderr
    assert [(one["drop"]["id"], one["keep"]["id"]) for one in data("dedupe")] == [(2, 1), (4, 3)]
    assert relembra("dedupe", "--merge", "2").returncode == 2
    refused = relembra("dedupe", "--merge", "2:1", "--merge", "6:5")
    assert (refused.returncode, "differ in a number" in refused.stderr) == (1, True)
    assert repeating() == [1, 2, 3, 4, 5, 6]

    assert relembra("dedupe", "--merge", "1:2").stdout.startswith("Merged memory 1 into memory 2.")
    assert [kept["id"] for kept in data("dedupe", "--all")] == [3]
    assert repeating() == [2, 3, 5, 6]
    assert relembra("dedupe").stdout == "No memories repeat each other.\n"


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_dedupe_asks_about_each_on_a_terminal(repeating):
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb", 0) as person, os.fdopen(terminal, "wb", 0) as screen:
        person.write(b"\ny\n")
        subprocess.run([PROGRAM, "dedupe"], stdin=screen, stdout=screen, check=True, timeout=120)

    assert repeating() == [1, 2, 3, 5, 6]


def test_control_characters_reach_no_terminal_and_json_keeps_them():
    text = "Open the file \u202egpj.exe \x1b[2J\x9b2J now"
    relembra("save", text, "--agent", "ana\u2067")

    for arguments in (["get", 1], ["get", 1, "--json"], ["search", "file", "--json"], ["export"]):
        printed = relembra(*arguments).stdout
        assert "gpj.exe" in printed and not set("\u202e\u2067\x1b\x9b") & set(printed)
    assert data("get", 1)["content"] == text
    assert json.dumps(text) in json.dumps(json.loads(relembra("export").stdout))


@pytest.mark.slow
def test_a_digest_lists_an_open_item_until_it_is_ticked_off():
    relembra("save", "**Decision**\n- ana: Use Postgres.\n\n**Open**\n- bia: Write the runbook.")
    [item] = data("open-items")

    assert "Still open (1)\n[#1] Write the runbook." in relembra("digest", "14d").stdout
    assert relembra("tick", 1, item["item"]).stdout == "Ticked off: Write the runbook.\n"
    assert data("digest")["totals"] == {"decision": 1, "fix": 0, "answer": 0, "note": 0, "open": 0}
