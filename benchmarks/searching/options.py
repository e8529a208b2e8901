"""What the two commands share: reading a count, and ending with a message instead of a trace."""

import sys
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from memory_core import RelembraError

from .beir import BenchmarkError


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"give a whole number from 1 up, not {text!r}")
    return int(text)


def require(module: str, purpose: str) -> None:
    """Called before the run, so that nothing is found missing minutes into it."""
    if not find_spec(module):
        raise BenchmarkError(
            f"{purpose} needs {module}, which is not installed. Run scripts/benchmark, which "
            "installs it, or leave that part out (see --help)."
        )


@contextmanager
def explaining() -> Iterator[None]:
    try:
        yield
    except (BenchmarkError, RelembraError) as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Can't use {error.filename}: {error.strerror}." if error.filename else str(error))
