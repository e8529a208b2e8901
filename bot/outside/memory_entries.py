"""The memories of a briefing: each rule as it stands, cited and within a budget."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.render import fence
from memory_core.answering import amendments, outcomes, relevance
from memory_core.answering.discussions import Discussion, Key
from memory_core.answering.relevance import Found
from memory_core.answering.summary_excerpt import SUMMARY_LENGTH
from memory_core.context import Context
from memory_core.model import Memory

_ASKED, _UNASKED = 10, 3
# The first few are followed to their amendments, and may each take this part of the room left.
_SHARES = 3
# What a thread gets if it is not the likeliest, or may be on another subject.
_LESSER = 900
# And a later decision that nothing but its nearness links with the first.
_GUESSED = 450


class _Listed(NamedTuple):
    discussion: Discussion
    # The most that a thread may take.
    length: int
    # What is said of it, where `{}` is the first id that is given of the discussion `beside`.
    note: str = ""
    beside: Key | None = None
    amends: bool = False


def entries(ctx: Context, query: str, room: int, *, asked: bool) -> dict[Memory, str]:
    """Together they take at most `room` characters within the fence."""
    found = relevance.bearing_on(ctx, query, limit=_ASKED if asked else _UNASKED, asked=asked)
    whole = room if asked else outcomes.LENGTH
    listed = [*_with_amendments(ctx, found, whole)]
    told: dict[Memory, str] = {}
    first_ids: dict[Key | None, int] = {}
    for place, one in enumerate(listed):
        length = max(room // min(len(listed) - place, _SHARES), SUMMARY_LENGTH)
        length = min(length, one.length if one.discussion.is_talk else whole)
        has_note = one.beside is None or one.beside in first_ids
        note = one.note.format(first_ids.get(one.beside)) if has_note else ""
        if own := _fitted(ctx, one, query, note, length, room):
            first_ids[one.discussion.key] = next(iter(own)).id
            told, room = told | own, room - _size(own)
    return told


def _with_amendments(ctx: Context, found: Sequence[Found], whole: int) -> Iterator[_Listed]:
    """Each once, and those of one subject together, newest first. Mere guesses come last."""
    seen: set[int] = set()
    guesses: list[Discussion] = []
    for place, (first, is_sure, probe) in enumerate(found):
        if first.ids & seen:
            continue
        is_followed = not place or (place < _SHARES and is_sure and first.is_talk)
        chain, possible = amendments.of(ctx, first, probe) if is_followed else ([first], [])
        chain = [one for one in chain if not one.ids & seen]
        guesses += possible if is_sure and not place else []
        for at, one in enumerate(chain):
            seen |= one.ids
            length = min(whole, _LESSER) if place or at or not is_sure else whole
            amends = at + 1 < len(chain)
            if at:
                yield _Listed(one, length, "older; #{} may amend it", chain[at - 1].key, amends)
            else:
                yield _Listed(one, length, "newer; may amend what follows" * amends, None, amends)
    for one in guesses:
        if not one.ids & seen:
            note = "later than #{}; may change it, or be unrelated"
            yield _Listed(one, _GUESSED, note, found[0].discussion.key)


def _fitted(
    ctx: Context, one: _Listed, query: str, note: str, length: int, room: int
) -> dict[Memory, str]:
    """Citations and quote marks take room too, so the words may have to be fewer."""
    while parts := length > 0 and outcomes.outcome_of(
        one.discussion, query, length, amends=one.amends
    ):
        (first, lead), *rest = parts
        own = {first.memory: fence.memory(ctx, first, lead, note)}
        own |= {s.memory: fence.further(s.memory, first.memory, text) for s, text in rest}
        if (excess := _size(own) - room) <= 0:
            return own
        length = min(length, sum(len(part.text) for part in parts)) - excess
    return {}


def _size(own: dict[Memory, str]) -> int:
    return len(fence.fenced(own.values())) - fence.OVERHEAD
