import random
from pathlib import Path

import pytest

from memory_core.embeddings import local
from memory_core.embeddings.unigram import Unigram

ROOT = Path(__file__).parents[3]
# Special tokens, what is normalised into them or away, ties, and characters that no piece has.
ODD = [
    *("<s>", "</s>", "<unk>", "<pad>", "<mask>", "\uff1cs\uff1e", "\uff1cunk\uff1e", "<0xF5>"),
    *(" ", "   ", "\n", "\t", "▁", "\0", "\u200d", "\u0301", "\ufeff", "ﬁ", "\U0010ffff", "😀"),
    *("....", "====", "000", "aaa", "ação", "東京都", "deploy", "x" * 50),
]


@pytest.fixture
def source(local_model, tmp_path):
    (tmp_path / "tokenizer.json").symlink_to(local.GRANITE.folder() / "tokenizer.json")
    return tmp_path / "tokenizer.json"


def test_the_ids_are_those_of_the_library(source):
    from tokenizers import Tokenizer

    dice = random.Random(1)
    texts = ["".join(dice.choices(ODD, k=dice.randrange(8))) for _ in range(2000)]
    for name in ("README.md", "README.pt-BR.md", "pyproject.toml"):
        texts += (ROOT / name).read_text().split("\n\n")
    library = Tokenizer.from_file(str(source)).compile()
    Unigram(source)
    source.unlink()

    ours = Unigram(source)

    assert [text for text in texts if ours.encode(text) != list(library.encode(text).ids)] == []


def test_it_loads_from_a_folder_that_it_cannot_write_to(source, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "replace", refuse)

    assert Unigram(source).encode("Hello world") == [0, 35378, 8999, 2]
    assert list(source.parent.glob("*.bin")) == []
