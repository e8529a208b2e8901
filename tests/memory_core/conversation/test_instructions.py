"""Whether a person instructed an agent, which then went along."""

import numpy as np
import pytest

from memory_core.conversation.instructions import was_followed
from memory_core.conversation.labels import Label
from memory_core.conversation.reader import Reading
from memory_core.model import Turn

RULE = "Invoices round down to whole cents, except refunds."


@pytest.mark.parametrize(
    ("replies", "likely", "expected"),
    [
        ([RULE, "Done."], None, True),
        (["Never refunds.", "Done."], (2, Label.OBJECTS), True),
        (["Odd colours.", "They are the theme's."], None, False),
        (["Do invoices round down to whole cents, except refunds?", "Yes."], None, False),
        ([RULE], None, False),
        ([RULE, "I will look next week."], (3, Label.LEAVES_OPEN), False),
    ],
    ids=["instruction", "brief objection", "remark", "question", "no reply", "put off"],
)
def test_an_instruction_counts_once_the_agent_has_gone_along(replies, likely, expected):
    texts = ["Totals are a cent off.", "I can round them up.", *replies]
    turns = [Turn(f"n{at % 2}", text, bool(at % 2)) for at, text in enumerate(texts)]
    chances = np.zeros((len(turns), len(Label)), dtype=np.float32)
    if likely:
        chances[likely] = 0.9

    assert was_followed(turns, Reading(chances, ())) == expected
