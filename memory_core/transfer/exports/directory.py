"""Joins an export's channels and people to the workspace's own, whose word outranks the file's."""

from collections.abc import Iterable
from datetime import UTC, datetime

from memory_core import access
from memory_core.context import Context
from memory_core.phrases import listed, phrase
from memory_core.store.admin import restrictions, settings
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.transfer import load
from memory_core.store.transfer.scratch import Fields
from memory_core.transfer import new_channels
from memory_core.transfer.exports import sections as s
from memory_core.transfer.exports.parse import Export

_ALWAYS = datetime.max.replace(tzinfo=UTC)
_NAMES_SHOWN = 5

UNREADABLE = "its channel is not one that you can read here"
_EXPOSED = "its channel is private in the file, and open to every member here"
_CHANNEL_ERASED = "its channel was erased here"
_AUTHOR_ERASED = "it holds the words of someone who was erased here, or has opted out"


class Joining:
    """`write` belongs in the transaction in which this was made.

    Only the operator's file is believed on who was erased, and on who reads a private channel.
    """

    def __init__(
        self, ctx: Context, connection: Connection, export: Export, *, into_empty: bool
    ) -> None:
        self._ctx, self._export = ctx, export
        self._into_empty = into_empty and ctx.viewer is None
        self._here = here = ctx.workspace_id
        self._known = {one.ref: one for one in directory.all_channels(connection, here)}
        # Of those that are here; once `write` has run, of all.
        self.channel_ids: dict[str | None, int] = {ref: c.id for ref, c in self._known.items()}
        self.channel_ids[None] = 0
        self.actor_ids: dict[str | None, int | None] = {None: None}
        self.horizons = restrictions.horizons(connection, here)
        self._chosen = settings.chosen_settings(connection, here)
        scope = ctx.scope(connection)
        # The ids of the channels here that the importer can't read.
        self.unreadable = {one.id for one in self._known.values() if not scope.admits(one.id)}
        # A whole export replaces the readers of these, as if they were new.
        vouched = {row["ref"] for row in export.rows("channels") if export.whole and row["server"]}
        self._provisional = {
            ref
            for ref in vouched & self._known.keys()
            if new_channels.is_provisional(self._known[ref])
        }
        readable = (row for row in export.rows("channels") if self.can_read(row["ref"]))
        given = [(_channel(row), self._known.get(row["ref"])) for row in readable]
        self._closed = [new.ref for new, old in given if ctx.viewer and new.opened and not old]
        self._exposed = {new.ref for new, old in given if old and _is_more_public(old, new)}
        self._kept_private = [new.ref for new, old in given if old and _is_more_public(new, old)]
        self._erased_channels = self._untold("channels", self.horizons.channels.items())
        self._erased_people = self._untold("actors", self.horizons.people.items())
        out = {row["actor"] for row in export.rows("restrictions") if row["kind"] == "opted_out"}
        for identity, kinds in restrictions.in_force(connection, here).items():
            if "opted_out" in kinds and identity not in out:
                self._erased_people[identity] = _ALWAYS

    def can_read(self, channel: str | None) -> bool:
        return self.channel_ids.get(channel) not in self.unreadable

    def bar(self, channel: str | None, people: Iterable[str | None], at: datetime) -> str | None:
        """Why what these people said there, and then, may not come in."""
        if not self.can_read(channel):
            return UNREADABLE
        return _EXPOSED if channel in self._exposed else self.erasure(channel, people, at)

    def erasure(
        self, channel: str | None, people: Iterable[str | None], at: datetime
    ) -> str | None:
        if channel in self._erased_channels and at <= self._erased_channels[channel]:
            return _CHANNEL_ERASED
        marks = filter(None, map(self._erased_people.get, people))
        return _AUTHOR_ERASED if any(at <= mark for mark in marks) else None

    def columns(self, row: Fields) -> Fields:
        """The row, with the ids of the channel and the people that it names."""
        channels = {
            to: self.channel_ids[row[name]] for name, to in s.CHANNELS.items() if name in row
        }
        actors = {to: self.actor_ids[row[name]] for name, to in s.ACTORS.items() if name in row}
        return row | channels | actors

    def warnings(self) -> Iterable[str]:
        if self._kept_private:
            yield (
                phrase(
                    "The workspace knows {names} as private, and an export can't change that.",
                    names=_listed(self._kept_private),
                )
            )
        if self._closed:
            yield (
                phrase(
                    "The memories of {names} had been opened to every member. Here they are "
                    "private, until an admin who reads them uses the bot's `admin open`.",
                    names=_listed(self._closed),
                )
            )
        left = [
            row["name"]
            for row in self._export.rows("settings")
            if not self._takes_setting(row) and self._setting(row) != [row["value"]]
        ]
        if left:
            yield (
                phrase(
                    "The workspace keeps its own settings. The file's differ in {names}; `relembra "
                    "settings` changes them.",
                    names=_listed(left),
                )
            )

    def write(self, connection: Connection) -> None:
        new = self._write_actors(connection)
        for row in self._export.rows("channels"):
            self._write_channel(connection, row)
        settled = self._known.keys() - self._provisional
        readers = [row for row in self._export.rows("readers") if row["channel"] not in settled]
        settings = filter(self._takes_setting, self._export.rows("settings"))
        held = [row for row in self._export.rows("restrictions") if self._holds(row, new)]
        for table, rows in (("readers", readers), ("settings", settings), ("restrictions", held)):
            load.add(connection, self._here, table, [*map(self.columns, rows)])
        reminders = [*map(self.columns, self._export.rows("reminders"))]
        load.add(connection, self._here, "reminders", reminders)
        self.horizons = restrictions.horizons(connection, self._here)

    def _untold(
        self, section: str, marks: Iterable[tuple[str, datetime]]
    ) -> dict[str | None, datetime]:
        """An erasure that the file knows of has been made in it: what it holds is what stayed."""
        rows = self._export.rows(section) if self._export.whole else ()
        told = {(row["ref"], row["erased_at"]) for row in rows}
        return {ref: at for ref, at in marks if (ref, at) not in told}

    def _write_actors(self, connection: Connection) -> set[str]:
        """Return those who are new here."""
        new = set()
        for row in self._export.rows("actors"):
            ref = row["ref"]
            actor_id = directory.find_actor(connection, self._here, ref)
            if actor_id is None:
                new.add(ref)
            if actor_id is None or (self._into_empty and ref not in self._erased_people):
                details = {name: row[name] for name in ("name", "kind", "server")}
                actor_id = directory.ensure_actor(connection, self._here, ref, **details)
            if self._export.whole and row["erased_at"] and ref not in self.horizons.people:
                restrictions.mark_people(connection, [actor_id], row["erased_at"])
            self.actor_ids[ref] = actor_id
        return new

    def _write_channel(self, connection: Connection, row: Fields) -> None:
        ref = row.pop("ref")
        if known := self._known.get(ref):
            self._complete_channel(connection, known, row)
        elif self._ctx.viewer:
            described = {"name": row["name"], "public": not _channel(row | {"ref": ref}).is_private}
            self.channel_ids[ref] = new_channels.add(self._ctx, connection, ref, **described).id
        else:
            self.channel_ids[ref] = directory.ensure_channel(connection, self._here, ref).id
            directory.update_channel(connection, self.channel_ids[ref], **row)

    def _complete_channel(self, connection: Connection, known: access.Channel, row: Fields) -> None:
        if row["name"] and not known.name and self.can_read(known.ref):
            directory.update_channel(connection, known.id, name=row["name"])
        if known.ref in self._provisional:
            new_channels.reset_access(connection, known)
            directory.update_channel(connection, known.id, server=row["server"])
        if self._export.whole and row["erased_at"] and known.ref not in self.horizons.channels:
            restrictions.mark_channels(connection, [known.id], row["erased_at"])

    def _holds(self, restriction: Fields, new: set[str]) -> bool:
        """An admin here may have lifted a block since, and a person may have opted in again."""
        if restriction["kind"] != "opted_out":
            return self._into_empty or restriction["actor"] in new
        mark = self._erased_people.get(restriction["actor"])
        return mark is None or mark < restriction["at"]

    def _takes_setting(self, row: Fields) -> bool:
        """Another workspace's admins, or its retention, must not come to rule this one."""
        of_new_channel = row["channel"] is not None and row["channel"] not in self._known
        return of_new_channel or (self._into_empty and not self._setting(row))

    def _setting(self, row: Fields) -> list[object]:
        """Its value here, if it has been set."""
        chosen = self._chosen.get(self.channel_ids.get(row["channel"], -1), {})
        return [chosen[row["name"]]] if row["name"] in chosen else []


def _channel(row: Fields) -> access.Channel:
    return access.Channel(1, **{name: row[name] for name in access.Channel.__slots__[1:]})


def _is_more_public(one: access.Channel, other: access.Channel) -> bool:
    return bool(other.audience and not one.audience) or (other.is_private and not one.is_private)


def _listed(names: list[str]) -> str:
    return listed(list(dict.fromkeys(names)), _NAMES_SHOWN)
