"""Knows a use again when the workspace or the file has folded it into a sum, and the other not."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from memory_core.hebbian.graph import keys, renames
from memory_core.store.graph import events
from memory_core.store.graph.events import Event
from memory_core.store.transfer import dump
from memory_core.store.transfer.scratch import Fields
from memory_core.transfer.exports.session import Session

# A project, a channel, an actor, and a neuron or None for any.
_Key = tuple[str, int, int, int | None]


class Folded:
    """A sum can't be taken apart, so where the two overlap, the workspace's account stands."""

    def __init__(self, session: Session) -> None:
        self._session = session
        # Of what is here and not in the file: the latest sum, and the earliest use.
        self._summed: dict[_Key, datetime] = {}
        self._used: dict[_Key, datetime] = {}
        self._names: dict[str, renames.Namer] = {}
        if session.export.sizes["events"] and self._survey():
            self._read()

    def counts(self, row: Fields) -> bool:
        """Whether this event of the file is counted here already, in another form."""
        event = _event(row)
        if not ((self._summed or self._used) and (own := self._keys(event))):
            return False
        if event.verb == "sum":
            return own[0] in self._summed or (
                own[0] in self._used and self._used[own[0]] <= event.at
            )
        return all(key in self._summed and self._summed[key] >= event.at for key in own)

    def _survey(self) -> bool:
        """Learn the renames that either knows of, and say whether either has a sum."""
        moves: dict[str, dict[object, Event]] = defaultdict(dict)
        any_sum = False
        for side in (self._ours(), self._theirs()):
            for event in side:
                any_sum |= event.verb == "sum"
                if event.verb == "move":
                    moves[event.project][event.at, *map(tuple, event.items)] = event
        for project, some in moves.items():
            self._names[project] = renames.final_names(sorted(some.values(), key=lambda e: e.at))
        return any_sum

    def _read(self) -> None:
        stage = self._session.export.stage
        for event in self._theirs():
            stage.note(_name(event), True)
        for event in self._ours():
            if stage.noted(_name(event)):
                continue
            if event.verb == "sum":
                for key in [*self._keys(event), _key(event, None)]:
                    self._summed[key] = max(self._summed.get(key, event.at), event.at)
            else:
                for key in self._keys(event):
                    self._used[key] = min(self._used.get(key, event.at), event.at)

    def _keys(self, event: Event) -> list[_Key]:
        """The sums that it is, or would be folded into. A memory's come only with that memory."""
        is_foldable = event.verb in events.FOLDED and not event.session.startswith(events.COMMIT)
        if event.memory_id or not (is_foldable or event.verb == "sum"):
            return []
        if event.verb in events.SUGGESTING:
            return [_key(event, None)]
        if final := self._names.get(event.project):
            event = renames.followed(event, final)
        items = event.items[:1] if event.verb == "sum" else event.items
        return [_key(event, keys.neuron(*item)) for item in items if item[0] in keys.KINDS]

    def _ours(self) -> Iterator[Event]:
        with self._session.ctx.read() as connection:
            yield from map(_event, dump.rows(connection, self._session.here, "events"))

    def _theirs(self) -> Iterator[Event]:
        return map(_event, map(self._session.joining.columns, self._session.export.rows("events")))


def _event(row: Fields) -> Event:
    return Event(*(row[name] for name in Event._fields[:-1]))


def _key(event: Event, neuron: int | None) -> _Key:
    return event.project, event.channel_id, event.actor_id, neuron


def _name(event: Event) -> tuple[object, ...]:
    return "in the file", str(event.at), *_key(event, None), event.verb, event.session
