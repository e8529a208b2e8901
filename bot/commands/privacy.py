"""`/memory-privacy`: anyone lists, erases or anonymises their own words, or opts out."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from bot.calls import Call
from bot.commands import erasures, review
from bot.commands.spec import Buttons, Param, Spec, Suggestions
from bot.errors import UsageError
from bot.render import cards
from bot.replies import Button, Card, Reply
from memory_core.access import Channel
from memory_core.admin import opt_out
from memory_core.model import Stored
from memory_core.privacy import inventory, subjects
from memory_core.privacy.inventory import Entry
from memory_core.privacy.subjects import Subject
from memory_core.text.excerpts import excerpt
from memory_core.text.terms import fold

_PAGE = 5


def _own(call: Call) -> Subject:
    return subjects.person(call.ctx, call.installation.ref(call.author.id))


def _list(call: Call, page: int = 1) -> Reply:
    say, subject = call.say, _own(call)
    total = inventory.count(call.ctx, subject).total
    pages = max(1, -(-total // _PAGE))
    page = max(1, min(page, pages))
    first = (page - 1) * _PAGE
    entries = inventory.page(call.ctx, subject, offset=first, limit=_PAGE)
    heading = say("privacy.kept", count=total) if total else say("privacy.nothing")
    if pages > 1:
        heading = say("privacy.page", first=first + 1, last=first + len(entries), total=total)
    is_out = opt_out.is_out(call.ctx)
    steps = (("button.previous", page - 1), ("button.next", page + 1))
    channels = call.visible_channels()
    return Reply(
        heading,
        cards=tuple(_card(call, entry, channels) for entry in entries),
        note=say("privacy.is_out" if is_out else "privacy.is_in"),
        buttons=(
            *(Button(say(key), f"privacy-page:{to}") for key, to in steps if 1 <= to <= pages),
            _ask_button(call),
            Button(say("privacy.button.opt_in"), "privacy-in")
            if is_out
            else Button(say("privacy.button.opt_out"), "privacy-out"),
        ),
        cites=tuple(one.kept.memory.id for one in entries if isinstance(one.kept, Stored)),
    )


def _card(call: Call, entry: Entry, channels: Mapping[int, Channel]) -> Card:
    say, kept = call.say, entry.kept
    how = [] if entry.kind == "memories" else [say(f"privacy.kind.{entry.kind}")]
    if not isinstance(kept, Stored):
        return Card(excerpt=excerpt(kept.text), footer=" · ".join([*how, cards.age(kept.at, say)]))
    if kept.forgotten_at:
        return cards.describe(call, kept, channels, *how, say("privacy.kind.forgotten"))
    card = cards.describe(call, kept, channels, *how)
    buttons = () if kept.memory.proposed else (cards.open_button(kept, say),)
    return replace(card, excerpt=cards.passage(kept, ""), buttons=buttons)


def _ask_button(call: Call) -> Button:
    return Button(call.say("privacy.button.ask"), "privacy-ask")


def _ask(call: Call) -> Reply:
    question, note = call.say("privacy.sure"), call.say("privacy.everywhere")
    return erasures.ask(call, _own(call), question, "privacy-erase", note=note)


def _erase(call: Call, anonymise: int) -> Reply:
    return erasures.carry_out(call, _own(call), anonymise=bool(anonymise))


def _opt_out(call: Call) -> Reply:
    told = call.say("privacy.opted_out" if opt_out.opt_out(call.ctx) else "privacy.is_out")
    return Reply(told, note=call.say("privacy.still_kept"), buttons=(_ask_button(call),))


def _opt_in(call: Call) -> Reply:
    return Reply(call.say("privacy.opted_in" if opt_out.opt_in(call.ctx) else "privacy.was_in"))


# By what is typed, in its letters alone.
_CHOICES: dict[str, Callable[[Call], Reply]] = {
    **dict.fromkeys(("list", "listar", "lista", "ver"), _list),
    **dict.fromkeys(("erase", "delete", "apagar", "apaga", "excluir"), _ask),
    **dict.fromkeys(("anonymise", "anonymize", "anonimizar"), _ask),
    **dict.fromkeys(("optout", "sair"), _opt_out),
    **dict.fromkeys(("optin", "voltar"), _opt_in),
}


def _choice(text: str) -> Callable[[Call], Reply] | None:
    return _CHOICES.get(re.sub(r"[\s_.-]", "", fold(text[:50])))


def _run(call: Call, text: str) -> Reply:
    erasures.require_private(call, "privacy")
    if page := review.page_in(text):
        return _list(call, page)
    if (chosen := _choice(text)) is None:
        raise UsageError("privacy.usage")
    return chosen(call)


def _suggest(_call: Call, typed: str) -> Suggestions:
    names = ("list", "erase", "anonymise", "opt-out", "opt-in")
    return [(name, name) for name in names if typed.strip().lower() in name]


READS: Buttons = {
    "privacy-page": lambda call, page: replace(_list(call, page), in_place=True),
    "privacy-ask": _ask,
    "privacy-cancel": lambda call: Reply(call.say("privacy.cancelled"), in_place=True),
}
WRITES: Buttons = {"privacy-erase": _erase, "privacy-out": _opt_out, "privacy-in": _opt_in}
SPEC = Spec(
    "privacy",
    _run,
    group="general",
    params=(Param("choice", suggest=_suggest),),
    aliases=("privacidade",),
    writes=True,
    parses=lambda text: not text or _choice(text) is not None,
)
