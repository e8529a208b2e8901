"""An editor that hands Claude Code's events to the installed `relembra-hook`."""

import json
import os
import subprocess
from pathlib import Path

from adapters.agents import private_files
from tests.support.loopback import eventually
from tests.support.process import PROGRAM

HOOK = str(Path(PROGRAM).with_name("relembra-hook"))


def hook(typed, *arguments, **environment):
    done = subprocess.run(
        [HOOK, *arguments],
        input=typed,
        capture_output=True,
        env=os.environ | environment,
        timeout=120,
    )
    assert done.returncode == 0
    return done


class Editor:
    """One session in `root`. Each method returns what the model was told, or ""."""

    def __init__(self, root, session="s1", **environment):
        self.root, self.session, self.environment = Path(root), session, environment

    def event(self, name, **fields):
        return {"hook_event_name": name, "session_id": self.session, "cwd": str(self.root)} | fields

    def send(self, name, **fields):
        done = hook(json.dumps(self.event(name, **fields)).encode(), **self.environment)
        assert done.stderr == b""
        if not done.stdout:
            return ""
        output = json.loads(done.stdout)["hookSpecificOutput"]
        assert output["hookEventName"] == name
        return output["additionalContext"]

    def prompts(self, prompt):
        return self.send("UserPromptSubmit", prompt=prompt)

    def uses(self, tool, response=None, **given):
        return self.send("PostToolUse", tool_name=tool, tool_input=given, tool_response=response)

    def reads(self, name):
        return self.uses("Read", file_path=str(self.root / name))

    def edits(self, name):
        return self.uses("Edit", file_path=str(self.root / name))

    def runs(self, command, output=""):
        return self.uses("Bash", {"stdout": output, "stderr": ""}, command=command)

    def fails(self, command, output):
        given, error = {"command": command}, f"Exit code 1\n{output}"
        return self.send("PostToolUseFailure", tool_name="Bash", tool_input=given, error=error)

    def stops(self):
        """End the turn, and wait until its events have left."""
        self.send("Stop")
        variables = os.environ | self.environment
        home = Path(variables["XDG_DATA_HOME"], "relembra", "agent")
        eventually(lambda: not any(home.glob("*/*.jsonl")), "the spool to empty")
        eventually(lambda: not any(map(private_files.is_locked, home.glob("*/flush.lock"))))
