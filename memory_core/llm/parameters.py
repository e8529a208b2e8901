"""Finds out which request parameters a model takes, from what it refuses.

No list of models would stay true, and a deployment or a gateway hides the model's name anyway.
"""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from memory_core import openai_client

T = TypeVar("T")
Fields = Mapping[str, Any]
# For each purpose, the fields that serve it, best first. An empty last one makes it optional.
Choices = Mapping[str, Sequence[Fields]]

log = logging.getLogger(__name__)

# What goes to the model's chat template. When that objects, llama.cpp answers 500.
_TEMPLATED = ("reasoning", "template")
# What a server may call a parameter when it does not give its name.
_OTHER_WORDS = {
    "reasoning": r"reasoning|think(?:ing)?",
    "format": r"json[_ ]schema|json[_ ]object|structured outputs?|grammar",
}


class Parameters:
    """Remembers, while the process runs, the choices of the last request that was accepted."""

    def __init__(self, provider: str) -> None:
        self._provider = provider
        self._chosen: dict[str, int] = {}

    def was_refused(self, purpose: str) -> bool:
        return purpose in self._chosen

    def send(self, choices: Choices, request: Callable[[Fields], T]) -> T:
        """Make the request, and again with the next choice for whatever a refusal names."""
        from openai import APIStatusError

        chosen = dict(self._chosen)
        refused: list[str] = []
        while True:
            sent = {purpose: some[chosen.get(purpose, 0)] for purpose, some in choices.items()}
            try:
                answer = request({k: v for fields in sent.values() for k, v in fields.items()})
            except APIStatusError as error:
                purpose = _named(f"{error.param} {openai_client.message_of(error)}", sent)
                statuses = (400, 422, 500) if purpose in _TEMPLATED else (400, 422)
                if purpose is None or error.status_code not in statuses:
                    raise
                chosen[purpose] = chosen.get(purpose, 0) + 1
                if chosen[purpose] == len(choices[purpose]):
                    raise
                refused += sent[purpose]
                continue
            if refused:
                self._chosen = self._chosen | chosen
                names = ", ".join(dict.fromkeys(refused))
                log.warning("%s refused %s, so requests to it are adapted.", self._provider, names)
            return answer


def _named(message: str, sent: Mapping[str, Fields]) -> str | None:
    """The purpose that the message names first, since it may go on to name what clashes with it."""
    names = {purpose: "|".join(fields) for purpose, fields in sent.items() if fields}
    others = {purpose: words for purpose, words in _OTHER_WORDS.items() if purpose in names}
    for patterns in (names, others):
        groups = "|".join(f"(?P<{purpose}>{words})" for purpose, words in patterns.items())
        if groups and (found := re.search(rf"\b(?:{groups})\b", message, re.IGNORECASE)):
            return found.lastgroup
    return None
