"""What Slack refuses in a message or a modal, and what would make it notify someone."""

import html
import json
import re


def problems(message):
    blocks = message.get("blocks") or []
    found = []
    is_home = message.get("type") == "home"
    if len(blocks) > (100 if is_home or message.get("type") == "modal" else 50):
        found.append("too many blocks")
    if len(message.get("text") or "") > 4000 or len(json.dumps(blocks, ensure_ascii=False)) > (
        250_000 if is_home else 13_000
    ):
        found.append("msg_too_long")
    if (
        len(message.get("title", {}).get("text", "")) > 24
        or len(message.get("private_metadata", "")) > 3000
    ):
        found.append("modal title or metadata too long")
    if message.get("link_names") or re.search(r"<[!@]", message.get("text") or ""):
        found.append("it would notify someone")
    for node in nodes(blocks):
        text = node.get("text")
        if isinstance(text, str) and not 0 < len(text) <= 3000:
            found.append("a text is empty or too long")
        if node.get("type") == "mrkdwn" and (not node.get("verbatim") or re.search(r"<[!@]", text)):
            found.append("it would notify someone")
        if node.get("type") in ("user", "usergroup", "broadcast"):
            found.append("it would notify someone")
        if node.get("type") == "header" and len(text["text"]) > 150:
            found.append("a header is too long")
        if node.get("elements") == []:
            found.append("a block is empty")
        if node.get("type") == "button" and (
            len(text["text"]) > 75 or len(node["action_id"]) > 255
        ):
            found.append("a button is too long")
        if len(node.get("initial_value", "")) > 3000:
            found.append("an input is too long")
        actions = [element.get("action_id") for element in node.get("elements", ())]
        if node.get("type") == "actions" and len(set(actions)) < len(actions):
            found.append("two buttons share an id")
    return found


def nodes(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from nodes(item)


def shown(blocks):
    """The words that a reader gets, with code between backticks. Buttons are left out."""
    return "\n".join(_shown(block) for block in blocks if block["type"] != "actions")


def _shown(node):
    inner = [_shown(element) for element in node.get("elements", ())]
    match node["type"]:
        case "rich_text_section":
            return "".join(inner)
        case "rich_text_preformatted":
            return f"```\n{''.join(inner)}\n```"
        case "text":
            return f"`{node['text']}`" if node.get("style", {}).get("code") else node["text"]
        case "link":
            return node.get("text") or node["url"]
        case "emoji":
            return f":{node['name']}:"
        case "plain_text":
            return node["text"]
        case "header":
            return node["text"]["text"]
        case "section":
            return "\n".join(map(_shown, filter(None, [node.get("text"), *node.get("fields", ())])))
        case "input":
            return node["label"]["text"]
        case "mrkdwn":
            return html.unescape(node["text"])
    return "\n".join(inner)
