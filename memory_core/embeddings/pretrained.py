"""A model on Hugging Face: its download, its folder on this machine, and its one loaded copy."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Generic, TypeVar

from memory_core import locations
from memory_core.errors import EmbeddingError

log = logging.getLogger(__name__)

T = TypeVar("T")

_FILES = ("tokenizer.json", "model.safetensors")


class Pretrained(Generic[T]):
    """`load` takes its folder. Messages call it by its `role`."""

    def __init__(
        self,
        load: Callable[[Path], T],
        repository: str,
        revision: str,
        *,
        nickname: str,
        role: str,
        megabytes: int,
    ) -> None:
        self._load, self._repository, self._revision = load, repository, revision
        self._nickname, self._role, self._megabytes = nickname, role, megabytes
        self.exact_name = f"{repository}@{revision[:8]}"
        # A model is large, so a process's hubs share it.
        self._loaded: dict[Path, T] = {}
        self._loading = Lock()

    def folder(self) -> Path:
        return locations.cache_dir() / "models" / f"{self._nickname}-{self._revision[:8]}"

    def is_downloaded(self) -> bool:
        home = self.folder()
        return home in self._loaded or all((home / name).exists() for name in _FILES)

    def loaded(self) -> T:
        home = self.folder()
        with self._loading:
            if home not in self._loaded:
                if not self.is_downloaded():
                    self._download()
                try:
                    self._loaded[home] = self._load(home)
                except Exception as error:
                    raise EmbeddingError(
                        f"The {self._role} could not be loaded ({type(error).__name__}). "
                        f"Delete {home}, and it will be downloaded again."
                    ) from error
            return self._loaded[home]

    def _download(self) -> None:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        repository, revision = self._repository, self._revision
        try:
            # Asked first because a download retries for half a minute before it gives up.
            url = hf_hub_url(repository, _FILES[0], revision=revision)
            get_hf_file_metadata(url, token=False, timeout=10)
            log.warning("Downloading the %s (%d MB, once)...", self._role, self._megabytes)
            for name in _FILES:
                home = self.folder()
                hf_hub_download(repository, name, revision=revision, local_dir=home, token=False)
        except Exception as error:
            raise EmbeddingError(
                f"The {self._role} could not be downloaded ({type(error).__name__}). Check "
                "this machine's access to Hugging Face, or set embedding_model to native."
            ) from error


class PretrainedEmbedder(Generic[T]):
    """An embedder on this machine, which holds its model from first use until it is closed."""

    source: Pretrained[T]

    def __init__(self) -> None:
        self._model: T | None = None

    @property
    def ready(self) -> bool:
        return self._model is not None

    def prepare(self) -> None:
        self._prepared()

    def close(self) -> None:
        self._model = None

    def _prepared(self) -> T:
        self._model = model = self._model or self.source.loaded()
        return model


def keep(file: Path, made: bytes) -> bytes:
    """Store what was derived from a model beside it, unless its folder is read-only."""
    # Renamed, so that a second process never loads half a file.
    with suppress(OSError), TemporaryDirectory(dir=file.parent) as folder:
        aside = Path(folder, file.name)
        with aside.open("wb") as opened:
            opened.write(made)
            opened.flush()
            os.fsync(opened.fileno())
        aside.replace(file)
    return made
