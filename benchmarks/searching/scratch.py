"""Keeps a run apart from the settings and data of whoever starts it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from memory_core import Hub, Workspace


@contextmanager
def shipped_defaults(data: Path) -> Iterator[None]:
    """Have this process, and those that it starts, read no configuration and write in `data`."""
    config = data / "empty.toml"
    config.touch()
    kept = {name: value for name, value in os.environ.items() if not name.startswith("RELEMBRA_")}
    ours = {"RELEMBRA_CONFIG": str(config), "RELEMBRA_DATA_DIR": str(data)}
    with patch.dict(os.environ, kept | ours, clear=True):
        yield


@contextmanager
def scratch_workspace(model: str) -> Iterator[Workspace]:
    with TemporaryDirectory() as scratch:
        with shipped_defaults(Path(scratch)):
            hub = Hub.open()
        with hub:
            hub.workspace().configure("embedding_model", model)
            yield hub.workspace()
