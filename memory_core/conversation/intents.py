"""What a message to the bot asks for. A linear model reads its wording and its outline."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from itertools import groupby, takewhile

import numpy as np

from memory_core.conversation import model, ngrams, reader
from memory_core.embeddings.embedder import Floats
from memory_core.text import stopwords


class Intent(StrEnum):
    QUESTION = auto()
    RECAP = auto()
    # What is still open, and who knows about something.
    OPEN = auto()
    EXPERT = auto()
    # These four go on from an answer. The last narrows or shifts its question.
    WHY = auto()
    WHO = auto()
    WHEN = auto()
    NARROWED = auto()
    # Whether the thread's problem has come up before.
    SEEN = auto()
    SUM_UP = auto()
    CORRECTION = auto()
    # To save what was said, and to save the words that the message dictates.
    SAVE = auto()
    NOTE = auto()
    THANKS = auto()
    CHAT = auto()


FOLLOW_UPS = (Intent.WHY, Intent.WHO, Intent.WHEN, Intent.NARROWED)
SAVES = (Intent.SAVE, Intent.NOTE)

# The chance from which something is written unasked, and from which a write is offered.
_SURE, _LIKELY = 0.8, 0.5
# Taken off the logit of an intent that has nothing to refer to.
_OUT_OF_PLACE = 2.0
# Added to a question's, since a search is the least harmful way to be wrong.
_BENEFIT_OF_DOUBT = 0.3
_BLANK = "_"
_LONGEST = 100
_WORD = re.compile(r"\S+")
_PAUSE = re.compile(r"[,:;.!]$|^[-–—]$")
_ABOUT = frozenset("about on for of regarding re with sobre de do da dos das em no na com".split())


@dataclass(frozen=True, slots=True)
class Guess:
    intent: Intent
    # Of a save, it counts both ways to save.
    chance: float
    # The chance that it asks for a save, whatever it more likely does.
    saving: float

    @property
    def is_sure(self) -> bool:
        return self.chance >= _SURE


def weights_name(*, has_vectors: bool) -> str:
    return f"intents-{model.ENCODER if has_vectors else model.WORDS}"


def read(
    text: str,
    encode: reader.Encoder | None = None,
    *,
    in_thread: bool = False,
    after_answer: bool = False,
) -> Guess:
    excerpt = ngrams.excerpt(text)
    vectors = encode([excerpt]) if encode and excerpt else None
    linear = model.load(weights_name(has_vectors=vectors is not None))
    logits = np.sum([linear.by_wording(one) for one in views(excerpt, linear.arrays["frame"])], 0)
    if vectors is not None:
        logits += vectors[0] @ linear.arrays["vector"]
    return decide(logits, in_thread=in_thread, after_answer=after_answer)


def decide(logits: Floats, *, in_thread: bool, after_answer: bool) -> Guess:
    prior = dict.fromkeys(Intent, 0.0) | {Intent.QUESTION: _BENEFIT_OF_DOUBT}
    if not after_answer:
        prior |= dict.fromkeys((*FOLLOW_UPS, Intent.CORRECTION), -_OUT_OF_PLACE)
    if not in_thread:
        prior |= dict.fromkeys((Intent.SEEN, Intent.SUM_UP), -_OUT_OF_PLACE / 2)
    odds = np.exp(logits - logits.max() + [*prior.values()])
    chances = dict(zip(Intent, (odds / odds.sum()).tolist(), strict=True))
    saving = sum(chances[one] for one in SAVES)
    writing = dict.fromkeys(SAVES, saving) | {Intent.CORRECTION: chances[Intent.CORRECTION]}
    possible = (one for one in Intent if writing.get(one, 1) >= _LIKELY)
    best = max(possible, key=chances.__getitem__)
    return Guess(best, saving if best in SAVES else chances[best], saving)


def views(excerpt: str, frame: Collection[str]) -> list[list[str]]:
    """Its words; its outline, with the subject's words blanked; and its size and two ends.

    The outline tells "why did we pick that?" from "why did we pick Kafka?", whatever was picked.
    """
    words = ngrams.tokens(excerpt, ())
    blanked = [one if not one[-1].isalpha() or one in frame else _BLANK for one in words]
    outline = [one for word, run in groupby(blanked) for one in [word, *run][1:3]]
    first, last = [*blanked, ""][0], ["", *words][-1]
    size = (len(words).bit_length(), min(blanked.count(_BLANK), 4))
    shape = [f"{size[0]}#", f"{size[1]}_", f"{first}{'?' if last == '?' else '.'}"]
    return [words, outline, shape]


def subject(text: str, intent: Intent) -> str:
    """What a request is about, less the words at each end that only ask."""
    words = _WORD.findall(text)
    telling = [at for at, word in enumerate(words) if not _only_asks(word, intent)]
    if intent in (Intent.RECAP, Intent.OPEN):
        # These seldom have a subject, so an unknown word is more often another way to ask.
        led = [at for at, word in enumerate(words) if word.lower() in _ABOUT]
        telling = [at for at in telling if at > min(led, default=at)]
    return " ".join(words[telling[0] : telling[-1] + 1]).strip("?!.,:; ") if telling else ""


def statement(text: str, intent: Intent) -> str:
    """What a note or a correction states, without "for the record," or ", please save that"."""
    places = [*_WORD.finditer(text)]
    words = [place[0] for place in places]
    opening = [*takewhile(lambda word: _only_asks(word, intent), words)]
    closing = [*takewhile(lambda word: _only_asks(word, intent), words[::-1])]
    if len(opening) == len(words):
        return ""
    leads = [at + 1 for at, word in enumerate(opening) if _PAUSE.search(word)]
    if intent == Intent.NOTE:
        leads += [at + 1 for at, word in enumerate(opening) if word.lower() in ("that", "que")][:1]
    verbs = takewhile(lambda word: stopwords.ALL.isdisjoint(plain_tokens(word)), opening)
    start = max(leads, default=len([*verbs]))
    ends = range(len(words) - len(closing) - 1, len(words) - 1)
    last = next((at for at in ends if _PAUSE.search(words[at])), len(words) - 1)
    return text[places[start].start() : places[last].end()].rstrip(",;:")


def _only_asks(word: str, intent: Intent) -> bool:
    asking = _asking(intent)
    return all(one in stopwords.ALL or one in asking for one in plain_tokens(word[:_LONGEST]))


@cache
def _asking(intent: Intent) -> frozenset[str]:
    return frozenset(model.load(weights_name(has_vectors=False)).arrays[intent].tolist())


def plain_tokens(text: str) -> list[str]:
    """Its words and numbers, with no mark of negation."""
    found = (token.lstrip(ngrams.NEGATED).partition("'")[0] for token in ngrams.tokens(text, ()))
    return [token for token in found if token[:1].isalnum() or token == "`"]
