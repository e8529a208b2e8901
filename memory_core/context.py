"""One viewer in one workspace: what every verb works within."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from memory_core import access
from memory_core.access import Channel, Scope
from memory_core.config import Config
from memory_core.conversation import reader
from memory_core.conversation.reader import Reading
from memory_core.embeddings.embedder import Floats
from memory_core.embeddings.registry import in_use
from memory_core.errors import Cause, EmbeddingError, MemoryNotFoundError
from memory_core.health import Health
from memory_core.llm.fallback import LanguageModels
from memory_core.model import Language, Stored, Turn, Viewer
from memory_core.search.engine import Engine
from memory_core.settings import RULES, Settings
from memory_core.store.admin import settings
from memory_core.store.chat import directory
from memory_core.store.database import Connection, Database
from memory_core.store.memory import memories
from memory_core.timezones import Zone

P = ParamSpec("P")
T = TypeVar("T")

_OPERATOR = "relembra:operator"


@dataclass(frozen=True, slots=True)
class Context:
    config: Config
    db: Database
    engine: Engine
    language_models: LanguageModels
    workspace_id: int
    viewer: Viewer | None
    # The queued job that this work belongs to, which a purge must not cancel.
    job_id: int | None = None
    # It works on a backup, doing again what has been done since that was made.
    restoring: bool = False
    # It works for an import, which the audit log shows as one line.
    importing: bool = False

    @property
    def health(self) -> Health:
        return Health(self.db, self.workspace_id)

    @property
    def database_label(self) -> str:
        """Its URL without the password."""
        return self.db.label

    def read_conversation(self, turns: Sequence[Turn]) -> Reading:
        return reader.read(turns, self.encode_locally)

    def encode_locally(self, texts: Sequence[str]) -> Floats | None:
        """Call it before writing: within a write, the local encoder is left out."""
        if in_use(self.settings().embedding_model) == "local" and not self.db.writing:
            with suppress(EmbeddingError):
                return self.engine.embedders.embed("local", texts)
        return None

    def seen_by(self, viewer: Viewer | None) -> "Context":
        return replace(self, viewer=viewer)

    def read(self) -> AbstractContextManager[Connection]:
        return self.db.read()

    def write(self) -> AbstractContextManager[Connection]:
        return self.db.write(self.workspace_id)

    def scrub(self) -> None:
        """Remove what erased text leaves behind in this machine's files."""
        self.engine.sweep(self.workspace_id)
        self.db.scrub()

    def workspace_name(self) -> str:
        return _workspace_name(self.db, self.workspace_id)

    def scope(self, connection: Connection, among: Sequence[Channel] | None = None) -> Scope:
        """With `among`, it leaves out all other channels, which spares reading them."""
        if self.viewer is None:
            return access.EVERYTHING
        actor_id = self.known_actor(connection)
        return access.scope_of(
            self.viewer,
            self._channels_at_hand(connection, actor_id) if among is None else among,
            actor_id=actor_id,
            listed_in=directory.listed_in(connection, actor_id),
        )

    def visible_channels(self) -> dict[int, Channel]:
        scope, known = self._scoped_channels()
        return {channel.id: channel for channel in known if scope.covers(channel.id)}

    def own_channels(self) -> list[Channel]:
        """Those that the viewer can read themselves, and so write to, by name."""
        scope, known = self._scoped_channels()
        return sorted((one for one in known if scope.admits(one.id)), key=lambda one: one.name)

    def channel_by_id(self, channel_id: int) -> Channel | None:
        """Whoever is viewing, so only for the channel of something that they may see."""
        with self.read() as connection:
            return directory.channel_by_id(connection, channel_id)

    def channel_by_ref(self, ref: str) -> Channel | None:
        """Whoever is viewing, as `channel_by_id`."""
        with self.read() as connection:
            return directory.find_channel(connection, self.workspace_id, ref)

    def known_actor(self, connection: Connection) -> int | None:
        identity = self.viewer.identity if self.viewer else _OPERATOR
        return directory.find_actor(connection, self.workspace_id, identity)

    def actor(self, connection: Connection) -> int:
        """The viewer's row, added if need be; so only within a write."""
        viewer = self.viewer or Viewer(_OPERATOR)
        kind = "agent" if viewer.role == "agent" else "person"
        return directory.ensure_actor(
            connection, self.workspace_id, viewer.identity, name=viewer.name, kind=kind
        )

    def settings(self, channel_id: int = 0) -> Settings:
        with self.read() as connection:
            chosen = settings.chosen_settings(connection, self.workspace_id)
        values: dict[str, Any] = {
            "language": self.config.language,
            "embedding_model": self.config.embedding_model,
        }
        merged = values | chosen.get(0, {}) | chosen.get(channel_id, {})
        return Settings(**{name: value for name, value in merged.items() if name in RULES})

    def fixed_language(self, channel_id: int = 0) -> Language | None:
        """The language of all public posts there, if an admin or the operator has set one."""
        with self.read() as connection:
            chosen = settings.chosen_settings(connection, self.workspace_id)
        is_chosen = any("language" in chosen.get(one, {}) for one in (0, channel_id))
        is_set = is_chosen or "language" in self.config.model_fields_set
        return self.settings(channel_id).language if is_set else None

    def zone(self) -> Zone:
        return Zone(self.settings().timezone)

    def find(self, connection: Connection, memory_id: int, *, forgotten: bool = False) -> Stored:
        """Return a memory that the viewer may see; with `forgotten`, even a forgotten one."""
        found = memories.fetch(connection, self.workspace_id, self.scope(connection), memory_id)
        if found is None or (found.forgotten_at and not forgotten):
            raise MemoryNotFoundError(memory_id)
        return found

    def find_unchecked(self, connection: Connection, memory_id: int) -> Stored | None:
        """Any memory, whoever is viewing, even a forgotten one: for bookkeeping, not to show."""
        return memories.fetch(connection, self.workspace_id, access.EVERYTHING, memory_id)

    def log(self, connection: Connection, action: str, stored: Stored, **detail: int) -> None:
        """`detail` may give the memory's new `version`, or the id of the `other` memory."""
        settings.log(
            connection,
            self.workspace_id,
            self.actor(connection),
            action,
            channel_id=stored.channel_id,
            memory_id=stored.memory.id,
            detail=detail,
            imported=self.importing,
        )

    def failures(self) -> dict[str, str]:
        """The last error of each part that is failing."""
        with self.read() as connection:
            return settings.failing(connection, self.workspace_id)

    def report(self, part: str, error: str | None, cause: Cause | None = "other") -> None:
        """Record that a part is failing or, with None, that it works. No `cause`, no alert."""
        if self.failures().get(part) != (error and error[:500]):
            with self.write() as connection:
                settings.set_failure(connection, self.workspace_id, part, error)
                if error is None:
                    self.health.worked(part)
        if error and cause:
            self.health.failed(part, cause)

    def report_at_once(self, part: str, error: str | None, cause: Cause | None) -> None:
        """As `report`, but it commits by itself, so a job can go on to ask its platform."""
        with self.db.outside_unit():
            self.report(part, error, cause)

    def _scoped_channels(self) -> tuple[Scope, list[Channel]]:
        with self.read() as connection:
            known = self._channels_at_hand(connection, self.known_actor(connection))
            return self.scope(connection), known

    def _channels_at_hand(self, connection: Connection, actor_id: int | None) -> list[Channel]:
        if self.viewer is None:
            return directory.all_channels(connection, self.workspace_id)
        return directory.channels_at_hand(
            connection, self.workspace_id, named=self.viewer.channels, reader=actor_id
        )


def retried(verb: Callable[Concatenate[Context, P], T]) -> Callable[Concatenate[Context, P], T]:
    """Run a verb again if it loses a conflict. Within a larger transaction, that one is retried."""

    @wraps(verb)
    def run(ctx: Context, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return ctx.db.retry_conflicts(verb, ctx, *args, **kwargs)

    return run


@lru_cache(100)
def _workspace_name(db: Database, workspace_id: int) -> str:
    """Every prompt asks, and a workspace is never renamed."""
    with db.read() as connection:
        return directory.workspace_names(connection)[workspace_id]
