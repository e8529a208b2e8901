"""Whether a newer text looks like a change to what an older one says.

Embeddings can't tell: "staging is on db-a" is as close to "production is on db-a" as it is to
"staging is on db-b". A change keeps the subject, and swaps a value or turns the statement round.
"""

import re
from collections.abc import Iterable, Sequence

from memory_core.statements import lexicon
from memory_core.statements.parsing import Statement, Word, parse, sentences

_SURE, _LIKELY, _POSSIBLE = 0.9, 0.7, 0.5
_LONGEST = 4000
# Each is set against each, and a table or a log may have hundreds.
_MOST_SENTENCES = 40
# A memory is replaced whole, so at least this much of it must be changed or said again.
_COVERED = 0.4
_PARTICIPLE = re.compile(r"\w{3,}(?:ed|ing|able|ful|[ai]d[ao]s?|ndo|vel)")


def likelihoods(older: Iterable[str], new: str) -> list[float]:
    """For each older text: from 0, for no sign of a change, to 1."""
    after = _statements(new[:_LONGEST])
    return [_likelihood(old, after) if len(old) <= _LONGEST else 0 for old in older]


def _likelihood(old: str, after: list[Statement]) -> float:
    before = _statements(old)
    if len(before) > _MOST_SENTENCES:
        return 0
    fresh = [one for one in after if one.is_claim and one not in before][:_MOST_SENTENCES]
    best, covered = 0.0, 0
    for one in before:
        if one in after:
            covered += len(one.words)
        elif one.is_claim and (chance := max((_judge(one, new) for new in fresh), default=0)):
            best, covered = max(best, chance), covered + len(one.words)
    share = covered / max(sum(len(one.words) for one in before), 1)
    return best * (1 + share) / 2 if share >= _COVERED else 0


def _statements(text: str) -> list[Statement]:
    return [parse(one) for one in sentences(text)]


def _judge(old: Statement, new: Statement) -> float:
    gone, added = _missing(old.words, new.words), _missing(new.words, old.words)
    shared = len(old.words) - len(gone)
    if not shared or len(gone) > shared + 1 or len(added) > 2 * shared + 2:
        return 0
    if new.is_event or new.every & lexicon.ADDITIONS - old.every:
        return 0
    if old.is_event and not new.is_news:
        return 0
    if old.negated != new.negated:
        return _reversed(old, new, gone, added)
    if not added:
        return 0
    if not gone:
        # It names the old value too, as in "moved from db-a to db-b".
        told = new.every & (lexicon.MOVES | {"instead"})
        return _SURE if told and not new.negated else 0
    if old.negated:
        return 0
    if _missing(old.subject, new.words) and _missing(new.subject, old.words):
        return _handed_over(old, new, gone, added)
    if _missing(old.subject, new.words) or _missing(new.subject, old.words):
        return _about_more_or_less(old, new, gone, added)
    return _swapped(old, new, gone, added)


def _reversed(old: Statement, new: Statement, gone: list[Word], added: list[Word]) -> float:
    if not gone:
        return _SURE if new.is_news or not added else 0
    return _LIKELY if not added and len(gone) <= len(new.words) else 0


def _handed_over(old: Statement, new: Statement, gone: list[Word], added: list[Word]) -> float:
    """The subjects differ, which is a change only if they take turns at the same thing."""
    if not old.rest or _missing([w for w in old.rest if w.text not in lexicon.ROLES], new.words):
        return 0
    if max(len(old.subject), len(new.subject)) > 2:
        return 0
    is_role = old.every & lexicon.ROLES and (new.is_news or not _missing(new.rest, old.words))
    return _LIKELY if is_role else 0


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
    kinds = _kinds(gone) & _kinds(added)
    told = new.every & (lexicon.MOVES | {"instead"})
    if old.every & new.every & lexicon.COLLECTING and kinds <= {"name"} and not told:
        return 0
    if kinds:
        return _revalued(new, gone, added)
    if _kinds(gone) and _kinds(added):
        return 0
    if told:
        return _LIKELY if len(gone) <= 2 else 0
    # Being one thing does not stop it from being another, as using one thing mostly does.
    if gone[0].after != added[0].after or _PARTICIPLE.fullmatch(added[0].text):
        return 0
    if new.is_news:
        return _LIKELY if len(gone) <= 2 else 0
    objects = [word for word in old.rest if word.text not in lexicon.VERBS]
    return _POSSIBLE if len(gone) == len(added) == 1 and gone == objects[:1] else 0


def _revalued(new: Statement, gone: list[Word], added: list[Word]) -> float:
    plain_gone, plain_added = _plain(gone), _plain(added)
    if not plain_gone and not plain_added:
        return _SURE if new.is_news or _kinds(gone) == _kinds(added) else _POSSIBLE
    if plain_gone and plain_added:
        return _POSSIBLE if new.is_news and len(plain_gone) == 1 else 0
    # Another verb with another unit measures something else: "is at 9" and "lasts 15 minutes".
    has_verb = any(word.text in lexicon.VERBS for word in plain_gone + plain_added)
    has_unit = any(word.kind == "unit" for word in gone + added)
    return 0 if has_verb and has_unit and not new.is_news else _LIKELY


def _missing(words: Sequence[Word], others: Sequence[Word]) -> list[Word]:
    known = {stem for word in others for stem in word.stems}
    return [word for word in words if known.isdisjoint(word.stems)]


def _kinds(words: Sequence[Word]) -> set[str]:
    return {"number" if word.kind == "unit" else word.kind for word in words if word.kind}


def _plain(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if not word.kind]
