"""Turns each client's hook payloads into Claude Code's, and our answer into what the client reads.

A payload is recognised by its shape, since clients load and import each other's hooks.
"""

import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Event = dict[str, Any]

_EVENTS = {
    # Gemini CLI
    "BeforeAgent": "UserPromptSubmit",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
    # Cursor
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
    "preCompact": "SessionStart",
    "stop": "Stop",
    "sessionEnd": "SessionEnd",
}
_SHELL = "PowerShell" if sys.platform == "win32" else "Bash"
_TOOLS = {
    "read_file": "Read",
    "replace": "Edit",
    "str_replace": "Edit",
    "StrReplace": "Edit",
    "fs_append": "Edit",
    "write_file": "Write",
    "fs_write": "Write",
    "grep_search": "Grep",
    "glob": "Glob",
    "Shell": _SHELL,
    "run_shell_command": _SHELL,
    "execute_bash": "Bash",
    "execute_pwsh": "PowerShell",
}
# Each argument that `tool_calls` reads, and the other clients' names for it.
_ARGUMENTS = {
    "file_path": ("path",),
    "path": ("dir_path",),
    "pattern": ("query",),
    "workdir": ("dir_path", "cwd", "working_directory"),
}
_PATCHED = ("*** Add File: ", "*** Update File: ")
_MOVED = "*** Move to: "
_MAX_PATCHED = 100
_GEMINI_FOOTER = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_TRANSCRIPT_TAIL = 2**19
_TRANSCRIPT_SECONDS = 0.1


def is_from_cursor(payload: "Event") -> bool:
    return "workspace_roots" in payload


def events(payload: "Event") -> "list[Event]":
    """What Claude Code would have sent. A patch is one edit for each of its files."""
    name = payload.get("hook_event_name")
    event = payload | {"hook_event_name": _EVENTS.get(text(name), name)}
    if is_from_cursor(payload):
        if not _from_cursor(event):
            return []
        if name == "preCompact":
            event["source"] = "compact"
    elif name == "AfterTool":
        _from_gemini(event)
    tool, given = text(event.get("tool_name")), mapping(event.get("tool_input"))
    if tool == "apply_patch":
        edits = ({"file_path": file} for file in _patched(text(given.get("command"))))
        return [event | {"tool_name": "Edit", "tool_input": edit} for edit in edits]
    if tool in ("execute_bash", "execute_pwsh"):
        output, _, code = text(event.get("tool_response")).rpartition("\nExit Code: ")
        _finish(event, output.removeprefix("Output:\n"), code.strip())
    elif tool == "Bash" and "turn_id" in event:
        event["tool_name"] = _SHELL
        _from_codex(event)
    if tool in _TOOLS or is_from_cursor(payload):
        renamed = {
            ours: given[other]
            for ours, others in _ARGUMENTS.items()
            for other in others
            if given.get(other)
        }
        event |= {"tool_name": _TOOLS.get(tool, tool), "tool_input": renamed | given}
    return [event]


def reply(payload: "Event", told: str, *, plain: bool) -> bytes:
    if plain:
        return told.encode(errors="replace")
    nested = {"hookEventName": payload["hook_event_name"], "additionalContext": told}
    flat = {"additional_context": told} if is_from_cursor(payload) else {}
    return json.dumps({"hookSpecificOutput": nested} | flat).encode()


def mapping(value: object) -> "dict[str, Any]":
    return value if isinstance(value, dict) else {}


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _finish(event: "Event", output: str, code: str) -> None:
    """A command without an exit code was stopped, or is still running."""
    if code.isdecimal() and code != "0":
        event |= {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {code}\n{output}"}
    else:
        event["tool_response"] = {"stdout": output, "interrupted": code != "0"}


def _patched(patch: str) -> list[str]:
    files: list[str] = []
    for line in patch.split("\n"):
        if line.startswith(_PATCHED):
            files.append(line.partition(": ")[2].strip())
        elif line.startswith(_MOVED):
            files[-1:] = [line.removeprefix(_MOVED).strip()]
    return files[:_MAX_PATCHED]


def _from_cursor(event: "Event") -> bool:
    """False if there is nothing to learn: no folder is open, or the tool may be one of ours."""
    roots = event["workspace_roots"]
    root = text(roots[0]) if isinstance(roots, list) and roots else ""
    # On Windows it is spelled /c:/code.
    event["cwd"] = event.get("cwd") or (root[1:] if root[2:3] == ":" else root)
    event["session_id"] = event.get("conversation_id") or event.get("session_id")
    event.setdefault("error", event.get("error_message"))
    if event.get("failure_type") in ("timeout", "permission_denied"):
        event["is_interrupt"] = True
    tool, result = text(event.get("tool_name")), _object_in(text(event.get("tool_output")))
    if tool == "Shell" and event["hook_event_name"] == "PostToolUse":
        streams = (text(result.get(name)) for name in ("output", "stdout", "stderr"))
        _finish(event, "\n".join(filter(None, streams)), str(result.get("exitCode")))
    # An MCP tool's name doesn't say whose it is.
    return bool(event["cwd"]) and not tool.startswith("MCP:")


def _from_gemini(event: "Event") -> None:
    response = mapping(event.get("tool_response"))
    said = text(response.get("llmContent"))
    if error := response.get("error"):
        event |= {"hook_event_name": "PostToolUseFailure", "error": mapping(error).get("message")}
    elif event.get("tool_name") == "run_shell_command":
        if said.startswith("<untrusted_context"):
            said = said.partition("\n")[2].rpartition("\n")[0]
        footer = {}
        while (last := said.rpartition("\n")[2].partition(": "))[0] in _GEMINI_FOOTER:
            footer[last[0]], said = last[2], said.rpartition("\n")[0]
        ended = said.startswith("Output: ") and "Signal" not in footer
        _finish(event, said.removeprefix("Output: "), footer.get("Exit Code", "0") if ended else "")
    elif event.get("tool_name") == "glob":
        event["tool_response"] = {"content": said}
    elif event.get("tool_name") == "grep_search":
        matches = mapping(response.get("returnDisplay")).get("matches")
        found = map(mapping, matches if isinstance(matches, list) else [])
        event["tool_response"] = {"filenames": [match.get("absolutePath") for match in found]}


def _from_codex(event: "Event") -> None:
    """Codex sends a command's output but not its exit code, which only its transcript has."""
    transcript, call = text(event.get("transcript_path")), text(event.get("tool_use_id"))
    output = text(event.get("tool_response"))
    deadline = time.monotonic() + _TRANSCRIPT_SECONDS
    # Another thread of Codex writes the transcript, and may be a moment behind.
    while call and os.path.isfile(transcript) and time.monotonic() < deadline:  # noqa: PTH113
        if (code := _exit_code(transcript, call)) is not None:
            _finish(event, output, code)
            return
        time.sleep(0.01)
    # The status is as hidden as behind a pipe, where `shell` lets the output decide.
    if "\n" not in (command := text(mapping(event.get("tool_input")).get("command")).strip()):
        event["tool_input"] = {"command": f"{command} | cat"}


def _exit_code(transcript: str, call: str) -> str | None:
    with open(transcript, "rb") as file:  # noqa: PTH123
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TRANSCRIPT_TAIL))
        tail = file.read()
    end = len(tail)
    while (at := tail.rfind(call.encode(errors="replace"), 0, end)) >= 0:
        end = tail.rfind(b"\n", 0, at) + 1
        record = mapping(_object_in(tail[end:].partition(b"\n")[0]).get("payload"))
        if (item := mapping(record.get("item"))).get("id") == call and "exit_code" in item:
            return str(item["exit_code"])
    return None


def _object_in(encoded: str | bytes) -> "dict[str, Any]":
    try:
        return mapping(json.loads(encoded))
    except (ValueError, RecursionError):
        return {}
