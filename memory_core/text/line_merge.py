"""A three-way merge of texts, line by line."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

# Comparing is quadratic, so a longer text counts as rewritten.
_MOST_LINES = 2000


class _Edit(NamedTuple):
    """`lines` take the place of the base's from `start` up to `end`."""

    start: int
    end: int
    is_mine: bool
    lines: list[str]


def merge(base: str, theirs: str, mine: str) -> tuple[str, list[tuple[str, str]]]:
    """Return the text with both sides' edits, and each passage that clashes, as (theirs, mine).

    In such a passage the text has mine.
    """
    if mine in (base, theirs):
        return theirs, []
    if theirs == base:
        return mine, []
    lines, their_lines, my_lines = (text.split("\n") for text in (base, theirs, mine))
    if max(map(len, (lines, their_lines, my_lines))) > _MOST_LINES:
        return mine, [(theirs, mine)]
    edits = [*_edits(lines, their_lines, is_mine=False), *_edits(lines, my_lines, is_mine=True)]
    merged, clashes, at = list[str](), list[tuple[str, str]](), 0
    for group in _overlapping(sorted(edits)):
        start, end = group[0].start, max(edit.end for edit in group)
        their, my = (
            _applied(lines, [edit for edit in group if edit.is_mine == side], start, end)
            for side in (False, True)
        )
        if my == lines[start:end]:
            my = their
        elif their not in (my, lines[start:end]):
            clashes.append(("\n".join(their), "\n".join(my)))
        merged += [*lines[at:start], *my]
        at = end
    return "\n".join([*merged, *lines[at:]]), clashes


def _edits(base: list[str], side: list[str], *, is_mine: bool) -> Iterator[_Edit]:
    for kind, start, end, first, last in SequenceMatcher(None, base, side).get_opcodes():
        if kind == "replace" and end - start == last - first:
            # Each on its own, so that a clash in one does not take in its neighbours.
            for at, line in enumerate(side[first:last], start):
                yield _Edit(at, at + 1, is_mine, [line])
        elif kind != "equal":
            yield _Edit(start, end, is_mine, side[first:last])


def _overlapping(edits: Sequence[_Edit]) -> list[list[_Edit]]:
    """Two additions at one place are both kept, unless they would repeat a line."""
    groups, end = list[list[_Edit]](), 0
    for edit in edits:
        if groups and (edit.start < end or _repeats(groups[-1][-1], edit)):
            groups[-1].append(edit)
        else:
            groups.append([edit])
        end = max(end, edit.end)
    return groups


def _repeats(before: _Edit, edit: _Edit) -> bool:
    if before.end != edit.start or before.is_mine == edit.is_mine:
        return False
    return before.lines == edit.lines != [] or any(set(before.lines) & set(edit.lines))


def _applied(base: list[str], edits: Sequence[_Edit], start: int, end: int) -> list[str]:
    lines, at = list[str](), start
    for edit in edits:
        lines += [*base[at : edit.start], *edit.lines]
        at = edit.end
    return [*lines, *base[at:end]]
