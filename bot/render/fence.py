"""Puts recalled text into a prompt as data: fenced, and labelled with its source."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from bot.capture import capture
from bot.render import cures
from memory_core.context import Context
from memory_core.hebbian.results import Fix, Suggestion
from memory_core.memories import read, stale
from memory_core.model import Expert, Memory, Stored, byline, is_imported_message
from memory_core.summaries.outline import outcome_doubt
from memory_core.text.excerpts import shorten
from memory_core.text.fence_marks import CLOSING, OPENING
from memory_core.text.titles import is_title_from

_OUR_TAG = re.compile(r"<(?=[\s/]*team\W?memory)", re.IGNORECASE)
_QUESTION = 500
OVERHEAD = len(OPENING) + len(CLOSING) + 1


def fenced(entries: Iterable[str]) -> str:
    """No entry can close the fence. With none, there is no fence either."""
    body = _OUR_TAG.sub("&lt;", "\n".join(entries))
    return f"{OPENING}\n{body}\n{CLOSING}" if body else ""


def memory(ctx: Context, stored: Stored, text: str, note: str = "") -> str:
    facts = "; ".join(filter(None, [_source(ctx, stored), note]))
    return _entry(f"[#{stored.memory.id}]", stored.memory, facts, text)


def further(one: Memory, first: Memory, text: str) -> str:
    """More of the thread of `first`, whose entry has said where that is."""
    doubt = outcome_doubt(one)
    trust = f"outcome {doubt}" if doubt else "confirmed" if one.confirmed else "unconfirmed"
    facts = [f"thread of #{first.id}", *byline(one), trust]
    return _entry(f"[#{one.id}]", one, "; ".join(facts), text)


def numbered(ctx: Context, number: int, stored: Stored, text: str) -> str:
    """For a model that is to cite it by its place in a list, and must not see another number."""
    return _entry(f"[{number}]", stored.memory, _source(ctx, stored), text)


def _source(ctx: Context, stored: Stored) -> str:
    """Who said it, when and where, and how far it can be trusted."""
    one = stored.memory
    channel = ctx.channel_by_id(stored.channel_id) if one.channel else None
    facts = [one.category, *byline(one), str(ctx.zone().day(one.updated_at))]
    facts += [f"#{channel.name or channel.ref}"] if channel else []
    facts += [f"private to {channel.ref}"] if channel and channel.audience else []
    facts += [*_standing(ctx, stored), *_age(one), *filter(None, [one.permalink])]
    return "; ".join(facts)


def fix(ctx: Context, found: Fix) -> str:
    facts = [found.author, str(ctx.zone().day(found.created_at)), f"{found.confidence:.0%} sure"]
    facts += cures.tally(found)
    facts += ["inferred from the thread"] if found.inferred else []
    facts += [f"memory #{found.memory_id}"] if found.memory_id else []
    for stored in read.load(ctx, [found.memory_id]) if found.memory_id else ():
        facts += _age(stored.memory)
    facts += [found.permalink] if found.permalink else []
    fixed = "seems to have been fixed" if found.inferred else "was fixed"
    heading = f"[fix] {shorten(found.error, 200)} {fixed} before ({'; '.join(facts)})"
    changed = f"Files: {shorten(', '.join(found.files), 500)}" if found.files else ""
    said = cures.next_step(found) or shorten(found.note, 700)
    return "\n".join([_line(heading), *_quoted(f"{said}\n{changed}")])


def expert(ctx: Context, found: Expert) -> str:
    lines = []
    for one in found.evidence:
        facts = [f"inferred {one.kind}" if one.inferred else one.kind, str(ctx.zone().day(one.at))]
        facts += [f"memory #{one.memory_id}"] if one.memory_id else []
        facts += [one.permalink] if one.permalink else []
        lines.append(_line(f"{shorten(one.title, 150)} ({'; '.join(facts)})"))
    return "\n".join(
        [_line(f"[person] {found.name} ({found.identity})"), *_quoted("\n".join(lines))]
    )


def suggestion(found: Suggestion) -> str:
    return _line(f"[{found.kind}] {found.name} ({found.confidence:.0%}; {shorten(found.why, 150)})")


def _entry(label: str, one: Memory, facts: str, text: str) -> str:
    """A citation, and beneath it `text`, quoted so that it can't pass for another one."""
    titled = not " ".join(text.split()).startswith(one.title.removesuffix("…"))
    # A message's first words may be a proposal that the part shown has left behind.
    titled &= one.origin != "captured" or not is_title_from(one.title, one.content)
    heading = " ".join([label, *[one.title] * titled, f"({facts})"])
    if one.question:
        text = f"Question: {shorten(_line(one.question), _QUESTION)}\nAnswer: {text.strip()}"
    return "\n".join([_line(heading), *_quoted(text)])


def _standing(ctx: Context, stored: Stored) -> list[str]:
    one = stored.memory
    trust = "a proposal" if one.proposed else "confirmed" if one.confirmed else "unconfirmed"
    if doubt := outcome_doubt(one):
        return [*([] if one.confirmed else [trust]), f"outcome {doubt}"]
    if is_imported_message(one):
        return [f"{trust} imported message"]
    if one.origin != "captured":
        return [trust]
    reaction = capture.reaction_to(ctx, stored)
    replied = f"a person replied after it {reaction.permalink or ''}".strip()
    return [f"{trust} capture", replied if reaction.replied else "nobody replied after it"]


def _age(one: Memory) -> list[str]:
    months = stale.months(one, datetime.now(UTC))
    return [f"not checked in {months} months"] if months else []


def _line(text: str) -> str:
    return " ".join(text.split())


def _quoted(text: str) -> list[str]:
    return [f"> {line}".rstrip() for line in text.strip().splitlines()]
