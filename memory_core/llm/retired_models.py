"""The dates on which OpenAI has said that it shuts its models down."""

import inspect
import re
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openai import OpenAI


def announced(client: "OpenAI", model: str) -> str | None:
    """The service's own date, which is the newer, or else the installed package's."""
    from openai import OpenAIError

    with suppress(OpenAIError, ValueError, TypeError, AttributeError):
        if date := client.models.retrieve(model, timeout=10).shutdown_date:
            return str(date)[:10]
    return listed().get(model)


def listed() -> dict[str, str]:
    """The package gives them only as prose, under its list of models."""
    from openai.types.shared import chat_model

    entries = " ".join(inspect.getsource(chat_model).split()).split(" - ")
    return {
        model: date[1]
        for entry in entries
        if (date := re.search(r"shutdown date: (\d{4}-\d\d-\d\d)", entry))
        for model in re.findall(r'"([\w.:-]+)"', entry[: date.start()])
    }
