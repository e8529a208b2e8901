import tomllib

from hatchling.metadata.core import ProjectMetadata
from hatchling.plugin.manager import PluginManager
from packaging.requirements import Requirement

from tests.support.paths import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PACKAGES = ("adapters", "bot", "memory_core")


def requirements(**machine):
    """What a build here declares for this machine, or for one whose markers differ so."""
    declared = map(Requirement, ProjectMetadata(str(ROOT), PluginManager()).core.dependencies)
    return [one for one in declared if one.marker is None or one.marker.evaluate(machine)]
