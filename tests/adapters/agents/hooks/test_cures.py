"""Cures, from the installed hook to the real server and on to the next agent."""

import json

from adapters.agents import checkouts, destination
from memory_core import Brain, Step
from tests.support.editor import Editor
from tests.support.process import relembra

NO_PYTHON = "/bin/bash: line 1: python: command not found"
NO_YAML = "ModuleNotFoundError: No module named 'yaml'"


def test_a_cure_is_told_once_wherever_the_failure_shows_and_gains_by_working(team, editor, shop):
    assert editor.fails("python cart.py --password hunter2", NO_PYTHON) == ""
    editor.runs("python3 tax.py", "2")
    editor.stops()

    second = Editor(shop.root, "s2")
    assert second.fails("python2 cart.py", NO_PYTHON.replace("python", "python2")) == ""
    told = second.runs("python -m pytest 2>&1 | tail", "(eval):1: command not found: python")
    assert "[fix] python: command not found was fixed before (laptop; " in told
    assert told.endswith("67% sure; worked once)\n> Next step: use `python3`.\n</team-memory>")
    assert second.fails("python tax.py", NO_PYTHON) == ""
    second.runs("python3 -m pytest", "1 passed")
    second.stops()
    assert "75% sure; worked 2 times" in Editor(shop.root, "s3").fails("python a.py", NO_PYTHON)


def test_a_cure_that_was_followed_and_failed_gives_way_to_the_next(team, editor, shop):
    editor.fails("python3 cart.py", NO_YAML)
    editor.runs(".venv/bin/python cart.py", "2")
    editor.stops()

    second = Editor(shop.root, "s2")
    assert "use `.venv/bin/python`" in second.fails("python3 cart.py", NO_YAML)
    second.fails(".venv/bin/python cart.py", NO_YAML)
    second.runs("pip install pyyaml && python3 cart.py", "2")
    second.stops()
    told = Editor(shop.root, "s3").fails("python3 tax.py", NO_YAML)
    assert "run `pip install pyyaml`" in told and ".venv" not in told


def test_a_repository_from_before_cures_sends_no_steps_until_it_is_enabled_again(
    team, editor, shop, monkeypatch
):
    stored = json.loads(destination.file().read_text())
    for choice in stored["projects"][destination.team().url].values():
        del choice["steps"]
    destination.file().write_text(json.dumps(stored))
    monkeypatch.chdir(shop.root)
    for command in (["doctor"], ["projects"], ["install", "cursor"]):
        done = relembra(*command)
        assert "so it teaches only edits" in " ".join((done.stdout + done.stderr).split())

    def cured(session):
        editor = Editor(shop.root, session)
        editor.fails("python cart.py", NO_PYTHON)
        editor.runs("python3 cart.py", "2")
        editor.stops()
        return [fix.steps for fix in Brain(team).fixes(NO_PYTHON)]

    assert cured("s1") == []
    assert "the names of programs" in " ".join(relembra("projects", "enable").stdout.split())
    assert cured("s2") == [(Step("use", "python3"),)]
    assert destination.sends_steps(None, checkouts.project_at(shop.root))
