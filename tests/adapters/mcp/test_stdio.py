"""What `relembra mcp` fills in, what it keeps on the machine, and how forwarding fails."""

import asyncio

import pytest
from aiohttp import web

from adapters.agents import checkouts, destination
from adapters.mcp import proxy
from memory_core import Hub
from memory_core.admin import tokens
from memory_core.config import Config
from tests.support.loopback import Loopback
from tests.support.repositories import Repository, write

BOARD = "slack:CBOARD"
SHOP = "example.com/acme/shop"
FAILURE = "KeyError: 'token'"


def enable(folder, channel="public"):
    destination.enable(checkouts.project_at(folder), channel)


def local_fix():
    with Hub.open() as hub:
        (fix,) = hub.workspace().brain.fixes(FAILURE)
    return fix


async def test_paths_are_stored_as_the_repository_spells_them(started_in, shop, tmp_path):
    write(shop, {"src/near.py": "", "src/both.py": "", "both.py": ""})
    other = Repository.create(tmp_path / "other").root
    files = [f"{shop}/src/a.py", "src\\b.py", "near.py", "both.py", "./src/a.py"]
    strays = [f"{other}/x.py", "../../x.py", "uv.lock", "node_modules/x.js"]

    async with started_in(shop / "src") as agent:
        said = await agent.calls("resolve", error=FAILURE, files=strays + files, project="guess")
        assert "No path was taken" in await agent.is_refused("record", files=strays)
        assert "NUL" in await agent.is_refused("related", path="/a\0")
        listed = (await agent.client.list_tools()).tools

    assert "Paths left out: 4." in said
    assert set(local_fix().files) == {"src/a.py", "src/b.py", "src/near.py", "both.py"}
    assert local_fix().project == SHOP
    assert not {"project", "session"} & {n for t in listed for n in t.input_schema["properties"]}


async def test_started_outside_any_repository_a_call_points_to_one(started_in, shop, tmp_path):
    async with started_in(tmp_path / "home") as agent:
        await agent.calls("resolve", error=FAILURE, files=[f"{shop}/src/a.py"])
        await agent.calls("record", files=["src/a.py", "b.py"], context="login", project=str(shop))
        assert "[file] b.py (" in await agent.calls("related", path=f"{shop}/src/a.py")
        assert f"[file] b.py in {SHOP} (" in await agent.calls("recall", query="login")

    assert (local_fix().project, local_fix().files) == (SHOP, ("src/a.py",))


async def test_each_process_is_one_work_session(started_in, shop):
    async with started_in(shop) as agent, started_in(shop) as other:
        await agent.calls("record", files=["cart.py"])
        await other.calls("record", files=["docs/far.md"])
        await agent.calls("record", files=["lib/tax.py"])
        found = await other.calls("related", path="cart.py")

    assert "lib/tax.py" in found and "far.md" not in found


async def test_a_repositorys_channel_is_the_only_private_one_in_reach(started_in, shop, tmp_path):
    enable(shop, BOARD)
    with Hub.open() as hub:
        hub.workspace().save("Raises land in March", channel="slack:CPAYROLL")

    async with started_in(shop) as inside, started_in(tmp_path / "home") as outside:
        only = f"Only those who can read {BOARD}"
        assert only in await inside.calls("memory_save", content="Raises are frozen")
        assert only in await inside.calls("resolve", error=FAILURE, note="Read the header")
        found = await inside.calls("memory_search", query="raises")
        assert "frozen" in found and "March" not in found
        refusal = await inside.is_refused("memory_save", content="x", channel="slack:CPAYROLL")
        assert "slack:CPAYROLL, which you can't read" in refusal
        assert "No memory" in await outside.calls("memory_search", query="raises")
        assert "No fix" in await outside.calls("error", error=FAILURE)


async def test_only_an_enabled_repository_reports_to_the_team(team, started_in, shop, tmp_path):
    team.becomes_the_destination()
    team.ws.save("Deploys go out on Tuesdays")
    reports = {
        "record": {"files": ["src/a.py"]},
        "related": {"path": "src/a.py"},
        "error": {"error": FAILURE},
        "resolve": {"error": FAILURE, "note": "x", "channel": "public", "project": SHOP},
    }

    async with started_in(shop) as agent, started_in(tmp_path / "home") as outside:
        for name, arguments in reports.items():
            assert "relembra projects enable" in await agent.is_refused(name, **arguments)
            assert "enabled repository" in await outside.is_refused(name, **arguments)
        assert not any(team.bodies)

        assert "Tuesdays" in await agent.calls("memory_search", query="deploys", session="mine")
        assert "Created" in await agent.calls("memory_save", content="Lunch is at noon")
        await agent.calls("recall", query="login")
        await agent.calls("predict_next")
        assert not [word for word in (b"shop", b"session") if word in b"".join(team.bodies)]

        enable(shop)
        for name, arguments in reports.items():
            await agent.calls(name, **arguments)
        await agent.calls("record", files=[f"{shop}/src/b.py"])
        assert str(tmp_path).encode() not in b"".join(team.bodies)

        destination.disable(checkouts.project_at(shop))
        assert "not enabled" in await agent.is_refused("record", files=["src/a.py"])


async def test_a_token_of_another_workspace_is_refused_in_a_repository(
    team, started_in, shop, monkeypatch
):
    ours = team.chat.runtime.context("finanças 100%")
    destination.remember(destination.Team(team.url, tokens.issue(ours, "laptop")))
    destination.enable(checkouts.project_at(shop), "public", "finanças 100%")

    async with started_in(shop) as agent:
        await agent.calls("record", files=["src/a.py"])
        monkeypatch.setenv("RELEMBRA_TOKEN", team.token())
        assert "enabled for another" in await agent.is_refused("record", files=["src/a.py"])
        assert "enabled for another" in await agent.is_refused("memory_save", content="Raises")

    assert team.ws.list() == []


@pytest.mark.parametrize(("channel", "teaches"), [("public", True), (BOARD, False)])
async def test_only_a_public_repositorys_searches_teach(team, started_in, shop, channel, teaches):
    team.becomes_the_destination()
    enable(shop, channel)
    team.ws.save("Deploys go out on Tuesdays")
    before = team.ws.search("deploys release", threshold=0)[0].score

    async with started_in(shop) as agent:
        assert "[#1]" in await agent.calls("memory_search", query="deploys Tuesdays release")
        await agent.calls("memory_get", id=1)

    assert (team.ws.search("deploys release", threshold=0)[0].score > before) == teaches


async def test_a_write_that_the_token_cant_make_in_private_is_not_made_public(
    team, started_in, shop
):
    team.becomes_the_destination()
    enable(shop, BOARD)

    async with started_in(shop) as agent:
        refusal = await agent.is_refused("memory_save", content="Raises are frozen")

    assert f"{BOARD}, which you can't read" in refusal
    assert team.ws.list() == []


@pytest.mark.parametrize("route", ["http", "local", "forwarded"])
async def test_a_password_is_neither_sent_nor_kept(team, started_in, shop, tmp_path, caplog, route):
    caplog.set_level("INFO")
    command = "PGPASSWORD=exemplo123 psql -h db"
    failure = f"$ {command}\npsql: error: connection to server failed"
    if route == "forwarded":
        team.becomes_the_destination()
        enable(shop)

    async with team.agent() if route == "http" else started_in(shop) as agent:
        said = [
            await agent.calls("memory_save", content=failure, title=command, tags=[command]),
            await agent.calls("memory_update", id=1, content=f"Run {command}", key=command),
            await agent.calls("memory_search", query=command),
            await agent.calls("memory_get", id=1),
            await agent.calls("memory_context", query=command),
            await agent.calls("record", files=["db.py"], tool=command, context=command),
            await agent.calls("resolve", error=failure, note=command),
            await agent.calls("error", error=failure),
            await agent.is_refused("memory_get", id=command),
        ]
        kept = b"".join(file.read_bytes() for file in tmp_path.rglob("*.db*"))

    assert "Secrets in it are masked" in said[0]
    assert b"PGPASSWORD=[redacted]" in kept and b"exemplo123" not in kept
    assert "exemplo123" not in "".join([*said, caplog.text])
    assert (b"exemplo123" in b"".join(team.bodies)) == (route == "http")


class Elsewhere(Loopback):
    """What may stand where the team's server should."""

    def routes(self):
        return [web.post("/{kind}/mcp", self.answer)]

    async def answer(self, request):
        match request.match_info["kind"]:
            case "silent":
                await asyncio.Event().wait()
            case "dropping":
                request.transport.close()
            case "moved":
                return web.Response(status=307, headers={"Location": "/followed/mcp"})
            case "busy":
                return web.json_response({"detail": "Try again in 3 s."}, status=429)
            case "json":
                return web.json_response(["hello"])
            case status if status.isdigit():
                return web.Response(status=int(status), text="<h1>No</h1>")
        return web.Response(text="<h1>Welcome</h1>", content_type="text/html")


async def test_each_failure_to_forward_says_why_and_never_falls_back(
    team, started_in, shop, closed_port, monkeypatch
):
    async def saving(url, token="rlb_secret"):
        destination.remember(destination.Team(url, token))
        said = await agent.is_refused("memory_save", content="Lunch is at noon")
        assert "secret" not in said
        return said

    with Elsewhere() as other:
        async with started_in(shop) as agent:
            assert "Nothing was sent" in await saving(f"http://127.0.0.1:{closed_port}")
            assert "does not accept the token" in await saving(team.url)
            assert "there is no token" in await saving(team.url, "")
            assert "token is malformed" in await saving(team.url, "rlb_secret\né")
            for url in ("127.0.0.1:1", "http://ana:secret@127.0.0.1", "http://127.0.0.1:99999"):
                assert "is not like https://" in await saving(url)
            for kind, cause in {
                "421": "RELEMBRA_PUBLIC_URL",
                "502": "answered 502",
                "busy": "answered 429 (Try again in 3 s)",
                "moved": "a redirect",
                "page": "not a Relembra server",
                "json": "not a Relembra server",
                "dropping": "connection broke. It may have carried the call out",
            }.items():
                assert cause in await saving(f"{other.url}/{kind}")
            with monkeypatch.context() as patch:
                patch.setattr(proxy, "SECONDS", 0.2)
                assert "did not answer in 0.2 s" in await saving(f"{other.url}/silent")
            destination.file().write_text("{")
            assert "is damaged" in await agent.is_refused("stats")

            destination.file().unlink()
            team.becomes_the_destination()
            monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed_port}")
            assert "Too long" in await agent.is_refused("memory_save", content="x " * 2_500_000)
            assert "Created memory 1" in await agent.calls("memory_save", content="Lunch")

    assert not (Config.load().data_dir / "relembra.db").exists()


async def test_a_broken_config_is_told_to_the_agent_until_it_is_mended(
    started_in, shop, monkeypatch
):
    monkeypatch.setenv("RELEMBRA_LANGUAGE", "klingon")

    async with started_in(shop) as agent:
        assert "RELEMBRA_LANGUAGE is not valid" in await agent.is_refused("stats")
        monkeypatch.delenv("RELEMBRA_LANGUAGE")
        assert "Memories: 0" in await agent.calls("stats")


async def test_outside_a_repository_nothing_is_public_by_default_beside_a_private_one(
    started_in, shop, tmp_path
):
    enable(shop, BOARD)

    async with started_in(tmp_path / "home") as agent:
        assert BOARD in await agent.is_refused("memory_save", content="Raises are frozen")
        assert BOARD in await agent.is_refused("resolve", error=FAILURE, note="Read the header")
        assert "not recorded" in await agent.calls("error", error=FAILURE)
        await agent.calls("memory_save", content="Raises are frozen", channel=BOARD)
        await agent.calls("memory_save", content="Lunch is at noon", channel="public")

    with Hub.open() as hub:
        assert [one.channel for one in hub.workspace().list()] == [None, BOARD]


async def test_of_a_pasted_output_only_the_error_is_forwarded(team, started_in, shop):
    team.becomes_the_destination()
    enable(shop)
    output = f"DB_HOST=quokka.internal\nstarting on quokka\n{FAILURE}"

    async with started_in(shop) as agent:
        await agent.calls("resolve", error=output, note="Read the header")
        assert "Read the header" in await agent.calls("error", error=output)

    assert b"quokka" not in b"".join(team.bodies)
