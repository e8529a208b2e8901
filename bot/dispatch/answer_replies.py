"""Words the reply to a question: quotations, or a language model's answer over its sources."""

from collections.abc import Sequence
from dataclasses import replace

from bot.calls import Call
from bot.dispatch import mentions
from bot.dispatch.findings import Findings, is_sure, sure_sources
from bot.render import cards
from bot.replies import Card, Link, Reply
from memory_core.answering import sources
from memory_core.answering.sources import Source
from memory_core.answering.topics import Topic
from memory_core.answering.written import Answer
from memory_core.summaries.outline import is_summary
from memory_core.text import titles
from memory_core.text.excerpts import excerpt, shorten
from memory_core.text.plain import defused, with_saved_links

_QUOTES = 3
# Beneath a model's answer a quote is only there to check it by, and all must fit in one message.
_QUOTE, _EVIDENCE = 360, 220
_TITLE, _ASKED_SHOWN = 80, 120


def nothing(call: Call, found: Findings) -> Reply:
    text = call.say("answer.nothing", query=_inert(shorten(found.topic.question, 100)))
    text = text if found.question.apart_from is None else call.say("asking.not_seen")
    return Reply(text, note=_joined(_unwritten(call), found.note, call.say("search.public")))


def quoted(call: Call, found: Findings, *, note: str = "") -> tuple[Reply, list[Source]]:
    """Return the reply and the sources in it. Given a sure one, the merely close are left out.

    So are those with less of the question than the best. The first is always kept, since it may
    answer in other words than the question's. So is one that seems to change a sure one.
    """
    (first, *rest), sure, question = found.sources, sure_sources(found), found.question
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
    elif not (found.question.reasons_for or is_sure(found, shown)):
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
