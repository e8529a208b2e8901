"""Cursor runs Claude Code's hooks beside its own, so one event may reach two of our processes."""

import time
from _blake2 import blake2b

from adapters.agents import private_files

# Long enough for the second hook to start after the first has used all its time.
_SECONDS = 10


def is_first(payload: bytes) -> bool:
    file, now = private_files.home() / "recent.json", time.time()
    digest = blake2b(payload, digest_size=8).hexdigest()
    with private_files.Lock(file.with_suffix(".lock"), 1):
        recent = {key: at for key, at in private_files.read(file).items() if now - at < _SECONDS}
        if digest in recent:
            return False
        private_files.write(file, recent | {digest: now})
    return True
