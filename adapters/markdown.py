"""Markdown as the chat platforms need it handled: code left alone, and long text in pieces."""

from collections.abc import Callable, Iterator

from memory_core.answering.defusing import outside_code

__all__ = ["outside_code", "pieces"]

_FENCE = "```"


def pieces(text: str, limit: int, size: Callable[[str], int] = len) -> Iterator[str]:
    """Cut text into pieces of at most `limit` by `size`, closing and reopening code blocks."""
    position, opening = 0, ""
    while position < len(text):
        take = limit
        while True:
            part = _up_to_a_break(text[position : position + take + 1], take)
            in_code = (opening + part).count(_FENCE) % 2 == 1
            piece = opening + part + (f"\n{_FENCE}" if in_code else "")
            if (taken := size(piece)) <= limit:
                break
            take = min(take - 1, len(part) * limit // taken)
        position += len(part)
        opening = f"{_FENCE}\n" if in_code else ""
        if piece.strip():
            yield piece


def _up_to_a_break(text: str, take: int) -> str:
    if len(text) <= take:
        return text
    for separator in ("\n", " "):
        if (at := text.rfind(separator, take // 2, take)) > 0:
            return text[: at + 1]
    return text[:take].rstrip("`") or text[:take]
