"""Every format that can be imported."""

from adapters.cli.platforms import PLATFORMS
from memory_core.transfer import import_json
from memory_core.transfer.importers import mcp_memory, mem0, nexus, notes

FORMATS = (
    import_json.FORMAT,
    *(chat for platform in PLATFORMS for chat in platform.export_formats()),
    notes.FORMAT,
    nexus.FORMAT,
    mem0.FORMAT,
    mem0.OPENMEMORY,
    mcp_memory.FORMAT,
)
