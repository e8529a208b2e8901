"""Text as Discord's Markdown, escaped so that it reads as it was typed."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

import discord

from adapters.markdown import pieces
from memory_core.text.inline_markdown import Span

# A colon could begin a link, in which Discord would keep the backslashes, or an emoji's name.
_INLINE = re.compile(r"[\\*_~|`<\[]|:(?=/)|(?<=\S):(?=[\w+-]{1,100}+:)")
# A quote, a heading, small print or a list.
_LINE_START = re.compile(r"^[^\S\n]*+(?:(?=[>#-])|\d++(?=\.))", re.MULTILINE)


def texts(spans: Iterable[Span], limit: int) -> Iterator[str]:
    """In pieces of at most `limit`, each of which Discord reads by itself."""
    for piece in pieces(spans, limit, lambda span: length(_joined([span]))):
        if any(span.text.strip() for span in piece):
            yield _joined(piece)


def escape(text: str) -> str:
    """What can't ping anyway should not look as if it had."""
    return discord.utils.escape_mentions(_LINE_START.sub(r"\g<0>\\", _INLINE.sub(r"\\\g<0>", text)))


def length(text: str) -> int:
    """Discord counts an emoji as two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _joined(spans: list[Span]) -> str:
    runs = ((bold, "".join(map(_written, run))) for bold, run in groupby(spans, lambda s: s.bold))
    return "".join(f"**{text}**" if bold else text for bold, text in runs)


def _written(span: Span) -> str:
    match span.kind:
        case "code":
            return f"`{span.text}`"
        case "block":
            # Nothing can be escaped here, and three backticks in a row would end it.
            code = re.sub("``(?=`)", "``\u200b", span.text)
            return f"```{span.language}\n{code}\n```"
        case "address":
            return f"[{escape(span.label)}](<{span.text}>)" if span.label else f"<{span.text}>"
    return escape(span.text)
