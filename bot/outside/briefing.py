"""What an agent is told before it works: memories, likely files and known fixes, in a budget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from bot.outside import file_entries
from bot.render import fence
from memory_core import validation
from memory_core.answering import told
from memory_core.answering.summary_excerpt import SUMMARY_LENGTH, summary_excerpt
from memory_core.context import Context
from memory_core.hebbian import inputs
from memory_core.hebbian.graph import sessions
from memory_core.hebbian.learn import fixes
from memory_core.hebbian.learn.record import Occasion
from memory_core.hebbian.recall import suggest
from memory_core.hebbian.recall.suggest import CHARACTERS_A_TOKEN
from memory_core.memories import read
from memory_core.model import Filters, Memory, Stored
from memory_core.summaries.outline import is_summary
from memory_core.text.excerpts import excerpt

BUDGET = 1500
_MEMORIES = 10
_SHORTEST_EXCERPT = 80
# The first memories may each take this part of what is left, so that a long one leaves room.
_SHARES = 3

# What nobody asked for must be closer than a search result.
_UNASKED_MARGIN = 0.1
_UNASKED_MEMORIES, _FIXES = 3, 2


@dataclass(frozen=True, slots=True)
class Block:
    """`text` is empty if nothing is close. `tokens` is an estimate, at four characters each."""

    text: str
    memory_ids: tuple[int, ...]
    tokens: int


def context(ctx: Context, query: str, budget: int = BUDGET) -> Block:
    room = validation.whole("token_budget", budget, least=1) * CHARACTERS_A_TOKEN - fence.OVERHEAD
    entries = _fitted(ctx, _closest(ctx, query, _MEMORIES, None), query, room)
    text = fence.fenced(entries.values())
    return Block(text, tuple(entries), suggest.tokens_in(text))


def for_prompt(
    ctx: Context, on: Occasion, prompt: str, listener: str = "", *, checkout: bool = False
) -> str:
    """With a session, the prompt becomes its intent, and the files count as suggested to it.

    `listener` is the work session that must be told nothing twice.
    """
    prompt = inputs.query(prompt)
    entries = _fixes(ctx, on, prompt) | file_entries.entries(ctx, on, prompt, checkout=checkout)
    new = told.untold(ctx, listener, entries)
    entries = {key: entry for key, entry in entries.items() if key in new}
    while _room_beside(entries) < 0:
        entries.popitem()
    return _once(ctx, listener, _memories(ctx, prompt, _room_beside(entries)) | entries)


def for_error(ctx: Context, on: Occasion, error: str, listener: str = "") -> str:
    return _once(ctx, listener, _fixes(ctx, on, inputs.error(error)))


def _once(ctx: Context, listener: str, entries: Mapping[told.Key, str]) -> str:
    """Each entry is under the key of what it tells, which leaves out what may vary in the text."""
    new = told.claim(ctx, listener, entries)
    return fence.fenced(entry for key, entry in entries.items() if key in new)


def _room_beside(entries: Mapping[told.Key, str]) -> int:
    return BUDGET * CHARACTERS_A_TOKEN - max(len(fence.fenced(entries.values())), fence.OVERHEAD)


def _memories(ctx: Context, prompt: str, room: int) -> dict[told.Key, str]:
    gist_of = prompt[: sessions.MAX_CONTEXT]
    threshold = min(ctx.settings().similarity_threshold + _UNASKED_MARGIN, 1)
    found = _closest(ctx, gist_of, _UNASKED_MEMORIES, threshold)
    versions = {one.memory.id: one.memory.version for one in found}
    fitted = _fitted(ctx, found, gist_of, room)
    return {("memory", number, versions[number]): entry for number, entry in fitted.items()}


def _closest(ctx: Context, query: str, limit: int, threshold: float | None) -> list[Stored]:
    matches = read.search(ctx, query, Filters(), limit=limit, threshold=threshold).matches
    found = read.load(ctx, [match.entry.id for match in matches])
    return [stored for stored in found if not stored.memory.proposed]


def _fitted(ctx: Context, found: Sequence[Stored], query: str, room: int) -> dict[int, str]:
    """Each memory whole if it fits in its share of `room`, and otherwise its best part."""
    entries = {}
    for place, stored in enumerate(found):
        memory, source = stored.memory, fence.source(ctx, stored)
        spare = room - len(fence.cited(memory, source, "")) - len("\n> \n")
        share = min(max(spare // min(len(found) - place, _SHARES), 4 * _SHORTEST_EXCERPT), spare)
        if not (content := _best_part(memory, query, share, spare)):
            continue
        entry = fence.cited(memory, source, content)
        if (size := len(fence.fenced([entry])) - fence.OVERHEAD) <= room:
            entries[memory.id], room = entry, room - size
    return entries


def _best_part(memory: Memory, query: str, share: int, spare: int) -> str:
    """Empty if there is too little room. Each line after the first takes two characters more."""
    content = memory.content
    if is_summary(memory):
        # It may pass its share, since an outcome, an option and an objection go together.
        length = min(max(share, SUMMARY_LENGTH), spare)
        fitted = partial(summary_excerpt, content, query, markdown=True, whole=True)
        while text := fitted(length=length):
            if (excess := len(text) + 2 * text.count("\n") - spare) <= 0:
                break
            length = len(text) - excess
        return text
    if len(content) + 2 * content.count("\n") <= share:
        return content
    return excerpt(content, query, length=share) if share >= _SHORTEST_EXCERPT else ""


def _fixes(ctx: Context, on: Occasion, text: str) -> dict[told.Key, str]:
    found = [match.fix for match in fixes.matching(ctx, text, on.project)[:_FIXES]]
    return {
        ("fix", fix.error, fix.note, *fix.files, *map(str, fix.steps)): fence.fix(ctx, fix)
        for fix in found
        if fix.confidence >= fixes.SURE
    }
