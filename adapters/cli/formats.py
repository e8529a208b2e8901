"""Every format that can be imported. The chats' readers live with their platforms."""

from importlib import import_module
from importlib.util import find_spec

_MODULES = ("memory_core.transfer.restoring", "adapters.slack.export", "adapters.discord.export")

FORMATS = tuple(import_module(name).FORMAT for name in _MODULES if find_spec(name))
