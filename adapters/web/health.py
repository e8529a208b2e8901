"""Whether this process can do its work."""

from collections.abc import Callable, Mapping
from typing import Literal

from pydantic import BaseModel

from memory_core.errors import DatabaseError
from memory_core.runtime import Runtime


class Health(BaseModel):
    status: Literal["ok", "degraded", "down"]
    platforms: dict[str, str]
    failing: list[str]


def check(runtime: Runtime, states: Mapping[str, str], troubles: Callable[[], set[str]]) -> Health:
    now = dict(states)
    try:
        failing = sorted({*runtime.failing_parts(), *troubles()})
    except DatabaseError:
        failing = ["database"]
    if "database" in failing:
        return Health(status="down", platforms=now, failing=["database"])
    well = not failing and all(state in ("connected", "standby") for state in now.values())
    return Health(status="ok" if well else "degraded", platforms=now, failing=failing)
