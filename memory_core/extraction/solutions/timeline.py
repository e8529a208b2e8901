"""Follows each error through a thread: reported, tried, solved, and perhaps back again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from memory_core.extraction.solutions import choose, phrases
from memory_core.extraction.solutions.remarks import Remark, by_message, content_of
from memory_core.extraction.solutions.split import Pasted
from memory_core.text import stopwords, terms

# How many messages back "that worked" can reach, and how far ahead its explanation may come.
_REACH = 8
_AFTERWARDS = 4
_MAX_REMARKS = 60


@dataclass(slots=True, eq=False)
class Case:
    """One error's course through the thread."""

    error: Pasted
    reported_in: int | None = None
    solved_in: int | None = None
    # It gave way to another error, and nobody said that it was fixed.
    superseded: bool = False
    fix: list[Remark] = field(default_factory=list)
    # No change was recognised, so an explanation that comes later takes the fix's place.
    guessed: bool = False
    cause: Remark | None = None

    def reopen(self) -> None:
        self.solved_in, self.superseded, self.fix, self.cause = None, False, [], None


def follow(errors: Sequence[Pasted], remarks: Iterable[Remark]) -> list[Case]:
    """Return how each error stands at the end of the thread."""
    cases = [Case(error) for error in errors]
    course = _Course(cases)
    for message in by_message(remarks):
        course.read(message)
    return cases


class _Course:
    """Reads message by message, keeping what was said since the last failure."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        self._said: list[Remark] = []
        self._last_solved: list[Case] = []

    def read(self, message: list[Remark]) -> None:
        for at, remark in enumerate(message):
            self._meet_errors(remark, message[max(0, at - _MAX_REMARKS) : at + _MAX_REMARKS])
            if remark.fails:
                self._fail(remark)
                continue
            if remark.says(phrases.SETBACK) and not (
                remark.works or remark.changes or remark.is_cause
            ):
                self._said = [one for one in self._said if one.turn == remark.turn]
            self._said = [*self._said[-_MAX_REMARKS:], remark]
            if not self._open():
                self._explain(remark)
            elif remark.works:
                rest = message[at + 1 : at + _MAX_REMARKS]
                self._succeed(remark, list(takewhile(_stays_on_the_success, rest)))

    def _open(self) -> list[Case]:
        unsolved = (case for case in self._cases if case.solved_in is None)
        return [case for case in unsolved if case.reported_in is not None]

    def _meet_errors(self, remark: Remark, message: Sequence[Remark]) -> None:
        for case in (self._cases[number] for number in remark.errors):
            if case.reported_in is None:
                if any(one.says(phrases.MOVES_ON) for one in message):
                    for earlier in self._open():
                        earlier.superseded = earlier.reported_in != remark.turn
                case.reported_in, self._said = remark.turn, []
            elif not any(one.works or one.is_cause or one.says(phrases.RECALLS) for one in message):
                case.reopen()
                self._said = []

    def _fail(self, remark: Remark) -> None:
        self._said = []
        named = [self._cases[number] for number in remark.errors]
        busy = any(not case.superseded for case in self._open())
        if named or remark.says(phrases.RETURNS) or not busy:
            for case in named or self._pointed_at([remark]) or self._last_solved:
                case.reopen()

    def _succeed(self, report: Remark, sequel: list[Remark]) -> None:
        closing = [one for one in self._said if one.turn == report.turn] + sequel
        reported = {case.reported_in for case in self._cases}
        recent = (one for one in self._said if 0 < report.turn - one.turn <= _REACH)
        earlier = [one for one in recent if one.turn not in reported]
        known = choose.recognised(closing, earlier)
        fix = known or choose.likeliest(closing, earlier)
        cases = self._solved_by(report, fix)
        causes = [one for one in (*self._said, *sequel) if one.is_cause]
        if any(one.says(phrases.BY_ITSELF) for one in (closing if known else closing + fix)):
            fix = []
        for case in cases:
            case.solved_in, case.fix, case.guessed = report.turn, fix, not known
            case.cause = causes[-1] if causes else None
        self._last_solved, self._said = cases or self._last_solved, []

    def _solved_by(self, report: Remark, fix: list[Remark]) -> list[Case]:
        unsolved = self._open()
        if report.errors:
            return [case for n in report.errors if (case := self._cases[n]) in unsolved]
        if len(unsolved) < 2 or report.says(phrases.ALL):
            return unsolved
        current = [case for case in unsolved if not case.superseded]
        if len(current) == 1:
            return current
        pointed = self._pointed_at([report]) or self._pointed_at(fix)
        return [case for case in pointed if case in unsolved]

    def _pointed_at(self, remarks: Sequence[Remark]) -> list[Case]:
        """The one error that these remarks name, by words that the other errors lack."""
        said = content_of(remarks)
        shared = [said & _stems(case.error.signature.headline) for case in self._cases]
        common = set.intersection(*shared)
        named = [case for case, words in zip(self._cases, shared, strict=True) if words - common]
        return named if len(named) == 1 else []

    def _explain(self, remark: Remark) -> None:
        """After "solved!", someone asks how, or the cause comes as an afterthought."""
        for case in self._last_solved:
            if case.solved_in is None or not 0 < remark.turn - case.solved_in <= _AFTERWARDS:
                continue
            if remark.is_cause and not case.cause:
                case.cause = remark
            if case.guessed and remark.says(phrases.BY_ITSELF) and not remark.sentence.asks:
                case.fix = []
            elif remark.changes and not remark.doubts and not remark.says(phrases.PLANS):
                if case.guessed:
                    case.fix, case.guessed = [remark], False
                elif remark.works and remark.says(phrases.EXPLAINS):
                    case.fix = [*case.fix[-_MAX_REMARKS:], remark]


def _stays_on_the_success(remark: Remark) -> bool:
    return not (remark.errors or remark.fails or remark.sentence.asks or remark.says(phrases.PLANS))


def _stems(text: str) -> set[str]:
    return {terms.stem(word) for word in terms.words(text) if word not in stopwords.ALL}
