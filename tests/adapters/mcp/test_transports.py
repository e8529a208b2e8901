"""The official client against the real programs, and what HTTP lets in."""

import json
import logging
import os
import subprocess
import sys

import httpx
import pytest

from adapters.agents import checkouts, destination
from adapters.cli.server.serve import announce
from memory_core.admin import tokens
from memory_core.config import Config
from tests.support.agent import over_http, over_stdio
from tests.support.process import PROGRAM, Server, relembra

VERSIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
READS = """memory_search memory_get memory_context memory_digest who_knows recall related
    predict_next stats""".split()
ADDS = ["memory_save", "record", "error", "resolve"]
DESTROYS = ["memory_update", "memory_forget", "decay"]
STATS = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "stats"}}


async def uses_every_tool(agent, mode, **place):
    assert agent.client.protocol_version == VERSIONS[mode]
    listed = (await agent.client.list_tools()).tools
    assert {
        one.name: (one.annotations.read_only_hint, one.annotations.destructive_hint)
        for one in listed
    } == {name: (name in READS, name in DESTROYS) for name in READS + ADDS + DESTROYS}
    assert sum(len(one.model_dump_json(exclude_none=True)) for one in listed) < 8000

    saved = await agent.calls("memory_save", content="A autenticação usa db-a", tags=["infra"])
    assert saved == "Created memory 1. Everyone on the team can see it."
    assert "> A autenticação usa db-a" in await agent.calls("memory_search", query="autenticacao")
    assert "version 2" in await agent.calls("memory_update", id=1, content="Auth uses db-b")
    assert "> Auth uses db-b\n(version 2; tags infra)" in await agent.calls("memory_get", id=1)
    assert "[#1]" in await agent.calls("memory_context", query="auth db-b")
    assert "Nobody else" in await agent.calls("who_knows", query="auth db-b")
    assert "nothing to tell" in await agent.calls("memory_digest", period="yesterday")
    assert "Memories: 1," in await agent.calls("stats")
    assert "Forgot memory 1" in await agent.calls("memory_forget", id=1)
    assert "There is no memory 1" in await agent.is_refused("memory_get", id=1)

    work = place | ({"session": "s1"} if place else {})
    for tool in ("Grep", "Read", "Grep"):
        said = await agent.calls(
            "record", files=["src/auth.py", "src/jar.py"], tool=tool, context="fix login", **work
        )
        assert said == "Recorded 1 tool and 2 files."
    assert "[file] src/auth.py (" in await agent.calls("recall", query="login", **place)
    assert "[file] src/jar.py (" in await agent.calls("related", path="src/auth.py", **place)
    assert (await agent.calls("predict_next", **work)).splitlines()[2].startswith("[tool] Read (")

    failure = {"error": "KeyError: 'token'", **work}
    assert "No fix is known" in await agent.calls("error", **failure)
    assert "[file] src/auth.py" in await agent.calls("error", **failure)
    await agent.calls("resolve", files=["src/auth.py"], note="Read the header", **failure)
    assert "> Read the header\n> Files: src/auth.py" in await agent.calls("error", **failure)
    assert "Links: 0." in await agent.calls("decay")


@pytest.mark.slow
@pytest.mark.parametrize("mode", VERSIONS)
async def test_every_tool_over_http(tmp_path, mode):
    token = relembra("token", "create", "kiro").stdout.strip()
    with Server(tmp_path) as server:
        url = server.url.removesuffix("/healthz")
        async with over_http(url, token, mode) as agent:
            await uses_every_tool(agent, mode, project="example.com/acme/shop")
    assert f"The API is at {url}/api/v1, and MCP at {url}/mcp" in server.log
    assert "PUBLIC_URL" not in server.log


@pytest.mark.parametrize("mode", VERSIONS)
async def test_every_tool_over_stdio(shop, mode):
    async with over_stdio(shop, mode) as agent:
        await uses_every_tool(agent, mode)


@pytest.mark.parametrize("mode", VERSIONS)
async def test_every_tool_forwarded_to_the_team(team, database_url, shop, mode, monkeypatch):
    monkeypatch.setenv("RELEMBRA_URL", team.url)
    destination.enable(checkouts.project_at(shop), "public")

    async with over_stdio(shop, mode, RELEMBRA_TOKEN=team.token("laptop")) as agent:
        await uses_every_tool(agent, mode)

    (fix,) = team.ws.brain.fixes("KeyError: 'token'")
    assert (fix.author, fix.project) == ("laptop", "example.com/acme/shop")
    assert not (Config.load().data_dir / "relembra.db").exists()


def test_stdout_holds_only_the_protocol_and_forwarding_loads_no_core(shop, closed_port):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "editor", "version": "1"}
    opening = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}
    environment = {"RELEMBRA_URL": f"http://127.0.0.1:{closed_port}", "RELEMBRA_TOKEN": "rlb_1"}
    log = shop.with_name("stderr")
    with (
        log.open("w") as stderr,
        subprocess.Popen(
            [sys.executable, "-X", "importtime", PROGRAM, "mcp"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            cwd=shop,
            env=os.environ | environment,
        ) as process,
    ):
        for request in (opening, STATS):
            print(json.dumps(request), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert answer["id"] == request["id"]
        assert process.communicate(timeout=60)[0] == ""

    assert "can't be reached" in answer["result"]["content"][0]["text"]
    assert process.returncode == 0
    assert "adapters.mcp.proxy" in log.read_text()
    assert not {"sqlalchemy", "numpy", "Traceback"} & set(log.read_text().split())


def test_help_does_not_load_the_sdk():
    done = relembra("mcp", "--help", PYTHONPROFILEIMPORTTIME="1")

    assert "stdio" in done.stdout
    assert "adapters.cli.commands.mcp" in done.stderr
    assert not {"mcp", "httpx2", "sqlalchemy"} & set(done.stderr.split())


def post(team, token, **headers):
    headers |= {"Accept": "application/json, text/event-stream"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.post(f"{team.url}/mcp", json=STATS, headers=headers, timeout=60)


def test_http_takes_a_live_token(team):
    token = team.token()
    assert post(team, token).status_code == 200

    tokens.revoke(team.chat.ctx, [tokens.named(team.chat.ctx, "kiro").id])

    for refused in (post(team, one) for one in (None, "rlb_unknown", token)):
        assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_http_answers_only_to_loopback_and_the_public_name(team):
    token = team.token()

    for host in ("memory.example.com", "Memory.Example.com:443", "localhost", "[::1]:8420"):
        assert post(team, token, Host=host).status_code == 200
    for host in ("example.com", "memory.example.com.example.org"):
        assert post(team, token, Host=host).status_code == 421
    assert post(team, token, Origin="https://memory.example.com").status_code == 200
    assert post(team, token, Origin="https://example.org").status_code == 403


def test_listening_beyond_loopback_without_a_public_url_is_warned_of(caplog):
    caplog.set_level(logging.INFO, "adapters")

    announce(Config(public_url="https://memory.example.com"), "::", 8420)
    assert caplog.messages == [
        "The API is at https://memory.example.com/api/v1, and MCP at https://memory.example.com/mcp",
        "The console is at https://memory.example.com. `relembra console` prints a link to sign in",
        "Health is at http://[::]:8420/healthz",
    ]

    announce(Config(), "0.0.0.0", 8420)
    assert "RELEMBRA_PUBLIC_URL is not set" in caplog.text


@pytest.mark.parametrize("version", [None, *VERSIONS.values()])
@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_http_has_no_stream_to_open_and_no_session_to_end(team, method, version):
    headers = {"Authorization": f"Bearer {team.token()}", "Accept": "text/event-stream"}
    headers |= {"MCP-Protocol-Version": version} if version else {}

    with httpx.stream(method, f"{team.url}/mcp", headers=headers, timeout=60) as answer:
        assert (answer.status_code, answer.headers.get("Allow")) == (405, "POST")


@pytest.mark.parametrize(
    ("method", "version", "headers", "status", "code"),
    [
        ("tools/call", "2026-07-28", {"Mcp-Session-Id": "old"}, 200, None),
        ("tools/call", "2026-07-28", {"Mcp-Name": "decay"}, 400, -32020),
        ("tools/call", "2026-07-28", {"Mcp-Method": "tools/list"}, 400, -32020),
        ("tools/call", "2099-01-01", {}, 400, -32022),
        ("tools/rename", "2026-07-28", {}, 404, -32601),
    ],
)
def test_http_holds_a_request_to_its_headers(team, method, version, headers, status, code):
    meta = {"protocolVersion": version, "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}
    request = STATS | {"method": method, "params": {"name": "stats", "_meta": meta}}
    sent = {"MCP-Protocol-Version": version, "Mcp-Method": method, "Mcp-Name": "stats", **headers}
    sent |= {"Authorization": f"Bearer {team.token()}"}
    sent |= {"Accept": "application/json, text/event-stream"}

    answer = httpx.post(f"{team.url}/mcp", json=request, headers=sent, timeout=60)

    assert (answer.status_code, answer.json().get("error", {}).get("code")) == (status, code)
    assert "Mcp-Session-Id" not in answer.headers
