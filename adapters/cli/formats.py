"""Every format that can be imported. The chats' readers live with their platforms."""

from importlib import import_module
from importlib.util import find_spec

from memory_core.transfer.importers import entities, mem0, nexus, notes

_MODULES = ("memory_core.transfer.restoring", "adapters.slack.export", "adapters.discord.export")

FORMATS = (
    *(import_module(name).FORMAT for name in _MODULES if find_spec(name)),
    notes.FORMAT,
    nexus.FORMAT,
    mem0.FORMAT,
    mem0.OPENMEMORY,
    entities.FORMAT,
)
