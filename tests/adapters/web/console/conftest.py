import pytest

from tests.support.console import Console


@pytest.fixture
def team(sqlite_url):
    with Console(sqlite_url) as opened:
        yield opened


@pytest.fixture
def stored(database_url):
    """The same on each kind of database."""
    with Console(database_url) as opened:
        yield opened
