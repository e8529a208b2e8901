"""Where `relembra` and `relembra-hook` start.

It is outside our packages because a user's own `bot.py` or `adapters/` on PYTHONPATH would be
found in their place, before any code of ours could object.
"""

import os
import sys


def relembra() -> None:
    _search_pythonpath_last()
    from adapters.cli.main import main

    main()


def hook() -> None:
    _search_pythonpath_last()
    from adapters.agents.hook import main

    main()


def _search_pythonpath_last() -> None:
    """It is not dropped, since Nix and `pip install --target` supply libraries through it."""
    if given := os.environ.get("PYTHONPATH"):
        ours = os.path.dirname(__file__)  # noqa: PTH120 (a user's pathlib.py would be imported)
        theirs = set(map(os.path.abspath, given.split(os.pathsep))) - {ours}
        sys.path.sort(key=lambda folder: folder in theirs)
