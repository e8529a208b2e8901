"""Where `relembra` and `relembra-hook` start.

It is outside our packages because a user's own `bot.py` or `adapters/` on PYTHONPATH would be
found in their place, before any code of ours could object.
"""

import os
import sys

# A search makes about 150,000.
_OBJECTS_AT_START = 250_000


def relembra() -> None:
    _search_pythonpath_last()
    _put_off_garbage_collection()
    # Otherwise numpy's idle threads spin, one to a core, as it loads and after each product.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    from adapters.cli.main import main

    main()


def hook() -> None:
    _search_pythonpath_last()
    from adapters.agents.hook import main

    main()


def _put_off_garbage_collection() -> None:
    """Imports make many objects and no garbage. Going over them took a fifth of a short command."""
    import atexit
    import gc

    usual = gc.get_threshold()

    def resume(*_: object) -> None:
        gc.set_threshold(*usual)
        gc.callbacks.remove(resume)

    gc.set_threshold(_OBJECTS_AT_START)
    gc.callbacks.append(resume)
    atexit.register(gc.freeze)


def _search_pythonpath_last() -> None:
    """It is not dropped, since Nix and `pip install --target` supply libraries through it."""
    if given := os.environ.get("PYTHONPATH"):
        ours = os.path.dirname(__file__)  # noqa: PTH120 (a user's pathlib.py would be imported)
        theirs = set(map(os.path.abspath, given.split(os.pathsep))) - {ours}
        sys.path.sort(key=lambda folder: folder in theirs)
