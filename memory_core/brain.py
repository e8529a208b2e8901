"""The Hebbian core as one viewer sees it. Each verb checks its input and hands it to `hebbian`."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from os import PathLike

from memory_core import access, validation
from memory_core.context import Context, retried
from memory_core.errors import InvalidInputError
from memory_core.extraction.signatures import signature
from memory_core.hebbian import decay, inputs
from memory_core.hebbian.graph import sessions
from memory_core.hebbian.learn import fixes, record
from memory_core.hebbian.learn.record import Occasion
from memory_core.hebbian.recall import next_tool, suggest
from memory_core.hebbian.recall.suggest import Answer
from memory_core.hebbian.results import Fix, Pruned, Suggestion

Name = str | PathLike[str]


class Brain:
    """`project` is a name of your own or a folder of a repository; `at` is by default now."""

    def __init__(self, context: Context) -> None:
        self._ctx = context

    def record(
        self,
        names: Iterable[Name],
        *,
        kind: str = "file",
        context: str | None = None,
        session: str | None = None,
        project: Name | None = None,
        channel: str | None = None,
        at: datetime | None = None,
    ) -> None:
        """Note that files, tools or errors were used, in this order. `context` says what for."""
        place = inputs.Place(self._ctx, session, project, channel, at)
        given = inputs.listed("names", names, least=1)
        used: dict[Occasion, list[str]] = {}
        match kind:
            case "file":
                for occasion, path in map(place.file, given):
                    used.setdefault(occasion, []).append(path)
            case "tool":
                used[place.occasion] = [inputs.tool(name) for name in given]
            case "error":
                used[place.occasion] = [signature(inputs.error(one)).headline for one in given]
            case _:
                message = f"kind is file, tool or error, not {kind!r:.40}."
                raise InvalidInputError("kind", "range", message)
        purpose = inputs.optional("context", context)[: sessions.MAX_CONTEXT]
        record.record(self._ctx, kind, used, purpose)

    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        min_confidence: float | None = None,
        token_budget: int = suggest.BUDGET,
        session: str | None = None,
        project: Name | None = None,
        channel: str | None = None,
        at: datetime | None = None,
    ) -> list[Suggestion]:
        """Return the files for a task, likeliest first; by default, none that is a mere guess."""
        occasion = inputs.Place(self._ctx, session, project, channel, at).occasion
        text, limit = inputs.query(query), validation.whole("limit", limit, least=1)
        cut = inputs.cut(limit, min_confidence, token_budget)
        return self._offer(occasion, text, cut(suggest.recall(self._ctx, occasion, text, limit)))

    def related(
        self,
        path: Name,
        *,
        limit: int = 10,
        min_confidence: float | None = None,
        token_budget: int = suggest.BUDGET,
        session: str | None = None,
        project: Name | None = None,
        channel: str | None = None,
        at: datetime | None = None,
    ) -> list[Suggestion]:
        """Return the files that go with one, likeliest first."""
        occasion, name = inputs.Place(self._ctx, session, project, channel, at).file(path)
        limit = validation.whole("limit", limit, least=1)
        cut = inputs.cut(limit, min_confidence, token_budget)
        return self._offer(occasion, "", cut(suggest.related(self._ctx, occasion, name, limit)))

    def resolve(
        self,
        error: str,
        *,
        files: Iterable[Name] = (),
        note: str | None = None,
        session: str | None = None,
        project: Name | None = None,
        channel: str | None = None,
        at: datetime | None = None,
    ) -> None:
        """Teach what fixed an error: the files that were changed, a note, or both."""
        place = inputs.Place(self._ctx, session, project, channel, at)
        text, said = inputs.error(error), inputs.optional("note", note)
        located = [
            place.file(name) for name in inputs.listed("files", files, most=inputs.MAX_FIX_FILES)
        ]
        if not (located or said):
            raise InvalidInputError("files", "empty", "Give the files that fixed it, or a note.")
        if len({occasion.project for occasion, _ in located}) > 1:
            message = "These files are in different projects. Resolve it once for each."
            raise InvalidInputError("files", "range", message)
        occasion = located[0][0] if located else place.occasion
        paths = list(dict.fromkeys(path for _, path in located))
        record.resolve(self._ctx, occasion, text, paths, said)

    def fixes(
        self,
        error: str,
        *,
        limit: int = 10,
        session: str | None = None,
        project: Name | None = None,
        at: datetime | None = None,
    ) -> list[Fix]:
        """Return what fixed this error before, best first; nothing, if it is a new one."""
        occasion = inputs.Place(self._ctx, session, project, None, at).occasion
        text, most = inputs.error(error), validation.whole("limit", limit, least=1)
        found = fixes.matching(self._ctx, text, occasion.project)
        return [match.fix for match in found[:most]]

    def predict(
        self,
        tool: str | None = None,
        *,
        session: str | None = None,
        project: Name | None = None,
        at: datetime | None = None,
    ) -> list[Suggestion]:
        """Return the tools likeliest to follow the session's, or `tool`; then the likely files."""
        occasion = inputs.Place(self._ctx, session, project, None, at).occasion
        return next_tool.predict(self._ctx, occasion, None if tool is None else inputs.tool(tool))

    def decay(
        self, *, session: str | None = None, project: Name | None = None, at: datetime | None = None
    ) -> Pruned:
        """Remove what has faded by `at`. A server does this by itself."""
        occasion = inputs.Place(self._ctx, session, project, None, at).occasion
        # Otherwise anyone could wipe the graph by naming a far-off date.
        when = (
            occasion.at
            if access.is_admin(self._ctx.viewer)
            else min(occasion.at, datetime.now(UTC))
        )
        return decay.decay(self._ctx, when, occasion.project)

    def _offer(self, occasion: Occasion, query: str, found: list[Answer]) -> list[Suggestion]:
        if occasion.session and access.teaches(self._ctx.viewer):
            asked = query[: sessions.MAX_CONTEXT]
            offered = suggest.volunteered(found)
            record.asked(self._ctx, occasion, asked, offered)
        return [answer.suggestion for answer in found]


@retried
def record_together(
    ctx: Context,
    used: Mapping[str, Sequence[Name]],
    *,
    context: str | None,
    session: str | None,
    project: Name | None,
    channel: str | None,
) -> None:
    """`Brain.record` for each kind that has names: all of them, or none."""
    brain = Brain(ctx)
    with ctx.db.unit_of_work():
        for kind, names in used.items():
            if names:
                brain.record(
                    names,
                    kind=kind,
                    context=context,
                    session=session,
                    project=project,
                    channel=channel,
                )
