import pytest

from memory_core.transfer import import_file
from memory_core.transfer.formats import BrokenFileError
from memory_core.transfer.importers.write import BATCH_ROWS


def rows(*texts):
    return [{"memory_key": f"k{n}", "content": text} for n, text in enumerate(texts, 1)]


def test_a_second_import_changes_nothing_whatever_became_of_the_memories(either):
    held = rows("Kept", "Corrected", "Forgotten", "Purged")
    assert either.file("a.json", held).counts == {"added": 4}
    either.ws.update(2, "Corrected by a member")
    either.ws.forget(3)
    either.ws.forget(4, purge=True)
    before = either.memories()

    assert either.file("renamed.json", held).counts == {"unchanged": 4}
    assert either.memories() == before


def test_a_row_that_changed_updates_but_brings_nothing_back(either):
    either.file("a.json", rows("On db-a", "Forgotten", "Purged"))
    either.ws.forget(2)
    either.ws.forget(3, purge=True)

    done = either.file("a.json", rows("On db-c", "Forgotten, changed", "Purged, changed"))

    assert done.counts == {"updated": 1, "skipped": 2}
    assert "forgotten" in done.skipped["a.json, entry 3"]
    assert [one.content for one in either.ws.history(1)] == ["On db-a", "On db-c"]
    assert either.texts() == ["On db-c"]
    assert either.run("a.json").counts == {"unchanged": 1, "skipped": 2}


def test_rows_are_redacted_and_searchable_on_return(either):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    either.file("a.json", [{"title": f"Use {secret}", "content": f"Deploys take {secret}"}])

    (hit,) = either.ws.search("deploys", threshold=0)
    assert (hit.memory.title, hit.memory.content) == ("Use [redacted]", "Deploys take [redacted]")
    assert hit.memory.origin == "imported"
    assert either.ws.stats().awaiting_vectors == 0


def test_a_fault_after_many_good_rows_changes_nothing(into):
    lines = [f'{{"memory": "Fact {n}"}}' for n in range(BATCH_ROWS + 10)]
    with pytest.raises(BrokenFileError, match=f"line {len(lines) + 1}"):
        into.once(into.write("a.jsonl", "\n".join([*lines, "{oops}"])))
    assert into.texts() == []


def test_an_interrupted_import_resumes(into):
    texts = [f"Fact {n}" for n in range(BATCH_ROWS + 10)]

    def interrupt(now, done, _total):
        if now == import_file.IMPORTING and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        into.once(into.write("a.json", rows(*texts)), progress=interrupt)
    kept = len(into.texts())

    assert kept == BATCH_ROWS
    assert into.run("a.json").counts["unchanged"] == kept
    assert into.texts() == texts
    assert into.ws.stats().awaiting_vectors == 0


def test_rows_that_share_a_key_are_all_kept_and_do_not_take_turns(either):
    held = [{"memory_key": "k", "content": text} for text in ("First", "Second", "First")]
    done = either.file("a.json", held)

    assert done.skipped == {"a.json, entry 3": "it repeats an earlier row"}
    assert [(one.key, one.content) for one in either.memories()] == [
        ("k", "First"),
        (None, "Second"),
    ]
    assert either.run("a.json").counts == {"unchanged": 2, "skipped": 1}


def test_the_very_text_finds_what_was_saved_here_and_a_key_overwrites_nothing(either):
    either.ws.save("On db-c", key="k1")
    either.ws.save("Lunch is at noon", key="k2")
    either.ws.save("Deploys go out on Tuesdays")
    before = either.memories()
    held = [*rows("On db-a", "Lunch is at noon"), {"content": "Deploys go out on Tuesdays"}]

    done = either.file("a.json", held)

    assert done.counts == {"added": 1, "unchanged": 2}
    assert "key" in done.warnings
    assert either.memories()[:3] == before
    assert (either.ws.get(4).key, either.ws.get(4).content) == (None, "On db-a")
    assert either.file("a.json", rows("On db-b")).counts == {"updated": 1}
    assert either.memories()[:3] == before


def test_two_files_that_both_count_from_one_keep_their_rows(into):
    into.file("a.csv", "id,title,content\n1,Staging,On db-c\n")
    into.file("b.csv", "id,title,content\n1,Deploys,On Tuesdays\n")
    assert into.texts() == ["On db-c", "On Tuesdays"]


def test_a_row_past_a_limit_is_skipped_with_the_limit(into):
    done = into.file("a.json", rows("a " * 500_002, "Fits"))
    assert "1,000,000 bytes" in done.skipped["a.json, entry 1"]
    assert into.texts() == ["Fits"]
