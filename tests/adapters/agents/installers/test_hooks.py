"""Our hooks in Codex, Gemini CLI, Cursor and Kiro, and what `doctor` says of them."""

import json
import shlex

import pytest

from adapters.cli.diagnose.hooks import examine
from tests.support.editor import HOOK
from tests.support.process import relembra
from tests.support.repositories import write

OURS = {"type": "command", "command": shlex.quote(HOOK), "timeout": 5}
LINT = {"type": "command", "command": "lint"}
# Each client's file and events, someone else's entry under an event, and ours.
HOOKS = {
    "codex": (
        ".codex/hooks.json",
        "SessionStart UserPromptSubmit PostToolUse Stop",
        {"matcher": "Bash", "hooks": [LINT]},
        {"hooks": [OURS]},
    ),
    "gemini": (
        ".gemini/settings.json",
        "SessionStart BeforeAgent AfterTool AfterAgent",
        {"hooks": [LINT]},
        {"hooks": [OURS | {"name": "relembra", "timeout": 5000}]},
    ),
    "cursor": (
        ".cursor/hooks.json",
        "sessionStart beforeSubmitPrompt postToolUse postToolUseFailure preCompact stop",
        LINT,
        OURS,
    ),
}


def findings(client):
    return [(one.level, f"{one.detail} {one.cure}") for one in examine() if client in one.detail]


@pytest.mark.parametrize("client", HOOKS)
def test_our_hooks_come_and_go_beside_other_peoples(cli, home, client):
    name, events, theirs, ours = HOOKS[client]
    first, *others = events.split()
    version = {"version": 1} if client == "cursor" else {}
    plain = json.dumps(version | {"hooks": {first: [theirs]}}, indent=2)
    text = plain if client == "codex" else f"// Mine\n{plain}"
    write(home, {name: text})

    cli("install", client)
    assert "Already installed" in cli("install", client).out
    found = json.loads((home / name).read_text().removeprefix("// Mine"))["hooks"]
    assert found == {first: [theirs, ours]} | {event: [ours] for event in others}

    cli("uninstall", client)
    assert (home / name).read_text() == text


def test_cursors_file_always_has_the_keys_that_it_requires(cli, home):
    cli("install", "cursor")
    cli("uninstall", "cursor")
    assert json.loads((home / ".cursor/hooks.json").read_text()) == {"version": 1, "hooks": {}}


def test_kiro_gets_a_file_of_hooks_that_answer_in_text(cli, home):
    write(home, {".kiro/hooks/lint.json": "{}"})
    cli("install", "kiro")
    written = json.loads((home / ".kiro/hooks/relembra.json").read_text())
    triggers = [hook["trigger"] for hook in written["hooks"]]
    assert triggers == ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"]
    [line] = {hook["action"]["command"] for hook in written["hooks"]}
    assert (written["version"], shlex.split(line)) == ("v1", [HOOK, "--plain"])

    cli("uninstall", "kiro")
    assert [file.name for file in (home / ".kiro/hooks").iterdir()] == ["lint.json"]


def test_codexs_hooks_wait_for_the_users_trust(cli, home):
    assert "type /hooks in Codex" in cli("install", "codex").out
    [(level, said)] = findings("codex")
    assert level == "warning" and "/hooks" in said

    with (home / ".codex/config.toml").open("a") as config:
        for event in ("session_start", "user_prompt_submit", "post_tool_use", "stop"):
            place = f"{home}/.codex/hooks.json:{event}:0:0"
            config.write(f'[hooks.state."{place}"]\ntrusted_hash = "sha256:0"\n')
    assert [level for level, _ in findings("codex")] == ["ok"]
    assert "/hooks" not in cli("install", "codex").out


def test_doctor_asks_for_another_install_where_the_hooks_are_missing(cli, home):
    write(home, {".gemini/settings.json": "{ malformed"})
    assert list(examine()) == []
    cli("install", "cursor")
    assert "Hooks: cursor is set up" in relembra("doctor").stdout

    (home / ".cursor/hooks.json").unlink()
    [(level, said)] = findings("cursor")
    assert level == "warning" and "hooks.json" in said and "`relembra install cursor`" in said
