"""Adds the likely files to a briefing, from the checkout's own names and the server's leads."""

from adapters.agents import lost_context
from adapters.agents.listing import Listing
from memory_core.likely_files import ranking
from memory_core.likely_files.subject import Subject
from memory_core.text.fence_marks import CLOSING, OPENING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LARGE = 30


def added(told: str, checkout: Listing, session: str, prompt: str, leads: "dict[str, Any]") -> str:
    """`told` and `leads` are the server's answer, and are empty if it gave none."""
    known = leads.get("files", ())
    subject = Subject(prompt, set(leads.get("shared", ())))
    doubtful = {
        one["path"] for one in known if one["doubtful"] and not _kept(one["path"], checkout)
    }

    def belongs(path: str) -> bool:
        return path in checkout.names and path not in doubtful and checkout.exists(path)

    votes = {one["path"]: (one["vote"], one["words"]) for one in known if belongs(one["path"])}
    chosen = [one for one in ranking.choose(subject, checkout.names, votes) if belongs(one.path)]
    # An older server names files itself.
    new = lost_context.untold(session, [o.path for o in chosen if f"[file] {o.path} " not in told])
    if not (lines := [one.line for one in chosen if one.path in new]):
        return told
    opened = told.removesuffix(CLOSING) if told.endswith(CLOSING) else f"{told}\n{OPENING}"
    return "\n".join([opened.strip(), *lines, CLOSING])


def _kept(path: str, checkout: Listing) -> bool:
    """What an agent left at the top of a large project is scratch, even after `git add -A`."""
    return checkout.tracked and ("/" in path or checkout.names.sources < _LARGE)
