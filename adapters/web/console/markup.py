"""Users' text as HTML that runs nothing, loads nothing and hides nothing."""

import re

import nh3
from markdown_it import MarkdownIt, rules_block
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup, escape

from adapters.printing import printable
from memory_core.text import inline_markdown

# A longer text is shown as it was typed, since rendering it would take seconds.
RICH = 200_000
_TAGS = {
    *"a blockquote br code hr li ol p pre strong ul".split(),
    *"h2 h3 h4 h5 h6 table tbody td th thead tr".split(),
}
_cleaner = nh3.Cleaner(
    tags=_TAGS,
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https"},
    link_rel="noopener noreferrer nofollow",
)
_FIELD_TAG_OR_TEXT = re.compile(r"<textarea.*?</textarea>|<[^>]*>|(?P<text>[^<]+)", re.DOTALL)


def _beneath_the_title(state: StateCore) -> None:
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"


def _inline(state: StateCore) -> None:
    """Within a paragraph, the console reads what the chats read."""
    for token in state.tokens:
        if token.type == "inline":
            html = "".join(map(_html, inline_markdown.of_markdown(token.content)))
            token.children = [Token("html_inline", "", 0, content=html)]


def _html(span: inline_markdown.Span) -> str:
    html = escape(span.text).replace("\n", Markup("<br>\n"))
    if span.kind == "address":
        html = Markup('<a href="{0}">{0}</a>').format(html)
    elif span.kind != "text":
        html = Markup("<code>{}</code>").format(html)
    return Markup("<strong>{}</strong>").format(html) if span.bold else html


def _unless_cron(rule: RuleFuncBlockType) -> RuleFuncBlockType:
    def guarded(state: rules_block.StateBlock, line: int, end: int, silent: bool) -> bool:
        start = state.bMarks[line] + state.tShift[line]
        return not inline_markdown.CRON.match(state.src, start) and rule(state, line, end, silent)

    return guarded


def _fenced(match: re.Match[str]) -> str:
    """Chats let code share a line with its fences. Markdown would drop that line."""
    if inline_markdown.FENCED.fullmatch(match["block"]) or "\n" not in match["block"]:
        return match[0]
    return "\n".join(
        ["", match["fence"], inline_markdown.block(match["block"]).text, match["fence"], ""]
    )


_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
# So that a link's definition stays in sight.
_markdown.disable("reference")
_markdown.block.ruler.at(
    "hr", _unless_cron(rules_block.hr), {"alt": ["paragraph", "blockquote", "list"]}
)
_markdown.block.ruler.at(
    "list", _unless_cron(rules_block.list_block), {"alt": ["paragraph", "blockquote"]}
)
_markdown.core.ruler.at("inline", _inline)
_markdown.core.ruler.push("beneath_the_title", _beneath_the_title)


def rendered(text: str) -> Markup:
    text = printable(text)
    if len(text) > RICH:
        return Markup("<pre>{}</pre>").format(text)
    return Markup(_cleaner.clean(_markdown.render(inline_markdown.BLOCKS.sub(_fenced, text))))


def with_code(text: str) -> Markup:
    """Plain text, in which backticks mark code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def without_controls(page: str) -> str:
    """What a form would send back is left alone, or saving it would change the stored text."""
    return _FIELD_TAG_OR_TEXT.sub(lambda m: printable(m[0]) if m["text"] else m[0], page)


def web_link(url: str | None) -> str:
    """An export may hold anything where a link should be."""
    return url if url and re.match(r"https?://", url, re.IGNORECASE) else ""
