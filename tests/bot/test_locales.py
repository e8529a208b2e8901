import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import bot
from bot.commands.catalogue import COMMANDS
from bot.locales import Translator, texts
from memory_core.model import Language
from memory_core.settings import RULES


def blanks(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("language", [one for one in get_args(Language) if one != "en"])
def test_every_language_has_the_same_texts_with_the_same_blanks(language):
    english, translated = texts("en"), texts(language)

    assert {key: blanks(text) for key, text in english.items()} == {
        key: blanks(text) for key, text in translated.items()
    }


def test_every_text_that_the_code_names_exists():
    root, known = Path(bot.__file__).parents[1], texts("en")
    tables = "|".join({key.split(".")[0] for key in known})
    code = "".join(
        file.read_text() for name in ("bot", "adapters") for file in (root / name).rglob("*.py")
    )
    named = set(re.findall(rf'"((?:{tables})\.[a-z_.]+)(?<!\.toml)"', code))
    named |= {f"setting.{name}" for name in RULES}
    pages = "".join(file.read_text() for file in (root / "adapters").rglob("*.html"))
    for call, key in re.findall(r"""\b(t|say)\(["']([a-z_.]+)["'](?:[,)]| if)""", pages):
        named.add(f"console.{key}" if call == "t" else key)
    named |= {
        f"command.{c.name}.{part}" for c in COMMANDS for part in ("summary", "usage", "example")
    }
    named |= {
        f"param.{p.name}.{part}" for c in COMMANDS for p in c.params for part in ("label", "hint")
    }

    assert [key for key in named if key not in known and f"{key}.other" not in known] == []


def test_plurals_and_the_prefix_are_filled_in():
    say = Translator("pt-BR", "mem")

    assert [say("stats.memories", count=n)[-11:] for n in (0, 1, 2)] == [
        "0 memórias.",
        " 1 memória.",
        "2 memórias.",
    ]
    assert "/mem-get 42" in say("error.which_memory", command="get")
