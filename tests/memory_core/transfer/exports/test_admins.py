"""An admin moves what they can see to another installation, and gains nothing else by it."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from adapters.cli.import_formats import FORMATS
from bot import channels
from bot.installation import Installation, Routes
from bot.platform import ChannelInfo
from memory_core import Viewer, Workspace
from memory_core.admin import open_channels, tokens
from memory_core.errors import InvalidInputError, TokenScopeError
from memory_core.store.chat import directory
from tests.support.chat_exports import entry, imported, slack_export, ts
from tests.support.console import Console
from tests.support.exports import destination, exported, parsed
from tests.support.importer import Importer

ANA, EVE = Viewer("slack:UANA", "admin", name="Ana"), Viewer("slack:UEVE", "admin", name="Eve")
BOARD = {"id": "GBOARD", "name": "board", "members": ["UANA"]}
SALE = "We are selling the company in the spring."
TALK = {
    "general": [
        entry(0, "Who knows when the warehouse closes on Fridays?", thread_ts=ts(0)),
        entry(1, "The warehouse closes at six on Fridays.", "UBRUNO", thread_ts=ts(0)),
    ],
    "board": [entry(2, SALE)],
}
KEPT = "content title source_agent channel thread created_at updated_at confirmed".split()


@pytest.fixture
def old(tmp_path):
    with Console(f"sqlite:///{tmp_path / 'old.db'}") as team:
        imported(team.ctx, slack_export(tmp_path / "slack", TALK, groups=[BOARD]))
        team.says(":as ana admin", ":private hr ana", ":in hr", "/memory-save Raises in March")
        team.says("/memory-update 4 Raises in April", ":in general")
        team.says(":as bia", "/memory-save Lunch is at noon")
        team.ws.save("The VPN needs a badge", source_agent="cris")
        with team.ctx.write() as connection:
            here = team.ctx.workspace_id
            board = directory.find_channel(connection, here, "slack:GBOARD")
            ana = directory.find_actor(connection, here, "terminal:ana")
            directory.list_reader(connection, ana, add=[board.id])
        yield team


@pytest.fixture
def new(database_url):
    with Console(database_url) as fresh:
        fresh.http.app.state.formats = FORMATS
        yield fresh


@pytest.fixture
def there(database_url, tmp_path):
    with destination(database_url, tmp_path) as opened:
        yield opened


@pytest.fixture
def file(old):
    return parsed(old.ctx.seen_by(ANA))


def described(memories):
    return sorted(str([getattr(one, name) for name in KEPT]) for one in memories)


def places(ctx):
    return {one.ref: (one.name, one.is_private) for one in ctx.own_channels()}


def acting(there, viewer):
    return Importer(there.ctx.seen_by(viewer), there.folder)


@pytest.mark.parametrize("kind", ["json", "markdown"])
@pytest.mark.parametrize("door", ["console", "rest"])
def test_all_that_an_admin_exported_arrives_in_a_fresh_install(old, new, kind, door):
    saved = old.visitor("ana", "admin").http.get(f"/settings/data/export?kind={kind}").content
    ana = new.visitor("ana", "admin")
    if door == "console":
        done = ana.press(ana.get("/settings/data"), "Yes, import it", files={"file": ("a", saved)})
        assert "Added 6 Updated 0 Unchanged 0 Skipped 0" in done.text
    else:
        owned = {"owner": "terminal:ana", "server": "local", "sponsored": True}
        token = new.agent("mover", scope="admin", **owned)
        assert token.send("POST", "import", content=saved).json()["added"] == 6
        assert len(token.get("memories")) == 6

    assert len(ana.get("/?state=all").cards) == 6
    assert described(new.ws.list()) == described(old.ws.list())
    assert places(new.ctx) == places(old.ctx)
    others = new.visitor("zed", "admin").get("/?state=all")
    assert len(others.cards) == 4 and "Raises" not in others.text and SALE not in others.text
    file = parsed(new.ctx)
    savers = {line["actor"] for line in file["audit"] if line["action"] == "save"}
    assert savers == {"terminal:ana" if door == "console" else "token:mover"}
    if kind == "json":
        assert new.ws.history(4) == old.ws.history(4)
        assert file["memories"] == parsed(old.ctx)["memories"]


def test_the_chats_export_finds_the_messages_that_a_limited_export_brought(file, there):
    acting(there, ANA).file("a.json", file)
    assert acting(there, ANA).run("a.json").counts == {"unchanged": 5}
    assert there.run("slack").counts == {"unchanged": 3}


def test_a_private_channel_here_is_neither_written_to_nor_told_of(file, there):
    there.file("a.json", file)
    before, eve = there.memories(), acting(there, EVE)
    (sale,) = (row for row in file["memories"] if row["content"] == SALE)
    file["versions"] = [{name: sale[name] for name in ("title", "content", "updated_at")}]
    file["versions"][0] |= {"memory_id": sale["id"], "version": 1, "category": "message"}
    file["versions"][0] |= {name: sale[name] for name in ("tags", "source_agent", "editor")}
    file["versions"][0] |= {"relevance_score": 1, "origin": "imported"}
    sale |= {"version": 2, "content": "The sale is off"}

    known = eve.file("b.json", file)
    sale["uid"] = "0" * 32
    unknown = eve.file("b.json", file)

    assert known == unknown and known.counts == {"unchanged": 4, "skipped": 1}
    assert there.memories() == before and SALE not in eve.texts()


def test_a_private_memory_is_not_reached_from_a_public_channel(file, there):
    there.file("a.json", file)
    eve, before = acting(there, EVE), there.memories()
    (sale,) = (row for row in file["memories"] if row["content"] == SALE)
    sale |= {"channel": None, "thread": None}
    with pytest.raises(InvalidInputError, match="in another channel"):
        eve.file("b.json", file)

    file["sources"] = []
    proposal = {"id": 99, "uid": "9" * 32, "proposed": True, "amends": sale["id"]}
    file["memories"].append(sale | proposal)
    assert eve.file("b.json", file).counts == {"unchanged": 4, "skipped": 2}
    assert there.memories() == before


def test_a_file_gives_an_admin_no_say_over_settings_people_or_openness(file, there):
    Workspace(there.ctx.seen_by(ANA)).configure("language", "en")
    eve, when = acting(there, EVE), "2099-01-01T00:00:00Z"
    admins = {"channel": None, "name": "admins", "value": ["slack:UGIL"]}
    with pytest.raises(TokenScopeError):
        eve.file("a.json", file | {"settings": [admins]})
    for row in (*file["actors"], *file["channels"]):
        row |= {"name": "forged", "erased_at": when}
    for row in file["channels"]:
        row |= {"opened": True, "state": "fixed"}

    eve.file("a.json", file)

    now = parsed(there.ctx)
    assert not any(row["erased_at"] for row in (*now["actors"], *now["channels"]))
    assert [row["name"] for row in now["actors"] if row["ref"] == ANA.identity] == ["Ana"]
    assert SALE not in acting(there, Viewer("slack:UBRUNO")).texts()


@pytest.mark.parametrize("word", ["live", "direct", "archived", "chat export", "whole export"])
def test_naming_a_channel_first_gives_no_lasting_access(old, file, there, word):
    eve = acting(there, EVE)
    eve.file("a.json", file)
    (board,) = (one for one in eve.ctx.own_channels() if one.name == "board")
    open_channels.set_opened(eve.ctx, board, opened=True)

    if word == "chat export":
        there.run("slack")
    elif word == "whole export":
        there.file("whole.json", exported(old.ctx))
    else:
        installation = Installation(
            there.ctx, SimpleNamespace(name="slack"), "T1", Routes("slack"), lambda _: None
        )
        info = ChannelInfo(id="GBOARD", name="board", public=False)
        channels.record(
            installation, "GBOARD", info if word == "live" else replace(info, **{word: True}), None
        )

    assert SALE not in eve.texts()
    assert (SALE in acting(there, ANA).texts()) == word.endswith("export")


def test_a_later_token_of_the_same_name_does_not_read_what_the_first_imported(file, new):
    first = new.agent("mover", scope="admin")
    first.send("POST", "import", content=json.dumps(file))
    assert len(first.get("memories")) == 5
    tokens.revoke(new.ctx, [tokens.named(new.ctx, "mover").id])
    assert len(new.agent("mover", scope="read").get("memories")) == 4


def test_an_admin_imports_the_private_channels_of_a_chat_that_they_are_in(there, tmp_path):
    path = slack_export(tmp_path / "slack", TALK, groups=[BOARD])
    assert acting(there, EVE).run(path).counts == {"added": 2, "skipped": 1}
    assert acting(there, ANA).run(path).counts == {"added": 1, "unchanged": 2}
    assert SALE in acting(there, ANA).texts() and SALE not in acting(there, EVE).texts()


@pytest.mark.parametrize("kind", ["slack", "json", "markdown"])
def test_a_private_channel_that_was_chosen_is_never_ignored(old, new, tmp_path, kind):
    if kind == "slack":
        days = {
            path.relative_to(tmp_path).as_posix(): path for path in tmp_path.glob("slack/**/*.json")
        }
        packed = {name: path.read_bytes() for name, path in days.items()}
        saved = Importer(old.ctx, tmp_path).pack("a.zip", packed).read_bytes()
    else:
        saved = old.visitor("ana", "admin").http.get(f"/settings/data/export?kind={kind}").content
    new.says(":private board ana")
    ana, board = new.visitor("ana", "admin"), "terminal:board"
    token = new.agent(scope="admin", channels=[board])
    before = parsed(new.ctx)

    form = ana.get("/settings/data")
    refused = ana.press(form, "Yes, import it", files={"file": ("a", saved)}, channel=board)
    answer = token.send("POST", "import", content=saved, params={"channel": board})
    with pytest.raises(InvalidInputError, match="--channel"):
        Importer(new.ctx, tmp_path).file("saved", saved, channel=board)

    assert "Nothing was imported" in refused.text and "--channel" in refused.text
    assert answer.status_code == 422 and "--channel" in answer.text
    assert parsed(new.ctx) == before
