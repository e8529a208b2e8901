from contextlib import ExitStack

import pytest

from tests.support.browser import Site
from tests.support.console import Console
from tests.support.process import Server


@pytest.fixture
def team(sqlite_url):
    with Console(sqlite_url) as opened:
        yield opened


@pytest.fixture
def stored(database_url):
    """The same on each kind of database."""
    with Console(database_url) as opened:
        yield opened


@pytest.fixture
def site(chromium, sqlite_url, tmp_path):
    with ExitStack() as stack:
        team = stack.enter_context(Console(sqlite_url))
        server = stack.enter_context(Server(tmp_path, RELEMBRA_DATABASE_URL=sqlite_url))
        opened = Site(chromium, team, server, stack)
        yield opened
        assert opened.faults == []
