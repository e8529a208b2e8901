"""Recaps from Python: the decision log, summaries in prose, imports, and next steps."""

from datetime import UTC, datetime

import pytest

from memory_core import Draft, InvalidInputError, Summary
from memory_core.model import Turn
from memory_core.recaps import log, statements
from memory_core.recaps.scan import Query
from memory_core.store.memory import recaps
from memory_core.store.memory.provenance import Generated
from memory_core.summaries.next_steps import still_to_do
from memory_core.text.sentences import by_message, split
from tests.support.chat_exports import entry, imported, slack_export
from tests.support.importer import Importer

STEP = "I still need to update the runbook"
SUMMARY = f"**Decision**\n- ana: We use Postgres.\n\n**Open**\n- bia: {STEP}"


def test_the_log_pages_by_when_things_were_said(chat):
    days = [datetime(2026, 1, 1, tzinfo=UTC).replace(microsecond=n) for n in range(700)]
    chat.ws.save_many(
        Draft(f"N{at.microsecond}", category="decision", created_at=at) for at in days[::-1]
    )

    middle, last = (log.page(chat.ctx, Query(), limit=300, offset=n) for n in (300, 600))

    assert [one.at for one in (*middle.entries, *last.entries)] == days[:400][::-1]
    assert (middle.has_more, last.has_more) == (True, False)


def test_bad_input_is_refused(ws):
    ws.save(SUMMARY)

    for call in (
        lambda: ws.recap("soon"),
        lambda: ws.recap("last week maybe"),
        lambda: ws.recap(kind="bug"),
        lambda: ws.recap(limit=0),
        lambda: ws.tick(1, 0),
    ):
        with pytest.raises(InvalidInputError):
            call()


def test_a_step_keeps_its_number_when_a_model_rewords_it():
    quotes = {"m1": Turn("ana", "We use Postgres."), "m2": Turn("bia", STEP)}
    made = Generated(Summary(title="", content="", category="", tags=(), writer=""), "", quotes)
    prose = "They chose Postgres.\n\n**Next steps**\n- Bia will update the runbook."

    ours, theirs = (statements.steps(statements.outline(one), made) for one in (SUMMARY, prose))

    assert [one.text for one in theirs] == ["Bia will update the runbook."]
    assert ours[0].item == theirs[0].item
    assert statements.steps(statements.outline("Done.\n\n**Open**\n- None."), made) == []


@pytest.mark.parametrize(
    ("author", "later", "is_done"),
    [
        ("bia", "done", True),
        ("ana", "Done, the runbook is updated", True),
        ("bia", "I updated the runbook this morning", True),
        ("bia", "feito!", True),
        ("ana", "done", False),
        ("bia", "I haven't updated the runbook yet", False),
        ("ana", "is the runbook updated?", False),
        ("ana", "ping me once the runbook is updated", False),
        ("ana", "the runbook is a mess", False),
        ("bia", "the migration is done", False),
    ],
)
def test_a_step_is_done_only_when_a_later_message_says_so(author, later, is_done):
    said = split([Turn("bia", STEP), Turn(author, later)])

    left = still_to_do([0], {one[0].turn: one for one in by_message(said)})

    assert left == ([] if is_done else [0])


def test_an_import_fills_no_recap_with_messages_or_undated_notes(chat, tmp_path):
    said = [entry(0, "The warehouse closes at six on Fridays, and at eight on other days.")]
    imported(chat.ctx, slack_export(tmp_path / "slack", {"general": said}))
    rows = "content,created_at\nThe VPN needs a badge,\nLunch is at noon,2020-05-04\n"
    Importer(chat.ctx, tmp_path).file("rows.csv", rows)

    assert len(chat.contents()) == 3
    assert [one.text for one in chat.ws.recap("since 2015").outcomes] == ["Lunch is at noon"]
    assert chat.ws.recap().outcomes == ()


def test_a_tick_goes_with_its_summary(chat):
    chat.ws.tick(chat.ws.save(SUMMARY).id, chat.ws.open_items()[0].item)

    def ticks():
        with chat.ctx.read() as connection:
            return recaps.ticked(connection, chat.ctx.workspace_id, [1])

    assert len(ticks()) == 1
    chat.ws.forget(1, purge=True)
    assert ticks() == set()
