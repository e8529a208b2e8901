"""The bot's words, one folder a language. A text with `one` and `other` forms takes a `count`."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any

from memory_core.model import Language
from memory_core.phrases import Phrase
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

    def phrase(self, text: str) -> str:
        """A text that the core words in English. One with no translation stays as it is."""
        template = phrases(self.language).get(getattr(text, "template", text))
        if not (isinstance(text, Phrase) and text.values):
            return template or text
        values = {
            name: self.phrase(value) if isinstance(value, Phrase) else value
            for name, value in text.values.items()
        }
        return _Formatter(self).format(template or text.template, **values)

    def knows(self, key: str) -> bool:
        return key in texts(self.language)

    def command(self, name: str) -> str:
        return f"/{self.prefix}-{name}"

    def number(self, value: int) -> str:
        return f"{value:,}".replace(",", "." if self.language == "pt-BR" else ",")


class _Formatter(Formatter):
    def __init__(self, say: Translator) -> None:
        self._say = say

    def format_field(self, value: Any, format_spec: str) -> str:
        return self._say.number(value) if format_spec == "," else format(value, format_spec)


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


@cache
def phrases(language: Language) -> dict[str, str]:
    """The translations of the core's phrases, by their English."""
    file = files(__name__).joinpath("phrases", f"{language}.toml")
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}


def _flatten(table: dict[str, Any], path: str) -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{path}{name}.")
        else:
            yield path + name, value
