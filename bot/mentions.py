"""Reads a mention as a command if its arguments parse, and otherwise as a question."""

import re

from bot.commands.catalogue import COMMANDS
from bot.commands.save import SUMMING_VERBS
from memory_core.search.terms import fold

QUESTION = "?"

_POLITE = re.compile(
    r"^[\s,:;!-]*"
    r"(?:(?:por favor|pf|pfv|please|pls|(?:você |voce |vc )?pode|can you|could you)\b[\s,]*)*",
    re.IGNORECASE,
)
_VERBS = {alias: spec for spec in COMMANDS for alias in (spec.name, *spec.aliases)}


def parse(text: str, prefix: str, *, in_thread: bool) -> tuple[str, str]:
    """Return a command's name and its arguments, or `QUESTION` and what is asked."""
    verb, *rest = _POLITE.sub("", text).split(maxsplit=1) or ["help"]
    name = fold(verb).strip("/,:.!?").removeprefix(f"{prefix}-")
    arguments = rest[0].strip() if rest else ""
    spec = _VERBS.get(name)
    if spec and spec.parses(arguments := spec.tidy(arguments)):
        # Outside a thread, "resume o que decidimos" asks something; it dictates no note.
        asks = name in SUMMING_VERBS and arguments and not in_thread and "://" not in arguments
        return (QUESTION if asks else spec.name), arguments
    return QUESTION, text.strip(" ,:;")
