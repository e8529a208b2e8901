"""A summary made of the thread's own sentences, with no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memory_core.errors import InvalidInputError
from memory_core.model import Language, Summary, Turn


@dataclass(frozen=True, slots=True)
class Extract:
    """`quotes` maps a turn's index to what the summary took from it."""

    summary: Summary
    quotes: Mapping[int, str]


def extract(
    turns: Sequence[Turn],
    *,
    title: str | None = None,
    notes: str = "",
    max_words: int | None = None,
    language: Language = "pt-BR",
) -> Extract:
    said = [(n, " ".join(turn.text.split())) for n, turn in enumerate(turns) if turn.text.strip()]
    if not said:
        raise InvalidInputError("messages", "empty", "There is no text to sum up.")
    quotes = dict(said[:2] + said[-4:])
    content = "\n".join(f"- {turns[n].author}: {text}" for n, text in quotes.items())
    summary = Summary(
        title=(title or said[0][1])[:100],
        content=content,
        category="context",
        tags=(),
        writer="extractive",
    )
    return Extract(summary, quotes)
