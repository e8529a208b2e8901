"""Everything that reads other people's text, as a function of that text."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from adapters.cli.import_formats import FORMATS
from adapters.discord import content as discord_content
from adapters.discord import markup as discord_markup
from adapters.discord import render as discord_render
from adapters.slack import content as slack_content
from adapters.slack import mrkdwn
from adapters.slack import render as slack_render
from adapters.web.console import markup
from bot.capture import noise
from bot.commands import arguments, filters
from bot.commands.catalogue import COMMANDS
from bot.dispatch import mentions
from bot.replies import Card, Reply
from memory_core import validation
from memory_core.context import Context
from memory_core.extraction import error_pastes, file_names, signatures, tool_names
from memory_core.model import Turn
from memory_core.redaction import redact
from memory_core.search import dates, identifiers, query
from memory_core.statements import changes, sameness
from memory_core.summaries import corrections
from memory_core.summaries.extractive import extract
from memory_core.text import excerpts, inline_markdown, terms
from memory_core.text.plain import defused, without_new_addresses
from memory_core.transfer import import_file
from memory_core.transfer.formats import Options

_TODAY = date(2025, 6, 1)
_MESSAGE = 200
# The longest summary that is taken from a model.
_ANSWER = 20_000


class Subject(NamedTuple):
    name: str
    read: Callable[[str], object]
    limit: int = validation.MAX_CONTENT_BYTES


def subjects(ctx: Context, scratch: Path) -> Iterator[Subject]:
    yield from _commands()
    yield from _markup()
    yield from _core()
    for name, files in _FILES.items():
        yield Subject(f"import {name}", partial(_import, ctx, scratch / name, files))


def _commands() -> Iterator[Subject]:
    asker: Any = SimpleNamespace(say=SimpleNamespace(language="en"), visible_channels=dict)

    def as_arguments(text: str) -> None:
        for read in (arguments.split_id, arguments.as_prose, arguments.without_courtesy):
            read(text)

    def after_each_verb(text: str) -> None:
        for spec in COMMANDS:
            spec.parses(spec.tidy(text))

    yield Subject("arguments", as_arguments)
    yield Subject("picked channels", partial(re.findall, arguments.CHANNEL))
    yield Subject("filters", partial(filters.parse, asker))
    yield Subject("mention", partial(mentions.parse, prefix="memory", in_thread=True))
    yield Subject("mention's verbs", after_each_verb)


def _markup() -> Iterator[Subject]:
    def reply(text: str) -> Reply:
        title = text[: validation.MAX_TITLE]
        return Reply(text[: validation.MAX_QUERY], cards=(Card(title=title, body=text),))

    def blocks(text: str) -> str:
        section = {"type": "section", "text": {"type": "mrkdwn", "text": text[: len(text) // 2]}}
        return slack_content.words_of({"bot_id": "B1", "text": text, "blocks": [section]})

    yield Subject("spans", lambda text: list(inline_markdown.of_markdown(text)))
    yield Subject("slack in", lambda text: mrkdwn.to_markdown(blocks(text), str))
    yield Subject("slack out", lambda text: slack_render.messages(reply(text), most=5))
    yield Subject("discord in", lambda text: discord_content.decode(text, str))
    yield Subject("discord escape", discord_markup.escape)
    yield Subject("discord out", lambda text: discord_render.pages(reply(text), most=5))
    yield Subject("console", markup.rendered)
    yield Subject("console, as Markdown", markup.rendered, markup.RICH)
    yield Subject("console code", markup.with_code)


def _core() -> Iterator[Subject]:
    def thread(text: str) -> object:
        starts = range(0, len(text), _MESSAGE)
        return extract([Turn(f"p{at % 7}", text[at : at + _MESSAGE]) for at in starts])

    def argument(text: str) -> object:
        """What one long sentence costs must not be paid again for each short one after it."""
        third = len(text) // 3
        others = " ".join(text[third : 2 * third].split(" ")[1:-1])
        decided, objected = f"Let's go with {text[:third]}", f"No, not {others}"
        granted = "You're right about cats. " * (third // 25)
        said = (("bia", "Which?"), ("ana", decided), ("bia", objected), ("ana", granted))
        return extract([Turn(*one) for one in said])

    def as_noise(text: str) -> object:
        return noise.asks(text), noise.shape(text), noise.is_status(text)

    yield Subject("redaction", redact)
    yield Subject("signature", signatures.signature)
    yield Subject("error spotting", error_pastes.readings)
    yield Subject("pasted errors", lambda text: error_pastes.pastes_in([text, "thanks"]))
    yield Subject("file names", file_names.paths_in)
    yield Subject("tool names", tool_names.tools_in)
    yield Subject("summary of a message", lambda text: extract([Turn("ana", text)]))
    yield Subject("summary of a thread", thread)
    yield Subject("summary of an argument", argument)
    yield Subject("summary's links", lambda text: without_new_addresses(text, text[::-1]), _ANSWER)
    yield Subject("corrections", lambda text: corrections.carry_over("a", text, "b"))
    yield Subject("noise", as_noise)
    yield Subject("echo", lambda text: noise.is_echo(text, [text]))
    yield Subject("query", lambda text: query.parse(text, _TODAY), validation.MAX_QUERY)
    yield Subject("dates", lambda text: dates.parse(text, _TODAY), validation.MAX_QUERY)
    yield Subject("terms", partial(terms.count_terms, ""))
    yield Subject("identifiers", identifiers.count)
    yield Subject("excerpt", lambda text: excerpts.excerpt(text, "a cache"))
    yield Subject("defusing", defused)
    yield Subject("statements, change", lambda text: changes.likelihoods([text], f"Now {text}"))
    yield Subject("statements, sameness", lambda text: sameness.repeats(text, f"{text} too"))


def _import(ctx: Context, folder: Path, files: Callable[[str], dict[str, Any]], text: str) -> None:
    """A dry run, which reads and checks all that a real one does."""
    for name, held in (written := files(text)).items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(held if isinstance(held, str) else json.dumps(held), encoding="utf-8")
    source = path if len(written) == 1 else folder
    with import_file.import_path(ctx, source, FORMATS, options=Options(public=True), dry_run=True):
        pass


def _each_field(row: dict[str, Any], text: str, *names: str) -> list[dict[str, Any]]:
    """A row for each field, since the first field that is refused hides the others."""
    return [row | {name: text} for name in names]


def _rows(text: str) -> list[dict[str, Any]]:
    names = ("content", "id", "title", "tags", "created_at", "access_count", "channel")
    return _each_field({"content": "a"}, text, *names)


def _csv(text: str) -> dict[str, str]:
    file, rows = io.StringIO(), _rows(text)
    writer = csv.DictWriter(file, sorted({name for row in rows for name in row}))
    writer.writeheader()
    writer.writerows(rows)
    return {"rows.csv": file.getvalue()}


def _slack(text: str) -> dict[str, Any]:
    said = {"type": "message", "user": "U1", "ts": "1700000000.000000", "text": text}
    shared = {"subtype": "file_share", "file": {"name": "a"}}
    return {
        "users.json": [{"id": "U1", "name": "ana"}],
        "channels.json": [{"id": "C1", "name": "general"}],
        "general/2023-11-14.json": [said | shared],
    }


def _discord(text: str) -> dict[str, Any]:
    said = {"id": "3", "timestamp": "2024-01-01T00:00:00Z", "content": text}
    author = {"id": "4", "name": "kiro", "isBot": True}
    room = {"guild": {"id": "1"}, "channel": {"id": "2", "type": "GuildTextChat", "name": "a"}}
    return {"general.json": room | {"messages": [said | {"author": author}]}}


_FILES: dict[str, Callable[[str], dict[str, Any]]] = {
    "markdown": lambda text: {"note.md": text},
    "front matter": lambda text: {"note.md": f"---\na: {text[: len(text) // 11]}\n---\nA note"},
    "toml": lambda text: {"note.md": f"+++\n{text[: len(text) // 11]} = 1\n+++\nA note"},
    "csv": _csv,
    "raw csv": lambda text: {"rows.csv": f"title,content\na,{text}"},
    "nexus": lambda text: {"rows.json": _rows(text)},
    "json keys": lambda text: {"rows.json": {text: [{"content": "a"}]}},
    "mem0": lambda text: {
        "mem0.json": _each_field(
            {"id": "1", "memory": "a"}, text, "memory", "user_id", "categories"
        )
    },
    "mcp": lambda text: {"memory.json": [{"name": "a", "entityType": "b", "observations": [text]}]},
    "slack": _slack,
    "discord": _discord,
    "relembra": lambda text: {"export.json": {"format": "relembra", "version": text}},
}
