"""Block Kit as mrkdwn: every block, element and rich-text type that the SDK has."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import quote

from adapters.slack.api import Json
from adapters.slack.mrkdwn import escape
from bot.events import Unread

_MARKS = {"code": "`", "strike": "~", "italic": "_", "bold": "*"}
# The first bar between angle brackets belongs to a link.
_BAR = re.compile(r"(<[^<>|]*+\|)|\|")
# Slack's own limits, which an export that another tool wrote may not keep to.
_DEEPEST_INDENT, _COLUMNS = 8, 20

# A menu or an input says only what it is set to.
_SET_TO = ("initial_value", "initial_option", "initial_options", "initial_date", "initial_time")
_SOURCES = ("static", "external", "users", "conversations", "channels")
_CONTROLS = (
    *(f"{several}{source}_select" for source in _SOURCES for several in ("", "multi_")),
    *(f"{kind}_input" for kind in ("plain_text", "rich_text", "email_text", "url_text", "number")),
    *("datepicker", "timepicker", "datetimepicker", "file_input", "overflow"),
    *("feedback_buttons", "icon_button", "workflow_button"),
)
# The types that only hold others: their fields, in reading order.
_FIELDS: dict[str, Sequence[str]] = {
    **dict.fromkeys(_CONTROLS, _SET_TO),
    **dict.fromkeys(("divider", "icon"), ()),
    **dict.fromkeys(("actions", "context_actions", "carousel", "rich_text"), ("elements",)),
    **dict.fromkeys(("plain_text", "raw_text", "markdown", "header", "alert"), ("text",)),
    "section": ("text", "fields", "accessory"),
    "input": ("label", "element", "hint"),
    "card": ("hero_image", "title", "subtitle", "body", "subtext", "actions"),
    "auth_provider": ("name", "description", "connected_identity", "connected_context"),
    "action_cell": ("fallback", "element"),
}
# Where a type that we don't know is likely to have its words.
_WORDY = ("title", "subtitle", "label", "caption", "text", "body", "description", "alt_text")


class BlockReader:
    """Reads the blocks of one message, and notes in `unread` what it could not."""

    def __init__(self) -> None:
        self.unread: list[Unread] = []

    def read(self, node: object) -> str:
        """`node` is a block, an element, a text or a list of those."""
        if isinstance(node, list):
            return _lines(map(self.read, node))
        if not isinstance(node, dict):
            return escape(node) if isinstance(node, str) else ""
        kind = node.get("type")
        if kind in _FIELDS:
            return self._fields(node, *_FIELDS[kind])
        if kind in _BLOCKS:
            return _BLOCKS[kind](self, node)
        if kind in _INLINE:
            return _inline(node)
        if kind:
            self.unread.append(Unread("block"))
        nested = (k for k, v in node.items() if isinstance(v, dict | list) and k not in _WORDY)
        return self._fields(node, *_WORDY, *nested) or self._fields(node, "fallback")

    def _fields(self, node: Json, *names: str) -> str:
        return self.read([node.get(name) for name in names])

    def _run(self, node: Json) -> str:
        parts = _objects(node.get("elements"))
        for part in parts:
            if part.get("type") == "canvas_message_unfurl":
                self.unread.append(Unread("share"))
            elif part.get("type") not in _INLINE:
                self.unread.append(Unread("block"))
        return "".join(map(_inline, parts))

    def _preformatted(self, node: Json) -> str:
        return f"```{self._fields(node, 'language')}\n{self._run(node)}\n```"

    def _list(self, node: Json) -> str:
        indent = "  " * min(node.get("indent") or 0, _DEEPEST_INDENT)
        ordered, first = node.get("style") == "ordered", (node.get("offset") or 0) + 1
        items = enumerate(map(self.read, node.get("elements") or ()), first)
        return _lines(f"{indent}{f'{n}.' if ordered else '-'} {item}" for n, item in items)

    def _context(self, node: Json) -> str:
        """Its images are icons."""
        return self.read([e for e in _objects(node.get("elements")) if e.get("type") != "image"])

    def _container(self, node: Json) -> str:
        title = "rich_text_title" if node.get("rich_text_title") else "title"
        return self._fields(node, title, "subtitle", "child_blocks")

    def _layout(self, node: Json) -> str:
        items = (item for row in _objects(node.get("rows")) for item in _objects(row.get("items")))
        return self.read([node.get("label"), *(item.get("block") for item in items)])

    def _plan(self, node: Json) -> str:
        return _lines([self._fields(node, "title"), *map(self._task, _objects(node.get("tasks")))])

    def _task(self, node: Json) -> str:
        title, status = self._fields(node, "title"), self._fields(node, "status").replace("_", " ")
        heading = f"{title} ({status})" if status else title
        return _lines([heading, self._fields(node, "details", "output", "sources")])

    def _table(self, node: Json) -> str:
        rows = (row for row in node.get("rows") or () if isinstance(row, list))
        cells = [[self.read(cell) for cell in row] for row in rows]
        return _lines([self._fields(node, "caption"), _markdown_table(cells)])

    def _chart(self, node: Json) -> str:
        """As the table of its figures."""
        chart = node.get("chart") or {}
        axes = chart.get("axis_config") or {}
        series = _objects(chart.get("series"))[:_COLUMNS] or [{"data": chart.get("segments")}]
        columns = [
            {self._fields(point, "label"): _number(point) for point in _objects(one.get("data"))}
            for one in series
        ]
        labels = dict.fromkeys(label for column in columns for label in column)
        rows = [[label, *(column.get(label, "") for column in columns)] for label in labels]
        head = [self._fields(axes, "x_label"), *(self._fields(one, "name") for one in series)]
        return _lines(
            [self.read([node.get("title"), axes.get("y_label")]), _markdown_table([head, *rows])]
        )

    def _choices(self, node: Json) -> str:
        chosen = _objects(node.get("initial_options") or [node.get("initial_option")])
        values = {str(one.get("value")) for one in chosen}
        return _lines(
            f"- [{'x' if str(one.get('value')) in values else ' '}] {self.read(one)}"
            for one in _objects(node.get("options"))
        )

    def _button(self, node: Json) -> str:
        return link(node["url"], self._fields(node, "text")) if node.get("url") else ""

    def _image(self, node: Json) -> str:
        self.unread.append(Unread("image"))
        return _lines(dict.fromkeys(self._fields(node, name) for name in ("title", "alt_text")))

    def _video(self, node: Json) -> str:
        title = self._fields(node, "title") or self._fields(node, "alt_text")
        self.unread.append(Unread("video"))
        address = node.get("title_url") or node.get("video_url")
        return _lines([link(address, title), self._fields(node, "description", "author_name")])

    def _file(self, node: Json) -> str:
        file = node.get("file") or {}
        self.unread.append(Unread("file", str(file.get("title") or node.get("external_id") or "")))
        return link(file.get("permalink"), self._fields(file, "title"))

    def _call(self, node: Json) -> str:
        call = (node.get("call") or {}).get("v1") or {}
        return link(call.get("join_url"), self._fields(call, "name"))


_BLOCKS: dict[str, Callable[[BlockReader, Json], str]] = {
    "mrkdwn": lambda _, node: str(node.get("text") or ""),
    "raw_number": lambda _, node: _number(node),
    "rich_text_section": BlockReader._run,
    "rich_text_quote": BlockReader._run,
    "rich_text_preformatted": BlockReader._preformatted,
    "rich_text_list": BlockReader._list,
    "context": BlockReader._context,
    "container": BlockReader._container,
    "layout": BlockReader._layout,
    "plan": BlockReader._plan,
    "task_card": BlockReader._task,
    "table": BlockReader._table,
    "data_table": BlockReader._table,
    "data_visualization": BlockReader._chart,
    "checkboxes": BlockReader._choices,
    "radio_buttons": BlockReader._choices,
    "button": BlockReader._button,
    "image": BlockReader._image,
    "video": BlockReader._video,
    "file": BlockReader._file,
    "call": BlockReader._call,
}


def link(url: object, label: str) -> str:
    """`label` is mrkdwn."""
    if not url or "<" in label:
        return label
    address = re.sub(r"[\s|]", lambda match: quote(match[0]), str(url))
    return f"<{escape(address)}|{label}>"


def _inline(node: Json) -> str:
    return _INLINE.get(str(node.get("type")), _linked)(node)


def _styled(node: Json) -> str:
    # Slack takes a pair of marks for a style, also in `build/*/out/*/cache`.
    text, style = _plain(node, "text"), node.get("style") or {}
    marks = "".join(mark for name, mark in _MARKS.items() if style.get(name) and text.strip())
    return marks[::-1] + text + marks


def _linked(node: Json) -> str:
    return link(node.get("url"), _plain(node, "text", "label")) or _plain(node, "file_id")


def _date(node: Json) -> str:
    when = _plain(node, "fallback")
    with suppress(KeyError, TypeError, ValueError, OverflowError, OSError):
        when = when or f"{datetime.fromtimestamp(int(node['timestamp']), UTC):%Y-%m-%d %H:%M} UTC"
    return link(node.get("url"), when)


_LINKS = ("link", "url", "citation", "file", "canvas", "list_record")
_MENTIONS = ("attachment_mention", "work_object_mention", "workflow_mention")
_INLINE: dict[str, Callable[[Json], str]] = {
    **dict.fromkeys((*_LINKS, *_MENTIONS), _linked),
    **dict.fromkeys(("text", "tag"), _styled),
    **dict.fromkeys(("user", "canvas_user_mention"), lambda node: f"<@{node.get('user_id')}>"),
    "channel": lambda node: f"<#{node.get('channel_id')}>",
    "usergroup": lambda node: f"@{_plain(node, 'usergroup_id')}",
    "broadcast": lambda node: f"@{_plain(node, 'range')}",
    "team": lambda node: _plain(node, "team_id"),
    "emoji": lambda node: f":{_plain(node, 'name')}:",
    "color": lambda node: _plain(node, "value"),
    "date": _date,
    "salesforce_data_field": lambda node: _plain(
        node, "salesforce_field_label", "salesforce_field_api_name", "salesforce_record_id"
    ),
    # Its text stands for a message that may be private.
    "message_mention": lambda node: link(node.get("url"), ""),
    "canvas_message_unfurl": lambda _: "",
}


def _markdown_table(rows: list[list[str]]) -> str:
    """With an empty line on each side, or its neighbours would be taken for rows."""
    if not any(map(any, rows)):
        return ""
    width = min(max(map(len, rows)), _COLUMNS)
    cells = [[*map(_cell, row), *[""] * (width - len(row))] for row in rows]
    lines = (f"| {' | '.join(row)} |" for row in (cells[0], ["---"] * width, *cells[1:]))
    return f"\n{_lines(lines)}\n"


def _cell(text: str) -> str:
    return _BAR.sub(lambda match: match[1] or r"\|", " ".join(text.split()))


def _number(node: Json) -> str:
    return _plain(node, "text") or escape(str(node.get("value", "")))


def _plain(node: Json, *names: str) -> str:
    """The first of these fields that has a text."""
    texts: Iterator[object] = map(node.get, names)
    return escape(next((text for text in texts if text and isinstance(text, str)), ""))


def _objects(value: object) -> list[Json]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _lines(parts: Iterable[str]) -> str:
    return "\n".join(filter(None, parts))
