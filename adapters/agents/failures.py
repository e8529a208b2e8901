"""An error that a work session has yet to get past, and what has been tried since."""

import time

from adapters.agents.invocations import Invocation, Trait

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Failure:
    """`error` is what may be sent, and `mark` tells it from others. It `lacks` a `name`, if any."""

    step: Invocation

    def __init__(self, error: str, mark: str, lacks: str = "", name: str = "") -> None:
        self.at, self.error, self.mark, self.lacks, self.name = (
            time.time(),
            error,
            mark,
            lacks,
            name,
        )
        # The steps of its command that it may have come from, and whether one never started work.
        self.blamed: list[int] = []
        self.stops = False
        # Whether a test's verdict, the machine, or what the session wrote is likely at fault.
        self.is_assertion = self.of_machine = self.is_own = False
        # Whether a module that the session didn't write fails to load, though it is there.
        self.of_import = False
        # Whether the missing module is one of the project's own.
        self.is_local = False
        self.edited_before: list[str] = []

        self.edits: list[str] = []
        self.may_be_edited = False
        self.preparations: list[list[str]] = []
        self.tried: list[Trait] = []
        # What earlier commands exported or activated, which some agents' shells keep.
        self.carried: list[Trait] = []
        self.sent: list[list[object]] = []
        self.checks = 0
        # One that is past stays open if the command that got past it met another lack.
        self.is_past = self.is_over = False

    @classmethod
    def load(cls, fields: "dict[str, Any]") -> "Failure":
        failure, step = cls("", ""), Invocation()
        vars(step).update(fields["step"])
        vars(failure).update(fields, step=step)
        return failure

    def dump(self) -> "dict[str, Any]":
        return vars(self) | {"step": vars(self.step)}
