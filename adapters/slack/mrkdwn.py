"""Between Slack's mrkdwn and Markdown."""

import re
from collections.abc import Callable

from adapters.markdown import outside_code

_ANGLED = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")
_SLACK_BOLD = re.compile(r"(?<![\w*])\*(?=\S)([^*\n]{1,300})(?<=\S)\*(?![\w*])")
_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{1,300})(?<=\S)\*\*")
_HEADING = re.compile(r"^#{1,6} +\**([^\n]*?)\**$", re.MULTILINE)
_BULLET = re.compile(r"^( *)[-*] ", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]\n|]{1,300})\]\((https?://[^\s()|]{1,1000})\)")
_FENCE_LANGUAGE = re.compile(r"^```[a-z+#]{1,12}$", re.MULTILINE)


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def from_markdown(text: str) -> str:
    """Escaped first, so that the only angle brackets left are those of our own links."""

    def convert(prose: str) -> str:
        prose = _BOLD.sub(r"*\1*", _BULLET.sub(r"\1• ", prose))
        return _LINK.sub(r"<\2|\1>", _HEADING.sub(r"*\1*", prose))

    return outside_code(_FENCE_LANGUAGE.sub("```", escape(text)), convert)


def to_markdown(
    text: str,
    name_of: Callable[[str], str],
    *,
    keep_ids: bool = False,
    channel_name: Callable[[str], str] = lambda _: "",
) -> str:
    """With `keep_ids`, people and channels stay as `<@id|name>` and `<#id|name>`."""

    def decode(match: re.Match[str]) -> str:
        target, label = match[1], match[2] or ""
        if target[0] in "@#":
            name = label or (name_of if target[0] == "@" else channel_name)(target[1:])
            return f"<{target}|{name}>" if keep_ids else target[0] + (name or target[1:])
        if target[0] == "!":
            return label or f"@{target[1:]}"
        # Slack links by itself whatever looks like an address.
        if not label or target.split(":", 1)[-1].lstrip("/") == label or target == label:
            return label or target
        return f"[{label}]({target})"

    bolded = outside_code(text, lambda prose: _SLACK_BOLD.sub(r"**\1**", prose))
    return unescape(_ANGLED.sub(decode, bolded))
