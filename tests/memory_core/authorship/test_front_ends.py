"""The real writer, and that a secret was masked, are told by every way in."""

import json

from tests.support.console import Console
from tests.support.process import relembra

SECRET = "DB_PASSWORD=Xk29pLq77zR4"


def test_a_name_typed_in_the_console_never_stands_alone(sqlite_url, monkeypatch):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    with Console(sqlite_url) as team:
        bob, agent = team.visitor("bob"), team.agent()
        bob.press(bob.get("/save"), "Save", content="Raises are off", source_agent="boss")
        team.says(":as carla", "/memory-update 1 Raises are off until March")

        shown = [
            bob.get("/").text,
            bob.get("/", q="raises").text,
            bob.get("/memories/1").text,
            team.says("/memory-search raises"),
            agent.get("context", q="raises until march")["text"],
            relembra("search", "raises").stdout,
        ]

        for text in shown:
            assert all(part in text for part in ("boss", "saved by bob", "changed by carla")), text
        for text in (team.says("/memory-history 1"), relembra("history", "1").stdout):
            assert "boss · saved by bob" in text
        memory = agent.get("memories/1")
        assert (memory["saved_by"], memory["edited_by"]) == ("bob", ["carla"])


def test_each_door_says_when_a_secret_was_masked(sqlite_url, monkeypatch):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    with Console(sqlite_url) as team:
        bob, agent = team.visitor("bob"), team.agent()

        assert "stored as [redacted]" in bob.press(bob.get("/save"), "Save", content=SECRET).text
        assert agent.save(f"For CI, {SECRET}")["masked"]
        assert not agent.save("CI runs on push")["masked"]
        assert "stored as [redacted]" in relembra("save", f"Locally, {SECRET}").stdout
        assert json.loads(relembra("save", f"In staging, {SECRET}", "--json").stdout)["masked"]
