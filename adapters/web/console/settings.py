"""Every setting, for the workspace or one channel, and how far the search model has read."""

from fastapi import APIRouter, Response

from adapters.web.console import flash, pages, site
from adapters.web.console.auth import Admin, Form, Poster, SignedForm, Visit, Visitor
from bot import errors
from bot.locales import Translator
from memory_core.access import Channel
from memory_core.admin import settings, settings_form
from memory_core.context import Context
from memory_core.errors import InvalidInputError
from memory_core.memories import browse, vectors
from memory_core.model import Filters
from memory_core.settings import RULES

router = APIRouter(prefix="/settings")

_GROUPS = {
    "search": ("embedding_model", "similarity_threshold"),
    "voice": (
        "language",
        "timezone",
        "proactive_persona_name",
        "default_agent",
        *("error_hints", "answer_hints", "answer_hints_per_hour", "digest"),
        "replace_questions",
        *("recheck_stale", "daily_model_calls"),
    ),
    "capture": (
        *("auto_capture_comments", "auto_capture_tasks", "auto_capture_plugins"),
        *("auto_capture_answers", "keep_gaps"),
        *("auto_capture_min_len", "agents", "ignored_agents", "capture_retention_days"),
    ),
    "offers": (
        *("proactive_enabled", "proactive_min_chars", "proactive_min_comments"),
        *("proactive_settled", "proactive_settled_per_day"),
        *("proactive_pause_seconds", "auto_summarize"),
    ),
    "people": ("admins", "members", "rate_limit", "flood_limit", "admin_channel"),
}


@router.get("")
def show(visit: Visitor, channel: str = "") -> Response:
    if not visit.is_admin:
        return site.redirect(visit.request, "/settings/tokens")
    unsaved = flash.addressed(visit.request, "settings") or {}
    values = _form(visit, _named(visit, channel), unsaved)
    return pages.render(visit, "settings", 200, **values)


@router.post("")
def change(visit: Poster, form: SignedForm, channel: str = "") -> Response:
    """`channel` was shown. What was changed on the page, and no more, goes to the one picked."""
    settings.require_admin(visit.ctx)
    picked = form["channel"] if form.all("channel") else channel
    here = _named(visit, picked)
    if picked and here is None:
        raise InvalidInputError("channel", "range", "You can read no such channel.")
    was = {name: form[f"was:{name}"] for name in RULES if form.all(f"was:{name}")}
    changed = {name: typed for name in was if (typed := _typed(form, name)) != was[name]}
    if form["show"]:
        if not (changed or site.is_partial(visit.request)):
            return site.redirect(visit.request, "/settings", channel=picked)
        page = pages.render(visit, "settings", 200, **_form(visit, here, changed))
    else:
        accepted = form["accept"].split()
        reset = form["resetting"] if accepted else form["reset"]
        edit = settings_form.Edit(was, changed, reset, picked != channel, accepted)
        try:
            settings_form.apply(visit.ctx, edit, here)
        except settings_form.RefusedError as error:
            again = _form(visit, here, changed) | {"refused": error.bad, "stale": error.stale}
            page = pages.returned(visit, "settings", 422 if error.bad else 409, **again)
        except settings_form.IrreversibleError as error:
            again = _form(visit, here, changed) | {"warnings": error.warnings, "resetting": reset}
            page = pages.returned(visit, "settings", 409, **again)
        else:
            return _applied(visit, edit, picked)
    page.headers["HX-Replace-Url"] = site.url(visit.request, "/settings", channel=picked)
    return page


@router.get("/progress")
def progress(visit: Admin) -> Response:
    return pages.render(visit, "progress", 200, **_progress(visit.ctx))


def _applied(visit: Visit, edit: settings_form.Edit, channel: str) -> Response:
    """After a reset, the other edits come back to the form."""
    unsaved = {name: typed for name, typed in edit.changed.items() if edit.reset not in ("", name)}
    # Even none are kept, so that going back does not bring up earlier ones.
    result = flash.keep(visit.request, "settings", unsaved)
    told = {"done": "reset" if edit.reset else "settings"}
    told |= {"done": "reset_only", "result": result} if unsaved else {}
    return site.redirect(visit.request, "/settings", channel=channel, **told)


def _typed(form: Form, name: str) -> str:
    return form[name] or ("off" if RULES[name].kind == "switch" else "")


def _named(visit: Visit, ref: str) -> Channel | None:
    return next((channel for channel in visit.named_channels() if channel.ref == ref), None)


def _form(visit: Visit, here: Channel | None, changed: dict[str, str]) -> dict[str, object]:
    """What was `changed` and not saved stays in the form, even if a channel can't have it."""
    ctx, now = visit.ctx, settings_form.values(visit.ctx, here)
    groups = {
        group: [n for n in names if here is None or RULES[n].per_channel or n in changed]
        for group, names in _GROUPS.items()
    }
    return {
        "groups": {group: names for group, names in groups.items() if names},
        "rules": RULES,
        "typed": now | changed,
        "was": now,
        "chosen": settings.chosen(ctx, here.id if here else 0),
        "refused": [],
        "stale": [],
        "warnings": [],
        "takes": lambda name: _takes(name, visit.say),
        "channels": visit.named_channels(),
        "channel": here,
        **_progress(ctx),
    }


def _takes(name: str, say: Translator) -> str:
    rule = RULES[name]
    if rule.kind in ("ids", "channel"):
        return say(f"console.settings.takes_{rule.kind}")
    if rule.kind != "integer":
        return errors.takes(name, say)
    key = "console.settings.takes_or_empty" if rule.optional else "takes.integer"
    return say(key, low=int(rule.low), high=int(rule.high))


def _progress(ctx: Context) -> dict[str, object]:
    waiting = vectors.backlog(ctx)
    total = max(browse.page(ctx, "all", Filters(), limit=0, offset=0).total, waiting)
    return {"model": ctx.settings().embedding_model, "read": total - waiting, "total": total}
