"""A made-up platform is added to a copy of the source: a folder, one entry and its config keys."""

import json
import shutil
import sys
import tomllib

import pytest

from memory_core import Hub, locations
from tests.support import process
from tests.support.loopback import eventually
from tests.support.paths import ROOT
from tests.support.process import Server, relembra

KEYS = "    pigeon_token: Token | None = None\n"
ENTRY = """
class Pigeon(Entry):
    name, title = "pigeon", "Pigeon"
    tokens = {"pigeon_token": "Pigeon ring number"}
    checklist = (Step("Open the loft.", "A bird lands."),)

    def connect(self, config):
        from adapters.pigeon import PigeonPlatform

        return PigeonPlatform()

    def check(self, config):
        from adapters.pigeon import check

        return check(config)

    def manifest(self, config, application_id=None):
        return {"perches": 2}

    def servers(self, config):
        return {"north-1": "North loft"}

    def export_formats(self):
        from adapters.pigeon import FORMAT

        return [FORMAT]


"""
# In each of two lofts someone saves a note. The bot's replies go to the server's log.
ADAPTER = """
from datetime import timedelta

from bot.events import Author, Command, Place
from bot.platform import Access, ChannelInfo, Finding, Readers
from memory_core.transfer.formats import Format

ROOF = ChannelInfo(id="roof", name="roof", public=True)


class PigeonPlatform:
    name, names_guests, tracks_access, user_id_pattern = "pigeon", True, False, None
    form_limit, page_pause, ready, posts_privately, greets = 1000, timedelta(), True, False, True

    def run(self, listener, stop, on_state):
        on_state("connected")
        for loft in ("north-1", "south-2"):
            asked = {"id": loft, "place": Place(loft, "roof"), "author": Author("ana", "Ana")}
            text = f"The grain is in {loft}"
            listener.handle(Command(**asked, responder=loft, name="save", text=text))
        stop.wait()

    def send(self, reply, target):
        print(f"Flown to {target.place.server}", flush=True)

    def can_overwrite(self, target):
        return False

    def channels(self, server):
        return [ROOF]

    def channel(self, server, channel):
        return ROOF

    def access(self, user, place, *, among):
        return Access(role="member", channels=frozenset(["roof"]))

    def readers(self, place):
        return Readers()


def check(config):
    ring = config.pigeon_token.get_secret_value()
    yield Finding("ok" if ring == "42" else "failure", "Pigeon ring", f"it reads {ring}")


def load(run):
    run.tally.count("unchanged", len(run.path.read_text().splitlines()))


FORMAT = Format("pigeon", lambda path: path.suffix == ".coo", load)
"""


def replace_once(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for package in ("adapters", "bot", "memory_core"):
        shutil.copytree(ROOT / package, copy / package)

    (copy / "adapters/pigeon").mkdir()
    (copy / "adapters/pigeon/__init__.py").write_text(ADAPTER)
    listed = "PLATFORMS: tuple[Entry, ...] = ("
    replace_once(copy / "adapters/cli/platforms.py", listed, f"{ENTRY}{listed}Pigeon(), ")
    keys = "    slack_bot_token:"
    replace_once(copy / "memory_core/platform_config.py", keys, KEYS + keys)

    script = copy / "relembra"
    script.write_text(f"#!{sys.executable}\nfrom adapters.cli.main import main\nmain()\n")
    script.chmod(0o700)
    return script


@pytest.fixture(autouse=True)
def _run_the_copy(program, monkeypatch):
    monkeypatch.setattr(process, "PROGRAM", str(program))


def test_init_asks_for_its_token_and_about_its_servers():
    answers = ["7", "n", "42", "", "", "y", "n", "n", "en"]

    said = relembra("init", typed="\n".join(answers) + "\n").stdout

    for words in ("Pigeon ring number", "FAIL  Pigeon ring", "the Pigeon server “North loft”"):
        assert words in said
    assert tomllib.loads(locations.config_file().read_text()) == {
        "pigeon_token": "42",
        "language": "en",
        "workspaces": {"pigeon:north-1": "pigeon:north-1"},
    }


def test_doctor_checks_it_and_ends_with_its_checklist():
    said = relembra("doctor", PIGEON_TOKEN="42").stdout

    for words in ("Pigeon ring: it reads 42", "Prove it on Pigeon", "1. Open the loft.", "2. Send"):
        assert words in said
    assert "Slack" not in said


def test_manifest_and_import_know_it(tmp_path):
    (export := tmp_path / "loft.coo").write_text("one\ntwo\n")

    report = json.loads(relembra("import", export, "--json").stdout)

    assert (report["format"], report["unchanged"]) == ("pigeon", 2)
    assert json.loads(relembra("manifest", "pigeon").stdout) == {"perches": 2}


def test_its_ids_are_taken_and_a_mistyped_platform_is_not():
    assert relembra("settings", "admins", "pigeon:ana").returncode == 0
    assert "pigeon:ana" in relembra("block", "Pigeon:ana").stdout
    assert relembra("settings", "admins", "pidgeon:ana").returncode == 1


@pytest.mark.slow
def test_serve_connects_it_and_keeps_each_of_its_servers_out_of_the_default_workspace(tmp_path):
    with Server(tmp_path, PIGEON_TOKEN="42") as server:
        assert server.health().json()["platforms"] == {"pigeon": "connected"}
        eventually(lambda: all(f"Flown to {to}" in server.log for to in ("north-1", "south-2")))

    with Hub.open() as hub:
        assert hub.workspace("default").stats().memories == 0
        for loft in ("north-1", "south-2"):
            hits = hub.workspace(f"pigeon:{loft}").search("grain")
            assert [hit.memory.content for hit in hits] == [f"The grain is in {loft}"]
