"""Answers a mention that asks something: in a language model's words, or else by quoting.

With a model, two jobs follow the mention. One asks it; the other posts the quotes if it is still
silent after `PATIENCE`, and its answer then overwrites them. Both hold only the question and search
afresh, so what has been purged or made private meanwhile is in neither.
"""

from dataclasses import replace
from datetime import timedelta
from functools import partial

from bot import answer_cards, calls, codec, fencing, outbox
from bot.answer_cards import Findings
from bot.calls import Call
from bot.commands import filters, search
from bot.desk import Desk
from bot.events import Message
from bot.replies import Reply
from memory_core.admin import quota
from memory_core.answering import sources, written
from memory_core.answering.sources import Source
from memory_core.answering.topics import topic_of
from memory_core.errors import SummaryError
from memory_core.hebbian.learn import search_feedback
from memory_core.memories import read
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job
from memory_core.text import plain
from memory_core.text.excerpts import excerpt

PART = "answers"
PATIENCE = timedelta(seconds=8)

_HITS, _SOURCES = 12, 5
_PASSAGE, _ASKED, _QUESTION = 900, 200, 2000
_ATTEMPTS = 3


def ask(call: Call, question: str) -> None:
    found = _find(call, question)
    if found is None:
        _post(call, search.run(call, question))
    elif not found.sources:
        _post(call, answer_cards.nothing(call, found))
    elif not call.ctx.writers.names:
        _quote(call, found)
        call.ctx.report(PART, None)
    elif found.only_near or call.desk.restriction(call.author):
        _quote(call, found)
    elif quota.is_used_up(call.ctx):
        _quote(call, found, note=call.say("answer.capped"))
    else:
        assert call.message is not None
        queue = partial(
            call.desk.enqueue,
            cause=call.cause,
            payload=codec.dump_event(call.message) | {"question": question},
            channel_id=call.channel.id,
            holds=_holding_question(call),
            max_attempts=_ATTEMPTS,
        )
        queue("compose", slow=True)
        queue("quote", delay=PATIENCE, is_pause=True)


def quote(desk: Desk, job: Job) -> None:
    if (call := _unanswered(desk, job)) and (found := _find(call, job.payload["question"])):
        _quote(call, found)


def compose(desk: Desk, job: Job) -> None:
    """Quotes that went out before a model was even free to start are left to stand."""
    question = job.payload["question"]
    if not (call := _unanswered(desk, job)) or not (found := _find(call, question)):
        return
    if not found.sources or found.only_near or not call.ctx.writers.names:
        _quote(call, found)
        return
    instructions = written.instructions(call.say.language)
    prompt, passages = _prompt(call, found, call.ctx.writers.room - len(instructions))
    found = replace(found, sources=found.sources[: len(passages)])
    try:
        answer, writer, failure = call.ctx.writers.answer(
            instructions,
            prompt,
            partial(written.parse, passages=passages, asked=prompt),
            meter=partial(quota.spend, call.ctx),
        )
    except quota.CapReachedError:
        _quote(call, found, note=call.say("answer.capped"))
        return
    except SummaryError as error:
        answer, writer, failure = None, "", error
    with desk.ctx.db.apart():
        desk.ctx.report(PART, str(failure) if failure else None, failure.cause if failure else None)

    # The model took its time: who reads the channel, and what is remembered, may have changed.
    call = calls.for_message(desk, codec.load(Message, job.payload["event"]))
    if answer and sources.still_stand(call.ctx, found.sources):
        _answer(call, found, *answer_cards.by_model(call, found, answer, writer), betters=True)
    elif found := _find(call, question):
        _quote(call, found, note="" if answer else call.say("answer.model_failed"))


def give_up(_desk: Desk, _job: Job, _error: Exception) -> None:
    """The asker needs no word of it, since the job that quotes is still to answer them."""


def _unanswered(desk: Desk, job: Job) -> Call | None:
    message = codec.load(Message, job.payload["event"])
    if outbox.posted_as(desk, calls.cause_of(message)):
        return None
    return calls.for_message(desk, message)


def _find(call: Call, question: str) -> Findings | None:
    """None if it has only filters, and so asks for a list."""
    wanted = filters.parse(call, question)
    if not wanted.words:
        return None
    results = read.search(call.ctx, wanted.words, wanted.filters, limit=_HITS, closest=True)
    topic = topic_of(wanted.words)
    found = sources.gather(call.ctx, topic, results.matches, limit=_SOURCES)
    # A newer source would pass the one that it changes, though the question is about earlier days.
    outside = {match.entry.id for match in results.matches if match.outside}
    found.sort(key=lambda source: source.stored.memory.id in outside)
    other_days = call.say("closest.other_days") if results.shortfall == "time" else ""
    note = f"{other_days} {search.health_note(call, results)}".strip()
    return Findings(topic, found, note, only_near=results.shortfall == "subject")


def _prompt(call: Call, found: Findings, room: int) -> tuple[str, list[str]]:
    """As many sources as the model has room for, and the text that it is given of each."""
    question = found.topic.question[: min(_QUESTION, room // 4)]
    entries: list[str] = []
    passages: list[str] = []
    confirmed = {one.stored.memory.id for one in found.sources if one.stored.memory.confirmed}
    for number, source in enumerate(found.sources, 1):
        text = sources.quote(call.ctx, source, found.topic, min(_PASSAGE, room // 3))
        if source.asked:
            asked = excerpt(source.asked.memory.content, question, length=_ASKED)
            text = f"(in reply to: {asked})\n{text}"
        if source.changed_by in confirmed:
            text = f"(a newer source seems to change this)\n{text}"
        text = plain.defused(text)
        entry = fencing.numbered(call.ctx, number, source.stored, text)
        if entries and len(written.prompt(fencing.fenced([*entries, entry]), question)) > room:
            break
        entries.append(entry)
        passages.append(text)
    return written.prompt(fencing.fenced(entries), question), passages


def _quote(call: Call, found: Findings, *, note: str = "") -> None:
    if found.sources:
        _answer(call, found, *answer_cards.quoted(call, found, note=note))
    else:
        _post(call, answer_cards.nothing(call, found))


def _answer(
    call: Call, found: Findings, reply: Reply, shown: list[Source], *, betters: bool = False
) -> None:
    """With `betters`, it overwrites the reply that the question may already have."""
    with call.ctx.write():
        # A purge can cancel only a reply that is already queued.
        if not sources.still_stand(call.ctx, found.sources):
            _post(call, Reply(call.say("answer.changed")))
        elif _post(call, reply) or (betters and _post(call, reply, overwriting=True)):
            ids = [source.stored.memory.id for source in shown]
            search_feedback.shown(
                call.ctx, call.session, found.topic.question, ids, call.channel.id
            )


def _post(call: Call, reply: Reply, *, overwriting: bool = False) -> bool:
    cause, edits = (f"better:{call.cause}", call.cause) if overwriting else (call.cause, None)
    holds = _holding_question(call)
    return outbox.post(call.desk, cause, reply, call.target, edits=edits, holds=holds)


def _holding_question(call: Call) -> list[str]:
    return [jobs.message_token(call.channel.id, call.message.id)] if call.message else []
