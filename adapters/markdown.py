"""What the chat platforms' renderers share: long text in pieces, and honest labels for links."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from urllib.parse import quote

from adapters.printing import printable
from bot.replies import Line, Link
from memory_core.text.inline_markdown import Span, of_plain

# Browsers end a host at a backslash too, which `urlsplit` does not.
_HOST = re.compile(r"\w+://(?:[^/\\?#]*@)?([^/\\?#]*)")
_CHATS = re.compile(r"(?:[a-z0-9-]+\.)*(?:slack|discord)\.com")
_LONGEST_HOST = 100


def pieces(spans: Iterable[Span], limit: int, size: Callable[[Span], int]) -> Iterator[list[Span]]:
    """Group spans into pieces of at most `limit` by `size`.

    Inline code or an address is split only if no piece could hold it, and the address is then text.
    """
    piece: list[Span] = []
    room = limit
    for span in spans:
        done = 0
        while done < len(span.text):
            part = _part(span, done, max(room, limit // 4), size)
            ends = done + len(part.text) == len(span.text)
            if piece and (size(part) > room or (not ends and span.kind in ("code", "address"))):
                yield piece
                piece, room = [], limit
            elif not ends and span.kind == "address":
                span = replace(span, kind="text")
            else:
                piece.append(part)
                done, room = done + len(part.text), room - size(part) if ends else 0
    if piece:
        yield piece


def listed(lines: Iterable[Line]) -> Iterator[Span]:
    """Each is read by itself, so that no mark in one reaches into the next."""
    for number, line in enumerate(lines):
        yield Span("text", "\n• " if number else "• ")
        for span in of_plain(printable(line.text)):
            yield replace(span, kind="text") if span.kind == "block" else span
        if line.link:
            yield Span("text", " · ")
            yield Span("address", address(line.link), label=label(line.link))


def address(link: Link) -> str:
    """With nothing in it that could end a link's markup."""
    return re.sub(r"[\s<>|]", lambda match: quote(match[0]), link.url.replace("\\", "/"))


def label(link: Link) -> str:
    """Whoever saves a memory chooses its source, so one outside the chat says where it is."""
    host = found[1] if (found := _HOST.match(link.url)) else link.url
    if _CHATS.fullmatch(host):
        return link.label
    # A host's end says whose it is. Escapes give away a letter that only looks Latin.
    return f"{link.label} ({quote(host, safe=':', errors='replace')[-_LONGEST_HOST:]})"


def _part(span: Span, start: int, room: int, size: Callable[[Span], int]) -> Span:
    take = room
    while True:
        part = replace(span, text=_up_to_a_break(span.text[start : start + take + 1], take))
        if (taken := size(part)) <= room or take == 1:
            return part
        take = max(1, min(take - 1, len(part.text) * room // taken))


def _up_to_a_break(text: str, take: int) -> str:
    if len(text) <= take:
        return text
    for separator in ("\n", " "):
        if (at := text.rfind(separator, take // 2, take)) > 0:
            return text[: at + 1]
    return text[:take]
