"""Validation of what is about to be stored: the stated limits, and masking of secrets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from memory_core import identities
from memory_core.errors import InvalidInputError, LimitError
from memory_core.memo import memoised
from memory_core.model import Draft, Memory
from memory_core.phrases import phrase
from memory_core.redaction import redact

MAX_CONTENT_BYTES = 1_000_000
MAX_TITLE = 300
MAX_KEY = 100
MAX_TAGS = 50
MAX_QUERY = 10_000
MAX_QUESTION = MAX_QUERY
MIN_RELEVANCE, MAX_RELEVANCE = 0.1, 5

_PERMALINK = re.compile(r"https?://[^\s<>|]+")
_redacted = memoised(redact)


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """The fields that an update may set; None leaves one as it is. A blank question removes it."""

    content: str | None = None
    title: str | None = None
    key: str | None = None
    category: str | None = None
    tags: Sequence[str] | None = None
    source_agent: str | None = None
    relevance_score: float | None = None
    question: str | None = None


def changeable(source: Change | Draft | Memory) -> dict[str, Any]:
    """The values of those of its fields that an update may set."""
    return {name: getattr(source, name) for name in Change.__slots__}


def change_of(source: Draft | Memory) -> Change:
    return Change(**changeable(source))


def checked_change(change: Change) -> Change:
    category = _masked("category", change.category, 50)
    return Change(
        content=None if change.content is None else _redacted(content(change.content)),
        title=_masked("title", change.title, MAX_TITLE),
        key=_masked("key", change.key, MAX_KEY),
        category=category and category.lower(),
        tags=None if change.tags is None else _tags(change.tags),
        source_agent=_masked("source_agent", change.source_agent, 200),
        relevance_score=None
        if change.relevance_score is None
        else number("relevance_score", change.relevance_score, MIN_RELEVANCE, MAX_RELEVANCE),
        question=_question(change.question),
    )


def checked(draft: Draft) -> Draft:
    if not isinstance(draft, Draft):
        raise InvalidInputError("drafts", "malformed", "Give each memory as a Draft.")
    content(draft.content)
    change = checked_change(change_of(draft))
    permalink = _masked("permalink", draft.permalink, 500)
    if permalink and not _PERMALINK.fullmatch(permalink):
        raise InvalidInputError("permalink", "malformed", "A permalink is an http or https link.")
    return replace(
        draft,
        **changeable(replace(change, question=change.question or None)),
        channel=None if draft.channel is None else channel(draft.channel),
        thread=None if draft.thread is None else line("thread", draft.thread, 200),
        permalink=permalink,
        created_at=None if draft.created_at is None else moment("created_at", draft.created_at),
    )


def content(value: object, field: str = "content") -> str:
    text = _text(field, value)
    if (size := len(text.encode())) > MAX_CONTENT_BYTES:
        raise LimitError(field, size=size, limit=MAX_CONTENT_BYTES, unit="bytes")
    return text


def line(field: str, value: object, limit: int) -> str:
    """Return `value` on one line, with single spaces."""
    text = " ".join(_text(field, value).split())
    if len(text) > limit:
        raise LimitError(field, size=len(text), limit=limit)
    return text


def text(field: str, value: object, limit: int) -> str:
    """Return `value` as it is, line breaks and all."""
    if len(given := _text(field, value)) > limit:
        raise LimitError(field, size=len(given), limit=limit)
    return given


def channel(value: object) -> str:
    ref = line("channel", value, 200)
    if not identities.is_well_formed(ref):
        forms = "slack:C123, discord:456 or terminal:general"
        raise InvalidInputError(
            "channel",
            "malformed",
            phrase("Name a channel like {forms}: {ref!r}.", forms=phrase(forms), ref=ref),
        )
    return ref


def number(field: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        message = phrase(
            "{field} must be a number from {low} to {high}, not {value!r:.40}.",
            field=field,
            low=low,
            high=high,
            value=value,
        )
        raise InvalidInputError(field, "range", message)
    return float(value)


def whole(field: str, value: object, *, least: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, int):
        raise InvalidInputError(
            field, "malformed", f"{field} must be a whole number: {value!r:.40}."
        )
    if least is not None and value < least:
        raise InvalidInputError(field, "range", f"{field} must be at least {least}, not {value}.")
    return min(value, 2**62)


def moment(field: str, value: object) -> datetime:
    """A time with no zone is this machine's local time."""
    if not isinstance(value, datetime):
        raise InvalidInputError(field, "malformed", f"{field} must be a datetime: {value!r:.60}.")
    if not 1000 < value.year < 9999:
        raise InvalidInputError(
            field, "range", phrase("{field} must be in the years 1001 to 9998.", field=field)
        )
    return value.astimezone(UTC)


def _text(field: str, value: object) -> str:
    if not isinstance(value, str):
        kind = type(value).__name__
        raise InvalidInputError(
            field,
            "malformed",
            phrase("The {field} must be text, not {kind}.", field=field, kind=kind),
        )
    if not value.strip():
        raise InvalidInputError(
            field, "empty", phrase("The {field} is empty. Give it some text.", field=field)
        )
    try:
        value.encode()
    except UnicodeEncodeError:
        raise InvalidInputError(
            field, "malformed", phrase("The {field} is not UTF-8 text.", field=field)
        ) from None
    return value


def _masked(field: str, value: object, limit: int) -> str | None:
    return None if _is_left_out(value) else redact(line(field, value, limit))[:limit]


def _question(value: object) -> str | None:
    if _is_left_out(value):
        return None if value is None else ""
    return redact(text("question", value, MAX_QUESTION).strip())[:MAX_QUESTION]


def _is_left_out(value: object) -> bool:
    """A field left blank is a field left out."""
    return value is None or (isinstance(value, str) and not value.strip())


def _tags(values: object) -> tuple[str, ...]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InvalidInputError("tags", "malformed", "Give tags as a list, like ['infra', 'db'].")
    given = list(values)
    if len(given) > MAX_TAGS:
        raise LimitError("tags", size=len(given), limit=MAX_TAGS, unit="tags")
    tags: dict[str, str] = {}
    for tag in filter(None, (_masked("tag", value, 100) for value in given)):
        tags.setdefault(tag.casefold(), tag)
    return tuple(tags.values())
