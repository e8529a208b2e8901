"""What a prompt is about: the words and paths that are left without what most prompts share."""

import math
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from zlib import crc32

from memory_core.text import stopwords

_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) ")
_TOKEN = re.compile(r"`?\w[\w./\\-]*(?:\", line |:\d|\()?")
_PART = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*")
_ENDINGS = ("ation", "ing", "ion", "ate", "ed", "er", "or", "e")
_MAX_TOKEN = 300
_MAX_MARKS = 700
_LEAD_WORDS = 8
_PLAIN_GIST, _GIST_WORDS = 300, 60
# For as long as there are too few prompts to learn from.
_CHORES = frozenset(
    """add ahead bug build change check code commit continue create done error explain fail file fix
    get go good help implement improve issue let like look make need new next ok okay please problem
    push rebase remove revert run see test thanks try update use want work write yes
    adiciona adicionar agora ajusta ajustar altera alterar arquivo arruma arrumar atualiza atualizar
    continua corrige corrigir cria criar erro faz favor melhora melhorar muda mudar pode remover
    roda rodar sim teste""".split()
)


def parts(text: str) -> list[str]:
    """`HTTPServer`, `http_server` and `http-server` have the same."""
    return [part.lower() for part in _PART.findall(text)]


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Rough, but it joins "skip" to `skipping.py` and "encoder" to `encoders.py`."""
    if len(word) > 3 and word[-1] == "s" and word[-2] not in "su":
        word = word[:-3] + "y" if word.endswith("ies") else word[:-1]
    if word.endswith(_ENDINGS):
        for ending in _ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) > 3:
                word = word.removesuffix(ending)
                return word[:-1] if word[-1] == word[-2] != "s" else word
    return word


_CHORE_STEMS = frozenset(map(stem, _CHORES))


def joined(words: list[str]) -> str:
    """One spelling for `DataArray`, "data arrays" and `dataarray.py`."""
    return "".join(words[:-1]) + stem(words[-1])


def marks(prompt: str) -> tuple[list[int], list[int]]:
    """Numbers for its first distinct sentences and words, by which prompts are compared."""
    words = {stem(word): 0 for word in dict.fromkeys(parts(prompt)) if word not in stopwords.ALL}
    return _distinct(_sentences(prompt)), _distinct(words)


class Term:
    """A word, or a few in a row. `lead` is 1 for the subject's first, and falls from there."""

    __slots__ = ("count", "in_code", "lead", "typed")

    def __init__(self, typed: str, lead: float) -> None:
        self.typed, self.lead, self.count, self.in_code = typed, lead, 0, False

    @property
    def weight(self) -> float:
        return 3 * self.lead + math.log(1 + self.count) + self.in_code


class Subject:
    """`shared` holds the `marks` that most prompts have."""

    def __init__(self, prompt: str, shared: Collection[int] = ()) -> None:
        every = _sentences(prompt)
        self.sentences = [one for one in every if _mark(one) not in shared] or every
        self.words: dict[str, Term] = {}
        self.phrases: dict[str, Term] = {}
        # What may be a file or a module, and whether it is a frame of a stack trace.
        self.paths: list[tuple[str, bool]] = []
        self._shared, self._lead = shared, 1.0
        for sentence in self.sentences:
            # The opening of a code block names only its language.
            if not (sentence.startswith("```") and sentence[3:].isalnum()):
                self._read(sentence)
        if all(
            t.typed in stopwords.ASSENT or t.typed in stopwords.COURTESY
            for t in self.words.values()
        ):
            self.words, self.phrases = {}, {}

    def gist(self) -> str:
        """Short enough to learn from, with its most telling words first. Empty if it has none."""
        text = " ".join(self.sentences)
        if not self.words or len(text) <= _PLAIN_GIST:
            return text if self.words else ""
        telling = sorted(self.words.values(), key=lambda term: -term.weight)[:_GIST_WORDS]
        return " ".join(term.typed for term in telling)

    def term(self, key: str) -> Term | None:
        word, phrase = self.words.get(key), self.phrases.get(key)
        return phrase if not word or (phrase and phrase.weight > word.weight) else word

    def ignores(self, word: str) -> bool:
        if len(word) < 2 or word in stopwords.ALL:
            return True
        # A "checker" or a "builder" is a thing, and no chore.
        is_chore = stem(word) in _CHORE_STEMS and not word.endswith(("er", "ers"))
        return is_chore or word in _CHORES or _mark(stem(word)) in self._shared

    def _read(self, sentence: str) -> None:
        importing = sentence.lstrip(">. ").startswith(("from ", "import "))
        before: list[str] = []
        for found in _TOKEN.findall(sentence):
            located = found.endswith(", line ") or ":" in found
            token = found.partition('"')[0].partition(":")[0].strip("`(.-")[-_MAX_TOKEN:]
            if ("." in token or "/" in token) and token.strip("0123456789."):
                # Python prints the innermost frame last, and most other languages first.
                at = 0 if sentence.startswith("at ") else len(self.paths)
                self.paths.insert(at, (token.replace("\\", "/"), located))
            words = parts(token)
            in_code = not (importing or located) and (
                found[0] == "`" or found[-1] == "(" or (len(words) > 1 and "-" not in token)
            )
            # A traceback repeats the folders of the machine that it came from.
            for word in words[-2:] if located else words:
                self._hear(word, before, in_code)
                before = [*before[-1:], word]

    def _hear(self, word: str, before: list[str], in_code: bool) -> None:
        key, terms = stem(word), []
        if key in self.words:
            terms.append(self.words[key])
        elif not self.ignores(word):
            terms.append(self.words.setdefault(key, Term(word, self._lead)))
            self._lead *= 1 - 1 / _LEAD_WORDS
        typed = word
        for earlier in reversed(before):
            key, typed = earlier + key, f"{earlier} {typed}"
            if terms or stem(earlier) in self.words:
                terms.append(self.phrases.setdefault(key, Term(typed, self._lead)))
        for term in terms:
            term.count += 1
            term.in_code |= in_code


def _sentences(text: str) -> list[str]:
    return [one for one in map(str.strip, _SENTENCE_END.split(text)) if one]


def _distinct(texts: Iterable[str]) -> list[int]:
    return list(dict.fromkeys(map(_mark, texts)))[:_MAX_MARKS]


def _mark(text: str) -> int:
    return crc32(text.encode(errors="replace"))
