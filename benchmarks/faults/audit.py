"""Holds what the database and the chats show against the ledger of what was sent."""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import select

from benchmarks.faults.changes import long_words
from benchmarks.faults.forms import NOTHING_DONE
from benchmarks.faults.stage import Stage
from benchmarks.faults.traffic import OFFER, Sent, Talk, Traffic
from memory_core.store import tables

REFUSED = "requests whose asker was told that they had failed"
UNANSWERED = "searches that got no answer"
NOT_OFFERED = "long threads that got no offer"

_NOT_TAKEN = "never acknowledged"
_WARNED = "acknowledged as not done yet"
# After a kill, nothing tells whether a private reply on Slack was shown.
_REPEATED = "private replies shown again on Slack"

Figures = dict[str, float]


def show(figures: Mapping[str, float]) -> None:
    for name, figure in figures.items():
        print(f"{figure:10,.{0 if isinstance(figure, int) else 2}f}  {name}", flush=True)


@dataclass
class Audit:
    counts: Counter[str] = field(default_factory=Counter)
    # Each is a broken promise.
    faults: list[str] = field(default_factory=list)

    def show(self) -> None:
        show({**dict(sorted(self.counts.items())), "faults": len(self.faults)})
        print(*self.faults[:40], sep="\n")


def audit(stage: Stage, traffic: Traffic, *excused: str) -> Audit:
    """With a server running. It first gets what Slack would send again, and the last answers.

    Of `REFUSED`, `UNANSWERED` and `NOT_OFFERED`, what is not `excused` is a fault too.
    """
    stage.slack.platform.redeliver()
    stage.settle(900)
    traffic.accept_offers(random.Random(traffic.seed))
    stage.settle()
    found, kept, summed_up = Audit(), Counter(stage.contents()), Counter(stage.summaries())
    for sent in traffic.sent:
        # In a thread, a mention saves its summary.
        _check(found, sent, summed_up[sent.request] if sent.kind == "mention" else kept[sent.text])
    for talk in traffic.talks:
        _check_talk(found, talk, summed_up[talk.thread])
    readable = long_words(stage.readable())
    for change in traffic.changes:
        found.counts[change.what] += 1
        found.faults += change.faults(kept, readable)
    for note in traffic.notes:
        found.faults += note.faults(kept)
        for form in note.submissions:
            found.counts[form.what if form.promised else _NOT_TAKEN] += 1
            found.counts[REFUSED] += form.refused
    logs = "".join(server.log for server in stage.servers)
    wrong = {
        **{name: found.counts[name] for name in {REFUSED, UNANSWERED, NOT_OFFERED} - {*excused}},
        "most was never acknowledged": 2 * found.counts[_NOT_TAKEN] > len(traffic.sent),
        "a job was given up": stage.ws.stats().parked_jobs,
        "a message is in the log": any(sent.text in logs for sent in traffic.sent),
    }
    found.faults += [name for name, happened in wrong.items() if happened]
    if (at := logs.find("Traceback")) >= 0:
        found.faults.append(f"a traceback is in the log: {logs[max(at - 300, 0) : at + 3000]}")
    found.faults += [fault for chat in stage.chats for fault in chat.platform.faults]
    return found


def unstored(stage: Stage) -> list[str]:
    """The messages that Slack has had an ack for since the last call, and that are in no job.

    Ask before a restart, whose catch-up would hide the loss.
    """
    events = stage.slack.platform.acked_events
    acked, people = [events.pop() for _ in range(len(events))], stage.slack.users.values()
    said = {one["ts"] for one in acked if one.get("user") in people and "subtype" not in one}
    with stage.db.read() as connection:
        causes = connection.scalars(select(tables.jobs.c.cause).filter_by(kind="event"))
        lost = said - {part for cause in causes for part in cause.split(":")}
    return [f"message {ts} was acknowledged before it was stored" for ts in lost]


def _check(found: Audit, sent: Sent, copies: int) -> None:
    what = f"{sent.kind} on {sent.chat.platform.name if sent.chat else 'REST'}"
    is_warned = sent.chat and sent.request in sent.chat.platform.notices
    found.counts[what if sent.promised else _WARNED if is_warned else _NOT_TAKEN] += 1
    answers, is_save = _answers(sent), sent.kind in ("save", "mention")
    if not copies and any(NOTHING_DONE in text for text in answers):
        found.counts[REFUSED] += 1
    elif sent.kind != "search" and copies != 1 and (sent.promised or copies):
        found.faults.append(f"{what} is stored {copies} times: {sent.text}")
    elif is_save and not all(text.startswith("Saved") for text in answers):
        found.faults.append(f"{what} was answered with {answers}")
    if any(text.startswith("Saved") for text in answers) and not copies:
        found.faults.append(f"{what} was said to be saved, and is not: {sent.text}")
    if what == "save on slack" and len(answers) > 1 and len({*answers}) == 1:
        found.counts[_REPEATED] += 1
    elif len(answers) > 1 or (is_save and sent.promised and not answers):
        found.faults.append(f"{what} has {len(answers)} answers: {sent.text}")
    found.counts[UNANSWERED] += sent.kind == "search" and sent.promised and not answers


def _answers(sent: Sent) -> list[str]:
    if sent.chat is None or sent.request is None:
        return []
    if sent.kind == "mention":
        return [said.text for said in sent.chat.platform.said if said.thread == sent.request]
    return [said.text for said in sent.chat.answers(sent.request)]


def _check_talk(found: Audit, talk: Talk, summaries: int) -> None:
    def count(*wordings: str) -> int:
        there = (said.text for said in talk.chat.platform.said if said.thread == talk.thread)
        return sum(any(words in text for words in wordings) for text in there)

    # Once it is answered, an offer is overwritten with who answered it.
    offers, told = count(OFFER, "asked me to save a summary"), count("Saved the summary")
    refused = bool(count(NOTHING_DONE)) and not summaries
    found.counts["offers accepted" if talk.accepted else _NOT_TAKEN] += offers
    found.counts[NOT_OFFERED] += not offers
    found.counts[REFUSED] += refused
    least, most = talk.accepted and not refused, bool(talk.click or talk.typed)
    if (
        offers > 1
        or not least <= summaries <= most
        or told != summaries
        or count("already answered")
    ):
        where = f"thread {talk.thread} on {talk.chat.platform.name}"
        found.faults.append(f"{where} has {offers} offers, {summaries} summaries, {told} told")
