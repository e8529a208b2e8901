"""Every client by name, and where those without a plugin keep their MCP servers and hooks."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from adapters.agents.installers import entries, hooks, openclaw, opencode
from adapters.agents.installers.document import Document, InstallError
from adapters.agents.installers.json_document import JsonDocument
from adapters.agents.installers.json_syntax import Syntax
from adapters.agents.installers.plan import Plan
from adapters.agents.installers.toml_document import TomlDocument

_SERVERS = ("mcpServers",)
_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop")
_CURSOR_EVENTS = (
    "sessionStart",
    "beforeSubmitPrompt",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "stop",
)
_GEMINI_EVENTS = ("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent")

_strict = partial(JsonDocument, syntax=Syntax.JSON)
_lenient = partial(JsonDocument, syntax=Syntax.TRAILING_COMMAS)


def plan_for(client: str, *, wanted: bool) -> Plan:
    """What it takes for Relembra to be in this client, or not to be."""
    plan = Plan()
    _CLIENTS[client](plan, wanted)
    return plan


def installed() -> Iterator[tuple[str, Plan]]:
    """Each client that has an entry of ours, and what installing again would do."""
    for client in _CLIENTS:
        # A file that can't be read is for its client to complain of.
        with suppress(InstallError):
            if plan_for(client, wanted=False).changes:
                yield client, plan_for(client, wanted=True)


def _server_list(plan: Plan, wanted: bool, path: Path, kind: str | None = None) -> None:
    """A file that is there for `mcpServers` alone, and so keeps that key when it is empty."""
    with plan.editing(path, _lenient) as config:
        if wanted:
            entries.add_server(config, _SERVERS, kind=kind)
        else:
            entries.remove_server(config, _SERVERS, keep=1)


def _by_hand(plan: Plan, wanted: bool, path: Path, doubt: str) -> None:
    """For a file that the client's maker does not vouch for, which we therefore leave alone."""
    snippet = JsonDocument(path, "", Syntax.JSON)
    entries.add_server(snippet, _SERVERS)
    plan.leave(snippet, wanted, doubt)


def _claude_code(plan: Plan, wanted: bool) -> None:
    home = entries.folder("CLAUDE_CONFIG_DIR", Path.home())
    with plan.editing(home / ".claude.json", _strict) as state:
        if wanted:
            entries.add_server(state, _SERVERS, kind="stdio")
        else:
            entries.remove_server(state, _SERVERS)
    folder = entries.folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    with plan.editing(folder / "settings.json", _strict) as settings:
        if not wanted:
            hooks.remove(settings)
            return
        hooks.add(settings, (*_EVENTS, "PostToolUseFailure"))
        if settings.get(("disableAllHooks",)):
            plan.obstacles.append(f"No hook will run while {settings.path} has disableAllHooks.")


def _cursor(plan: Plan, wanted: bool) -> None:
    _server_list(plan, wanted, Path.home() / ".cursor/mcp.json", "stdio")
    with plan.editing(Path.home() / ".cursor/hooks.json", _lenient) as settings:
        if wanted:
            settings.merge(("version",), settings.get(("version",)) or 1)
            hooks.add(settings, _CURSOR_EVENTS, grouped=False)
        else:
            hooks.remove(settings, keep=1)


def _antigravity(plan: Plan, wanted: bool) -> None:
    _server_list(plan, wanted, Path.home() / ".gemini/config/mcp_config.json")
    if (older := Path.home() / ".gemini/antigravity/mcp_config.json").exists():
        _by_hand(plan, wanted, older, "If your Antigravity still reads its older file")


def _kiro(plan: Plan, wanted: bool) -> None:
    usual = Path.home() / ".kiro"
    _server_list(plan, wanted, usual / "settings/mcp.json")
    # Kiro hands the model whatever a hook prints.
    action = {"type": "command", "command": f"{hooks.line()} --plain"}
    common = {"action": action, "timeout": hooks.TIMEOUT_SECONDS}
    listed = [{"name": f"{entries.NAME}-{event}", "trigger": event} | common for event in _EVENTS]
    text = json.dumps({"version": "v1", "hooks": listed}, indent=2, ensure_ascii=False) + "\n"
    plan.place(file := usual / f"hooks/{entries.NAME}.json", text if wanted else None)
    if (moved := entries.folder("KIRO_HOME", usual)) != usual:
        deed = f"copy {file} to {moved / 'hooks'}" if wanted else f"delete its copy of {file.name}"
        doubt = f"If your Kiro follows KIRO_HOME, {deed}. Then"
        _by_hand(plan, wanted, moved / "settings/mcp.json", doubt)


def _gemini(plan: Plan, wanted: bool) -> None:
    path = entries.folder("GEMINI_CLI_HOME", Path.home()) / ".gemini/settings.json"
    with plan.editing(path, partial(JsonDocument, syntax=Syntax.COMMENTS)) as settings:
        if not wanted:
            hooks.remove(settings)
            entries.remove_server(settings, _SERVERS)
            return
        entries.add_server(settings, _SERVERS)
        hooks.add(settings, _GEMINI_EVENTS, name=entries.NAME, timeout=1000 * hooks.TIMEOUT_SECONDS)
        disabled = settings.expect(("hooksConfig", "disabled"), list)
        if settings.get(("hooksConfig", "enabled")) is False or entries.NAME in disabled:
            plan.obstacles.append(f"No hook will run while hooksConfig in {path} disables ours.")


def _codex(plan: Plan, wanted: bool) -> None:
    folder = entries.folder("CODEX_HOME", Path.home() / ".codex")
    parse = partial(TomlDocument, table=("mcp_servers", entries.NAME))
    with plan.editing(folder / "config.toml", parse) as config:
        (entries.add_server if wanted else entries.remove_server)(config, ("mcp_servers",))
    with plan.editing(folder / "hooks.json", _strict) as settings:
        if not wanted:
            hooks.remove(settings)
            return
        hooks.add(settings, _EVENTS)
    if config.get(("features", "hooks")) is False:
        plan.obstacles.append(f"No hook will run while {config.path} turns features.hooks off.")
    elif settings.edits or not all(_codex_trusts(config, settings, event) for event in _EVENTS):
        plan.obstacles.append("No hook will run until you trust it: type /hooks in Codex.")


def _codex_trusts(config: Document, settings: Document, event: str) -> bool:
    """Whether the user has approved a hook in our hook's place. Only they may."""
    place = ":".join(map(str, hooks.ours(settings, event)[0][2::2]))
    name = re.sub(r"\B(?=[A-Z])", "_", event).lower()
    files = (settings.path, settings.path.parent.resolve() / settings.path.name)
    states = (("hooks", "state", f"{file}:{name}:{place}") for file in files)
    return any(
        config.get((*state, "trusted_hash")) and config.get((*state, "enabled")) is not False
        for state in states
    )


_CLIENTS: dict[str, Callable[[Plan, bool], None]] = {
    "claude-code": _claude_code,
    "opencode": partial(opencode.set_up, "opencode"),
    "kilo": partial(opencode.set_up, "kilo"),
    "openclaw": openclaw.set_up,
    "cursor": _cursor,
    "codex": _codex,
    "gemini": _gemini,
    "kiro": _kiro,
    "antigravity": _antigravity,
}
