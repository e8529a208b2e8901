"""The product as pip installs it, away from the checkout and from the tests' own libraries."""

import json
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import httpx
import pytest

from adapters.cli.commands.install import Client
from tests.memory_core.store.formats.fixtures import FORMATS, unpack
from tests.packaging.project import PACKAGES, PROJECT
from tests.support.agent import over_http
from tests.support.editor import Editor, hook
from tests.support.loopback import eventually
from tests.support.process import Server, relembra
from tests.support.repositories import Repository

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("installed")]

IMPORT_ALL = """
import importlib, pkgutil, sys
for name in sys.argv[1:]:
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
        print(importlib.import_module(module.name).__file__)
"""
PAGES = ("/", "/?q=staging", "/memories/1", "/review", "/statistics", "/brain", "/settings")


def test_every_module_imports_with_the_declared_libraries_alone(installed):
    command = [installed / "bin/python", "-I", "-c", IMPORT_ALL, *PACKAGES]

    files = subprocess.check_output(command, text=True).splitlines()

    assert {Path(file).is_relative_to(installed) for file in files} == {True}


def test_help_loads_nothing_but_what_draws_it():
    done = relembra("--help", PYTHONPROFILEIMPORTTIME="1")

    loaded = {name.partition(".")[0] for name in re.findall(r"\| +([\w.]+)$", done.stderr, re.M)}
    heavy = """aiohttp alembic bot discord fastapi httpx httpx2 huggingface_hub jinja2 mcp numpy
        onnx onnxruntime openai prometheus_client pydantic pymysql slack_bolt slack_sdk sqlalchemy
        starlette tokenizers uvicorn watchfiles yaml"""
    assert ("serve" in done.stdout, "typer" in loaded) == (True, True)
    assert loaded & set(heavy.split()) == set()
    assert relembra("--version").stdout == f"relembra {PROJECT['version']}\n"


def test_the_demo_plays_with_the_default_model_and_language(local_model):
    done = relembra("chat", "--demo", RELEMBRA_EMBEDDING_MODEL="")

    assert (done.returncode, done.stderr) == (0, "")
    assert "db-c" in done.stdout.partition("@relembra")[2]


async def test_a_server_upgrades_the_oldest_database_and_serves_it(tmp_path, monkeypatch):
    file = unpack(FORMATS[0], tmp_path / "team.db")
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", f"sqlite:///{file}")

    with Server(tmp_path) as server:
        address = server.url.removesuffix("/healthz")
        with httpx.Client(base_url=address, follow_redirects=True, timeout=60) as browser:
            form = browser.get(relembra("console").stdout.strip()).text
            browser.post("/sign-in", data=dict(re.findall(r'name="(\w+)" value="([^"]*)"', form)))
            pages = {path: browser.get(path).raise_for_status().text for path in PAGES}
            assets = set(re.findall(r'"(/static/[^"#]+)', "".join(pages.values())))
            assert {browser.get(asset).status_code for asset in assets} == {200}
            assert "relembra_database_up 1.0" in browser.get("/metrics").text
        async with over_http(address, relembra("token", "create", "kiro").stdout.strip()) as agent:
            assert "db-c" in await agent.calls("memory_search", query="staging")

    assert "Staging runs on db-c" in pages["/memories/1"]
    assert {Path(asset).suffix for asset in assets} == {".css", ".js", ".svg"}


@pytest.mark.parametrize("client", list(Client))
def test_an_installer_names_the_installed_programs(installed, client):
    done = relembra("install", client)

    assert done.returncode == 0, done.stderr
    files = (file for file in Path.home().rglob("*") if file.is_file())
    written = "".join(file.read_text(encoding="utf-8") for file in files)
    assert f"{installed}/bin/relembra" in written
    assert str(Path(sys.executable).parent) not in written


def test_the_hook_that_an_installer_wrote_briefs_a_prompt(tmp_path, monkeypatch):
    shop = Repository.create(tmp_path / "shop", remote="git@example.com:team/shop.git")
    monkeypatch.chdir(shop.root)
    relembra("save", "Staging runs on db-c")
    token = relembra("token", "create", "laptop").stdout.strip()

    with Server(tmp_path) as server:
        address = server.url.removesuffix("/healthz")
        relembra("install", "claude-code", "--url", address, "--token", token)
        settings = json.loads((Path.home() / ".claude/settings.json").read_text())
        (written,) = settings["hooks"]["UserPromptSubmit"][0]["hooks"]
        event = json.dumps(
            Editor(shop.root).event("UserPromptSubmit", prompt="Staging runs where?")
        )
        run = partial(
            subprocess.check_output, written["command"], shell=True, input=event, text=True
        )
        # A hook says nothing rather than wait for a slow server.
        assert "db-c" in eventually(run)


@pytest.fixture
def namesakes(tmp_path):
    """A user's own project, whose modules are named like ours and like our libraries."""
    (tmp_path / "theirs/adapters").mkdir(parents=True)
    for name in ("adapters/__init__", "bot", "memory_core", "typer", "json"):
        (tmp_path / f"theirs/{name}.py").write_text("raise SystemExit('The wrong module.')")
    return tmp_path / "theirs"


@pytest.mark.parametrize("spelling", ["{theirs}", "theirs/", "{theirs}:{ours}", ":/nowhere"])
def test_the_programs_ignore_namesakes_on_pythonpath(installed, namesakes, spelling):
    (ours,) = installed.glob("lib/*/site-packages")
    path = spelling.format(theirs=namesakes, ours=ours)

    chat = relembra("chat", typed="/memory-save Staging runs on db-c\n", PYTHONPATH=path)
    hooked = hook(b"[]", PYTHONPATH=path)

    assert (chat.returncode, chat.stderr) == (0, "")
    assert "db-c" in relembra("get", 1, PYTHONPATH=path).stdout
    assert hooked.stderr == b"relembra-hook: its input is not a JSON object in UTF-8\n"


def test_an_installation_that_only_pythonpath_leads_to_still_runs(installed, namesakes):
    (ours,) = installed.glob("lib/*/site-packages")
    (namesakes / "json.py").unlink()
    command = [installed / "bin/python", "-S", installed / "bin/relembra", "--version"]
    environment = os.environ | {"PYTHONPATH": f"{namesakes}:{ours}"}

    assert subprocess.check_output(command, env=environment, text=True).startswith("relembra ")


def test_a_search_loads_nothing_that_only_other_commands_need(sqlite_url):
    relembra("save", "The VPN expires in March", RELEMBRA_DATABASE_URL=sqlite_url)

    done = relembra("search", "vpn", RELEMBRA_DATABASE_URL=sqlite_url, PYTHONPROFILEIMPORTTIME="1")

    loaded = set(re.findall(r"\| +([\w.]+)$", done.stderr, re.M))
    ours = "brain llm.openai_chat memories.write recaps.recap summaries.extractive".split()
    others = "alembic bot httpx huggingface_hub onnx openai rich yaml".split()
    assert ("#1  The VPN" in done.stdout, "memory_core.context" in loaded) == (True, True)
    assert loaded & {*others, *(f"memory_core.{name}" for name in ours)} == set()


def test_the_program_collects_garbage_as_usual_once_it_has_started():
    script = """
import gc, relembra_programs
usual = gc.get_threshold()
relembra_programs._put_off_garbage_collection()
before, objects = gc.get_threshold(), [[] for _ in range(300_000)]
print(before == usual, gc.get_threshold() == usual, gc.callbacks)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False True []\n"
