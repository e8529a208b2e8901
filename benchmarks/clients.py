"""Runs two tasks in real coding agents, and checks what their scripted model is told.

Each client gets a scratch home, an empty environment and no key. Install them first:
npm install --prefix DIR @anthropic-ai/claude-code @openai/codex @google/gemini-cli
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from scripted_model import Call, Model

_RELEMBRA = str(Path(sys.executable).with_name("relembra"))
_DECISION = "Checkout deploys go out on Tuesdays"
_BROKEN, _MENDED = "rates = {}", "rates = {'discount_rate': 0}"
_FILES = {
    "cart.py": f"{_BROKEN}\nprint(rates['discount_' + 'rate'])\n",
    "check.py": "import cart\n",
    "report.py": "print('3 orders')\n",
}
_QUERY = {"query": "checkout deploys"}


@dataclass(frozen=True)
class Client:
    """`command` lacks only the prompt, and `hooks` is the file that `install` puts them in."""

    command: list[str]
    environment: dict[str, str]
    settings: dict[str, str]
    hooks: str
    shell: Callable[[str], Call]
    mending: list[Call]
    search: Call


def _claude_code(url: str, cart: str) -> Client:
    off = "AUTOUPDATER TELEMETRY ERROR_REPORTING".split()
    switches = [f"DISABLE_{name}" for name in off] + [
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
    ]
    allowed = "--allowedTools=Bash,Grep,Read,Edit,mcp__relembra"
    return Client(
        command=["claude", "--permission-mode=default", allowed, "-p"],
        environment={"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none"}
        | dict.fromkeys(switches, "1"),
        settings={},
        hooks=".claude/settings.json",
        shell=lambda command: ("Bash", {"command": command}),
        mending=[
            ("Grep", {"pattern": "rates"}),
            ("Read", {"file_path": cart}),
            ("Edit", {"file_path": cart, "old_string": _BROKEN, "new_string": _MENDED}),
        ],
        search=("mcp__relembra__memory_search", _QUERY),
    )


def _codex(url: str, _cart: str) -> Client:
    off = "apps plugins remote_plugin daemon_auto_start daemon_updates api_key_model_discovery"
    settings = [
        'model = "gpt-5.5"',
        'model_provider = "scripted"',
        f'model_providers.scripted = {{name = "scripted", base_url = "{url}/v1"}}',
        "check_for_update_on_startup = false",
        'web_search = "disabled"',
        "analytics.enabled = false",
        "feedback.enabled = false",
        'otel.metrics_exporter = "none"',
        *(f"features.{name} = false" for name in off.split()),
    ]
    patch = f"*** Begin Patch\n*** Update File: cart.py\n@@\n-{_BROKEN}\n+{_MENDED}\n*** End Patch"
    return Client(
        # The flag stands in for the person who would approve our hooks in `/hooks`.
        command=["codex", "exec", "--sandbox=workspace-write", "--dangerously-bypass-hook-trust"],
        environment={},
        settings={".codex/config.toml": "\n".join(settings)},
        hooks=".codex/hooks.json",
        shell=lambda command: ("exec_command", {"cmd": command}),
        mending=[
            ("exec_command", {"cmd": "grep -n rates *.py -H"}),
            ("exec_command", {"cmd": "cat cart.py"}),
            ("apply_patch", patch),
        ],
        search=("mcp__relembra.memory_search", _QUERY),
    )


def _gemini(url: str, _cart: str) -> Client:
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "tools": {"useRipgrep": False},
        "security": {"folderTrust": {"enabled": False}, "auth": {"selectedType": "gemini-api-key"}},
    }
    change = {"instruction": "Add the rate", "old_string": _BROKEN, "new_string": _MENDED}
    return Client(
        command=["gemini", "--model=gemini-2.5-flash", "--approval-mode=yolo", "-p"],
        environment={"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none"},
        settings={".gemini/settings.json": json.dumps(settings)},
        hooks=".gemini/settings.json",
        shell=lambda command: ("run_shell_command", {"command": command}),
        mending=[
            ("grep_search", {"pattern": "rates"}),
            ("read_file", {"file_path": "cart.py"}),
            ("replace", {"file_path": "cart.py"} | change),
        ],
        search=("mcp_relembra_memory_search", _QUERY),
    )


_CLIENTS = {"claude-code": _claude_code, "codex": _codex, "gemini": _gemini}


class Machine:
    """A scratch home with one repository, and nothing of the real environment but Node."""

    def __init__(self, scratch: Path, programs: Path) -> None:
        self.home, self.shop = scratch / "ana", scratch / "ana/shop"
        self.payloads = scratch / "payloads.jsonl"
        for folder in (self.shop, scratch / "bin", scratch / "tmp"):
            folder.mkdir(parents=True)
        (scratch / "bin/node").symlink_to(shutil.which("node") or sys.exit("Install Node first."))
        self.programs = programs
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(scratch / "tmp"),
            "PATH": f"{scratch / 'bin'}:/usr/bin:/bin",
        }

    def write(self, folder: Path, files: dict[str, str]) -> None:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def run(self, *command: str | Path) -> str:
        done = subprocess.run(
            command,
            cwd=self.shop,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Started here rather than by the hook, so that it is sure to end with the run."""
        with subprocess.Popen([_RELEMBRA, "local-server"], env=self.environment) as server:
            try:
                self.wait(lambda: any(self.home.glob(".local/share/relembra/agent/*/server.json")))
                yield
            finally:
                server.terminate()

    def wait(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 60
        while not ready():
            if time.monotonic() > deadline:
                sys.exit(self.run(_RELEMBRA, "doctor"))
            time.sleep(0.05)

    def listen(self, file: str) -> None:
        """Add a hook that keeps each payload, beside ours."""
        settings = json.loads((self.home / file).read_text())
        keep = f"(cat; echo) >> {shlex.quote(str(self.payloads))}"
        for groups in settings["hooks"].values():
            groups.append({"hooks": [{"type": "command", "command": keep}]})
        (self.home / file).write_text(json.dumps(settings))

    def task(self, client: Client, model: Model, prompt: str, script: list[Call]) -> list[str]:
        """What was new to the model at the prompt, and after each call."""
        self.write(self.shop, _FILES)
        model.script, model.heard = list(script), []
        self.run(self.programs / client.command[0], *client.command[1:], prompt)
        self.wait(lambda: not any(self.home.glob(".local/share/relembra/agent/*/*.jsonl")))
        pairs = zip([[], *model.heard], model.heard, strict=False)
        return [json.dumps(now[len(before) :]) for before, now in pairs]


def _story(machine: Machine, client: Client, model: Model) -> dict[str, bool]:
    missing = "python2" if shutil.which("python", path=machine.environment["PATH"]) else "python"
    report, check = client.shell(f"{missing} report.py"), client.shell("python3 check.py")
    script = [report, client.shell("python3 report.py"), check, *client.mending, check]
    prompt = "The cart check fails. Mend it, and tell me when checkout deploys go out."
    first = machine.task(client, model, prompt, [*script, client.search])
    second = machine.task(client, model, "Carry on", [report, check])
    hints = [heard.partition("[fix")[2] for heard in second]
    return {
        "a prompt gets the decision": _DECISION in first[0],
        "a new failure gets no hint": not any("[fix" in heard for heard in first),
        "an MCP search finds the decision": _DECISION in first[-1],
        "the next task is told to use python3": "python3" in hints[1],
        "the next task is told which file to edit": "cart.py" in hints[2],
    }


def _keep(machine: Machine, file: Path) -> None:
    """Write the payloads with neutral paths, and of Codex's transcripts only the commands."""
    payloads = [json.loads(line) for line in machine.payloads.read_text().split("\n") if line]
    transcripts = sorted(machine.home.glob(".codex/sessions/**/*.jsonl"))
    records = [json.loads(line) for path in transcripts for line in path.read_text().splitlines()]
    commands = [record for record in records if "exit_code" in record["payload"].get("item", {})]
    for payload in payloads:
        payload["transcript_path"] = f"{machine.home}/transcript.jsonl"
    for path, rows in ((file, payloads), (file.with_suffix(".transcript.jsonl"), commands)):
        if text := "".join(f"{json.dumps(row)}\n" for row in rows):
            text = text.replace(_RELEMBRA, "/home/ana/.local/bin/relembra")
            path.write_text(text.replace(str(machine.home), "/home/ana"))


def _try(name: str, programs: Path, keep: Path | None) -> bool:
    with TemporaryDirectory() as scratch, Model() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        machine = Machine(Path(scratch).resolve(), programs)
        client = _CLIENTS[name](model.url, str(machine.shop / "cart.py"))
        machine.environment |= client.environment
        native = {".config/relembra/config.toml": 'embedding_model = "native"\n'}
        machine.write(machine.home, client.settings | native)
        machine.run("git", "init", "-q")
        machine.run("git", "remote", "add", "origin", "https://example.com/team/shop.git")
        machine.run(_RELEMBRA, "save", _DECISION)
        machine.run(_RELEMBRA, "install", name)
        machine.listen(client.hooks)
        print(name, machine.run(programs / client.command[0], "--version").strip())
        with machine.serving():
            results = _story(machine, client, model)
        results["no hook failed"] = not any(machine.home.rglob("relembra/agent/failure.json"))
        if keep:
            _keep(machine, keep / f"{name}.jsonl")
        model.shutdown()
    for claim, holds in results.items():
        print(f"  {'ok' if holds else 'FAILED'}: {claim}")
    return all(results.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="the DIR that npm installed the clients in")
    parser.add_argument("--client", choices=_CLIENTS, action="append", help="default: all")
    parser.add_argument("--keep", type=Path, help="a folder for the payloads that they send")
    arguments = parser.parse_args()
    programs = arguments.prefix.resolve() / "node_modules/.bin"
    passed = [_try(name, programs, arguments.keep) for name in arguments.client or _CLIENTS]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
