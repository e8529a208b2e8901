from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core.memories.edit_conflicts import Clash, Fields, merge
from memory_core.text import line_merge
from memory_core.validation import Change

BASE = Fields("Paulo signs\nUse dock 4", "Deliveries", "fact", ("depot", "a, b"))


@pytest.mark.parametrize(
    ("theirs", "mine", "merged", "clashes"),
    [
        ("Abcd", "aBcd", "ABcd", []),
        ("ABcd", "AbcD", "ABcD", []),
        ("ABcD", "aXcd", "AXcD", [("B", "X")]),
        ("acd", "aXcd", "aXcd", [("", "X")]),
        ("aXcd", "acd", "acd", [("X", "")]),
        ("abcdX", "abcdY", "abcdXY", []),
        ("AbcdX", "abcdX", "AbcdX", []),
        ("abcdX", "abcdXY", "abcdXY", [("X", "X\nY")]),
        ("ad", "abXcd", "abXcd", [("", "b\nX\nc")]),
    ],
)
def test_lines(theirs, mine, merged, clashes):
    texts = map("\n".join, ("abcd", theirs, mine))
    assert line_merge.merge(*texts) == ("\n".join(merged), clashes)


@given(st.data())
def test_no_line_that_either_side_wrote_is_lost_and_none_that_one_removed_comes_back(data):
    base = [f"base {n}" for n in range(6)]

    def edited(who):
        steps = st.sampled_from(["keep", "keep", "drop", "change", "add"])
        lines = []
        for line in base:
            step = data.draw(steps)
            lines += [f"{who} at {line}"] * (step in ("change", "add"))
            lines += [line] * (step in ("keep", "add"))
        return [*lines, "end"]

    theirs, mine = edited("they"), edited("I")
    text, clashes = line_merge.merge(*map("\n".join, ([*base, "end"], theirs, mine)))

    merged = text.split("\n")
    their_side, my_side = ({n for one in clashes for n in one[at].split("\n")} for at in (0, 1))
    assert len(merged) == len(set(merged))
    assert set(mine) - set(base) <= set(merged)
    assert set(theirs) - set(base) <= set(merged) | their_side
    assert set(mine) & set(theirs) <= set(merged)
    assert set(merged) & set(base) <= set(mine) & (set(theirs) | my_side)


def test_the_change_holds_only_what_differs_from_their_version():
    theirs = replace(BASE, content="Paulo signs\nUse dock 9", category="decision")

    merged = merge(BASE, theirs, replace(BASE, content="Paula signs\nUse dock 4"))

    assert (merged.change, merged.clashes) == (Change(content="Paula signs\nUse dock 9"), ())


def test_a_title_that_follows_the_text_is_nobodys_change():
    base = replace(BASE, title="Paulo signs")
    theirs = replace(base, content="Paula signs\nUse dock 4", title="Paula signs")

    named = merge(base, theirs, replace(base, title="Deliveries"))
    left = merge(base, theirs, replace(base, content="Paulo signs\nUse dock 9"))

    assert (named.change, named.clashes) == (Change(title="Deliveries"), ())
    assert (left.fields.title, left.clashes) == ("Paula signs", ())


def test_a_tag_keeps_its_comma_and_each_sides_tags_come_and_go():
    mine = BASE.edited({"tags": "a, b, mine"})
    merged = merge(BASE, replace(BASE, tags=(*BASE.tags, "theirs")), mine)
    assert merged.fields.tags == ("a, b", "theirs", "mine")


def test_with_no_base_every_difference_clashes():
    assert merge(None, BASE, replace(BASE, tags=())).clashes == (Clash("tags", "depot, a, b", ""),)
