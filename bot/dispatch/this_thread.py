"""What is asked about the talk at hand: whether its problem is known, and its gist."""

from collections.abc import Sequence
from functools import partial

from bot import calls
from bot.calls import Call
from bot.capture import on_request
from bot.commands import fix, offered
from bot.dispatch import questions
from bot.dispatch.findings import Question
from bot.events import Message
from bot.installation import Installation
from bot.queue import Job, codec, message_token
from bot.render import unread_parts
from bot.replies import Card, Reply
from bot.threads.talk import Talk, hear
from memory_core.admin import quota
from memory_core.errors import SummaryError
from memory_core.extraction.find_errors import errors_in
from memory_core.hebbian.inputs import MAX_ERROR
from memory_core.hebbian.learn import fixes
from memory_core.memories import error_search, thread_summary, threads
from memory_core.model import Summary
from memory_core.summaries.extractive import extract
from memory_core.text import terms
from memory_core.text.excerpts import shorten

_PROBLEM = 500
_MOST_HELD = 300
# So many words tell a problem from "got a minute?".
_TELLING = 3


def seen_before(call: Call, text: str) -> Reply | None:
    """By the thread's error, or else by its opening question. Its own memories are no news."""
    talk = _hear(call)
    said = _about(call, talk.messages) if talk else []
    said = [call.mention, *said] if errors_in(text) else said
    if not said:
        return Reply(call.say("asking.no_problem"))
    thread = call.place.thread
    own = {one.id for one in threads.memories_of(call.ctx, thread)} if thread else set()
    own |= threads.drawn_from(call.ctx, call.channel.id, [one.id for one in said])
    pasted = next((one for one in said if errors_in(one.text[:MAX_ERROR])), None)
    if pasted and (reply := _sightings(call, pasted.text[:MAX_ERROR], own)):
        _post(call, reply, [pasted])
        return None
    telling = (one for one in said if len(terms.keywords(one.text[:_PROBLEM])) >= _TELLING)
    problem = pasted or next(telling, said[0])
    words = shorten(f"{problem.post_title or ''} {problem.text}".strip(), _PROBLEM)
    questions.ask(call, Question(words, draws_on=(problem.id,), apart_from=tuple(own)))
    return None


def sum_up(call: Call, text: str) -> Reply | None:
    """Nothing is stored. A language model's summary then takes the place of ours."""
    if "://" in text:
        # What it links to is not the talk at hand.
        return Reply(call.say("asking.no_link"))
    if not (talk := _hear(call)) or not any(one.text.strip("> \n`") for one in talk.messages):
        return Reply(call.say("summary.nothing"))
    turns = [*talk.turns().values()]
    reading = call.ctx.read_conversation(turns)
    made = extract(turns, reading, title=talk.title, language=call.say.language)
    _post(call, _gist(call, talk, made.summary, call.say("summary.extractive")), talk.messages)
    if quota.may_ask(call.ctx) and call.installation.platform.can_overwrite(call.target):
        call.installation.enqueue(
            "reword",
            call.cause,
            codec.dump_event(call.mention),
            channel_id=call.channel.id,
            holds=[message_token(call.channel.id, call.mention.id)],
            slow=True,
        )
    return None


def reword(installation: Installation, job: Job) -> None:
    """If the model fails, the summary that was posted stands."""
    call = calls.for_message(installation, codec.load(Message, job.payload["event"]))
    if not (talk := _hear(call)) or not talk.messages or not quota.may_ask(call.ctx):
        return
    try:
        written = call.ctx.language_models.write(
            [*talk.turns().values()],
            title=talk.title,
            language=call.say.language,
            meter=partial(quota.spend, call.ctx),
        )
    except (SummaryError, quota.CapReachedError):
        return
    # The model took its time, and a message may have been edited, deleted or erased meanwhile.
    if (now := _hear(call)) and talk.turns().items() <= now.turns().items():
        writer = call.say("summary.by_model", writer=written.summary.writer)
        _post(call, _gist(call, talk, written.summary, writer), talk.messages, overwriting=True)


def _hear(call: Call) -> Talk | None:
    """The thread that the mention is in or, outside any, the channel's latest conversation."""
    if call.mention.direct:
        return None
    name, channel_id = call.place.thread, call.channel.id
    thread_id = (
        on_request.thread_named(call.ctx, channel_id, name) if name else on_request.latest_run(call)
    )
    if thread_id is None:
        return None
    return hear(call.installation, thread_summary.with_thread(call.ctx, thread_id)[0])


def _about(call: Call, said: Sequence[Message]) -> list[Message]:
    """The messages that may state the problem, the likeliest first."""
    if pointed := [one for one in said if one.id == call.mention.reply_to]:
        return pointed
    return [*said] if call.place.thread else [*said[::-1][:_TELLING]]


def _sightings(call: Call, error: str, own: set[int]) -> Reply | None:
    known = [one for one in fixes.matching(call.ctx, error) if one.fix.memory_id not in own]
    held = [one for one in error_search.holding(call.ctx, error) if one.memory.id not in own]
    return fix.told(call, error, known, held) if known or held else None


def _gist(call: Call, talk: Talk, summary: Summary, writer: str) -> Reply:
    reply = Reply(
        call.say("asking.gist"),
        cards=(Card(title=summary.title, body=summary.content),),
        buttons=(offered.save_button(call),),
        note=writer,
    )
    return unread_parts.told(reply, talk.unread, call.say)


def _post(
    call: Call, reply: Reply, quoted: Sequence[Message], *, overwriting: bool = False
) -> None:
    question = Question("", draws_on=tuple(one.id for one in quoted[-_MOST_HELD:]))
    questions.post(call, question, reply, overwriting=overwriting)
