"""An outcome as a title that is whole, and a line beneath it."""

from typing import NamedTuple

from memory_core.model import Memory
from memory_core.recaps import statements
from memory_core.recaps.results import Outcome
from memory_core.summaries.outline import is_summary
from memory_core.summaries.title import capitalised, topic_of
from memory_core.text import titles


class Heading(NamedTuple):
    title: str
    detail: str


def of(outcome: Outcome) -> Heading:
    """A thread's decision goes by what was decided, and all else by what it is about."""
    memory, text = outcome.memory, capitalised(outcome.text or "…")
    if memory.question:
        if titles.is_title_from(memory.title, memory.content):
            return Heading(capitalised(titles.headline(memory)), text)
        return Heading(memory.title, f"{statements.subject(memory)} → {text}")
    if not is_summary(memory):
        is_titled = not titles.is_title_from(memory.title, memory.content)
        return Heading(memory.title, text) if is_titled else Heading(text.removesuffix("."), "")
    about = outcome.about
    if about.endswith("…"):
        about = _topic(memory) or about
    if outcome.kind == "decision" or not about:
        return Heading(text.removesuffix("."), about)
    return Heading(about, text)


def title(memory: Memory) -> str:
    """What to call it where its text follows, so that a summary's outcome need not be cut short."""
    is_cut = is_summary(memory) and "…" in memory.title
    return (is_cut and _topic(memory)) or titles.headline(memory)


def _topic(summary: Memory) -> str:
    return topic_of([statements.problem(summary)])
