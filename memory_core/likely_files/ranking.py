"""Weighs what a prompt says of each file's name, and what earlier tasks taught, in one rule."""

import math
from collections.abc import Mapping

from memory_core.likely_files.names import File, Names, is_inert
from memory_core.likely_files.subject import Subject, joined, stem

Signals = dict[str, float]
# How strongly earlier tasks with the prompt's words point to a file, from 0 to 1, and which words.
Vote = tuple[float, str]

# A line costs about 20 tokens, and a wrong one may cost the agent a step.
GATE = 0.25
MOST = 3
# Below 1, since a task often needs several files.
_RIVALRY = 0.6
_CANDIDATES = 30
_MAX_TERMS, _MAX_PATHS = 80, 100
# A subject of so many words is long.
_LONG = 40

# `benchmarks/fit_likely_files.py` fits these.
WEIGHTS = {
    "bias": -3.26,
    "named": 2.19,
    "module": 3.16,
    "package": -1.04,
    "frame": 4.41,
    "innermost": 0.92,
    "name": 0.68,
    "phrase": 1.27,
    "early": 2.02,
    "often": 0.37,
    "code": 0.54,
    "folder": 2.44,
    "pinned": 0.87,
    "entry": -0.62,
    "aside": -2.26,
    "vote": 6.89,
    "long_vote": -1.88,
    "partial": -0.27,
    "partial_long": -1.32,
}


class Candidate:
    __slots__ = ("chance", "path", "signals", "why")

    def __init__(self, path: str, signals: Signals, why: str) -> None:
        self.path, self.signals, self.why, self.chance = path, signals, why, 0.0

    @property
    def line(self) -> str:
        return f"[file] {self.path} ({min(self.chance, 0.99):.0%}; {self.why})"


def choose(
    subject: Subject, names: Names, votes: Mapping[str, Vote], *, partial: bool = False
) -> list[Candidate]:
    """If `names` is `partial`, the file that the prompt is about may well be missing from it."""
    found = weighed(candidates(subject, names, votes, partial=partial), WEIGHTS)
    return [one for one in found[:MOST] if one.chance >= GATE]


def weighed(found: list[Candidate], weights: Signals) -> list[Candidate]:
    """Best first. The files compete with each other, and with the chance that none is wanted."""
    odds = [math.exp(sum(weights[name] * n for name, n in one.signals.items())) for one in found]
    total = sum(odds)
    for one, own in zip(found, odds, strict=True):
        one.chance = own / (1 + own + _RIVALRY * (total - own))
    return sorted(found, key=lambda one: (-one.chance, one.path))


def candidates(
    subject: Subject, names: Names, votes: Mapping[str, Vote], *, partial: bool
) -> list[Candidate]:
    mentions, length = _mentions(subject, names), min(len(subject.words) / _LONG, 1)
    found = []
    for path in dict.fromkeys([*mentions, *_alike(subject, names), *filter(is_inert, votes)]):
        file, (vote, words) = File(path), votes.get(path, (0, ""))
        signals, matched = _by_name(file, subject, names)
        signals |= mentions.get(path, {}) | _by_folder(file, subject, names)
        signals |= {"bias": 1, "entry": file.is_entry, "aside": file.kind != "source"}
        signals |= {"vote": math.sqrt(vote), "long_vote": math.sqrt(vote) * length}
        if partial and path not in mentions:
            signals |= {"partial": 1, "partial_long": length}
        reasons = {
            "in the stack trace" if "frame" in signals else "named in the prompt": path in mentions,
            f"its path has “{matched}”": matched and path not in mentions,
            f"used for “{words}”": words,
        }
        why = "; ".join(reason for reason, holds in reasons.items() if holds)
        found.append(Candidate(path, signals, why or "in a folder that the prompt names"))
    return found


def _alike(subject: Subject, names: Names) -> list[str]:
    """The files whose paths share most with the subject, by a rough count."""
    scores: dict[str, float] = {}
    for terms, endings in ((subject.words, "=+/"), (subject.phrases, "=/")):
        for word, term in sorted(terms.items(), key=lambda pair: -pair[1].weight)[:_MAX_TERMS]:
            for ending in endings:
                for place in (places := names.places(word + ending)):
                    scores[place] = scores.get(place, 0) + term.weight / len(places) ** 0.5
    return [names.path(place) for place in sorted(scores, key=lambda p: -scores[p])[:_CANDIDATES]]


def _by_name(file: File, subject: Subject, names: Names) -> tuple[Signals, str]:
    """A name counts as far as the subject has all of it, and no other file does."""
    if not file.own:
        return {}, ""
    key = joined(file.own)
    if whole := subject.term(key):
        terms, fit = [whole], max(names.count(f"{key}="), 1) ** -0.5
    elif said := [word for word in map(stem, file.own) if word in subject.words]:
        terms = [subject.words[word] for word in said]
        rivals = max(min(names.count(f"{word}+") for word in said), 1)
        fit = len(said) / len(file.own) * rivals**-0.25
    else:
        return {}, ""
    signals = {
        "name": fit,
        "phrase": fit * (whole is not None and " " in whole.typed),
        "early": fit * max(term.lead for term in terms),
        "often": fit * math.log(min(max(term.count for term in terms), 20)),
        "code": fit * any(term.in_code for term in terms),
    }
    return signals, ", ".join(term.typed for term in terms)


def _by_folder(file: File, subject: Subject, names: Names) -> Signals:
    """The more files a folder has, the less it says, down to nothing for the project's package."""
    weights = {
        word: min(term.weight / 4, 2)
        * (1 - math.log(names.count(f"{word}/") + 1) / math.log(names.sources + 2))
        for word in file.folder_words()
        if (term := subject.term(word))
    }
    # "The CSRF middleware" tells `middleware/csrf.py` from the other files of that name.
    key = joined(file.own) if file.own else ""
    name, others = subject.term(key), [weight for word, weight in weights.items() if word != key]
    return {
        "folder": max(weights.values(), default=0),
        "pinned": max(others, default=0) * name.lead if name else 0,
    }


def _mentions(subject: Subject, names: Names) -> dict[str, Signals]:
    """The files that the subject's paths and dotted modules stand for."""
    found: dict[str, Signals] = {}
    innermost: list[str] = []
    for text, is_frame in reversed([*dict.fromkeys(reversed(subject.paths))][:_MAX_PATHS]):
        how = "frame" if is_frame else "named"
        if not (files := _by_path(text, names)):
            files = _by_module(text, names)
            how = "package" if any(File(path).is_entry for path in files) else "module"
        for path in files:
            signals = found.setdefault(path, {})
            signals[how] = max(signals.get(how, 0), 1 / len(files))
        innermost = files if files and how == "frame" else innermost
    for path in innermost:
        found[path]["innermost"] = 1 / len(innermost)
    return found


def _by_path(text: str, names: Names) -> list[str]:
    """Another library's `base.py` is not ours, so its folder must agree if both have one."""
    said = File(text.removeprefix("./"))
    places = names.places(said.name) or names.places("/".join(said.module[-2:]) + ":")
    steps = said.path.split("/")
    depths = {path: _agreement(steps, path.split("/")) for path in map(names.path, places)}
    return _deepest({p: n for p, n in depths.items() if n > (len(steps) > 1 and "/" in p)})


def _by_module(text: str, names: Names) -> list[str]:
    steps = text.replace("/", ".").split(".")
    if "/" in text and "." in text.rpartition("/")[2]:
        return []
    for end in range(len(steps), 1, -1):
        paths = map(names.path, names.places("/".join(steps[end - 2 : end]) + ":"))
        files = (file for file in map(File, paths) if file.is_code)
        if depths := {file.path: _agreement(steps[:end], file.module) for file in files}:
            return _deepest(depths)
    return []


def _agreement(one: list[str], other: list[str]) -> int:
    """How many of their last steps are the same."""
    pairs = [*zip(reversed(one), reversed(other), strict=False), (0, 1)]
    return next(depth for depth, (a, b) in enumerate(pairs) if a != b)


def _deepest(depths: Mapping[str, int]) -> list[str]:
    most = max(depths.values(), default=0)
    return [path for path, depth in depths.items() if depth == most]
