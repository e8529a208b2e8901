"""Decides which channel a row goes to, so that nothing private lands where all can read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from memory_core import access, validation
from memory_core.errors import InvalidInputError, NotAllowedError
from memory_core.phrases import phrase
from memory_core.redaction import redact
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.transfer import new_channels
from memory_core.transfer.formats import BrokenFileError, Run
from memory_core.transfer.importers import values
from memory_core.transfer.importers.values import RowError


@dataclass(frozen=True, slots=True)
class Whence:
    """What a file says of a row's channel. Only `public=False` calls the row private."""

    ref: str | None = None
    public: bool | None = None
    name: str = ""

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Self:
        """From a note's or a row's `channel`, `channel_name`, `private` and `public`."""
        given = fields.get("channel")
        private, public = (values.flag(name, fields.get(name)) for name in ("private", "public"))
        name = values.text("channel_name", fields.get("channel_name")) or ""
        if private is not None and (private or public is None):
            public = not private
        if values.is_channel(given):
            return cls(str(given).strip(), public, name)
        return cls(None, False if public is False else None, values.word(given) or name)


@dataclass(frozen=True, slots=True)
class _Place:
    public: bool
    writable: bool
    name: str = ""


class Places:
    """An import may add a channel, but never changes who can read one."""

    def __init__(self, run: Run) -> None:
        self._run, self._ctx = run, run.ctx
        self._known: dict[str | None, _Place] = {}
        if run.options.channel:
            self._require_usable(run.options.channel)

    def choose(self, whence: Whence) -> str | None:
        chosen = self._run.options.channel
        ref = validation.channel(whence.ref) if whence.ref else self._called(whence.name) or chosen
        if chosen and ref != chosen and not self._known[chosen].public:
            raise BrokenFileError(
                self._run.path.name,
                phrase(
                    "some of it names its own channel, such as {ref}, and would not be private to "
                    "{chosen}. Import it without --channel, or take those names out",
                    ref=redact(str(ref)),
                    chosen=chosen,
                ),
            )
        place = self._place(ref, whence)
        if not place.writable:
            raise RowError("its channel is not one that you can write to")
        if whence.public is False and place.public:
            if whence.ref:
                raise RowError(phrase("it is marked private, and {ref} is public here", ref=ref))
            raise RowError("it is marked private. Name a private channel for it with --channel")
        return ref

    def find(self, connection: Connection, ref: str | None) -> int | None:
        if ref is None:
            return 0
        known = directory.find_channel(connection, self._ctx.workspace_id, ref)
        return known.id if known else None

    def ensure(self, connection: Connection, ref: str | None) -> int:
        if (found := self.find(connection, ref)) is not None:
            return found
        assert ref is not None
        place = self._known[ref]
        return new_channels.add(self._ctx, connection, ref, name=place.name, public=place.public).id

    def _called(self, name: str) -> str | None:
        """The private channel that a row names like `#board`, which must not become no channel."""
        if not name:
            return None
        refs = self._private_refs.get(name.removeprefix("#").casefold(), [])
        if len(refs) > 1:
            raise RowError(
                "several private channels have its channel's name. Write it like slack:C123"
            )
        if not refs:
            self._run.tally.warn(
                "A channel that is not named like slack:C123 was taken for no channel."
            )
        return next(iter(refs), None)

    @cached_property
    def _private_refs(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for one in self._ctx.own_channels():
            for name in {one.name.casefold(), one.external_id.casefold()} if one.is_private else ():
                found.setdefault(name, []).append(one.ref)
        return found

    def _require_usable(self, ref: str) -> None:
        """A mistyped channel would take the rows where nobody finds them."""
        viewer = self._ctx.viewer
        with self._ctx.read() as connection:
            is_new = self.find(connection, ref) is None and not self._run.options.public
        if is_new and viewer and ref not in viewer.channels:
            raise NotAllowedError("write_there")
        # Before any chat has been heard or imported, there is nothing to check it against.
        if is_new and not viewer and any(one.server for one in self._ctx.own_channels()):
            raise InvalidInputError(
                "channel",
                "range",
                phrase(
                    "There is no channel {ref} here. `relembra channels` lists their ids. To use "
                    "another, add the bot to it first, or add --public if every "
                    "member may read it.",
                    ref=ref,
                ),
            )
        if not self._place(ref, Whence()).writable:
            raise NotAllowedError("write_there")

    def _place(self, ref: str | None, whence: Whence) -> _Place:
        if ref not in self._known:
            with self._ctx.read() as connection:
                scope = self._ctx.scope(connection)
                known = ref and directory.find_channel(connection, self._ctx.workspace_id, ref)
            if ref is None:
                self._known[ref] = _Place(public=True, writable=scope.admits(0))
            elif known:
                self._known[ref] = _Place(not known.is_private, scope.admits(known.id))
            else:
                self._known[ref] = self._new(ref, whence)
        return self._known[ref]

    def _new(self, ref: str, whence: Whence) -> _Place:
        viewer = self._ctx.viewer
        said = self._run.options.public if whence.public is None else whence.public
        public = said and access.is_admin(viewer)
        writable = viewer is None or access.is_admin(viewer) or ref in viewer.channels
        if writable and not public:
            who = phrase("you and those" if viewer else "those")
            self._run.tally.warn(
                phrase(
                    "{ref} is a new channel here, and private: only {who} who can read it on its "
                    "platform will see its memories.",
                    ref=ref,
                    who=who,
                )
            )
        return _Place(public, writable, redact(" ".join(whence.name.split()))[:200])
