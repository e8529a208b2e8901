"""Which function does each kind of job, and which one is told when that job is given up."""

from collections.abc import Callable
from functools import partial

from bot import (
    answers,
    backfill,
    capture,
    catch_up,
    channels,
    codec,
    events,
    hints,
    messages,
    offer_posts,
    offers,
    outbox,
    requests,
    shares,
    summing,
    withdrawal,
)
from bot.commands import outdated
from bot.desk import Desk
from memory_core.store.queue.jobs import Job


def _on_event(desk: Desk, job: Job) -> None:
    match event := codec.load_event(job.payload):
        case events.Message():
            shares.on_message(desk, event)
            messages.on_message(desk, event)
        case events.MessagesDeleted():
            messages.on_deleted(desk, event)
            shares.on_deleted(desk, event.place)
        case events.ThreadDeleted():
            messages.on_thread_deleted(desk, event)
            shares.on_deleted(desk, event.place)
        case events.Joined():
            channels.on_joined(desk, event)
        case events.AccessChanged():
            channels.on_access_changed(desk, event)
        case events.ChannelDeleted():
            channels.on_deleted(desk, event)
        case events.ChannelMoved():
            channels.on_moved(desk, event)


HANDLERS: dict[str, Callable[[Desk, Job], str | None]] = {
    "event": _on_event,
    "request": requests.on_request,
    "mention": requests.on_mention,
    "compose": answers.compose,
    "quote": answers.quote,
    "capture": capture.settle,
    "hint": hints.give,
    "pause": offers.on_pause,
    "answer": offers.on_answer,
    "unanswered": offers.on_unanswered,
    "find_offer": offer_posts.last_look,
    "refresh": summing.refresh,
    "improve": summing.improve,
    "survey": catch_up.survey,
    "catch_up": catch_up.catch_up,
    "check_channel": channels.check,
    "backfill": backfill.step,
    "reply": partial(withdrawal.deliver, finish=outdated.with_question),
}

# Somebody is waiting for these, so they go before any backlog.
URGENT = frozenset({"request", "mention", "answer", "quote", "reply"})

# A job with one of these is over once it has been called. Any other is parked, to be tried again.
LAST_WORDS: dict[str, Callable[[Desk, Job, Exception], None]] = {
    "request": requests.on_failure,
    "mention": requests.on_failure,
    "compose": answers.give_up,
    "quote": requests.on_failure,
    "answer": requests.on_failure,
    "backfill": backfill.give_up,
    "reply": outbox.undelivered,
}
