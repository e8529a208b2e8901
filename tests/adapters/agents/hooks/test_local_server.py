"""The server that hooks start when the machine has no team's."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from adapters.agents import checkouts, destination, local, private_files, status
from memory_core import Hub
from tests.support.editor import Editor
from tests.support.loopback import eventually
from tests.support.process import relembra


@pytest.mark.slow
def test_hooks_share_one_private_server_that_joins_no_chat(shop, editor, monkeypatch, closed_port):
    monkeypatch.setenv("DISCORD_TOKEN", "a.b.c")
    monkeypatch.setenv("RELEMBRA_DISCORD_API_URL", f"http://127.0.0.1:{closed_port}")
    with Hub.open() as hub:
        hub.workspace().save("Staging runs on db-c")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: Editor(shop.root, name).send("SessionStart"), "abcd"))
    folder = destination.folder(None)
    server = eventually(lambda: local.running(folder))

    assert "db-c" in eventually(lambda: editor.prompts("Where does staging run?"))
    assert server.url.startswith("http://127.0.0.1:")
    assert stat.S_IMODE((folder / local.ADDRESS).stat().st_mode) == 0o600
    assert httpx.get(f"{server.url}/api/v1/memories").status_code == 401
    assert httpx.get(f"{server.url}/healthz").json()["platforms"] == {}
    assert "already running" in relembra("local-server").stdout
    assert (local.running(folder), (folder / local.LOG).read_text()) == (server, "")

    # Only a server that starts after this has a grant for the channel.
    destination.enable(checkouts.project_at(shop.root), "terminal:secret")
    editor.reads("cart.py")
    editor.stops()
    assert local.running(folder).token != server.token
    assert status.losses(folder) == {}
    assert [one["files"] for one in json.loads(relembra("projects", "--json").stdout)] == [1]


@pytest.mark.slow
def test_an_idle_server_ends_and_leaves_no_token():
    assert relembra("local-server", "--idle", "0.2").returncode == 0
    assert not (destination.folder(None) / local.ADDRESS).exists()
    assert "There is no token" in relembra("token", "list").stdout


def test_a_dead_servers_address_is_not_trusted():
    folder, stale = destination.folder(None), {"url": "http://127.0.0.1:1", "token": "t"}
    private_files.write(folder / local.ADDRESS, stale | {"stamp": local.stamp()})
    assert local.running(folder) is None


def test_doctor_says_why_the_server_could_not_start(editor):
    private_files.replace(destination.file().with_name("config.toml"), b"langage = 'en'")
    editor.reads("cart.py")
    assert editor.prompts("Where is the total?") == ""
    eventually(lambda: status.outage(destination.folder(None)))
    said = relembra("doctor").stdout
    assert "it could not start (relembra: " in said
    assert "events stuck: 1" in said
