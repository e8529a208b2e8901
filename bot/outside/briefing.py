"""What an agent is told before it works: memories, likely files and known fixes, in a budget."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.outside import file_entries, memory_entries
from bot.render import fence
from memory_core import validation
from memory_core.answering import told
from memory_core.context import Context
from memory_core.hebbian import inputs
from memory_core.hebbian.learn import fixes
from memory_core.hebbian.learn.record import Occasion
from memory_core.hebbian.recall import suggest
from memory_core.hebbian.recall.suggest import CHARACTERS_A_TOKEN
from memory_core.memories import stale

BUDGET = 1500
_FIXES = 2


@dataclass(frozen=True, slots=True)
class Block:
    """`text` is empty if nothing is close. `tokens` is an estimate, at four characters each."""

    text: str
    memory_ids: tuple[int, ...]
    tokens: int


def context(ctx: Context, query: str, budget: int = BUDGET) -> Block:
    room = validation.whole("token_budget", budget, least=1) * CHARACTERS_A_TOKEN - fence.OVERHEAD
    entries = memory_entries.entries(ctx, inputs.query(query), room, asked=True)
    stale.note_served(ctx, [memory.id for memory in entries])
    text = fence.fenced(entries.values())
    return Block(text, tuple(memory.id for memory in entries), suggest.tokens_in(text))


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
    found = memory_entries.entries(ctx, prompt, room, asked=False)
    stale.note_served(ctx, [memory.id for memory in found])
    return {("memory", memory.id, memory.version): entry for memory, entry in found.items()}


def _fixes(ctx: Context, on: Occasion, text: str) -> dict[told.Key, str]:
    found = [match.fix for match in fixes.matching(ctx, text, on.project)[:_FIXES]]
    return {
        ("fix", fix.error, fix.note, *fix.files, *map(str, fix.steps)): fence.fix(ctx, fix)
        for fix in found
        if fix.confidence >= fixes.SURE
    }
