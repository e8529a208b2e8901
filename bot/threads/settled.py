"""Whether a thread that is too short for an offer has settled something, and may get one anyway.

Its text is not stored, so the rows rule out what they can before the platform is asked.
"""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from bot import calls
from bot.installation import Installation
from bot.platform import unless_refused
from bot.threads import summary
from memory_core.conversation.instructions import was_followed
from memory_core.conversation.reader import Reading
from memory_core.model import Turn
from memory_core.settings import Settings
from memory_core.store.chat import offers
from memory_core.store.chat.threads import Seen, Thread
from memory_core.store.database import Connection

_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)
# In five minutes, for a server. Slack allows some 50 a minute, and people's own saves need them.
_FETCHES = 30


def applies(thread: Thread, settings: Settings) -> bool:
    """A run mixes subjects, and its offer would interrupt the whole channel."""
    if not settings.proactive_settled or thread.kind != "thread":
        return False
    # An edit or a catch-up must not wake a thread that ended long ago.
    pause = timedelta(seconds=settings.proactive_pause_seconds)
    return datetime.now(UTC) - thread.last_at <= _DAY + pause


def is_exchange(said: Sequence[Seen]) -> bool:
    return _are_enough({(row.actor_id, row.from_agent) for row in said if not row.to_bot})


def is_answered(said: Sequence[Seen]) -> bool:
    """It is between two, whose answer is kept already or was refused. A summary adds nothing.

    It does if the person steered an agent on the way, since a kept answer lacks those words.
    """
    rows = [row for row in said if not row.to_bot]
    states = {row.answer for row in said}
    agents = [at for at, row in enumerate(rows) if row.from_agent] or [0]
    steered = any(not (row.from_agent or row.asks) for row in rows[agents[0] : agents[-1]])
    is_covered = "undone" in states or ("kept" in states and not steered)
    return is_covered and len({row.actor_id for row in rows}) <= 2


def has_budget(connection: Connection, channel_id: int, settings: Settings) -> bool:
    """Long threads' offers spend it too. For a week, each no that no yes makes up for lowers it."""
    now = datetime.now(UTC)
    recent = offers.made_since(connection, channel_id, now - _WEEK)
    answers = [offer.state for offer in recent if offer.answered_at]
    unwelcome = max(answers.count("dismissed") - answers.count("completed"), 0)
    # An offer that someone accepted was no nuisance.
    spent = [one for one in recent if not (one.state == "completed" and one.answered_by)]
    today = sum(offer.created_at > now - _DAY for offer in spent)
    return today < settings.proactive_settled_per_day - unwelcome


def may_fetch(installation: Installation) -> bool:
    """Spends one of the server's fetches, on a platform that rations them."""
    is_rationed = bool(installation.platform.page_pause)
    holder = ("settled", installation.server)
    return not (is_rationed and installation.rate_limiter.spend(holder, _FETCHES))


def digest(said: Sequence[Seen]) -> str:
    """It changes when a message comes, is edited or goes."""
    versions = (f"{row.external_id} {row.edited_at}" for row in said if not row.to_bot)
    return hashlib.blake2b("\n".join(sorted(versions)).encode(), digest_size=8).hexdigest()


def is_likely(installation: Installation, thread: Thread) -> bool:
    turns, reading = _read(installation, thread)
    return reading is not None and (reading.seems_settled or was_followed(turns, reading))


def is_sure(installation: Installation, thread: Thread) -> bool:
    _, reading = _read(installation, thread)
    return reading is not None and bool(reading.outcome)


def _read(installation: Installation, thread: Thread) -> tuple[list[Turn], Reading | None]:
    """No reading if we may not read it, or if it is no exchange without those who are left out."""
    settings = installation.ctx.settings(thread.channel_id)
    with unless_refused():
        talk, reading = summary.read(installation, thread)
        authors = {message.author for message in talk.messages}
        if _are_enough({(a.id, calls.is_agent(installation, a, settings)) for a in authors}):
            return [*talk.turns().values()], reading
    return [], None


def _are_enough(speakers: set[tuple[object, bool]]) -> bool:
    """Two or more, with a person among them. Each is an id, and whether it is an agent's."""
    return len({name for name, _ in speakers}) > 1 and not all(agent for _, agent in speakers)
