"""OpenCode as a language model. It is an agent with a shell, so every tool is denied."""

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from memory_core import platform_config
from memory_core.config import Config
from memory_core.llm import reasoning
from memory_core.llm.provider import Caveat, ProviderError
from memory_core.openai_client import masked

_AGENT = "relembra-summary"
_DENY_ALL = {"*": "deny"}
_DISABLED = (
    "PROJECT_CONFIG",
    "CLAUDE_CODE",
    "EXTERNAL_SKILLS",
    "DEFAULT_PLUGINS",
    "AUTOUPDATE",
    "LSP_DOWNLOAD",
)
_OUR_SECRETS = ("RELEMBRA_", *(f"{name.upper()}_" for name in platform_config.NAMES))


class OpenCode:
    context_tokens = 32_000
    answer_tokens = 1000

    def __init__(self, config: Config, model: str) -> None:
        self.name = f"OpenCode ({model})"[:200]
        self._model, self._config = model, config

    def complete(self, instructions: str, prompt: str, *, prose: bool = False) -> str:
        options = ["--pure", "--format", "json", "--agent", _AGENT, "--title", "summary"]
        with (
            TemporaryDirectory() as folder,
            self._start([*options, "-m", self._model], Path(folder), instructions) as process,
        ):
            try:
                output, _ = process.communicate(prompt, timeout=self._config.opencode_timeout)
            except subprocess.TimeoutExpired:
                _stop(process)
                raise ProviderError("it did not answer in time", "unreachable") from None
        try:
            events = [json.loads(line) for line in output.split("\n") if line.startswith("{")]
            reply = "".join(event["part"]["text"] for event in events if event["type"] == "text")
            errors = [event["error"] for event in events if event["type"] == "error"]
            said = " ".join(error.get("data", {}).get("message") or str(error) for error in errors)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ProviderError("its output was malformed") from None
        if process.returncode or errors:
            raise ProviderError(f"it failed, with status {process.returncode}", said=masked(said))
        return reasoning.split(reply, prompt)[0]

    def caveats(self) -> Iterator[Caveat]:
        return iter(())

    def close(self) -> None:
        pass

    def _program(self) -> str:
        if program := shutil.which(self._config.opencode_command):
            return str(Path(program).absolute())
        raise ProviderError(f"there is no program named {self._config.opencode_command}")

    def _start(self, options: list[str], folder: Path, instructions: str) -> subprocess.Popen[str]:
        # Denied at the top too: an agent that OpenCode doesn't know falls back to its default one.
        agent = {"mode": "primary", "prompt": instructions, "permission": _DENY_ALL}
        settings = {"permission": _DENY_ALL, "share": "disabled", "agent": {_AGENT: agent}}
        environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(_OUR_SECRETS)},
            **{f"OPENCODE_DISABLE_{feature}": "1" for feature in _DISABLED},
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "OPENCODE_PERMISSION": json.dumps(_DENY_ALL),
            # It keeps every prompt in its database, which no purge of ours would reach.
            "OPENCODE_DB": str(folder / "opencode.db"),
            "PWD": str(folder),
        }
        try:
            return subprocess.Popen(
                [self._program(), "run", *options],
                cwd=folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise ProviderError(f"it could not be started ({error.strerror})") from None


def _stop(process: subprocess.Popen[str]) -> None:
    """Its launcher starts the real program as a child, so the whole group has to go."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
