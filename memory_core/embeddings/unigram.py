"""A unigram (SentencePiece) tokenizer that gives the ids of `tokenizers`, and is quick to load.

That library takes 0.7 s and 350 MB to build its trie of 250,000 pieces. Here it only normalises
the text and finds the special tokens, and each word is cut up with a dictionary.
"""

import json
import re
from array import array
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

# The library hands over the text's UTF-8, and each special token as a byte that UTF-8 never uses.
_FIRST_SPECIAL = 0xF5
_WORD = re.compile("[\udcf5-\udcff]|▁?[^▁\udcf5-\udcff]+|▁")
# SentencePiece scores an unknown character this far below the rarest piece.
_UNKNOWN_PENALTY = 10
_LONGEST_CACHED = 40


class Unigram:
    def __init__(self, source: Path) -> None:
        """`source` is a tokenizer.json. A form that is quicker to read is kept beside it."""
        from tokenizers import Tokenizer

        header, pieces, scores = _prepared(source).split(b"\n", 2)
        about = json.loads(header)
        self._bytes = Tokenizer.from_str(about["bytes"]).compile()
        self._special: dict[str, int] = about["special"]
        self._unknown: int = about["unknown"]
        self._unknown_score: float = about["lowest"] - _UNKNOWN_PENALTY
        self._longest: int = about["longest"]
        self._scores = array("d", scores)
        self._ids = dict(zip(pieces.decode().split(" "), range(len(self._scores)), strict=True))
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
        find, scores, size = self._ids.get, self._scores, len(word)
        best, last = [0.0] + [-inf] * size, [(0, 0)] * (size + 1)
        for start in range(size):
            for end in range(start + 1, min(start + self._longest, size) + 1):
                if (piece := find(word[start:end])) is not None:
                    score = best[start] + scores[piece]
                elif end == start + 1:
                    piece, score = self._unknown, best[start] + self._unknown_score
                else:
                    continue
                if score > best[end]:
                    best[end], last[end] = score, (start, piece)
        ids: list[int] = []
        while size:
            size, piece = last[size]
            if piece != self._unknown or ids[-1:] != [piece]:
                ids.append(piece)
        return tuple(reversed(ids))


def _prepared(source: Path) -> bytes:
    kept = source.with_name("unigram-1.bin")
    if kept.exists():
        return kept.read_bytes()
    made = _convert(json.loads(source.read_bytes()))
    # Renamed, so that a second process never loads half a file. The folder may be read-only.
    with suppress(OSError), TemporaryDirectory(dir=kept.parent) as folder:
        aside = Path(folder, kept.name)
        aside.write_bytes(made)
        aside.replace(kept)
    return made


def _convert(config: dict[str, Any]) -> bytes:
    """A line of JSON, a line of the pieces, and then their scores."""
    pieces, scores = zip(*config["model"]["vocab"], strict=True)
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
        "unknown": config["model"]["unk_id"],
        "lowest": min(scores),
        "longest": max(map(len, pieces)),
    }
    lines = (json.dumps(about).encode(), " ".join(pieces).encode(), array("d", scores).tobytes())
    return b"\n".join(lines)


def _decoded(ids: Iterable[int]) -> str:
    return bytes(ids).decode(errors="surrogateescape")
