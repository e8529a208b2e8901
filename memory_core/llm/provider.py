"""What a language model must do to write summaries and answers, and how it fails."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from memory_core.errors import Cause


class ProviderError(Exception):
    """Why one provider gave nothing usable. The text holds no key and nothing from the prompt.

    `said` is the provider's own reason, masked. It may quote the prompt, so it is shown only where
    the prompt was a sample.
    """

    def __init__(self, message: str, cause: Cause = "other", *, said: str = "") -> None:
        self.cause, self.said = cause, said
        super().__init__(message)


class TooLongError(ProviderError):
    """The model's context is too small for the prompt and its answer."""

    def __init__(self, *, said: str = "") -> None:
        super().__init__("the text does not fit its context", said=said)


@dataclass(frozen=True, slots=True)
class Caveat:
    """What an operator should know of a provider, whether or not it works today."""

    detail: str
    cure: str


class Provider(Protocol):
    name: str
    context_tokens: int
    answer_tokens: int

    def complete(self, instructions: str, prompt: str, *, prose: bool = False) -> str:
        """Return the model's reply without its reasoning, or raise `ProviderError`.

        Unless `prose`, it is a summary.
        """

    def caveats(self) -> Iterator[Caveat]: ...

    def close(self) -> None: ...
