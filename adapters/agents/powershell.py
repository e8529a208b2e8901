"""Respells a PowerShell command as a POSIX shell's, as far as `shell` needs to read it."""

import re

_ALIASES = {
    "cd": "set-location sl chdir push-location",
    "cat": "get-content gc type out-string out-host",
    "ls": "get-childitem gci dir test-path",
    "grep": "select-string sls findstr where-object",
    "echo": "write-host write-output",
    "which": "get-command where.exe",
    "mv": "move-item",
    "tee": "tee-object",
}
_COMMANDS = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
_START = r"(?im)((?:^|[;|{]|&&)[ \t]*)"


def as_posix(command: str) -> str:
    script = re.sub(r"`\r?\n", " ", command).replace("\\", "/").replace('`"', '\\"')
    script = re.sub(r"""(?s)@(['"])\r?\n(.*?)\n\1@""", _quoted, script)
    script = re.sub(r"(?i)(?<=>)\s*\$null", "/dev/null", script)
    script = re.sub(_START + r"&[ \t]+", r"\1", script)
    script = re.sub(_START + r"\$env:(\w+)\s*\+?=\s*", r"\1export \2=", script)
    script = re.sub(_START + r"""(?:\.\s+)?(['"]?[^\s;]*activate(?:\.ps1)?)""", _sourced, script)
    script = re.sub(r"(?i)\|\s*select(?:-object)?\s+-(last|first)", _cut, script)
    return re.sub(_START + r"([\w.-]+)", lambda m: m[1] + _COMMANDS.get(m[2].lower(), m[2]), script)


def _quoted(here_string: "re.Match[str]") -> str:
    return "'" + here_string[2].replace("'", '"') + "'"


def _sourced(found: "re.Match[str]") -> str:
    return f"{found[1]}source {found[2]}" if "/" in found[2] else found[0]


def _cut(found: "re.Match[str]") -> str:
    return "| tail -n" if found[1].lower() == "last" else "| head -n"
