"""A unigram (SentencePiece) tokenizer that gives the ids of `tokenizers`, and is quick to load.

That library takes 0.7 s and 350 MB to build its trie of 250,000 pieces. Here it only normalises
the text and finds the special tokens, and words are cut up with a sorted, mapped table.
"""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from math import inf
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

import numpy as np

from memory_core.embeddings.pretrained import keep

# The library hands over the text's UTF-8, and each special token as a byte that UTF-8 never uses.
_FIRST_SPECIAL = 0xF5
_WORD = re.compile("[\udcf5-\udcff]|▁?[^▁\udcf5-\udcff]+|▁")
# SentencePiece scores an unknown character this far below the rarest piece.
_UNKNOWN_PENALTY = 10
_LONGEST_CACHED = 40
_VALUE = np.dtype([("id", "<i8"), ("score", "<f8")])


class Unigram:
    def __init__(self, source: Path) -> None:
        """`source` is a tokenizer.json. A form that is quicker to read is kept beside it."""
        from tokenizers import Tokenizer

        data = _prepared(source)
        start = data.find(b"\n") + 1
        about = json.loads(data[:start])
        self._bytes = Tokenizer.from_str(about["bytes"]).compile()
        self._special: dict[str, int] = about["special"]
        self._unknown: tuple[int, float] = tuple(about["unknown"])
        self._values = np.frombuffer(data, _VALUE, about["count"], start)
        self._pieces = np.frombuffer(data, about["type"], offset=start + self._values.nbytes)
        self._starting = lru_cache(maxsize=20_000)(self._read)
        self._cached = lru_cache(maxsize=50_000)(self._cut)

    def encode(self, text: str) -> list[int]:
        """With the tokens that mark its start and end."""
        normal = _decoded(self._bytes.encode(text).ids)
        cached, cut = self._cached, self._cut
        words = [cut(w) if len(w) > _LONGEST_CACHED else cached(w) for w in _WORD.findall(normal)]
        return list(chain.from_iterable(words))

    def _cut(self, word: str) -> tuple[int, ...]:
        """The likeliest pieces, by Viterbi's algorithm. A tie goes to the longer last piece."""
        if word in self._special:
            return (self._special[word],)
        size = len(word)
        best, last = [0.0] + [-inf] * size, [(0, 0)] * (size + 1)
        for start in range(size):
            pieces, longest = self._starting(word[start : start + 2])
            for end in range(start + 1, min(start + longest, size) + 1):
                found = pieces.get(word[start:end])
                if found and (score := best[start] + found[1]) > best[end]:
                    best[end], last[end] = score, (start, found[0])
        ids: list[int] = []
        while size:
            size, piece = last[size]
            if piece != self._unknown[0] or ids[-1:] != [piece]:
                ids.append(piece)
        return tuple(reversed(ids))

    def _read(self, pair: str) -> tuple[dict[str, tuple[int, float]], int]:
        """The id and score of each piece that may start at two characters; the greatest length."""
        found = {pair[0]: self._unknown}
        for bounds in [(pair[0], f"{pair[0]}\x01"), (pair, f"{pair}\U0010ffff")][: len(pair)]:
            rows = slice(*self._pieces.searchsorted(np.array(bounds, self._pieces.dtype)))
            found.update(zip(self._pieces[rows].tolist(), self._values[rows].tolist(), strict=True))
        return found, max(map(len, found))


def _prepared(source: Path) -> bytes | mmap:
    kept = source.with_name("unigram-2.bin")
    if kept.exists():
        with kept.open("rb") as file:
            return mmap(file.fileno(), 0, access=ACCESS_READ)
    return keep(kept, _convert(json.loads(source.read_bytes())))


def _convert(config: dict[str, Any]) -> bytes:
    """A line of JSON, and then the pieces' ids and scores and the pieces, in the pieces' order."""
    pieces, scores = map(np.array, zip(*config["model"]["vocab"], strict=True))
    order = pieces.argsort()
    vocabulary, stand_ins = {f"<0x{byte:02X}>": byte for byte in range(256)}, {}
    for byte, token in enumerate(config["added_tokens"], _FIRST_SPECIAL):
        # The library insists on a token for each byte, so that one moves out of the way.
        vocabulary[f"<0x{byte:02X}>"] = len(vocabulary)
        stand_ins[token["id"]] = vocabulary[token["content"]] = byte
        token["id"] = byte
    for token in config["post_processor"]["special_tokens"].values():
        token["ids"] = [stand_ins[one] for one in token["ids"]]
    by_bytes = {"type": "BPE", "byte_fallback": True, "merges": [], "vocab": vocabulary}
    about = {
        "bytes": json.dumps(config | {"model": by_bytes}),
        "special": {_decoded([byte]): number for number, byte in stand_ins.items()},
        "unknown": (config["model"]["unk_id"], scores.min() - _UNKNOWN_PENALTY),
        "count": len(pieces),
        "type": pieces.dtype.str,
    }
    line = json.dumps(about).encode()
    # Numpy copies an array that is not aligned, each time that it is searched.
    line += b" " * (-(len(line) + 1) % _VALUE.itemsize) + b"\n"
    values = np.rec.fromarrays([order, scores[order]], dtype=_VALUE)
    return b"".join((line, values.tobytes(), pieces[order].tobytes()))


def _decoded(ids: Iterable[int]) -> str:
    return bytes(ids).decode(errors="surrogateescape")
