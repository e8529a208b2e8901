"""Replies and forms as Discord's embeds, buttons and modals."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice, starmap

import discord

from adapters.discord.markup import escape, length, texts
from adapters.markdown import address, label, listed
from adapters.printing import printable
from bot.replies import Button, Card, Form, Reply
from memory_core.text import inline_markdown
from memory_core.text.excerpts import shorten

FORM_LIMIT = 4000

_CONTENT = 1900
_TITLE, _DESCRIPTION = 250, 2400
_ALL_EMBEDS, _EMBEDS = 5900, 10
_ROWS, _ROW = 5, 5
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
    contents = list(texts(inline_markdown.of_plain(printable(reply.text)), _CONTENT))
    for note in texts(_one_line(reply.note), _CONTENT):
        fits = contents and length(contents[-1] + note) <= _CONTENT
        contents.append(f"{contents.pop()}\n-# {note}" if fits else f"-# {note}")
    described = [(card, list(islice(_descriptions(card), 2 * most + 1))) for card in reply.cards]
    for parts in range(2 * most, 0, -1):
        laid = [Page(content) for content in contents] or [Page()]
        cut = ((card, _cut(whole, parts, reply.cut_mark)) for card, whole in described)
        for embed in chain.from_iterable(starmap(_embeds, cut)):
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
    dialog = discord.ui.Modal(title=verbatim(form.title, 45), custom_id=form.action)
    for one in form.fields:
        box: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(
            custom_id=one.name,
            default=one.value or None,
            style=discord.TextStyle.long if one.multiline else discord.TextStyle.short,
            required=one.required,
            max_length=one.max_length,
        )
        dialog.add_item(discord.ui.Label(text=verbatim(one.label, 45), component=box))
    dialog.stop()
    return dialog


def verbatim(text: str, limit: int) -> str:
    """For a footer, a button or a choice, where Discord reads no markup."""
    return shorten(printable(text), limit)


def _one_line(text: str) -> Iterator[inline_markdown.Span]:
    found = inline_markdown.of_plain(" ".join(printable(text).split()))
    return (replace(span, kind="text") if span.kind == "block" else span for span in found)


def _title(text: str) -> str:
    """A title can hold no link."""
    found = _one_line(shorten(text, 120))
    unlinked = (replace(span, kind="text") if span.kind == "address" else span for span in found)
    return next(texts(unlinked, _TITLE), "")


def _descriptions(card: Card) -> Iterator[str]:
    read = inline_markdown.of_markdown if card.body else inline_markdown.of_plain
    found = [*read(printable(card.body or card.excerpt)), *listed(card.lines)]
    # An address in the title can be clicked only if it is repeated here.
    shown = {span.text for span in found if span.kind == "address"}
    for span in dict.fromkeys(_one_line(card.title)):
        if span.kind == "address" and span.text not in shown:
            found += [inline_markdown.Span("text", "\n"), span] if found else [span]
    return texts(found, _DESCRIPTION)


def _cut(parts: list[str], most: int, mark: str) -> list[str]:
    if len(parts) <= most:
        return parts or [""]
    return [*parts[: most - 1], f"{parts[most - 1]}\n{escape(mark)}"]


def _embeds(card: Card, parts: list[str]) -> Iterator[discord.Embed]:
    links = " · ".join(f"[{escape(label(link))}](<{address(link)}>)" for link in card.links)
    parts = [*parts[:-1], f"{parts[-1]}\n{links}".strip("\n")]
    for number, part in enumerate(parts, 1):
        title = _title(card.title) if number == 1 else ""
        embed = discord.Embed(title=title or None, description=part or None)
        if number == len(parts) and card.footer:
            embed.set_footer(text=verbatim(card.footer, 300))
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
            text, style = verbatim(button.label, 80), _STYLES[button.style]
            view.add_item(
                discord.ui.Button(label=text, custom_id=button.action, style=style, row=row)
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


def _embed_length(embed: discord.Embed) -> int:
    return length(f"{embed.title or ''}{embed.description or ''}{embed.footer.text or ''}")
