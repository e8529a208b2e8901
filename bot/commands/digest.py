"""`/memory-digest`, the same in plain words, and the buttons of open items."""

import re
from dataclasses import replace

from bot.calls import Call
from bot.commands import filters
from bot.commands.spec import Buttons, Param, Spec, Suggestions
from bot.errors import UsageError
from bot.render import cards, recaps
from bot.render.recaps import Wanted
from bot.replies import Reply
from memory_core.conversation import intents
from memory_core.conversation.intents import Intent
from memory_core.recaps import open_items, period
from memory_core.recaps.results import KINDS, OPEN
from memory_core.recaps.scan import Query
from memory_core.text import stopwords, terms

_SECTIONS = {
    "decision": r"decid\w+|decis\w+|agreed?|combin(?:amos|ados?|ou)",
    "fix": r"fix(?:e[sd])?|(?:re)?solved|resolv(?:emos|idos?|eu)|corrig\w+|correc(?:ao|oes)"
    r"|consert\w+|soluc(?:ao|oes)",
    "answer": r"answer(?:s|ed)|respondid[oa]s?|respostas",
    "note": r"notes|notas|anotacoes",
    OPEN: r"open|pending|items|abert[oa]s?|pendencias?|pendentes?|itens",
}
_LATELY = 30
_ABOUT = re.compile(r"(?<!\S)(?:about|regarding|sobre)(?!\S)", re.IGNORECASE)


def run(call: Call, text: str) -> Reply:
    """A mention is a sentence. In a command, a word that means nothing is a mistyped period."""
    wanted, rest = _read(call, text)
    if not (call.message or stopwords.ALL.issuperset(terms.words(rest))):
        raise UsageError("digest.bad_period", typed=cards.code(rest[:60]))
    return _show(call, wanted)


def in_words(call: Call, text: str) -> Reply | None:
    """None if it asks about a subject of which a recap has nothing, so that a search may try."""
    wanted = _spoken(call, text, Intent.RECAP)
    query = wanted.query
    if query.kinds == ("decision",):
        # Few who save a decision give it that category.
        wanted = replace(wanted, query=replace(query, kinds=("decision", "note")))
    if query.subject and not period.is_bounded(query.filters):
        reply = recaps.digest(call.ctx, call.say, wanted)
        return reply if reply.cards else None
    reply = _show(call, wanted)
    # "Lately" reaches as far back as it takes to have something to tell.
    return (
        reply if reply.cards or period.is_bounded(query.filters) else _show(call, wanted, _LATELY)
    )


def open_in_words(call: Call, text: str) -> Reply:
    wanted = _spoken(call, text, Intent.OPEN)
    return _show(call, replace(wanted, query=replace(wanted.query, kinds=()), with_open=True))


def _spoken(call: Call, text: str, intent: Intent) -> Wanted:
    wanted, rest = _read(call, text)
    subject = wanted.query.subject or intents.subject(rest, intent)
    return replace(wanted, query=replace(wanted.query, subject=subject))


def _read(call: Call, text: str) -> tuple[Wanted, str]:
    """What is asked for, and the words that played no part in it."""
    found = filters.in_words(call, text)
    head, subject = [*_ABOUT.split(found.words, maxsplit=1), ""][:2]
    rest = " ".join(word for word in head.split() if not _section(word))
    narrowed, rest = period.take_bare(rest, found.filters, call.ctx.zone())
    # From the whole text, since a period takes its "decided" along.
    named = {*filter(None, map(_section, _ABOUT.split(text)[0].split()))} or {*_SECTIONS}
    query = Query(
        filters=narrowed,
        kinds=tuple(kind for kind in KINDS if kind in named),
        subject=subject.strip(" ?!.,"),
    )
    return Wanted(query, OPEN in named, found.page), rest


def _section(word: str) -> str | None:
    bare = terms.fold(word).strip("?!.,:;")
    return next((name for name, form in _SECTIONS.items() if re.fullmatch(form, bare)), None)


def _show(call: Call, wanted: Wanted, days: int = period.RECAP_DAYS) -> Reply:
    query = wanted.query
    days = days if query.kinds else period.OPEN_DAYS
    query = replace(query, filters=period.last_days(query.filters, days, call.ctx.zone()))
    show = recaps.digest if query.kinds else recaps.checklist
    return show(call.ctx, call.say, replace(wanted, query=query))


def _turn(call: Call, sections: int, channel_id: int, since: int, before: int, page: int) -> Reply:
    wanted = Wanted.unpacked(sections, channel_id, since, before, page)
    return replace(recaps.digest(call.ctx, call.say, wanted), in_place=True)


def _open(call: Call, sections: int, channel_id: int, since: int, before: int, page: int) -> Reply:
    wanted = Wanted.unpacked(sections, channel_id, since, before, page)
    return replace(recaps.checklist(call.ctx, call.say, wanted), in_place=page > 1)


def _ticked(
    call: Call, sections: int, channel_id: int, since: int, before: int, page: int
) -> Reply:
    wanted = Wanted.unpacked(sections, channel_id, since, before, page)
    return replace(recaps.checklist(call.ctx, call.say, wanted, done=True), in_place=page > 1)


def _mark(call: Call, memory_id: int, item: int, *, done: bool) -> Reply:
    try:
        found, is_news = open_items.tick(call.ctx, memory_id, item, done=done)
    except open_items.NoItemError:
        raise UsageError("digest.no_item", id=memory_id) from None
    key = f"digest.{'now' if is_news else 'already'}_{'ticked' if done else 'open'}"
    told = call.say(key, id=memory_id, text=found.text)
    return Reply(told, buttons=(recaps.tick_button(found, call.say),), cites=(memory_id,))


def _suggest(call: Call, typed: str) -> Suggestions:
    return [(one, one) for one in call.say("digest.periods").split(",") if typed.lower() in one]


SPEC = Spec(
    "digest",
    run,
    group="memories",
    params=(Param("period", suggest=_suggest), Param("channel")),
    parses=lambda _: True,
)
READS: Buttons = {"digest": _turn, "open-items": _open, "ticked-items": _ticked}
WRITES: Buttons = {
    "tick": lambda call, memory_id, item: _mark(call, memory_id, item, done=True),
    "untick": lambda call, memory_id, item: _mark(call, memory_id, item, done=False),
}
