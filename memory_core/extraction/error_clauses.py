"""The parts of a long error: what was being done, the cause, and the advice that follows."""

import re

# So many words say what went wrong by themselves, whatever stands around them.
_FULL_SENTENCE = 8
_FULL_CAUSE = 5

_SENTENCE_END = re.compile(r"""(?<=[\w)'"`])\.\ (?=[A-Z])|\ (?=\([A-Z]\w{1,20}:\ )""")
_WORD = re.compile(r"(?<!\S)[^\W\d_]+[,;:.]?(?!\S)")
# Of an image, a release or a project: `acme/api:1.2`, `"cart-db"`. Not a host with its port.
_NAME = re.compile(
    r"""(?<![^\s'"]) [a-z][\w./-]{0,200}+:(?!\d{2,5}(?![\w.-]))\w[\w.-]*+(?=['"]?$)
      | (?<=['"]) [a-z][a-z0-9]*+(?:-[a-z0-9]++)++ (?=['"])
      | (?<=\ project\ ) [\w.-]++$""",
    re.VERBOSE,
)
# A cause in these words lies in the thing that was named, unless it goes on to name another.
_ABOUT_IT = re.compile(
    r"""not\ ?found|no\ such|exist|unknown|denied|unauthori[sz]ed|forbidden|no\ match|refused
      | unavailable|deadline|timed\ out|in\ use""",
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(r"""(["'`])[^\s"'`]{2,200}\1""")
# The right to write there belongs to the folder, whichever package was being installed.
_SYSTEM_PACKAGE = re.compile(r"(/lib/(?:node_modules|python[\d.]{1,6}/\w{4}-packages))/[^\s'\"]+")


def first_sentence(message: str) -> tuple[str, str]:
    """Part what states the error from what goes on about it, which people often leave out."""
    start = words = 0
    for end in _SENTENCE_END.finditer(message):
        words, start = words + _count(message[start : end.start()]), end.end()
        if words >= _FULL_SENTENCE:
            return message[: end.start()], message[start:]
    return message, ""


def without_incidental_names(message: str) -> str:
    """Blank the names of what was being worked on, when the cause lies elsewhere."""
    if "permission denied" in message.lower():
        message = _SYSTEM_PACKAGE.sub(r"\1", message)
    clauses = message.split(": ")
    words, blames, names_another = 0, False, False
    for at, clause in reversed(list(enumerate(clauses))):
        blames = blames or bool(_ABOUT_IT.search(clause))
        if words >= _FULL_CAUSE and (names_another or not blames):
            clauses[at] = _NAME.sub("0", clause)
        words += _count(clause)
        names_another = names_another or bool(_QUOTED.fullmatch(clause))
    return ": ".join(clauses)


def _count(text: str) -> int:
    return len(_WORD.findall(text))
