"""Joins the lines of a message that has several."""

import re
from collections.abc import Iterator

_QUOTES = '"""'
# After a space, so that a Windows path may end a line.
_GOES_ON = re.compile(r"(?:^|\s)\\$")


def joined(first: str, rest: Iterator[str]) -> str:
    """Take from `rest` the lines that belong with `first`: all of them, if it is never ended."""
    lines = [first.rstrip("\r\n")]
    more = (line.rstrip("\r\n") for line in rest)
    if lines[0].startswith(_QUOTES):
        lines[0] = lines[0].removeprefix(_QUOTES)
        while not lines[-1].rstrip().endswith(_QUOTES) and (line := next(more, None)) is not None:
            lines.append(line)
        return "\n".join(lines).rstrip().removesuffix(_QUOTES)
    while _GOES_ON.search(lines[-1]):
        lines[-1:] = [lines[-1][:-1].rstrip(), next(more, "")]
    return "\n".join(lines)
