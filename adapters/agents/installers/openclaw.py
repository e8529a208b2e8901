"""OpenClaw: the MCP server, and the plugin, which takes the memory slot."""

import shlex
from functools import partial
from pathlib import Path

from adapters.agents import destination
from adapters.agents.installers import entries
from adapters.agents.installers.document import Document, InstallError
from adapters.agents.installers.entries import NAME
from adapters.agents.installers.json_document import JsonDocument
from adapters.agents.installers.json_syntax import Syntax
from adapters.agents.installers.plan import Plan

_PLUGIN = {
    "index.js": "openclaw.js",
    "relembra-hook.mjs": "relembra-hook.mjs",
    "openclaw.plugin.json": "openclaw.plugin.json",
    "package.json": "openclaw.package.json",
}
_SERVERS = ("mcp", "servers")
_SLOT = ("plugins", "slots", "memory")
_ENTRY = ("plugins", "entries", NAME)
_DISPLACED = (*_ENTRY, "config", "displaced")
_ALLOWED = ("plugins", "allow")
_DENIED = ("plugins", "deny")
_SECTIONS = {keys[:end] for keys in (_SERVERS, _SLOT, _ENTRY) for end in range(len(keys) + 1)}


def set_up(plan: Plan, wanted: bool) -> None:
    home = entries.folder("OPENCLAW_HOME", Path.home())
    state = entries.folder("OPENCLAW_STATE_DIR", home / ".openclaw")
    path = entries.folder("OPENCLAW_CONFIG_PATH", state / "openclaw.json")
    for older in (state / "clawdbot.json", state.parent / ".clawdbot"):
        if wanted and older.exists() and not path.exists():
            raise InstallError(
                f"OpenClaw may still use {older}, which a new {path} would hide. "
                "Name its folder in OPENCLAW_STATE_DIR, and its config in OPENCLAW_CONFIG_PATH."
            )

    def place_plugin() -> None:
        for file, source in _PLUGIN.items():
            text = entries.plugin_file(source) if wanted else None
            plan.place(state / "extensions" / NAME / file, text)

    # A running gateway reloads its config at once, and rejects one that names a missing plugin.
    if wanted:
        place_plugin()
    with plan.editing(path, partial(JsonDocument, syntax=Syntax.JSON5)) as config:
        if any(config.get((*keys, "$include")) for keys in _SECTIONS):
            # A key beside an $include makes OpenClaw refuse its own writes to the included file.
            _add(Plan(), snippet := JsonDocument(path, "", Syntax.JSON))
            plan.leave(snippet, wanted, "Through the files that its $include names")
            plan.complete = False
        elif wanted:
            _add(plan, config)
        else:
            _remove(config)
    if wanted and destination.team():
        plan.notes.append(
            "OpenClaw recalls by itself only in a workspace that is enabled. For the usual one, "
            f"run: relembra projects enable {shlex.quote(str(state / 'workspace'))}"
        )
    if not wanted:
        place_plugin()


def _add(plan: Plan, config: Document) -> None:
    entries.add_server(config, _SERVERS)
    config.expect(_SLOT[:-1], dict)
    config.expect((*_ENTRY, "config"), dict)
    config.merge(_ENTRY, {"enabled": True, "hooks": {"allowConversationAccess": True}})
    if (holder := config.get(_SLOT)) != NAME:
        if holder:
            config.merge(_DISPLACED, holder)
        config.merge(_SLOT, NAME)
        plan.notes.append(
            f"Relembra replaces {holder or 'memory-core'} as OpenClaw's memory, until uninstalled. "
            "Whoever talks to this OpenClaw can be told what it recalls."
        )
    # An empty list allows every plugin, and one name in it would shut the others out.
    if (allowed := config.expect(_ALLOWED, list)) and NAME not in allowed:
        config.append(_ALLOWED, NAME)
    if config.get(("plugins", "enabled")) is False or NAME in config.expect(_DENIED, list):
        where = f"plugins.enabled and deny in {config.path}"
        plan.obstacles.append(f"The plugin won't load: see {where}.")


def _remove(config: Document) -> None:
    if config.get(_SLOT) == NAME:
        if displaced := config.get(_DISPLACED):
            config.merge(_SLOT, displaced)
        else:
            config.remove(_SLOT)
    # As the last name allowed, ours stays: an empty list would let every plugin in.
    if NAME in (allowed := config.expect(_ALLOWED, list)) and len(allowed) > 1:
        config.remove((*_ALLOWED, allowed.index(NAME)))
    config.remove(_ENTRY)
    entries.remove_server(config, _SERVERS)
