import tempfile
import time
from contextlib import closing

import pytest

from memory_core.config import Config
from memory_core.runtime import Runtime
from tests.support.importer import Importer


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The temporary folder, which every import must leave empty, in São Paulo's time."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(folder))
        patch.setenv("TMPDIR", str(folder))
        patch.setenv("TZ", "BRT3")
        time.tzset()
        yield folder
    time.tzset()
    assert not list(folder.glob("relembra-*"))


def _importer(url, tmp_path):
    (tmp_path / "files").mkdir()
    with closing(Runtime(Config(database_url=url, embedding_model="native"))) as runtime:
        yield Importer(runtime.context("default"), tmp_path / "files")


@pytest.fixture
def into(sqlite_url, tmp_path):
    yield from _importer(sqlite_url, tmp_path)


@pytest.fixture
def either(database_url, tmp_path):
    """The same on each kind of database."""
    yield from _importer(database_url, tmp_path)
