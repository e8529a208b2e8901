"""Chunks of a memory that a model reads, and their vectors."""

import re
from collections.abc import Callable, Sequence

from memory_core.embeddings.embedder import Floats, quantise
from memory_core.store.memory.index import Text, Vector
from memory_core.text import terms

_WINDOW_WORDS, _STRIDE_WORDS = 80, 60
# Some 3,800 words. A longer text gets this many windows, spread evenly; BM25 reads all of it.
_MAX_WINDOWS = 64
# So many characters of a question lead each window of its answer.
_LEAD = 300
# Text without spaces is cut too, or its end would be out of every model's sight.
_WORD = re.compile(r"\S{1,40}")


def own_title(title: str, content: str) -> str:
    """A title that was taken from the text's own first words says nothing more."""
    if content.startswith(title.removesuffix("…")):
        return ""
    start = " ".join(terms.words(content[:1000]))
    return "" if start.startswith(" ".join(terms.words(title))) else title


def heading(title: str, content: str, question: str | None) -> str:
    """What says what a text is about, apart from the text."""
    return "\n".join(filter(None, [question, own_title(title, content)]))


def bare(question: str) -> str:
    """The model would take a capital or a question mark for part of what is asked."""
    return " ".join(question.lower().split()).rstrip("?.! ") or question


def cut(text: Text) -> list[str]:
    """A question comes first and alone, so that a later one can be compared with just that."""
    words = _WORD.findall(text.content)
    last = max(len(words) - _WINDOW_WORDS, 0)
    steps = min(-(-last // _STRIDE_WORDS), _MAX_WINDOWS - 1)
    about = heading(text.title, text.content, text.question and text.question[:_LEAD])
    lead = f"{about}\n" if about else ""
    starts = [0, *(last * step // steps for step in range(1, steps + 1))]
    windows = [lead + " ".join(words[start : start + _WINDOW_WORDS]) for start in starts]
    return [bare(text.question), *windows] if text.question else windows


def vectors(texts: Sequence[Text], embed: Callable[[list[str]], Floats]) -> list[Vector]:
    parts = [(text.id, *numbered) for text in texts for numbered in enumerate(cut(text))]
    values, scales = quantise(embed([window for _, _, window in parts]))
    return [
        Vector(memory_id, part, scale, row.tobytes())
        for (memory_id, part, _), row, scale in zip(parts, values, scales.tolist(), strict=True)
    ]
