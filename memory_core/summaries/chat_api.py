"""OpenAI's chat API, at OpenAI or on a local server such as llama.cpp or Ollama."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from memory_core import openai_client
from memory_core.config import Config
from memory_core.summaries import prompts
from memory_core.summaries.provider import ProviderError, TooLongError

if TYPE_CHECKING:
    from openai import OpenAI

_TEMPERATURE = 0.2
_TOO_LONG = ("context_length_exceeded", "exceed_context_size_error")


class ChatApi:
    def __init__(
        self, *, url: str, key: str, model: str, timeout: float, context_tokens: int, local: bool
    ) -> None:
        self.name = f"{'local' if local else 'OpenAI'} ({model})"[:200]
        self.context_tokens = context_tokens
        self.answer_tokens = min(1000, context_tokens // 3)
        self._url, self._key, self._model = url, key, model
        self._timeout, self._local = timeout, local

    @classmethod
    def openai(cls, config: Config, key: str) -> Self:
        return cls(
            url=config.openai_base_url,
            key=key,
            model=config.openai_model,
            timeout=config.openai_timeout,
            context_tokens=100_000,
            local=False,
        )

    @classmethod
    def local(cls, config: Config, url: str) -> Self:
        # Without a key of its own, the client would send the shell's OPENAI_API_KEY.
        return cls(
            url=url,
            key="none",
            model=config.local_llm_model,
            timeout=config.local_llm_timeout,
            context_tokens=config.local_llm_context,
            local=True,
        )

    @cached_property
    def _client(self) -> "OpenAI":
        return openai_client.connect(self._url, self._key, timeout=self._timeout)

    def complete(self, instructions: str, prompt: str, *, prose: bool = False) -> str:
        from openai import OpenAIError

        shape = {"name": "summary", "strict": True, "schema": prompts.schema(bounded=self._local)}
        options: dict[str, Any] = {
            "max_tokens" if self._local else "max_completion_tokens": self.answer_tokens
        }
        if not prose:
            options["response_format"] = {"type": "json_schema", "json_schema": shape}
        try:
            choice = self._client.chat.completions.create(
                model=self._model,
                temperature=_TEMPERATURE,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": prompt},
                ],
                **options,
            ).choices[0]
            answer, finish = str(choice.message.content), choice.finish_reason
        except (OpenAIError, ValueError, TypeError, AttributeError, LookupError) as error:
            if any(getattr(error, field, None) in _TOO_LONG for field in ("code", "type")):
                raise TooLongError("the text does not fit its context") from None
            raise ProviderError(*openai_client.explain(error)) from None
        if finish == "length":
            raise ProviderError("its answer was cut off")
        return answer

    def check(self) -> None:
        from openai import OpenAIError

        try:
            self._client.with_options(timeout=min(self._timeout, 10)).models.list()
        except (OpenAIError, ValueError, TypeError, AttributeError) as error:
            raise ProviderError(*openai_client.explain(error)) from None

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()
