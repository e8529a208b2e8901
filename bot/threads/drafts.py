"""Drafts a thread's summary, around what a member has said of its ending while that still holds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple

from bot.events import Author
from bot.threads.talk import Talk
from memory_core.context import Context
from memory_core.conversation.labels import Label
from memory_core.conversation.reader import Reading
from memory_core.model import Language, Summary, Turn
from memory_core.store.memory.provenance import Ending, Generated
from memory_core.summaries.extractive import extract
from memory_core.text import terms
from memory_core.text.sentences import split, substance_of

# The chances of the acts that reopen a thread are summed, so it errs towards dropping an answer.
_REOPENING = 0.5
_QUOTED_SENTENCES = 3


class OwnWords(NamedTuple):
    """How a member says that it ended. `id` is that of their message, or stands for their form."""

    id: str
    author: Author
    text: str


@dataclass(frozen=True, slots=True)
class Answer:
    """A member's word on the ending. A pick of no message says that nothing was decided."""

    basis: Literal["denied", "agreed", "picked"]
    outcome: tuple[str, ...] = ()
    own_words: OwnWords | None = None


class Matter(NamedTuple):
    """All that an extractive summary is made from."""

    turns: dict[str, Turn]
    title: str | None
    notes: str
    language: Language
    ending: Ending
    # Whether that ending is a member's word: their answer, or a correction of the summary.
    is_members: bool
    # The messages that were sent, and those that were edited, after that ending was told.
    sent: tuple[str, ...]
    edited: tuple[str, ...]
    heard_at: datetime | None


class Draft(NamedTuple):
    summary: Summary
    quotes: dict[str, Turn]
    ending: Ending
    moved_on: bool


def matter_of(
    talk: Talk,
    before: Generated | None,
    *,
    inferred: bool,
    answer: Answer | None,
    notes: str,
    language: Language,
) -> Matter:
    heard_at = max((m.edited_at or m.sent_at for m in talk.messages), default=None)
    if before and answer:
        before, inferred = _answered(before, answer, talk, heard_at), False
    turns, ending = talk.turns(before), before.ending if before else Ending()
    ids, since = [message.id for message in talk.messages], ending.heard_at
    sent = [m.id for m in talk.messages if since is None or m.sent_at > since]
    return Matter(
        turns,
        talk.title,
        notes or (before.notes if before else ""),
        language,
        ending,
        is_members=bool(ending.as_of) and (not inferred or ending.basis == "denied"),
        sent=tuple(ids[ids.index(ending.as_of) + 1 :] if ending.as_of in ids else sent),
        edited=tuple(m.id for m in talk.messages if since and m.edited_at and m.edited_at > since),
        heard_at=heard_at or since,
    )


def draft(ctx: Context, matter: Matter) -> Draft | None:
    """None if there is nothing to sum up."""
    names, turns, old = [*matter.turns], [*matter.turns.values()], matter.ending
    if not any(turn.text.strip("> \n`") for turn in turns):
        return None
    reading = ctx.read_conversation(turns)
    moved_on = _has_moved_on(matter, reading)
    holds = matter.is_members and not moved_on
    outcome = None
    if holds:
        outcome = [*map(names.index, old.outcome)]
    elif any(names[at] in old.denied for at in reading.outcome):
        outcome = []
    made = extract(
        turns,
        reading,
        outcome=outcome,
        title=matter.title,
        notes=matter.notes,
        language=matter.language,
    )
    candidates = [names[at] for at in made.summary.candidates if names[at] not in old.told]
    # The numbers that people were shown keep their meaning for as long as they can.
    if old.candidates and not moved_on and matter.turns.keys() >= {*old.candidates}:
        candidates = [*old.candidates]
    ending = replace(
        old,
        outcome=old.outcome if holds else tuple(names[at] for at in made.summary.outcome),
        candidates=tuple(sorted(candidates, key=lambda name: name in old.denied)),
        basis=old.basis if holds else "inferred",
        as_of=_last_said(names, old) if moved_on else old.as_of,
        heard_at=matter.heard_at,
    )
    quotes = {names[at]: Turn(turns[at].author, text) for at, text in made.quotes.items()}
    told = [name for name in old.told if name in matter.turns]
    quotes = quoting(matter.turns, quotes, [*ending.outcome, *ending.candidates, *told])
    return Draft(made.summary, quotes, ending, moved_on)


def quoting(
    turns: Mapping[str, Turn], quotes: Mapping[str, Turn], more: Collection[str]
) -> dict[str, Turn]:
    """With the start of some `more` messages, in order. Quotes follow edits and erasures."""
    found = dict(quotes)
    for name in {*more}:
        start = "\n".join(sentence.text for sentence in split([turns[name]])[:_QUOTED_SENTENCES])
        quoted = quotes[name].text if name in quotes else ""
        rest = [s.text for s in split([Turn("", quoted)]) if s.text.removesuffix("…") not in start]
        found[name] = Turn(turns[name].author, "\n".join([start, *rest]))
    return {name: found[name] for name in turns if name in found}


def _answered(
    before: Generated, answer: Answer, talk: Talk, heard_at: datetime | None
) -> Generated:
    old, own = before.ending, answer.own_words
    outcome = (own.id,) if own else answer.outcome
    as_of = _last_said([*talk.turns(before)], old)
    quotes = {n: turn for n, turn in before.quotes.items() if n in outcome or n not in old.told}
    ending = replace(
        old,
        outcome=outcome,
        basis=answer.basis,
        as_of=as_of,
        heard_at=heard_at or old.heard_at,
        told={**old.told, own.id: as_of} if own else old.told,
        denied=tuple(n for n in dict.fromkeys((*old.denied, *old.outcome)) if n not in outcome),
    )
    if own:
        quotes[own.id] = Turn(own.author.name, own.text)
    return replace(before, quotes=quotes, ending=ending)


def _last_said(names: Sequence[str], ending: Ending) -> str:
    return next((name for name in reversed(names) if name not in ending.told), ending.as_of)


def _has_moved_on(matter: Matter, reading: Reading) -> bool:
    """Whether anything since the ending was told may have changed it. Thanks and chatter do not."""
    ending, turns = matter.ending, matter.turns
    if not ending.as_of or any(n not in turns or n in matter.edited for n in ending.outcome):
        return True
    places = {name: at for at, name in enumerate(turns)}
    start = min(map(places.__getitem__, ending.outcome), default=0)
    news = [*matter.sent, *(name for name in matter.edited if places[name] >= start)]
    options = {*ending.outcome, *ending.candidates}.intersection(turns)
    topic = {stem for name in options for stem in _stems(turns[name])}

    def reopens(name: str) -> bool:
        at, said = places[name], _stems(turns[name])
        acts = [Label.OBJECTS, Label.FAILS]
        acts += [Label.PROPOSES, Label.SETTLES] if said else []
        acts += [] if ending.outcome else [Label.SUCCEEDS]
        if reading.chances[at, acts].sum() >= _REOPENING:
            return True
        # More words on the same subject are harmless only if they are read as such.
        return bool(said & topic) and at not in harmless

    harmless = {*reading.likely(Label.AGREES, Label.SUCCEEDS, Label.LEAVES_OPEN)}
    return any(map(reopens, news))


def _stems(turn: Turn) -> set[str]:
    return {terms.stem(word) for word in substance_of(turn.text)}
