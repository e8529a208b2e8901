"""Answers a mention that asks something: in a language model's words, or else by quoting.

With a model, two jobs follow the mention. One asks it; the other posts the quotes if it is still
silent after `PATIENCE`, and its answer then overwrites them. Both hold only the question and search
afresh, so what has been purged or made private meanwhile is in neither.
"""

from dataclasses import replace
from datetime import timedelta
from functools import partial

from bot import calls
from bot.calls import Call
from bot.commands import search
from bot.dispatch import unanswered, who_knows
from bot.dispatch.answer_replies import by_model, nothing, quoted
from bot.dispatch.findings import Findings, Question, find, sure_sources
from bot.events import Message
from bot.installation import Installation
from bot.queue import Job, codec, message_token, outbox
from bot.render import fence
from bot.replies import Reply
from memory_core.admin import quota
from memory_core.answering import sources, written
from memory_core.answering.sources import Source
from memory_core.errors import SummaryError
from memory_core.hebbian.learn import search_feedback
from memory_core.model import is_vouched_for
from memory_core.text import plain
from memory_core.text.excerpts import excerpt

PART = "answers"
PATIENCE = timedelta(seconds=8)

_PASSAGE, _ASKED, _QUESTION = 900, 200, 2000
_ATTEMPTS = 3


def ask(call: Call, question: Question) -> None:
    found = find(call, question)
    if found is None:
        post(call, question, search.run(call, question.text))
    elif not found.sources:
        _quote(call, found)
    elif not call.ctx.language_models.names:
        _quote(call, found)
        call.ctx.report(PART, None)
    elif found.only_near or call.installation.restriction(call.author):
        _quote(call, found)
    elif quota.is_used_up(call.ctx):
        _quote(call, found, note=call.say("answer.capped"))
    else:
        about = {"question": question.text, "about": codec.dump(replace(question, text=""))}
        queue = partial(
            call.installation.enqueue,
            cause=call.cause,
            payload=codec.dump_event(call.mention) | about,
            channel_id=call.channel.id,
            holds=_holding(call, question),
            max_attempts=_ATTEMPTS,
        )
        queue("compose", slow=True)
        queue("quote", delay=PATIENCE, is_pause=True)


def quote(installation: Installation, job: Job) -> None:
    if (call := _unanswered(installation, job)) and (found := find(call, _question_of(job))):
        _quote(call, found)


def compose(installation: Installation, job: Job) -> None:
    """Quotes that went out before a model was even free to start are left to stand."""
    question = _question_of(job)
    if not (call := _unanswered(installation, job)) or not (found := find(call, question)):
        return
    if not found.sources or found.only_near or not call.ctx.language_models.names:
        _quote(call, found)
        return
    instructions = written.instructions(call.say.language)
    prompt, passages = _prompt(call, found, call.ctx.language_models.room - len(instructions))
    found = replace(found, sources=found.sources[: len(passages)])
    try:
        answer, writer, failure = call.ctx.language_models.answer(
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
    installation.ctx.report_at_once(
        PART, str(failure) if failure else None, failure.cause if failure else None
    )

    # The model took its time: who reads the channel, and what is remembered, may have changed.
    call = calls.for_message(installation, codec.load(Message, job.payload["event"]))
    if answer and sources.still_stand(call.ctx, found.sources):
        reply, shown = by_model(call, found, answer, writer)
        _answer(call, found, reply, shown, is_answer=bool(answer.cited), betters=True)
    elif found := find(call, question):
        _quote(call, found, note="" if answer else call.say("answer.model_failed"))


def give_up(_installation: Installation, _job: Job, _error: Exception) -> None:
    """The asker needs no word of it, since the job that quotes is still to answer them."""


def post(call: Call, question: Question, reply: Reply, *, overwriting: bool = False) -> bool:
    cause, edits = (f"better:{call.cause}", call.cause) if overwriting else (call.cause, None)
    holds = _holding(call, question)
    return outbox.post(call.installation, cause, reply, call.target, edits=edits, holds=holds)


def _question_of(job: Job) -> Question:
    return codec.load(Question, job.payload.get("about", {}) | {"text": job.payload["question"]})


def _unanswered(installation: Installation, job: Job) -> Call | None:
    message = codec.load(Message, job.payload["event"])
    if outbox.posted_as(installation, calls.cause_of(message)):
        return None
    return calls.for_message(installation, message)


def _prompt(call: Call, found: Findings, room: int) -> tuple[str, list[str]]:
    """As many sources as the model has room for, and the text that it is given of each."""
    question = found.topic.question[: min(_QUESTION, room // 4)]
    entries: list[str] = []
    passages: list[str] = []
    confirmed = {one.stored.memory.id for one in found.sources if is_vouched_for(one.stored.memory)}
    for number, source in enumerate(found.sources, 1):
        text = sources.quote(call.ctx, source, found.topic, min(_PASSAGE, room // 3), whole=True)
        if source.asked:
            asked = excerpt(source.asked.memory.content, question, length=_ASKED)
            text = f"(in reply to: {asked})\n{text}"
        if source.changed_by in confirmed:
            text = f"(a newer source seems to change this)\n{text}"
        text = plain.defused(text)
        entry = fence.numbered(call.ctx, number, source.stored, text)
        if entries and len(written.prompt(fence.fenced([*entries, entry]), question)) > room:
            break
        entries.append(entry)
        passages.append(text)
    return written.prompt(fence.fenced(entries), question), passages


def _quote(call: Call, found: Findings, *, note: str = "") -> None:
    reply, shown = quoted(call, found, note=note) if found.sources else (nothing(call, found), [])
    _answer(call, found, reply, shown, is_answer=bool(sure_sources(found)))


def _answer(
    call: Call,
    found: Findings,
    reply: Reply,
    shown: list[Source],
    *,
    is_answer: bool,
    betters: bool = False,
) -> None:
    """With `betters`, it overwrites the reply that the question may already have."""
    send = partial(post, call, found.question)
    if not is_answer and found.question.reasons_for is None:
        reply = who_knows.with_leads(call, found.topic.question, reply)
        unanswered.keep(call, found.question.text)
    # A purge can cancel only a reply that is already queued.
    if not sources.hold_if_standing(call.ctx, found.sources):
        send(Reply(call.say("answer.changed")))
    elif send(reply) or (betters and send(reply, overwriting=True)):
        ids = [source.stored.memory.id for source in shown]
        search_feedback.shown(call.ctx, call.session, found.topic.question, ids, call.channel.id)


def _holding(call: Call, question: Question) -> list[str]:
    own = [call.message.id] if call.message else []
    return [message_token(call.channel.id, name) for name in (*own, *question.draws_on)]
