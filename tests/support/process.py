"""The installed `relembra` program, run as a user would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.loopback import eventually

PROGRAM = str(Path(sys.executable).with_name("relembra"))


def relembra(*arguments, typed="", **environment):
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        input=typed,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        env=os.environ | environment,
        timeout=120,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


class Server:
    def __init__(self, folder, **environment):
        self._log, self._environment, self.process = folder / "serve.log", environment, None
        self.is_up = False

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        print(self.log)
        assert "Traceback" not in self.log

    @property
    def log(self):
        return self._log.read_text()

    def launch(self):
        """Start it without waiting, and return how often it had started before."""
        self._log.touch()
        starts = self.log.count("/healthz")
        self.process = self.spawn(self._log, os.environ | self._environment)
        return starts

    def spawn(self, log, environment):
        with log.open("a") as file:
            command = [PROGRAM, "serve", "--port", "0"]
            return subprocess.Popen(command, env=environment, stdout=file, stderr=file)

    def start(self, *states):
        starts, states = self.launch(), {*states} or {"connected"}
        try:
            self.url = eventually(lambda: re.findall(r"http\S+/healthz", self.log)[starts:])[0]
            self.is_up = True
            eventually(lambda: set(self.health().json()["platforms"].values()) <= states, states)
        except BaseException:
            self.kill()
            print(self.log)
            raise
        return self

    def health(self):
        return httpx.get(self.url, timeout=30)

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            try:
                assert self.process.wait(40) == 0
            finally:
                self.kill()

    def kill(self):
        self.is_up = False
        self.process.kill()
        self.process.wait()
