"""Other clients' payloads. `benchmarks/clients.py --keep` records those in `payloads/`.

Cursor's and Kiro's are written here, since neither can be run with a scripted model.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.agents import handlers, lost_context, spool
from memory_core import Workspace
from tests.support.editor import hook

PAYLOADS = Path(__file__).with_name("payloads")
DECISION = "Checkout deploys go out on Tuesdays"
ERROR = "KeyError: 'price'"
TRACE = f'Traceback (most recent call last):\n  File "cart.py", line 3, in total\n{ERROR}'


def sent(payload, *arguments):
    done = hook(json.dumps(payload).encode(), *arguments)
    assert done.stderr == b""
    return done.stdout.decode()


def cursor(root, name, **fields):
    common = {"conversation_id": "c1", "cursor_version": "3.7.27", "workspace_roots": [str(root)]}
    return common | {"hook_event_name": name} | fields


def used(root, name, tool, arguments, response, **more):
    common = {"hook_event_name": name, "session_id": "s1", "cwd": str(root)}
    return common | {"tool_name": tool, "tool_input": arguments, "tool_response": response} | more


@pytest.fixture
def ran(shop, tmp_path):
    """A client's payload for a command that ended with `code`, or, with None, did not end."""

    def ran(client, code, output="", **more):
        arguments = {"command": "pytest"} | more
        if client == "codex":
            item = {"id": "call_1", "exit_code": code}
            lines = [{"payload": {"item": item}}, {"payload": {"output": "call_1 ended"}}]
            (file := tmp_path / "rollout.jsonl").write_text("\n".join(map(json.dumps, lines)))
            more = {"turn_id": "t", "tool_use_id": "call_1", "transcript_path": str(file)}
            return used(shop.root, "PostToolUse", "Bash", arguments, output, **more)
        if client == "gemini":
            end = {0: "", None: "\nSignal: 9"}.get(code, f"\nExit Code: {code}")
            said = {"llmContent": f"Output: {output}{end}\nProcess Group PGID: 7"}
            return used(shop.root, "AfterTool", "run_shell_command", arguments, said)
        if client == "kiro":
            said = f"Output:\n{output}\n\nExit Code: {-1 if code is None else code}"
            return used(shop.root, "PostToolUse", "execute_bash", arguments, said)
        call = {"tool_name": "Shell", "tool_input": arguments, "cwd": ""}
        if code == 0:
            result = json.dumps({"output": output, "exitCode": 0})
            return cursor(shop.root, "postToolUse", **call, tool_output=result)
        failure = {"error_message": output, "failure_type": "error" if code else "timeout"}
        return cursor(shop.root, "postToolUseFailure", **call, **failure)

    return ran


@pytest.fixture
def folder(connect, closed_port, monkeypatch):
    monkeypatch.setattr("adapters.agents.launching.start_quickly", lambda _: None)
    return connect(f"http://127.0.0.1:{closed_port}")


@pytest.fixture
def spooled(folder):
    def spooled(*payloads):
        for payload in payloads:
            handlers.answer(json.dumps(payload).encode())
        events = [event for part in spool.parts(folder) for event in spool.read(part)]
        for part in spool.parts(folder):
            part.unlink()
        return [{k: v for k, v in e.items() if k not in ("id", "at", "session")} for e in events]

    return spooled


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_what_a_client_really_sent_is_answered_and_teaches(client, team, shop, editor, tmp_path):
    Workspace(team).save(DECISION)
    shop.commit("More", "check.py", "report.py")
    transcript = PAYLOADS / f"{client}.transcript.jsonl"
    text = (PAYLOADS / f"{client}.jsonl").read_text()
    text = text.replace("/home/ana/transcript.jsonl", str(transcript))
    told = []
    for payload in map(json.loads, text.replace("/home/ana", str(tmp_path)).splitlines()):
        if answer := sent(payload):
            [output] = json.loads(answer).values()
            assert output["hookEventName"] == payload["hook_event_name"]
            told.append(output["additionalContext"])
        if payload["hook_event_name"] in ("Stop", "AfterAgent"):
            editor.stops()

    decision, program, edit = told
    assert "Next step: use `python3`" in program
    assert DECISION in decision
    assert "[fix] KeyError: 'discount_rate'" in edit and "cart.py" in edit


def test_cursor_is_answered_without_a_cwd(team, shop, editor, ran):
    Workspace(team).save(DECISION)
    asked = cursor(shop.root, "beforeSubmitPrompt", prompt="When do checkout deploys go out?")
    assert DECISION in json.loads(sent(asked))["additional_context"]
    edit = {"tool_name": "Write", "tool_input": {"file_path": f"{shop.root}/cart.py"}}
    for payload in (ran("cursor", 1, TRACE), cursor(shop.root, "postToolUse", **edit)):
        assert sent(payload) == ""
    sent(ran("cursor", 0))
    editor.stops()
    later = ran("cursor", 1, TRACE) | {"conversation_id": "c2"}
    assert "cart.py" in json.loads(sent(later))["additional_context"]


def test_kiro_is_answered_in_plain_text(stand_in, editor):
    assert sent(editor.event("UserPromptSubmit", prompt="Mend the total"), "--plain") == "known"


def test_an_event_that_cursor_gives_both_of_our_hooks_counts_once(stand_in, shop, editor):
    read = {"tool_name": "Read", "tool_input": {"file_path": "cart.py"}}
    payloads = [
        cursor(shop.root, "beforeSubmitPrompt", prompt="Mend the cart"),
        cursor(shop.root, "postToolUse", **read, tool_use_id="1"),
        cursor(shop.root, "postToolUse", **read, tool_use_id="2"),
    ]
    with ThreadPoolExecutor(2) as pool:
        answers = [answer for one in payloads for answer in pool.map(sent, [one, one])]
    editor.stops()
    assert len([answer for answer in answers if answer]) == 1
    assert [event["files"] for event in stand_in.events] == [["cart.py"]] * 2


def test_cursor_is_told_again_what_it_compacted_away(spooled, shop):
    spooled(cursor(shop.root, "preCompact"))
    assert lost_context.is_marked("c1")


@pytest.mark.parametrize("client", ["codex", "gemini", "cursor", "kiro"])
def test_a_command_teaches_what_it_would_in_claude_code(client, spooled, ran, shop):
    def claude(session, name, response, **more):
        payload = used(shop.root, name, "Bash", {"command": "pytest"}, response, **more)
        return payload | {"session_id": session}

    failure = spooled(claude("a", "PostToolUseFailure", None, error=f"Exit code 2\n{TRACE}"))
    assert ERROR in failure[0]["error"]
    assert spooled(ran(client, 2, TRACE)) == failure
    success = spooled(claude("a", "PostToolUse", {"stdout": "1 passed"}))
    assert spooled(ran(client, 0, "1 passed")) == success
    assert "error" not in success[0]


@pytest.mark.parametrize("client", ["codex", "gemini", "cursor", "kiro"])
def test_a_command_that_was_stopped_or_failed_in_silence_has_not_passed(client, spooled, ran, shop):
    failure = ran(client, 1, TRACE)
    edit = used(shop.root, "PostToolUse", "Edit", {"file_path": "cart.py"}, {})
    spooled(failure, edit | {"session_id": failure.get("conversation_id", "s1")})
    events = spooled(ran(client, None, "collecting")) + spooled(ran(client, 1))
    assert not [event for event in events if "trials" in event]
    assert spooled(ran(client, 0, "1 passed"))[0]["trials"][0]["files"] == ["cart.py"]


def test_without_codexs_transcript_a_command_is_judged_by_its_output(spooled, ran, shop):
    [event] = spooled(ran("codex", 1, f"{TRACE}\nDone in 2 s") | {"transcript_path": None})
    assert ERROR in event["error"]
    spooled(used(shop.root, "PostToolUse", "Edit", {"file_path": "cart.py"}, {}))
    [event] = spooled(ran("codex", 0, "1 passed") | {"transcript_path": None})
    assert event["trials"][0]["files"] == ["cart.py"]


@pytest.mark.parametrize(
    ("client", "name"), [("gemini", "dir_path"), ("cursor", "working_directory"), ("kiro", "cwd")]
)
def test_a_command_is_read_in_the_folder_that_it_ran_in(client, name, spooled, ran):
    [event] = spooled(ran(client, 0, **{"command": "cat auth.ts", name: "src"}))
    assert event["files"] == ["src/auth.ts"]


@pytest.mark.parametrize(
    ("name", "tool", "arguments", "response", "same_as"),
    [
        ("AfterTool", "read_file", {"file_path": "cart.py"}, {}, "Read"),
        ("AfterTool", "replace", {"file_path": "cart.py"}, {}, "Edit"),
        ("AfterTool", "write_file", {"file_path": "cart.py"}, {}, "Write"),
        ("AfterTool", "glob", {"pattern": "c*"}, {"llmContent": "1 file:\ncart.py"}, "Glob"),
        (
            "AfterTool",
            "grep_search",
            {"pattern": "total"},
            {"returnDisplay": {"matches": [{"absolutePath": "cart.py"}] * 2}},
            "Grep",
        ),
        ("PostToolUse", "read_file", {"path": "cart.py"}, "", "Read"),
        ("PostToolUse", "str_replace", {"path": "cart.py"}, "", "Edit"),
        ("PostToolUse", "fs_write", {"path": "cart.py"}, "", "Write"),
    ],
)
def test_a_file_tool_teaches_what_claude_codes_does(
    spooled, shop, name, tool, arguments, response, same_as
):
    theirs = {"file_path": "cart.py", "pattern": "total"}
    expected = spooled(used(shop.root, "PostToolUse", same_as, theirs, {"filenames": ["cart.py"]}))
    assert expected[0]["files"] == ["cart.py"]
    assert spooled(used(shop.root, name, tool, arguments, response)) == expected


def test_a_patch_edits_the_files_that_it_leaves(spooled, shop, on_disk):
    patch = (
        "*** Begin Patch\n*** Update File: cart.py\n@@\n+*** Add File: hidden_text.py\n"
        "*** Delete File: gone.py\n*** Update File: old.py\n*** Move to: tax.py\n"
        "*** Add File: src/auth.ts\n+x\n*** End Patch"
    )
    events = spooled(used(shop.root, "PostToolUse", "apply_patch", {"command": patch}, ""))
    assert [event["files"] for event in events] == [["cart.py"], ["tax.py"], ["src/auth.ts"]]
    assert all(event["edited"] for event in events) and b"hidden_text" not in on_disk()


def test_a_failed_edit_our_own_tools_and_an_empty_window_teach_nothing(spooled, shop):
    failed = {"error": {"message": "Error: no match for secret_line"}}
    [event] = spooled(used(shop.root, "AfterTool", "replace", {"file_path": "cart.py"}, failed))
    assert not {"files", "edited", "error"} & set(event)
    assert not spooled(
        used(shop.root, "AfterTool", "mcp_relembra_recall", {}, {}),
        cursor(shop.root, "postToolUse", tool_name="MCP:recall"),
        cursor(shop.root, "postToolUse", tool_name="Read", workspace_roots=[]),
    )


ODD = st.sampled_from([None, 7, "", "\0", "[", [], [7], {}, {"matches": [7], "error": 7}])
FIELDS = "tool_input tool_response tool_output transcript_path tool_use_id workspace_roots".split()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    st.sampled_from(["codex", "gemini", "cursor", "kiro"]),
    st.dictionaries(st.sampled_from(FIELDS), ODD),
)
def test_fields_of_another_shape_are_no_error(spooled, ran, client, odd):
    assert len(spooled(ran(client, 0) | odd)) <= 1
