"""Text as `rich_text` blocks. Slack reads no markup in them, whereas mrkdwn has no escapes."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from adapters.markdown import pieces
from adapters.slack.api import Json
from memory_core.text.inline_markdown import Span

BLOCK = 2900

# What a code block's own element and the section after it take.
_WRAPPERS = 100
# Slack delivers an emoji by its name. Within a word, as in `host:100:tcp`, that is none.
_EMOJI = re.compile(r"(?<!\S):([a-z][a-z0-9_+-]{0,99}|[+-]1):(?!\S)")


def blocks(spans: Iterable[Span]) -> Iterator[Json]:
    for piece in pieces(spans, BLOCK, _span_size):
        if any(span.text.strip() for span in piece):
            yield {"type": "rich_text", "elements": list(_sections(piece))}


def size(node: object) -> int:
    return len(json.dumps(node, ensure_ascii=False))


def _span_size(span: Span) -> int:
    return size(list(_elements(span))) + _WRAPPERS * (span.kind == "block")


def _sections(piece: list[Span]) -> Iterator[Json]:
    for is_block, group in groupby(piece, lambda span: span.kind == "block"):
        elements = [element for span in group for element in _elements(span)]
        # A section begins and ends a line by itself.
        for edge, strip in ((elements[0], str.removeprefix), (elements[-1], str.removesuffix)):
            if "text" in edge:
                edge["text"] = strip(edge["text"], "\n")
        if elements := [element for element in elements if element.get("text") != ""]:
            kind = "rich_text_preformatted" if is_block else "rich_text_section"
            yield {"type": kind, "elements": elements}


def _elements(span: Span) -> Iterator[Json]:
    marks = {name: True for name, on in (("bold", span.bold), ("code", span.kind == "code")) if on}
    style = {"style": marks} if marks else {}
    if span.kind == "address":
        yield {"type": "link", "url": span.text, **({"text": span.label} if span.label else style)}
        return
    for number, part in enumerate(_EMOJI.split(span.text) if span.kind == "text" else [span.text]):
        if number % 2:
            yield {"type": "emoji", "name": part}
        elif part:
            yield {"type": "text", "text": part, **style}
