"""A long paste is analysed before the write lock is taken."""

import re
import sys
from contextlib import contextmanager

import pytest

from memory_core import Draft

ANALYSIS = re.compile(
    r"memory_core/(text|extraction|redaction|embeddings|conversation|statements)/|noise\.py"
)
# These cut off the start of what they are given, and read only that.
BOUNDED = {"as_one", "clauses", "gist", "_sentences", "is_title_from"}
TRACE = """Traceback (most recent call last):
  File "src/billing.py", line 7, in total
KeyError: 'currency'"""
LOG = "\n".join(f"worker {n} read src/part_{n}.py and ran `pytest` on it" for n in range(600))
PASTE = f"The export fails, see why?\n```\n{TRACE}\n{LOG}\n```\npassword=hunter2hunter2"


@contextmanager
def analysis(db):
    """The functions that read the middle of the paste: unlocked, and under the lock."""
    unlocked, locked = set(), set()

    def note(frame, event, _arg):
        if event == "call" and ANALYSIS.search(frame.f_code.co_filename):
            given = frame.f_code.co_varnames[: frame.f_code.co_argcount]
            texts = (one for one in map(frame.f_locals.get, given) if isinstance(one, str))
            if any(len(text) > 100 and "part_300" in text for text in texts):
                (locked if db.writing else unlocked).add(frame.f_code.co_name)

    sys.setprofile(note)
    try:
        yield unlocked, locked
    finally:
        sys.setprofile(None)


@pytest.mark.parametrize("speaker", ["kiro agent", "ana"])
def test_a_message(lite, speaker):
    lite.ws.brain.resolve("KeyError: 'region'", files=["src/billing.py"])
    lite.says(f":as {speaker}")

    with analysis(lite.ctx.db) as (unlocked, locked):
        lite.says(PASTE)

    assert locked <= BOUNDED
    if speaker != "ana":
        assert {"redact", "errors_in", "paths_in", "count_terms", "_text_vector"} <= unlocked
        assert "hunter2" not in lite.contents()[0]


WRITES = {
    "save": lambda chat: chat.ws.save(PASTE, title="The export", tags=["billing"]),
    "save_many": lambda chat: chat.ws.save_many([Draft("Short"), Draft(PASTE)]),
    "update": lambda chat: chat.ws.update(1, content=PASTE),
    "command": lambda chat: chat.says(f"/memory-save {PASTE}"),
}


@pytest.mark.parametrize("way", WRITES)
def test_a_save(lite, way):
    lite.ws.save("The export fails")

    with analysis(lite.ctx.db) as (unlocked, locked):
        WRITES[way](lite)

    assert locked <= BOUNDED
    assert {"redact", "count_terms", "_text_vector"} <= unlocked


def test_an_edit(lite):
    lite.says(":as kiro agent", "The export fails when a currency is missing.")

    with analysis(lite.ctx.db) as (unlocked, locked):
        lite.edits("The export", PASTE)

    assert locked <= BOUNDED
    assert {"redact", "errors_in", "count_terms", "_text_vector"} <= unlocked
    assert "part_300" in lite.contents()[0]
