import pytest
from sqlalchemy import select, update

from memory_core import InvalidInputError
from memory_core.store.tables import fixes
from tests.support.graphs import NOW, later, names, weights

TRACE = """Traceback (most recent call last):
  File "/home/rui/shop/src/auth.py", line 88, in login
    token = body["token"]
KeyError: 'token'"""


@pytest.mark.parametrize(
    "asked", ["KeyError: 'token'", TRACE, "tô tomando `KeyError: 'token'` no login, alguém viu?"]
)
def test_a_fix_is_found_from_the_line_the_trace_or_the_talk(brain, asked):
    brain.resolve("KeyError: 'token'", files=["./src/auth.py"], note="read it from the header")

    (fix,) = brain.fixes(asked)

    assert (fix.files, fix.note) == (("src/auth.py",), "read it from the header")
    assert 0.7 < fix.confidence <= 0.85
    assert names(brain.recall(asked))[0] == "src/auth.py"


def test_errors_do_not_collide(brain):
    brain.resolve("ModuleNotFoundError: No module named 'numpy'", files=["requirements.txt"])
    brain.resolve("panic: assignment to entry in nil map", files=["cache.go"])
    brain.resolve("java.lang.OutOfMemoryError: Java heap space", files=["jvm.options"])

    for other in (
        "ModuleNotFoundError: No module named 'billing.tax'",
        "where is the pricing page",
        "chat room is closed",
    ):
        assert (brain.fixes(other), brain.recall(other)) == ([], [])


def test_the_latest_fix_and_this_projects_come_first_and_a_repeat_adds_none(brain):
    brain.resolve(TRACE, note="old", at=NOW)
    brain.resolve(TRACE, note="new", at=later(days=1))
    brain.resolve(TRACE, note="elsewhere", project="intranet", at=later(days=2))
    assert [fix.note for fix in brain.fixes(TRACE, project="shop")] == ["new", "old", "elsewhere"]

    brain.resolve(TRACE, note="old", at=later(days=3))

    assert [fix.note for fix in brain.fixes(TRACE)] == ["old", "elsewhere", "new"]


def test_resolving_wires_the_error_to_its_files(ctx, brain):
    brain.resolve(TRACE, files=["src/auth.py"], at=NOW)

    assert weights(ctx, "src/auth.py") == {"KeyError: 'token'": 0.895}


def test_a_fix_needs_a_file_or_a_note(brain):
    with pytest.raises(InvalidInputError, match="files that fixed it, or a note"):
        brain.resolve("KeyError: 'token'", note=" ")


PYTHON = 'Traceback (most recent call last):\n  File "{0}.py", line 3, in {0}\n    go()\n'


@pytest.mark.parametrize(
    "trace",
    [
        PYTHON + "IndexError: list index out of range",
        PYTHON + "AttributeError: 'NoneType' object has no attribute 'get'",
        "TypeError: Cannot read properties of undefined (reading 'id')\n    at {0} (/a/{0}.js:1:2)",
        "java.lang.NullPointerException\n\tat com.acme.{0}.run({0}.java:12)",
        "panic: runtime error: invalid memory address or nil pointer dereference\n\n"
        "goroutine 1 [running]:\nmain.{0}()\n\t/app/{0}.go:12 +0x1d",
        "thread 'main' panicked at src/{0}.rs:4:5:\ncalled `Option::unwrap()` on a `None` value",
    ],
)
def test_a_stock_error_is_the_same_only_in_the_same_place(brain, trace):
    brain.resolve(trace.format("cart"), note="check first")

    for setting in ("{}", "look at this:\n```\n{}\n```"):
        assert len(brain.fixes(setting.format(trace.format("cart")))) == 1
        assert brain.fixes(setting.format(trace.format("login"))) == []


def test_an_error_is_known_without_its_line_breaks_or_its_class(brain):
    brain.resolve(TRACE, note="header")
    brain.resolve("ModuleNotFoundError: No module named 'numpy'", note="pip")

    assert [fix.note for fix in brain.fixes(" ".join(TRACE.split()))] == ["header"]
    assert [fix.note for fix in brain.fixes("deu No module named 'numpy', alguém viu?")] == ["pip"]


def test_an_earlier_releases_fix_matches_by_todays_rules_and_is_then_stored_so(ctx, brain):
    error = "Bind for 0.0.0.0:{} failed: port is already allocated"
    brain.resolve(error.format(8081), files=["compose.yml"], note="stop the old stack")
    earlier = {"headline": error.format(8081), "tokens": ["bind", "for", "#"], "frames": []}
    with ctx.write() as connection:
        today = connection.execute(select(fixes.c.guard, fixes.c.signature)).one()
        connection.execute(update(fixes).values(guard="f" * 32, signature=earlier))

    def notes():
        return [[fix.note for fix in brain.fixes(error.format(port))] for port in (8081, 9217)]

    assert notes() == [["stop the old stack"], []]
    brain.resolve(error.format(8081), files=["compose.yml"], note="stop the old stack")
    brain.decay()

    assert notes() == [["stop the old stack"], []]
    assert list(weights(ctx, "compose.yml")) == [error.format(8081)]
    with ctx.read() as connection:
        assert connection.execute(select(fixes.c.guard, fixes.c.signature)).one() == today


def test_an_error_is_found_among_more_of_its_kind_than_are_compared(brain):
    names = [first + second for first in ("kiln", "loom") for second in "abcdefghijklmnopqrst"]
    for name in names:
        brain.resolve(f"ModuleNotFoundError: No module named '{name}'", note=name)

    assert [fix.note for fix in brain.fixes("No module named 'kilna'")] == ["kilna"]
