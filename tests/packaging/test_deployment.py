"""The files that deploy the product agree with it, and with each other. None is run whole."""

import configparser
import json
import re
import shlex
import shutil
import subprocess
import sys

import httpx
import pytest
import yaml
from typer.main import get_command

from adapters.cli.main import app
from memory_core.config import DEFAULT_PORT, Config, variable_for
from memory_core.store.database import parse_url
from tests.support.paths import ROOT
from tests.support.process import PROGRAM, Server, relembra

pytestmark = pytest.mark.slow

UNIT = (ROOT / "deploy/relembra.service").read_text()
COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
# The last of each kind, which is the one in force.
IMAGE = dict(
    re.findall(r"^([A-Z]+) (.*)", (ROOT / "Dockerfile").read_text().replace("\\\n", ""), re.M)
)


def service():
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(UNIT)
    return unit["Service"]


def options_of(arguments):
    assert arguments[0] == "serve"
    return get_command(app).commands["serve"].make_context("serve", arguments[1:]).params


def test_each_starts_a_server_that_only_its_own_machine_reaches():
    contained = options_of(json.loads(IMAGE["CMD"]))
    direct = options_of(shlex.split(service()["ExecStart"])[1:])

    assert (direct["host"], contained["host"]) == ("127.0.0.1", "0.0.0.0")
    assert int(IMAGE["EXPOSE"]) == contained["port"]
    assert COMPOSE["relembra"]["ports"] == [f"127.0.0.1:{DEFAULT_PORT}:{contained['port']}"]
    assert "ports" not in COMPOSE["mysql"]


def test_each_keeps_its_state_and_waits_for_the_server_to_drain():
    assert f"HOME={IMAGE['VOLUME']} " in IMAGE["ENV"]
    assert COMPOSE["relembra"]["volumes"] == [f"home:{IMAGE['VOLUME']}"]
    assert int(service()["TimeoutStopSec"]) >= 20
    assert int(COMPOSE["relembra"]["stop_grace_period"].removesuffix("s")) >= 20


def test_compose_points_the_config_at_the_database_that_it_makes():
    given, made = COMPOSE["relembra"]["environment"], COMPOSE["mysql"]["environment"]

    url = parse_url(given["RELEMBRA_DATABASE_URL"].replace(made["MYSQL_PASSWORD"], "secret"))

    assert given.keys() <= set(map(variable_for, Config.model_fields))
    assert (url.host, url.password) == ("mysql", "secret")
    assert (url.username, url.database) == (made["MYSQL_USER"], made["MYSQL_DATABASE"])


def test_the_images_context_is_enough_to_build_the_wheel(source, wheel, build, tmp_path):
    context = tmp_path / "context"
    context.mkdir()
    for name in re.findall(r"^!(.+)", (source / ".dockerignore").read_text(), re.M):
        (shutil.copytree if (source / name).is_dir() else shutil.copy)(
            source / name, context / name
        )

    assert build(context).read_bytes() == wheel.read_bytes()


def test_the_health_check_and_the_alerts_ask_for_what_a_server_has(tmp_path):
    _, flag, code = json.loads(IMAGE["HEALTHCHECK"].partition(" CMD ")[2])
    relembra("backup", "create")

    with Server(tmp_path) as server:
        check = [
            sys.executable,
            flag,
            code.replace(IMAGE["EXPOSE"], str(httpx.URL(server.url).port)),
        ]
        assert subprocess.run(check).returncode == 0
        scraped = httpx.get(server.url.replace("/healthz", "/metrics"), timeout=30).text

    watched = set(re.findall(r"relembra_\w+", (ROOT / "deploy/alerts.yaml").read_text()))
    assert watched and watched <= set(re.findall(r"^# TYPE (\w+)", scraped, re.M))


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = tmp_path / "relembra.service"
    unit.write_text(UNIT.replace("/opt/relembra/bin/relembra", f'"{PROGRAM}"'))

    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)

    # It only warns of a line that it can't read.
    assert (done.returncode, unit.name in done.stderr) == (0, False), done.stderr
