"""A file that can't be trusted changes nothing, and the error says where it is at fault."""

import json
from pathlib import Path

import pytest

from memory_core.errors import InvalidInputError
from tests.support.exports import exported
from tests.support.traces import traces

TEXT = Path(__file__).with_name("version-1.json").read_text(encoding="utf-8")
GONE = object()
SECRET = "xoxb-" + "123456789012-1234567890123-AbCdEfGhIjKlMnOpQrStUvWx"


def changed(place, value):
    file = holder = json.loads(TEXT)
    *parents, last = (int(step) if step.isdigit() else step for step in place.split("."))
    for step in parents:
        holder = holder[step]
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return file


def refusal(there, held, **options):
    before = exported(there.ctx)
    with pytest.raises(InvalidInputError) as caught:
        there.once(there.write("a.json", held), **options)
    assert exported(there.ctx) == before
    return str(caught.value)


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        ("version", 2, "version 2 of the export format, and this Relembra reads version 1. Upgr"),
        ("version", GONE, "a.json: it has no version"),
        ("whole", GONE, "a.json: it has no whole"),
        ("memoires", [], "an export has no section 'memoires'"),
        ("memories", {}, "a.json, memories: it must be a list of rows"),
        ("memories", GONE, "it has no memories"),
        ("tombstones", GONE, "it has no tombstones"),
        ("memories.1", 7, "memories, row 2: a row must be an object"),
        ("memories.1.channel", GONE, "memories, row 2: it has no channel"),
        ("memories.1.channel", "slack:C0", "its channel 'slack:C0' is not among the channels"),
        ("memories.1.chanel", "slack:C0", "there is no field 'chanel'"),
        ("memories.1.content", "", "memories, row 2: content"),
        ("memories.1.content", "x" * 2_000_001, "memories, row 2: content"),
        ("memories.1.created_at", "01/02/2024", "memories, row 2: created_at"),
        ("memories.1.created_at", "2024-02-01T10:00:00", "timezone"),
        ("memories.1.created_at", "0001-01-01T00:00:00Z", "row 2: created_at"),
        ("memories.1.created_at", "20240201", "row 2: created_at"),
        ("memories.1.id", 1, "another memory or tombstone has the id 1"),
        ("memories.1.key", "staging", "another memory of its channel has the same key"),
        ("memories.1.actor", "slack:U0", "is not among the actors"),
        ("memories.1.thread", "nowhere", "is not among the threads"),
        ("memories.1.replaced_by", 99, "names memory 99, which is not among the memories"),
        ("memories.1.replaced_by", 12, "names memory 12, which is in another channel"),
        ("memories.3.replaced_by", 3, "lead round in a circle"),
        ("versions.0.version", 2, "its version must be below its memory's"),
        ("channels.1.public", GONE, "channels, row 2: it has no public"),
        ("settings.0.value", "often", "settings, row 1"),
        ("settings.0.name", "colour", "settings, row 1"),
        ("verdicts.0.fix", 9, "the fixes have no row 9"),
        ("events.0.items", [["planet", "Mars"]], "events, row 1"),
    ],
    ids=lambda given: str(given)[:24] if isinstance(given, str | int) else "",
)
def test_a_faulty_row_is_named(there, place, value, cause):
    assert cause in refusal(there, changed(place, value))


def test_a_later_version_is_refused_whatever_it_holds(there):
    later = {"format": "relembra", "a_new_section": [1], "memories": 7, "version": 2}
    assert "Upgrade Relembra" in refusal(there, later)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT[: len(TEXT) // 2], "cut short"),
        (TEXT.rstrip()[:-1], "cut short"),
        (TEXT + TEXT, "not readable as JSON"),
        (TEXT.replace('"hints": [', '"memories": ['), "it has 'memories' twice"),
        (TEXT.replace('"public": false', '"public": false, "public": true'), "'public' twice"),
        (TEXT.encode("utf-16"), "not UTF-8"),
    ],
    ids=["half", "last-brace", "doubled", "section-twice", "field-twice", "utf-16"],
)
def test_a_damaged_file_is_named(there, text, cause):
    assert cause in refusal(there, text)


def test_another_file_is_no_export_and_an_export_takes_no_channel(there):
    assert "not a file that `relembra export` wrote" in refusal(there, [], format_name="relembra")
    assert "--public can't be used" in refusal(there, TEXT, public=True)


def test_a_dry_run_writes_nothing_in_any_section(there):
    before = exported(there.ctx)
    assert there.once(there.write("a.json", TEXT), dry_run=True).counts == {"added": 16}
    assert exported(there.ctx) == before


def test_a_secret_comes_in_masked_wherever_it_is(there):
    text = TEXT
    for words in ("db-a", "missing column", "Rotate the logs", "staging database", "cart total"):
        assert words in text
        text = text.replace(words, f"{words} {SECRET}")

    done = there.file("a.json", text.replace('"infra"', f'"{SECRET}"'))

    assert (done.counts, done.warnings) == (
        {"added": 16},
        "The file holds secrets, which come in masked.",
    )
    assert traces(there.ctx, SECRET[-12:]) == []
    assert there.ws.history(1)[0].content.startswith("Staging runs on db-a [")
