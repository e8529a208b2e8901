"""The bot's words, one folder a language. A text with `one` and `other` forms takes a `count`."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from memory_core.model import Language
from memory_core.reasons import WORDING

_LANGUAGES: dict[str, Language] = {"pt": "pt-BR", "en": "en"}


@dataclass(frozen=True, slots=True)
class Translator:
    """Call it with a text's key and values. In a text, `{p}` is the commands' prefix."""

    language: Language
    prefix: str

    def __call__(self, key: str, /, **values: object) -> str:
        known = texts(self.language)
        if key not in known:
            key += ".one" if values["count"] == 1 else ".other"
        return known[key].format(p=self.command(""), **values)

    def knows(self, key: str) -> bool:
        return key in texts(self.language)

    def command(self, name: str) -> str:
        return f"/{self.prefix}-{name}"

    def number(self, value: int) -> str:
        return f"{value:,}".replace(",", "." if self.language == "pt-BR" else ",")


def language_of_locale(locale: str) -> Language | None:
    """The language that we speak for a platform's locale, such as `pt-PT`, if any."""
    return _LANGUAGES.get(locale[:2])


@cache
def texts(language: Language) -> dict[str, str]:
    found = dict(_flatten(WORDING, "reason.")) if language == "en" else {}
    for file in files(__name__).joinpath(language).iterdir():
        if file.name.endswith(".toml"):
            found.update(_flatten(tomllib.loads(file.read_text(encoding="utf-8")), ""))
    return found


def _flatten(table: dict[str, Any], path: str) -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{path}{name}.")
        else:
            yield path + name, value
