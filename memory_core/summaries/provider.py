"""What a language model must do to write summaries and answers, and how it fails."""

from typing import Protocol

from memory_core.errors import Cause


class ProviderError(Exception):
    """Why one provider gave nothing usable. The text holds no key and nothing from the prompt."""

    def __init__(self, message: str, cause: Cause = "other") -> None:
        self.cause = cause
        super().__init__(message)


class TooLongError(ProviderError):
    """The model's context is smaller than the prompt."""


class Provider(Protocol):
    name: str
    context_tokens: int
    answer_tokens: int

    def complete(self, instructions: str, prompt: str, *, prose: bool = False) -> str:
        """Return the model's reply, or raise `ProviderError`. Unless `prose`, it is a summary."""

    def check(self) -> None:
        """Raise `ProviderError` if the provider can't be used. Asks for no completion."""

    def close(self) -> None: ...
