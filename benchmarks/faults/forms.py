"""A person who writes a note in the save form, and then corrects it in the Edit form."""

import re
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

NOTHING_DONE = "so nothing was done"

_PATIENCE_SECONDS = 60
_SAVED = re.compile(r"Saved as memory (\d+)")

# It yields each thing that it waits for, and is sent that once it is there.
_Steps = Generator[Callable[[], Any], Any, Any]


@dataclass
class Submission:
    """`shown` is the reply whose button opened the form, and which an answer may replace."""

    platform: Any
    kind: str
    text: str
    shown: Any
    before: str
    click: str
    request: str

    @property
    def what(self) -> str:
        return f"{self.kind} form on {self.platform.name}"

    @property
    def promised(self) -> bool:
        return self.request in self.platform.acks and self.request not in self.platform.notices

    def answers(self) -> list[str]:
        ours = (self.click, self.request)
        posted = [said.text for said in self.platform.said if said.request in ours]
        return [self.shown.text] * (self.shown.text != self.before) + posted

    @property
    def refused(self) -> bool:
        return any(NOTHING_DONE in text for text in self.answers())


class Note:
    """They go on with each `advance`, and give up when the bot leaves them waiting."""

    def __init__(self, platform: Any, channel: str, person: str, first: str, second: str) -> None:
        self.platform, self._channel, self._person = platform, channel, person
        self.submissions: list[Submission] = []
        self._steps = self._write_and_correct(first, second)
        self._awaited: Callable[[], Any] | None = next(self._steps)
        self._since: float | None = None

    def advance(self) -> bool:
        """False once they are through."""
        if self._awaited and self.platform.connected and (found := self._awaited()):
            self._since = time.monotonic()
            try:
                self._awaited = self._steps.send(found)
            except StopIteration:
                self._awaited = None
        if self._since and time.monotonic() - self._since > _PATIENCE_SECONDS:
            self._awaited = None
        return self._awaited is not None

    def faults(self, kept: Mapping[str, int]) -> Iterator[str]:
        """From the copies of each memory's text. A form that ran twice says "already"."""
        copies = [kept.get(one.text, 0) for one in self.submissions]
        for turn, one in enumerate(self.submissions):
            # The correction takes the note's place.
            stored, answers = sum(copies[turn:]), {*one.answers()}
            if one.refused and not stored:
                continue
            if stored != 1 and (stored or one.promised or answers):
                yield f"{one.what} is stored {stored} times: {one.text}"
            start = "Updated memory" if turn else "Saved as memory"
            if [text.startswith(start) for text in answers] != [True] and (answers or one.promised):
                yield f"{one.what} was answered with {answers}: {one.text}"

    def _write_and_correct(self, first: str, second: str) -> _Steps:
        yield lambda: True
        saving = yield from self._fill("save", "", "Write a note", first)
        saved = yield lambda: _SAVED.match("".join(saving.answers()))
        correcting = yield from self._fill("get", saved[1], "Edit", second)
        yield correcting.answers

    def _fill(self, command: str, words: str, button: str, text: str) -> _Steps:
        platform, person = self.platform, self._person
        asked = platform.command(person, self._channel, command, words)
        shown = yield lambda: next(
            (said for said in platform.said if said.request == asked and button in said.buttons),
            None,
        )
        before, click = shown.text, platform.press(person, shown, button)
        form = yield lambda: platform.form_for(click)
        request = platform.submit(person, form, content=text)
        kind = "update" if self.submissions else "save"
        self.submissions.append(Submission(platform, kind, text, shown, before, click, request))
        return self.submissions[-1]
