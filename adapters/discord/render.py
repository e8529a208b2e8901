"""Replies and forms as Discord's embeds, buttons and modals."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import discord

from adapters.markdown import outside_code, pieces
from bot.replies import Button, Card, Form, Reply
from memory_core.search.excerpts import shorten

FORM_LIMIT = 4000

_CONTENT = 1900
_DESCRIPTION = 3000
_ALL_EMBEDS, _EMBEDS = 5900, 10
_ROWS, _ROW = 5, 5
_MARKUP = re.compile(r"[\\*_~|<\[]|^(?:[>#-]|\d+(?=\.))", re.MULTILINE)
_STYLES = {
    "plain": discord.ButtonStyle.secondary,
    "primary": discord.ButtonStyle.primary,
    "danger": discord.ButtonStyle.danger,
}


@dataclass(slots=True)
class Page:
    content: str = ""
    embeds: list[discord.Embed] = field(default_factory=list)
    view: discord.ui.View | None = None


def pages(reply: Reply, *, most: int) -> list[Page]:
    """Lay a reply out in at most so many messages. Only a body is ever cut, and that is marked."""
    note = f"-# {escape(reply.note)}" if reply.note else ""
    text = "\n".join(filter(None, [escape(reply.text), note]))
    for parts in range(2 * most, 0, -1):
        laid = [Page(piece) for piece in pieces(text, _CONTENT, _length)] or [Page()]
        for embed in (e for card in reply.cards for e in _embeds(card, parts, reply.cut_mark)):
            last = laid[-1].embeds
            if len(last) == _EMBEDS or sum(map(_embed_length, [*last, embed])) > _ALL_EMBEDS:
                laid.append(Page())
            laid[-1].embeds.append(embed)
        if len(laid) <= most:
            break
    laid = laid[:most]
    laid[-1].view = _view(reply)
    return laid


def modal(form: Form) -> discord.ui.Modal:
    dialog = discord.ui.Modal(title=shorten(form.title, 45), custom_id=form.action)
    for one in form.fields:
        box: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(
            custom_id=one.name,
            default=one.value or None,
            style=discord.TextStyle.long if one.multiline else discord.TextStyle.short,
            required=one.required,
            max_length=one.max_length,
        )
        dialog.add_item(discord.ui.Label(text=shorten(one.label, 45), component=box))
    dialog.stop()
    return dialog


def escape(text: str) -> str:
    """Leave only `code` as markup. What can't ping anyway should not look as if it had."""

    def backslash(match: re.Match[str]) -> str:
        return f"{match[0]}\\" if match[0].isdigit() else f"\\{match[0]}"

    return discord.utils.escape_mentions(
        outside_code(text, lambda part: _MARKUP.sub(backslash, part))
    )


def _embeds(card: Card, most_parts: int, cut_mark: str) -> Iterator[discord.Embed]:
    parts = list(islice(pieces(card.body, _DESCRIPTION - 600, _length), most_parts + 1))
    if len(parts) > most_parts:
        parts[-2:] = [f"{parts[-2]}\n{escape(cut_mark)}"]
    parts = parts or [escape(card.excerpt)[:_DESCRIPTION]]
    links = " · ".join(f"[{escape(link.label)}](<{link.url}>)" for link in card.links)
    parts[-1] = f"{parts[-1]}\n{links}".strip()
    for number, part in enumerate(parts, 1):
        title = escape(shorten(card.title, 120))[:250] if number == 1 else ""
        embed = discord.Embed(title=title or None, description=part or None)
        if number == len(parts) and card.footer:
            embed.set_footer(text=shorten(card.footer, 300))
        yield embed


def _view(reply: Reply) -> discord.ui.View | None:
    """Buttons can't stand beside their embed, so those that read alike say which one they mean."""
    labels = Counter(button.label for card in reply.cards for button in card.buttons)
    groups = [
        [
            b if labels[b.label] == 1 else replace(b, label=f"{b.label} · {_name(card)}")
            for b in card.buttons
        ]
        for card in reply.cards
    ]
    if not (rows := _rows([*groups, list(reply.buttons)])):
        return None
    view = discord.ui.View(timeout=None)
    for row, buttons in enumerate(rows):
        for button in buttons:
            label, style = shorten(button.label, 80), _STYLES[button.style]
            view.add_item(
                discord.ui.Button(label=label, custom_id=button.action, style=style, row=row)
            )
    # A stopped view is not tracked: presses are routed by their ids, which outlive a restart.
    view.stop()
    return view


def _name(card: Card) -> str:
    return card.title.split(" · ")[0]


def _rows(groups: list[list[Button]]) -> list[list[Button]]:
    """A card's buttons stay in one row, unless there are then too many rows."""
    rows: list[list[Button]] = []
    for group in filter(None, groups):
        if not rows or len(rows[-1]) + len(group) > _ROW:
            rows.append([])
        rows[-1] += group
    if len(rows) <= _ROWS and all(len(row) <= _ROW for row in rows):
        return rows
    buttons = [button for group in groups for button in group]
    return [buttons[start : start + _ROW] for start in range(0, len(buttons), _ROW)]


def _length(text: str) -> int:
    """Discord counts an emoji as two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _embed_length(embed: discord.Embed) -> int:
    return _length(f"{embed.title or ''}{embed.description or ''}{embed.footer.text or ''}")
