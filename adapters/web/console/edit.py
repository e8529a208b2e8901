"""The forms that save, edit and replace a memory. A refused one comes back as it was filled in."""

from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from adapters.web.console import diffs, errors, pages, site
from adapters.web.console.auth import Form, Poster, SignedForm, Visit, Visitor
from bot.errors import REFUSALS, UsageError
from memory_core import validation
from memory_core.admin import open_channels
from memory_core.memories import browse, edit_conflicts, forms, history, read, supersede
from memory_core.memories.edit_conflicts import Fields, Seen
from memory_core.memories.forms import ClashError, OverwriteError
from memory_core.model import CATEGORIES, Draft, Memory, Stored

router = APIRouter()

_NEW = (*Fields.__slots__, "source_agent", "channel", "key", "relevance")
_SUGGESTED = 200


class Older(NamedTuple):
    memory: Memory
    pieces: list[diffs.Piece]
    is_replaceable: bool


@router.get("/save")
def blank(visit: Visitor) -> Response:
    return pages.render(visit, "save", 200, **_form(visit, dict.fromkeys(_NEW, "")))


@router.post("/save")
def save(visit: Poster, form: SignedForm) -> Response:
    ctx, typed = visit.ctx, {name: form[name] for name in _NEW}
    try:
        saved = forms.save_new(ctx, _draft(form), over=tuple(form.numbers("over")))
    except OverwriteError as error:
        values = _form(visit, typed) | {"holder": error.holder, "clashes": error.clashes}
        return pages.returned(visit, "save", 409, **values)
    except REFUSALS as error:
        return _refused(visit, error, typed)
    return site.redirect(visit.request, f"/memories/{saved.memory.id}", done=saved.outcome)


@router.get("/memories/{memory_id}/edit")
def filled(visit: Visitor, memory_id: int) -> Response:
    memory = read.peek(visit.ctx, memory_id).memory
    values = _form(visit, Fields.of(memory).as_form(), editing=(memory_id, Seen.of(memory)))
    return pages.render(visit, "save", 200, **values)


@router.post("/memories/{memory_id}/edit")
def edit(visit: Poster, form: SignedForm, memory_id: int) -> Response:
    ctx, seen = visit.ctx, Seen(form.number("version"), form.number("checksum"))
    typed = {name: form[name] for name in Fields.__slots__}
    try:
        was_outdated = history.is_outdated(read.peek(ctx, memory_id).memory)
        saved = forms.save(ctx, memory_id, typed, seen=seen, combine=False)
    except ClashError as error:
        return _clashed(visit, error)
    except REFUSALS as error:
        return _refused(visit, error, typed, editing=(memory_id, seen))
    done: str = "unchanged" if saved.outcome == "matched" else saved.outcome
    if done == "updated" and was_outdated and saved.memory.replaced_by is None:
        done = "reinstated"
    return site.redirect(visit.request, f"/memories/{saved.memory.id}", done=done)


@router.post("/memories/{memory_id}/replace")
def replace_older(visit: Poster, form: SignedForm, memory_id: int) -> Response:
    done = "replaced"
    try:
        supersede.replace_as_shown(visit.ctx, form.number("old"), memory_id, form.number("version"))
    except supersede.ChangedError:
        done = "not_replaced"
    return site.redirect(visit.request, f"/memories/{memory_id}", done=done)


def older_to_ask_about(visit: Visit, new: Stored) -> list[Older]:
    """After a save, and after each answer, the memories that the new one may still replace."""
    if visit.request.query_params.get("done") not in ("created", "replaced", "not_replaced"):
        return []
    return [
        Older(
            old.memory,
            diffs.compare(old.memory.content, new.memory.content),
            supersede.is_replaceable(visit.ctx, old),
        )
        for old in supersede.changed_by(visit.ctx, new)
    ]


@router.post("/preview")
def preview(request: Request, form: SignedForm) -> Response:
    """It shows nothing that is stored, so the platform is not asked at each pause in typing."""
    return pages.bare(request, "preview", content=_masked(form["content"]))


def _draft(form: Form) -> Draft:
    try:
        relevance = float(form["relevance"].replace(",", ".")) if form["relevance"].strip() else 1
    except ValueError:
        relevance = 0
    if not validation.MIN_RELEVANCE <= relevance <= validation.MAX_RELEVANCE:
        raise UsageError("console.save.bad_relevance")
    return Draft(
        form["content"],
        title=form["title"],
        question=form["question"],
        key=form["key"],
        category=form["category"],
        tags=edit_conflicts.tags(form["tags"]) or None,
        source_agent=form["source_agent"],
        relevance_score=relevance if form["relevance"].strip() else None,
        channel=form["channel"] or None,
    )


def _masked(content: str) -> str:
    """As it would be stored."""
    return validation.checked(Draft(content)).content if content.strip() else ""


def _clashed(visit: Visit, error: ClashError) -> Response:
    base, now, merged = error.base, error.current, error.merged
    values = _form(visit, merged.fields.as_form(), editing=(now.id, Seen.of(now)))
    theirs = diffs.compare(base.content, Fields.of(now).content) if base else []
    shown = {"stale": error, "clashes": merged.clashes, "theirs": theirs}
    return pages.returned(visit, "save", 409, **values | shown)


def _refused(
    visit: Visit, error: Exception, typed: dict[str, str], editing: tuple[int, Seen] | None = None
) -> Response:
    values = _form(visit, typed, editing) | {"problem": errors.explain(error, visit.say)}
    return pages.returned(visit, "save", errors.status_of(error), **values)


def _form(
    visit: Visit, typed: dict[str, str], editing: tuple[int, Seen] | None = None
) -> dict[str, object]:
    """`editing` is the memory's id, and the version that the edit began from."""
    names, content = browse.names(visit.ctx), typed["content"]
    return {
        "typed": typed,
        "editing": editing,
        "content": _masked(content) if len(content) <= validation.MAX_CONTENT_BYTES // 4 else "",
        "categories": list(dict.fromkeys([*CATEGORIES, *names.categories]))[:_SUGGESTED],
        "agents": names.agents[:_SUGGESTED],
        "unfiled": open_channels.is_inside(visit.ctx, 0),
        "channels": visit.named_channels(),
        "problem": "",
        "stale": None,
        "holder": None,
        "clashes": (),
    }
