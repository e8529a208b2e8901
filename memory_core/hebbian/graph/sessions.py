"""A work session's short-term memory, which no other session shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from memory_core.hebbian.graph import keys
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.hebbian.plasticity import HOUR
from memory_core.store.graph.events import Event
from memory_core.store.graph.rows import Session

MAX_SESSION = 200
MAX_CONTEXT = 1000
_MAX_INTENT = 200
_MAX_LISTED = 200
_PAUSE = HOUR


@dataclass(slots=True)
class Work:
    """The lists hold neurons' numbers, oldest first."""

    window: list[int] = field(default_factory=list)
    tools: list[int] = field(default_factory=list)
    # Suggested, and not yet opened.
    offered: list[int] = field(default_factory=list)
    # What it is doing now, and the files that have been linked to that.
    context: str = ""
    told: list[int] = field(default_factory=list)
    # A thread's opening words or a session's last question, which hold whatever else it does.
    purpose: str = ""
    # Whether it has moved the graph's clock on.
    ticked: bool = False
    # Files that it made, and those that it has edited for its purpose.
    made: list[int] = field(default_factory=list)
    edited: list[int] = field(default_factory=list)

    def aim_at(self, context: str) -> None:
        """With no new context, it is still doing what it was."""
        if context and context != self.context:
            self.context, self.told = context, []


def state_of(session: Session | None, now: float) -> Work:
    """After a pause, only its suggestions are still open, and its files still its own."""
    if session is None:
        return Work()
    if abs(now - session.last_at) > _PAUSE:
        return Work(offered=session.state["offered"], made=session.state.get("made", []))
    return Work(**session.state)


def number_of(event: Event) -> int:
    """A thread is everyone's."""
    return keys.session(event.session, 0 if event.verb == "mention" else event.actor_id)


def has_gone_on(buffer: WriteBuffer, event: Event) -> bool:
    """Whether its session has learned a later event."""
    session = buffer.load_session(number_of(event)) if event.session else None
    return session is not None and session.last_at > event.at.timestamp()


@contextmanager
def resumed(buffer: WriteBuffer, event: Event) -> Iterator[Work]:
    """An event with no session is one by itself. No pause ends a thread."""
    now, thread = event.at.timestamp(), event.verb == "mention"
    number = number_of(event)
    session = buffer.load_session(number) if event.session else None
    state = state_of(session, session.last_at if session and thread else now)
    state.aim_at(event.context)
    if event.context and (event.verb == "ask" or (thread and not state.purpose)):
        state.purpose, state.edited = event.context, []
    yield state
    if event.session:
        session = session or Session(number, event.session, event.actor_id, now, now)
        session.intent = session.intent or " ".join(event.context.split())[:_MAX_INTENT]
        session.events += 1
        session.last_at = now
        del state.offered[:-_MAX_LISTED], state.made[:-_MAX_LISTED], state.edited[:-_MAX_LISTED]
        session.state = {name: getattr(state, name) for name in Work.__slots__}
        buffer.sessions[number] = session
