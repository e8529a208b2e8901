"""Replies and forms as Block Kit. Everything is escaped and verbatim, so nothing can ping."""

import json
from collections.abc import Iterator

from adapters.markdown import pieces
from adapters.slack.api import Json
from adapters.slack.mrkdwn import escape, from_markdown
from bot.events import Click
from bot.replies import Button, Card, Form, Reply
from memory_core.search.excerpts import shorten

FORM_ID = "relembra-form"
FORM_LIMIT = 3000

_SECTION = 2900
# Slack refuses a message of some 13,000 characters.
_MESSAGE = 11_000
_BLOCKS = 45


def messages(reply: Reply, *, most: int) -> list[Json]:
    """Lay a reply out in at most so many messages. Only a body is ever cut, and that is marked."""
    frame = [*_plain(reply.text), *(b for card in reply.cards for b in _card(card, []))]
    room = most * (_MESSAGE - _SECTION // 2) - sum(map(_size, frame))
    while True:
        pages = _pages(_blocks(reply, room))
        if len(pages) <= most or room <= 0:
            break
        room -= _SECTION // 2
    headline = reply.text or next((card.title for card in reply.cards), "") or "…"
    return [{"text": escape(shorten(headline, 500)), "blocks": page} for page in pages[:most]]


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
        for piece in pieces(card.body, _SECTION, lambda text: _width(from_markdown(text))):
            # Such as a heading's mark alone. Slack refuses an empty section.
            if not (drawn := from_markdown(piece)):
                continue
            section = _section(drawn)
            room -= _size(section)
            if room < 0:
                body.append(_context(escape(reply.cut_mark)))
                break
            body.append(section)
        yield from _card(card, body)
    if reply.note:
        yield _context(escape(shorten(reply.note, 550)))
    if reply.buttons:
        yield _actions(reply.buttons)


def _card(card: Card, body: list[Json]) -> Iterator[Json]:
    title = f"*{escape(card.title)}*" if card.title else ""
    beside = len(card.buttons) == 1 and title and not card.body
    sections = [*_plain(card.excerpt)]
    if title and len(sections) == 1 and _size(sections[0]) + len(title) < _SECTION:
        sections = [_section(f"{title}\n{escape(card.excerpt)}")]
    elif title:
        sections.insert(0, _section(title))
    if beside:
        sections[0]["accessory"] = _button(card.buttons[0])
    yield from sections + body
    links = (f"<{escape(link.url)}|{escape(link.label)}>" for link in card.links)
    parts = list(filter(None, [escape(shorten(card.footer, 350)), *links]))
    if footer := " · ".join(parts):
        yield from map(_context, [footer] if len(footer) <= _SECTION else parts)
    if card.buttons and not beside:
        yield _actions(card.buttons)


def _pages(blocks: Iterator[Json]) -> list[list[Json]]:
    pages: list[list[Json]] = [[]]
    used = 0
    for block in blocks:
        size = _size(block)
        if len(pages[-1]) == _BLOCKS or used + size > _MESSAGE:
            pages.append([])
            used = 0
        pages[-1].append(block)
        used += size
    return pages


def _size(block: Json) -> int:
    return len(json.dumps(block, ensure_ascii=False))


def _width(text: str) -> int:
    """A control character takes six places in JSON, and one section has to fit in a message."""
    return max(len(text), len(json.dumps(text, ensure_ascii=False)) // 3)


def _plain(text: str) -> Iterator[Json]:
    return (_section(escape(p)) for p in pieces(text, _SECTION, lambda p: _width(escape(p))))


def _text(text: str) -> Json:
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _section(text: str) -> Json:
    return {"type": "section", "text": _text(text)}


def _context(text: str) -> Json:
    return {"type": "context", "elements": [_text(text)]}


def _label(text: str) -> Json:
    return {"type": "plain_text", "text": text}


def _actions(buttons: tuple[Button, ...]) -> Json:
    return {"type": "actions", "elements": [_button(button) for button in buttons]}


def _button(button: Button) -> Json:
    style = {} if button.style == "plain" else {"style": button.style}
    label = _label(shorten(button.label, 75))
    return {
        "type": "button",
        "text": label,
        "action_id": button.action,
        "value": button.action,
        **style,
    }
