"""What is remembered, and who may see it.

The names below are the whole public Python API. They load on first use, so that importing a
light module of this package does not pull in the database and model libraries.
"""

# Importing typing would cost the editor's hook a third of what starting Python does.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_core.brain import Brain
    from memory_core.errors import (
        ConfigError,
        DatabaseError,
        EmbeddingError,
        InvalidInputError,
        KeyTakenError,
        LimitError,
        MemoryNotFoundError,
        NotAllowedError,
        PairError,
        RelembraError,
        ReplacedError,
        SettingError,
        StaleEditError,
        VersionNotFoundError,
    )
    from memory_core.hebbian.results import Fix, Pruned, Step, Suggestion
    from memory_core.hub import Hub
    from memory_core.model import (
        Contribution,
        Draft,
        Duplicate,
        Exchange,
        Expert,
        Hit,
        Memory,
        Stats,
        Summary,
        Version,
        Viewer,
    )
    from memory_core.recaps.results import OpenItem, Outcome, Recap
    from memory_core.workspace import Workspace

__all__ = [
    "Brain",
    "ConfigError",
    "Contribution",
    "DatabaseError",
    "Draft",
    "Duplicate",
    "EmbeddingError",
    "Exchange",
    "Expert",
    "Fix",
    "Hit",
    "Hub",
    "InvalidInputError",
    "KeyTakenError",
    "LimitError",
    "Memory",
    "MemoryNotFoundError",
    "NotAllowedError",
    "OpenItem",
    "Outcome",
    "PairError",
    "Pruned",
    "Recap",
    "RelembraError",
    "ReplacedError",
    "SettingError",
    "StaleEditError",
    "Stats",
    "Step",
    "Suggestion",
    "Summary",
    "Version",
    "VersionNotFoundError",
    "Viewer",
    "Workspace",
]

_HOMES = {"Brain": "brain", "Hub": "hub", "Workspace": "workspace"} | dict.fromkeys(
    ("Fix", "Pruned", "Step", "Suggestion"), "hebbian.results"
)
_HOMES |= dict.fromkeys(("OpenItem", "Outcome", "Recap"), "recaps.results")


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Only now: the hook's `from memory_core import locations` comes through here too.
    from importlib import import_module

    home = _HOMES.get(name, "errors" if name.endswith("Error") else "model")
    return getattr(import_module(f"{__name__}.{home}"), name)
