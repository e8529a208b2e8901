import pytest

from adapters.terminal.lines import joined


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("one\nnext", "one"),
        ("one \\\n\\\nthree\nnext", "one\n\nthree"),
        ("it is in C:\\logs\\\nnext", "it is in C:\\logs\\"),
        ('"""run:\n  make \\\n:in x\n"""\nnext', "run:\n  make \\\n:in x\n"),
        ('"""one"""\nnext', "one"),
    ],
)
def test_a_message_takes_its_own_lines_and_no_more(typed, message):
    lines = iter(typed.splitlines(keepends=True))

    assert (joined(next(lines), lines), list(lines)) == (message, ["next"])


@pytest.mark.parametrize("first", ['"""one', "one \\"])
def test_the_end_of_the_input_ends_it(first):
    assert joined(first, iter(())).strip() == "one"
