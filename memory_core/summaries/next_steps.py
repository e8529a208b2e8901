"""Tells whether a later message of its thread reports a next step as done."""

import re
from collections.abc import Mapping, Sequence

from memory_core.text import terms
from memory_core.text.sentences import Sentence

_DONE = re.compile(
    r"\b(?:done|finished|completed|feit[oa]s?|fiz|pront[oa]s?|concluid[oa]s?|terminei)\b|[✅✔☑]"
)
_PAST = re.compile(r"\w{3,}(?:ed|[ai]d[oa]s?|ei|ou)")
# A negation, a condition, a duty or a future: "not done", "once it is updated", "vai ser feito".
_NOT_SO = re.compile(
    r"n['’]t\b|['’]ll\b|\b(?:not|no|never|nobody|yet|still|almost|half|partly|will|be|need|needs"
    r"|should|must|if|when|once|until|tomorrow|failed|nao|nunca|nem|ninguem|ainda|quase|metade"
    r"|falta|vou|vai|ser|sera|precisa|deve|se|quando|ate|amanha|falhou)\b"
)


def still_to_do(steps: Sequence[int], messages: Mapping[int, Sequence[Sentence]]) -> list[int]:
    """`steps` are the positions of the messages that leave something to do. In doubt, it is."""
    reports = {
        at: found
        for at, said in messages.items()
        if steps and at > steps[0] and at not in steps and (found := [*filter(_affirms, said)])
    }
    return [
        step
        for step in steps
        if not any(
            _reports(one, messages.get(step, ()), is_alone=len(steps) == 1)
            for at, said in reports.items()
            if at > step
            for one in said
        )
    ]


def _affirms(sentence: Sentence) -> bool:
    return not (sentence.asks or sentence.is_code or _NOT_SO.search(terms.fold(sentence.text)))


def _reports(sentence: Sentence, step: Sequence[Sentence], *, is_alone: bool) -> bool:
    """It says "done" of the step's subject, or puts the step's own verb in the past."""
    text = terms.fold(sentence.text)
    owed = {stem for one in step for word in one.substance for stem in terms.stems(word)}
    said = {word for word in sentence.substance if not _DONE.fullmatch(word)}
    shared = {word for word in said if owed.intersection(terms.stems(word))}
    if not _DONE.search(text):
        return len(shared) > 1 and any(map(_PAST.fullmatch, shared))
    if said:
        return 2 * len(shared) >= len(said)
    return is_alone and any(one.author == sentence.author for one in step)
