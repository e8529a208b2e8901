"""Decides who may read an imported channel. The platform's own word outranks any export's."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from bot.history.imports.exported import Room
from memory_core.access import Channel
from memory_core.phrases import listed, phrase
from memory_core.redaction import redact
from memory_core.store.chat import directory, threads
from memory_core.store.database import Connection
from memory_core.transfer import new_channels
from memory_core.transfer.formats import Run

_NAMES_SHOWN = 5
_NOTES = {
    "untold": "The export does not say who may read {names}. Only {importer} can find those "
    "messages until the bot sees that channel on its server. If every member may read them, "
    "import again with --public.",
    "no_readers": "The export lists no readers for {names}. Only {importer} can find those "
    "messages until the bot sees that channel on its server.",
    "kept_private": "The workspace knows {names} as private, and an export can't change that. "
    "An admin who can read a channel may open it with the bot's `admin open`.",
    "made_private": "The workspace knew {names} as public, but the export says private, which "
    "holds until the platform says otherwise.",
    "still_public": "Every member can read {names}, since an earlier import was told --public.",
    "opened": "Every member can read what is imported into {names}, since an admin opened it.",
    "lasting": "capture_retention_days is set for {names}, but imported messages never expire.",
}


class Rooms:
    def __init__(self, run: Run) -> None:
        self._run, self._ctx = run, run.ctx
        self._noted: dict[str, list[str]] = defaultdict(list)

    def find(self, connection: Connection, room: Room) -> Channel | None:
        return directory.find_channel(connection, self._ctx.workspace_id, room.ref)

    def may_write(self, connection: Connection, room: Room) -> bool:
        """An admin writes only where they can read, and adds no channel that is other people's."""
        known, viewer = self.find(connection, room), self._ctx.viewer
        if viewer is None:
            return True
        if known is None:
            is_reader = not room.readers or viewer.identity in map(room.named, room.readers)
            return is_reader or self._is_public(room, None)
        # They may not make the channel private, so nor may they put private words there.
        exposed = room.privacy == "private" and known.public
        return self._ctx.scope(connection).admits(known.id) and not exposed

    def survey(self, connection: Connection, room: Room) -> None:
        """Note what the importer should be told, before anything is written."""
        known = self.find(connection, room)
        public, claimed = self._is_public(room, known), self._claims_public(room)
        unconfirmed = known is None or known.state == "imported"
        notes = {
            "untold": room.privacy == "untold" and unconfirmed and not public,
            "no_readers": room.privacy == "private" and unconfirmed and not room.readers,
            "kept_private": claimed and not public,
            "made_private": known and known.public and not public,
            "still_public": unconfirmed and public and not claimed,
            "opened": known and known.opened,
            "lasting": self._ctx.settings(known.id if known else 0).capture_retention_days,
        }
        for note in (note for note, applies in notes.items() if applies):
            self._noted[note].append(f"#{_name(room)}" if room.name else room.ref)
        self._check_workspace(room)

    def enter(self, connection: Connection, room: Room, last_sent: datetime | None) -> Channel:
        """Return the channel, made or brought up to date. `last_sent` dates the export."""
        known = self.find(connection, room)
        if known and self._ctx.viewer:
            return known
        public = self._is_public(room, known)
        if self._ctx.viewer and not public:
            channel = new_channels.add(
                self._ctx, connection, room.ref, name=_name(room), public=False
            )
            self._list_readers(connection, room, channel)
            return channel
        channel = known or directory.ensure_channel(
            connection, self._ctx.workspace_id, room.ref, server=room.server
        )
        values: dict[str, object] = {"public": public, "name": channel.name or _name(room)}
        if provisional := known and room.server and new_channels.is_provisional(known):
            new_channels.reset_access(connection, channel)
            values["server"] = room.server
        if known is None or (known.state == "unheard" and not public):
            values["state"] = "imported"
        directory.update_channel(connection, channel.id, **values)
        if not public and values.get("state", channel.state) == "imported":
            latest = threads.last_sent(connection, channel.id)
            # An older export would let back in those who have left since.
            newest = provisional or latest is None or (last_sent and last_sent >= latest)
            if room.readers and newest:
                directory.clear_readers(connection, channel.id)
                self._list_readers(connection, room, channel)
        return channel

    def warnings(self) -> Iterator[str]:
        for note, names in self._noted.items():
            importer = phrase("you and the operator" if self._ctx.viewer else "the operator")
            yield phrase(_NOTES[note], names=listed(names, _NAMES_SHOWN), importer=importer)

    def _claims_public(self, room: Room) -> bool:
        return room.privacy == "public" or (room.privacy == "untold" and self._run.options.public)

    def _is_public(self, room: Room, known: Channel | None) -> bool:
        if known is None:
            return self._claims_public(room)
        if self._ctx.viewer:
            return known.public
        # Nothing but doubt has kept this one private.
        doubted = room.privacy == "untold" and known.state == "imported"
        return room.privacy != "private" and (
            known.public or (doubted and self._claims_public(room))
        )

    def _list_readers(self, connection: Connection, room: Room, channel: Channel) -> None:
        for reader in room.readers:
            actor_id = directory.ensure_actor(
                connection, self._ctx.workspace_id, room.named(reader), server=room.server
            )
            directory.list_reader(connection, actor_id, add=[channel.id])

    def _check_workspace(self, room: Room) -> None:
        here, server = self._ctx.workspace_name(), room.named(room.server)
        served = self._ctx.config.workspace_for(room.platform, room.server)
        if room.server and served != here:
            cure = phrase(
                'put "{server}" = "{here}" under [workspaces] in config.toml',
                server=server,
                here=here,
            )
            if served is None:
                text = phrase(
                    "The config does not serve {server}. To find this in its chat, {cure}.",
                    server=server,
                    cure=cure,
                )
            else:
                text = phrase(
                    "The bot serves {server} from workspace {served}, not {here}. To find this in "
                    "its chat, import with --workspace {served}, or {cure}.",
                    server=server,
                    served=served,
                    here=here,
                    cure=cure,
                )
            self._run.tally.warn(text)


def _name(room: Room) -> str:
    return redact(" ".join(room.name.split()))[:200]
