"""Asks authors, in private and in working hours, whether their stale memories still hold."""

from datetime import UTC, datetime
from functools import cache

from bot import calls, presence
from bot.calls import Call
from bot.commands import still_holds
from bot.events import Author
from bot.installation import Installation
from bot.queue import Job, outbox
from bot.replies import Reply
from memory_core import identities
from memory_core.memories import read, stale
from memory_core.store.chat.people import Person

_WORKING_DAYS, _WORKING_HOURS = range(5), range(9, 17)
# It runs hourly, so the rest have their turn soon.
_AT_ONCE = 20


def schedule(installation: Installation) -> None:
    now = datetime.now(UTC)
    if any(stale.in_use(installation.ctx, now, unasked=True)):
        installation.enqueue("recheck", installation.server, {}, again=True)


def run(installation: Installation, _job: Job) -> None:
    ask(installation, datetime.now(UTC))


def ask(installation: Installation, now: datetime) -> None:
    ctx, local = installation.ctx, installation.ctx.zone().local(now)
    if local.weekday() not in _WORKING_DAYS or local.hour not in _WORKING_HOURS:
        return
    reached = cache(lambda person: _reach(installation, person, now))
    questions: dict[Person, tuple[stale.Due, Reply]] = {}
    for due in stale.in_use(ctx, now, unasked=True):
        if len(questions) == _AT_ONCE:
            break
        if due.author not in questions and (call := reached(due.author)):
            for stored in read.load(call.ctx, [due.stored.memory.id]):
                questions[due.author] = due, still_holds.question(call, stored)
    for author, (due, question) in questions.items():
        with ctx.write():
            if stale.claim(ctx, due, now):
                cause = f"recheck:{author.id}:{now.date()}"
                outbox.tell(installation, cause, identities.id_of(author.identity), question)


def _reach(installation: Installation, person: Person, now: datetime) -> Call | None:
    """As if they had written to the bot, if they are a member here and may be asked."""
    platform, user = identities.split(person.identity)
    if platform != installation.platform.name or not stale.may_ask(installation.ctx, person, now):
        return None
    if not presence.is_here(installation, person):
        return None
    call = calls.for_person(installation, Author(user, person.name))
    return call if call and call.is_member else None
