"""The installed plugins in Node, against the real hook and server.

The calls have the shapes that the clients give them in test_real_clients.py.
"""

import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from adapters.agents import destination, private_files, spool
from tests.conftest import missing
from tests.support.loopback import eventually
from tests.support.paths import ROOT
from tests.support.repositories import write

PROMPT = "When do checkout deploys go out?"
ERROR = "KeyError: 'discount_rate'"
CONTENT = "a-line-of-the-file"


class OpenCode:
    name, plugin = "opencode", "config/opencode/plugins/relembra.js"

    def prompt(self, text):
        typed = {"id": "prt_1", "messageID": "msg_1", "type": "text", "text": text}
        return ["chat.message", {"sessionID": "s"}, {"parts": [typed]}]

    def told(self, call):
        return "".join(part["text"] for part in call["given"][1]["parts"][1:] if part["synthetic"])

    def tool(self, name, args, output="", **metadata):
        result = {"output": output, "metadata": metadata}
        return ["tool.execute.after", {"sessionID": "s", "tool": name, "args": args}, result]

    def shell(self, code, output="", **args):
        return self.tool("bash", {"command": "make check"} | args, output, exit=code)

    def edit(self, file):
        return self.tool("edit", {"filePath": file, "newString": CONTENT}, CONTENT)

    def patch(self, text):
        return self.tool("apply_patch", {"patchText": text})

    def thrown(self, name, args, error):
        state = {"status": "error", "input": args, "error": error}
        part = {"type": "tool", "sessionID": "s", "tool": name, "state": state}
        return ["event", {"event": {"type": "message.part.updated", "properties": {"part": part}}}]

    def refused(self):
        return self.thrown("bash", {"command": "make check"}, "Error: permission was refused")

    def end(self):
        return ["event", {"event": {"type": "session.idle", "properties": {"sessionID": "s"}}}]


class OpenClaw:
    name, plugin = "openclaw", ".openclaw/extensions/relembra/index.js"

    def prompt(self, text):
        context = {"sessionId": "s", "workspaceDir": str(Path.cwd())}
        return ["before_prompt_build", {"prompt": text, "messages": []}, context]

    def told(self, call):
        return (call["returned"] or {}).get("prependContext", "")

    def tool(self, name, params, **outcome):
        return [
            "after_tool_call",
            {"toolName": name, "params": params, **outcome},
            {"sessionId": "s"},
        ]

    def shell(self, code, output="", **params):
        result = {"details": {"exitCode": code, "aggregated": output}}
        return self.tool("exec", {"command": "make check"} | params, result=result)

    def edit(self, file):
        return self.tool("write", {"path": file, "content": CONTENT}, result={"content": CONTENT})

    def patch(self, text):
        return self.tool("apply_patch", {"input": text})

    def thrown(self, name, params, error):
        return self.tool(name, params, error=error)

    def refused(self):
        return self.thrown("exec", {"command": "make check"}, "Error: permission was refused")

    def end(self):
        return ["agent_end", {"success": True}, {"sessionId": "s"}]


@pytest.fixture(params=[OpenCode(), OpenClaw()], ids=lambda host: host.name)
def host(request):
    return request.param


def drive(host, *calls):
    node = shutil.which("node") or missing("Node.js is not installed")
    plugin = Path.home() / host.plugin
    # OpenCode runs on Bun, which needs no telling that a .js file is a module.
    if host.name == "opencode":
        write(plugin.parent, {"package.json": '{"type": "module"}'})
    done = subprocess.run(
        [node, Path(__file__).with_name("drive.mjs"), plugin],
        input=json.dumps(calls),
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def spooled():
    folder = destination.folder(destination.team())
    return [event for part in spool.parts(folder) for event in spool.read(part)]


def test_a_prompt_gets_memories_and_fail_edit_pass_teaches_a_fix(host, team, shop, server):
    team.install(host.name)
    shop.write({"cart.py": CONTENT})
    failure = host.shell(1, f"PGPASSWORD=exemplo123\n{ERROR}")
    calls = drive(
        host, host.prompt(PROMPT), failure, host.edit("cart.py"), host.shell(0), host.end()
    )

    assert "on Tuesdays" in host.told(calls[0])
    assert "cart.py" in eventually(lambda: team.fixes(ERROR), "the fix")
    assert b"exemplo123" not in server.stored() and CONTENT.encode() not in server.stored()

    (asked,) = drive(host, host.prompt(f"I get {ERROR}"))
    assert "cart.py" in host.told(asked)
    if host.name == "opencode":
        for status in (1, 0):
            again = host.shell(status, ERROR)
            again[1]["sessionID"] = f"later-{status}"
            (failed,) = drive(host, again)
            assert "cart.py" in failed["given"][1]["output"].partition(ERROR)[2]


def test_tool_calls_become_paths_and_only_a_finished_command_counts(host, team, shop):
    team.install(host.name)
    shop.write({"it's here/notes.md": "", "a.py": "", "b.py": ""})
    patch = f"*** Begin Patch\n*** Update File: a.py\n+{CONTENT}\n*** Add File: b.py\r\n"
    # Without the flusher, which these would start, events stay in the spool to be read.
    with private_files.Lock(destination.folder(destination.team()) / spool.FLUSH_LOCK):
        drive(
            host,
            host.prompt("ok"),
            host.patch(patch),
            host.shell(0, CONTENT, command="cat notes.md", workdir=str(shop.root / "it's here")),
            host.shell(None, ERROR),
            host.refused(),
            host.tool("constructor", {"path": "a.py"}),
            host.thrown("edit", {"path": "a.py"}, f"Could not find {CONTENT}"),
            host.thrown("webfetch", {}, "Error: status 500"),
            host.shell(0, ERROR, command="make check | tail"),
        )
    facts = [(e["tool"], e.get("files"), e.get("edited"), e.get("error")) for e in spooled()]
    assert facts == [
        ("Edit", ["a.py"], True, None),
        ("Edit", ["b.py"], True, None),
        ("Bash", ["it's here/notes.md"], None, None),
        ("constructor", None, None, None),
        ("Edit", None, None, None),
        ("webfetch", None, None, "Error: status 500"),
        ("Bash", None, None, ERROR),
    ]


def test_a_repository_that_is_not_enabled_is_not_heard_from(host, team, shop, cli):
    team.install(host.name)
    cli("projects", "disable")
    calls = drive(host, host.prompt(PROMPT), host.edit("cart.py"), host.shell(1, ERROR))
    assert (host.told(calls[0]), spooled()) == ("", [])


@pytest.mark.parametrize("hook", [None, "echo '{\"half'", "exit 2", "exec sleep 600"])
def test_a_hook_that_is_gone_broken_or_stuck_does_not_break_the_client(host, cli, tmp_path, hook):
    folder = write(tmp_path / "bin", {"relembra": "", "relembra-hook": f"#!/bin/sh\n{hook}"})
    cli("install", host.name, program=folder / "relembra")
    (folder / "relembra-hook").chmod(0o700)
    if hook is None:
        shutil.rmtree(folder)
    plugin = (Path.home() / host.plugin).with_name("relembra-hook.mjs")
    plugin.write_text(plugin.read_text().replace("PATIENCE_MS = 5000", "PATIENCE_MS = 200"))
    work = [host.prompt("x" * 300_000), host.shell(1, ERROR), host.tool("read", None), host.end()]
    odd = [[name, None, None] for name, *_ in work]

    calls = drive(host, *work, *odd)
    assert calls == [{"returned": None, "given": given} for _, *given in work + odd]


def test_the_plugins_are_in_the_wheel(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    plugins = list((ROOT / "adapters/agents/plugins").iterdir())
    with zipfile.ZipFile(wheel) as built:
        shipped = [built.read(file.relative_to(ROOT).as_posix()) for file in plugins]
    assert plugins and shipped == [file.read_bytes() for file in plugins]
