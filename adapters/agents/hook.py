"""The `relembra-hook` program. It ends with 0, and in time, whatever happens."""

import _thread
import gc
import os
import sys
import time

# The installers tell each client to wait for 5 seconds.
DEADLINE_SECONDS = 4

_USAGE = """\
relembra-hook reads one hook event of a coding agent, as JSON, on standard input.
It answers in JSON, or with --plain in text.
`relembra install CLIENT` sets it up, and `relembra doctor` says how it fares.
"""


def main() -> None:
    try:
        _run(sys.argv[1:])
    except Exception as error:
        from adapters.agents import handlers

        handlers.note_failure(error)
    finally:
        # Any other status shows in the editor, and 2 erases the prompt. This also skips the
        # interpreter's slow clean-up, and threads that still wait for a server.
        os._exit(0)


def _run(arguments: list[str]) -> None:
    if arguments == ["--flush"]:
        # The editor may wait for every pipe that we inherited to close.
        os.closerange(3, 4096)
        from adapters.agents import destination, flushing

        flushing.flush(destination.team(), warm=True)
        return
    if len(arguments) == 2 and arguments[0] == "--index":
        os.closerange(3, 4096)
        from pathlib import Path

        from adapters.agents import listing

        listing.index(Path(arguments[1]))
        return
    if "--help" in arguments or os.isatty(0):
        os.write(1, _USAGE.encode())
        return
    _thread.start_new_thread(_give_up, ())
    gc.disable()
    from adapters.agents import handlers

    if answer := handlers.answer(sys.stdin.buffer.read(), plain="--plain" in arguments):
        sys.stdout.buffer.write(answer)
        sys.stdout.buffer.flush()


def _give_up() -> None:
    time.sleep(DEADLINE_SECONDS)
    os._exit(0)
