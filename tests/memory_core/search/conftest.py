import pytest

from memory_core import Hub


@pytest.fixture(params=["native", "local"])
def either(request, sqlite_url):
    """A workspace under each of the models that need no key."""
    if request.param == "local":
        request.getfixturevalue("local_model")
    with Hub.open(sqlite_url) as hub:
        hub.workspace().configure("embedding_model", request.param)
        yield hub.workspace()
