import json
from datetime import datetime

from tests.support.process import relembra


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
