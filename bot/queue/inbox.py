"""The inbox: stores events as jobs, redacted and many to a commit, before they are acknowledged."""

import re
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from zlib import crc32

from bot.events import AccessChanged, Connected, Event, Message, Reacted, Request
from bot.installation import Installation
from bot.queue import codec
from memory_core.authorship import messages
from memory_core.priority import Priority
from memory_core.store.admin import restrictions
from memory_core.store.chat import threads
from memory_core.store.database import Connection, OutageError
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import NewJob

_MOST = 500

_Entry = tuple[Event, Future[None]]
# No more than an answer to an offer.
_ANSWER = re.compile(r"(?:[\W_12]|sim|n[aã]o|yes|no){1,40}", re.IGNORECASE)


class Inbox:
    """No event waits for company: those that arrive during one commit make up the next."""

    def __init__(self, write_down: Callable[[Sequence[Event]], None], priority: Priority) -> None:
        self._write_down, self._priority, self._called = write_down, priority, False
        self._waiting: deque[_Entry] = deque()
        self._writer = ThreadPoolExecutor(1, "inbox")

    def put(self, event: Event) -> Future[None]:
        done: Future[None] = Future()
        # A future that is running can't be cancelled, so whoever gives up waiting loses no event.
        done.set_running_or_notify_cancel()
        self._waiting.append((event, done))
        if not self._called:
            self._called = True
            self._writer.submit(self._flush)
        return done

    def _flush(self) -> None:
        self._called = False
        with self._priority.on():
            while count := min(len(self._waiting), _MOST):
                self._settle([self._waiting.popleft() for _ in range(count)])

    def _settle(self, batch: list[_Entry]) -> None:
        try:
            self._write_down([event for event, _ in batch])
        except Exception as error:
            if len(batch) == 1 or isinstance(error, OutageError):
                for _, done in batch:
                    done.set_exception(error)
            else:
                # One event that can't be stored must not take the others with it.
                self._settle(batch[: len(batch) // 2])
                self._settle(batch[len(batch) // 2 :])
        else:
            for _, done in batch:
                done.set_result(None)


class _Withheld:
    """The words of who has opted out, and those that were erased, are not even queued."""

    def __init__(self, installation: Installation, connection: Connection) -> None:
        in_force = restrictions.in_force(connection, installation.ctx.workspace_id)
        self._out = {identity for identity, kinds in in_force.items() if "opted_out" in kinds}
        self._connection = connection
        self._installation, self._horizons = (
            installation,
            restrictions.horizons(connection, installation.ctx.workspace_id),
        )

    def blanked(self, event: Event) -> Event:
        """What someone says to the bot, an offer's answer included, is theirs to have heard."""
        if not isinstance(event, Message):
            return event
        channel, names = (
            self._installation.ref(event.place.channel),
            self._installation.identities(event.author),
        )
        erased = any(self._horizons.covers(name, channel, event.sent_at) for name in names)
        is_heard = event.to_bot is not None or _ANSWER.fullmatch(event.text)
        if not erased and (is_heard or self._out.isdisjoint(names)):
            return event
        text = ""
        if event.edited_at and not erased:
            # So that what the edit leaves as it was is not taken for withdrawn.
            ids = (self._installation.channel(self._connection, event.place.channel).id, event.id)
            text = messages.known_part(self._installation.ctx, self._connection, *ids, event.text)
        return replace(event, text=text, post_title=None, to_bot=event.to_bot and "")


def queue(installation: Installation, *events: Event) -> None:
    """It may be called again for the same events: none is worked on twice to any effect."""
    with installation.ctx.write() as connection:
        if any(isinstance(event, Connected) for event in events):
            schedule_catch_up(installation)
            events = tuple(one for one in events if not isinstance(one, Connected))
        # An edit asks nothing anew, and nothing was kept of a direct message that it could change.
        events = tuple(
            e for e in events if not (isinstance(e, Message) and e.direct and e.edited_at)
        )
        named = (e.place.channel for e in events if not isinstance(e, AccessChanged | Connected))
        ids = {name: installation.channel(connection, name).id for name in dict.fromkeys(named)}
        gone = {
            name: threads.gone_among(connection, channel_id, _said_in(name, events))
            for name, channel_id in ids.items()
        }
        live = (e for e in events if not (isinstance(e, Message) and e.id in gone[e.place.channel]))
        withheld = _Withheld(installation, connection)
        installation.enqueue_all(
            [_job(installation, withheld.blanked(event), ids) for event in live]
        )


def schedule_catch_up(installation: Installation) -> None:
    """One that is still waiting will do, or a connection that keeps dropping would pile them up."""
    payload = {"at": datetime.now(UTC).isoformat()}
    job = installation.job(
        "survey", uuid.uuid4().hex, payload, lane=f"survey:{installation.server}"
    )
    with installation.ctx.write() as connection:
        if not jobs.any_waiting(connection, installation.ctx.workspace_id, job.lane):
            installation.enqueue_all([job])


def waiting(installation: Installation, connection: Connection, channel: str) -> list[Message]:
    """The channel's messages that are stored and not yet read."""
    lane = installation.ref(_lane(channel))
    events: list[Event] = []
    for payload in jobs.kept_in(connection, installation.ctx.workspace_id, lane, "pending"):
        # One that can't be read fails as a job of its own.
        with suppress(KeyError, ValueError):
            events.append(codec.load_event(payload))
    return [one for one in events if isinstance(one, Message)]


def _lane(channel: str) -> str:
    return f"events:{channel}"


def _said_in(channel: str, events: Iterable[Event]) -> list[str]:
    return [one.id for one in events if isinstance(one, Message) and one.place.channel == channel]


def _job(installation: Installation, event: Event, ids: dict[str, int]) -> NewJob:
    payload = codec.dump_event(event)
    if isinstance(event, AccessChanged | Connected):
        return installation.job(
            "event", uuid.uuid4().hex, payload, lane=f"access:{installation.server}"
        )
    place = event.place
    channel_id = ids[place.channel]
    if isinstance(event, Request):
        return installation.request("request", event.id, payload, place, channel_id=channel_id)
    # The other events do no harm when they come twice.
    cause, holds = uuid.uuid4().hex, []
    if isinstance(event, Message):
        # Discord gives no edit time when a "thinking" placeholder is filled in.
        state = crc32(f"{event.streaming}{event.text}".encode())
        cause = f"{place.channel}:{event.id}:{event.edited_at}:{state}"
        holds = [jobs.message_token(channel_id, event.id)]
        if event.direct:
            name = f"{place.channel}:{event.id}"
            return installation.request(
                "mention", name, payload, place, channel_id=channel_id, holds=holds
            )
    elif isinstance(event, Reacted) and event.id:
        cause = event.id
    lane = _lane(place.channel)
    return installation.job("event", cause, payload, channel_id=channel_id, lane=lane, holds=holds)
