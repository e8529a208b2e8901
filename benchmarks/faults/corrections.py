"""The edits, deletions and forms that go with a burst. It works on older servers too."""

from collections import Counter

from sqlalchemy import select

from benchmarks.faults.changes import long_words
from benchmarks.faults.crowd import Crowd
from benchmarks.faults.forms import Note
from benchmarks.faults.stage import Stage
from benchmarks.faults.traffic import finding, to_be_changed
from memory_core.store import tables
from tests.support.loopback import eventually


class Corrections:
    """`count` messages to edit or delete, which become memories now, and half as many forms."""

    def __init__(self, stage: Stage, crowd: Crowd, count: int) -> None:
        self._stage, self._crowd, dice = stage, crowd, crowd.dice
        self._changes = [
            to_be_changed(crowd.platform, channel, crowd.people, dice.choice(crowd.agents), dice)
            for channel in dice.choices(crowd.channels, k=count)
        ]
        self._notes = [
            Note(crowd.platform, dice.choice(crowd.channels), person, finding(dice), finding(dice))
            for person in dice.choices(crowd.people, k=(count + 3) // 4)
        ]
        if count:
            eventually(stage.backlog, "the messages to arrive")
            stage.settle(600)

    def make(self) -> None:
        with self._crowd.platform.at_once():
            for change in self._changes:
                change.make()
        eventually(lambda: not sum(note.advance() for note in self._notes), "the forms", 600)

    def faults(self) -> list[str]:
        with self._stage.db.read() as connection:
            kept = Counter(connection.scalars(select(tables.memories.c.content)))
        readable = long_words("\n".join(kept))
        return [
            *(fault for change in self._changes for fault in change.faults(kept, readable)),
            *(fault for note in self._notes for fault in note.faults(kept)),
            *("a form never opened" for note in self._notes if len(note.submissions) < 2),
        ]
