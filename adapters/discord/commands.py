"""The application commands, as Discord wants them registered."""

from typing import Any

from bot.commands.catalogue import COMMANDS
from bot.locales import Translator

CHAT_INPUT, MESSAGE = 1, 3
_STRING = 3
_IN_SERVERS, _IN_OUR_DMS = 0, 1
_LONGEST_OPTION = 6000


def declarations(prefix: str) -> list[dict[str, Any]]:
    """No default permissions: the `admins` setting makes admins whom Discord knows nothing of."""
    english, portuguese = Translator("en", prefix), Translator("pt-BR", prefix)

    def worded(field: str, key: str) -> dict[str, Any]:
        return {field: english(key), f"{field}_localizations": {"pt-BR": portuguese(key)}}

    commands: list[dict[str, Any]] = [
        {
            "type": CHAT_INPUT,
            "contexts": [_IN_SERVERS, _IN_OUR_DMS],
            "name": f"{prefix}-{spec.name}",
            **worded("description", f"command.{spec.name}.summary"),
            "options": [
                {
                    "type": _STRING,
                    **worded("name", f"param.{param.name}.label"),
                    **worded("description", f"param.{param.name}.hint"),
                    "required": param.required,
                    "autocomplete": param.suggest is not None,
                    "max_length": _LONGEST_OPTION,
                }
                for param in spec.params
            ],
        }
        for spec in COMMANDS
    ]
    shortcut = {"type": MESSAGE, **worded("name", "app.shortcut")}
    return [*commands, shortcut | {"contexts": [_IN_SERVERS]}]


def arguments(name: str, options: list[dict[str, Any]]) -> str:
    """Join the options in their declared order, as they would be typed elsewhere."""
    order = [param.name for spec in COMMANDS if spec.name == name for param in spec.params]
    given = {option["name"]: str(option.get("value", "")) for option in options}
    return " ".join(given[key] for key in dict.fromkeys([*order, *given]) if key in given).strip()
