"""Our hook under each event in a client's settings, beside other people's hooks."""

import shlex
from collections.abc import Iterable
from typing import Any

from adapters.agents.installers import entries
from adapters.agents.installers.document import Document, Keys

# The hook keeps a shorter deadline of its own. This one is for a disk or a machine that hangs.
TIMEOUT_SECONDS = 5


def line() -> str:
    """A shell line rather than `args`, which only newer versions of Claude Code read."""
    return shlex.quote(entries.program(entries.HOOK))


def add(settings: Document, events: Iterable[str], *, grouped: bool = True, **fields: Any) -> None:
    """Most clients list handlers in groups that share a matcher. `fields` go in a new handler."""
    for event in events:
        found = ours(settings, event)
        _remove(settings, found[1:])
        if found:
            by_shell = settings.get((*found[0], "args")) is None
            command = line() if by_shell else entries.program(entries.HOOK)
            settings.merge((*found[0], "command"), command)
        else:
            handler = {"type": "command", "command": line(), "timeout": TIMEOUT_SECONDS} | fields
            settings.append(("hooks", event), {"hooks": [handler]} if grouped else handler)


def remove(settings: Document, *, keep: int = 0) -> None:
    for event in list(settings.expect(("hooks",), dict)):
        _remove(settings, ours(settings, event), keep)


def ours(settings: Document, event: str) -> list[Keys]:
    def places(keys: Keys) -> list[Keys]:
        found = settings.get(keys)
        return [(*keys, at) for at in range(len(found))] if isinstance(found, list) else []

    listed = places(("hooks", event))
    handlers = [handler for item in listed for handler in places((*item, "hooks")) or [item]]
    return [handler for handler in handlers if _is_ours(settings.get(handler))]


def _remove(settings: Document, handlers: list[Keys], keep: int = 0) -> None:
    for handler in reversed(handlers):
        alone_in_group = len(handler) > 3 and len(settings.get(handler[:-1])) == 1
        settings.remove(handler[:-2] if alone_in_group else handler, keep=keep)


def _is_ours(handler: object) -> bool:
    """A line that does more than run the hook is its author's."""
    match handler:
        case {"command": command, "args": []}:
            return entries.runs(entries.HOOK, command)
        case {"command": str(written)}:
            try:
                words = shlex.split(written)
            except ValueError:
                return False
            return len(words) == 1 and entries.runs(entries.HOOK, words[0])
    return False
