"""Every format that can be imported. The chats' readers live with their platforms."""

from adapters.discord import export as discord
from adapters.slack import export as slack
from memory_core.transfer import import_json
from memory_core.transfer.importers import mcp_memory, mem0, nexus, notes

FORMATS = (
    import_json.FORMAT,
    slack.FORMAT,
    discord.FORMAT,
    notes.FORMAT,
    nexus.FORMAT,
    mem0.FORMAT,
    mem0.OPENMEMORY,
    mcp_memory.FORMAT,
)
