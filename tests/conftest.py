"""Every test gets scratch folders, a clean environment, and no network beyond loopback."""

import gc
import ipaddress
import os
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings
from sqlalchemy import Engine, create_engine, event, make_url

from memory_core import locations
from memory_core.store import schema
from tests.support.chat import Chat
from tests.support.databases import CompiledStatements, MySQLDatabase, ReusedMySQLDatabase, Template
from tests.support.openai_server import OpenAIServer

IN_CI = os.environ.get("CI", "").lower() in ("1", "true")
MYSQL_URL = os.environ.get("RELEMBRA_TEST_MYSQL_URL")
REAL_ENVIRONMENT = dict(os.environ)
# The one real folder that tests share, so that the model is downloaded once.
MODEL_CACHE = locations.cache_dir().parent
# These could lead an installer out of the scratch home, to a developer's own settings.
CLIENT_VARIABLES = ("CLAUDE_", "CODEX_", "GEMINI_", "KILO_", "KIRO_", "OPENCLAW_", "OPENCODE_")
# Many containers turn this on, and every run would then compile the product and the tests again.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A test that uses one of these is `slow` without being marked.
SLOW_FIXTURES = {"mysql_server", "chromium", "platform", "slack", "discord"}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--quick",
        action="store_true",
        help="leave out the slow tests, unless a path or -m says which tests to run",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
    # What has been imported never becomes garbage, and going over it took a tenth of the time.
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_configure(config):
    if config.option.quick and not (config.option.file_or_dir or config.option.markexpr):
        config.option.markexpr = "not slow"


def pytest_terminal_summary(config, terminalreporter):
    if config.option.markexpr == "not slow":
        terminalreporter.line("The slow tests were left out: `scripts/test --all` adds them.")


def missing(what):
    """A missing prerequisite skips a test on a laptop, and fails it in CI."""
    (pytest.fail if IN_CI else pytest.skip)(what)


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path, monkeypatch):
    isolate(tmp_path, monkeypatch)


def isolate(tmp_path, monkeypatch):
    for name in list(os.environ):
        ours = name.startswith(("RELEMBRA_", "SLACK_", "DISCORD_", "OPENAI_"))
        if ours or name.startswith(CLIENT_VARIABLES) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    for kind in ("CONFIG", "DATA", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("RELEMBRA_EMBEDDING_MODEL", "native")
    # The guard below does not reach the programs that tests start.
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        name = host.decode() if isinstance(host, bytes) else host
        try:
            local = name in (None, "localhost") or ipaddress.ip_address(name).is_loopback
        except ValueError:
            local = False
        if not local:
            raise socket.gaierror(f"tests may only reach loopback, not {name}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture(scope="session")
def model_download():
    """Fetched by a process of its own, before any test's guard is up."""
    fetch = (
        "from memory_core.embeddings import english, local; "
        "local.GRANITE.loaded(); english.MINILM.loaded()"
    )
    done = subprocess.run([sys.executable, "-c", fetch], env=REAL_ENVIRONMENT, capture_output=True)
    if done.returncode:
        missing(f"the local model is out of reach: {done.stderr.decode()[-300:]}")


@pytest.fixture
def local_model(model_download, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(MODEL_CACHE))


@pytest.fixture
def openai():
    with OpenAIServer() as server:
        yield server


@pytest.fixture
def closed_port():
    """A port of our own that nothing listens on."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture(scope="session", autouse=True)
def compiled_once():
    cache = CompiledStatements(5000)

    @event.listens_for(Engine, "engine_connect")
    def share(connection):
        connection.execution_options(compiled_cache=cache)


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return Template(tmp_path_factory.mktemp("template") / "team.db")


@pytest.fixture(autouse=True)
def migrated_once(request, template, monkeypatch):
    if not request.node.get_closest_marker("new_database"):
        monkeypatch.setattr(schema, "upgrade", template.upgrade)


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'team.db'}"


@pytest.fixture(scope="session")
def mysql_server():
    if not MYSQL_URL:
        missing("no MySQL server: set RELEMBRA_TEST_MYSQL_URL, as .ci/run does")
    url = make_url(MYSQL_URL).set(drivername="mysql+pymysql")
    engine = create_engine(url, isolation_level="AUTOCOMMIT")
    yield engine
    engine.dispose()


@pytest.fixture(scope="session")
def reused_mysql_database(mysql_server):
    with closing(ReusedMySQLDatabase(mysql_server)) as database:
        yield database


@pytest.fixture
def mysql_url(request, mysql_server):
    """A database with no rows; for a test marked `new_database`, with no tables either."""
    if request.node.get_closest_marker("new_database"):
        with closing(MySQLDatabase(mysql_server)) as database:
            yield database.url
    else:
        database = request.getfixturevalue("reused_mysql_database")
        yield database.url
        database.reset()


@pytest.fixture(params=["sqlite", pytest.param("mysql", marks=pytest.mark.slow)])
def database_url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def hub(database_url):
    from memory_core import Hub

    with Hub.open(database_url) as opened:
        yield opened


@pytest.fixture
def ws(hub):
    return hub.workspace()


@pytest.fixture
def chat(database_url):
    with Chat(database_url) as opened:
        yield opened


@pytest.fixture
def lite(sqlite_url):
    """For what no database has a say in."""
    with Chat(sqlite_url) as opened:
        yield opened
