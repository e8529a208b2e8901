import pytest

from adapters.slack.messages import convert
from bot.events import Author, Place


@pytest.mark.parametrize(("edited", "later"), [("1700000000.0", 1e-6), ("1700000005.0", 4.5)])
def test_an_edit_is_later_than_its_message_even_in_the_same_second(edited, later):
    raw = {"ts": "1700000000.500000", "edited": {"ts": edited}}

    message = convert(raw, Place("T1", "C1"), Author("U1", "ana"), "new", "https://team.example/")

    assert (message.edited_at - message.sent_at).total_seconds() == later
