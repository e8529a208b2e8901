"""Answers "who knows about…?", and says who may know what the bot does not."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bot import presence
from bot.calls import Call
from bot.queue import last_answers
from bot.render import cards
from bot.replies import Button, Card, Link, Reply
from memory_core.answering import experts
from memory_core.answering.topics import topic_of
from memory_core.conversation import intents
from memory_core.conversation.intents import Intent
from memory_core.model import Contribution, Expert
from memory_core.text.excerpts import shorten
from memory_core.text.plain import defused

_SUBJECT, _TITLE = 1000, 80


def answer(call: Call, text: str) -> Reply:
    """It does not repeat the subject, which may be from another's message."""
    subject = _subject(call, text)
    if not topic_of(subject).words:
        return Reply(call.say("experts.about_what"))
    note = call.say("search.public") if call.is_public else ""
    if not (found := _find(call, subject)):
        return Reply(call.say("experts.nobody"), note=note)
    cited = (one.memory_id for expert in found for one in expert.evidence if one.memory_id)
    return Reply(
        call.say("experts.found", count=len(found)),
        cards=tuple(_cards(call, found)),
        note=call.say("experts.note"),
        cites=tuple(dict.fromkeys(cited)),
    )


def names_anyone(call: Call, text: str) -> bool:
    subject = _subject(call, text)
    return bool(subject and _find(call, subject))


def with_leads(call: Call, question: str, reply: Reply) -> Reply:
    """Add who may know to a reply that has no sure answer. Call it before writing."""
    if not (found := _find(call, question)):
        return reply
    names = ", ".join(_cited(one) for one in found)
    leads = call.say("experts.may_know", count=len(found), names=names)
    if not reply.cards:
        return replace(reply, text=f"{reply.text}\n{leads}")
    return replace(reply, note=f"{leads} {reply.note}".strip())


def _find(call: Call, subject: str) -> list[Expert]:
    is_here = partial(presence.is_here, call.installation)
    return experts.who_knows(call.ctx, subject[:_SUBJECT], is_present=is_here)


def _subject(call: Call, text: str) -> str:
    return intents.subject(text, Intent.EXPERT) or _last_asked(call)


def _last_asked(call: Call) -> str:
    earlier = call.last_answer and last_answers.fetch(call.installation, call.last_answer.asked[-1])
    return intents.subject(earlier.to_bot or "", Intent.EXPERT) if earlier else ""


def _cited(expert: Expert) -> str:
    numbers = sorted(one.memory_id for one in expert.evidence if one.memory_id)
    ids = ", ".join(f"#{number}" for number in numbers)
    return f"{expert.name} ({ids})" if ids else expert.name


def _cards(call: Call, found: Sequence[Expert]) -> Iterator[Card]:
    """Two people may share a memory, and no two buttons may be alike."""
    say, offered = call.say, set[int]()
    for expert in found:
        ids = [n for one in expert.evidence if (n := one.memory_id) and n not in offered]
        offered.update(ids)
        yield Card(
            title=expert.name,
            excerpt="\n".join(_line(call, one) for one in expert.evidence),
            links=tuple(
                Link(say("experts.source", id=one.memory_id), one.permalink)
                for one in expert.evidence
                if one.permalink
            ),
            buttons=tuple(Button(say("button.open_id", id=n), f"open:{n}") for n in ids),
        )


def _line(call: Call, written: Contribution) -> str:
    number = f"#{written.memory_id} · " if written.memory_id else ""
    kind = "inferred" if written.inferred else written.kind
    title, age = defused(shorten(written.title, _TITLE)).strip(), cards.age(written.at, call.say)
    return number + call.say(f"experts.wrote.{kind}", title=title, age=age)
