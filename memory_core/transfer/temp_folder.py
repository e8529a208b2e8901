"""A temporary folder for an upload or an archive's files, whose secrets are not masked yet."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

PREFIX = "relembra-import-"

# Its standard input closes when this process ends, even by SIGKILL, which no handler here outlives.
_REMOVE_AT_EOF = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], True)"


@contextmanager
def folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix=PREFIX) as name:
        remover = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _REMOVE_AT_EOF, name],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        with remover:
            try:
                yield Path(name)
            finally:
                remover.kill()
