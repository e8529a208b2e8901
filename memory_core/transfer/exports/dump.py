"""A workspace's rows as an export has them: by public names, with no number of this database's."""

from collections.abc import Iterator
from typing import Any

from memory_core.access import Scope
from memory_core.hebbian.graph import keys
from memory_core.settings import RULES
from memory_core.store.database import Connection
from memory_core.store.transfer import dump
from memory_core.transfer.exports import sections as s

Fields = dict[str, Any]

# Stands for whoever wrote in an opened channel, which shows outsiders its memories alone.
_SOMEONE = {"ref": "relembra:anonymous", "server": "", "name": "anonymous", "kind": "person"}
# How the bot follows a channel, who was erased, and counts that take in hidden rows.
_WITHHELD = (
    "state",
    "listening_since",
    "caught_up_to",
    "greeted",
    "answers_since",
    "recapped_to",
    "erased_at",
    "position",
)


class Listing:
    """All that a workspace holds. Fixes and graphs must be listed before what belongs to them."""

    sections: tuple[str, ...] = tuple(s.SECTIONS)

    def __init__(self, connection: Connection, workspace_id: int) -> None:
        self._connection, self._workspace_id = connection, workspace_id
        self._channels, self._actors = (
            {row["id"]: _ref(row) for row in dump.rows(connection, workspace_id, table)}
            for table in ("channels", "actors")
        )
        self._places: dict[str, dict[int, int]] = {"fix": {}, "graph": {}}

    def rows(self, section: str) -> Iterator[Fields]:
        names = list(s.SECTIONS[section].model_fields)
        places = self._places.get({"fixes": "fix", "graphs": "graph"}.get(section, ""))
        for row in self._stored(section):
            if places is not None:
                places[row["id"]] = len(places) + 1
            # One that an earlier release had is of no effect here.
            if section != "settings" or row["name"] in RULES:
                yield {name: self._value(section, name, row) for name in names if self._shows(name)}

    def _stored(self, section: str) -> Iterator[Fields]:
        return dump.rows(self._connection, self._workspace_id, section)

    def _shows(self, _name: str) -> bool:
        return True

    def _actor(self, row: Fields, column: str) -> str | None:
        return self._actors[row[column]] if row[column] else None

    def _channel(self, channel_id: int) -> str | None:
        return self._channels[channel_id] if channel_id else None

    def _value(self, section: str, name: str, row: Fields) -> Any:
        if name in s.CHANNELS:
            return self._channel(row[s.CHANNELS[name]])
        if name in s.ACTORS:
            return self._actor(row, s.ACTORS[name])
        if name in s.PLACES:
            return self._places[name][row[s.PLACES[name]]]
        if name in s.KEYS and section in s.WIRING:
            return _hex(row[name])
        if name == "ref":
            return _ref(row)
        if name == "channels":
            return [*map(self._channel, row[name])]
        if name == "shared":
            return row["id"] == keys.session(row["name"], 0)
        if name == "state" and section == "sessions":
            state = row[name]
            return state | {one: [*map(_hex, state[one])] for one in state if one in s.KEY_LISTS}
        # MySQL keeps no sign on a zero.
        return row[name] + 0.0 if isinstance(row[name], float) else row[name]


class LimitedListing(Listing):
    """The memories that one viewer can open, with their histories and what they name."""

    sections = s.LIMITED

    def __init__(self, connection: Connection, workspace_id: int, scope: Scope) -> None:
        super().__init__(connection, workspace_id)
        self._scope = scope

    def rows(self, section: str) -> Iterator[Fields]:
        for row in super().rows(section):
            if not (section == "actors" and row["ref"] == _SOMEONE["ref"]):
                yield row
        if section == "actors":
            yield _SOMEONE

    def _stored(self, section: str) -> Iterator[Fields]:
        for row in dump.rows_in_scope(self._connection, self._workspace_id, section, self._scope):
            if section == "channels":
                row["public"] = row["public"] and row["state"] != "lost"
            yield row

    def _shows(self, name: str) -> bool:
        return name not in _WITHHELD

    def _actor(self, row: Fields, column: str) -> str | None:
        inside = self._scope.admits(row["channel_id"])
        return super()._actor(row, column) if inside else _SOMEONE["ref"]


def _ref(row: Fields) -> str:
    return f"{row['platform']}:{row['external_id']}" if row["platform"] else str(row["external_id"])


def _hex(number: int) -> str:
    return f"{number:016x}"
