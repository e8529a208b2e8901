import pytest

from tests.support.chat import Chat


@pytest.fixture
def chat(database_url):
    with Chat(database_url) as opened:
        yield opened
