"""The entry point of the Python API."""

from typing import Self

from memory_core.config import DEFAULT_WORKSPACE, Config
from memory_core.model import Viewer
from memory_core.runtime import Runtime
from memory_core.workspace import Workspace


class Hub:
    """An open database, with its workspaces. Threads may share one."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @classmethod
    def open(cls, url: str | None = None) -> Self:
        """Open the database at `url`, or the configured one, creating or upgrading its tables."""
        config = Config.load()
        if url is not None:
            config = config.model_copy(update={"database_url": str(url)})
        return cls(Runtime(config))

    def workspace(
        self, name: str = DEFAULT_WORKSPACE, *, viewer: Viewer | None = None
    ) -> Workspace:
        """Return a handle bound to `viewer`. None is the operator, who sees everything."""
        return Workspace(self._runtime.context(name, viewer))

    def close(self) -> None:
        self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
