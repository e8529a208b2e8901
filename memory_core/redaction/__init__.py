"""Masks secrets before text is stored, logged or sent to a model.

Masking can't be undone, so a value goes only when its format gives it away, or when its name, its
tie to that name and its shape together say so: `rules` has the table. The editor hook imports this,
so it uses only the standard library. Every scan is bounded, to keep the time linear.
"""

from collections.abc import Iterator

from memory_core.redaction import formats, numbers, places
from memory_core.redaction.patterns import MASK, NAME_STEMS, Span, has_cue, lazy

__all__ = ["MASK", "redact"]

# A mask shortens the text, which can bring a value within reach of the word that names it.
_MAX_PASSES = 8
_PLAIN = {"\\\\n": "  \n", "\\n": " \n", "\\r": "  ", "\\t": " \t"}
# A Windows path is matched too, so that its backslashes are left alone.
_ESCAPE = lazy(r"(?<=\ )(?:[A-Z]:|\\)\\\w{1,60}(?:\\\w{1,60}){1,9} | \\\\n | \\[nrt]")


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `MASK`. A second call changes nothing."""
    for _ in range(_MAX_PASSES):
        spans = sorted(_secrets(_unescaped(text)))
        if not spans:
            break
        pieces, position = [], 0
        for start, end in spans:
            if start >= position:
                pieces += [text[position:start], MASK]
            position = max(position, end)
        text = "".join(pieces) + text[position:]
    return text


def _unescaped(text: str) -> str:
    """Give every line break and space one spelling, and leave each character at its index."""
    if "\\n" in text:
        text = _ESCAPE.sub(lambda found: _PLAIN.get(found[0], found[0]), text)
    return text.replace("\r", " ").replace("\xa0", " ")


def _secrets(text: str) -> Iterator[Span]:
    folded = text.casefold()
    yield from formats.spans(text)
    yield from numbers.spans(text, folded)
    filled, names = list(places.filled(text, folded)), []
    # Most texts need none of the rest, and a hook pays for each import on every run.
    if has_cue(folded, NAME_STEMS):
        from memory_core.redaction.names import names_in

        names = list(names_in(text))
    if filled or names:
        from memory_core.redaction import candidates

        yield from candidates.in_places(text, filled)
        yield from candidates.named(text, names) if names else ()
