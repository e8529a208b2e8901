"""Holds what the database and the chats show against the ledger of what was sent."""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from benchmarks.faults.stage import Stage
from benchmarks.faults.traffic import OFFER, Sent, Talk, Traffic

_REFUSED = "so nothing was done"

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


def audit(stage: Stage, traffic: Traffic) -> Audit:
    """With a server running. It first gets what Slack would send again, and the last answers."""
    stage.slack.platform.redeliver()
    stage.settle()
    traffic.accept_offers(random.Random(traffic.seed))
    stage.settle()
    found, kept, summed_up = Audit(), Counter(stage.contents()), Counter(stage.summaries())
    for sent in traffic.sent:
        # In a thread, a mention saves its summary.
        _check(found, sent, summed_up[sent.request] if sent.kind == "mention" else kept[sent.text])
    for talk in traffic.talks:
        _check_talk(found, talk, summed_up[talk.thread])
    found.faults += [fault for chat in stage.chats for fault in chat.platform.faults]
    found.faults += ["a traceback in the log" for one in stage.servers if "Traceback" in one.log]
    return found


def _check(found: Audit, sent: Sent, copies: int) -> None:
    what = f"{sent.kind} on {sent.chat.platform.name if sent.chat else 'REST'}"
    found.counts[what if sent.promised else "never acknowledged"] += 1
    answers = _answers(sent)
    if sent.kind != "search" and not copies and any(_REFUSED in text for text in answers):
        found.counts["saves that the user was told had failed"] += 1
    elif sent.kind != "search" and copies != 1 and (sent.promised or copies):
        found.faults.append(f"{what} is stored {copies} times: {sent.text}")
    elif sent.kind in ("save", "mention") and any(not text.startswith("Saved") for text in answers):
        found.faults.append(f"{what} was answered with {answers}")
    if len(answers) > 1 or (sent.kind in ("save", "mention") and sent.promised and not answers):
        found.faults.append(f"{what} has {len(answers)} answers: {sent.text}")
    if sent.kind == "search" and sent.promised and not answers:
        found.counts["searches that got no answer"] += 1


def _answers(sent: Sent) -> list[str]:
    if sent.chat is None or sent.request is None:
        return []
    if sent.kind == "mention":
        return [said.text for said in sent.chat.platform.said if said.thread == sent.request]
    return [said.text for said in sent.chat.answers(sent.request)]


def _check_talk(found: Audit, talk: Talk, summaries: int) -> None:
    said = [one.text for one in talk.chat.platform.said if one.thread == talk.thread and not one.to]
    # Once it is answered, an offer is overwritten with who answered it.
    offers = sum(OFFER in text or "asked me to save a summary" in text for text in said)
    told = sum("Saved the summary" in text for text in said)
    found.counts["offers accepted" if talk.accepted else "offers whose click was not taken"] += (
        offers
    )
    found.counts["threads that got no offer"] += not offers
    refused = any(
        _REFUSED in one.text for one in talk.chat.platform.said if one.thread == talk.thread
    )
    found.counts["summaries that the user was told had failed"] += refused and not summaries
    owed = talk.accepted and not (summaries or refused)
    if offers > 1 or summaries > 1 or told != summaries or owed:
        where = f"thread {talk.thread} on {talk.chat.platform.name}"
        found.faults.append(f"{where} has {offers} offers, {summaries} summaries, {told} told")
