"""What one process shares among its workspaces: the database, the indexes and the models."""

from collections.abc import Callable, Collection
from typing import ParamSpec, TypeVar

from memory_core import validation
from memory_core.config import Config
from memory_core.context import Context
from memory_core.embeddings.registry import EmbedderRegistry
from memory_core.llm.fallback import LanguageModels
from memory_core.model import Viewer
from memory_core.search.engine import Engine
from memory_core.store.admin import settings
from memory_core.store.admin.health import Census, take_census
from memory_core.store.chat import directory
from memory_core.store.database import Database

P = ParamSpec("P")
T = TypeVar("T")


class Runtime:
    def __init__(self, config: Config, *, wait_for_download: bool = True) -> None:
        """A server does not wait for the local model's download: it searches by words meanwhile."""
        self.config = config
        self.db = Database(config.database)
        # Its URL without the password.
        self.database_label = self.db.label
        embedders = EmbedderRegistry(config, wait_for_download=wait_for_download)
        self.engine = Engine(self.db, embedders, self.db.sidecar("index", config.data_dir))
        self.language_models = LanguageModels(config)
        self._ids: dict[str, int] = {}

    @property
    def is_superseded(self) -> bool:
        """A later release has upgraded the database, so a server has to stop."""
        return self.db.is_newer

    def close(self) -> None:
        self.language_models.close()
        self.engine.embedders.close()
        self.db.close()

    def context(self, name: str, viewer: Viewer | None = None) -> Context:
        """Bind a viewer to the workspace `name`, which is made on first use."""
        name = validation.line("workspace", name, 100)
        if name not in self._ids:
            with self.db.read() as connection:
                found = directory.find_workspace(connection, name)
            self._ids[name] = found or self.db.retry_conflicts(self._create, name)
        return self.context_by_id(self._ids[name], viewer)

    def context_by_id(self, workspace_id: int, viewer: Viewer | None = None) -> Context:
        return Context(
            self.config, self.db, self.engine, self.language_models, workspace_id, viewer
        )

    def workspaces(self) -> dict[str, Context]:
        with self.db.read() as connection:
            names = directory.workspace_names(connection)
        return {name: self.context_by_id(workspace_id) for workspace_id, name in names.items()}

    def failing_parts(self) -> list[str]:
        with self.db.read() as connection:
            return settings.failing_anywhere(connection)

    def retry_outages(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Ride out conflicts and a failover. Only for what does no harm done twice."""
        return self.db.retry_outages(work, *args, **kwargs)

    def census(self, routes: Collection[str]) -> Census:
        """Counts over every workspace. Only a job on one of `routes` counts as due."""
        with self.db.read() as connection:
            return take_census(connection, routes)

    def _create(self, name: str) -> int:
        with self.db.write(None) as connection:
            return directory.ensure_workspace(connection, name)
