"""Replies and forms as Block Kit. Users' words go where Slack reads no markup, so none can ping."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from adapters.markdown import address, label, listed
from adapters.printing import printable
from adapters.slack import rich_text
from adapters.slack.api import Json
from adapters.slack.mrkdwn import escape
from adapters.slack.rich_text import BLOCK, size
from bot.events import Click
from bot.replies import Button, Card, Field, Form, Reply
from memory_core.text import inline_markdown
from memory_core.text.excerpts import shorten

FORM_ID = "relembra-form"
FORM_LIMIT = 3000
HOME_SEARCH = "relembra-search"

# Slack refuses a message of some 13,000 characters.
_MESSAGE = 11_000
_BLOCKS = 45
_MARKS = re.compile(r"[*_~`>]|:\S")


def messages(reply: Reply, *, most: int) -> list[Json]:
    """Lay a reply out in at most so many messages. A body is cut first, and any cut is marked."""
    frame = [*_plain(reply.text), *(b for card in reply.cards for b in _card(card, []))]
    room = most * (_MESSAGE - BLOCK // 2) - sum(map(size, frame))
    while True:
        pages = _pages(_blocks(reply, room))
        if len(pages) <= most or room <= 0:
            break
        room -= BLOCK // 2
    if len(pages) > most:
        pages[most - 1].append(_context(_label(reply.cut_mark)))
    headline = printable(reply.text or next((card.title for card in reply.cards), "") or "…")
    return [{"text": escape(shorten(headline, 500)), "blocks": page} for page in pages[:most]]


def home(reply: Reply, search: Field, back: Button, channel: str) -> Json:
    """The App Home, showing one reply. A view holds 100 blocks, so two messages' worth."""
    box = {
        "type": "input",
        "block_id": search.name,
        "dispatch_action": True,
        "label": _label(search.label),
        "element": {
            "type": "plain_text_input",
            "action_id": HOME_SEARCH,
            "max_length": search.max_length,
        },
    }
    shown = [block for message in messages(reply, most=2) for block in message["blocks"]]
    blocks = [box, _actions((back,)), {"type": "divider"}, *shown]
    return {"type": "home", "private_metadata": channel, "blocks": blocks}


def modal(form: Form, click: Click) -> Json:
    origin = {
        "action": form.action,
        "channel": click.place.channel,
        "thread": click.place.thread,
        "responder": click.responder,
    }
    inputs = [
        {
            "type": "input",
            "block_id": field.name,
            "optional": not field.required,
            "label": _label(field.label),
            "element": {
                "type": "plain_text_input",
                "action_id": field.name,
                "multiline": field.multiline,
                "max_length": field.max_length,
                **({"initial_value": field.value} if field.value else {}),
            },
        }
        for field in form.fields
    ]
    return notice(form.title, "") | {
        "callback_id": FORM_ID,
        "private_metadata": json.dumps(origin),
        "submit": _label(form.submit),
        "close": _label(form.cancel),
        "blocks": inputs,
    }


def notice(title: str, text: str) -> Json:
    return {"type": "modal", "title": _label(shorten(title, 24)), "blocks": [*_plain(text)]}


def _blocks(reply: Reply, room: int) -> Iterator[Json]:
    yield from _plain(reply.text)
    for card in reply.cards:
        body = []
        for block in rich_text.blocks(inline_markdown.of_markdown(printable(card.body))):
            room -= size(block)
            if room < 0:
                body.append(_context(_label(reply.cut_mark)))
                break
            body.append(block)
        yield from _card(card, body)
    if reply.note:
        yield _context(_note(shorten(reply.note, 550)))
    if reply.buttons:
        yield _actions(reply.buttons)


def _card(card: Card, body: list[Json]) -> Iterator[Json]:
    if card.is_heading:
        yield {"type": "header", "text": _label(shorten(card.title, 150))}
        card = replace(card, title="")
    title = inline_markdown.of_plain(printable(card.title), bold=True)
    excerpt = "\n" * bool(card.title and (card.excerpt or card.lines)) + printable(card.excerpt)
    yield from rich_text.blocks([*title, *inline_markdown.of_plain(excerpt), *listed(card.lines)])
    yield from body
    footer = [_label(shorten(card.footer, 350))] if card.footer else []
    footer += [_mrkdwn(f"<{escape(address(one))}|{escape(label(one))}>") for one in card.links]
    if footer:
        yield _context(*footer)
    if card.buttons:
        yield _actions(card.buttons)


def _pages(blocks: Iterator[Json]) -> list[list[Json]]:
    pages: list[list[Json]] = [[]]
    used = 0
    for block in blocks:
        if len(pages[-1]) == _BLOCKS or used + size(block) > _MESSAGE:
            pages.append([])
            used = 0
        pages[-1].append(block)
        used += size(block)
    return pages


def _plain(text: str) -> Iterator[Json]:
    return rich_text.blocks(inline_markdown.of_plain(printable(text)))


def _note(text: str) -> Json:
    """Small print can't be rich text. It is mrkdwn only if nothing but its code would act."""
    prose = (span.text for span in inline_markdown.of_plain(text) if span.kind != "code")
    if any(map(_MARKS.search, prose)):
        return _label(text)
    return _mrkdwn(escape(printable(text)))


def _mrkdwn(text: str) -> Json:
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _context(*elements: Json) -> Json:
    return {"type": "context", "elements": list(elements)}


def _label(text: str) -> Json:
    return {"type": "plain_text", "text": printable(text), "emoji": False}


def _actions(buttons: tuple[Button, ...]) -> Json:
    return {"type": "actions", "elements": [_button(button) for button in buttons]}


def _button(button: Button) -> Json:
    style = {} if button.style == "plain" else {"style": button.style}
    return {
        "type": "button",
        "text": _label(shorten(button.label, 75)),
        "action_id": button.action,
        "value": button.action,
        **style,
    }
