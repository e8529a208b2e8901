"""The status of a decision record, from the words that teams write for it."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from memory_core.text.terms import fold
from memory_core.transfer.importers import decision_dates
from memory_core.transfer.importers.decision_dates import DATE
from memory_core.transfer.importers.obsidian import WIKI_LINK, unlinked

State = Literal["proposed", "accepted", "rejected", "deprecated", "superseded"]

OUT_OF_FORCE: tuple[State, ...] = ("rejected", "deprecated", "superseded")
LINK = re.compile(rf"{WIKI_LINK.pattern}|\[[^\[\]\n]{{0,300}}+\]\((?P<url>[^()\n]{{0,500}}+)\)")
SUPERSEDED = r"super[sc]ee?ded|replaced|obsoleted|(?:substitu[ií]|supera|suplanta)d[oa]"

# In the order of a record's life, so of several with no dates the last one holds.
_WORDS: dict[State, str] = {
    "proposed": r"propos(?:ed|al|t[oa])|draft|rascunho|pending|pendente|open|abert[oa]|wip|rfc"
    r"|(?:(?:in|under|em) )?(?:review|discussion|revisao|discussao|analise|avaliacao|aberto)"
    r"|provisional|deferred|postponed|on hold|adiad[oa]|undecided|not yet \w+|ainda nao \w+",
    "accepted": r"accepted|approved|adopted|agreed|decided|active|final|done|implement(?:ed|able)"
    r"|amended|aceit[oa]|(?:aprova|adota|decidi|implementa)d[oa]|ativ[oa]|vigente|em vigor",
    "rejected": r"rejected|declined|withdrawn|abandoned|cancell?ed|dead|not (?:accepted|approved)"
    r"|won['’]?t (?:do|fix)"
    r"|(?:rejeita|recusa|reprova|retira|abandona|cancela|descarta)d[oa]|nao (?:aceit|aprovad)[oa]",
    "deprecated": r"deprecated|obsolete|retired|revoked|reverted|obsolet[oa]"
    r"|(?:depreci|deprec|descontinu|revog)ad[oa]|inactive|inativ[oa]|no longer (?:valid|in force)",
    "superseded": SUPERSEDED,
}
_STATES = list(_WORDS)
_SUBJECT = (
    r"(?:(?:this|est[ae]) (?:\w+ ){1,2}?(?:is|was|has been|foi) "
    r"|(?:proposal|proposta|decision|decisao|adr|rfc) (?:(?:is|was|has been|foi) )?)?"
    r"(?:(?:now|later|then|since|subsequently|agora|depois|posteriormente) )?"
)
_NAMED = re.compile(
    _SUBJECT + "(?:" + "|".join(f"(?P<{state}>{one})" for state, one in _WORDS.items()) + r")\b"
)
# "Rejected options are below" states no status.
_ENDS = re.compile(
    rf"\s*(?:$|[^\w\s]|\d{{4}} \d|{DATE.pattern}\s*(?:$|[^\w\s])|(?:by|on|in|as|with|since|after"
    r"|because|due|em|com|por|pel[oa]|desde|apos|a partir|porque|devido)\b)"
)
_BY_A_RECORD = re.compile(r" (?:by|por|pel[oa]) (?:link|adr|rfc|\d)")
# What a template has where a successor goes.
PLACEHOLDER = re.compile(
    r"\W*+(?:(?:adr|rfc)\W{0,3})?(?:x{3,}|n{3,}|y{3,}|0{3,}|number|n[uú]mero|tbd)\b"
    r"|\W*+(?:adr|rfc)\W{0,3}(?:[xn]{1,2}\b|(?:link)?\W*+$)|\W*+link(?: to adr| para a adr)?\W*+$"
    r"|[\W_]*?(?:\{|<(?!a |http))[^\d{}<>]*+[}>]",
    re.IGNORECASE,
)
_SUCCESSOR = re.compile(rf"(?:{SUPERSEDED}|{_WORDS['deprecated']}) (?:by|por|pel[oa])\b")
_NOTHING = re.compile(
    r"\W*+(?:$|(?:n/?a|none|nothing|nenhuma?|false|no|nao|not yet)\s*(?:$|[^\w\s]))"
)
_AS_LABEL = re.compile(
    rf"\b(?:(?P<rejected>{_WORDS['rejected']})|{_WORDS['deprecated']}|{SUPERSEDED})"
    r"(?: on| em| since| desde)?[* ]{0,3}[:?]"
)
_WHEN_OR_YES = re.compile(rf"\W*+(?:{DATE.pattern}|(?:yes|true|sim|on|by|em|por)\b)")
_THEN = re.compile(
    rf"(\b(?:{_WORDS['proposed']}|{_WORDS['accepted']}|{_WORDS['rejected']})(?: on| in| em)?"
    rf"(?: {DATE.pattern})?|,) (?:but|and|mas|e|por[eé]m|(?=then |later |depois ))(?!(?<=\w)\w)"
    rf"| (?:but|mas) (?={_SUBJECT}(?:{SUPERSEDED}))",
    re.IGNORECASE,
)
_CLAUSES = re.compile(r"[;:(→—–]|,(?! \d{4}\b)|->|\. | - ")
_IN_PART = re.compile(r"\b(?:in part|partly|partially|em parte|parcialmente)\b|\((?:part|parc)ial")
_NOT_CHOSEN = re.compile(r"~~[^~]*~~|^\W*\[ \].*|(?<=\w )\([\w ]++(?:\|[\w ]++){2,}+\)")
_CHOICES = re.compile(r"[|/]| or | ou ")
_FORMAL = ("propos", "accept", "aceit", "reject", "rejeit", "deprec", "super", "substitu")
_TAG = "status:"


class Status(NamedTuple):
    state: State
    # As the record says it, in its language.
    word: str

    @property
    def is_formal(self) -> bool:
        """Whether a task or a trip, which may be open, done or cancelled, would not have it."""
        return fold(self.word).startswith(_FORMAL)

    @property
    def tag(self) -> str:
        return _TAG + self.state


def read(lines: Iterable[str]) -> Status | None:
    """A status may be a history, a list to tick, or lie among links to other records."""
    found: list[tuple[Status, str]] = []
    is_first = True
    for line in lines:
        said = _NOT_CHOSEN.sub("", line[:1000]).strip()
        # A template lists them all.
        if len({one.state for part in _CHOICES.split(_plain(said)) if (one := _named(part))}) > 2:
            return None
        said = _plain(_without_fields(said, [status for status, _ in found]))
        named, dates = list(_in_line(said, is_first=is_first)), DATE.findall(said)
        if len(named) > 1 and not dates and re.search("→|->", said):
            named = named[-1:]
        if len(named) not in (1, len(dates)):
            dates = []
        found += zip(named, dates or [""] * len(named), strict=False)
        is_first = is_first and not re.search(r"[^\W\d]", said)
    return max(_current(found), key=lambda status: _STATES.index(status.state), default=None)


def stated(line: str) -> Status | None:
    """For a place that may as well hold prose, like "Deprecated libraries are everywhere"."""
    said = _plain(line[:1000]).strip()
    return next(_in_line(said[:1].upper() + said[1:], is_first=False), None)


def tagged(tags: Iterable[str]) -> State | None:
    """The state that a memory's record had when it was last imported."""
    return next((state for state in reversed(_STATES) if _TAG + state in tags), None)


def _current(found: list[tuple[Status, str]]) -> list[Status]:
    """Without the dated entries that a later one overrules. Reviews and amendments don't."""
    dates = [
        date
        for status, date in found
        if date and status.word != "Amended" and (status.is_formal or status.state != "proposed")
    ]
    in_portuguese = any(status.word.endswith(("a", "o")) for status, _ in found)
    earlier = set(dates) - decision_dates.latest(dates, day_first=in_portuguese)
    return [status for status, date in found if date not in earlier]


def _plain(line: str) -> str:
    # In a vault, a status may be a link to its own note.
    said = unlinked(line) if WIKI_LINK.fullmatch(line) else LINK.sub("link", line)
    return re.sub(r"\[[xX]\]|:[a-z_]+:|[*`]", "", said).replace("_", " ")


def _without_fields(line: str, above: list[Status]) -> str:
    """After a status, "Deprecated: no", "Superseded by: ADR-XXX" and "Rejected: SQS" are none."""
    said = fold(line)
    for label in filter(None, (_SUCCESSOR.search(said), _AS_LABEL.search(said))):
        before, value = line[: label.start()], said[label.end() :]
        states = {one.state for one in (*above, *_in_line(_plain(before), is_first=True))}
        is_dated = DATE.match(before.lstrip("-*|[( ")) or _WHEN_OR_YES.match(value)
        lists_options = label.lastgroup == "rejected" and "accepted" in states and not is_dated
        is_blank = _NOTHING.match(value) or PLACEHOLDER.match(value)
        if lists_options or (states and is_blank and not is_dated):
            return before
    return line


def _in_line(said: str, *, is_first: bool) -> Iterator[Status]:
    """Once a line has turned to prose, what it calls rejected is something else."""
    is_prose = not is_first and said[:1].islower()
    for part in _CLAUSES.split(_THEN.sub(r"\1;", said).replace("|", ";")):
        clause = DATE.sub("", part, 1) if DATE.match(part.lstrip("-*[( ")) else part
        if not re.search(r"[^\W\d]", clause):
            continue
        status, is_first = _named(clause, strictly=not is_first), False
        if status is None:
            is_prose = not said.startswith("|")
        elif status.state == "superseded" and _IN_PART.search(fold(said)):
            yield Status("accepted", status.word)
        elif not is_prose or (status.state == "superseded" and _BY_A_RECORD.search(fold(clause))):
            yield status


def _named(clause: str, *, strictly: bool = False) -> Status | None:
    written = re.sub(r"^[\W\d]+", "", clause).replace("-", " ")
    said = fold(written)
    if not (match := _NAMED.match(said)) or (strictly and not _ENDS.match(said, match.end())):
        return None
    state = next(state for state in _STATES if match[state])
    return Status(state, written[match.start(state) : match.end(state)].capitalize())
