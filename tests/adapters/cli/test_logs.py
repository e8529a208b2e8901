import json
import subprocess
import sys

import pytest

from tests.support.process import Server

# Its source is no file, so a traceback can't quote it.
TROUBLES = """
import asyncio, logging, sys, threading
from adapters.cli.server import logs

logs.to_stderr(chatty=True, as_json=sys.argv[1] == "json")
said = sys.argv[2]

def fail():
    try:
        {}[said]
    except KeyError as error:
        raise ValueError(f"bad: {said}") from error

async def forgotten():
    fail()

async def main():
    asyncio.create_task(forgotten())
    await asyncio.sleep(0.01)

try:
    fail()
except ValueError as error:
    logging.getLogger("bot.worker").error("Job 7 failed", exc_info=error)
    logging.getLogger("slack_sdk").exception(f"Failed to run a listener: {error}")
logging.getLogger("discord.http").warning("%s answered %d", said, 429)
logging.getLogger("bot.worker").warning("Refused: %s", "ghp_" + "a1B2c3D4e5F6" * 3)
thread = threading.Thread(target=fail, name="chore")
thread.start()
thread.join()
asyncio.run(main())
"""


@pytest.mark.parametrize("form", ["text", "json"])
def test_the_log_says_where_it_failed_and_quotes_nobody(form):
    command = [sys.executable, "-c", TROUBLES, form, "the layoffs start on Monday"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert ("layoffs" in log, "a1B2c3" in log) == (False, False)
    for kept in ("Job 7 failed", "in fail", "KeyError", "answered 429", "The thread chore failed"):
        assert kept in log
    assert "Task exception was never retrieved" in log


@pytest.mark.slow
def test_a_server_logs_one_object_a_line_when_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("RELEMBRA_LOG_FORMAT", "json")
    with Server(tmp_path) as server:
        lines = [json.loads(line) for line in server.log.splitlines()]

    assert {tuple(line) for line in lines} == {("time", "level", "logger", "message")}
    assert lines[-1]["message"] == f"Health is at {server.url}"
