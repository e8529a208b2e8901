"""Signing in and out, and the two things that a browser remembers."""

import re
from datetime import timedelta

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from adapters.web.console import once, pages, site
from adapters.web.console.auth import SignedForm, UnsignedForm
from memory_core.admin import sign_in

router = APIRouter()

_YEAR = 365 * 86_400
# For so long, the page that spent a link gets the same session again.
_SECOND_CLICK = timedelta(minutes=1)
_CHOICES = {site.LANGUAGE: ("language", "en", "pt-BR"), site.THEME: ("theme", "light", "dark")}
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
def offer(request: Request, link: str = "") -> Response:
    """It spends nothing, since a chat's preview of the link comes here too."""
    console_auth = site.console_auth(request)
    holder = sign_in.holder(console_auth.runtime, link, "link") if link else None
    if holder is None:
        return _without_link(request, 200, spent=bool(link))
    return pages.bare(request, "sign_in", link=link, name=console_auth.name(holder))


def _without_link(request: Request, status: int, *, spent: bool) -> Response:
    secret = request.cookies.get(site.SESSION)
    is_signed_in = bool(secret and sign_in.holder(site.runtime(request), secret, "session"))
    return pages.bare(request, "sign_in", status, link="", spent=spent, is_signed_in=is_signed_in)


async def _once(request: Request, form: UnsignedForm) -> None:
    await once.claim(request, form.data, life=_SECOND_CLICK)


@router.post("/sign-in", dependencies=[Depends(_once)])
def submit(request: Request, form: UnsignedForm) -> Response:
    runtime = site.runtime(request)
    if (secret := sign_in.spend(runtime, form["link"])) is None:
        return _without_link(request, 401, spent=True)
    if earlier := request.cookies.get(site.SESSION):
        sign_in.end(runtime, earlier)
    response, seconds = site.redirect(request, "/"), int(sign_in.SESSION_LIFE.total_seconds())
    site.set_cookie(request, response, site.SESSION, secret, seconds)
    return response


@router.post("/sign-out")
def sign_out(request: Request, _form: SignedForm) -> Response:
    sign_in.end(site.runtime(request), request.cookies[site.SESSION])
    response = site.redirect(request, "/sign-in", done="signed_out")
    site.set_cookie(request, response, site.SESSION, "", 0)
    return response


@router.post("/preferences")
def prefer(request: Request, form: UnsignedForm) -> Response:
    back = form["back"] if _OWN_PATH.fullmatch(form["back"]) else "/"
    response = RedirectResponse(site.url(request, back), 303)
    for cookie, (name, *choices) in _CHOICES.items():
        if form[name] in choices:
            site.set_cookie(request, response, cookie, form[name], _YEAR)
    return response
