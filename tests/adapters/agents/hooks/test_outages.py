"""The editor goes on, whatever the hook is given and whatever its server does."""

import json
import os
import subprocess
import sys

import pytest
from aiohttp import web

from adapters.agents import destination, flushing, handlers, launching, private_files, spool, status
from tests.support.editor import HOOK, hook
from tests.support.loopback import eventually
from tests.support.process import relembra


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (b"", "not a JSON object"),
        (b"\xff\xfe{", "not a JSON object"),
        (b"[" * 100_000, "not a JSON object"),
        (b'{"hook_event_name": "Stop", "session_id": 7}', "no session_id"),
        (b'{"hook_event_name": "PostToolUse", "session_id": "s", "cwd": "."}', "no tool_name"),
    ],
    ids=range(5),
)
def test_bad_input_blocks_nothing_and_names_its_cause(typed, cause):
    done = hook(typed, "--unknown-option")
    assert done.stdout == b""
    assert cause in done.stderr.decode()
    assert cause in private_files.read(handlers.failure_file())["cause"]


def test_a_bom_crlf_and_what_is_unknown_change_nothing(stand_in, editor):
    event = editor.event("UserPromptSubmit", prompt="Onde está a sessão?", novelty=[1])
    typed = json.dumps(event, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert b"known" in hook(typed.encode("utf-8-sig"), LC_ALL="C", PYTHONUTF8="0").stdout
    assert editor.send("SomeLaterEvent") == editor.prompts("yes") == ""
    assert editor.send("UserPromptSubmit", prompt="A task has finished", source="system") == ""
    assert [body["prompt"] for _, body in stand_in.requests] == ["Onde está a sessão?"]


def test_input_that_never_ends_is_given_up():
    with subprocess.Popen([HOOK], stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def test_a_disk_that_takes_nothing_blocks_nothing(editor, tmp_path):
    (tmp_path / "file").touch()
    event = editor.event("PostToolUse", tool_name="Read", tool_input={"file_path": "cart.py"})
    done = hook(json.dumps(event).encode(), XDG_DATA_HOME=str(tmp_path / "file"))
    assert b"NotADirectoryError" in done.stderr


def test_no_third_party_library_is_loaded(stand_in, editor):
    def imported(log):
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}

    traced = {"PYTHONPROFILEIMPORTTIME": "1"}
    bare = subprocess.run(
        [sys.executable, "-c", "pass"], env=os.environ | traced, capture_output=True
    )
    bash = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    log = hook(b"", "--flush", **traced).stderr
    for event in (
        editor.event("PostToolUse", **bash),
        editor.event("PostToolUseFailure", **bash, error="KeyError: 1"),
        editor.event("UserPromptSubmit", prompt="Where is the cart?"),
    ):
        log += hook(json.dumps(event).encode(), **traced).stderr
    loaded = imported(log.decode()) - imported(bare.stderr.decode()) - sys.stdlib_module_names
    # Python 3.11's own `copy` module tries to import Jython's `org`.
    assert loaded - {"org"} == {"adapters", "memory_core", "relembra_programs"}


def test_a_successful_call_only_appends(stand_in, editor):
    editor.reads("cart.py")
    editor.runs("pytest | tail", "1 passed")
    editor.runs("cat ci.log", "KeyError: 1")
    assert sorted(file.name for file in stand_in.folder.iterdir()) == ["open.jsonl", "spool.lock"]
    assert stand_in.requests == []


def test_a_server_that_never_answers_is_waited_for_once_in_250_prompts(
    stand_in, editor, monkeypatch
):
    stand_in.hangs = True
    editor.reads("cart.py")
    assert editor.prompts("Where is the total?") == ""
    eventually(lambda: stand_in.events)
    started = []
    monkeypatch.setattr(launching, "start_quickly", started.append)
    event = json.dumps(editor.event("UserPromptSubmit", prompt="And the rest?")).encode()
    assert {handlers.answer(event) for _ in range(249)} == {b""}
    assert [route for route, _ in stand_in.requests] == ["briefing", "activity"]
    assert started == []
    assert status.outage(stand_in.folder)["problem"] == "it did not answer in time"

    stand_in.hangs = False
    editor.stops()
    assert editor.prompts("And now?") == "known"


def test_an_absent_team_server_is_explained_and_never_replaced(connect, closed_port, editor):
    folder = connect(f"http://127.0.0.1:{closed_port}")
    editor.send("SessionStart")
    editor.reads("cart.py")
    assert editor.prompts("Where is the total?") == editor.fails("make", "KeyError: 1") == ""
    hook(b"", "--flush")
    assert folder.is_dir() and not destination.folder(None).exists()
    assert not any(private_files.home().parent.glob("*.db"))

    doctor = relembra("doctor")
    assert doctor.returncode == 1
    assert "it can't be reached (Connection refused)" in doctor.stdout
    assert "events stuck: 2" in doctor.stdout


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b'{"url": 7}'])
def test_a_damaged_setting_does_not_turn_to_the_local_database(editor, content):
    private_files.replace(destination.file(), content)
    event = editor.event("UserPromptSubmit", prompt="Where is the total?")
    assert b"agent.json: it is damaged" in hook(json.dumps(event).encode()).stderr
    assert not destination.folder(None).exists()


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (lambda _: web.Response(text="<html>"), "not a Relembra server"),
        (lambda _: web.json_response({"text": 7}), "not a Relembra server"),
        (lambda _: web.json_response({"detail": "Revoked."}, status=401), "401 (Revoked)"),
        (lambda _: web.Response(status=307, headers={"Location": "/login"}), "a redirect"),
        (lambda _: web.Response(status=503), "503"),
    ],
)
def test_events_outlast_a_wrong_answer(stand_in, editor, reply, problem):
    stand_in.reply = reply
    assert editor.prompts("Where is the total?") == ""
    spool.report(editor.root, session="s", tool="Read")
    flushing.flush(destination.team())
    assert problem in status.outage(stand_in.folder)["problem"]

    stand_in.reply = None
    flushing.flush(destination.team())
    assert len({event["id"] for event in stand_in.events}) == 1
    assert (spool.parts(stand_in.folder), status.outage(stand_in.folder)) == ([], {})
