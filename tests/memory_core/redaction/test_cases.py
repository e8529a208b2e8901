"""Runs the model-labelled cases in this folder's text files. Every value in them is invented.

A file has one case on each line, and headings that start with `## `. A secret stands between ⟦ and
⟧, and the rest must stay as it is. ⏎, ␍ and ⇥ are a line feed, a carriage return and a tab. ¦ is
dropped: it splits a vendor's prefix, so that no scanner takes the file for a leak.
"""

import re
from pathlib import Path

import pytest

from memory_core.redaction import MASK, redact

_SPELLED_OUT = str.maketrans({"⏎": "\n", "␍": "\r", "⇥": "\t", "¦": None})
_SECRET = re.compile("⟦(.*?)⟧", re.DOTALL)


def cases(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [
        pytest.param(line.translate(_SPELLED_OUT), id=f"{name}:{number}")
        for number, line in enumerate(lines, 1)
        if not line.startswith("## ")
    ]


@pytest.mark.parametrize("case", cases("secrets.txt"))
def test_a_secret_goes_and_nothing_else(case):
    text, masked = _SECRET.sub(r"\1", case), _SECRET.sub(MASK, case)

    assert redact(text) == masked != text
    assert redact(masked) == masked


@pytest.mark.parametrize("text", cases("harmless.txt"))
def test_a_look_alike_stays(text):
    assert redact(text) == text
