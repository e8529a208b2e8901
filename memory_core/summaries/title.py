"""A summary's title: what the thread was about, and how it ended."""

import re
from collections.abc import Mapping, Sequence

from memory_core.conversation.reader import sounds_final
from memory_core.model import Language, Turn
from memory_core.text import terms
from memory_core.text.excerpts import plain, shorten
from memory_core.text.sentences import Sentence, split, substance_of

_LENGTH, _SUBJECT_LENGTH = 120, 55
_CLAUSE_END = re.compile(r"[,;!]+\s+|\s+[—–-]+\s+|(?<=[a-zà-ÿ]):\s+(?=[^\s/])")
_MENTIONS = re.compile(r"^(?:@\S+\s+)+")
_CLAUSES_READ = 40
_TOPIC_LENGTH, _TOPIC_WORDS, _TOPIC_READ = 90, 3, 1000
_ADDRESS = re.compile(r"\(?https?://\S+")
_NO_OUTCOME: dict[Language, str] = {"en": "no clear outcome", "pt-BR": "sem desfecho claro"}


def title_of(
    opening: Sequence[Sentence], outcome: Sequence[Sentence], echoes: Mapping[str, float]
) -> str:
    """`echoes` weighs the words that the thread keeps coming back to."""
    if not outcome or outcome[0].turn == opening[0].turn:
        return capitalised(_essence(outcome or opening, echoes, _LENGTH))
    subject = _essence(opening, echoes, _SUBJECT_LENGTH)
    ending = outcome_within(outcome, _LENGTH - len(subject) - 3)
    return capitalised(f"{subject} → {ending.rstrip('.:')}")


def topic_of(texts: Sequence[str]) -> str:
    """The first sentence or clause that can stand alone as a title. Empty if there is none."""
    worded = [Turn("", _ADDRESS.sub("", plain(text[:_TOPIC_READ]))) for text in texts]
    for sentence in split(worded):
        for one in (*_clauses([sentence], joined=True), *_clauses([sentence], joined=False)):
            if len(one) <= _TOPIC_LENGTH and len(substance_of(one)) >= _TOPIC_WORDS:
                return capitalised(one.rstrip(".: "))
    return ""


def outcome_within(sentences: Sequence[Sentence], room: int) -> str:
    """All of them if they fit, and otherwise from the one that sounds most final."""
    said = _clauses(sentences, joined=True)
    # A sentence is read from its start, or a "no" could be cut from what it refuses.
    best = said.index(max(said, key=sounds_final)) if len(" ".join(said)) > room else 0
    return shorten(" ".join(said[best:]), room)


def unsettled(title: str, language: Language) -> str:
    """For a thread that opens with an option, which alone would read as what was decided."""
    return f"{shorten(title, _LENGTH - 25)} → {_NO_OUTCOME[language]}"


def _essence(sentences: Sequence[Sentence], echoes: Mapping[str, float], length: int) -> str:
    """The first sentence if it fits, and otherwise the clause that says most of the subject."""

    def weight(clause: str) -> float:
        stems = {terms.stem(word) for word in substance_of(shorten(clause, length))}
        return sum(0.3 + echoes.get(stem, 0) for stem in stems)

    whole = [one for one in _clauses(sentences, joined=True) if len(one) <= length]
    best = max([*whole, *_clauses(sentences, joined=False)], key=weight)
    return shorten(best, length).rstrip(".:") or "…"


def _clauses(sentences: Sequence[Sentence], *, joined: bool) -> list[str]:
    """Each sentence from its first clause that is no greeting or assent, whole or in clauses."""
    found: list[str] = []
    for sentence in sentences[:_CLAUSES_READ]:
        text = _MENTIONS.sub("", " ".join(plain(sentence.text[:500]).replace("`", "").split()))
        while (end := _CLAUSE_END.search(text)) and _is_filler(text[: end.start()]):
            text = text[end.end() :]
        if not _is_filler(text):
            found += [text] if joined or sentence.is_code else _CLAUSE_END.split(text)
    return found or [plain(sentences[0].text[:500]) or "…"]


def _is_filler(text: str) -> bool:
    return not substance_of(text) and not {"no", "nao", "not"}.intersection(terms.words(text))


def capitalised(text: str) -> str:
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
