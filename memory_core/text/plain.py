"""Plain text from a memory's or a model's words, in which `backticks` mark code.

A chat makes no link, mention or citation out of code, so whatever could pass for one becomes code.
Only an address that someone saved is then made a link again.
"""

import re
from collections.abc import Callable, Iterable

from memory_core.text import inline_markdown

URL = re.compile(
    r"(?:(?<![a-z0-9+.-])[a-z][a-z0-9+.-]{1,20}://|https?://|\bwww\.|\bmailto:|\bdiscord\.gg/)"
    r"[^\s<>`|]*[^\s<>`|.,;:!?)\]\"'”*…]",
    re.IGNORECASE,
)
MENTION = re.compile(r"<[@!#][^<>\s]{1,100}>|(?<!\w)@(?:everyone|here|channel)\b")
CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)

_LINKS = (
    re.compile(r"!?\[(?P<label>[^\[\]\n]{0,300})\]\(<?(?P<url>[a-z]{2,20}:[^\s()<>]{1,2000})>?\)"),
    re.compile(r"<(?P<url>[a-z]{2,20}://[^\s<>|]{1,2000})(?:\|(?P<label>[^<>\n]{0,300}))?>"),
)
# Where a Markdown link leads, inline or by a definition. Escapes can hide an address there.
_DESTINATION = re.compile(
    r"\]\((?P<inline>(?:[^()]|\([^()]{0,200}\)){1,2000})\)|\]:\s*(?P<defined>[^\s&\\]{0,20}[&\\]\S*)"
)
_MARKUP = re.compile(r"^ {0,3}(?:#{1,6} |-# |>+ ?)|^\*\*(?!\w)|(?<!\S)\*\*$|`", re.MULTILINE)
_SUBSCRIPT = r"(?<![\w.])[\w.]{1,100}(?:\[\d+\])+"
_LIVE = re.compile(rf"{URL.pattern}|{MENTION.pattern}|{_SUBSCRIPT}", re.IGNORECASE)
_CODED_ADDRESS = re.compile(
    rf"`(?P<address>(?i:https?)://[^\s`]++)`(?P<rest>[^\s`]*+)|{CODE.pattern}", re.DOTALL
)
_NUMBERED = re.compile(r"\[(\d[\d,; -]{0,20})\]")
_LANGUAGE = re.compile(r"^[a-z+#]{1,12}\n")


def defused(text: str) -> str:
    """What is left holds no `[1]` either, so only an answer's own citations look like that."""
    return outside_code(without_markup(text), _inert)


def with_saved_links(text: str, saved: Iterable[str]) -> str:
    """Make a link again of each address in a defused text that is one, whole, in a `saved` text.

    Any other stays code: a model could have added to it what it read, for a reader to send.
    """
    links = {
        span.text
        for one in saved
        for span in inline_markdown.of_markdown(one)
        if span.kind == "address"
    }

    def linked(match: re.Match[str]) -> str:
        bare = f"{match['address']}{match['rest']}"
        first = next(inline_markdown.of_plain(bare))
        return bare if first.kind == "address" and first.text in links else match[0]

    return _CODED_ADDRESS.sub(lambda match: linked(match) if match["address"] else match[0], text)


def without_markup(text: str) -> str:
    """A link is spelled out, since its label could hide where it leads."""
    parts = CODE.split(text)
    return "".join(_code(part) if n % 2 else _prose(part) for n, part in enumerate(parts))


def without_new_addresses(text: str, given: str) -> str:
    """A model that obeys what it reads could put the rest of it in a link, for a reader to send."""

    def unlinked(match: re.Match[str]) -> str:
        return match[0] if (match["inline"] or match["defined"]).strip() in given else "] (…)"

    def kept(match: re.Match[str]) -> str:
        return match[0] if match[0] in given else "…"

    text = outside_code(text, lambda prose: _DESTINATION.sub(unlinked, prose))
    # A label may be an address too, which ends where its link begins.
    return "](".join(URL.sub(kept, part) for part in text.split("]("))


def outside_code(text: str, change: Callable[[str], str]) -> str:
    return "".join(part if n % 2 else change(part) for n, part in enumerate(CODE.split(text)))


def _prose(text: str) -> str:
    for link in _LINKS:
        text = link.sub(lambda m: f"{m['label']} ({m['url']})" if m["label"] else m["url"], text)
    return re.sub(r"(?<=\S) {2,}", " ", _MARKUP.sub("", inline_markdown.without_bold(text)))


def _code(marked: str) -> str:
    code = marked.strip("`").replace("`", "'")
    code = (_LANGUAGE.sub("", code) if marked.startswith("```") else code).strip("\n")
    if not code.strip():
        return ""
    return f"```\n{code}\n```" if "\n" in code else f"`{code}`"


def _inert(prose: str) -> str:
    marked = _LIVE.sub(lambda match: f"`{match[0]}`", prose).replace("``", "")
    # Two stretches of code that touched would be read otherwise by each chat.
    marked = re.sub(r"^`", " `", re.sub(r"`$", "` ", marked))
    return outside_code(marked, lambda part: _NUMBERED.sub(r"(\1)", part))
