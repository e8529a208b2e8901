"""The fallback chain of the configured language models, tried in order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from memory_core.config import Config
from memory_core.errors import Cause, FilteredError, SummaryError
from memory_core.llm import prompts
from memory_core.llm.prompts import Brief, Numbered
from memory_core.llm.provider import Caveat, Provider, ProviderError, TooLongError
from memory_core.model import Language, Summary, Turn
from memory_core.summaries.layout import cut
from memory_core.text.sentences import language_of

T = TypeVar("T")
# Called before each request. It raises to prevent it.
Meter = Callable[[], None]

_DEFAULT_WORDS = 200
# Code and Portuguese take more tokens than English prose, which has four characters to one.
_CHARACTERS_A_TOKEN = 3
_SMALLEST_PART = 400
_JSON_AROUND_A_MESSAGE = 37
_POINTED_AT = 400
_SAMPLE = (
    Turn("ana", "The nightly report takes two hours. Should we add an index, or run it weekly?"),
    Turn("bruno", "Let's add an index on orders.created_at, and keep it nightly."),
)


@dataclass(frozen=True, slots=True)
class Written:
    """`failures` names the providers tried before the one that wrote it, each with its error."""

    summary: Summary
    failures: tuple[str, ...]
    # That of the first failure, if there was one.
    cause: Cause


@dataclass(frozen=True, slots=True)
class Trial:
    """How one provider did at summing up a sample thread."""

    provider: str
    outcome: Summary | ProviderError
    caveats: tuple[Caveat, ...]


class LanguageModels:
    def __init__(self, config: Config) -> None:
        self._providers: list[Provider] = []
        if not (config.openai_api_key or config.opencode_model or config.local_llm_url):
            return
        from memory_core.llm.openai_chat import ChatApi
        from memory_core.llm.opencode import OpenCode

        if config.openai_api_key:
            self._providers.append(ChatApi.openai(config, config.openai_api_key.get_secret_value()))
        if config.opencode_model:
            self._providers.append(OpenCode(config, config.opencode_model))
        if config.local_llm_url:
            self._providers.append(ChatApi.local(config, config.local_llm_url))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(provider.name for provider in self._providers)

    @property
    def room(self) -> int:
        """The characters of instructions and prompt that every provider can take at once."""
        free = (one.context_tokens - one.answer_tokens for one in self._providers)
        return min(free, default=0) * _CHARACTERS_A_TOKEN

    def answer(
        self, instructions: str, prompt: str, parse: Callable[[str], T], *, meter: Meter
    ) -> tuple[T, str, SummaryError | None]:
        """Return the first reply that `parse` accepts, who wrote it, and why others did not."""
        failures: dict[str, Cause] = {}
        for provider in self._providers:
            meter()
            try:
                reply = parse(provider.complete(instructions, prompt, prose=True))
            except ProviderError as error:
                failures[f"{provider.name}: {error}"] = error.cause
            else:
                return reply, provider.name, _error(failures) if failures else None
        raise _error(failures or {"No language model is configured.": "other"})

    def write(
        self,
        turns: Sequence[Turn],
        *,
        title: str | None = None,
        notes: str = "",
        corrections: str = "",
        earlier: str = "",
        outcome: Sequence[int] | None = None,
        denied: Sequence[int] = (),
        max_words: int | None = None,
        language: Language = "pt-BR",
        meter: Meter = lambda: None,
    ) -> Written:
        """`earlier` is a summary of messages that can no longer be fetched.

        `outcome` and `denied` are the messages that a person says are, and are not, how it ended.
        """

        def pointed_at(positions: Sequence[int]) -> list[Numbered]:
            return [(at, Turn(turns[at].author, turns[at].text[:_POINTED_AT])) for at in positions]

        brief = Brief(
            language=language_of(turns, language),
            max_words=max_words or _DEFAULT_WORDS,
            title=title,
            notes=notes[:2000],
            corrections=corrections[:2000],
            vouched=None if outcome is None else pointed_at(outcome),
            denied=pointed_at(denied),
        )
        failures: dict[str, Cause] = {}
        for provider in self._providers:
            try:
                summary = _write(provider, brief, turns, earlier, meter)
            except ProviderError as error:
                failures[f"{provider.name}: {error}"] = error.cause
                continue
            if max_words:
                summary = replace(summary, content=cut(summary.content, max_words) or "…")
            return Written(summary, tuple(failures), _error(failures).cause)
        raise _error(failures or {"No language model is configured for summaries.": "other"})

    def check(self) -> Iterator[Trial]:
        """Ask each provider for one real summary, of a thread that holds nobody's words."""
        brief = Brief(language="en", max_words=40)
        for provider in self._providers:
            outcome: Summary | ProviderError
            try:
                outcome = _write(provider, brief, _SAMPLE, "", lambda: None)
            except ProviderError as error:
                outcome = error
            yield Trial(provider.name, outcome, tuple(provider.caveats()))

    def close(self) -> None:
        for provider in self._providers:
            provider.close()


def _error(failures: dict[str, Cause]) -> SummaryError:
    """Its cause is that of the provider that was preferred."""
    kind = FilteredError if set(failures.values()) == {"filtered"} else SummaryError
    return kind("; ".join(failures), next(iter(failures.values()), "other"))


def _write(
    provider: Provider, brief: Brief, turns: Sequence[Turn], earlier: str, meter: Meter
) -> Summary:
    """A long thread goes in parts, each with the summary so far, so its end has the last word."""
    instructions = prompts.instructions(brief)
    fixed = len(instructions) + len(prompts.prompt(brief, [], ""))
    free_tokens = provider.context_tokens - 2 * provider.answer_tokens
    room = max(free_tokens * _CHARACTERS_A_TOKEN - fixed, _SMALLEST_PART)
    while True:
        summary: Summary | None = None
        try:
            for part in _parts(turns, room):
                so_far, outcome = (summary.content, summary.outcome) if summary else (earlier, ())
                prompt = prompts.prompt(brief, part, so_far, outcome)
                shown = {*outcome, *(at for at, _ in (*part, *(brief.vouched or ())))}
                meter()
                answer = provider.complete(instructions, prompt)
                summary = prompts.parse(answer, brief, provider.name, prompt, shown)
        except TooLongError:
            room = min(room, sum(len(turn.text) for turn in turns)) // 2
            if room < _SMALLEST_PART:
                raise
        else:
            if summary is None:
                raise ProviderError("there was no text to give it")
            return summary


def _parts(turns: Sequence[Turn], room: int) -> Iterator[list[Numbered]]:
    part: list[Numbered] = []
    used = 0
    for at, turn in enumerate(turns):
        for start in range(0, len(turn.text), room):
            piece = Turn(turn.author, turn.text[start : start + room])
            size = len(piece.author) + len(piece.text) + _JSON_AROUND_A_MESSAGE
            if part and used + size > room:
                yield part
                part, used = [], 0
            part.append((at, piece))
            used += size
    if part:
        yield part
