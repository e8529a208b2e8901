"""Imports a file, folder or archive, whose format it detects. Every front end calls this."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from memory_core import access, validation
from memory_core.admin import audit_log
from memory_core.context import Context
from memory_core.errors import EmbeddingError, InvalidInputError, TokenScopeError
from memory_core.memories import vectors
from memory_core.phrases import phrase
from memory_core.token_access import TokenCaller
from memory_core.transfer import archives, json_stream
from memory_core.transfer.formats import BrokenFileError, Format, Options, Run, Tally
from memory_core.transfer.report import Report

# A stage, how much of it is done, and how much there is, if that is known.
Progress = Callable[[str, int, int | None], None]

CHECKING, IMPORTING, EMBEDDING = "Checking", "Importing", "Embedding"
_TEXT = ("", ".csv", ".json", ".jsonl", ".md", ".ndjson", ".tsv", ".txt")
# Those of Microsoft Office and LibreOffice are ZIPs, and have been unpacked.
_OFFICE_PARTS = ("[Content_Types].xml", "META-INF/manifest.xml")


def import_path(
    ctx: Context,
    path: Path,
    formats: Sequence[Format],
    *,
    options: Options,
    format_name: str | None = None,
    dry_run: bool = False,
    progress: Progress = lambda *_: None,
) -> Report:
    """Nothing is written until all of it has been read once. The caller closes the report."""
    chosen = named(format_name, formats) if format_name else None
    if options.channel is not None:
        options = replace(options, channel=validation.channel(options.channel))
    with ExitStack() as on_failure:
        report = on_failure.enter_context(Report(dry_run=dry_run))
        try:
            _require_readable(path)
            with archives.unpacked(path.resolve(), report.tally) as source:
                chosen = chosen or recognised(source, formats)
                _require_rights(ctx, chosen)
                if options.only is not None and not chosen.has_owners:
                    cause = phrase(
                        "the {name} format has nothing for --only to choose among", name=chosen.name
                    )
                    raise BrokenFileError(path.name, cause)
                report.format = chosen.name
                first = report.tally if dry_run else Tally()
                run = Run(ctx=ctx, path=source, options=options, tally=first, dry=True)
                _pass(chosen, run, partial(progress, CHECKING), None)
                if not dry_run:
                    run = replace(
                        run, ctx=replace(ctx, importing=True), tally=report.tally, dry=False
                    )
                    with _logged(ctx, report):
                        _pass(chosen, run, partial(progress, IMPORTING), first.counts.total())
        except OSError as error:
            place = Path(error.filename or path).name
            raise BrokenFileError(
                place, phrase("it can't be read: {cause}", cause=error.strerror or str(error))
            ) from None
        if not dry_run:
            _make_searchable(ctx, report, progress)
        on_failure.pop_all()
    return report


def allowed(caller: TokenCaller, options: Options) -> Options:
    """The options that a token imports with. Ask before taking its upload."""
    caller.writing()
    if options.public and caller.scope != "admin":
        raise TokenScopeError("Only an admin's token may say that a channel is public.")
    return replace(options, channel=caller.destination(options.channel))


def _require_readable(path: Path) -> None:
    if not path.exists():
        raise BrokenFileError(str(path), "there is no such file or folder")
    if not (path.is_file() or path.is_dir()):
        raise BrokenFileError(str(path), "an import reads twice, so save this to a file first")
    if path.is_file() and not path.stat().st_size:
        raise BrokenFileError(path.name, "the file is empty")


def _require_rights(ctx: Context, chosen: Format) -> None:
    if not (chosen.for_agents or access.is_admin(ctx.viewer)):
        raise TokenScopeError(
            phrase(
                "A file in the {name} format speaks for other people and their channels, so it "
                "takes an admin's token, or `relembra import` on the server.",
                name=chosen.name,
            )
        )


@contextmanager
def _logged(ctx: Context, report: Report) -> Iterator[None]:
    """One that is cut short keeps what it has brought in, so it has its line too."""
    try:
        yield
    finally:
        if report.counts["added"] or report.counts["updated"]:
            audit_log.note_transfer(ctx, "import", report.format, report.counts | report.made)


def _pass(
    chosen: Format, run: Run, show: Callable[[int, int | None], None], total: int | None
) -> None:
    done = 0

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        show(done, total)

    run.tally.on_progress = advance
    advance(0)
    chosen.load(run)


def _make_searchable(ctx: Context, report: Report, progress: Progress) -> None:
    """Even with nothing new, since the run before may have been stopped just here."""
    try:
        embedded = vectors.catch_up(ctx, insist=True, progress=partial(progress, EMBEDDING))
    except EmbeddingError:
        embedded = 0
        report.tally.warn(
            "The embedding model is out of reach, so some memories are found by keywords only. "
            "`relembra embed` says why, and mends that."
        )
    if (changed := report.counts["added"] + report.counts["updated"]) > embedded:
        vectors.warm(ctx, changed)


def named(name: str, formats: Sequence[Format]) -> Format:
    for one in formats:
        if one.name.casefold() == name.strip().casefold():
            return one
    message = phrase(
        "There is no format {name!r:.40}. The formats are {names}.",
        name=name,
        names=_names(formats),
    )
    raise InvalidInputError("format", "range", message)


def recognised(path: Path, formats: Sequence[Format]) -> Format:
    fitting: list[Format] = []
    faults: list[BrokenFileError] = []
    for one in formats:
        try:
            if one.recognises(path):
                fitting.append(one)
        except BrokenFileError as error:
            faults.append(error)
    fitting = [one for one in fitting if not one.last_resort] or fitting
    if len(fitting) > 1:
        cause = phrase(
            "it fits several formats: {names}. Choose one with --format", names=_names(fitting)
        )
        raise BrokenFileError(path.name, cause)
    if not fitting:
        telling = (fault for fault in faults if _tells(fault, path))
        raise next(telling, BrokenFileError(path.name, _unknown(path, formats)))
    return fitting[0]


def _tells(fault: BrokenFileError, path: Path) -> bool:
    """It is no news that a table is not JSON, or that a PDF is not UTF-8."""
    if path.is_dir():
        return True
    if isinstance(fault, json_stream.NotJsonError):
        return json_stream.is_json(path)
    return fault.cause != json_stream.NOT_UTF8 or path.suffix.lower() in _TEXT


def _unknown(path: Path, formats: Sequence[Format]) -> str:
    if path.is_dir() and not any(path.iterdir()):
        return "the folder is empty"
    if any((path / part).exists() for part in _OFFICE_PARTS):
        return "it is an office document. Save a spreadsheet as CSV, and a text as Markdown"
    if path.is_dir():
        return phrase(
            "nothing in it is in a format that can be imported ({names})", names=_names(formats)
        )
    return phrase("it is not in a format that can be imported ({names})", names=_names(formats))


def _names(formats: Sequence[Format]) -> str:
    return ", ".join(one.name for one in formats)
