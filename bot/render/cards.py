"""How memories are described to their reader."""

from collections.abc import Mapping
from datetime import UTC, datetime

from bot.calls import Call
from bot.capture import capture
from bot.locales import Translator
from bot.replies import Button, Card, Link
from memory_core.access import Channel
from memory_core.answering.passages import excerpt_of
from memory_core.context import Context
from memory_core.memories import stale
from memory_core.model import Memory, Stored, is_imported_message, is_masked
from memory_core.summaries import corrections
from memory_core.summaries.outline import outcome_doubt
from memory_core.text.excerpts import shorten
from memory_core.text.titles import headline

_AGES = (
    ("years", 365 * 86400),
    ("months", 30 * 86400),
    ("days", 86400),
    ("hours", 3600),
    ("minutes", 60),
)
_CHANGED_LINES = 12
_QUESTION = 1000


def who_sees(channel: Channel | None, say: Translator) -> str:
    if channel is None or channel.audience == 0:
        return say("sees.team")
    return say("sees.channel", channel=channel.name) if channel.name else say("sees.conversation")


def age(moment: datetime, say: Translator) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, length in _AGES:
        if seconds >= length:
            return say(f"age.{unit}", count=int(seconds // length))
    return say("age.now")


def byline(memory: Memory, say: Translator) -> list[str]:
    """The name that it is signed with, and whoever else saved or changed it."""
    names = [memory.source_agent]
    names += [say("words.saved_by", name=memory.saved_by)] if memory.saved_by else []
    editors = ", ".join(memory.edited_by)
    return [*names, say("words.edited_by", names=editors)] if editors else names


def masking(memory: Memory, say: Translator) -> str:
    return say("words.masked") if is_masked(memory) else ""


def heading(stored: Stored) -> str:
    return f"#{stored.memory.id} · {headline(stored.memory)}"


def asked(memory: Memory, say: Translator) -> str:
    """The question that it answers, unless its heading is just that."""
    if memory.question in (None, headline(memory)):
        return ""
    return say("card.question", question=shorten(memory.question or "", _QUESTION))


def describe(call: Call, stored: Stored, channels: Mapping[int, Channel], *more: str) -> Card:
    """A card with the memory's title, where it came from and how far to trust it."""
    memory, say = stored.memory, call.say
    channel = channels.get(stored.channel_id)
    facts = [*byline(memory, say), age(memory.updated_at, say)]
    facts += [f"#{channel.name}"] if channel and channel.name else []
    trust, links = standing(call.ctx, stored, say)
    footer = " · ".join([*facts, *trust, *more])
    return Card(
        title=heading(stored), excerpt=asked(memory, say), footer=footer, links=tuple(links)
    )


def standing(ctx: Context, stored: Stored, say: Translator) -> tuple[list[str], list[Link]]:
    """How far to trust a memory, and the links by which to check."""
    memory, facts = stored.memory, []
    links = [Link(say("card.source"), memory.permalink)] if memory.permalink else []
    if memory.proposed:
        facts.append(say("card.proposed"))
        facts += filter(None, [doubt(memory, say)])
    elif memory.origin == "summary" or memory.inferred:
        facts.append(say("card.summary" if memory.confirmed else "card.unconfirmed_summary"))
        facts += filter(None, [doubt(memory, say)])
    elif is_imported_message(memory):
        facts.append(say("card.confirmed_imported" if memory.confirmed else "card.imported"))
    elif memory.origin == "captured":
        reaction = capture.reaction_to(ctx, stored)
        facts.append(say("card.confirmed" if memory.confirmed else "card.raw"))
        facts.append(say("card.replied" if reaction.replied else "card.no_reply"))
        links += [Link(say("card.reply"), reaction.permalink)] if reaction.permalink else []
    elif not memory.confirmed:
        facts.append(say("card.unconfirmed"))
    return [*facts, *freshness(memory, say)], links


def freshness(memory: Memory, say: Translator) -> list[str]:
    """That it is stale, or else that it was checked after its last change."""
    if months := stale.months(memory, datetime.now(UTC)):
        return [say("stale.unchecked", count=months)]
    if memory.checked_at and memory.checked_at > memory.updated_at:
        return [say("stale.last_checked", age=age(memory.checked_at, say))]
    return []


def doubt(memory: Memory, say: Translator) -> str:
    """Empty unless it is a summary whose outcome nobody has vouched for."""
    found = outcome_doubt(memory)
    return say(f"card.outcome_{found}") if found else ""


def passage(stored: Stored, query: str) -> str:
    """What to show beneath the title; nothing, if the title is all there is."""
    memory = stored.memory
    text = excerpt_of(memory, query)
    if memory.question:
        return text
    opening = memory.title.removesuffix("…")
    # An address that the title cuts short can be clicked only if it is shown whole.
    cuts_address = "://" in opening.rpartition(" ")[2] and not text.startswith(f"{opening} ")
    if opening != memory.title and text.startswith(opening) and not cuts_address:
        return "…" + text.removeprefix(opening).lstrip(" ,;:")
    return "" if text == memory.title else text


def open_button(stored: Stored, say: Translator, *, numbered: bool = False) -> Button:
    label = say("button.open_id", id=stored.memory.id) if numbered else say("button.open")
    return Button(label, f"open:{stored.memory.id}")


def outdated_button(stored: Stored, say: Translator) -> tuple[Button, ...]:
    """None for a proposal, which holds for nobody yet."""
    button = Button(say("button.outdated"), f"outdated:{stored.memory.id}")
    return () if stored.memory.proposed else (button,)


def result_buttons(stored: Stored, say: Translator) -> tuple[Button, ...]:
    return (open_button(stored, say), *outdated_button(stored, say))


def edit_button(memory_id: int, say: Translator) -> Button:
    return Button(say("button.edit"), f"form:edit:{memory_id}")


def changes(before: str, after: str, say: Translator) -> tuple[Card, ...]:
    """The lines that came and those that went."""
    sides = (("update.added", before, after), ("update.removed", after, before))
    return tuple(
        Card(
            title=say(key),
            body="\n".join(lines[:_CHANGED_LINES] + ["…"] * (len(lines) > _CHANGED_LINES)),
        )
        for key, old, new in sides
        if (lines := corrections.added(old, new))
    )


def code(text: str) -> str:
    """Text that can stand between backticks."""
    return shorten(" ".join(text.replace("`", "'").split()), 200)
