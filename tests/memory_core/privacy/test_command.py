import json

import pytest
from typer.testing import CliRunner

from adapters.cli.commands import erase
from memory_core.errors import InvalidInputError
from tests.support.erasing import thread
from tests.support.process import relembra
from tests.support.traces import traces


@pytest.fixture
def run(lite, sqlite_url, monkeypatch):
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    monkeypatch.setenv("RELEMBRA_LANGUAGE", "en")
    thread(lite)
    return lambda *arguments: CliRunner().invoke(erase.app, arguments)


def test_it_shows_the_counts_and_erases_only_when_told_to(lite, run):
    unasked = relembra("erase", "--person", "Ana")
    assert unasked.returncode == 1 and "Memories: 1\n  Summaries: 1" in unasked.stderr
    assert "Add --yes" in unasked.stderr and "--anonymise" in unasked.stderr
    assert json.loads(run("--channel", "#general", "--dry-run", "--json").stdout)["memories"] == 2
    assert len(lite.contents()) == 3

    done = relembra("erase", "--person", "terminal:ana", "--yes")

    assert done.stdout.startswith("Erased terminal:ana:")
    assert traces(lite.ctx, "quokka") == []
    assert "quokka" not in lite.says("/memory-search invoices quokka release").partition("”")[2]


def test_a_workspace_is_anonymised_or_erased_when_it_is_named(lite, run):
    assert run("--yes").exit_code == 2
    assert run("--person", "ana", "--channel", "general", "--yes").exit_code == 2

    assert run("--workspace", "default", "--anonymise", "--yes").exit_code == 0
    assert [one.source_agent for one in lite.ws.list()] == ["anonymous"] * 3
    assert run("--workspace", "default", "--yes").exit_code == 0
    assert lite.contents() == []


@pytest.mark.parametrize("option", ["--person", "--channel"])
@pytest.mark.parametrize("name", ["", "nobody"])
def test_an_unknown_name_erases_nothing(lite, run, option, name):
    refused = run(option, name, "--workspace", "default", "--yes").exception

    assert isinstance(refused, InvalidInputError) and repr(name) in str(refused)
    assert len(lite.contents()) == 3
