"""BM25 alone, by the bm25s library."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version

import bm25s
import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS, STOPWORDS_PORTUGUESE

from .beir import Document
from .metrics import DEPTH
from .systems import Found, flat_text


def _words(text: str) -> list[str]:
    folded = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"\w+", folded)


_STOP_WORDS = {
    "english": set(_words(" ".join(STOPWORDS_EN_PLUS))),
    "portuguese": set(_words(" ".join(STOPWORDS_PORTUGUESE))),
}


class Bm25Store:
    def __init__(self, documents: Sequence[Document]) -> None:
        texts = [_words(flat_text(document)) for document in documents]
        language = max(
            _STOP_WORDS, key=lambda one: sum(w in _STOP_WORDS[one] for text in texts for w in text)
        )
        self._stop_words, self._stemmer = _STOP_WORDS[language], Stemmer.Stemmer(language)
        self._depth = min(DEPTH, len(texts))
        self._index = bm25s.BM25(method="lucene", k1=1.2, b=0.75)
        self._index.index([self._stems(text) for text in texts], show_progress=False)

    def search(self, text: str) -> list[Found]:
        if not (stems := self._stems(_words(text))):
            return []
        positions, scores = self._index.retrieve([stems], k=self._depth, show_progress=False)
        found = map(Found, positions[0].tolist(), scores[0].tolist())
        return [one for one in found if one.score > 0]

    search_by_default = search

    def _stems(self, words: list[str]) -> list[str]:
        return self._stemmer.stemWords([word for word in words if word not in self._stop_words])


class Bm25:
    label = "BM25"
    description = (
        f"bm25s {version('bm25s')}, Lucene's form with k1 1.2 and b 0.75, accents folded, with the "
        "stop words and Snowball stemmer of the corpus's main language, English or Portuguese."
    )

    @contextmanager
    def holding(self, documents: Sequence[Document]) -> Iterator[Bm25Store]:
        yield Bm25Store(documents)
