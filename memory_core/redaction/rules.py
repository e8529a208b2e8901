"""The one table that decides whether a value is a secret."""

from enum import IntEnum

from memory_core.redaction.names import Kind
from memory_core.redaction.patterns import Span
from memory_core.redaction.shapes import Shape, shape_of
from memory_core.redaction.values import Value


class Tie(IntEnum):
    """How a value is joined to its name, from the tightest to the loosest."""

    EXACT = 0  # DB_PASSWORD=x, mysql -px, ://ana:x@host
    LITERAL = 1  # password = "x", define('PASSWORD', 'x'), the password is "x"
    FIELD = 2  # password: x, with nothing after it
    STATED = 3  # the password for staging is x, so go ahead
    BESIDE = 4  # log in with password x
    NEARBY = 5  # I reset your password, so try x


_TERM, _WORD, _LABEL, _NUMBER = Shape.TERM, Shape.WORD, Shape.LABEL, Shape.NUMBER
_MIXED, _DIGEST, _STRONG, _KEY = Shape.MIXED, Shape.DIGEST, Shape.STRONG, Shape.KEY
# No shorter value is a digest or more, and judging a shape compiles the slowest patterns.
_SHORTEST_RANDOM = 8

# The least shape that is masked. The vaguer the name and the looser the tie, the more it takes.
# fmt: off
_LEAST_SHAPE = {
    #                EXACT    LITERAL  FIELD    STATED   BESIDE   NEARBY
    Kind.PASSWORD:  (_TERM,   _WORD,   _WORD,   _LABEL,  _NUMBER, _STRONG),
    Kind.SECRET:    (_WORD,   _WORD,   _MIXED,  _MIXED,  _DIGEST, _STRONG),
    Kind.TOKEN:     (_MIXED,  _MIXED,  _MIXED,  _MIXED,  _DIGEST, _STRONG),
    Kind.NAMED_KEY: (_DIGEST, _DIGEST, _DIGEST, _DIGEST, _STRONG, _KEY),
    Kind.KEY:       (_STRONG, _STRONG, _STRONG, _STRONG, _KEY,    None),
}
# fmt: on


class Candidate:
    def __init__(self, kind: Kind, tie: Tie, value: Value) -> None:
        self.kind, self.tie, self.value = kind, tie, value

    @property
    def span(self) -> Span:
        return self.value.start, self.value.end


def is_secret(found: Candidate) -> bool:
    least = _LEAST_SHAPE[found.kind][found.tie]
    if least is None or (least >= _DIGEST and len(found.value.text) < _SHORTEST_RANDOM):
        return False
    return shape_of(found.value.text, quoted=found.value.quoted) >= least
