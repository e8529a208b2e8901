"""Builds the product from a copy of the checkout, and installs it where no checkout is in sight."""

import os
import shutil
import subprocess
import sys
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.conftest import missing
from tests.packaging.project import requirements
from tests.support import process
from tests.support.paths import ROOT
from tests.support.repositories import Repository

GIVEN = os.environ.get("RELEMBRA_TEST_VENV")


def pip(*arguments, python=sys.executable):
    command = [sys.executable, "-m", "pip", "--isolated", "--python", python, *arguments]
    done = subprocess.run([*command, "--no-index", "--no-cache-dir"], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def wheel_of(source, folder):
    pip("wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, source)
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A repository of what the checkout would commit now."""
    if not (ROOT / ".git").exists():
        missing("this is no git checkout")
    copy = Repository.create(tmp_path_factory.mktemp("source"))
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (copy.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy.root / name)
    copy.git("add", "--all")
    copy.git("commit", "--message", "Release")
    return copy.root


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    return lambda source: wheel_of(source, tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="session")
def wheel(source, build):
    return build(f"git+{source.as_uri()}")


@pytest.fixture(scope="session")
def environment(request, tmp_path_factory):
    if GIVEN:
        return Path(GIVEN)
    # The installers must quote the programs' paths.
    folder = tmp_path_factory.mktemp("installed") / "my tools"
    return install(request.getfixturevalue("wheel"), folder, requirements())


def install(wheel, folder, wanted, *options):
    """It borrows the libraries that are wanted and no others, so needs no network."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for library in needed_by(wanted):
        for top in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(library.locate_file(top))
    pip("install", "--no-compile", *options, wheel, python=folder / "bin/python")
    return folder


def needed_by(declared):
    waiting, seen = list(declared), set()
    while waiting:
        wanted = waiting.pop()
        for extra in {"", *wanted.extras}:
            if (key := (canonicalize_name(wanted.name), extra)) not in seen:
                seen.add(key)
                yield (library := distribution(wanted.name))
                for one in map(Requirement, library.requires or ()):
                    if one.marker is None or one.marker.evaluate({"extra": extra}):
                        waiting.append(one)


@pytest.fixture
def installed(environment, tmp_path, monkeypatch):
    """The tests' helpers now run that installation, in a folder with namesakes of our packages."""
    monkeypatch.setattr(process, "PROGRAM", str(environment / "bin/relembra"))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    for name in ("adapters", "bot", "memory_core"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('The wrong module was imported.')")
    monkeypatch.chdir(tmp_path)
    return environment
