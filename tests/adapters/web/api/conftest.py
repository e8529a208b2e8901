import pytest

from tests.support.api import Api


@pytest.fixture
def api(sqlite_url):
    with Api(sqlite_url) as opened:
        yield opened


@pytest.fixture
def stored(database_url):
    """The same on each kind of database."""
    with Api(database_url) as opened:
        yield opened


@pytest.fixture
def kiro(api):
    return api.agent()
