import pytest

from adapters.cli.import_formats import FORMATS
from tests.support.api import Api
from tests.support.exports import destination, live_a_while


@pytest.fixture
def team(sqlite_url, tmp_path):
    with Api(sqlite_url) as opened:
        opened.app.state.formats = FORMATS
        live_a_while(opened, tmp_path)
        yield opened


@pytest.fixture
def there(tmp_path):
    """An empty workspace in another database."""
    with destination(f"sqlite:///{tmp_path / 'there.db'}", tmp_path) as opened:
        yield opened
