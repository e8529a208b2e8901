"""What a text or a path can be recalled by. No language is detected."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise

from memory_core.hebbian.graph import keys
from memory_core.text import stopwords, terms

MAX_WORDS = 40
_MAX_PAIRS = 12
_PREFIX = 4
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_FILE_NAME = re.compile(r"[\w.-]*\w")
_TESTS = frozenset({"test", "spec"})
# Words that any task may have, and that so name no file.
CHORES = frozenset(
    terms.stem(word)
    for word in """add bug change create fix implement improve make new please remove update use
    adiciona adicionar ajusta ajustar altera alterar arruma arrumar atualiza atualizar corrige
    corrigir cria criar melhora melhorar muda mudar remover""".split()
)


@dataclass(frozen=True, slots=True)
class Wording:
    """A query, or what files were used for. `words` maps each stem to the word as it was typed."""

    words: dict[str, str]
    pairs: tuple[int, ...]
    grams: frozenset[str]
    names: frozenset[str]


@dataclass(frozen=True, slots=True)
class Shape:
    """A path, taken apart. `own` and `grams` are of its base name before the first dot."""

    folder: str
    name: str
    stems: frozenset[str]
    folder_stems: frozenset[str]
    own: frozenset[str]
    grams: frozenset[str]
    is_test: bool


def wording(text: str) -> Wording:
    typed = _telling(text)
    stems = [_stem(word) for word in typed]
    return Wording(
        words=dict(islice(dict(zip(stems, typed, strict=True)).items(), MAX_WORDS)),
        pairs=_pairs(stems),
        grams=_grams([*typed, *map("".join, pairwise(typed))]),
        names=frozenset(name for name in _FILE_NAME.findall(text[:2000].lower()) if "." in name),
    )


@lru_cache(maxsize=256)
def cues(text: str) -> tuple[frozenset[int], tuple[int, ...]]:
    """The triggers of a `wording`'s words and of its pairs. A session tells the same text often."""
    stems = [_stem(word) for word in _telling(text)]
    return frozenset(map(word, islice(dict.fromkeys(stems), MAX_WORDS))), _pairs(stems)


@lru_cache(maxsize=10_000)
def shape(path: str) -> Shape:
    folder, _, name = path.rpartition("/")
    base = name if name[0] == "." else name.partition(".")[0]
    own = [word for word in _words(base) if _stem(word) not in _TESTS]
    stems = frozenset(map(_stem, _words(path)))
    return Shape(
        folder=folder,
        name=name.lower(),
        stems=stems,
        folder_stems=frozenset(map(_stem, _words(folder))),
        own=frozenset(map(_stem, own)),
        grams=_grams(["".join(own)]),
        is_test=bool(stems & _TESTS),
    )


def word(stem: str) -> int:
    return keys.trigger("word", stem)


def edited_for(stem: str) -> int:
    """Like `word`, but linked only to what an agent edited, once for each prompt."""
    return keys.trigger("edited", stem)


def prefix(stem: str) -> int:
    """Finds `authentication.py` for "auth", and the other way round."""
    return keys.trigger("prefix", stem[:_PREFIX])


def folder(path: str) -> int:
    return keys.trigger("folder", path.rpartition("/")[0])


def in_path(path: str) -> set[int]:
    """The triggers by which a file is found before it has been used for anything."""
    parts = shape(path)
    return {*map(word, parts.stems), *map(prefix, parts.own), folder(path)}


def _telling(text: str) -> list[str]:
    return list(islice((w for w in _words(text) if w not in stopwords.ALL), 4 * MAX_WORDS))


def _pairs(stems: Sequence[str]) -> tuple[int, ...]:
    steps = pairwise(["^", *stems, "$"] if stems else [])
    return tuple({keys.trigger("pair", *step): None for step in islice(steps, _MAX_PAIRS)})


def _words(text: str) -> list[str]:
    parts = terms.words(_HUMP.sub(" ", text).replace("_", " ").replace("-", " ").replace(".", " "))
    return [part for part in parts if len(part) > 1 or part.isdigit() or not part.isascii()]


def _stem(folded: str) -> str:
    return terms.stem(folded)


def _grams(parts: Sequence[str]) -> frozenset[str]:
    return frozenset(f"^{part}$"[at : at + 4] for part in parts for at in range(len(part) - 1))
