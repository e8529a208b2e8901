import gzip
import json
import uuid
from datetime import UTC, datetime

import pytest

from memory_core.transfer.formats import BrokenFileError


def row(n, **fields):
    return {
        "id": str(uuid.UUID(int=n)),
        "memory": f"Fact {n}",
        "hash": "3f1c",
        "metadata": None,
        "created_at": "2025-03-04T10:15:00-08:00",
        "updated_at": None,
        "user_id": "ana",
    } | fields


def lines(*rows):
    return "\n".join(json.dumps(one) for one in rows)


@pytest.mark.parametrize("bare", [False, True])
def test_what_mem0s_library_returns(into, bare):
    rows = [row(1, metadata={"category": "preference"}), row(2, expiration_date="2020-01-01")]
    done = into.file("a.json", rows if bare else {"results": rows})

    assert (done.format, done.warnings) == ("mem0", "")
    assert done.skipped == {"a.json, entry 2": "it has expired"}
    (memory,) = into.memories()
    assert (memory.content, memory.source_agent, memory.category) == ("Fact 1", "ana", "preference")
    assert memory.created_at == datetime(2025, 3, 4, 18, 15, tzinfo=UTC)

    into.file("a.json", [row(1, memory="Changed", updated_at="2025-05-01T00:00:00Z")])
    assert [(m.content, m.version, m.updated_at.month) for m in into.memories()] == [
        ("Changed", 2, 5)
    ]


def test_exactly_twenty_rows_may_not_be_all(into):
    for count in (19, 20, 21):
        done = into.file("a.json", {"results": [row(n) for n in range(count)]})
        assert ("top_k" in done.warnings) == (count == 20)


def test_the_platforms_pages_in_a_file_or_a_folder(into):
    pages = [{"count": 2, "next": None, "results": [row(n, categories=["work"])]} for n in (1, 2)]
    assert "mem0 has 2 memories, and these pages hold 1" in into.file("p/1.json", pages[0]).warnings
    into.write("p/2.json", pages[1])

    done = into.run("p")
    assert (done.counts, done.warnings) == ({"added": 1, "unchanged": 1}, "")
    assert into.file("all.json", pages).counts == {"unchanged": 2}
    assert into.memories()[1].tags == ("work",)


def test_several_users_are_refused_until_their_readers_are_named(into):
    into.write("a.json", [row(1, memory="Likes tea"), row(2, memory="Likes tea", user_id="bia")])
    with pytest.raises(BrokenFileError, match="several users"):
        into.once("a.json")
    assert into.once("a.json", dry_run=True, public=True).counts == {"added": 2}

    into.run("a.json", only="bia", channel="slack:D1")
    assert [(m.source_agent, m.channel) for m in into.memories()] == [("bia", "slack:D1")]
    with pytest.raises(BrokenFileError, match="no row has the user_id caio"):
        into.run("a.json", only="caio")


def test_openmemorys_backup(into):
    states = ["active", "Deleted", "archived", "lost"]
    rows = [
        {
            "id": str(n),
            "content": f"Fact {n}",
            "app": "cursor",
            "categories": ["work"],
            "state": one,
        }
        for n, one in enumerate(states)
    ]
    files = {
        "memories.json": json.dumps({"user": {"id": "u"}, "apps": [{"id": 1}], "memories": rows}),
        "memories.jsonl.gz": gzip.compress(lines(*rows).encode()),
    }
    done = into.run(into.pack("backup.zip", files))

    assert (done.format, done.counts) == ("openmemory", {"added": 2, "skipped": 2})
    assert done.skipped["memories.jsonl, entry 2"] == "it was deleted"
    assert [(m.content, m.source_agent, m.tags) for m in into.memories()] == [
        ("Fact 0", "cursor", ("work",)),
        ("Fact 2", "cursor", ("work", "archived")),
    ]


def test_the_mcp_servers_graph(into):
    ana = {
        "type": "entity",
        "name": "Ana",
        "entityType": "person",
        "observations": ["Tea, no milk"],
    }
    acme = {"type": "entity", "name": "Acme", "entityType": "firm", "observations": []}
    works = {"type": "relation", "from": "Ana", "to": "Acme", "relationType": "works_at"}
    done = into.file("memory.json", lines(ana, acme, works, {"type": "other"}) + "\r\n\r\n")

    assert (done.format, list(done.skipped)) == ("mcp", ["memory.json, entry 4"])
    assert into.texts() == ["Ana (person)\n\n- Tea, no milk", "Acme (firm)", "Ana works at Acme"]

    grown = ana | {"observations": ["Tea, no milk", "Owns billing"]}
    done = into.file("graph.json", {"entities": [grown, acme], "relations": [works]})
    assert done.counts == {"updated": 1, "unchanged": 2}
    assert into.ws.search("who owns billing")[0].memory.title == "Ana"


def test_no_break_spaces_stay_in_the_text_and_part_its_words(into):
    into.file("a.json", [row(1, memory="Ana\xa0owns\xa0billing"), row(2)])
    assert into.ws.search("billing")[0].memory.content == "Ana\xa0owns\xa0billing"


def test_observations_that_are_objects(either):
    observations = [
        {"text": "Owns billing", "timestamp": "2025-03-04T10:00:00Z"},
        {"id": 7, "content": "Likes tea"},
        {"desk": "floor 2"},
        "Plain",
    ]
    either.file("a.jsonl", lines({"name": "Ana", "entityType": "", "observations": observations}))
    assert either.texts() == [
        "Ana\n\n- Owns billing (timestamp: 2025-03-04T10:00:00Z)\n- Likes tea\n- desk: floor 2\n"
        "- Plain"
    ]


def test_mem0s_other_metadata_is_kept_in_the_text(either):
    extra = {"tags": ["a"], "ticket": "OPS-7", "seen": [{"by": "bia"}], "password": "Xk29pLq77zR4"}
    either.file("a.json", [row(1), row(2)])
    done = either.file("a.json", [row(1, metadata=extra), row(2, metadata={"turn": 0})])

    assert done.counts == {"updated": 2}
    assert either.texts() == [
        "Fact 1\n\nticket: OPS-7\nseen: by: bia\npassword: [redacted]",
        "Fact 2\n\nturn: 0",
    ]
