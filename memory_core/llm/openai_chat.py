"""A language model behind a chat API: at OpenAI or Azure, or on a local server."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from memory_core import openai_client
from memory_core.config import DEFAULT_OPENAI_MODEL, Config
from memory_core.llm import prompts, reasoning, retired_models
from memory_core.llm.parameters import Parameters
from memory_core.llm.protocols import Compatible, Completion, Dialect, Hosted, Ollama, Request
from memory_core.llm.provider import Caveat, ProviderError, TooLongError
from memory_core.openai_client import Endpoint

if TYPE_CHECKING:
    from openai import OpenAI

# Only OpenAI and llama.cpp have a code for it.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|request too large", re.IGNORECASE)


class ChatApi:
    """With no `key`, it is a local server."""

    def __init__(
        self, *, url: str, key: str | None, model: str, timeout: float, context_tokens: int
    ) -> None:
        self._endpoint, self._key, self._timeout = Endpoint.parse(url), key, timeout
        self._model = self._endpoint.chat_deployment or model
        # Ollama passes a request for such a model on to its own service.
        runs_at = "Ollama Cloud" if model.endswith((":cloud", "-cloud")) else "local"
        self.name = f"{'OpenAI' if key else runs_at} ({self._model})"[:200]
        self.context_tokens = context_tokens
        self.answer_tokens = min(1000, context_tokens // 3)
        self._dialect: Dialect | None = Hosted(self._endpoint.is_openai) if key else None
        self._parameters = Parameters(self.name)
        self._thinks = False

    @classmethod
    def openai(cls, config: Config, key: str) -> Self:
        return cls(
            url=config.openai_base_url,
            key=key,
            model=config.openai_model,
            timeout=config.openai_timeout,
            context_tokens=100_000,
        )

    @classmethod
    def local(cls, config: Config, url: str) -> Self:
        return cls(
            url=url,
            key=None,
            model=config.local_llm_model,
            timeout=config.local_llm_timeout,
            context_tokens=config.local_llm_context,
        )

    def complete(self, instructions: str, prompt: str, *, prose: bool = False) -> str:
        request = Request(
            model=self._model,
            instructions=instructions,
            prompt=prompt,
            schema=None if prose else prompts.schema(bounded=not self._key),
            answer_tokens=self.answer_tokens,
            thinks=self._thinks,
        )
        completion = self._ask(request)
        if completion.finish == "length" and self._thinks and not request.thinks:
            request = replace(request, thinks=True)
            completion = self._ask(request)
        if completion.finish == "content_filter" or completion.refusal:
            said = openai_client.masked(completion.refusal, self._key)
            raise ProviderError(*openai_client.FILTERED, said=said)
        if completion.finish == "length":
            # If it stopped short of its allowance, it was the context that ran out.
            if 0 < (completion.tokens or 0) < request.answer_tokens + request.room_to_think:
                raise TooLongError
            raise ProviderError("its answer was cut off")
        if not completion.text:
            raise ProviderError("it gave no answer" + " but its reasoning" * self._thinks)
        return completion.text

    def caveats(self) -> Iterator[Caveat]:
        if self._key and (date := retired_models.announced(self._client, self._model)):
            current = DEFAULT_OPENAI_MODEL if self._model != DEFAULT_OPENAI_MODEL else "a newer one"
            yield Caveat(
                f"OpenAI's shutdown date for {self._model} is {date}",
                f"Set openai_model to {current}. On Azure, see the deployment's own date.",
            )
        if self._parameters.was_refused("store"):
            yield Caveat(
                "it refuses store=false, so requests go without it",
                "Check in its own settings that it keeps no copy of them.",
            )

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    @cached_property
    def _client(self) -> "OpenAI":
        # Without a key of its own, the client would send the shell's OPENAI_API_KEY.
        return self._endpoint.connect(self._key or "none", timeout=self._timeout)

    def _ask(self, request: Request) -> Completion:
        """Return the completion with only the answer as its text, and note if the model thinks."""
        from openai import OpenAIError

        try:
            dialect = self._dialect or self._local_dialect()
            send = partial(dialect.send, self._client, request)
            completion = self._parameters.send(dialect.choices(request), send)
        except (OpenAIError, ValueError, TypeError, AttributeError, LookupError) as error:
            message = openai_client.message_of(error)
            said = openai_client.masked(message, self._key)
            codes = [getattr(error, field, "") for field in ("code", "type")]
            if _TOO_LONG.search(f"{codes} {message}"):
                raise TooLongError(said=said) from None
            raise ProviderError(*openai_client.explain(error), said=said) from None
        answer, thought = reasoning.split(completion.text, request.prompt)
        apart = completion.reasoning.strip()
        # A schema keeps the model from closing its thought, so the server files the answer there.
        if request.schema and not answer and completion.finish == "stop" and apart[:1] == "{":
            return replace(completion, text=apart)
        # Where the chat template opens the thought, one that is cut off has no tag at all.
        began = answer.startswith(("{", "`")) if request.schema else bool(answer)
        cut_before_answering = completion.finish == "length" and not began
        if thought or apart or completion.reasoning_tokens or cut_before_answering:
            self._thinks = True
        return replace(completion, text=answer)

    def _local_dialect(self) -> Dialect:
        """Ask the server whether it is Ollama. One that is failing is asked again next time."""
        from openai import APIStatusError

        root = self._endpoint.base_url.removesuffix("/v1")
        try:
            about: Any = self._client.get(f"{root}/api/version", cast_to=object)
        except APIStatusError as error:
            if error.status_code >= 500 or error.status_code == 429:
                return Compatible()
            about = None
        is_ollama = isinstance(about, dict) and "version" in about
        self._dialect = Ollama(root, self.context_tokens) if is_ollama else Compatible()
        return self._dialect
