"""What a memory says in answer to "why?", "who?" and "when?", and how a question goes on."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

from memory_core.answering import passages
from memory_core.answering.sources import Source
from memory_core.answering.topics import topic_of
from memory_core.context import Context
from memory_core.conversation import reader
from memory_core.conversation.labels import Label
from memory_core.memories import read
from memory_core.model import Filters, Stored, Turn
from memory_core.store.chat import threads
from memory_core.store.memory import memories, provenance
from memory_core.summaries.outline import OUTCOME, Line, is_summary, outline_of
from memory_core.text import terms
from memory_core.text.excerpts import shorten

_BECAUSE = re.compile(
    r"""\b(?:because|cause[ds]?|since\ (?:we|it|they|there|i|you|no\w*|our)|due\ to|reasons?
    |so\ (?:that|we|it|they|you|no\w+)|to\ (?:avoid|prevent|save|keep|reduce)|otherwise
    |that.s\ why|given\ that
    |porque|pq|pois|ja\ que|por\ (?:causa|conta|isso)|devido|para\ que|pra\ (?:que|nao)|causa|motivo
    |razao|senao|(?:pa?ra)\ (?:evitar|economizar|manter|reduzir)|visto\ que|uma\ vez\ que)\b""",
    re.VERBOSE,
)
_LINE, _LINES, _OTHERS, _MOST_READ, _HITS = 240, 5, 2, 60, 12


def reasons(ctx: Context, stored: Stored) -> list[Source]:
    """The causes, grounds and objections in a memory and in the others of its thread."""
    found = []
    for one in [stored, *_beside(ctx, stored)]:
        lines = outline_of(one.memory.content).lines[:_MOST_READ]
        if telling := _explaining(lines):
            outcome = [at for at, line in enumerate(lines) if line.part in OUTCOME]
            wanted = [*outcome[:1], *outcome[-1:], *telling[:_LINES]]
            shown = [lines[at] for at in dict.fromkeys(wanted)]
            pieces = passages.pieces_of(one.memory, topic_of(""))
            found.append(Source(one, pieces, 1, passage=_quoted(shown)))
        # A summary has taken what there is from its thread.
        if len(found) > _OTHERS or (found and is_summary(one.memory)):
            break
    return found


def deciders(stored: Stored) -> list[str]:
    """Those who wrote a summary's outcome."""
    lines = outline_of(stored.memory.content).lines
    return [*dict.fromkeys(one.author for one in lines if one.part in OUTCOME and one.author)]


def said_at(ctx: Context, stored: Stored) -> datetime:
    """A summary may have been saved long after its thread ended."""
    memory = stored.memory
    with ctx.read() as connection:
        made = provenance.generated(connection, ctx.workspace_id, memory.id)
        named = made.ending.outcome if made else ()
        rows = [threads.seen(connection, stored.channel_id, name) for name in named]
        rows = rows or [threads.latest_source(connection, ctx.workspace_id, memory.id)]
    return max((row.sent_at for row in rows if row), default=memory.created_at)


def joined(ctx: Context, earlier: str, more: str) -> str | None:
    """One question out of two. None if no memory has both the old subject and the new words.

    "And production?" takes the place of "staging", so words that its answer lacks are dropped.
    """
    old, new = topic_of(earlier), topic_of(more)
    matches = read.search(ctx, f"{earlier} {more}", Filters(), limit=_HITS, closest=True).matches
    loaded = read.load(ctx, [match.entry.id for match in matches])
    texts = [f"{one.memory.title}\n{one.memory.content}" for one in loaded]
    fitting = [
        text for text in texts if new.found_in(text) and (old.found_in(text) or len(old.words) < 2)
    ]
    if not fitting:
        return None
    best = max(fitting, key=lambda text: (len(new.found_in(text)), len(old.found_in(text))))
    dropped = old.words - old.found_in(best)
    kept = [word for word in earlier.split() if dropped.isdisjoint(terms.words(word))]
    return " ".join([*kept, more])


def _beside(ctx: Context, stored: Stored) -> list[Stored]:
    """The others of its thread. A run of a channel's messages has no one subject."""
    with ctx.read() as connection:
        if not stored.thread_id or not threads.real_among(connection, [stored.thread_id]):
            return []
        scope = ctx.scope(connection)
        thread = memories.in_thread(connection, ctx.workspace_id, scope, stored.thread_id)
    others = [one for one in thread if one.memory.id != stored.memory.id]
    return sorted(others, key=lambda one: not is_summary(one.memory))[:_MOST_READ]


def _explaining(lines: Sequence[Line]) -> list[int]:
    reading = reader.read([Turn(line.author, line.text) for line in lines])
    likely = {*reading.likely(Label.EXPLAINS, Label.OBJECTS)}
    # With no outcome, the last word may well have been one.
    ending = [line for line in lines if line.part in OUTCOME]
    ending = ending or [line for line in lines if line.part == "talk"][-1:]
    outcome = topic_of(" ".join(line.text for line in ending))

    def explains(at: int, line: Line) -> bool:
        if line.part in ("cause", "earlier"):
            return True
        if line.part in ("open", "topics") or line.text.endswith("?"):
            return False
        # What was said for the option that won: "Redis could work, we already run it".
        is_before = line.part in ("path", "talk") and line not in ending
        supports = is_before and outcome.found_in(line.text)
        is_reply = line.author and line.part != "problem" and at in likely
        return bool(_BECAUSE.search(terms.fold(line.text)) or supports or is_reply)

    found = [at for at, line in enumerate(lines) if explains(at, line)]
    if found and any(line.part == "decision" for line in ending):
        # The trouble that a decision was taken to end is half of its reason.
        stated = (at for at, line in enumerate(lines) if line.part == "problem")
        found += [at for at in stated if at not in found and "?" not in lines[at].text][:1]
    return sorted(found, key=lambda at: lines[at].part == "earlier")


def _quoted(lines: Sequence[Line]) -> str:
    def rows() -> Iterator[str]:
        for heading, section in groupby(lines, key=lambda line: line.heading):
            said = (f"{one.author}: " * bool(one.author) + _cut(one.text) for one in section)
            yield f"[{heading}] " * bool(heading) + " · ".join(said)

    return "\n".join(rows())


def _cut(text: str) -> str:
    """A long line keeps its reason, and loses its start."""
    reason = _BECAUSE.search(terms.fold(text))
    if reason and len(text) > _LINE and reason.start() > _LINE // 2:
        text = "… " + text[reason.start() - _LINE // 4 :].partition(" ")[2]
    return shorten(text, _LINE)
