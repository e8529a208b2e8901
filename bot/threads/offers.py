"""Asks once, when a long or settled thread pauses, whether to sum it up; and takes the answer."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from bot import calls
from bot.calls import Call
from bot.events import Message
from bot.installation import Installation
from bot.platform import PlatformError
from bot.queue import codec, offer_posts, outbox
from bot.replies import Button, Reply, Target
from bot.threads import settled
from bot.threads import summary as threads_summary
from bot.threads.drafts import Draft
from memory_core import access
from memory_core.memories import thread_summary
from memory_core.settings import Settings
from memory_core.store.chat import offers, threads
from memory_core.store.chat.offers import Offer
from memory_core.store.chat.threads import Seen, Thread
from memory_core.store.database import Connection
from memory_core.store.memory import memories
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job
from memory_core.text.terms import fold

DAY = timedelta(days=1)

_DIGITS = {"1": True, "2": False}
_WORDS = dict.fromkeys(("sim", "yes", "1 sim", "1 yes"), True) | dict.fromkeys(
    ("nao", "no", "2 nao", "2 no"), False
)
_PADDING = re.compile(r"[\s.!,*_`\"=]+")


def await_pause(
    installation: Installation, connection: Connection, thread: Thread, settings: Settings
) -> None:
    """Each message starts the wait anew."""
    if (
        thread_summary.of_thread(installation.ctx, connection, thread.id)
        or _deserves_offer(connection, thread, settings)
        or _deserves_reading(installation, connection, thread, settings)
    ):
        installation.enqueue(
            "pause",
            str(thread.id),
            {"thread_id": thread.id},
            channel_id=thread.channel_id,
            delay=timedelta(seconds=settings.proactive_pause_seconds),
            is_pause=True,
            again=True,
        )


def on_pause(installation: Installation, job: Job) -> str | None:
    """Return the digest of a short thread that was read, so that it is not read again as it is."""
    with installation.ctx.read() as connection:
        thread = threads.by_id(connection, job.payload["thread_id"])
        summary = thread_summary.of_thread(installation.ctx, connection, thread.id)
        settings = installation.ctx.settings(thread.channel_id)
        said = threads.messages_of(connection, thread.id)
        is_long = _deserves_offer(connection, thread, settings)
        is_due = is_long or _deserves_reading(installation, connection, thread, settings)
    if summary:
        threads_summary.refresh_soon(installation, summary)
        return None
    if not is_due or _agent_awaits_answer(said):
        return None
    if not installation.platform.can_prompt(installation.place_of(thread)):
        return None
    if is_long:
        _offer(installation, thread)
        return None
    if not settled.may_fetch(installation):
        return None
    digest = settled.digest(said)
    if settled.is_likely(installation, thread):
        _offer(installation, thread, settled_as=digest)
    return digest


def _offer(installation: Installation, thread: Thread, *, settled_as: str | None = None) -> None:
    """`settled_as` is the digest of the thread that seemed settled. Without it, it is long."""
    with installation.ctx.write() as connection:
        settings = installation.ctx.settings(thread.channel_id)
        said = threads.messages_of(connection, thread.id)
        is_due = (
            _deserves_reading(installation, connection, thread, settings)
            if settled_as
            else _deserves_offer(connection, thread, settings)
        )
        if not is_due or _agent_awaits_answer(said):
            return
        offer_id = offers.add(
            connection, installation.ctx.workspace_id, thread.id, said[-1].sent_at
        )
        say = installation.channel_translator(thread.channel_id, thread.id)
        question = say(
            "offer.settled" if settled_as else f"offer.{thread.kind}",
            count=threads.size_of(connection, thread.id).messages,
            name=settings.proactive_persona_name,
        )
        buttons = (
            Button(say("offer.yes"), f"offer:{offer_id}:1", "primary"),
            Button(say("offer.no"), f"offer:{offer_id}:0"),
        )
        outbox.post(
            installation,
            offer_posts.cause_of(offer_id),
            Reply(question, buttons=buttons),
            Target(installation.place_of(thread)),
            unasked=True,
            offer_id=offer_id,
            settled_as=settled_as,
        )
        payload = {"offer_id": offer_id, "settled": bool(settled_as)}
        installation.enqueue(
            "unanswered", str(offer_id), payload, channel_id=thread.channel_id, delay=DAY
        )


def take_answer(
    installation: Installation, connection: Connection, message: Message, row: Seen, thread: Thread
) -> bool:
    """Say whether the message answers an open offer, and if so have that acted on."""
    text = message.text if message.to_bot is None else message.to_bot
    typed = _PADDING.sub(" ", fold(text[:40])).strip()
    accepted = (_DIGITS | _WORDS).get(typed)
    if accepted is None or row.from_agent or len(text) > 40:
        return False
    offer = offers.of_thread(connection, thread.id)
    if offer is None and thread.kind == "run":
        offer = offers.latest_for_runs(connection, thread.channel_id, datetime.now(UTC) - DAY)
    if offer is None or offer.state != "pending":
        return False
    if not offer.follows < message.sent_at <= offer.created_at + DAY:
        return False
    since = [
        earlier
        for thread_id in {offer.thread_id, thread.id}
        for earlier in threads.messages_of(connection, thread_id, after=offer.follows)
        if earlier.sent_at < message.sent_at and not earlier.to_bot
    ]
    replies_to_it = message.reply_to is not None and offer.message_id in (None, message.reply_to)
    pointed = message.to_bot is not None or replies_to_it
    any_time = typed in _DIGITS and thread.kind == "thread"
    in_turn = any_time or all(earlier.from_agent for earlier in since)
    if not pointed and (message.reply_to or not in_turn or any(one.asks for one in since)):
        return False
    threads.amend(connection, row.channel_id, message.id, to_bot=True)
    answering = installation.request(
        "answer",
        f"{message.place.channel}:{message.id}",
        codec.dump_event(message) | {"offer_id": offer.id, "accepted": accepted},
        message.place,
        channel_id=row.channel_id,
    )
    installation.enqueue_all([answering])
    return True


def on_answer(installation: Installation, job: Job) -> None:
    message, offer_id = codec.load(Message, job.payload["event"]), job.payload["offer_id"]
    call, posted = (
        calls.for_message(installation, message),
        offer_posts.message_id(installation, offer_id),
    )
    if posted and (message.to_bot is not None or message.reply_to in (None, posted)):
        answer(call, offer_id, job.payload["accepted"])
    elif message.to_bot is None:
        # It answered something else, so it is part of the conversation.
        with installation.ctx.write() as connection:
            threads.amend(connection, call.channel.id, message.id, to_bot=False)


def answer(call: Call, offer_id: int, accepted: int) -> Reply | None:
    """Act on an answer, typed or pressed. What comes of it is posted where the offer was."""
    installation = call.installation
    access.require_unblocked(call.ctx.viewer)
    with call.ctx.read() as connection:
        offer = offers.by_id(connection, call.ctx.workspace_id, offer_id)
        if offer is None or not call.ctx.scope(connection).admits(offer.channel_id):
            return Reply(call.say("offer.gone"))
        thread = threads.by_id(connection, offer.thread_id)
    if offer.state != "pending":
        return Reply(call.say("offer.answered"))
    talk = threads_summary.fetch(installation, thread) if accepted else None
    with call.ctx.write() as connection:
        if not _close(installation, connection, offer, call, accepted=bool(accepted)):
            return Reply(call.say("offer.answered"))
        if talk:
            threads_summary.post_summary(call.ctx, installation, talk, f"summary:{offer.id}")
    return None


def on_unanswered(installation: Installation, job: Job) -> None:
    with installation.ctx.read() as connection:
        offer = offers.by_id(connection, installation.ctx.workspace_id, job.payload["offer_id"])
        if offer is None or offer.state != "pending":
            return
        thread = threads.by_id(connection, offer.thread_id)
        settings = installation.ctx.settings(offer.channel_id)
        is_short = job.payload.get("settled") and not _is_long(connection, thread, settings)
    if not (settings.auto_summarize and offer_posts.message_id(installation, offer.id)):
        return
    # A short thread is worth keeping only for its outcome, which nobody has vouched for.
    if is_short and not settled.is_sure(installation, thread):
        return
    talk = threads_summary.fetch(installation, thread)
    with installation.ctx.write() as connection:
        if _close(installation, connection, offer, None, accepted=True):
            ctx = installation.as_itself(talk.channel)
            threads_summary.post_summary(ctx, installation, talk, f"summary:{offer.id}")


def close_for(call: Call, thread: Thread) -> None:
    """Someone had the thread summed up another way, which answers its offer too."""
    with call.ctx.write() as connection:
        if offer := offers.of_thread(connection, thread.id):
            _close(call.installation, connection, offer, call, accepted=True)


def _close(
    installation: Installation,
    connection: Connection,
    offer: Offer,
    call: Call | None,
    *,
    accepted: bool,
) -> bool:
    """Settle an offer and show who answered it. False if someone else got there first."""
    current = offers.by_id(connection, offer.workspace_id, offer.id)
    if current is None or current.state != "pending":
        return False
    offers.change(
        connection,
        offer.id,
        state="completed" if accepted else "dismissed",
        answered_by=call.ctx.actor(connection) if call else None,
        answered_at=datetime.now(UTC),
    )
    say = installation.channel_translator(offer.channel_id, offer.thread_id)
    key = "offer.accepted" if accepted else "offer.declined"
    text = say(key, name=call.author.name) if call else say("offer.automatic")
    target = Target(installation.place_of(threads.by_id(connection, offer.thread_id)))
    cause, edits = f"offer-closed:{offer.id}", offer_posts.cause_of(offer.id)
    outbox.post(installation, cause, Reply(text), target, edits=edits, offer_id=offer.id)
    return True


def may_sum_up_past(connection: Connection, thread: Thread, settings: Settings) -> bool:
    """Whether an import or a backfill should read it: it is long, or it may have been settled."""
    if offers.of_thread(connection, thread.id) or not _lacks_summary(connection, thread, settings):
        return False
    if _is_long(connection, thread, settings):
        return True
    if not settings.proactive_settled or thread.kind != "thread":
        return False
    said = threads.messages_of(connection, thread.id)
    return settled.is_exchange(said) and not settled.is_answered(said)


def sums_up_past(connection: Connection, thread: Thread, settings: Settings, draft: Draft) -> bool:
    """Nobody is asked, so a short thread must have an outcome that the bot is sure of."""
    return may_sum_up_past(connection, thread, settings) and (
        bool(draft.ending.outcome) or _is_long(connection, thread, settings)
    )


def _deserves_summary(connection: Connection, thread: Thread, settings: Settings) -> bool:
    """It is long, and has had neither an offer nor a summary."""
    return (
        not offers.of_thread(connection, thread.id)
        and _is_long(connection, thread, settings)
        and _lacks_summary(connection, thread, settings)
    )


def is_called_for(installation: Installation, offer_id: int, settled_as: str | None) -> bool:
    """Whether an offer that has yet to be posted would still be made. It may ask the platform."""
    with installation.ctx.read() as connection:
        offer = offers.by_id(connection, installation.ctx.workspace_id, offer_id)
        if offer is None or offer.state != "pending":
            return False
        thread = threads.by_id(connection, offer.thread_id)
        settings = installation.ctx.settings(offer.channel_id)
        if not _lacks_summary(connection, thread, settings):
            return False
        if settled_as is None:
            return _is_long(connection, thread, settings)
        said = threads.messages_of(connection, thread.id)
    if not settled.applies(thread, settings) or _agent_awaits_answer(said):
        return False
    if settled.is_answered(said):
        return False
    with suppress(PlatformError):
        return settled.digest(said) == settled_as or settled.is_likely(installation, thread)
    return False


def _is_long(connection: Connection, thread: Thread, settings: Settings) -> bool:
    size = threads.size_of(connection, thread.id)
    return (
        size.characters > settings.proactive_min_chars
        and size.messages > settings.proactive_min_comments
        and (thread.kind == "thread" or size.agent_spoke)
    )


def _lacks_summary(connection: Connection, thread: Thread, settings: Settings) -> bool:
    return settings.proactive_enabled and all(
        one.memory.proposed for one in memories.of_thread(connection, thread.id, "summary")
    )


def _deserves_reading(
    installation: Installation, connection: Connection, thread: Thread, settings: Settings
) -> bool:
    """It would get an offer if it had settled something, and has changed since it was last read."""
    if not settled.applies(thread, settings) or offers.of_thread(connection, thread.id):
        return False
    if not _lacks_summary(connection, thread, settings):
        return False
    said = threads.messages_of(connection, thread.id)
    last_pause = installation.cause("pause", str(thread.id))
    return (
        settled.is_exchange(said)
        and not settled.is_answered(said)
        and settled.has_budget(connection, thread.channel_id, settings)
        and jobs.result_of(connection, thread.workspace_id, last_pause) != settled.digest(said)
    )


def _deserves_offer(connection: Connection, thread: Thread, settings: Settings) -> bool:
    yesterday = datetime.now(UTC) - DAY
    return _deserves_summary(connection, thread, settings) and (
        thread.kind == "thread"
        or not offers.latest_for_runs(connection, thread.channel_id, yesterday)
    )


def _agent_awaits_answer(said: list[Seen]) -> bool:
    """A "1" meant for us could be taken by that agent for its own answer."""
    waiting = False
    for row in said:
        if not row.to_bot:
            waiting = row.from_agent and (waiting or row.asks)
    return waiting
