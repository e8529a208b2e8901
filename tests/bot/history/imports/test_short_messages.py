"""An import's short messages are context, and are their authors' as any words are."""

from datetime import UTC, datetime, timedelta

import pytest

from memory_core import Viewer
from memory_core.admin import opt_out
from memory_core.authorship import messages
from memory_core.memories import conversations, forget, read
from memory_core.model import Turn
from memory_core.privacy import erase, inventory, subjects
from memory_core.store.chat import transcripts
from tests.support.chat_exports import entry, imported, slack_export, ts
from tests.support.exports import exported
from tests.support.importer import Importer
from tests.support.traces import traces

ASKED, TOLD = "When does the Recife warehouse close?", "And at noon on Saturdays, I am told."


@pytest.fixture
def export(tmp_path):
    def make(short="At zqxsix", name="slack", **more):
        said = [entry(0, ASKED), entry(1, short, "UBRUNO", **more), entry(2, TOLD)]
        return slack_export(tmp_path / name, {"general": said})

    return make


def around(ctx):
    return [line.text for line in conversations.of(ctx, read.peek(ctx, 1)).lines]


def test_they_are_read_in_place_outlast_a_transcript_and_are_no_memories(chat, export):
    imported(chat.ctx, export())
    forget.expire(chat.ctx, datetime.now(UTC))

    assert around(chat.ctx) == [ASKED, "At zqxsix", TOLD]
    assert (chat.ws.search("zqxsix"), chat.ws.stats().memories) == ([], 2)
    assert inventory.count(chat.ctx, subjects.person(chat.ctx, "slack:UBRUNO")).messages == 1


def test_importing_again_adds_them_and_follows_only_a_newer_edit(chat, export):
    imported(chat.ctx, export())
    with chat.ctx.write() as connection:
        transcripts.erase(connection, read.peek(chat.ctx, 1).channel_id, [ts(1)])
    imported(chat.ctx, export())
    assert around(chat.ctx)[1] == "At zqxsix"

    imported(chat.ctx, export("At seven", "newer", edited={"ts": ts(5)}))
    imported(chat.ctx, export())
    assert (around(chat.ctx)[1], traces(chat.ctx, "zqxsix")) == ("At seven", [])

    longer = "At seven, but the gate shuts earlier"
    imported(chat.ctx, export(longer, "newest", edited={"ts": ts(9)}))
    assert around(chat.ctx) == [ASKED, longer, TOLD]
    assert "transcripts" not in traces(chat.ctx, "At seven")


@pytest.mark.parametrize("kept", [True, False])
def test_a_live_edit_is_followed_or_else_takes_the_words_out(chat, export, kept):
    imported(chat.ctx, export())

    channel_id = read.peek(chat.ctx, 1).channel_id
    messages.edit(chat.ctx, channel_id, ts(1), Turn("bruno", "At 7"), follow=kept)

    assert around(chat.ctx) == [ASKED, *["At 7"] * kept, TOLD]


@pytest.mark.parametrize("how", ["deleted", "erased", "anonymised", "expired"])
def test_what_is_taken_back_goes_and_no_import_brings_it_back(chat, export, how):
    ctx = chat.ctx
    imported(ctx, export())

    if how == "deleted":
        messages.delete(ctx, read.peek(ctx, 1).channel_id, [ts(1)])
    elif how == "expired":
        chat.ws.configure("capture_retention_days", 30)
        forget.expire(ctx, datetime.now(UTC) + timedelta(1))
    else:
        erase.erase(ctx, subjects.person(ctx, "slack:UBRUNO"), anonymise=how == "anonymised")
    imported(ctx, export())

    assert (around(ctx), traces(ctx, "zqxsix")) == ([ASKED, TOLD], [])


def test_none_is_kept_of_someone_who_opted_out(chat, export):
    opt_out.opt_out(chat.ctx.seen_by(Viewer("slack:UBRUNO")))

    imported(chat.ctx, export())

    assert traces(chat.ctx, "zqxsix") == []


def test_they_move_with_an_export(chat, export, tmp_path):
    imported(chat.ctx, export())
    other = chat.runtime.context("other")

    Importer(other, tmp_path).file("all.json", exported(chat.ctx))
    forget.expire(other, datetime.now(UTC))

    assert around(other) == [ASKED, "At zqxsix", TOLD]
