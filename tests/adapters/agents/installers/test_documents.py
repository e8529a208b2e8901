"""The editors of JSON and TOML text, on layouts that no example would think of."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.agents.installers.json_document import JsonDocument
from adapters.agents.installers.json_syntax import Reader, Syntax
from adapters.agents.installers.toml_document import TomlDocument

ENTRY = {"command": 'C:\\a "b"', "args": ["mcp"]}
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s"{}\[\]:,]+|\S')
GAPS = ["", "", " ", "\n", "\n\t", "\r\n  ", "/*«}*/", ' //«",\n', "\n//«\r\n"]

texts = st.text(alphabet='aç"\\/*{},\n🧠', max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
objects = st.dictionaries(texts, values, max_size=3)


def scattered(data, chance):
    """JSON with blanks and comments between any two tokens, and maybe trailing commas."""
    text, last = "", "{"
    for token in TOKEN.findall(json.dumps(data, ensure_ascii=False)):
        if token in "}]" and last not in "{[" and chance.random() < 0.3:
            text += chance.choice(GAPS) + ","
        text, last = text + chance.choice(GAPS) + token, token
    return text + chance.choice(GAPS)


@settings(max_examples=100)
@given(objects, objects, st.lists(values, max_size=3), st.randoms(use_true_random=False))
def test_an_edit_changes_its_own_value_and_keeps_every_comment(rest, group, items, chance):
    data = rest | {"group": group, "items": items}
    text = scattered(data, chance)
    document = JsonDocument(Path("f"), text, Syntax.TRAILING_COMMAS)
    assert document.data == data

    document.merge(("group", "ours"), ENTRY)
    document.append(("items",), ENTRY)
    assert document.data == rest | {"group": group | {"ours": ENTRY}, "items": [*items, ENTRY]}

    document.remove(("group", "ours"), keep=1)
    document.remove(("items", len(items)), keep=1)
    assert document.data == data
    assert document.text.count("«") == text.count("«")


@given(objects, st.sampled_from([None, 0, 2, "\t"]), st.integers(0, 3))
def test_plain_json_stays_plain_wherever_our_entry_is(group, indent, place):
    entries = list(group.items())
    entries.insert(place, ("ours", ENTRY))
    text = json.dumps({"group": dict(entries)}, indent=indent)
    document = JsonDocument(Path("f"), text, Syntax.JSON)
    document.remove(("group", "ours"), keep=1)
    assert json.loads(document.text) == {"group": group}
    document.merge(("group", "ours"), ENTRY)
    assert json.loads(document.text) == json.loads(text)


def test_json5_is_read_as_its_specification_says():
    text = "{$a_1: 'it\\'s \\x41\\u00e7\\\n!', 'b': [0x1F, +1, .5, 5., -Infinity,], \"c\": null,}"
    assert Reader(text, Syntax.JSON5).read().value == {
        "$a_1": "it's Aç!",
        "b": [31, 1, 0.5, 5, float("-inf")],
        "c": None,
    }


@pytest.mark.parametrize(
    "text",
    [
        'model = "m"',
        "[mcp_servers.a]\nx = 1\n[tui]\n[mcp_servers.b] # apart\nx = 2\n",
        "[mcp_servers]\na.x = 1 # dotted\n",
        "mcp_servers.a.x = 1 # dotted\n",
        "mcp_servers = { a = { x = 1 } } # inline\n",
        '[[skills]]\nnote = """\n[mcp_servers.relembra]\nx = 1\n"""\n',
        "[mcp_servers.relembra-two]\nx = 1\n# [mcp_servers.relembra]\n",
    ],
)
def test_toml_in_any_layout_gains_our_table_and_loses_nothing(text):
    theirs, keys = tomllib.loads(text), ("mcp_servers", "relembra")
    document = TomlDocument(Path("f"), text, keys)
    document.merge(keys, ENTRY)
    servers = theirs.get("mcp_servers", {}) | {"relembra": ENTRY}
    assert tomllib.loads(document.text) == theirs | {"mcp_servers": servers}
    document.remove(keys)
    assert document.text.split() == text.split()


def test_the_comment_above_the_table_after_ours_is_kept():
    text = "[mcp_servers.relembra]\nx = 1\n[mcp_servers.relembra.env]\nA = 'b'\n\n# Mine\n[tui]\n"
    document = TomlDocument(Path("f"), text, ("mcp_servers", "relembra"))
    document.remove(("mcp_servers", "relembra"))
    assert document.text == "\n# Mine\n[tui]\n"
