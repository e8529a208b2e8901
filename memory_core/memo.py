"""Memoisation for one piece of work, such as a job, so that no text outlasts it in a cache.

It also lets a long text be analysed before the write lock is taken: the same calls, made again
under the lock, cost nothing.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# In characters. Analysing a shorter text takes a few milliseconds at most.
LONG_TEXT = 4000

_results: ContextVar[dict[object, Any] | None] = ContextVar("results", default=None)


@contextmanager
def scope() -> Iterator[None]:
    """Within another, it is part of that one."""
    outer = _results.get()
    token = _results.set({} if outer is None else outer)
    try:
        yield
    finally:
        _results.reset(token)


def is_in_scope() -> bool:
    return _results.get() is not None


def memoised(function: Callable[P, T]) -> Callable[P, T]:
    """For a pure function whose result no caller changes. Outside a `scope` it is just called."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        if (results := _results.get()) is None:
            return function(*args, **kwargs)
        key = (function, args, *kwargs.items())
        if key not in results:
            results[key] = function(*args, **kwargs)
        result: T = results[key]
        return result

    return call


def cached(
    entries: int, longest: int = LONG_TEXT
) -> Callable[[Callable[[str], T]], Callable[[str], T]]:
    """`lru_cache` for what must outlast a job, bounded in size too: a longer text is `memoised`."""

    def decorate(function: Callable[[str], T]) -> Callable[[str], T]:
        short, long = lru_cache(entries)(function), memoised(function)
        return wraps(function)(lambda text: short(text) if len(text) <= longest else long(text))

    return decorate
