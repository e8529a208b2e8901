"""The forms that save and edit a memory. One that is refused comes back as it was filled in."""

from dataclasses import asdict

from fastapi import APIRouter, Request, Response

from adapters.web.console import diffs, mishaps, pages, site
from adapters.web.console.visits import Form, Poster, SignedForm, Visit, Visitor
from bot.failures import REFUSALS, UsageError
from memory_core import browsing, drafts, editing, reading, saving
from memory_core.editing import ClashError, Fields
from memory_core.model import CATEGORIES, Draft

router = APIRouter()

_NEW = ("content", "title", "category", "tags", "source_agent", "channel", "key", "relevance")
_SUGGESTED = 200


@router.get("/save")
def blank(visit: Visitor) -> Response:
    return pages.render(visit, "save", 200, **_form(visit, dict.fromkeys(_NEW, "")))


@router.post("/save")
def save(visit: Poster, form: SignedForm) -> Response:
    try:
        draft = drafts.checked(_draft(visit, form))
        saving.require_writable(visit.ctx, [draft])
        (saved,) = visit.ctx.db.retrying(saving.save_all, visit.ctx, [draft])
    except REFUSALS as error:
        return _refused(visit, error, {name: form[name] for name in _NEW})
    return site.redirect(visit.request, f"/memories/{saved.memory.id}", done=saved.outcome)


@router.get("/memories/{memory_id}/edit")
def filled(visit: Visitor, memory_id: int) -> Response:
    memory = reading.peek(visit.ctx, memory_id).memory
    values = _form(visit, asdict(Fields.of(memory)), editing=(memory_id, memory.version))
    return pages.render(visit, "save", 200, **values)


@router.post("/memories/{memory_id}/edit")
def edit(visit: Poster, form: SignedForm, memory_id: int) -> Response:
    ctx, seen = visit.ctx, form.number("version")
    edited = Fields(*(form[name] for name in Fields.__slots__))
    try:
        saved = ctx.db.retrying(editing.save, ctx, memory_id, edited, seen=seen)
    except ClashError as clash:
        now = clash.current
        theirs = diffs.compare(clash.base.content, Fields.of(now).content)
        values = _form(visit, asdict(clash.offered), editing=(memory_id, now.version))
        return pages.returned(visit, "save", 409, **values | {"clash": clash, "theirs": theirs})
    except REFUSALS as error:
        return _refused(visit, error, asdict(edited), editing=(memory_id, seen))
    done = "unchanged" if saved.outcome == "matched" else saved.outcome
    return site.redirect(visit.request, f"/memories/{saved.memory.id}", done=done)


@router.post("/preview")
def preview(request: Request, form: SignedForm) -> Response:
    """It shows nothing that is stored, so the platform is not asked at each pause in typing."""
    return pages.bare(request, "preview", content=_masked(form["content"]))


def _draft(visit: Visit, form: Form) -> Draft:
    try:
        relevance = float(form["relevance"].replace(",", ".")) if form["relevance"].strip() else 1
    except ValueError:
        relevance = 0
    if not drafts.MIN_RELEVANCE <= relevance <= drafts.MAX_RELEVANCE:
        raise UsageError("console.save.bad_relevance")
    return Draft(
        form["content"],
        title=form["title"],
        key=form["key"],
        category=form["category"],
        tags=editing.tags(form["tags"]) or None,
        # Only a member may write in another's name.
        source_agent=form["source_agent"] if visit.is_member else None,
        relevance_score=relevance if form["relevance"].strip() else None,
        channel=form["channel"] or None,
    )


def _masked(content: str) -> str:
    """As it would be stored."""
    return drafts.checked(Draft(content)).content if content.strip() else ""


def _refused(
    visit: Visit, error: Exception, typed: dict[str, str], editing: tuple[int, int] | None = None
) -> Response:
    values = _form(visit, typed, editing) | {"problem": mishaps.explain(error, visit.say)}
    return pages.returned(visit, "save", mishaps.status_of(error), **values)


def _form(
    visit: Visit, typed: dict[str, str], editing: tuple[int, int] | None = None
) -> dict[str, object]:
    """`editing` is the memory's id, and the version that the edit began from."""
    names, content = browsing.names(visit.ctx), typed["content"]
    with visit.ctx.read() as connection:
        unfiled = visit.ctx.scope(connection).admits(0)
    return {
        "typed": typed,
        "editing": editing,
        "content": _masked(content) if len(content) <= drafts.MAX_CONTENT_BYTES // 4 else "",
        "categories": list(dict.fromkeys([*CATEGORIES, *names.categories]))[:_SUGGESTED],
        "agents": names.agents[:_SUGGESTED],
        "unfiled": unfiled,
        "channels": visit.named_channels(),
        "problem": "",
        "clash": None,
    }
