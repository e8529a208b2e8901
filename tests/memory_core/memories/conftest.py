import pytest

from memory_core import Hub, Viewer


@pytest.fixture(params=["native", "local"])
def team(request, sqlite_url):
    if request.param == "local":
        request.getfixturevalue("local_model")
    with Hub.open(sqlite_url) as hub:
        ws = hub.workspace()
        ws.configure("embedding_model", request.param)
        yield ws


@pytest.fixture
def views(hub):
    return lambda name, role="member", channels=(): hub.workspace(
        viewer=Viewer(f"slack:{name}", role, channels)
    )
