"""Texts of any size that are made to slow a parser down."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

_LETTERS = str.maketrans("0123456789", "bcdfghjklm")


class Shape(NamedTuple):
    """`unit` is repeated. In it, `§` counts in digits and `¤` in letters."""

    opening: str
    unit: str
    closing: str = " x!"

    def text(self, size: int) -> str:
        """Of at most `size` bytes."""
        room = size - len(f"{self.opening}{self.closing}".encode())
        units = []
        for number in map(str, count()):
            unit = self.unit.replace("§", number).replace("¤", number.translate(_LETTERS))
            if (room := room - len(unit.encode())) < 0:
                break
            units.append(unit)
        return f"{self.opening}{''.join(units)}{self.closing}"

    def __str__(self) -> str:
        return f"{self.opening!r} + {self.unit!r}…" if self.opening else f"{self.unit!r}…"


_CHARACTERS = "aA1 \t\n*_`~#>-.,:;!?/\\|@&=\"'“<[({)]$é\u0301中🧠\ufdfa\x1b"
_OPENERS = (
    *("<@", "<#a|", "<@a|", "<a|", "<a:", "[a](", "![", "[a](http://a", "**a ", "*a ", "_a "),
    *("```", "```a\n", "` ", "``a", '"a ', "'a ", "(a ", "<!--", "&a", "http://", "a://a:"),
    *("tag:“ ", "tag:<@ ", "in:<#a ", "\x1b[", "-----BEGIN RSA PRIVATE KEY-----"),
)
_LINES = (
    *("a\n", " \n", "> a\n", "- a\n", "# a\n", "1. a\n", "|a|b|\n", "---\n", "a: b\n", "[a]: b\n"),
    *("  at a.b(C.java:§)\n", '  File "a§.py", line 1, in f\n', "KeyError: 'a¤'\n"),
    *("ERROR a¤ failed\n", "Caused by: a.BError: c\n", "Traceback (most recent call last):\n"),
)
_NESTED = ("> ", "- ", "> - ", "*_", "[[a]", '{"a":', "[a, ", "a(", "a<")
_WORDS = (
    *("a ", "a.", "a-", "a_", "a/", "a,", "a:", "a: ", "aB", "Ab ", "a1", "1.", "1 ", "1,", "1/"),
    *("a¤ ", "A¤ ", "§ ", "a. ", "A? ", "@a ", "@a, ", "a > ", ". > ", "a=", "`a` ", "tag:a¤ "),
    *(
        "please ",
        "ok, ",
        "oi, ",
        "password ",
        "password=",
        "key: a",
        "curl ",
        "eyJ",
        "sk-",
        "1234 ",
    ),
    *("error ", "Error: ", "not ", "since may ", "2024-01-01 ", "a¤ b¤, ", "no a¤. "),
    "Let's go with A¤ for the cache. ",
    "Scratch that, we use A¤ instead of B¤.\n",
    "Why does the a¤ job fail on b¤? ",
    "I fixed it by editing a¤.py, it works now. ",
)
# What a pattern must see before it starts to scan.
_CUES = (
    *("x ", "# ", "```", "KeyError: ", "ERROR ", "error: a\n  at ", "password=", "https://"),
    *("save ", "12 ", "---\n", "---\na: ", "+++\na", "Let's go with ", "> a", "Regards, Ana"),
)
_RUNS = (" ", "\n", "a", "1", "*", ".", ",", "a.", "[", "- ")


def shapes() -> Iterator[Shape]:
    for unit in (*_CHARACTERS, *_OPENERS, *_LINES, *_NESTED, *_WORDS):
        yield Shape("", unit)
    for cue in _CUES:
        yield from (Shape(cue, unit, "x!") for unit in _RUNS)
    for unit in (*_OPENERS, *_NESTED):
        yield Shape("KeyError: ", unit)
