"""Masks secrets before text is stored, logged or sent to a model.

Masking can't be undone, so a value goes only when its format gives it away, or when it is named
as a secret and also looks like one. The editor hook imports this: standard library only.
Every pattern starts at a word's edge or a literal, and bounds its scan, to keep the time linear.
"""

import re
from collections.abc import Iterator

MASK = "[redacted]"

_Span = tuple[int, int]

_FORMATS = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        sk-(?=[\w-]{0,80}\d)(?=[\w-]{0,120}[A-Za-z0-9]{16})[\w-]{20,}
      | [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9+/]{24,}
      | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | gl(?:pat|rt|dt|ptt)-[\w-]{20,}
      | xox[abcdeoprs](?:\.xox[bp])?-\d[A-Za-z0-9-]{9,} | xapp-\d-[A-Za-z0-9-]{10,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | AIza[\w-]{30,} | GOCSPX-[\w-]{20,} | ya29\.[\w-]{30,}
      | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}
    )""",
    re.VERBOSE | re.ASCII,
)
_NAMED = re.compile(
    r"(?i:password|senha|secret|token|api_?key)[ \t]{0,3}[=:][ \t]{0,3}"
    r"(?=[\w!@#$%-]{0,60}\d)(?P<value>[\w!@#$%-]{6,200})"
)


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `[redacted]`."""
    pieces, position = [], 0
    for start, end in sorted(_secrets(text)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _secrets(text: str) -> Iterator[_Span]:
    yield from (match.span() for match in _FORMATS.finditer(text))
    yield from (match.span("value") for match in _NAMED.finditer(text))
