"""Lays figures out as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path


def section(title: str, lead: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A titled table, or nothing if it has no rows."""
    if not (rows := list(rows)):
        return ""
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in lines)
    return f"## {title}\n{lead}\n\n{table}\n\n"


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:.1f} ms" if seconds >= 0.001 else f"{1000 * seconds:.2f} ms"


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.processor() or platform.machine()
    return (
        f"{processor}, {os.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}"
    )
