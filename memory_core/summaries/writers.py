"""The configured language models, tried in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory_core.config import Config
from memory_core.errors import SummaryError
from memory_core.model import Language, Summary, Turn
from memory_core.summaries.provider import Provider


@dataclass(frozen=True, slots=True)
class Written:
    """`failures` names the providers tried before the one that wrote it, each with its cause."""

    summary: Summary
    failures: tuple[str, ...]


class Writers:
    def __init__(self, config: Config) -> None:
        self._providers: list[Provider] = []

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(provider.name for provider in self._providers)

    def write(
        self,
        turns: Sequence[Turn],
        *,
        title: str | None = None,
        notes: str = "",
        corrections: str = "",
        earlier: str = "",
        max_words: int | None = None,
        language: Language = "pt-BR",
    ) -> Written:
        raise SummaryError("No language model is configured for summaries.")

    def check(self) -> list[tuple[str, str | None]]:
        return []

    def close(self) -> None:
        for provider in self._providers:
            provider.close()
