import os
import re
import subprocess
from pathlib import Path

import httpx
import pytest

from adapters.terminal.chat import demo_language
from memory_core.config import Config
from tests.support.console import LINK
from tests.support.process import PROGRAM, relembra
from tests.support.story import THREAD


@pytest.mark.parametrize(
    ("language", "offer", "decision", "nothing"),
    [
        ("pt-BR", "1=sim 2=não", "**Solução**\n  - bruno: Esquece o pool maior.", "Não achei nada"),
        (
            "en",
            "1=yes 2=no",
            "**Fix**\n  - bruno: Scratch that bigger pool.",
            "I found nothing",
        ),
    ],
)
def test_the_demo_plays_the_story_on_a_scratch_database(
    local_model, language, offer, decision, nothing
):
    done = relembra("chat", "--demo", RELEMBRA_LANGUAGE=language, RELEMBRA_EMBEDDING_MODEL="local")

    story, search, outsider, insider = done.stdout.split("/memory-search")
    assert (offer in story, decision in story) == (True, True)
    results, hint = search.split("size 10 overflow 20")
    assert ("#5 · " in results, "services/checkout/payment.py" in hint) == (True, True)
    assert (nothing in outsider, "#6 · " in insider) == (True, True)
    answer = insider.split("@relembra")[1]
    assert ("[1] #8" in answer, "db-c" in answer, "db-a" in answer) == (True, True, False)
    hinted = done.stdout.partition("+📌")[2].partition("diego #general>")[2]
    assert (hinted.count("relembra → diego"), hinted.count("WireGuard")) == (2, 2)
    assert not Path(os.environ["XDG_DATA_HOME"]).exists()


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "en_GB.UTF-8"}, "en"),
        ({"LANG": "pt_PT.UTF-8"}, "pt-BR"),
        ({"LANG": "C.UTF-8"}, "en"),
        ({"LANG": "de_DE.UTF-8"}, "pt-BR"),
        ({"LANG": "en_US.UTF-8", "LC_ALL": "pt_BR.UTF-8"}, "pt-BR"),
        ({"LANG": "de_DE.UTF-8", "LANGUAGE": "de:en_US:pt"}, "en"),
        ({"LANG": "en_US.UTF-8", "RELEMBRA_LANGUAGE": "pt-BR"}, "pt-BR"),
    ],
)
def test_the_demo_speaks_the_terminals_language_unless_one_is_set(monkeypatch, variables, language):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    assert demo_language(Config.load()) == language


@pytest.mark.slow
def test_the_demos_console_link_opens_the_demos_memories():
    environment = os.environ | {"LANGUAGE": "en_US", "PYTHONUNBUFFERED": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([PROGRAM, "chat", "--demo"], env=environment, **pipes) as demo:
        print("/memory-console", file=demo.stdin, flush=True)
        link = httpx.URL(next(filter(None, map(LINK.search, demo.stdout)))[0])
        with httpx.Client(follow_redirects=True, timeout=60) as browser:
            fields = dict(re.findall(r'name="(\w+)" value="([^"]*)"', browser.get(link).text))
            page = browser.post(link.copy_with(query=None), data=fields)

    assert "Staging runs on db-c" in page.text
    assert "gateway contract" not in page.text
    assert demo.returncode == 0
    assert not Path(os.environ["XDG_DATA_HOME"]).exists()


@pytest.mark.slow
def test_piped_chat_prints_only_replies_and_its_threads_last_between_runs():
    lines = [
        ":in backend bug",
        *(f":as {n}{' agent' * (n == 'kiro')}\n{said}" for n, said in THREAD),
    ]

    first = relembra("chat", typed="\r\n".join(lines))
    second = relembra("chat", typed=":in backend bug\n:bogus\n1\n")

    assert first.stdout.splitlines()[0].endswith("Shall I save a summary? 1=yes 2=no")
    assert "we use Postgres" in second.stdout
    assert (":as NOME" in second.stderr, second.returncode) == (True, 0)
