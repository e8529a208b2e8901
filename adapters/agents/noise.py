"""Errors that are none: those that say they were ignored, and those that passing runs print too."""

import re
from binascii import crc32
from pathlib import Path

from adapters.agents import private_files

_MAX_KNOWN, _MAX_NEW = 300, 30
# Python reports these and goes on.
_IGNORED = (
    "Exception ignored",
    "Error in sitecustomize",
    "Error in usercustomize",
    "Error in atex",
)
_PTH_START, _PTH_END = "Error processing line ", "Remainder of file ignored"
_TRACEBACK = "Traceback (most recent"


class Noise:
    """What one project's passing runs have printed on this machine, as checksums."""

    def __init__(self, project_key: str) -> None:
        name = f"{crc32(project_key.encode(errors='replace')):08x}.json"
        self._file = Path(private_files.home(), "noise", name)
        self._known: list[int] = private_files.read(self._file).get("lines", [])

    def without(self, lines: list[str], suspects: list[int]) -> list[str]:
        """Less each of the suspect lines that is known, with the traceback that leads to it."""
        known, dropped = set(self._known), set[int]()
        for number in suspects:
            if _key(lines, number) in known:
                start = number
                while start and _indent(lines[start - 1]) > _indent(lines[number]):
                    start -= 1
                start = start - 1 if start and _TRACEBACK in lines[start - 1] else number
                dropped.update(range(start, number + 1))
        return [line for number, line in enumerate(lines) if number not in dropped]

    def learn(self, lines: list[str], suspects: list[int]) -> None:
        keys = dict.fromkeys(_key(lines, number) for number in suspects[:_MAX_NEW])
        if new := [key for key in keys if key not in self._known]:
            private_files.write(self._file, {"lines": [*self._known, *new][-_MAX_KNOWN:]})


def without_ignored(lines: list[str]) -> list[str]:
    """`head` or `tail` may have cut off either end of such a report."""
    kept: list[str] = []
    within = ""
    for line in lines:
        if line.startswith(_PTH_END):
            while not within and kept and kept[-1][:1] in ("", " "):
                kept.pop()
            within = ""
        elif line.startswith((_PTH_START, *_IGNORED)):
            within = line
        elif not within:
            kept.append(line)
        elif line[:1] not in ("", " ") and not line.startswith(_TRACEBACK):
            kept += [line] if within.startswith(_PTH_START) else []
            within = ""
    return kept


def steady(text: str) -> str:
    """Without the times, addresses and long numbers that differ from one run to the next."""
    return re.sub(r"0x\w+|\d[\d.]+", "0", text)


def _key(lines: list[str], number: int) -> int:
    """An exception is known together with the line that raised it."""
    line, above = lines[number], lines[number - 1] if number else ""
    above = above if _indent(above) > _indent(line) else ""
    return crc32(steady(f"{above}\n{line}").encode(errors="replace"))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
