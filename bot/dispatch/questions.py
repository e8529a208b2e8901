"""Answers a mention that asks something: in a language model's words, or else by quoting.

With a model, two jobs follow the mention. One asks it; the other posts the quotes if it is still
silent after `PATIENCE`, and its answer then overwrites them. Both hold only the question and search
afresh, so what has been purged or made private meanwhile is in neither.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from bot import calls
from bot.calls import Call
from bot.commands import filters, search
from bot.dispatch import mentions, unanswered, who_knows
from bot.events import Message
from bot.installation import Installation
from bot.queue import Job, codec, message_token, outbox
from bot.render import cards, fence
from bot.replies import Card, Link, Reply
from memory_core.admin import quota
from memory_core.answering import follow_ups, repeats, sources, written
from memory_core.answering.passages import pieces_of
from memory_core.answering.sources import Source
from memory_core.answering.topics import Topic, topic_of
from memory_core.answering.written import Answer
from memory_core.errors import SummaryError
from memory_core.hebbian.learn import search_feedback
from memory_core.memories import read
from memory_core.model import Filters, is_vouched_for
from memory_core.search.ranking import Match
from memory_core.summaries.outline import is_summary
from memory_core.text import plain, titles
from memory_core.text.excerpts import excerpt, shorten
from memory_core.text.plain import defused, with_saved_links

PART = "answers"
PATIENCE = timedelta(seconds=8)

_HITS, _SOURCES = 12, 5
_PASSAGE, _ASKED, _QUESTION = 900, 200, 2000
_ATTEMPTS = 3
_QUOTES = 3
# Beneath a model's answer a quote is only there to check it by, and all must fit in one message.
_QUOTE, _EVIDENCE = 360, 220
_TITLE, _ASKED_SHOWN = 80, 120


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    # The ids of other messages whose words are in it.
    draws_on: tuple[str, ...] = ()
    # If it is a thread's own problem: the memories of that thread, which are no answer to it.
    apart_from: tuple[int, ...] | None = None
    # If it asks for the reasons behind a memory: that memory.
    reasons_for: int | None = None


@dataclass(frozen=True, slots=True)
class Findings:
    question: Question
    topic: Topic
    sources: list[Source]
    # Says so if the search was less than it should be.
    note: str
    # None of the sources reaches the threshold.
    only_near: bool
    # The first source is the vouched answer to this very question.
    is_repeat: bool = False


def ask(call: Call, question: Question) -> None:
    found = _find(call, question)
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


def has_answer(call: Call, text: str) -> bool:
    found = _find(call, Question(text))
    return bool(found and _sure(found))


def quote(installation: Installation, job: Job) -> None:
    if (call := _unanswered(installation, job)) and (found := _find(call, _question_of(job))):
        _quote(call, found)


def compose(installation: Installation, job: Job) -> None:
    """Quotes that went out before a model was even free to start are left to stand."""
    question = _question_of(job)
    if not (call := _unanswered(installation, job)) or not (found := _find(call, question)):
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
    elif found := _find(call, question):
        _quote(call, found, note="" if answer else call.say("answer.model_failed"))


def give_up(_installation: Installation, _job: Job, _error: Exception) -> None:
    """The asker needs no word of it, since the job that quotes is still to answer them."""


def _question_of(job: Job) -> Question:
    return codec.load(Question, job.payload.get("about", {}) | {"text": job.payload["question"]})


def _unanswered(installation: Installation, job: Job) -> Call | None:
    message = codec.load(Message, job.payload["event"])
    if outbox.posted_as(installation, calls.cause_of(message)):
        return None
    return calls.for_message(installation, message)


def _find(call: Call, question: Question) -> Findings | None:
    """None if it has only filters, and so asks for a list."""
    if question.reasons_for is not None:
        cited = read.load(call.ctx, [question.reasons_for])
        found = [source for one in cited for source in follow_ups.reasons(call.ctx, one)]
        topic = topic_of(" ".join([*(titles.headline(one.memory) for one in cited), question.text]))
        return Findings(question, topic, found, "", only_near=False)
    if question.apart_from is not None:
        apart = Filters(without=frozenset(question.apart_from))
        return _search(call, question, filters.Search(question.text, apart, 1))
    wanted = filters.parse(call, question.text)
    if not wanted.words:
        return None
    rest, named = filters.without_channels(call, question.text, strict=False)
    if not named or wanted.filters.channel_ids or not topic_of(rest).words:
        return _search(call, question, wanted)
    within = replace(wanted.filters, channel_ids=named)
    there = _search(call, question, replace(filters.parse(call, rest), filters=within))
    # The channel may be the subject: "what do we post in #alerts?"
    return there if _sure(there) or not _sure(whole := _search(call, question, wanted)) else whole


def _search(call: Call, question: Question, wanted: filters.Search) -> Findings:
    results = read.search(call.ctx, wanted.words, wanted.filters, limit=_HITS, closest=True)
    topic = topic_of(wanted.words)
    found = sources.gather(call.ctx, topic, results.matches, limit=_SOURCES)
    found = [one for one in found if one.stored.memory.id not in wanted.filters.without]
    # A newer source would pass the one that it changes, though the question is about earlier days.
    outside = {match.entry.id for match in results.matches if match.outside}
    found.sort(key=lambda source: source.stored.memory.id in outside)
    other_days = call.say("closest.other_days") if results.shortfall == "time" else ""
    note = f"{other_days} {search.health_note(call, results)}".strip()
    findings = Findings(question, topic, found, note, only_near=results.shortfall == "subject")
    return findings if other_days else _vouched_first(call, findings, results.matches)


def _vouched_first(call: Call, found: Findings, matches: Sequence[Match]) -> Findings:
    """The vouched answer to this very question leads, if the filters left it among the matches."""
    loaded = read.load(call.ctx, [match.entry.id for match in matches])
    answers = {one.memory.id: one for one in loaded if one.memory.question}
    hit = repeats.answered(call.ctx, found.topic.question) if answers else None
    if hit is None or (stored := answers.get(hit.memory.id)) is None:
        return found
    known = {one.stored.memory.id: one for one in found.sources}
    first = known.pop(hit.memory.id, Source(stored, pieces_of(hit.memory, found.topic), hit.score))
    if first.changed_by:
        return found
    ranked = [first, *known.values()][:_SOURCES]
    return replace(found, sources=ranked, only_near=False, is_repeat=True)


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
    _answer(call, found, reply, shown, is_answer=bool(_sure(found)))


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


def post(call: Call, question: Question, reply: Reply, *, overwriting: bool = False) -> bool:
    cause, edits = (f"better:{call.cause}", call.cause) if overwriting else (call.cause, None)
    holds = _holding(call, question)
    return outbox.post(call.installation, cause, reply, call.target, edits=edits, holds=holds)


def _holding(call: Call, question: Question) -> list[str]:
    own = [call.message.id] if call.message else []
    return [message_token(call.channel.id, name) for name in (*own, *question.draws_on)]


def nothing(call: Call, found: Findings) -> Reply:
    text = call.say("answer.nothing", query=_inert(shorten(found.topic.question, 100)))
    text = text if found.question.apart_from is None else call.say("asking.not_seen")
    return Reply(text, note=_joined(_unwritten(call), found.note, call.say("search.public")))


def _sure(found: Findings) -> list[Source]:
    if found.question.reasons_for is not None:
        return found.sources
    return [] if found.only_near else [one for one in found.sources if _is_sure(found, [one])]


def _is_sure(found: Findings, cited: Sequence[Source]) -> bool:
    return (found.is_repeat and found.sources[0] in cited) or sources.is_sure(found.topic, cited)


def quoted(call: Call, found: Findings, *, note: str = "") -> tuple[Reply, list[Source]]:
    """Return the reply and the sources in it. Given a sure one, the merely close are left out.

    So are those with less of the question than the best. The first is always kept, since it may
    answer in other words than the question's. So is one that seems to change a sure one.
    """
    (first, *rest), sure, question = found.sources, _sure(found), found.question
    best = (sure or found.sources)[0]
    apt = [
        one
        for one in sure or rest
        if question.reasons_for or not sources.is_stray(found.topic, one, best)
    ]
    wanted = {one.stored.memory.id for one in apt} | {one.changed_by for one in (first, *sure)}
    shown = [first, *(one for one in rest if one.stored.memory.id in wanted)][:_QUOTES]
    key = "answer.quoted" if sure else "answer.unsure"
    key = "asking.seen" if sure and question.apart_from is not None else key
    text = call.say("asking.reasons" if question.reasons_for else key, count=len(shown))
    reply = Reply(
        text,
        cards=_cards(call, found.topic, shown, _QUOTE),
        note=_joined(_unwritten(call), note or call.say("answer.no_model"), found.note),
        cites=_ids(shown),
    )
    return reply, shown


def by_model(
    call: Call, found: Findings, answer: Answer, writer: str
) -> tuple[Reply, list[Source]]:
    say, shown = call.say, [found.sources[place] for place in answer.cited]
    text, note = _linked(answer.text, found.sources), say("answer.by_model", writer=writer)
    if not shown:
        shown = found.sources[:_QUOTES]
        text = say("answer.unsure", count=len(shown))
        note = say("answer.model_found_none", writer=writer)
    elif not (found.question.reasons_for or _is_sure(found, shown)):
        text = f"{say('answer.hedge')}\n{text}"
    # Its words may draw on any source that it read, cited or not.
    cites = _ids([*shown, *found.sources])
    listed = _cards(call, found.topic, shown, _EVIDENCE if answer.cited else _QUOTE)
    note = _joined(_unwritten(call), note, found.note)
    return Reply(text, listed, note=note, cites=cites), shown


def _unwritten(call: Call) -> str:
    """If the question may have been meant as an order, say how to give it."""
    said = (call.message and call.message.to_bot) or ""
    command = mentions.writing_command(said, call.say.prefix)
    if command == "save":
        return call.say("mention.unsaved_in_thread" if call.place.thread else "mention.unsaved")
    return call.say("mention.unchanged", command=command) if command else ""


def _cards(call: Call, topic: Topic, shown: Sequence[Source], length: int) -> tuple[Card, ...]:
    say, channels = call.say, call.visible_channels()
    made, explained = [], {source.stored.memory.id for source in shown}
    for number, source in enumerate(shown, 1):
        memory = source.stored.memory
        # A summary has several parts to show: the outcome, an option, the objection to it.
        room = length * 5 // 3 if is_summary(memory) else length
        lines = [_inert(sources.quote(call.ctx, source, topic, room))]
        if (asked := source.asked) and asked.memory.id not in explained:
            explained.add(asked.memory.id)
            question = _inert(excerpt(asked.memory.content, topic.question, length=_ASKED_SHOWN))
            lines.append(say("answer.in_reply", id=asked.memory.id, question=question))
        if source.changed_by:
            lines.append(say("answer.changed_by", id=source.changed_by))
        card = cards.describe(call, source.stored, channels)
        # A title that is only the start of the text would be read twice, or in the answer's place.
        titled = titles.headline(memory) != titles.title_from(memory.content)
        title = _linked(_inert(shorten(titles.headline(memory), _TITLE)), [source])
        origin = say("answer.source", number=number)
        made.append(
            replace(
                card,
                title=f"[{number}] #{memory.id}" + f" · {title}" * titled,
                excerpt=_linked("\n".join(lines), [source]),
                links=tuple(
                    Link(origin, link.url) if link.url == memory.permalink else link
                    for link in card.links
                ),
                buttons=cards.result_buttons(source.stored, say),
            )
        )
    return tuple(made)


def _inert(text: str) -> str:
    return defused(text).strip()


def _linked(text: str, used: Sequence[Source]) -> str:
    memories = (one.memory for source in used for one in source.drawn_on)
    return with_saved_links(text, (part for m in memories for part in (m.title, m.content)))


def _ids(used: Sequence[Source]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(one.memory.id for source in used for one in source.drawn_on))


def _joined(*notes: str) -> str:
    return " ".join(filter(None, notes))
