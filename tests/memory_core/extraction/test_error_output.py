"""Of an output, the error stays whole and a printed file never does. The cases are invented."""

import pytest

from memory_core.extraction.error_match import similarity
from memory_core.extraction.error_output import as_error, errors_only
from memory_core.extraction.signatures import signature

FILES = [
    "DB_HOST=quokka.internal\nexport ON_ERROR='quokka failed: connection refused'\nERROR=quokka",
    "# Error: never commit quokka\nFAIL = quokka\nMSG=ValueError: quokka\nLEVEL=error quokka",
    "     1\tMSG=KeyError: quokka\n.env:2:HINT=cannot find quokka",
    "db:\n  host: quokka\n  on_error: cannot reach quokka\nname: quokka",
    '{"host": "quokka", "level": "error"}\n{\n  "hint": "TypeError: quokka",\n}',
    "-----BEGIN KEY-----\nquokka+AAAA/BBBB==\n-----END KEY-----",
    "name,salary\nquokka,9000\nSalários do quokka sobem em março",
    'def pay(quokka):\n    raise ValueError("quokka: unknown")',
    "diff --git a/a b/a\n@@ -1 +1 @@\n KeyError: quokka\n+ error: quokka is gone\nDone",
]
TRACES = [
    'Traceback (most recent call last):\n  File "/app/cart.py", line 3, in total\n'
    "    price = item[key]\nshop.NoPrice: item 7 has none",
    "E       assert 1 == 2\ntests/test_cart.py:9: AssertionError\n"
    "FAILED tests/test_cart.py::test_total - assert 1 == 2\n=== 1 failed in 0.1s ===",
    "TypeError: Cannot read properties of undefined (reading 'id')\n"
    "    at total (/app/cart.js:3:9)\n    at /app/index.js:8:1",
    'Exception in thread "main" java.lang.IllegalStateException: closed\n'
    "\tat shop.Cart.total(Cart.java:3)\nCaused by: java.io.IOException: broken\n\t... 3 more",
    "panic: runtime error: index out of range [3]\ngoroutine 1 [running]:\nmain.total(0x3)\n"
    "\t/app/cart.go:9 +0x1d",
    "thread 'main' panicked at src/main.rs:2:5:\nboom",
    "error[E0425]: cannot find value `total` in this scope\n --> src/main.rs:2:5",
    "cart.c:3:1: error: expected ';' before '}' token\nmake: *** [cart.o] Error 1",
    "npm ERR! code ERESOLVE\nnpm ERR! unable to resolve dependency tree",
    "./deploy.sh: line 4: psql: command not found",
    "fatal: not a git repository (or any of the parent directories): .git",
    'time=12:00 level=fatal msg="no route to the database"',
]
COMPLAINTS = [
    "docker: Cannot connect to the Docker daemon at unix:///run/d.sock.",
    "./deploy.sh: line 9: REGION: unbound variable",
    "cart.rb:3:in `total': undefined method `price' for nil (NoMethodError)",
    "Não foi possível conectar ao banco",
]


@pytest.mark.parametrize("error", TRACES + COMPLAINTS)
def test_a_file_before_an_error_is_left_out(error):
    assert [errors_only(f"Exit code 1\n{file}\n{error}") for file in FILES] == [error] * len(FILES)


# Rust writes a panic's two lines at once.
@pytest.mark.parametrize("error", [trace for trace in TRACES if "panicked" not in trace])
def test_so_is_one_within_or_after_a_trace(error):
    lines = error.split("\n")
    for file in FILES:
        for at in range(1, len(lines) + 1):
            assert "quokka" not in errors_only("\n".join([*lines[:at], file, *lines[at:]])), file


@pytest.mark.parametrize("error", TRACES)
def test_the_error_is_still_the_same_one(error):
    whole = f"Exit code 1\ncompiling\n{error}\nbye"

    kept, given = signature(errors_only(whole)), signature(whole)

    assert (kept.headline, kept.frames) == (given.headline, given.frames)
    assert similarity(kept, given) > 0.99


@pytest.mark.parametrize("file", FILES)
def test_a_failure_that_states_no_error_leaves_nothing(file):
    assert errors_only(f"Exit code 1\n{file}") == ""


def test_what_is_given_as_an_error_is_taken_for_one_less_its_settings():
    assert as_error("retries=0 is too few") == "retries=0 is too few"
    assert as_error("HOST=quokka\nthe cart\nstays empty") == "the cart\nstays empty"
