"""Front ends leave connections, transactions and retries to the core, the queue and the workers."""

import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"][
    "contracts"
]
(FRONT_ENDS,) = (
    one["source_modules"] for one in CONTRACTS if one["name"].startswith("Front ends call verbs")
)


def reaches(source, *, may_retry=False):
    """The lines that take `.db`, open `ctx.read()` or `ctx.write()`, or retry."""
    barred = {"db", "retried"} | (set() if may_retry else {"retry_outages"})
    lines = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(attr="read" | "write") if ast.unparse(node.value).endswith("ctx"):
                lines.add(node.lineno)
            case ast.withitem(ast.Call(ast.Attribute(attr="read" | "write"), args=[]) as call):
                lines.add(call.lineno)
            case ast.Attribute(attr=name) | ast.alias(name=name) if name in barred:
                lines.add(node.lineno)
    return sorted(lines)


@pytest.mark.parametrize("name", FRONT_ENDS)
def test_a_front_end_never_reaches_the_database(name):
    path = ROOT / name.replace(".", "/")
    files = sorted(path.rglob("*.py")) or [path.with_suffix(".py")]
    # The bot's door rides out a failover for every platform.
    found = [
        f"{file.relative_to(ROOT)}:{line}"
        for file in files
        for line in reaches(file.read_text(encoding="utf-8"), may_retry=name == "bot.bot")
    ]
    assert found == []


@pytest.mark.parametrize(
    "source",
    [
        "call.ctx.read()",
        "with self._ctx.write() as connection: pass",
        "with viewer.write(): pass",
        "runtime.db.unit_of_work()",
        "runtime.retry_outages(work)",
        "from memory_core.context import retried",
    ],
)
def test_each_way_to_it_is_noticed(source):
    assert reaches(source) == [1]
