import pytest

from benchmarks.faults import databases
from tests.conftest import missing


@pytest.fixture
def mariadb():
    if lacking := databases.lacking():
        missing(f"not installed, as .ci/run would: {', '.join(lacking)}")
