"""The handler of each kind of job, and what is called when that job is given up."""

from collections.abc import Callable
from functools import partial

from bot import events
from bot.answers import pins, replacing, vouches
from bot.capture import capture, shares
from bot.commands import outdated
from bot.dispatch import questions, requests, this_thread
from bot.history import backfill, catch_up
from bot.installation import Installation
from bot.queue import codec, offer_posts, outbox
from bot.threads import endings, offers, summary
from bot.worker import (
    channel_events,
    digests,
    hints,
    messages,
    reactions,
    rechecks,
    replace_question,
    stale_replies,
)
from memory_core.store.queue.jobs import Job


def _on_event(installation: Installation, job: Job) -> None:
    match event := codec.load_event(job.payload):
        case events.Message():
            shares.on_message(installation, event)
            messages.on_message(installation, event)
        case events.Reacted():
            reactions.on_reaction(installation, event)
        case events.MessagesDeleted():
            messages.on_deleted(installation, event)
            shares.on_deleted(installation, event.place)
        case events.ThreadDeleted():
            messages.on_thread_deleted(installation, event)
            shares.on_deleted(installation, event.place)
        case events.Joined():
            channel_events.on_joined(installation, event)
        case events.AccessChanged():
            channel_events.on_access_changed(installation, event)
        case events.ChannelDeleted():
            channel_events.on_deleted(installation, event)
        case events.ChannelMoved():
            channel_events.on_moved(installation, event)


def _survey(installation: Installation, job: Job) -> None:
    catch_up.survey(installation, job)
    rechecks.schedule(installation)


def _then_pins(
    handler: Callable[[Installation, Job], None], installation: Installation, job: Job
) -> None:
    """A command may remove a kept answer. The hourly survey covers the console, and expiry."""
    handler(installation, job)
    pins.sync(installation)


HANDLERS: dict[str, Callable[[Installation, Job], str | None]] = {
    "event": _on_event,
    "request": partial(_then_pins, requests.on_request),
    "mention": partial(_then_pins, requests.on_mention),
    "compose": questions.compose,
    "quote": questions.quote,
    "reword": this_thread.reword,
    "capture": capture.settle,
    "vouch": vouches.read,
    "compare": replace_question.ask,
    "hint": hints.give,
    "other_answer": replacing.ask,
    "pause": offers.on_pause,
    "answer": offers.on_answer,
    "ending": endings.on_typed,
    "unanswered": offers.on_unanswered,
    "find_offer": offer_posts.last_look,
    "refresh": summary.refresh,
    "improve": summary.improve,
    "survey": partial(_then_pins, _survey),
    "recheck": rechecks.run,
    "catch_up": catch_up.catch_up,
    "check_channel": channel_events.check,
    "backfill": backfill.step,
    "digest": digests.post,
    "reply": partial(stale_replies.deliver, finish=outdated.with_question),
    "react": outbox.on_react,
    "delete_post": outbox.on_delete,
}

# Somebody is waiting for these, so they go before any backlog.
URGENT = frozenset({"request", "mention", "answer", "ending", "quote", "reply", "react"})

# A job with one of these is over once it has been called. Any other is parked, to be tried again.
ON_GIVE_UP: dict[str, Callable[[Installation, Job, Exception], None]] = {
    "request": requests.on_failure,
    "mention": requests.on_failure,
    "compose": questions.give_up,
    "reword": questions.give_up,
    "quote": requests.on_failure,
    "answer": requests.on_failure,
    "ending": requests.on_failure,
    "backfill": backfill.give_up,
    "reply": outbox.undelivered,
}
