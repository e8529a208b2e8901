"""The hook's handler for each event. A module is imported only by the events that need it."""

import json
import os
import time
from pathlib import Path

from adapters.agents import checkouts, destination, private_files, spool, translation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# "yes" and "ok" say nothing of the work.
_SHORTEST_PROMPT = 5
# The client swaps anything longer for a preview.
_MAX_OUTPUT = 10_000


class BadEventError(Exception):
    pass


def answer(raw: bytes, *, plain: bool = False) -> bytes:
    """What to print for one of a client's payloads, often nothing."""
    payload = _parsed(raw)
    events = translation.events(payload)
    if translation.is_from_cursor(payload):
        from adapters.agents import duplicates

        if not duplicates.is_first(json.dumps(events, sort_keys=True).encode()):
            return b""
    told = "".join(map(_handle, events))
    return translation.reply(payload, told, plain=plain) if 0 < len(told) <= _MAX_OUTPUT else b""


def _handle(event: "dict[str, Any]") -> str:
    for field in ("hook_event_name", "session_id", "cwd"):
        if not (isinstance(event.get(field), str) and event[field].strip()):
            raise BadEventError(f"an event has no {field}")
    name, told = event["hook_event_name"], ""
    if name in ("PostToolUse", "PostToolUseFailure"):
        told = _after_tool(event)
    elif name in ("UserPromptSubmit", "SessionStart", "Stop", "SessionEnd"):
        from adapters.agents import asking, lost_context

        if name == "UserPromptSubmit":
            told = _before_prompt(event)
        elif name == "SessionStart" and event.get("source") in ("compact", "clear"):
            lost_context.mark(event["session_id"])
        asking.flush_later(warm=name == "SessionStart" and _may_report(Path(event["cwd"])))
    return told


def note_failure(error: Exception) -> None:
    """Nobody reads a hook's standard error, so `doctor` is told too."""
    cause = str(error) if isinstance(error, BadEventError) else f"{type(error).__name__}: {error}"
    cause = spool.masked(cause, 300)
    os.write(2, f"relembra-hook: {cause}\n".encode(errors="replace"))
    private_files.write(failure_file(), {"cause": cause, "at": time.time()})


def failure_file() -> Path:
    return private_files.home() / "failure.json"


def _parsed(raw: bytes) -> "dict[str, Any]":
    try:
        event = json.loads(raw.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise BadEventError("its input is not a JSON object in UTF-8")
    return event


def _may_report(folder: Path) -> bool:
    return destination.channel_for(checkouts.project_at(folder)) is not None


def _before_prompt(event: "dict[str, Any]") -> str:
    from adapters.agents import asking

    prompt = event.get("prompt")
    if not isinstance(prompt, str):
        raise BadEventError("an event has no prompt")
    if len(prompt.strip()) < _SHORTEST_PROMPT or event.get("source") not in (None, "user", "sdk"):
        return ""
    return asking.about_prompt(Path(event["cwd"]), event["session_id"], prompt)


def _after_tool(event: "dict[str, Any]") -> str:
    from adapters.agents import tool_calls, tries

    if not isinstance(event.get("tool_name"), str):
        raise BadEventError("an event has no tool_name")
    call, session = tool_calls.read(event), event["session_id"]
    if call is None:
        return ""
    run = None
    if call.shell_run:
        from adapters.agents import shell

        run = shell.read(call, *call.shell_run)
    # A call belongs to the repository that it works in, but none leaves a disabled one.
    home = checkouts.project_at(Path(event["cwd"]))
    if home.key and destination.channel_for(home) is None:
        return ""
    folder = Path(call.folder)
    if call.folder != event["cwd"] and not checkouts.project_at(folder).key:
        folder = Path(event["cwd"])
    project = home if call.folder == event["cwd"] else checkouts.project_at(folder)
    if destination.channel_for(project) is None:
        return ""
    trials = tries.follow(project, session, call, run) if run or call.edited else []
    spool.report(
        folder,
        session=session,
        tool=call.tool,
        files=call.files,
        edited=call.edited,
        context=call.context,
        error=call.error,
        trials=trials,
        renamed=call.renamed,
    )
    if not call.error:
        return ""
    from adapters.agents import asking

    told = asking.about_error(folder, session, call.error)
    asking.flush_later()
    return told
