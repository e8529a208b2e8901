"""What each sentence says by itself: that it works, that it fails, what changed, or why."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from memory_core.extraction.file_names import paths_in
from memory_core.extraction.solutions import phrases
from memory_core.extraction.solutions.split import MARK, Message, marked_in
from memory_core.extraction.tool_names import tools_in
from memory_core.model import Turn
from memory_core.text import decision_cues, terms
from memory_core.text.sentences import Sentence, split

_LONGEST_SENTENCE = 2000
# Code, a flag, a call, an assignment or a constant: advice needs no verb when it has one of these.
_TECHNICAL = re.compile(r"`|(?<!\S)--?[a-zA-Z]{2}|\w[(=]\w|\b[A-Z]{2,30}_[A-Z]")
_CLAUSE = re.compile(r"`[^`]*`|(?P<end>[,;] +| +[—–-] +| +(?=(?:but|mas|só que|porém) ))")
# What makes a word part of a path, a flag or a compound, and so no phrase: "fixed-width".
_JOINT = re.compile(r"(?<!\.)[/.-](?=\w)|(?<=\w)[/-]")


@dataclass(frozen=True, slots=True)
class Remark:
    """A sentence, or one side of "that failed, but this worked"."""

    sentence: Sentence
    errors: tuple[int, ...]
    # The stems of what it is about, less its thanks and its news of success.
    content: frozenset[str]
    works: bool
    fails: bool
    changes: bool
    is_cause: bool

    @property
    def turn(self) -> int:
        return self.sentence.turn

    @property
    def doubts(self) -> bool:
        return self.sentence.asks or self.says(
            decision_cues.HEDGES, decision_cues.LEAVES_OPEN, phrases.UNKNOWN
        )

    def says(self, *any_of: re.Pattern[str]) -> bool:
        return any(cue.search(self.sentence.folded) for cue in any_of)


def remarks_in(messages: Sequence[Message]) -> Iterator[Remark]:
    for sentence in split([Turn("", message.text) for message in messages]):
        message = messages[sentence.turn]
        for remark in map(_remark, _parts(sentence)):
            if message.is_fix and not remark.fails and not remark.doubts:
                told = remark.changes or (not remark.works and len(remark.content) > 1)
                yield replace(remark, works=True, changes=told)
            else:
                yield replace(remark, is_cause=True) if message.is_cause else remark


def by_message(remarks: Iterable[Remark]) -> list[list[Remark]]:
    return [list(group) for _, group in groupby(remarks, key=lambda remark: remark.turn)]


def content_of(remarks: Iterable[Remark]) -> set[str]:
    return {stem for remark in remarks for stem in remark.content}


def _parts(sentence: Sentence) -> list[Sentence]:
    """Cut a sentence after the last failure that it tells of, since what follows may be the fix."""
    if sentence.is_code:
        return [sentence]
    clauses = _clauses(sentence.text[:_LONGEST_SENTENCE])
    verdicts = _verdicts(clauses)
    cut = max((at + 1 for at, works in enumerate(verdicts) if works is False), default=0)
    moved = (at for at, clause in enumerate(clauses) if MARK.search(clause) and any(verdicts[:at]))
    cut = cut or next(moved, 0)
    texts = filter(None, ("".join(clauses[:cut]), "".join(clauses[cut:])))
    return [replace(sentence, text=text.strip(" ,;"), folded=_folded(text)) for text in texts]


def _clauses(text: str) -> list[str]:
    ends = [match.end() for match in _CLAUSE.finditer(text) if match["end"]]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def _folded(text: str) -> str:
    """What phrases are matched against: no code or links, and "foiii msm" spelt out."""
    folded = terms.fold(re.sub(r"`[^`]*`|://\S+", "code", text)).replace("’", "'")
    folded = _JOINT.sub("_", re.sub(r"([a-z])\1{2,}", r"\1", folded).strip(" ,;*_"))
    return re.sub(r"[a-z']+", lambda word: phrases.SHORTHAND.get(word[0], word[0]), folded)


def _verdicts(clauses: Sequence[str]) -> list[bool | None]:
    """For each clause: True if it says that the error is gone, False if that it is not."""
    said = [_folded(clause) for clause in clauses]
    stated = len(said)
    if said[-1].rstrip("!) ").endswith("?"):
        is_tag = len(said[-1].split()) < 2 or said[-1].startswith(("ou ", "or "))
        stated = 0 if is_tag else stated - 1
    stated = next((at for at in range(stated) if phrases.WONDERS.match(said[at])), stated)
    return [_verdict(clause) if at < stated else None for at, clause in enumerate(said)]


def _verdict(clause: str) -> bool | None:
    bad = phrases.FAILS.search(clause) or phrases.RETURNS.search(clause)
    good = phrases.WORKS.search(clause)
    if bad and not phrases.RECALLS.search(clause[: bad.start()]):
        return None if phrases.SUPPOSES.search(clause[: bad.start()]) and not good else False
    if not good or (phrases.OTHER_MATTER.search(clause) and not MARK.search(clause)):
        return None
    if phrases.BESIDE_THE_POINT.search(clause, max(0, good.start() - 12), good.end() + 25):
        return None
    lead = re.split(r" (?:e|and) ", clause[: good.start()])[-1].split()
    if phrases.SUPPOSES.search(" ".join(lead[-6:])):
        return None
    return not phrases.DENIES.search(" ".join(lead[-3:]))


def _remark(sentence: Sentence) -> Remark:
    clauses = _clauses(sentence.text)
    verdicts = [] if sentence.is_code else _verdicts(clauses)
    fails = False in verdicts
    works = True in verdicts and not fails and not _takes_back(_folded(clauses[-1]))
    doubted = sentence.asks or decision_cues.HEDGES.search(sentence.folded)
    content = _content(sentence)
    return Remark(
        sentence,
        marked_in(sentence.text),
        content,
        works=works,
        fails=fails,
        changes=bool(content) and not fails and _tells_a_change(sentence, works=works),
        is_cause=bool(content and phrases.CAUSE.search(sentence.folded) and not doubted),
    )


def _takes_back(clause: str) -> bool:
    """Tell whether this is a "but" that leaves the trouble standing."""
    return bool(decision_cues.OBJECTS.search(clause) and phrases.SETBACK.search(clause))


def _content(sentence: Sentence) -> frozenset[str]:
    said = re.sub(r"@\S+", "", terms.fold(sentence.text[:_LONGEST_SENTENCE]))
    words = replace(sentence, text=phrases.WORKS.sub(" ", said)).substance
    return frozenset(terms.stem(word) for word in words - phrases.IDLE)


def _tells_a_change(sentence: Sentence, *, works: bool) -> bool:
    text, folded = sentence.text, sentence.folded
    if sentence.is_code:
        return not MARK.search(text) and bool(tools_in(text))
    if phrases.OTHER_MATTER.match(folded) and not phrases.WORKS.match(folded):
        return False
    if not works and (phrases.LOOKS_INTO.search(folded) or phrases.IF_IT_RETURNS.search(folded)):
        return False
    deeds = phrases.NOT_DONE.sub(" ", phrases.WORKS.sub(" ", folded))
    if phrases.EXPLAINS.search(folded) or phrases.CHANGES.search(deeds):
        return True
    if sentence.asks or works or MARK.search(text) or phrases.SETBACK.search(folded):
        return False
    is_command = text.split()[0] in ("$", "sudo", *tools_in(text))
    return is_command or bool(_TECHNICAL.search(text) or paths_in(text))
