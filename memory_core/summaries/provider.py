"""What a language model must do to write summaries, and how it fails."""

from typing import Protocol


class ProviderError(Exception):
    """Why one provider gave no summary. The text holds no key and nothing from the thread."""


class TooLongError(ProviderError):
    """The model's context is smaller than the prompt."""


class Provider(Protocol):
    name: str
    context_tokens: int
    answer_tokens: int

    def complete(self, instructions: str, prompt: str) -> str:
        """Return the model's answer, or raise `ProviderError`."""

    def check(self) -> None:
        """Raise `ProviderError` if the provider can't be used. Asks for no completion."""

    def close(self) -> None: ...
