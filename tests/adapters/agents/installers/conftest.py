import os
import sys
import uuid
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import httpx
import pytest

from adapters.agents import destination, private_files, spool
from adapters.cli.main import main
from memory_core.admin import tokens
from memory_core.config import Config
from memory_core.runtime import Runtime
from tests.conftest import isolate
from tests.support.loopback import eventually
from tests.support.process import PROGRAM, Server
from tests.support.repositories import Repository


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The team's, on a machine of its own."""
    folder = tmp_path_factory.mktemp("server")
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as elsewhere:
            isolate(folder, elsewhere)
            runtime = stack.enter_context(closing(Runtime(Config.load())))
            running = stack.enter_context(Server(folder))
        yield SimpleNamespace(
            address=running.url.removesuffix("/healthz"),
            token=lambda name, workspace="default", **options: tokens.issue(
                runtime.context(workspace), name, **options
            ),
            stored=lambda: b"".join(f.read_bytes() for f in folder.rglob("*") if f.is_file()),
        )


@pytest.fixture
def team(server, cli):
    """A workspace that knows one decision. `team.install(CLIENT)` connects this machine to it."""
    token = server.token("laptop", uuid.uuid4().hex)
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"{server.address}/api/v1", headers=headers, timeout=60) as api:
        api.post("/memories", json={"content": "Checkout deploys go out on Tuesdays"})

        def install(client):
            done = cli("install", client, "--url", server.address, "--token", token)
            assert done.code == 0, done.err

        def fixes(error):
            asked = {"session": "other", "project": "example.com/team/shop", "error": error}
            return api.post("/briefing", json=asked).json()["text"]

        yield SimpleNamespace(install=install, fixes=fixes)
    lock = destination.folder(destination.team()) / spool.FLUSH_LOCK
    eventually(lambda: not private_files.is_locked(lock), "the last flush")


@pytest.fixture
def home(scratch_environment):
    return Path.home()


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """The repository that commands are typed in."""
    made = Repository.create(tmp_path / "shop", remote="https://example.com/team/shop.git")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def cli(shop, capsys):
    """`relembra` in this process, so that a test can break the disk under it."""

    def run(*arguments, program=PROGRAM):
        with (
            patch.dict(os.environ),
            patch.object(sys, "argv", [str(program), *map(str, arguments)]),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code, out=out, err=err)

    return run
