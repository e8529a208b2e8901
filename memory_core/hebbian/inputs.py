"""Checks what the Hebbian verbs are given, masks secrets, and places files in their projects."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path

from memory_core import locations, validation
from memory_core.context import Context
from memory_core.errors import InvalidInputError, LimitError
from memory_core.hebbian.graph import sessions
from memory_core.hebbian.learn.record import Occasion
from memory_core.hebbian.recall import suggest
from memory_core.hebbian.recall.suggest import Answer
from memory_core.locations import Project
from memory_core.redaction import redact

MAX_NAMES = 10_000
MAX_FIX_FILES = 100
MAX_PATH = 1000
MAX_TOOL = 200
MAX_ERROR = 100_000


class Place:
    """Where a verb was called. Only the operator's paths are looked up on this machine's disk."""

    def __init__(
        self, ctx: Context, session: object, project: object, channel: object, at: object
    ) -> None:
        self._on_disk, self._folder = ctx.viewer is None, None
        self._known: dict[str, tuple[Project | None, str]] = {}
        self.occasion = Occasion(
            at=datetime.now(UTC) if at is None else validation.moment("at", at),
            session="" if session in (None, "") else session_name(session),
            channel=None if channel is None else validation.channel(channel),
        )
        if project is None:
            return
        name = _spelled("project", project)
        is_folder = isinstance(project, os.PathLike) or Path(name).is_absolute()
        if self._on_disk and is_folder and os.path.isdir(name):  # noqa: PTH112
            self._folder = Path(name).resolve()
            if found := locations.project_at(self._folder):
                self.occasion = self._in(found)
                return
            name = str(self._folder)
        key = redact(validation.line("project", name, locations.MAX_KEY))[: locations.MAX_KEY]
        self.occasion = replace(self.occasion, project=key)

    def file(self, given: object) -> tuple[Occasion, str]:
        """A file's path within its project, and the occasion in that project."""
        typed = _spelled("path", given)
        path, occasion = locations.tidy_path(typed), self.occasion
        if path and self._on_disk and (self._folder or Path(path).is_absolute()):
            project, path = self._locate(path)
            # A project that was given by name stands, whatever repository the file is in.
            occasion = (
                self._in(project)
                if project and (self._folder or not occasion.project)
                else occasion
            )
        if path.rpartition("/")[2] in ("", ".."):
            raise InvalidInputError(
                "path", "empty", f"{typed!r} names no file. Give a file's path."
            )
        return occasion, redact(path)[:MAX_PATH]

    def _locate(self, path: str) -> tuple[Project | None, str]:
        """By folder, since finding a repository's key may take a call to git."""
        folder, slash, name = path.rpartition("/")
        if folder not in self._known:
            base = self._folder or Path(os.devnull)
            self._known[folder] = locations.locate(f"{folder}{slash}_", base)
        project, sibling = self._known[folder]
        return project, sibling.removesuffix("_") + name

    def _in(self, project: Project) -> Occasion:
        return replace(self.occasion, project=project.key, label=project.name)


def session_name(value: object) -> str:
    return validation.line("session", value, sessions.MAX_SESSION)


def listed(field: str, values: object, *, least: int = 0, most: int = MAX_NAMES) -> list[object]:
    if isinstance(values, str | bytes | os.PathLike) or not isinstance(values, Iterable):
        raise InvalidInputError(
            field, "malformed", f"Give {field} as a list, like ['src/auth.py']."
        )
    given = list(islice(values, most + 1))
    if len(given) > most:
        size = len(values) if isinstance(values, list | tuple) else len(given)
        raise LimitError(field, size=size, limit=most, unit="names")
    if len(given) < least:
        raise InvalidInputError(field, "empty", f"The list of {field} is empty. Give at least one.")
    return given


def label(value: str) -> str:
    """A project's name for people."""
    return " ".join(optional("project_name", value).split())[: locations.MAX_NAME]


def tool(value: object) -> str:
    return redact(validation.line("tool", value, MAX_TOOL))[:MAX_TOOL]


def error(value: object) -> str:
    return redact(validation.text("error", value, MAX_ERROR))[:MAX_ERROR]


def query(value: object) -> str:
    return redact(validation.text("query", value, validation.MAX_QUERY))


def optional(field: str, value: object) -> str:
    if value is None or (isinstance(value, str) and not value.strip()):
        return ""
    return redact(validation.text(field, value, validation.MAX_QUERY)).strip()


def cut(
    limit: int, min_confidence: object, budget: object
) -> Callable[[list[Answer]], list[Answer]]:
    return partial(
        suggest.within,
        limit=limit,
        least=suggest.GATE
        if min_confidence is None
        else validation.number("min_confidence", min_confidence, 0, 1),
        budget=validation.whole("token_budget", budget, least=0),
    )


def _spelled(field: str, value: object) -> str:
    text = validation.text(
        field, os.fspath(value) if isinstance(value, os.PathLike) else value, MAX_PATH
    )
    if "\0" in text:
        raise InvalidInputError(field, "malformed", f"A {field} can't hold a NUL character.")
    return text
