"""Users' text as HTML that runs nothing and loads nothing."""

import re
from collections.abc import Sequence

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup, escape

# A longer text is shown as it was typed, since rendering it would take seconds.
RICH = 200_000
_TAGS = {
    *"a blockquote br code em hr li ol p pre s strong ul".split(),
    *"h2 h3 h4 h5 h6 table tbody td th thead tr".split(),
}
_cleaner = nh3.Cleaner(
    tags=_TAGS,
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="noopener noreferrer nofollow",
)


def _beneath_the_title(state: StateCore) -> None:
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"


def _image_as_link(_renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    source = str(tokens[at].attrs["src"])
    return str(Markup('<a href="{}">{}</a>').format(source, tokens[at].content or source))


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Any other, a path into the console too, stays text."""
        return bool(re.match(r"https?://|mailto:", url, re.IGNORECASE))


_markdown = _Markdown("gfm-like", {"html": False, "breaks": True})
# `payment.py` and `README.md` would pass for hosts.
_markdown.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]
_markdown.core.ruler.push("beneath_the_title", _beneath_the_title)
_markdown.add_render_rule("image", _image_as_link)


def rendered(text: str) -> Markup:
    if len(text) > RICH:
        return Markup("<pre>{}</pre>").format(text)
    return Markup(_cleaner.clean(_markdown.render(text)))


def with_code(text: str) -> Markup:
    """Plain text, in which backticks mark code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def web_link(url: str | None) -> str:
    """An export may hold anything where a link should be."""
    return url if url and re.match(r"https?://", url, re.IGNORECASE) else ""
