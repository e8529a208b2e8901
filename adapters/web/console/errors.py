"""Turns an error into a page that names its cause, and hands back what was typed."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException

from adapters.web import bodies, problems
from adapters.web.console import once, pages, site
from adapters.web.console.auth import ForgedError
from bot import errors as bot_errors
from bot.locales import Translator
from bot.outside.console_auth import SignedOutError
from memory_core import errors
from memory_core.memories import review

HANDLED = (errors.RelembraError, RequestValidationError, HTTPException, Exception)
_TYPED = ("title", "content", "category", "tags")


def respond(request: Request, error: Exception) -> Response:
    partial = site.is_partial(request)
    if isinstance(error, SignedOutError) and request.method == "GET":
        return site.redirect(request, "/sign-in")
    status, text = status_of(error), explain(error, site.translator(request))
    if partial:
        # A page of an earlier session goes on with this one's token. No other site can read it.
        token = {"Relembra-Token": site.csrf_token(request)} if status == 403 else {}
        return PlainTextResponse(text.replace("`", ""), status, token)
    form = getattr(request.state, "form", None)
    typed = "\n\n".join(filter(None, (form[name] for name in _TYPED))) if form else ""
    visit = getattr(request.state, "visit", None) if status < 500 else None
    missing = error.memory_id if isinstance(error, errors.MemoryNotFoundError) else None
    if visit and missing and not typed and (verdict := review.verdict_on(visit.ctx, missing)):
        here = f"/memories/{missing}"
        return pages.render(visit, "settled", 410, id=missing, verdict=verdict, here=here)
    # The audit log links to proposals, which have no page of their own for a reviewer.
    if visit and missing and request.method == "GET" and missing in review.waiting(visit.ctx):
        return site.redirect(request, "/review")
    values = {"code": status, "text": text, "typed": typed}
    # A switch of language can't come back to a form's address.
    values |= {"here": "/"} if request.method == "POST" else {}
    if visit:
        return pages.render(visit, "error", status, **values)
    return pages.bare(request, "error", status, **values)


def status_of(error: Exception) -> int:
    match error:
        case HTTPException():
            return error.status_code
        case SignedOutError():
            return 401
        case ForgedError():
            return 403
        case once.UnansweredError():
            return 409
        case bot_errors.UsageError():
            return 429 if error.key == "limit.wait" else 422
        case RequestValidationError():
            return 422
    return problems.kind_of(error)[0] if isinstance(error, errors.RelembraError) else 500


def explain(error: Exception, say: Translator) -> str:
    match error:
        case SignedOutError():
            return say("console.error.signed_out")
        case ForgedError():
            return say("console.error.forged")
        case once.UnansweredError():
            return say("console.error.unanswered")
        case RequestValidationError():
            return say("console.error.bad_address", name=str(error.errors()[0]["loc"][-1])[:40])
        case bodies.TooLargeError():
            return say("console.error.too_large", limit=say.number(error.limit))
        case HTTPException(status_code=404 | 405):
            return say("console.error.no_page")
        case HTTPException():
            return say.phrase(error.detail)
        case errors.MemoryNotFoundError():
            return say("console.error.no_memory", id=error.memory_id)
    return bot_errors.explain(error, say).text
