"""Whether a newer text looks like a change to what an older one says.

Embeddings can't tell: "staging is on db-a" is as close to "production is on db-a" as it is to
"staging is on db-b". A change keeps the subject, and swaps a value or turns the statement round.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from memory_core.model import Memory
from memory_core.statements import lexicon
from memory_core.statements.parsing import Statement, Word, parse, sentences
from memory_core.text import titles

# It may be a change, so a person is asked.
_POSSIBLE = 0.3
# The two can't both hold.
CONFLICTING = 0.6
# They can't, and the newer says itself that this very subject has changed.
ANNOUNCED = 0.9

_LONGEST = 4000
# Each is set against each, and a table or a log may have hundreds.
_MOST_SENTENCES = 40
# A memory is replaced whole, so at least this much of it must be changed or said again.
_COVERED = 0.4
_LAYOUT = re.compile(r"^\*\*[^*\n]{1,60}\*\*$|^- [^:\n]{1,60}:", re.MULTILINE)
_FIRST_PERSON = re.compile(r"(?:[oa] )?(?:i|my|eu|meus?|minhas?)\b(?! think| acho)", re.IGNORECASE)
_GENDER = re.compile(r"[ao]$")
_HEADING = "# "
_TELLING = lexicon.MOVES | {"instead"}
_EXCLUSIVE = (lexicon.LINKS | lexicon.CHOOSING | lexicon.MOVES | {""}) - lexicon.COLLECTING


class _Setting(NamedTuple):
    """The words around a text's changed sentences that the other text lacks."""

    # Those of a heading, a question or a sentence before the change, and any scope after it.
    naming: list[Word]
    trailing: list[Word]


def wording(memory: Memory) -> str:
    """A memory's text, headed by what else names its subject: its title, and who "I" is."""
    text = _LAYOUT.sub("", memory.content) if memory.origin == "summary" else memory.content
    is_titled = memory.title != titles.title_from(memory.content) and memory.title not in text
    headings = [memory.title] * is_titled + [memory.source_agent] * bool(_FIRST_PERSON.match(text))
    return "".join(f"{_HEADING}{heading}\n" for heading in headings) + text


def likelihoods(older: Iterable[str], new: str) -> list[float]:
    """For each older text: from 0, for no sign of a change, to 1."""
    after = _statements(new[:_LONGEST])[: 2 * _MOST_SENTENCES]
    return [_likelihood(_statements(old), after) if len(old) <= _LONGEST else 0 for old in older]


# One text is set against many, and a briefing meets the same few again.
@lru_cache(maxsize=500)
def _statements(text: str) -> list[Statement]:
    said = [(line, parse(one)) for line in text.splitlines() for one in sentences(line)]
    found = [replace(one, is_heading=line.startswith(_HEADING)) for line, one in said]
    return [
        replace(one, is_claim=False) if at + 1 < len(found) and _introduces(one, at) else one
        for at, one in enumerate(found)
    ]


def _introduces(one: Statement, at: int) -> bool:
    """It names what the next sentences are about: "Host: amber", "The project is Atlas"."""
    is_class = [word.text in lexicon.CLASSES for word in one.subject] == [True]
    is_naming = (is_class and one.verb in {"", *lexicon.COPULAS}) or not (at or one.verb)
    return one.is_heading or (is_naming and _kinds(one.rest) <= {"name"})


def _likelihood(before: list[Statement], after: list[Statement]) -> float:
    if len(before) > _MOST_SENTENCES:
        return 0
    pairs = {
        (at, to): chance
        for at, old in enumerate(before)
        if old.is_claim and old not in after
        for to, new in enumerate(after)
        if new.is_claim and new not in before
        if (chance := _judge(old, new, is_led=bool(at and to)))
    }
    if not pairs:
        return 0
    changed, changing = map(set, zip(*pairs, strict=True))
    body = {at: one for at, one in enumerate(before) if not one.is_heading}
    covered = sum(len(one.words) for at, one in body.items() if at in changed or one in after)
    share = covered / max(sum(len(one.words) for one in body.values()), 1)
    if share < _COVERED:
        return 0
    old, new = _setting(before, changed, after), _setting(after, changing, before)
    best = min(max(pairs.values()), _by_setting(old, new, after[max(changing)]))
    return best and best + share / 10


def _setting(text: list[Statement], changed: set[int], other: list[Statement]) -> _Setting:
    known = [word for one in (*other, *(text[at] for at in changed)) for word in one.words]
    found = _Setting([], [])
    last = max(changed)
    kept = [(at, word) for at, one in enumerate(text) if at not in changed for word in one.words]
    own = set(_missing([word for _, word in kept], known))
    for at, word in kept:
        if word in own:
            names = at < last or word.is_scope or word.after in lexicon.CLASSES
            (found.naming if names else found.trailing).append(word)
    return found


def _by_setting(old: _Setting, new: _Setting, change: Statement) -> float:
    """The most that a change can count, if the two texts may be about different things."""
    if old.naming and new.naming:
        # "Staging host" and "Staging migration" both lead up to "staging moved".
        subject = {word.text for word in change.subject} - lexicon.CLASSES
        is_same = {old.naming[0].after, new.naming[0].after} <= subject
        return _POSSIBLE if change.is_news and is_same else 0
    return _POSSIBLE if old.naming or new.naming or (old.trailing and new.trailing) else ANNOUNCED


def _judge(old: Statement, new: Statement, *, is_led: bool) -> float:
    """If other sentences lead up to both, they need no subject: "Which queue? We use Kafka"."""
    is_same = not (_missing(old.subject, new.subject) or _missing(new.subject, old.subject))
    was, now = (old.rest, new.rest) if is_same else (old.words, new.words)
    gone, added = _missing(was, now), _missing(now, was)
    shared = len(old.words) - len(gone) or (is_led and old.verb == new.verb)
    if not shared or len(gone) > shared + 1 or len(added) > 2 * shared + 2:
        return 0
    if new.is_event or new.every & lexicon.ADDITIONS - old.every:
        return 0
    if old.is_event and not new.is_news:
        return 0
    chance = min(_by_scope(new, gone, added), _compared(old, new, gone, added))
    is_announced = chance >= CONFLICTING and new.is_news and old.subject
    return ANNOUNCED if is_announced else chance


def _by_scope(new: Statement, gone: list[Word], added: list[Word]) -> float:
    """The most that a change can count, if the two may hold for different things."""
    was, now = ([word for word in words if word.is_scope] for words in (gone, added))
    if not now:
        return _POSSIBLE if was else CONFLICTING
    # It may give a reason, as in "moved to db-b for speed".
    is_named = any(word.kind or word.text in lexicon.CLASSES | lexicon.ENVIRONMENTS for word in now)
    return _POSSIBLE if new.is_news and not (was or is_named) else 0


def _compared(old: Statement, new: Statement, gone: list[Word], added: list[Word]) -> float:
    if old.negated != new.negated:
        return _reversed(old, new, gone, added)
    if not added or old.negated:
        return 0
    if not gone:
        return _named_both(old, new)
    if _missing(old.subject, new.words) and _missing(new.subject, old.words):
        return _handed_over(old, new)
    if _missing(old.subject, new.words) or _missing(new.subject, old.words):
        return _about_more_or_less(old, new, gone, added)
    return _swapped(old, new, gone, added)


def _reversed(old: Statement, new: Statement, gone: list[Word], added: list[Word]) -> float:
    if _missing(new.subject, old.words):
        return 0
    if added:
        return _POSSIBLE if new.is_news and not gone else 0
    if _missing(old.subject, new.words) or len(gone) > len(new.words):
        return 0
    return CONFLICTING if new.is_news or not gone else _POSSIBLE


def _named_both(old: Statement, new: Statement) -> float:
    """The newer has all of the older's words, as in "moved from db-a to db-b"."""
    if not new.every & _TELLING or _missing(new.subject, old.words):
        return 0
    left = ("from", "of", "de", "do", "da", "instead", "replaced", "trocamos", "substituimos")
    is_left = any(word.after in left and not _missing([word], old.rest) for word in new.rest)
    return CONFLICTING if is_left else _POSSIBLE


def _handed_over(old: Statement, new: Statement) -> float:
    """The subjects differ, which is a change only if they take turns at the same thing."""
    if not old.rest or _missing([w for w in old.rest if w.text not in lexicon.ROLES], new.words):
        return 0
    if max(len(old.subject), len(new.subject)) > 2 or not old.every & lexicon.ROLES:
        return 0
    if _missing(new.rest, old.words):
        return _POSSIBLE if new.is_news else 0
    # Two people may share a duty.
    return CONFLICTING if new.every & lexicon.MOVES else _POSSIBLE


def _about_more_or_less(
    old: Statement, new: Statement, gone: list[Word], added: list[Word]
) -> float:
    """One subject has a word that the other text lacks: "staging" and "the staging database"."""
    if not new.is_news or len(old.words) - len(gone) < len(_missing(old.subject, new.words)):
        return 0
    if _missing(new.subject, old.words):
        return 0
    return _POSSIBLE if _kinds(_missing(old.rest, new.words)) & _kinds(added) else 0


def _swapped(old: Statement, new: Statement, gone: list[Word], added: list[Word]) -> float:
    """The subject is the same, and each text says something that the other does not."""
    kinds, told = _kinds(gone) & _kinds(added), bool(new.every & _TELLING)
    if kinds <= {"name"} and _takes_many(old, gone) and not (told and old.verb in lexicon.ROLES):
        return 0
    if min(_places(gone), _places(added)) > 1:
        # One of the two says what the other is true of, unless both are parts of a date.
        return _POSSIBLE if all(word.kind not in ("", "name") for word in gone + added) else 0
    if gone[0].after == added[0].after and _is_classed(old, gone) and len(added) <= 2:
        return _by_verb(old, new, gone[0], added[0])
    if kinds:
        return _revalued(old, new, gone, added)
    if (_kinds(gone) and _kinds(added)) or len(gone) > 2:
        return 0
    if told:
        return _POSSIBLE
    # Being one thing does not stop it from being another, as using one thing mostly does.
    if gone[0].after != added[0].after or added[0].is_participle:
        return 0
    is_single = len(gone) == len(added) == 1 and gone[0].text != old.verb
    return _POSSIBLE if new.is_news or is_single else 0


def _takes_many(old: Statement, gone: list[Word]) -> bool:
    """One can know, call or support a second thing without giving up the first."""
    if old.verb in lexicon.COLLECTING or (old.rest and old.rest[0].text in lexicon.COLLECTING):
        return True
    return old.verb not in _EXCLUSIVE and not gone[-1].preposition


def _is_classed(old: Statement, gone: list[Word]) -> bool:
    """A noun says what sort of value it is, so that any word will do: "on host amber"."""
    nouns = {word.text for word in old.rest if not word.kind and word.text != old.verb}
    return len(gone) <= 2 and not gone[0].kind and gone[0].after in nouns


def _revalued(old: Statement, new: Statement, gone: list[Word], added: list[Word]) -> float:
    plain_gone, plain_added = _plain(gone), _plain(added)
    if plain_gone and plain_added:
        return _POSSIBLE if new.is_news and len(plain_gone) == 1 else 0
    if not new.is_news and (plain_gone or plain_added):
        # Another verb tells of something else: "is at 9" and "lasts 15 minutes".
        return _POSSIBLE if gone[0].kind and added[0].kind else 0
    is_qualified = plain_gone or any(word.after != "i" for word in plain_added)
    if is_qualified or _kinds(gone) != _kinds(added):
        return _POSSIBLE
    return _by_verb(old, new, gone[0], added[0])


def _by_verb(old: Statement, new: Statement, was: Word, now: Word) -> float:
    """One value stands in another's place. Say whether there is room for both."""
    if was.text.isalpha() != now.text.isalpha() and was.kind != "number":
        return _POSSIBLE
    if was.preposition != now.preposition and not (old.every | new.every) & _TELLING:
        return _POSSIBLE
    if new.every & _TELLING or was.kind not in ("", "name", "day", "month"):
        return CONFLICTING
    if old.verb not in _EXCLUSIVE or was.after in lexicon.CLASSES or _is_qualified(old, was):
        return _POSSIBLE
    if new.is_news:
        return CONFLICTING
    if old.verb in lexicon.USING:
        return CONFLICTING if not old.subject or any(w.is_scope for w in old.rest) else _POSSIBLE
    # An app runs on iOS and on Android, but a database has one address.
    is_proper = was.kind == "name" and was.text.lstrip("#").isalpha()
    return _POSSIBLE if is_proper and was.preposition in lexicon.PLACES else CONFLICTING


def _is_qualified(old: Statement, value: Word) -> bool:
    """The value only adds to something else: "is closed on Monday", "is fluent in French"."""
    if old.verb in lexicon.COPULAS and old.every & {"out", "off"}:
        return True
    classing = [value.after] if old.verb and value.preposition else []
    return not old.rest or old.rest[0].text not in (old.verb, value.text, *classing)


def _missing(words: Sequence[Word], others: Sequence[Word]) -> list[Word]:
    known: dict[str, list[Word]] = {}
    for other in others:
        for stem in other.stems:
            known.setdefault(stem, []).append(other)
    return [
        word
        for word in words
        if all(_are_namesakes(word, other) for stem in word.stems for other in known.get(stem, ()))
    ]


def _are_namesakes(one: Word, other: Word) -> bool:
    """Stemming would make one person of Paulo and Paula."""
    a, b = one.text.removesuffix("s"), other.text.removesuffix("s")
    if a == b or one.kind not in ("", "name") or one.is_participle:
        return False
    return one.kind == other.kind == "name" or _GENDER.sub("", a) == _GENDER.sub("", b)


def _places(words: Sequence[Word]) -> int:
    return len({word.phrase for word in words})


def _kinds(words: Sequence[Word]) -> set[str]:
    return {"number" if word.kind == "unit" else word.kind for word in words if word.kind}


def _plain(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if not word.kind]
