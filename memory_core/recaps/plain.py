"""Recaps as lines of English, for agents and the command line."""

from collections.abc import Iterator

from memory_core.memories.history import is_outdated
from memory_core.recaps.results import OPEN, OpenItem, Outcome, Recap
from memory_core.recaps.statements import THREAD, last_word
from memory_core.timezones import Zone

_HEADINGS = {
    "decision": "Decisions",
    "fix": "Fixes",
    "answer": "Answers",
    "note": "Notes",
    OPEN: "Still open",
}


def recap_lines(recap: Recap, zone: Zone) -> Iterator[str]:
    for name, total in recap.totals.items():
        if total:
            yield f"{_HEADINGS[name]} ({total})"
        yield from (_outcome(one, zone) for one in recap.outcomes if one.kind == name)
        yield from (item_line(one, zone) for one in recap.open_items if name == OPEN)
        if recap.rest[name]:
            yield f"{recap.rest[name]} more on the next pages."


def item_line(found: OpenItem, zone: Zone) -> str:
    if found.item != THREAD:
        return _line(found, [f"next step {found.item}", found.owner], zone)
    last = last_word(found.memory)
    return _line(found, ["no outcome yet", last and f'ends with "{last}"'], zone)


def _outcome(found: Outcome, zone: Zone) -> str:
    memory = found.memory
    trust = "outcome inferred" if memory.inferred else "" if memory.confirmed else "unconfirmed"
    fate = "outdated" if is_outdated(memory) else f"replaced by #{memory.replaced_by}"
    older = [f'replaces #{one.memory_id} "{one.text}"' for one in found.replaces[-3:]]
    return _line(found, [trust, fate * bool(memory.replaced_by), *older, memory.source_agent], zone)


def _line(found: Outcome | OpenItem, facts: list[str], zone: Zone) -> str:
    about = found.about and f'about "{found.about}"'
    every = [about, *facts, str(zone.day(found.at)) if found.at else "", found.memory.permalink]
    return " ".join(f"[#{found.memory.id}] {found.text} ({'; '.join(filter(None, every))})".split())
