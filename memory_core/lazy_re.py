"""Patterns that compile on first use. Compiling all of ours would slow every program's start."""

import re


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self._pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(self._pattern, self._flags), name))
        return found


def compile(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Call its methods. The functions of `re` don't take it."""
    return _Deferred(pattern, flags)  # type: ignore[return-value]
