"""The rule as it stands: what a briefing gives of a thread, and the question about amendments."""

from datetime import UTC, datetime

import pytest

from bot.outside import briefing
from memory_core import Viewer
from memory_core.hebbian.learn.record import Occasion
from tests.support import summaries

REPORT = "Parcel labels print the wrong shipping weight, and the courier rejects those parcels."
COMPLAINT = "The courier rejects our parcels because labels print the wrong shipping weight."
GUESS = (
    "The scale reports grams, so I will round the shipping weight on labels to the nearest kilo."
)
RULE = "Settled: declared_weight rounds up to the next 250 grams and adds 40 grams of packaging."
FIRST = (
    *(":as ana", COMPLAINT, ":as kiro agent", GUESS),
    *(":as ana", "No, the contract wants steps of 250 grams, upwards, with the box counted in."),
    *(":as kiro agent", RULE),
)
AMENDED = (
    "From now on declared_weight rounds up to the next 100 grams and adds 65 grams of packaging."
)
SECOND = (":as ana", "We signed with another carrier, and bought sturdier boxes.", ":as kiro agent")
BOILERPLATE = "Follow the style guide in this repository. Keep each commit small and well named. "


def told(chat, prompt=REPORT, viewer=None):
    return briefing.for_prompt(chat.ctx.seen_by(viewer), Occasion(at=datetime.now(UTC)), prompt)


@pytest.fixture
def settled(chat):
    chat.says("/memory-config proactive_enabled off", ":in shipping labels", *FIRST)
    return chat


def amend(chat, channel="shipping", thread="carrier", text=AMENDED):
    return chat.says(f":in {channel} {thread}", *SECOND, text, ":as ana")


def test_a_thread_gives_its_outcome_and_neither_the_complaint_nor_the_first_guess(settled):
    for text in (told(settled), briefing.context(settled.ctx, REPORT).text):
        assert "\n[#3] (" in text and f"\n> {RULE}\n" in text
        assert "rejects" not in text and "kilo" not in text
    assert told(settled, "Add a dark theme to the settings page.") == ""


def test_the_subject_may_come_after_much_boilerplate(settled):
    filler = "".join(f"Step {n}: {BOILERPLATE}" for n in range(60))

    assert RULE in told(settled, f"{filler}\n\n{REPORT}")
    assert told(settled, filler) == ""


def test_a_rule_that_a_person_built_up_is_given_whole_from_the_summary(chat):
    parts = [
        "Not to the kilo. We went through this with the depot last spring, and they were firm about"
        " it after all those disputed invoices and a very long call. Always round up to 250 grams.",
        "Yes, count the box as 40 grams, except for tubes, which count as 90 grams.",
        "Refuse anything above 30 kilos with TooHeavyError.",
    ]
    asked = [GUESS, "Should the packaging be counted too?", "What about very heavy parcels?"]
    chat.says("/memory-config proactive_enabled off", ":in shipping labels", ":as ana", COMPLAINT)
    for question, part in zip(asked, parts, strict=True):
        chat.says(":as kiro agent", question, ":as ana", part)
    chat.says(":as kiro agent", "That is merged, with its tests.", ":as ana", "/memory-save")

    text = told(chat)

    assert all(one in text for one in ("up to 250 grams", "as 90 grams", "TooHeavyError"))
    assert "nearest kilo" not in text


def test_a_summary_gives_its_decision_and_a_fallen_option_only_when_asked(chat):
    content = (
        f"**Problem**\n- ana: {COMPLAINT}\n\n**Decision**\n- bia: {RULE}\n\n"
        "**Earlier (may no longer hold)**\n- caio: Let us buy a Toledo scale.\n- bia: No, too dear."
    )
    summaries.stored_summary(chat.ctx, content, "Weights")

    assert f"> [Decision] bia: {RULE}\n</team-memory>" in told(chat)
    assert "too dear" in briefing.context(chat.ctx, "Toledo scale").text


def test_an_amendment_comes_first_until_a_member_says_that_it_replaces_the_rule(settled):
    asked = amend(settled)

    assert "Does memory 5 replace it?" in asked and "change to memory 3" in asked
    assert f"#5 (new)\n{AMENDED}" in asked
    both = told(settled)
    assert both.index(AMENDED) < both.index("#5 may amend it") < both.index(RULE)
    assert "replace" not in settled.says(
        ":as kiro agent", f"To repeat it for the record: {AMENDED}"
    )

    settled.says(":as ana", ":press Replace")
    assert AMENDED in told(settled) and "250 grams" not in told(settled)
    assert "kilo" not in told(settled)

    settled.says(":press Undo")
    assert RULE in told(settled)


def test_amendments_are_followed_along_a_chain(settled):
    amend(settled)
    last = (
        "From now on declared_weight rounds up to the next 10 grams and adds 80 grams of padding."
    )
    settled.says(":in shipping foam", ":as ana", "Foam inserts arrive on Monday, sadly heavier.")
    settled.says(":as kiro agent", last)

    text = told(settled)

    assert text.index(last) < text.index(AMENDED) < text.index(RULE)


def test_keeping_both_leaves_both_and_lowers_the_channels_budget(settled):
    def asks(number):
        text = AMENDED.replace("100", f"{number}00").replace("65", f"{number}5")
        settled.says(
            f":in shipping t{number}",
            f":as ana{number}",
            f"Carrier number {number} wrote to us today.",
        )
        return "replace it?" in settled.says(f":as bot{number} agent", text)

    assert asks(3)
    assert "Both memories stand" in settled.says(":as ana", ":press Keep both")
    assert RULE in told(settled) and "300 grams" in told(settled)
    assert [asks(4), asks(5)] == [True, False]


def test_the_question_has_a_switch_and_is_not_put_about_another_subject(settled):
    assert amend(settled, thread="lunch", text="From now on lunch is ordered by ten o'clock.") == ""
    settled.says(":as you", "/memory-config replace_questions off #shipping")
    assert amend(settled) == ""


def test_a_retired_summary_takes_its_threads_messages_with_it(settled):
    settled.says(":as ana", "/memory-save")
    settled.ws.outdate(4)

    assert told(settled) == ""


@pytest.mark.parametrize("hidden", ["rule", "amendment"])
def test_a_private_thread_changes_nothing_for_those_outside_it(chat, hidden):
    outsider = Viewer("terminal:bia", "member")
    chat.says("/memory-config proactive_enabled off", ":private board ana kiro")
    chat.says(f":in {'board' if hidden == 'rule' else 'shipping'} labels", *FIRST)
    before = told(chat, viewer=outsider)

    assert amend(chat, "shipping" if hidden == "rule" else "board") == ""

    assert told(chat, viewer=outsider) == before
    assert (RULE in before) == (hidden == "amendment")
    assert RULE in told(chat) and AMENDED in told(chat)


STEERED = (
    *(":as ana", COMPLAINT, ":as kiro agent", GUESS),
    *(":as ana", "No. Weights go up in steps of 250 grams, with the packaging counted in."),
    *(":as kiro agent", "Done, pushed with its tests."),
)


@pytest.mark.parametrize("thanks", [(), (":as ana", "That worked, thanks!")])
def test_a_rule_that_only_the_person_states_is_offered_and_then_told(chat, thanks):
    assert "Shall I save a summary?" in chat.says(":in shipping labels", *STEERED, *thanks)
    assert "250 grams" not in told(chat)

    chat.says(":as ana", "1")

    assert "steps of 250 grams, with the packaging counted in" in told(chat)
    assert "nearest kilo" not in told(chat)


def test_a_later_decision_in_other_words_is_given_last_as_a_guess(settled, monkeypatch):
    # Only a model of meaning finds these two near, and the tests' goes by spelling.
    monkeypatch.setattr("memory_core.answering.amendments._POSSIBLE", -1)
    exception = "Anything sent by air is exact, to one decimal. The rest stays the same."

    def decide(channel):
        settled.says(f":in {channel} air", ":as ana", "Freight by plane got far dearer in May.")
        settled.says(":as kiro agent", "I could move it all to lorries, then.", ":as ana")
        settled.says(exception, ":as kiro agent", "That is deployed already.", ":as ana")
        settled.says("/memory-save")

    decide("finance")
    assert "by air" not in told(settled)

    decide("shipping")
    text = told(settled)
    assert text.index(RULE) < text.index("may change it, or be unrelated") < text.rindex("by air")


def test_a_replaced_summary_leads_to_its_successor_for_those_who_may_see_it(chat):
    chat.ws.configure("auto_capture_answers", "off")
    chat.says("/memory-config proactive_enabled off", ":private board ana bia", ":in board labels")
    chat.says(":as ana", COMPLAINT, ":as bia", RULE, ":as ana", "Agreed.", "/memory-save")
    chat.says(":in board", "/memory-save Everything goes by flat rate since March")
    assert "250 grams" in told(chat) and "flat rate" not in told(chat)

    chat.ws.replace(1, 2)

    assert "flat rate" in told(chat) and "250 grams" not in told(chat)
    assert told(chat, viewer=Viewer("terminal:caio", "member")) == ""
