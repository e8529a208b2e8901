"""The requests and responses of OpenAI's chat API, of servers that copy it, and of Ollama's own."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from memory_core.llm.parameters import Choices, Fields
from memory_core.llm.provider import TooLongError

if TYPE_CHECKING:
    from openai import OpenAI

_TEMPERATURE = 0.2
# Reasoning is spent from the same allowance as the answer.
_REASONING_TOKENS = 8000
_SMALLEST_WINDOW = 512


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """`thinks` is for a model that reasons even when it is asked not to."""

    model: str
    instructions: str
    prompt: str
    schema: dict[str, Any] | None
    answer_tokens: int
    thinks: bool

    @property
    def body(self) -> dict[str, Any]:
        messages = [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": self.prompt},
        ]
        return {"model": self.model, "messages": messages}

    @property
    def room_to_think(self) -> int:
        return _REASONING_TOKENS if self.thinks else 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Completion:
    text: str
    finish: str | None
    tokens: int | None
    reasoning: str = ""
    reasoning_tokens: int = 0
    refusal: str = ""


class Dialect(Protocol):
    def choices(self, request: Request) -> Choices: ...

    def send(self, client: "OpenAI", request: Request, fields: Fields) -> Completion: ...


@dataclass(frozen=True, slots=True)
class Hosted:
    """OpenAI, Azure or a gateway. `is_openai` makes `store` a condition of every request."""

    is_openai: bool

    def choices(self, request: Request) -> Choices:
        cap = request.answer_tokens + request.room_to_think
        return {
            **_common_choices(request),
            "length": [{"max_completion_tokens": cap}, {"max_tokens": cap}, {}],
            "store": [{"store": False}] if self.is_openai else [{"store": False}, {}],
        }

    def send(self, client: "OpenAI", request: Request, fields: Fields) -> Completion:
        return _completion(_post(client, "/chat/completions", request, fields))


class Compatible:
    """llama.cpp, vLLM and their like, whose context is fixed when they start."""

    def choices(self, request: Request) -> Choices:
        cap = request.answer_tokens
        caps: list[Fields] = [{"max_tokens": cap}, {"max_completion_tokens": cap}, {}]
        return {
            **_common_choices(request),
            # A thinker gets the rest of the context: vLLM refuses a cap that is larger than that.
            "length": [{}] * len(caps) if request.thinks else caps,
            "template": [{"chat_template_kwargs": {"enable_thinking": False}}, {}],
        }

    def send(self, client: "OpenAI", request: Request, fields: Fields) -> Completion:
        answer = _post(client, "/chat/completions", request, fields)
        if _was_truncated(request, answer):
            raise TooLongError
        return _completion(answer)


@dataclass(frozen=True, slots=True)
class Ollama:
    """Its copy of OpenAI's API can't set the context, and drops what does not fit with no word."""

    root: str
    context_tokens: int

    def choices(self, request: Request) -> Choices:
        formats: list[Fields] = [{"format": request.schema}, {"format": "json"}, {}]
        return {
            "reasoning": [{"think": False}, {"think": "low"}, {}],
            **({"format": formats} if request.schema else {}),
        }

    def send(self, client: "OpenAI", request: Request, fields: Fields) -> Completion:
        window = self.context_tokens + request.room_to_think
        options = {
            "temperature": _TEMPERATURE,
            "num_ctx": window,
            "num_predict": request.answer_tokens + request.room_to_think,
        }
        fixed = {"stream": False, "truncate": False, "shift": False, "options": options}
        answer = _post(client, f"{self.root}/api/chat", request, {**fields, **fixed})
        # An older Ollama ignores `truncate`.
        if answer.get("prompt_eval_count", 0) >= window:
            raise TooLongError
        return Completion(
            text=_text(answer["message"]["content"]),
            finish=answer.get("done_reason"),
            tokens=answer.get("eval_count"),
            reasoning=_text(answer["message"].get("thinking")),
        )


def _common_choices(request: Request) -> Choices:
    shape = {"name": "summary", "strict": True, "schema": request.schema}
    formats: list[Fields] = [
        {"response_format": {"type": "json_schema", "json_schema": shape}},
        {"response_format": {"type": "json_object"}},
        {},
    ]
    return {
        "reasoning": [{"reasoning_effort": "none"}, {"reasoning_effort": "low"}, {}],
        "temperature": [{"temperature": _TEMPERATURE}, {}],
        **({"format": formats} if request.schema else {}),
    }


def _post(client: "OpenAI", path: str, request: Request, fields: Fields) -> Any:
    return client.post(path, cast_to=object, body={**request.body, **fields})


def _completion(answer: Any) -> Completion:
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    # Azure sends no message when its filter stops the answer.
    message = choice.get("message") or {}
    return Completion(
        text=_text(message.get("content")),
        finish=choice.get("finish_reason"),
        tokens=usage.get("completion_tokens"),
        reasoning=_text(message.get("reasoning_content") or message.get("reasoning")),
        reasoning_tokens=(usage.get("completion_tokens_details") or {}).get("reasoning_tokens", 0),
        refusal=_text(message.get("refusal")),
    )


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return str(content or "")


def _was_truncated(request: Request, answer: Any) -> bool:
    """A word is at least one token. Ollama, behind a proxy, cuts a prompt to its exact window."""
    read: int = (answer.get("usage") or {}).get("prompt_tokens") or 0
    words = len(re.findall(r"\w+", f"{request.instructions} {request.prompt}"))
    fills_window = answer.get("system_fingerprint") == "fp_ollama" and not read % _SMALLEST_WINDOW
    return read >= _SMALLEST_WINDOW and (read < words or fills_window)
