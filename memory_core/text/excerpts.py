"""The stretch of a memory that best shows why it was found."""

import re

from memory_core.text import inline_markdown, terms

LENGTH = 240

_MARKUP = re.compile(
    rf"^ {{0,3}}(?!{inline_markdown.CRON.pattern})(?:#{{1,6}} |>(?!>) ?|[-*] )|```(?:\w*$)?",
    re.MULTILINE,
)
_HEADING = re.compile(r"^\*\*([^*\n]{1,60})\*\*(?=\n)", re.MULTILINE)
# A link whose label could not pass for an address.
_WORDED_LINK = re.compile(
    r"\[((?:[\w ,'’#-]|[.:!?](?![\w/])){1,200}+)\]\(https?://[^()\s]{1,2000}+\)"
)
_WORDS_BEFORE = 6
_MAX_PLACES = 500


def plain(markdown: str) -> str:
    """One line of text, without the markup that only makes sense in place."""
    text = inline_markdown.without_bold(_HEADING.sub(r"[\1]", markdown))
    return " ".join(
        _MARKUP.sub("", inline_markdown.with_addresses(_WORDED_LINK.sub(r"\1", text))).split()
    )


def shorten(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    cut = text[: length - 1]
    return (cut.rsplit(" ", 1)[0] if " " in cut[length // 2 :] else cut).rstrip(" ,;:") + "…"


def excerpt(content: str, query: str = "", *, length: int = LENGTH) -> str:
    text = plain(inline_markdown.with_addresses(content))
    if len(text) <= length:
        return text
    wanted = {stem for word in terms.keywords(query) for stem in terms.stems(word)}
    words = text.split(" ")
    stems = {
        word: wanted.intersection(s for part in terms.words(word) for s in terms.stems(part))
        for word in set(words)
    }
    span = length // 8
    hits = [max(0, at - _WORDS_BEFORE) for at, word in enumerate(words) if stems[word]]

    def words_matched(at: int) -> int:
        return len({stem for word in words[at : at + span] for stem in stems[word]})

    start = max([0, *hits[:_MAX_PLACES]], key=words_matched)
    return shorten(("…" if start else "") + " ".join(words[start : start + length]), length)
