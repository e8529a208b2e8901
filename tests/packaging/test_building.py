"""Every way to get the product gives the same wheel, so one installation stands for all."""

import zipfile

import pytest
from hatchling.builders.sdist import SdistBuilder

from tests.packaging.project import PACKAGES

pytestmark = pytest.mark.slow


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_wheel_holds_every_file_of_the_packages_and_nothing_else(source, wheel):
    files = (file for name in PACKAGES for file in (source / name).rglob("*") if file.is_file())

    shipped = {name for name in contents(wheel) if ".dist-info/" not in name}

    assert shipped == {"relembra_programs.py", *(f.relative_to(source).as_posix() for f in files)}


def test_a_source_archive_builds_the_same_wheel_as_a_git_url(source, wheel, build, tmp_path):
    (archive,) = SdistBuilder(str(source)).build(directory=str(tmp_path))

    assert contents(build(archive)) == contents(wheel)
