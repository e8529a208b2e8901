"""Which people wrote what a memory says now: not who asked, nor who only saved it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memory_core.authorship import history
from memory_core.context import Context
from memory_core.model import Stored, Writer, is_imported_message, signatories
from memory_core.settings import lists
from memory_core.store.chat import people
from memory_core.store.chat.people import Person
from memory_core.store.database import Connection
from memory_core.store.memory import copies, provenance, word_authors
from memory_core.summaries.outline import conclusion

# Whoever wrote less than this part of what the main writer did has only touched it up.
_LEAST = 0.25


class Credit(NamedTuple):
    """`part` is how much they wrote, beside 1 for whoever wrote most."""

    person: Person
    part: float


def of(ctx: Context, found: Sequence[Stored]) -> dict[int, list[Credit]]:
    """By memory, the main writer first, and only those who may be named to the viewer."""
    with ctx.read() as connection:
        written, scope = dict(_written(ctx, connection, found)), ctx.scope(connection)
    named = nameable(ctx, {by.actor_id for some in written.values() for by in some if by.actor_id})
    credits = {}
    for stored in found:
        amounts, signed = Counter[int | None](), signatories(stored.memory.source_agent)
        for by, amount in written.get(stored.memory.id, {}).items():
            person = named.get(by.actor_id or 0)
            # Of a shared copy or an opened channel, outsiders know only the signature.
            is_known = scope.admits(by.channel_id) or (person and person.name in signed)
            amounts[by.actor_id if is_known else None] += amount
        most = max(amounts.values(), default=0)
        credits[stored.memory.id] = [
            Credit(named[actor_id], amount / most)
            for actor_id, amount in amounts.most_common()
            if actor_id in named and amount >= _LEAST * most
        ]
    return credits


def nameable(ctx: Context, actor_ids: Iterable[int]) -> dict[int, Person]:
    agents = ctx.settings().agents
    with ctx.read() as connection:
        found = people.among(connection, ctx.workspace_id, sorted(actor_ids))
    return {number: one for number, one in found.items() if not lists(agents, one.identity)}


def _written(
    ctx: Context, connection: Connection, found: Sequence[Stored]
) -> Iterator[tuple[int, Counter[Writer]]]:
    """How much each writer has in each. Most need no look at their words."""
    here, ids, rest = ctx.workspace_id, [stored.memory.id for stored in found], []
    sources = provenance.sources_among(connection, here, ids)
    mixed = {memory_id for memory_id, _ in word_authors.of(connection, here, ids)}
    mixed.update(sources, copies.originals(connection, here, ids))
    for stored in found:
        memory = stored.memory
        made = memory.origin == "summary" and provenance.generated(connection, here, memory.id)
        if made and conclusion(made.summary.content) == conclusion(memory.content):
            said = sources.get(memory.id, {})
            authors = {said[name].actor_id for name in made.ending.outcome if name in said}
            yield memory.id, Counter(Writer(one, stored.channel_id) for one in sorted(authors))
        elif made or memory.version > 1 or memory.id in mixed:
            rest.append(memory.id)
        elif not _is_relayed(stored):
            yield memory.id, Counter([Writer(stored.actor_id, stored.channel_id)])
    for past in history.load(ctx, connection, rest):
        words = past.versions[-1].texts["content"]
        writers = Counter(word.writer for word in words if word.writer and word.is_telling)
        for by in [*writers]:
            # A member has rewritten the outcome, so what the summary quotes is only its setting.
            is_setting = past.generated and (by.message_id or not by.actor_id)
            if is_setting or (_is_relayed(past.stored) and by.actor_id == past.stored.actor_id):
                del writers[by]
        yield past.stored.memory.id, writers


def _is_relayed(stored: Stored) -> bool:
    """Whoever imports a file of notes did not write them."""
    memory = stored.memory
    return memory.origin == "imported" and not (is_imported_message(memory) or memory.question)
