"""Reads a row's fields as databases, spreadsheets and people write them."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from memory_core import identities
from memory_core.errors import InvalidInputError
from memory_core.phrases import phrase
from memory_core.redaction import redact
from memory_core.transfer.formats import Tally
from memory_core.validation import MAX_RELEVANCE, MIN_RELEVANCE

_NOTHING = frozenset(["", "null", "none", "nan", "n/a", "na", "-"])
_YES = frozenset(["true", "yes", "y", "on", "1", "sim"])
_NO = frozenset(["false", "no", "n", "off", "0", "não", "nao"])
_GROUPED = re.compile(r"(?P<whole>[1-9]\d{0,2}(?P<mark>[., '])\d{3}(?:(?P=mark)\d{3})*)(?:[.,]0+)?")
_LARGEST_COUNT = 2**30


class RowError(InvalidInputError):
    """One row can't be used. The others still can."""

    def __init__(self, reason: str) -> None:
        super().__init__("row", "malformed", reason)


def unreadable(field: str, value: object, wanted: str) -> RowError:
    return RowError(
        phrase(
            "its {field}, {value}, is not {wanted}",
            field=field,
            value=shown(value),
            wanted=phrase(wanted),
        )
    )


def shown(value: object) -> str:
    if isinstance(value, list | dict):
        return phrase("a list or object")
    # Enough to know any secret that starts in what is shown, of which a private key is the longest.
    return repr(redact(str(value)[:25_000])[:40])


@lru_cache(200)
def field_name(name: str) -> str:
    """`Source Agent`, `source-agent` and `sourceAgent` are all `source_agent`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def first(fields: Mapping[str, Any], *names: str) -> Any:
    """The value of the first of these fields that has one."""
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def clean(written: str) -> str:
    lines = written.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return unicodedata.normalize("NFC", lines)


def text(field: str, value: object) -> str | None:
    if isinstance(value, list | dict):
        raise unreadable(field, value, "text")
    return None if value is None else clean(str(value)).strip() or None


def required(field: str, value: object) -> str:
    if (given := text(field, value)) is None:
        raise RowError(phrase("it has no {field}", field=field))
    return given


def word(value: object) -> str:
    """A keyword or a number, whatever its letter case, width and padding; empty if none."""
    plain = "" if isinstance(value, list | dict) else unicodedata.normalize("NFKC", str(value))
    return "" if (lower := plain.strip().lower()) in _NOTHING else lower


def identifier(value: object) -> str:
    """A spreadsheet writes id 12 as 12.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text("id", value) or "")


def flag(field: str, value: object) -> bool | None:
    if (said := word(value)) and said not in _YES | _NO:
        raise unreadable(field, value, "true or false")
    return said in _YES if said else None


def is_channel(value: object) -> bool:
    """Only a name like `slack:C123`: a note on a video has a `channel` too."""
    ref = value.strip() if isinstance(value, str) else ""
    return identities.is_well_formed(ref) and not identities.id_of(ref).startswith("//")


def names(field: str, value: object) -> list[str]:
    """A list, a list written in JSON, or names between commas."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            value = [one.strip(" '\"") for one in re.split("[,;]", value.strip().strip("[]"))]
    elif isinstance(value, str):
        value = re.split("[,;\n]", value)
    elif isinstance(value, dict):
        # PHP writes a list with a gap in it as an object.
        value = list(value.values())
    listed = value if isinstance(value, list) else [value]
    return [name for one in listed if (name := text(field, one))]


def flattened(value: Any) -> list[str]:
    """The texts in a value of any shape. YAML reads a bare `[[Ana]]` as a list in a list."""
    texts = []
    for one in value if isinstance(value, list) and not _is_link(value) else [value]:
        if _is_link(one):
            texts.append(f"[[{one[0][0]}]]")
        elif one is not None and not isinstance(one, list | dict):
            texts.append(str(one))
    return texts


def _is_link(value: Any) -> bool:
    match value:
        case [[str()]]:
            return True
    return False


def relevance(value: object, tally: Tally) -> float | None:
    """None can reach a thousand, so a comma is a decimal one."""
    if not (said := word(value)):
        return None
    score = _finite("relevance_score", value, said.replace(",", "."))
    if not MIN_RELEVANCE <= score <= MAX_RELEVANCE:
        tally.warn("A relevance_score outside 0.1 to 5 was brought to the nearer of those.")
    return min(max(score, MIN_RELEVANCE), MAX_RELEVANCE)


def access_count(value: object, tally: Tally) -> int:
    """It is whole, so `1.234` can only be a thousand and more."""
    said = word(value) or "0"
    if isinstance(value, str) and (grouped := _GROUPED.fullmatch(said)):
        if re.fullmatch(r"\d+[.,]000", said):
            tally.warn("An access_count like 1.000 or 1,000 was read as a thousand, not as one.")
        said = re.sub(r"\D", "", grouped["whole"])
    count = _finite("access_count", value, said.replace(",", "."))
    if count < 0 or not count.is_integer():
        raise unreadable("access_count", value, "a count")
    return min(int(count), _LARGEST_COUNT)


def _finite(field: str, value: object, said: str) -> float:
    try:
        number = float(said)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise unreadable(field, value, "a number")
    return number
