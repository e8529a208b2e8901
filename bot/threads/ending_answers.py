"""What a member's answer to "how did it end?" does to a summary, wherever it was given."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from bot.errors import UsageError
from bot.events import Author
from bot.installation import Installation
from bot.threads import summary
from bot.threads.drafts import Answer, OwnWords
from bot.threads.ending_question import choice_seal, claim_seal
from bot.threads.talk import permitted
from memory_core import access
from memory_core.context import Context, retried
from memory_core.errors import LimitError, MemoryNotFoundError
from memory_core.memories import thread_summary
from memory_core.model import Memory, Stored, Turn
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Thread
from memory_core.store.memory import provenance
from memory_core.store.memory.provenance import Generated
from memory_core.summaries.extractive import WRITER
from memory_core.text.sentences import substance_of

MAX_OWN_WORDS = 300

_QUOTE_MARKS = re.compile(r"^[ \t]*>[> \t]*", re.MULTILINE)

T = TypeVar("T")

# What a button says of the summary as it is stored. None if it was made for another.
Meaning = Callable[[Generated, Memory], Answer | None]


@dataclass(frozen=True, slots=True)
class Question:
    """Whether the `claimed` outcome is right or, if there is none, which candidate is."""

    seal: int
    claimed: list[Turn]
    candidates: list[Turn]


@dataclass(frozen=True, slots=True)
class Taken:
    result: Literal["agreed", "picked", "denied", "already", "stale"]
    stored: Stored
    # A language model, if there is one, should now write the summary anew.
    may_improve: bool = False


def agreeing(seal: int) -> Meaning:
    def meaning(made: Generated, memory: Memory) -> Answer | None:
        outcome = made.ending.outcome
        return Answer("agreed", outcome) if outcome and seal == claim_seal(made, memory) else None

    return meaning


def denying(seal: int) -> Meaning:
    return lambda made, memory: Answer("denied") if seal == claim_seal(made, memory) else None


def picking(seal: int, number: int) -> Meaning:
    """The number after the last candidate's says that nothing was decided."""

    def meaning(made: Generated, _memory: Memory) -> Answer | None:
        names = made.ending.candidates
        if seal != choice_seal(made) or not 1 <= number <= len(names) + 1:
            return None
        return Answer("picked", names[number - 1 : number])

    return meaning


def telling(seal: int, own: OwnWords) -> Meaning:
    return lambda made, _: Answer("picked", own_words=own) if seal == choice_seal(made) else None


def own_words(typed: str, author: Author, cause: str, message_id: str | None = None) -> OwnWords:
    """Words typed in a message are its own, so that they go when it is edited or deleted."""
    # A summary leaves out what a message only quotes.
    text = _QUOTE_MARKS.sub("", typed).strip()
    if len(text) > MAX_OWN_WORDS:
        raise LimitError("content", size=len(text), limit=MAX_OWN_WORDS)
    if not substance_of(text):
        raise UsageError("ending.say_more")
    digest = hashlib.sha256(cause.encode()).hexdigest()[:32]
    return OwnWords(message_id or f"told/{digest}", author, text)


def question(ctx: Context, memory: Memory) -> Question | None:
    """What there is to ask of an inferred summary, if this viewer may answer."""
    if not memory.inferred or access.is_blocked(ctx.viewer):
        return None
    try:
        made = find(ctx, memory.id)[1]
    except (UsageError, MemoryNotFoundError):
        return None
    ending = made.ending
    if ending.outcome:
        return Question(claim_seal(made, memory), [made.quotes[n] for n in ending.outcome], [])
    return Question(choice_seal(made), [], [made.quotes[n] for n in ending.candidates])


def find(ctx: Context, memory_id: int) -> tuple[Stored, Generated, Thread]:
    """A summary whose ending the viewer may give."""
    access.require_unblocked(ctx.viewer)
    if not access.is_member(ctx.viewer):
        raise UsageError("ending.members_only")
    with ctx.read() as connection:
        stored = ctx.find(connection, memory_id)
        if not ctx.scope(connection).admits(stored.channel_id):
            raise MemoryNotFoundError(memory_id)
        made = provenance.generated(connection, ctx.workspace_id, memory_id)
        memory = stored.memory
        if not (made and stored.thread_id) or memory.proposed or memory.replaced_by is not None:
            raise UsageError("ending.gone")
        return stored, made, threads.by_id(connection, stored.thread_id)


@retried
def take(
    ctx: Context,
    installation: Installation,
    memory_id: int,
    meaning: Meaning,
    tell: Callable[[Taken], T],
) -> T:
    """An answer to what is no longer so changes nothing. One that is taken commits with `tell`."""
    stored, made, thread = find(ctx, memory_id)
    as_it_is = summary.fetch(installation, thread)
    if (again := _repeated(meaning, made, stored.memory)) and as_it_is.takes(again):
        return tell(Taken("already", stored))
    answer = meaning(made, stored.memory)
    if not (stored.memory.inferred or made.ending.is_vouched):
        answer = None
    if answer and as_it_is.takes(answer):
        answered = summary.drafted(installation, as_it_is, answer=answer)
        if answer.own_words and not (answered.draft and answered.draft.summary.outcome):
            raise UsageError("ending.say_more")
        with ctx.write() as connection:
            now = ctx.find(connection, memory_id).memory
            same = (now.version, now.inferred) == (stored.memory.version, stored.memory.inferred)
            same &= provenance.generated(connection, ctx.workspace_id, memory_id) == made
            if not same or permitted(installation, connection, answered) != answered:
                raise UsageError("ending.stale")
            after = summary.store(ctx, installation, answered)
            assert after is not None
            if answer.basis != "denied":
                thread_summary.confirm_ending(ctx, connection, after)
            is_final = answer.basis == "agreed" and made.summary.writer != WRITER
            return tell(Taken(answer.basis, after, may_improve=not is_final))
    summary.bring_up_to_date(installation, stored, as_it_is)
    return tell(Taken("stale", find(ctx, memory_id)[0]))


def _repeated(meaning: Meaning, made: Generated, memory: Memory) -> Answer | None:
    """The answer, if it is the one that stands: a double click, or a second member who agrees."""
    ending = made.ending
    if memory.inferred or not ending.is_vouched:
        return None
    answer = meaning(replace(made, ending=replace(ending, basis="inferred")), memory)
    is_same = answer and answer.basis != "denied" and answer.outcome == ending.outcome
    return answer if answer and is_same and not answer.own_words else None
