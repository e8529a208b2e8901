"""What `install` and `uninstall` do to each client's files."""

import errno
import json
import os
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

from adapters.agents import destination
from adapters.agents.installers import clients
from adapters.agents.installers.document import InstallError
from adapters.agents.installers.json_syntax import Reader, Syntax
from adapters.cli.commands.install import Client
from memory_core import locations
from tests.support.process import PROGRAM, relembra
from tests.support.repositories import write

HOOK = f"{PROGRAM}-hook"
SETTINGS = ".claude/settings.json"
CLAW = ".openclaw/openclaw.json"
EVENTS = ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop"]

PLAIN = (
    '{\n    "mcpServers": {\n        "ação": {"command": "x", "env": {"K": "s3cret"}}\n    }\n}\n'
)
COMMENTED = PLAIN.replace("}}\n", "}} // mine\n").replace("{\n", "{ /* } */\n", 1)
OPENCODE = '// top\n{\n\t"mcp": {\n\t\t"ação": {"url": "http://a//s3cret"}, // mine\n\t},\n}'
JSON5 = (
    "{\n  // mine\n  gateway: { port: 0x10, key: 's3cret' },\n  mcp: {servers: {ação: {}}},\n}\n"
)
TOML = '# top\nmodel = "m"\n\n[mcp_servers."ação"] # mine\nenv = {K="s3cret"}\n\n# last\n[tui]\n'
# Each client's file, where its servers are, and how a person might have left it.
FILES = {
    "claude-code": (".claude.json", ["mcpServers"], PLAIN),
    "opencode": ("config/opencode/opencode.json", ["mcp"], OPENCODE),
    "kilo": ("config/kilo/kilo.json", ["mcp"], OPENCODE),
    "openclaw": (CLAW, ["mcp", "servers"], JSON5),
    "cursor": (".cursor/mcp.json", ["mcpServers"], COMMENTED),
    "codex": (".codex/config.toml", ["mcp_servers"], TOML),
    "gemini": (".gemini/settings.json", ["mcpServers"], COMMENTED),
    "kiro": (".kiro/settings/mcp.json", ["mcpServers"], PLAIN),
    "antigravity": (".gemini/config/mcp_config.json", ["mcpServers"], PLAIN),
}
every_client = pytest.mark.parametrize("client", [client.value for client in Client])


def read(file):
    text = file.read_text(encoding="utf-8-sig")
    if file.suffix == ".toml":
        return tomllib.loads(text)
    return Reader(text, Syntax.JSON5).read().value


def servers(home, client):
    name, keys, _ = FILES[client]
    found = read(home / name)
    for key in keys:
        found = found.get(key, {})
    return found


def snapshot(home):
    """Every file but Relembra's own."""
    ours = (locations.data_dir(), destination.file().parent)
    files = (f for f in home.rglob("*") if f.is_file() and not any(map(f.is_relative_to, ours)))
    return {str(file.relative_to(home)): file.read_bytes() for file in files}


@every_client
def test_a_first_install_adds_the_server_and_uninstall_leaves_no_trace_of_it(cli, home, client):
    assert "not installed" in cli("uninstall", client).out
    assert list(home.iterdir()) == []

    assert f"Created {home / FILES[client][0]}" in cli("install", client).out
    entry = servers(home, client)["relembra"]
    if client in ("opencode", "kilo"):
        assert (entry["type"], entry["command"]) == ("local", [PROGRAM, "mcp"])
    else:
        assert (entry["command"], entry["args"]) == (PROGRAM, ["mcp"])
    assert (home / FILES[client][0]).stat().st_mode & 0o077 == 0

    assert cli("uninstall", client).code == 0
    assert not [name for name, text in snapshot(home).items() if "relembra" in f"{name}{text}"]


@every_client
@pytest.mark.parametrize("saved", ["as it is", "on Windows"])
def test_other_entries_comments_and_layout_come_back_byte_for_byte(cli, home, client, saved):
    name, _, text = FILES[client]
    if saved == "on Windows":
        text = "\ufeff" + text.replace("\n", "\r\n")
    write(home, {name: text})
    theirs, before = servers(home, client), snapshot(home)

    first = cli("install", client)
    installed = snapshot(home)
    assert servers(home, client) == theirs | {"relembra": servers(home, client)["relembra"]}
    remaining = iter(installed[name].decode())
    assert all(character in remaining for character in text), "installing only inserts"
    assert installed[name].count(b"\r") in (0, installed[name].count(b"\n"))
    backup = Path(first.out.partition("Backup: ")[2].splitlines()[0])
    assert (backup / Path(name).name).read_bytes() == before[name]
    assert backup.stat().st_mode & 0o077 == 0

    assert "Already installed" in cli("install", client).out
    assert snapshot(home) == installed
    assert list(backup.parent.iterdir()) == [backup]

    cli("uninstall", client)
    assert snapshot(home)[name] == before[name]


@every_client
def test_a_dry_run_shows_our_entries_alone_and_writes_nothing(cli, home, client):
    name, _, text = FILES[client]
    write(home, {name: text})
    everything = set(home.rglob("*"))
    shown = cli("install", client, "--dry-run").out

    assert f"Would change {home / name}" in shown and PROGRAM in shown
    assert "s3cret" not in shown
    assert (set(home.rglob("*")), snapshot(home)) == (everything, {name: text.encode()})

    cli("install", client)
    installed = snapshot(home)
    assert "remove " in cli("uninstall", client, "--dry-run").out
    assert snapshot(home) == installed


@every_client
@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_a_malformed_file_is_reported_with_its_line_and_left_alone(cli, home, client, verb):
    name, _, text = FILES[client]
    before = snapshot(write(home, {name: text.replace("s3cret", "s3\ncret")}))
    done = cli(verb, client)

    assert done.code == 1
    assert f"{home / name} is malformed" in done.err and "line " in done.err
    assert snapshot(home) == before and not destination.file().exists()


@pytest.mark.parametrize(
    ("client", "name", "content", "cause"),
    [
        ("claude-code", SETTINGS, '{"hooks": {', "malformed"),
        ("claude-code", SETTINGS, "{} // why", "allows no comment"),
        ("claude-code", SETTINGS, '{"a": 1,}', "allows no trailing comma"),
        ("claude-code", SETTINGS, '{"hooks": []}', "hooks should be a set of named entries"),
        ("claude-code", SETTINGS, '{"hooks": {"Stop": {}}}', "hooks.Stop should be a list"),
        ("claude-code", SETTINGS, "[]", "one object"),
        ("claude-code", SETTINGS, "{}".encode("utf-16"), "not UTF-8"),
        ("claude-code", SETTINGS, "[" * 5000, "nested too deeply"),
        ("claude-code", f"{SETTINGS}/inside", "", "can't be read"),
        ("cursor", None, '{"mcpServers": {"relembra": {"url": "u"}}}', "Rename or remove it"),
        ("gemini", None, "{} /* open", "Unclosed comment"),
        ("codex", None, "mcp_servers = 3", "mcp_servers should be"),
        ("openclaw", ".clawdbot/clawdbot.json", "{}", "would hide"),
        ("openclaw", ".openclaw/clawdbot.json", "{}", "would hide"),
        ("openclaw", None, "{mcp: 'none'}", "mcp should be"),
        ("openclaw", None, "{plugins: {entries: {relembra: true}}}", "relembra should be"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_we_cannot_take_stops_the_whole_install(cli, home, client, name, content, cause):
    before = snapshot(write(home, {name or FILES[client][0]: content}))
    done = cli("install", client)

    assert (done.code, snapshot(home)) == (1, before)
    assert cause in done.err and "Nothing was changed" in done.err


@pytest.mark.parametrize("client", ["gemini", "codex"])
@pytest.mark.parametrize("text", ["", "\ufeff", " \r\n", "# later"])
def test_an_empty_file_is_like_none(cli, home, client, text):
    write(home, {FILES[client][0]: text if client == "codex" else text.replace("#", "//")})
    cli("install", client)
    assert list(servers(home, client)) == ["relembra"]


def test_another_tools_hooks_on_the_same_events_are_untouched(shop, home):
    theirs = [
        {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]},
        {"hooks": [{"type": "command", "command": "relembra-hook && say done"}]},
        {"hooks": [{"type": "command", "command": "/bin/not-relembra-hook"}, {"type": "prompt"}]},
    ]
    hooks = dict.fromkeys([*EVENTS, "PreToolUse"], theirs)
    text = json.dumps({"hooks": hooks, "model": "m"}, indent=2)
    write(home, {SETTINGS: text})
    relembra("save", "Deploys go out on Tuesdays")

    for _ in range(2):
        assert relembra("install", "claude-code").returncode == 0
    ours = {"hooks": [{"type": "command", "command": shlex.quote(HOOK), "timeout": 5}]}
    found = json.loads((home / SETTINGS).read_text())["hooks"]
    assert found == hooks | {event: [*theirs, ours] for event in EVENTS}

    assert relembra("uninstall", "claude-code").returncode == 0
    assert (home / SETTINGS).read_text() == text
    assert "Tuesdays" in relembra("get", 1).stdout


def test_our_hook_is_found_wherever_it_was_moved_to_and_kept_once(cli, home):
    old = {"type": "command", "command": "'/old place/relembra-hook'", "timeout": 9}
    lint = {"type": "command", "command": "lint"}
    write(home, {SETTINGS: json.dumps({"hooks": {"Stop": [{"hooks": [lint, old]}] * 2}})})

    cli("install", "claude-code")
    moved = old | {"command": shlex.quote(HOOK)}
    assert read(home / SETTINGS)["hooks"]["Stop"] == [{"hooks": [lint, moved]}, {"hooks": [lint]}]
    cli("uninstall", "claude-code")
    assert read(home / SETTINGS) == {"hooks": {"Stop": [{"hooks": [lint]}] * 2}}


def test_an_odd_folder_name_stays_text_in_the_shell_and_in_javascript(cli, home, tmp_path):
    folder = tmp_path / 'ação\'s "$(exit)" bin'
    write(folder, {"relembra": "", "relembra-hook": "#!/bin/sh\necho ran"})
    (folder / "relembra-hook").chmod(0o700)
    for client in ("claude-code", "opencode", "codex"):
        cli("install", client, program=folder / "relembra")

    line = read(home / SETTINGS)["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert subprocess.check_output(line, shell=True) == b"ran\n"
    plugin = (home / "config/opencode/plugins/relembra-hook.mjs").read_text()
    assert f"PROGRAM = {json.dumps(str(folder / 'relembra-hook'))};" in plugin
    assert servers(home, "codex")["relembra"]["command"] == str(folder / "relembra")


@pytest.mark.parametrize(
    ("client", "text"),
    [
        ("kiro", '{"mcpServers": {"relembra": {"command": "relembra", "args": ["mcp"], "t": 9}}}'),
        ("codex", '[mcp_servers.relembra]\ncommand = "relembra"\nargs = [\n"mcp",\n]\nt = 9 # why'),
        ("codex", 'mcp_servers = {relembra = {command = "relembra", args = ["mcp"], t = 9}}'),
        ("codex", '[mcp_servers]\nrelembra = {command = "relembra", args = ["mcp"], t = 9}'),
    ],
)
def test_what_a_person_added_to_our_entry_outlasts_another_install(cli, home, client, text):
    write(home, {FILES[client][0]: text})
    assert cli("install", client).code == 0
    entry = servers(home, client)["relembra"]
    assert (entry["command"], entry["t"]) == (PROGRAM, 9)
    cli("uninstall", client)
    assert servers(home, client) == {}


def test_uninstall_leaves_a_server_of_our_name_that_is_not_ours(cli, home):
    text = '{"mcpServers": {"relembra": {"url": "https://memory.example.com/mcp"}}}'
    before = snapshot(write(home, {".cursor/mcp.json": text}))
    assert "not installed" in cli("uninstall", "cursor").out
    assert snapshot(home) == before


def test_a_linked_file_keeps_its_link_and_mode_and_a_reader_never_sees_half(cli, home):
    real = write(home, {"dotfiles/mcp.json": PLAIN}) / "dotfiles/mcp.json"
    real.chmod(0o640)
    (home / ".cursor").mkdir()
    (link := home / ".cursor/mcp.json").symlink_to(real)
    with link.open(encoding="utf-8") as reader:
        cli("install", "cursor")
        assert reader.read() == PLAIN

    assert link.is_symlink() and "relembra" in read(real)["mcpServers"]
    assert (real.stat().st_mode & 0o777, list(real.parent.iterdir())) == (0o640, [real])


def test_a_read_only_file_undoes_the_files_before_it(cli, home):
    before = snapshot(write(home, {".claude.json": PLAIN, SETTINGS: "{}"}))
    (home / SETTINGS).chmod(0o444)
    assert "read-only" in cli("install", "claude-code").err
    assert snapshot(home) == before


@pytest.mark.parametrize("failing", range(6))
def test_a_full_disk_at_any_write_leaves_every_file_as_it_was(cli, home, monkeypatch, failing):
    before, writes = snapshot(write(home, {CLAW: JSON5})), iter(range(99))

    def fsync(_):
        if next(writes) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left on device. Nothing was changed" in cli("install", "openclaw").err
    assert snapshot(home) == before


def test_what_a_running_client_wrote_meanwhile_is_not_lost(home):
    plan = clients.plan_for("claude-code", wanted=True)
    before = snapshot(write(home, {SETTINGS: '{"model": "m"}'}))
    with pytest.raises(InstallError, match="changed meanwhile"), plan.applied():
        pass
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("client", "variable", "name"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("opencode", "OPENCODE_CONFIG_DIR", "plugins/relembra.js"),
        ("kilo", "KILO_CONFIG_DIR", "kilo.json"),
        ("openclaw", "OPENCLAW_STATE_DIR", "extensions/relembra/index.js"),
        ("openclaw", "OPENCLAW_HOME", CLAW),
        ("codex", "CODEX_HOME", "config.toml"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_a_client_that_was_moved_is_followed(cli, home, monkeypatch, client, variable, name):
    monkeypatch.setenv(variable, str(moved := home.with_name("moved")))
    cli("install", client)
    assert "relembra" in (moved / name).read_text()
    assert snapshot(home) == {}


def test_a_file_that_its_maker_does_not_vouch_for_gets_a_snippet(cli, home, monkeypatch):
    older = ".gemini/antigravity/mcp_config.json"
    write(home, {older: "{}"})
    monkeypatch.setenv("KIRO_HOME", str(home / "moved"))
    for client, name in (("antigravity", older), ("kiro", "moved/settings/mcp.json")):
        snippet = cli("install", client).out.partition(f"merge this into {home / name}:\n")[2]
        assert json.JSONDecoder().raw_decode(snippet)[0]["mcpServers"]["relembra"]["args"] == [
            "mcp"
        ]
    assert (home / older).read_text() == "{}" and not (home / "moved").exists()


def test_opencodes_entry_stays_in_whichever_file_has_it(cli, home):
    cli("install", "opencode")
    before = snapshot(write(home, {"config/opencode/opencode.jsonc": "{}"}))
    cli("install", "opencode")
    assert snapshot(home) == before
    cli("uninstall", "opencode")
    assert set(map(bytes.strip, snapshot(home).values())) == {b"{}"}


def test_openclaws_memory_slot_goes_back_to_the_plugin_that_had_it(cli, home):
    theirs = {"plugins": {"allow": ["notes"], "slots": {"memory": "notes"}}}
    write(home, {CLAW: json.dumps(theirs)})

    assert "replaces notes" in cli("install", "openclaw").out
    cli("install", "openclaw")
    plugins = read(home / CLAW)["plugins"]
    assert (plugins["slots"], plugins["allow"]) == ({"memory": "relembra"}, ["notes", "relembra"])

    cli("uninstall", "openclaw")
    assert read(home / CLAW) == theirs
    assert not (home / ".openclaw/extensions/relembra").exists()


@pytest.mark.parametrize("text", ["{$include: 'base.json5'}", "{plugins: {$include: 'p.json5'}}"])
def test_an_openclaw_config_in_several_files_gets_a_snippet(cli, home, text):
    write(home, {CLAW: text})
    shown = cli("install", "openclaw").out
    assert '"memory": "relembra"' in shown and "To finish" in shown
    assert (home / CLAW).read_text() == text
    assert (home / ".openclaw/extensions/relembra/index.js").exists()


@pytest.mark.parametrize(
    ("client", "name", "text", "note"),
    [
        ("claude-code", SETTINGS, '{"disableAllHooks": true}', "No hook will run"),
        ("codex", FILES["codex"][0], "features.hooks = false", "features.hooks off"),
        ("gemini", FILES["gemini"][0], '{"hooksConfig": {"enabled": false}}', "No hook will run"),
        ("gemini", FILES["gemini"][0], '{"hooksConfig": {"disabled": ["relembra"]}}', "disables"),
        ("openclaw", CLAW, "{plugins: {deny: ['relembra']}}", "won't load"),
    ],
)
def test_a_setting_that_would_silence_us_is_pointed_out(cli, home, client, name, text, note):
    write(home, {name: text})
    assert note in cli("install", client).out


@every_client
def test_the_server_is_told_whose_certificates_to_trust(cli, home, shop, client, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "team.pem")
    monkeypatch.setenv("SSL_CERT_DIR", f"~/certs{os.pathsep}more")
    cli("install", client)
    entry = servers(home, client)["relembra"]
    told = entry.get("env") or entry["environment"]
    assert told["SSL_CERT_FILE"] == str(shop.root / "team.pem")
    assert told["SSL_CERT_DIR"] == f"{home / 'certs'}{os.pathsep}{shop.root / 'more'}"
