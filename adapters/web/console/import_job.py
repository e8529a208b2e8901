"""An import that outlives its request. Any server can show its progress, and then its report."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, get_args

from starlette.concurrency import run_in_threadpool

from adapters.web.console import errors, flash
from adapters.web.console.auth import Visit
from bot.locales import Translator
from memory_core.errors import DatabaseError, InvalidInputError, TokenScopeError
from memory_core.model import Language
from memory_core.transfer.formats import Options
from memory_core.transfer.import_file import CHECKING, IMPORTING, import_path
from memory_core.transfer.report import Report

_BEAT_SECONDS = 1
# One that has not been heard of for so long has lost its server.
_SILENCE_SECONDS = 90


def latest(visit: Visit) -> dict[str, Any] | None:
    """This session's last import, in the reader's language."""
    if (job := flash.latest(visit.request, "import")) is None:
        return None
    if job["state"] == "running" and time.time() - job["at"] > _SILENCE_SECONDS:
        job["state"] = "lost"
    return {**job, **job.get("texts", {}).get(visit.say.language, {})}


@dataclass(slots=True)
class Job:
    visit: Visit
    path: Path
    options: Options
    dry_run: bool
    _progress: tuple[str, int, int | None] = field(default=(CHECKING, 0, None), init=False)
    _has_written: bool = field(default=False, init=False)

    def begin(self) -> bool:
        """False if the session's last import is still running."""
        if (last := latest(self.visit)) and last["state"] == "running":
            return False
        self._beat()
        return True

    async def run(self, upload: AsyncExitStack) -> None:
        """The import's own thread may be within a transaction, so its progress is written here."""
        async with upload:
            work = asyncio.ensure_future(run_in_threadpool(self._import))
            while not (await asyncio.wait([work], timeout=_BEAT_SECONDS))[0]:
                with suppress(DatabaseError):
                    await run_in_threadpool(self._beat)
        with suppress(DatabaseError):
            await run_in_threadpool(self._keep, work.result())

    def _import(self) -> dict[str, object]:
        ctx, formats = self.visit.ctx, self.visit.request.app.state.formats
        try:
            report = import_path(
                ctx,
                self.path,
                formats,
                options=self.options,
                dry_run=self.dry_run,
                progress=self._note,
            )
        except Exception as error:
            state = "stopped" if self._has_written else "refused"
            return {"state": state, "texts": self._in_each_language(partial(_cause, error))}
        with report:
            texts = self._in_each_language(partial(_worded, report))
            made = {kind: count for kind, count in report.made.items() if count}
            counts = report.counts | made
            return {"state": "done", "format": report.format, "counts": counts, "texts": texts}

    def _note(self, stage: str, done: int, total: int | None) -> None:
        self._progress = stage, done, total
        self._has_written |= stage == IMPORTING

    def _beat(self) -> None:
        stage, done, total = self._progress
        self._keep({"state": "running", "stage": stage.lower(), "done": done, "total": total})

    def _keep(self, state: dict[str, object]) -> None:
        about = {"file": self.path.name, "dry_run": self.dry_run, "at": time.time()}
        flash.keep(self.visit.request, "import", about | state)

    def _in_each_language(self, word: Callable[[Translator], object]) -> dict[str, object]:
        """The reader may switch languages afterwards."""
        return {one: word(Translator(one, self.visit.say.prefix)) for one in get_args(Language)}


def _cause(error: Exception, say: Translator) -> dict[str, str]:
    is_about_the_file = isinstance(error, InvalidInputError | TokenScopeError)
    return {"cause": say.phrase(str(error)) if is_about_the_file else errors.explain(error, say)}


def _worded(report: Report, say: Translator) -> dict[str, object]:
    return {
        "warnings": [*map(say.phrase, report.warnings)],
        "reasons": [(reason.rows, say.phrase(reason.text)) for reason in report.reasons],
        "skipped": [[*map(say.phrase, row)] for row in report.first_skipped],
    }
