"""What imports say is in Portuguese too, and the translations follow the source."""

import ast
import pickle
import re
from pathlib import Path

from bot.locales import Translator, phrases
from memory_core.errors import LimitError
from memory_core.phrases import phrase
from memory_core.transfer.formats import BrokenFileError

ROOT = Path(__file__).parents[2]
IMPORTS = ("memory_core/transfer/**/*.py", "bot/history/imports/*.py", "adapters/*/export*.py")
SHARED = ("memory_core/*.py", "adapters/web/uploads.py")
TELLING = {"phrase", "warn", "skip", "Passed", "RowError", "BrokenFileError", "NotJsonError"}
FIELD = re.compile(r"\{[^}]*\}")
PORTUGUESE = phrases("pt-BR")


def nodes(*patterns):
    files = (file for pattern in patterns for file in ROOT.glob(pattern))
    return [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]


def words(node):
    """A text's own, without its values."""
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    texts = (one.value for one in parts if isinstance(one, ast.Constant))
    return re.findall("[a-z]{2,}", FIELD.sub("", " ".join(map(str, texts))))


def test_each_translation_has_its_english_in_the_source_and_the_same_fields():
    written = {one.value for one in nodes(*IMPORTS, *SHARED) if isinstance(one, ast.Constant)}

    assert PORTUGUESE.keys() - written == set()
    for english, translated in PORTUGUESE.items():
        assert set(FIELD.findall(english)) - {"{detail}"} == set(FIELD.findall(translated)), english


def test_nothing_that_an_import_reports_lacks_a_translation():
    calls = (one for one in nodes(*IMPORTS) if isinstance(one, ast.Call))
    telling = (one for one in calls if ast.unparse(one.func).rpartition(".")[2] in TELLING)
    texts = [text for call in telling for text in call.args if words(text)]

    assert len(texts) > 100
    assert [ast.unparse(one) for one in texts if getattr(one, "value", "") not in PORTUGUESE] == []


def test_a_phrase_is_translated_through_errors_and_the_disk_but_its_values_are_not():
    say = Translator("pt-BR", "memory")
    place = phrase("{name}, line {line}", name="it is empty", line=3)
    error = BrokenFileError(pickle.loads(pickle.dumps(place)), "it is empty")
    too_long = LimitError("title", size=1200, limit=300)

    assert str(error) == "it is empty, line 3: it is empty"
    assert say.phrase(str(error)) == "it is empty, linha 3: está vazia"
    assert say.phrase(str(too_long)).endswith("300 caracteres, e não 1.200.")
    assert say.phrase("Not {known}") == "Not {known}"
