from contextlib import closing

import pytest

from memory_core import Brain
from memory_core.config import Config
from memory_core.runtime import Runtime


@pytest.fixture
def ctx(database_url):
    with closing(Runtime(Config(database_url=database_url, embedding_model="native"))) as runtime:
        yield runtime.context("default")


@pytest.fixture
def brain(ctx):
    return Brain(ctx)
