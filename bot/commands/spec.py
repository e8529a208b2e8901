"""How a command is declared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from bot.calls import Call
from bot.replies import Reply

Suggestions = Sequence[tuple[str, str]]
# The sections of the help, in order. Each one's heading is the text `help.group.<name>`.
Group = Literal["main", "memories", "code", "general", "admin"]


@dataclass(frozen=True, slots=True)
class Param:
    """Its label and hint are the texts `param.<name>.label` and `param.<name>.hint`."""

    name: str
    required: bool = False
    suggest: Callable[[Call, str], Suggestions] | None = None


@dataclass(frozen=True, slots=True)
class Spec:
    """Its texts are `command.<name>.summary`, `.usage` and `.example`."""

    name: str
    run: Callable[[Call, str], Reply | None]
    group: Group
    params: tuple[Param, ...] = ()
    # Other verbs that call it in a mention, without accents.
    aliases: tuple[str, ...] = ()
    writes: bool = False
    # For a mention: drops the words that only make it a sentence, and tells it from a question.
    tidy: Callable[[str], str] = str.strip
    parses: Callable[[str], bool] = bool

    @property
    def admin_only(self) -> bool:
        return self.group == "admin"


@dataclass(frozen=True, slots=True)
class Verb:
    """One thing that `/memory-admin` does. Its texts are `admin.<name>.summary` and `.usage`."""

    name: str
    run: Callable[[Call, str], Reply]
    aliases: tuple[str, ...] = ()


# By the name in its action, what a button does with the numbers that follow the name.
Buttons = dict[str, Callable[..., Reply | None]]
