"""What this machine keeps of a work session to tell what cured an error. None of it is sent.

That is the files that were edited, and each failure that is still open with what was tried since.
"""

import time
from binascii import crc32
from pathlib import Path

from adapters.agents import private_files
from adapters.agents.tool_calls import Call
from memory_core.locations import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from adapters.agents.shell import Run

# A pass that comes this long after a failure says little about it.
_PATIENCE = 2 * 3600
_MAX_EDITED = 200
_MAX_OPEN = 8


def follow(project: Project, session: str, call: Call, run: "Run | None") -> "list[dict[str, Any]]":
    """Fill in the error of `call`, and return the trials that it completes."""
    name = crc32(f"{session}\0{project.key}".encode(errors="replace"))
    file = private_files.home() / "tries" / f"{name:08x}.json"
    trials: list[dict[str, Any]] = []
    if run:
        from adapters.agents import outcomes

        outcome = outcomes.read(run, project.key)
        call.error = outcome.error
    is_new = not file.exists()
    if is_new and not (call.edited or call.error):
        return []
    with private_files.Lock(file.with_name("lock"), 1):
        kept, now = private_files.read(file), time.time()
        failures = [one for one in kept.get("failures", []) if now - one["at"] < _PATIENCE]
        edited = kept.get("edited", [])
        if not (call.edited or call.error or failures):
            return []
        if call.edited:
            edited = [*dict.fromkeys([*edited, *call.files])][-_MAX_EDITED:]
            for failure in failures:
                failure["edits"] = [*dict.fromkeys([*failure["edits"], *call.files])][-_MAX_EDITED:]
        if run and (failures or call.error) and not outcome.is_void:
            from adapters.agents import cures
            from adapters.agents.failures import Failure

            before = [*map(Failure.load, failures)]
            after, trials = cures.advance(project, before, edited, run, outcome)
            failures = [failure.dump() for failure in after]
        private_files.write(file, {"edited": edited, "failures": failures[-_MAX_OPEN:]})
        if is_new:
            _expire(file.parent, now)
    return trials


def _expire(folder: Path, now: float) -> None:
    for file in folder.iterdir():
        if file.suffix == ".json" and now - file.stat().st_mtime > _PATIENCE:
            file.unlink(missing_ok=True)
