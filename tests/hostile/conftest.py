import pytest

from tests.support.chat import Chat


@pytest.fixture
def chat(sqlite_url):
    with Chat(sqlite_url) as opened:
        opened.ws.configure("rate_limit", "none")
        yield opened
