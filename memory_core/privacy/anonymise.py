"""Anonymisation: keeps what was said, and takes out who said it, in summaries too."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from memory_core.context import Context
from memory_core.hebbian.graph import event_log
from memory_core.model import Turn, signatories
from memory_core.privacy import rewrite
from memory_core.store.batches import batches
from memory_core.store.chat import directory, transcripts
from memory_core.store.database import Connection, bump_revision
from memory_core.store.memory import index, provenance, versions
from memory_core.store.privacy import anonymise, delete, find
from memory_core.store.privacy.find import Holding, Subject
from memory_core.text import stopwords
from memory_core.text.terms import fold

ANONYMOUS = "relembra:anonymous"
_CODE = r"(?P<code>```.*?```|`[^`\n]*`)"
# Not in an address, a path, a package or a call.
_START, _END = r"(?<![\w@/.-])(?P<at>@)?", r"(?![\w@/(]|[.-]\w)"


@dataclass(frozen=True, slots=True)
class Names:
    """`stand_in` is what they are called from now on."""

    known: frozenset[str]
    stand_in: str
    _anywhere: re.Pattern[str]
    _attribution: re.Pattern[str]

    @classmethod
    def of(cls, connection: Connection, subject: Subject, stand_in: str) -> Self:
        actors = find.named_actors(connection, subject)
        known = {name for name, _, theirs in actors if theirs}
        known |= find.former_names(connection, subject) if subject.identities else set()
        others = {name for name, _, theirs in actors if not theirs}
        # A namesake may be the one who is meant, and a bot's name is often a product's.
        people = known - others - {name for name, kind, _ in actors if kind != "person"}
        firsts = _first_names(people) - _first_names(others)
        bare = {name for name in people | firsts if fold(name) not in stopwords.ALL}
        bare |= {name.capitalize() for name in bare}
        longer = any_of({name for name in others if name.partition(" ")[0] in bare})
        return cls(
            frozenset(known),
            stand_in,
            re.compile(f"{_CODE}|{_START}(?!{longer}{_END}){any_of(bare)}{_END}", re.DOTALL),
            re.compile(f"^- {any_of(known)}:", re.MULTILINE),
        )

    def unnamed(self, text: str) -> str:
        text = self._attribution.sub(lambda _: f"- {self.stand_in}:", text)
        return self._anywhere.sub(lambda m: m["code"] or f"{m['at'] or ''}{self.stand_in}", text)


def unname(
    ctx: Context, connection: Connection, subject: Subject, held: dict[int, Holding], names: Names
) -> None:
    """Take the subject's name out of the summaries that drew on them, and out of their copies."""
    telling = [n for n, kind in held.items() if kind in ("summaries", "copies")]
    _unquote_authors(ctx, connection, subject, telling, names)
    rewrite.reword(ctx, connection, telling, names.unnamed)
    places = anonymise.reword_lessons_of(connection, ctx.workspace_id, telling, names.unnamed)
    event_log.reconsider_places(ctx, connection, places)
    # A summary links to its thread, where their name stands beside the same words.
    anonymise.drop_permalinks(connection, ctx.workspace_id, telling)


def unlink(
    ctx: Context, connection: Connection, subject: Subject, held: dict[int, Holding], names: Names
) -> None:
    """`held` is every memory that holds the subject's words, or did until they were removed."""
    _uncite(ctx, connection, subject, held, names)
    _drop_transcript(connection, subject)
    delete.remove_reports(connection, subject)
    heir = directory.ensure_actor(connection, ctx.workspace_id, ANONYMOUS, name=names.stand_in)
    event_log.reconsider_places(ctx, connection, anonymise.hand_over(connection, subject, heir))


def _unquote_authors(
    ctx: Context, connection: Connection, subject: Subject, ids: list[int], names: Names
) -> None:
    for memory_id in ids:
        if made := provenance.generated(connection, ctx.workspace_id, memory_id):
            drawn_on = provenance.sources_of(connection, ctx.workspace_id, memory_id)
            quotes = {
                message: Turn(names.stand_in, turn.text)
                if not subject.identities or drawn_on.get(message) in subject.actor_ids
                else turn
                for message, turn in made.quotes.items()
            }
            after = replace(made, quotes=quotes)
            provenance.set_generated(connection, ctx.workspace_id, memory_id, after)


def _uncite(
    ctx: Context, connection: Connection, subject: Subject, held: dict[int, Holding], names: Names
) -> None:
    """Their own memories lose author and link. Any other loses author where it cites them."""
    own = {n for n, kind in held.items() if kind == "memories"}
    own -= find.relayed(connection, subject).keys()
    anonymise.drop_permalinks(connection, ctx.workspace_id, sorted(own))
    # Where they only asked, the answer is still its writer's.
    own.difference_update(anonymise.answered_by_others(connection, subject))
    cited: dict[str, set[int]] = defaultdict(set)
    asked = set(anonymise.asked_for(connection, subject))
    # A summary that they asked for bears their name, past or present, or those of its outcome.
    for memory_id in asked:
        made = provenance.generated(connection, ctx.workspace_id, memory_id)
        if not (made and made.credit):
            own.add(memory_id)
    resigned: dict[str, set[int]] = defaultdict(set)
    others = {name for name, _, theirs in find.named_actors(connection, subject) if not theirs}
    for some in batches((held.keys() | asked) - own):
        for memory_id, history in versions.of(connection, ctx.workspace_id, some).items():
            for signature in (edition.source_agent for edition in history):
                if not names.known.isdisjoint({signature, *signatories(signature)}):
                    cited[signature].add(memory_id)
                elif memory_id in asked and others.isdisjoint(signatories(signature)):
                    resigned[signature].add(memory_id)
    if not (changed := sorted(own.union(*cited.values(), *resigned.values()))):
        return
    here, revision = ctx.workspace_id, bump_revision(connection, ctx.workspace_id)
    anonymise.uncite(connection, here, sorted(own), names.stand_in, revision)
    for signature, ids in resigned.items():
        anonymise.uncite(
            connection, here, sorted(ids), names.stand_in, revision, instead_of=signature
        )
    for signature, ids in cited.items():
        parts = [signature] if signature in names.known else signatories(signature)
        left = ", ".join(names.stand_in if name in names.known else name for name in parts)
        anonymise.uncite(connection, here, sorted(ids), left[:200], revision, instead_of=signature)
    for some in batches(changed):
        ctx.engine.recount(connection, here, index.texts(connection, here, some))


def _drop_transcript(connection: Connection, subject: Subject) -> None:
    theirs: dict[int, list[str]] = defaultdict(list)
    for line in find.transcript(connection, subject):
        if subject.includes(line.author):
            theirs[line.channel_id].append(line.message_id)
    for channel_id, ids in theirs.items():
        transcripts.erase(connection, channel_id, ids)


def any_of(texts: Collection[str]) -> str:
    """A pattern for any one of these, which matches nothing if there is none."""
    longest_first = sorted(filter(None, texts), key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})"


def _first_names(names: Collection[str]) -> set[str]:
    return {first for name in names if len(first := name.partition(" ")[0]) > 2}
