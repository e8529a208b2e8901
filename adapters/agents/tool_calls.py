"""What may be learned from one tool call: names, paths and errors, never what a file holds."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# A search that finds more than this says nothing about any of them.
MAX_PATHS = 10

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_SEARCHES = ("Grep", "Glob")
# What we supplied must not come back as something learned.
_OUR_TOOLS = ("mcp__relembra__", "mcp_relembra_", "@relembra/", "relembra_")


class Call:
    """`folder` is where it worked, and its paths are absolute."""

    def __init__(self, tool: str, folder: str) -> None:
        self.tool, self.folder = tool, folder
        self.files: list[str] = []
        self.renamed: list[tuple[str, str]] = []
        self.edited, self.context, self.error = False, "", ""
        # A finished command, its output and its failure, from which `shell` fills in the rest.
        self.shell_run: tuple[str, list[str], str | None] | None = None


def read(event: "dict[str, Any]") -> Call | None:
    tool = event["tool_name"].strip()[:200]
    if not tool or tool.startswith(_OUR_TOOLS) or event.get("is_interrupt"):
        return None
    call = Call(tool, event["cwd"])
    given, response = _mapping(event.get("tool_input")), event.get("tool_response")
    if folder := _text(given.get("workdir")):
        call.folder = absolute(folder, call.folder)
    failed = event["hook_event_name"] == "PostToolUseFailure"
    error = _text(event.get("error")) if failed else None
    if tool in ("Bash", "PowerShell"):
        result = {"stdout": response} if isinstance(response, str) else _mapping(response)
        unfinished = result.get("interrupted") or result.get("backgroundTaskId")
        if not (unfinished or given.get("run_in_background")):
            streams = [_text(result[name]) for name in ("stdout", "stderr") if name in result]
            call.shell_run = (_text(given.get("command")), streams, error)
    elif tool in ("Read", *_EDITORS):
        # A failed edit's error quotes the file.
        if not failed and (path := _text(given.get("file_path") or given.get("notebook_path"))):
            call.files, call.edited = [absolute(path, call.folder)], tool in _EDITORS
            call.folder = os.path.dirname(call.files[0])  # noqa: PTH120
    elif tool in _SEARCHES:
        call.context = _text(given.get("pattern")) if tool == "Grep" else ""
        call.files = _hits(_mapping(response), call.folder)
        if path := _text(given.get("path")):
            call.folder = absolute(path, call.folder)
    elif error:
        call.error = error_in(error)
    return call


def error_in(output: str) -> str:
    """Whatever the program was, it may have printed a file before it failed."""
    if not output:
        return ""
    from adapters.agents import spool
    from memory_core.extraction.error_output import MAX_OUTPUT, errors_only

    # Masked before it is cut: half a secret no longer looks like one.
    return spool.masked(errors_only(output), MAX_OUTPUT)[-spool.MAX_ERROR :]


def absolute(path: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))  # noqa: PTH111, PTH118


def existing(names: "Iterable[str]", folder: str) -> list[str]:
    paths = (absolute(name, folder) for name in dict.fromkeys(names) if "\0" not in name)
    return list(dict.fromkeys(filter(os.path.isfile, paths)))


def found_in(listing: str, folder: str) -> list[str]:
    """The files that a search printed, each alone on its line or before a colon."""
    lines = listing.split("\n", 500)
    # The colon of a Windows drive is part of the path.
    files = existing((line[:2] + line[2:500].partition(":")[0] for line in lines[:500]), folder)
    return files if len(files) <= MAX_PATHS and len(lines) <= 500 else []


def _hits(response: "dict[str, Any]", folder: str) -> list[str]:
    names = response.get("filenames")
    listed = "\n".join(map(_text, names)) if isinstance(names, list) else ""
    return found_in(listed or _text(response.get("content")), folder)


def _mapping(value: object) -> "dict[str, Any]":
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
