import gzip
import stat
import struct
import zipfile

import pytest

from memory_core.errors import InvalidInputError
from memory_core.transfer.formats import BrokenFileError

ROWS = "title,content\nStaging,Staging runs on db-c\n"


@pytest.mark.parametrize("entry", ["../out.md", "a/../../out.md", "..\\out.md", "C:\\out.md", "/"])
def test_an_entry_that_leads_out_refuses_the_archive(into, tmp_path, entry):
    name = str(tmp_path / "out.md") if entry == "/" else entry
    with pytest.raises(BrokenFileError, match="leads out"):
        into.run(into.pack("notes.zip", {"fine.md": "Fine", name: "Out"}))
    assert not list(tmp_path.rglob("out.md"))
    assert into.texts() == []


def test_a_link_in_an_archive_is_neither_read_nor_written_through(into):
    outside = into.write("outside/secret.md", "Secret").parent
    links = {"there": str(outside), "secret.md": str(outside / "secret.md")}
    entries = {zipfile.ZipInfo(name): target for name, target in links.items()}
    for entry in entries:
        entry.external_attr = (stat.S_IFLNK | 0o777) << 16

    done = into.run(into.pack("notes.zip", entries | {"there/new.md": "New"}))

    assert "links" in done.warnings
    assert into.texts() == ["New"]
    assert [one.name for one in outside.iterdir()] == ["secret.md"]


def test_a_wrapping_folder_litter_and_backslashes_are_ordinary(into):
    mac = {"vault/a.md": "A", "vault/ops/b.md": "B", "__MACOSX/vault/._a.md": "\0", ".DS_Store": ""}
    assert into.run(into.pack("monday.zip", mac)).counts == {"added": 2}

    windows = {"vault\\": "", "vault\\a.md": "A", "vault\\ops\\b.md": "B, changed"}
    assert into.run(into.pack("friday.zip", windows)).counts == {"updated": 1, "unchanged": 1}


def test_one_packed_file_is_that_file(into):
    assert into.run(into.pack("dump.zip", {"rows.csv": ROWS})).counts == {"added": 1}
    assert into.file("rows.csv.gz", gzip.compress(ROWS.encode())).counts == {"unchanged": 1}


def test_a_name_in_utf8_that_does_not_say_so(into):
    packed = into.pack("notes.zip", {"RevisXXo.md": "Small", "b.md": "B"}).read_bytes()
    into.file("notes.zip", packed.replace(b"XX", "ã".encode()))
    assert into.memories()[0].title == "Revisão"


def test_what_unpacks_to_over_200_times_its_size_is_refused(into):
    much = b"a" * 3_000_000
    bombs = [
        into.pack("a.zip", {"a.md": much}),
        into.write("a.md.gz", gzip.compress(much)),
        into.pack("b.zip", {"memories.jsonl.gz": gzip.compress(much)}, zipfile.ZIP_STORED),
    ]
    for bomb in bombs:
        with pytest.raises(BrokenFileError, match="over 200 times"):
            into.run(bomb)


def test_an_archive_that_understates_its_size_is_refused(into):
    packed = into.pack("a.zip", {"a.md": b"a" * 3_000_000}).read_bytes()
    with pytest.raises(BrokenFileError, match="damaged"):
        into.file("a.zip", packed.replace(struct.pack("<I", 3_000_000), struct.pack("<I", 30)))


def test_a_truncated_or_encrypted_archive_says_so(into):
    packed = bytearray(into.pack("a.zip", {"a.md": "A note"}).read_bytes())
    with pytest.raises(BrokenFileError, match="cut short"):
        into.file("a.zip", bytes(packed[:-30]))
    packed[packed.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(BrokenFileError, match="password"):
        into.file("a.zip", bytes(packed))


@pytest.mark.parametrize(
    ("name", "held", "cause"),
    [
        ("a.json", "", "the file is empty"),
        ("a.json", '{"name": "shop"}', "not in a format .*markdown, nexus"),
        ("a.json", '[\n{"memory": "A"},\n{"memory": B}]', "line 3: not readable as JSON"),
        ("a.json", '[{"memory": "A"}, {"memory": "B', "cut short"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.pdf", b"%PDF-1.7\n\xe2\xe3\xcf", "not in a format"),
        ("a.txt", "Just some words", "not in a format"),
        ("a.csv", "1,1,task_1,fact\n", "no row names the columns"),
        ("a.csv", "title,content\nRevisão,x\n".encode("cp1252"), "Save it again as UTF-8"),
        ("a.sql", "INSERT INTO t (`id`, `title`, `content`) VALUES\n(1, 'a', 'b');", "SQL dump"),
        ("a", "# Notes\ntitle,content\na,b\n", "several formats: markdown, nexus"),
    ],
    ids=range(11),
)
def test_what_can_not_be_imported_names_the_cause(into, name, held, cause):
    with pytest.raises(BrokenFileError, match=cause):
        into.file(name, held)


def test_the_format_goes_by_content_and_can_be_chosen(into):
    assert into.file("rows.dat", ROWS).format == "nexus"
    assert into.file("rows.csv", [{"memory": "A"}]).format == "mem0"
    assert into.file("a.txt", "Just some words", format_name="Markdown").counts == {"added": 1}
    with pytest.raises(InvalidInputError, match="no format 'word'"):
        into.run("a.txt", format_name="word")


def test_a_spreadsheets_own_file_says_how_to_save_it(into):
    with pytest.raises(BrokenFileError, match="Save a spreadsheet as CSV"):
        into.run(into.pack("a.xlsx", {"[Content_Types].xml": "<a/>", "xl/workbook.xml": "<a/>"}))


@pytest.mark.parametrize("form", ['[{{"title": "T", "content": "{}"}}]', "title,content\nT,{}\n"])
def test_one_endless_value_is_refused_before_it_fills_the_memory(into, form):
    with pytest.raises(BrokenFileError, match="limit of 20,000,000 characters"):
        into.file("rows", form.format("a" * 25_000_000))


def test_only_is_refused_where_it_would_hold_nothing_back(into):
    with pytest.raises(BrokenFileError, match="nothing for --only"):
        into.file("a.md", "---\nauthor: bia\n---\nText", only="ana")


def test_a_fault_in_json_does_not_quote_the_file(into):
    with pytest.raises(BrokenFileError) as refusal:
        into.file("a.json", '[{"memory": "hunter22" x}]')
    assert "hunter22" not in str(refusal.value)
