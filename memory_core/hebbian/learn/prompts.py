"""Learns what a project's prompts share, such as a template, from hashes of its latest ones."""

from collections import Counter
from collections.abc import Collection, Sequence

from memory_core.admin import opt_out
from memory_core.context import Context, retried
from memory_core.hebbian.graph.visible import VisibleGraphs
from memory_core.hebbian.learn import record
from memory_core.hebbian.learn.record import Occasion
from memory_core.likely_files import subject
from memory_core.store.batches import batches
from memory_core.store.graph import events
from memory_core.store.graph.graphs import Graph

_KEPT = 30
_MARKS_AN_ITEM = 100
# A sentence comes again word for word only in a template. A word must be in most prompts, and in
# so many that they can't all be about it.
_SENTENCE_REPEATS, _WORD_SHARE, _WORD_REPEATS = 2, 0.5, 3


class Prompt:
    """A prompt beside the earlier ones that the viewer may know of."""

    def __init__(self, ctx: Context, seen: VisibleGraphs, project: str, text: str) -> None:
        self.items = [
            [kind, " ".join(f"{mark:x}" for mark in batch)]
            for kind, marks in zip(("sentences", "words"), subject.marks(text), strict=True)
            for batch in batches(marks, _MARKS_AN_ITEM)
        ]
        channels = {n for graph in seen.graphs if graph.project == project for n in graph.channels}
        self.earlier = events.latest(
            seen.connection, ctx.workspace_id, project, channels, "hear", _KEPT
        )
        others = [one.items for one in self.earlier if one.items != self.items]
        self.is_new = len(others) == len(self.earlier)
        self.shared = [
            *self._repeated("sentences", others, _SENTENCE_REPEATS),
            *self._repeated("words", others, _WORD_SHARE * len(others) + _WORD_REPEATS),
        ]
        self.subject = subject.Subject(text, set(self.shared))
        self.gist = self.subject.gist()

    def _repeated(
        self, kind: str, others: Collection[Sequence[Sequence[str]]], least: float
    ) -> list[int]:
        own = set(_marks(kind, self.items))
        counts = Counter(mark for one in others for mark in own.intersection(_marks(kind, one)))
        return sorted(int(mark, 16) for mark, count in counts.items() if count >= least)


@retried
def hear(ctx: Context, on: Occasion, prompt: Prompt, offered: Sequence[tuple[Graph, str]]) -> None:
    """Its gist becomes what the session is doing. One with no subject leaves that as it was."""
    with ctx.write() as connection:
        record.asked(ctx, on, prompt.gist, offered)
        if prompt.gist and prompt.is_new and not opt_out.is_out(ctx):
            base = record.event(ctx, connection, on.channel, on.at, project=on.project)
            events.add(
                connection, ctx.workspace_id, [base._replace(verb="hear", items=prompt.items)]
            )
            events.remove(connection, prompt.earlier[_KEPT - 1 :])


def _marks(kind: str, items: Sequence[Sequence[str]]) -> list[str]:
    return " ".join(marks for of, marks in items if of == kind).split()
