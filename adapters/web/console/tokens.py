"""Agents' tokens. A new one's secret is shown for a minute, to the session that made it."""

from datetime import timedelta
from typing import get_args

from fastapi import APIRouter, Response

from adapters.web.console import flash, pages, site
from adapters.web.console.auth import Poster, SignedForm, Visit, Visitor
from memory_core.admin import tokens
from memory_core.errors import InvalidInputError
from memory_core.model import TokenScope

router = APIRouter(prefix="/settings/tokens")

# Long enough for a second click, a reload or a switch of language.
_SHOWN_FOR = timedelta(minutes=1)


@router.get("")
def show(visit: Visitor) -> Response:
    made = flash.addressed(visit.request, "token") if visit.is_admin else None
    secret = made if made and tokens.is_live(visit.ctx, made) else ""
    return pages.render(visit, "tokens", 200, **_values(visit, secret=secret))


@router.post("")
def create(visit: Poster, form: SignedForm) -> Response:
    ctx, channels = visit.ctx, form.all("channel")
    scope: TokenScope = next((one for one in get_args(TokenScope) if one == form["scope"]), "read")
    try:
        secret = tokens.issue_for_agent(ctx, form["name"], scope, channels)
    except InvalidInputError as error:
        problem = "bad_channel" if error.field == "channel" else "bad_name"
        if (error.field, error.problem) == ("name", "range"):
            problem = "taken"
        typed = {"name": form["name"], "scope": scope, "channels": channels}
        return pages.returned(visit, "tokens", 422, **_values(visit, typed=typed, problem=problem))
    result = flash.keep(visit.request, "token", secret, _SHOWN_FOR)
    return site.redirect(visit.request, "/settings/tokens", result=result)


@router.get("/{token_id}/revoke")
def ask_to_revoke(visit: Visitor, token_id: int) -> Response:
    token = next((one for one in tokens.managed(visit.ctx) if one.id == token_id), None)
    if token is None:
        return site.redirect(visit.request, "/settings/tokens")
    return pages.render(visit, "revoke", token=token)


@router.post("/{token_id}/revoke")
def revoke(visit: Poster, token_id: int) -> Response:
    tokens.revoke_if_managed(visit.ctx, token_id)
    return site.redirect(visit.request, "/settings/tokens", done="revoked")


def _values(visit: Visit, **more: object) -> dict[str, object]:
    return {
        "tokens": tokens.managed(visit.ctx),
        "scopes": get_args(TokenScope),
        "grantable": tokens.grantable_channels(visit.ctx),
        "channels": {channel.ref: channel for channel in visit.ctx.visible_channels().values()},
        "typed": {"name": "", "scope": "write", "channels": []},
        "problem": "",
        "secret": "",
    } | more
