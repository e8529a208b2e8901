"""Every kind of block and component that the installed libraries know is read."""

import inspect
from typing import get_args

import discord
import pytest
from discord.components import _component_factory
from discord.types.embed import EmbedType
from slack_sdk.models import blocks as sdk
from slack_sdk.models.blocks import basic_components, block_elements

from adapters.discord import parts
from adapters.slack import blocks, content, mrkdwn
from bot.events import Unread
from memory_core.redaction import redact
from tests.support.slack_blocks import plain, rich, table

URL = "https://ci.example/run_1"
PASSWORD = "Xk29pLq77zR4"
SECTION = {"type": "section", "text": {"type": "mrkdwn", "text": "The lock is *stale*"}}
OPTIONS = [{"text": plain(name), "value": name} for name in ("Back up", "Migrate")]
BUTTONS = [
    {"type": "button", "text": plain("Approve")},
    {"type": "button", "text": plain("Logs"), "url": URL},
]
CARD = {
    "type": "card",
    "icon": {"type": "image", "alt_text": "logo"},
    **{name: plain(name) for name in ("title", "subtitle", "body", "subtext")},
    "actions": BUTTONS,
}
CARD_READS = f"title\nsubtitle\nbody\nsubtext\n[Logs]({URL})"
TASK = {
    "title": "Find <the> leak",
    "status": "in_progress",
    "details": rich("Read the heap"),
    "output": rich("A cursor"),
    "sources": [{"type": "url", "url": URL, "text": "Run 1"}],
}
TASK_READS = f"Find <the> leak (in progress)\nRead the heap\nA cursor\n[Run 1]({URL})"
POINTS = [{"label": "Mon", "value": 0}, {"label": "Tue", "value": 2.5}]


def read(**raw):
    found = content.read({"bot_id": "B1", "text": "Report"} | raw)
    return mrkdwn.to_markdown(found.words, str.lower), [part.kind for part in found.unread]


def test_every_type_in_the_slack_sdk_is_read():
    def classes(holder):
        for one in vars(holder).values():
            if inspect.isclass(one) and one.__module__.startswith("slack_sdk.models.blocks"):
                yield one
                yield from classes(one)

    found = (
        one
        for module in (sdk, sdk.blocks, block_elements, basic_components)
        for one in classes(module)
    )
    types = {one.type for one in found if isinstance(getattr(one, "type", None), str)}

    assert {"card", "raw_number", "message_mention", "overflow"} <= types
    assert types - {*blocks._FIELDS, *blocks._BLOCKS, *blocks._INLINE} == set()


@pytest.mark.parametrize(
    ("block", "words"),
    [
        (CARD, CARD_READS),
        ({"type": "carousel", "elements": [CARD, CARD]}, f"{CARD_READS}\n{CARD_READS}"),
        (
            {"type": "container", "title": plain("a"), "rich_text_title": rich("Outage"),
             "subtitle": plain("db-01"), "child_blocks": [SECTION, {"type": "divider"}]},
            "Outage\ndb-01\nThe lock is *stale*",
        ),
        ({"type": "task_card", **TASK}, TASK_READS),
        ({"type": "plan", "title": "Steps", "tasks": [TASK]}, f"Steps\n{TASK_READS}"),
        ({"type": "alert", "text": plain("Disk is full"), "level": "error"}, "Disk is full"),
        ({"type": "markdown", "text": "## A & <b>"}, "## A & <b>"),
        (
            {"type": "layout", "label": "Grid", "rows": [{"items": [{"block": SECTION}]}],
             "fallback": [SECTION]},
            "Grid\nThe lock is *stale*",
        ),
        (
            {"type": "data_table", "caption": "Hosts", "rows": [
                [{"type": "raw_text", "text": "Host"}, {"type": "raw_text", "text": "Load"}],
                [rich("a|b\nc", {"type": "link", "url": URL, "text": "d|e"}),
                 {"type": "raw_number", "value": 0}],
                [None, {"type": "action_cell", "element": BUTTONS[1]}],
            ]},
            f"Hosts\n\n| Host | Load |\n| --- | --- |\n| a\\|b c[d\\|e]({URL}) | 0 |\n"
            f"|  | [Logs]({URL}) |",
        ),
        (
            {"type": "data_visualization", "title": "Errors", "chart": {"type": "bar",
             "series": [{"name": "api", "data": POINTS}], "axis_config": {"x_label": "Day"}}},
            "Errors\n\n| Day | api |\n| --- | --- |\n| Mon | 0 |\n| Tue | 2.5 |",
        ),
        (
            {"type": "data_visualization", "title": "Errors", "chart": {"segments": POINTS}},
            "Errors\n\n|  |  |\n| --- | --- |\n| Mon | 0 |\n| Tue | 2.5 |",
        ),
        (
            {"type": "actions", "elements": [
                {"type": "checkboxes", "options": OPTIONS, "initial_options": OPTIONS[:1]}]},
            "- [x] Back up\n- [ ] Migrate",
        ),
        (
            {"type": "input", "label": plain("Next"), "element":
             {"type": "static_select", "options": OPTIONS, "initial_option": OPTIONS[1]}},
            "Next\nMigrate",
        ),
        (
            {"type": "context", "elements": [{"type": "image", "alt_text": "x"}, plain("By CI")]},
            "By CI",
        ),
        (
            {"type": "auth_provider", "name": plain("GitHub"), "auth_url": f"{URL}?state=1"},
            "GitHub",
        ),
        ({"type": "call", "call": {"v1": {"name": "Retro", "join_url": URL}}}, f"[Retro]({URL})"),
        ({"type": "actions", "elements": BUTTONS[:1]}, "Report"),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)  # fmt: skip
def test_a_block_is_read_in_a_message_and_in_an_attachment(block, words):
    assert read(blocks=[block]) == (words, [])
    assert read(text="", attachments=[{"blocks": [block], "fallback": "Report"}]) == (words, [])


@pytest.mark.parametrize(
    ("element", "words"),
    [
        ({"type": "date", "timestamp": 86400, "format": "{date}"}, "1970-01-02 00:00 UTC"),
        ({"type": "date", "timestamp": 10**30, "fallback": "Friday"}, "Friday"),
        ({"type": "color", "value": "#F405B3"}, "#F405B3"),
        ({"type": "tag", "text": "urgent"}, "urgent"),
        ({"type": "usergroup", "usergroup_id": "S1"}, "@S1"),
        ({"type": "canvas_user_mention", "user_id": "ANA"}, "@ana"),
        ({"type": "canvas", "file_id": "F1", "label": "Plan", "url": URL}, f"[Plan]({URL})"),
        ({"type": "citation", "text": "1", "url": URL}, f"[1]({URL})"),
        ({"type": "work_object_mention", "text": "OPS-7", "url": URL}, f"[OPS-7]({URL})"),
        ({"type": "message_mention", "text": "Raises land in March", "url": URL}, URL),
        ({"type": "link", "url": f"{URL}?a=b|c&d"}, f"{URL}?a=b%7Cc&d"),
    ],
)
def test_a_rich_text_element_is_read(element, words):
    assert read(blocks=[rich("See ", element)]) == (f"See {words}", [])


@pytest.mark.parametrize(
    ("block", "words", "kind"),
    [
        ({"type": "hologram", "id": "h1"}, "", "block"),
        (
            {"type": "hologram", "title": "Q3", "pages": [SECTION]},
            "\nQ3\nThe lock is *stale*",
            "block",
        ),
        ({"type": "hologram", "fallback": "Q3"}, "\nQ3", "block"),
        (rich({"type": "hologram", "text": "Q3"}), "\nQ3", "block"),
        ({"type": "image", "alt_text": "Load by hour"}, "\nLoad by hour", "image"),
        ({"type": "video", "title": plain("Demo"), "video_url": URL}, f"\n[Demo]({URL})", "video"),
        ({"type": "file", "external_id": "q3", "source": "remote"}, "", "file"),
    ],
)
def test_the_fallback_stays_beside_a_block_that_was_not_read_whole(block, words, kind):
    laid_out = [{"type": "header", "text": plain("A heading")}, block]
    right = (f"Report\nA heading{words}", [kind])

    assert read(blocks=laid_out) == right
    assert read(text="", attachments=[{"blocks": laid_out, "fallback": "Report"}]) == right


def test_attachments_that_say_the_same_each_keep_their_lines():
    down = {"text": "status: down", "fields": [{"title": "Replicas", "value": 0}]}

    words, _ = read(attachments=[{"title": "db1"} | down, {"title": "db2"} | down])

    assert words.splitlines()[1:] == [
        line for name in ("db1", "db2") for line in (name, "status: down", "Replicas: 0")
    ]


def test_an_attachment_keeps_its_link_and_small_print():
    attachment = {"title": "Run 1", "title_link": URL, "author_name": "CI", "footer": "main"}

    assert read(attachments=[attachment]) == (f"Report\n[Run 1]({URL})\nCI\nmain", [])


@pytest.mark.parametrize(
    "rows",
    [
        [["Host", "User", "Password"], ["db-01", "app", PASSWORD]],
        [["Serviço", "Senha"], [rich("db|01\nprod"), PASSWORD]],
        [["Env", rich({"type": "text", "text": "Password", "style": {"bold": True}})],
         ["", rich({"type": "text", "text": PASSWORD, "style": {"code": True}})]],
        [["Host & port", "In use?", "Password"], ["db-01", "yes", PASSWORD]],
        [["Password", "Host"], [PASSWORD, "db-01"]],
        [["Field", "Value"], ["host", "db-01"], ["password", PASSWORD]],
    ],
)  # fmt: skip
def test_a_persons_table_is_read_wherever_slack_puts_it_and_its_password_is_masked(rows):
    typed = {"bot_id": None, "text": "Staging:", "blocks": [rich("Staging:")]}
    pasted = {"blocks": [table(*rows)], "fallback": "[no preview available]"}

    words, _ = read(**typed, attachments=[pasted])

    assert read(**typed | {"blocks": [rich("Staging:"), table(*rows)]}) == (words, [])
    assert words.startswith("Staging:\n\n| ")
    assert redact(words) == words.replace(PASSWORD, "[redacted]") != words


def test_every_type_in_discord_py_is_read_or_belongs_to_a_dialog():
    selects = {"select", "user_select", "role_select", "mentionable_select", "channel_select"}
    layout = {"action_row", "section", "container", "separator"}
    read = {"text_display", "button", "thumbnail", "media_gallery", "file"}
    dialogs = {"text_input", "label", "file_upload", "radio_group", "checkbox_group", "checkbox"}
    previews = {"image", "video", "gifv", "article", "link"}

    assert {one.name for one in discord.ComponentType} == selects | layout | read | dialogs
    assert set(get_args(EmbedType)) == {"rich", "poll_result"} | previews
    assert {one.name for one in discord.MessageReferenceType} == {"default", "forward"}


def test_discords_components_are_read():
    def media(**more):
        return {"url": "https://cdn.example/a", **more}

    text = {"type": 10, "content": "The lock is stale"}
    options = [{"label": "db-01", "value": "1"}, {"label": "db-02", "value": "2", "default": True}]
    inside = [
        {"type": 9, "components": [text],
         "accessory": {"type": 11, "media": media(), "description": "Load"}},
        {"type": 14},
        {"type": 1, "components": [
            {"type": 2, "style": 5, "label": "Logs", "url": URL},
            {"type": 2, "style": 1, "label": "Approve", "custom_id": "a"},
            {"type": 3, "custom_id": "b", "options": options},
        ]},
        {"type": 12, "items": [{"media": media(content_type="video/mp4")},
                               {"media": media(attachment_id="7")}]},
        {"type": 13, "file": media(), "name": "q3.pdf"},
    ]  # fmt: skip
    container = _component_factory({"type": 17, "components": inside})

    assert list(filter(None, parts.of_components([container], {7}))) == [
        *("The lock is stale", "Load", Unread("image"), f"[Logs]({URL})", "db-02"),
        *(Unread("video"), Unread("file", "q3.pdf")),
    ]
