"""The inline Markdown that every reader is shown: code, bold and web addresses.

A text does not say whether it is Markdown or a shell command. `*test*`, `__init__` and `a||b` are
as likely to be meant literally, so they are text, like every other mark.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

_BLOCK = r"(?<!`)(?P<fence>`{3,4}+)(?!`)(?P<block>(?s:.+?))(?<!`)(?P=fence)(?!`)"
_CODE = r"(?<!`)`(?P<code>[^`\n]++)`(?!`)"
_ADDRESS = (
    r"(?P<address>(?i:https?)://[^\W_][\w.-]*+(?::\d{1,5})?+(?!:?@|:[^\s:])"
    r"(?:[/?#](?:[^\s<>`\"\]]|\](?!\())*+)?)"
)
_BOLD = (
    r"(?<![^\s(\"“])\*\*(?![\s/.])(?P<bold>(?:[^*`\n]|`[^*`\n]{1,300}+`){1,300}+)(?<![\s/])\*\*"
    r"(?![^\s.,;:!?)\"”])"
)
_LINK = (
    r"(?:(?<!\S)!)?\[(?P<label>[^\[\]\n]{0,300}+)\]"
    r"\(<?(?P<url>(?i:https?://|mailto:)(?:[^\s()<>]|\([^\s()<>]{0,200}+\)){1,2000}+)>?\)"
)
BLOCKS = re.compile(_BLOCK)
_PLAIN = re.compile(f"{_BLOCK}|{_CODE}|{_ADDRESS}")
_MARKDOWN = re.compile(f"{_PLAIN.pattern}|{_BOLD}")
_LINKS = re.compile(f"{_BLOCK}|{_CODE}|{_LINK}")
# Slack starts the code on the fence's line and ends it on the other's, so there it is no language.
FENCED = re.compile(r"(?P<language>[\w+#.-]{0,20})[ \t]*\n(?P<code>.*)\n[ \t>]*", re.DOTALL)
_CLOSERS = {")": "(", "]": "["}
# Such as `* * * * *` or `* 3 1 * *`, whose first star is no bullet.
CRON = re.compile(r"\*(?: +[\d*][\d*/,-]*){3} +\S")


@dataclass(frozen=True, slots=True)
class Span:
    kind: Literal["text", "code", "block", "address"]
    text: str
    bold: bool = False
    language: str = ""
    # What an address is shown as. No stored text can give it one.
    label: str = ""


def of_markdown(text: str) -> Iterator[Span]:
    return _spans(with_addresses(text), _MARKDOWN, bold=False)


def of_plain(text: str, *, bold: bool = False) -> Iterator[Span]:
    """For text in which only backticks mean anything."""
    return _spans(text, _PLAIN, bold=bold)


def with_addresses(text: str) -> str:
    """Write each link as its label and its address, since a label can hide where it leads."""

    def spelled(match: re.Match[str]) -> str:
        label, url = match["label"], match["url"]
        return match[0] if not url else url if label in ("", url) else f"{label} ({url})"

    return _LINKS.sub(spelled, text)


def without_bold(text: str) -> str:
    return _MARKDOWN.sub(lambda match: match["bold"] or match[0], text)


def block(between_fences: str) -> Span:
    if fenced := FENCED.fullmatch(between_fences):
        return Span("block", fenced["code"], language=fenced["language"])
    return Span("block", between_fences.strip("\n"))


def _spans(text: str, pattern: re.Pattern[str], *, bold: bool) -> Iterator[Span]:
    done = 0
    for match in pattern.finditer(text):
        end = match.end()
        if match["block"]:
            found = [block(match["block"])]
        elif match["code"]:
            found = [Span("code", match["code"], bold)]
        elif match["address"]:
            # One that was shortened would lead somewhere else.
            cut = "…" in text[end - 1 : end + 1]
            found = [Span("address", "" if cut else _trimmed(match[0]), bold)]
            end = match.start() + len(found[0].text)
        else:
            found = list(of_plain(match["bold"], bold=True))
        if not any(span.text.strip() for span in found):
            continue
        if done < match.start():
            yield Span("text", text[done : match.start()], bold)
        yield from found
        done = end
    if done < len(text):
        yield Span("text", text[done:], bold)


def _trimmed(address: str) -> str:
    """Without the punctuation of the sentence around it."""
    extra = {mark: address.count(mark) - address.count(pair) for mark, pair in _CLOSERS.items()}
    end = len(address)
    while (last := address[end - 1]) in ".,;:!?*|'’”" or extra.get(last, 0) > 0:
        extra[last] = extra.get(last, 0) - 1
        end -= 1
    return address[:end]
