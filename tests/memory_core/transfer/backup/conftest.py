from contextlib import ExitStack, closing

import pytest

from memory_core.config import Config
from memory_core.runtime import Runtime


@pytest.fixture
def opened():
    """Opens a database as a process of its own would, until the test ends."""
    with ExitStack() as stack:

        def open_(url, **config):
            runtime = Runtime(Config(database_url=url, embedding_model="native", **config))
            return stack.enter_context(closing(runtime))

        yield open_


@pytest.fixture
def runtime(opened, database_url):
    return opened(database_url)


@pytest.fixture
def on_sqlite(opened, sqlite_url):
    return opened(sqlite_url)
